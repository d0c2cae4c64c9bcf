//! Read access to a value on a tape.

use std::borrow::Cow;
use std::fmt::{self, Write};
use std::ops::Range;

use serde_json::{Map, Value};

use super::parser::{Kind, Token};
use crate::escape::unescape;

/// A value, or a key, on a tape.
#[derive(Clone, Copy)]
pub struct Json<'a> {
    text: &'a str,
    /// This value's token and everything below it.
    tokens: &'a [Token],
}

impl<'a> Json<'a> {
    /// The value that starts `tape`.
    #[inline]
    pub(crate) fn new(text: &'a str, tape: &'a [Token]) -> Self {
        Self { text, tokens: &tape[..tape[0].size as usize] }
    }

    #[inline]
    pub fn kind(self) -> Kind {
        self.tokens[0].kind
    }

    /// Where this is in the message's own text.
    #[inline]
    pub fn span(self) -> Range<usize> {
        self.tokens[0].start as usize..self.tokens[0].end as usize
    }

    /// The value as it is spelled, with its quotes if it is a string.
    #[inline]
    pub fn raw(self) -> &'a str {
        &self.text[self.span()]
    }

    /// The number of members or items; 0 for a scalar.
    #[inline]
    pub fn len(self) -> usize {
        self.tokens.get(1).map_or(0, |first| first.ordinal as usize)
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.tokens.len() == 1
    }

    #[inline]
    pub fn is_key(self) -> bool {
        self.tokens[0].is_key
    }

    /// Whether this object or array has `...`, or a comment to that effect, in place of some members.
    #[inline]
    pub fn is_elided(self) -> bool {
        self.tokens[0].marked && self.kind() != Kind::String
    }

    /// The first member with this key.
    #[inline(always)]
    pub fn get(self, key: &str) -> Option<Self> {
        let mut rest = self.inside(Kind::Object);
        while let [name, value, ..] = rest {
            if spells(self.text, name, key) {
                return Some(Self::new(self.text, &rest[1..]));
            }
            rest = &rest[1 + value.size as usize..];
        }
        None
    }

    /// The value that a JSON Pointer names.
    pub fn at(self, pointer: &str) -> Option<Self> {
        let mut steps = pointer.split('/');
        steps.next().filter(|before_first_slash| before_first_slash.is_empty())?;
        steps.try_fold(self, |value, step| match value.kind() {
            Kind::Array => value.items().nth(step.parse().ok()?),
            _ if step.contains('~') => {
                value.get(&jsonptr::Token::from_encoded(step).ok()?.decoded())
            }
            _ => value.get(step),
        })
    }

    /// An object's keys and values in order, duplicates included.
    #[inline]
    pub fn members(self) -> impl Iterator<Item = (Self, Self)> + Clone + use<'a> {
        let mut rest = self.inside(Kind::Object);
        std::iter::from_fn(move || {
            let (key, after) = rest.split_at_checked(1)?;
            let value = Self::new(self.text, after);
            rest = &after[value.tokens.len()..];
            Some((Self { text: self.text, tokens: key }, value))
        })
    }

    #[inline]
    pub fn items(self) -> impl Iterator<Item = Self> + Clone + use<'a> {
        let mut rest = self.inside(Kind::Array);
        std::iter::from_fn(move || {
            let tokens;
            (tokens, rest) = rest.split_at(rest.first()?.size as usize);
            Some(Self { text: self.text, tokens })
        })
    }

    /// Every key and value below this one, in order.
    #[inline]
    pub fn descendants(self) -> impl Iterator<Item = Self> + Clone + use<'a> {
        (1..self.tokens.len()).map(move |index| Self::new(self.text, &self.tokens[index..]))
    }

    /// A string's decoded bytes, which are quicker to get than its text; none for another kind.
    #[inline(always)]
    pub fn bytes(self) -> Cow<'a, [u8]> {
        match &self.tokens[0] {
            token if token.kind != Kind::String => Cow::Borrowed(&[]),
            token if token.marked => {
                Cow::Owned(content(self.text, token).into_owned().into_bytes())
            }
            token => Cow::Borrowed(&self.text.as_bytes()[between_quotes(token)]),
        }
    }

    #[inline]
    pub fn as_str(self) -> Option<Cow<'a, str>> {
        (self.kind() == Kind::String).then(|| content(self.text, &self.tokens[0]))
    }

    #[inline(always)]
    pub fn is_str(self, expected: &str) -> bool {
        self.kind() == Kind::String && spells(self.text, &self.tokens[0], expected)
    }

    #[inline]
    pub fn as_f64(self) -> Option<f64> {
        if self.kind() == Kind::Number { self.raw().parse().ok() } else { None }
    }

    #[inline]
    pub fn as_bool(self) -> Option<bool> {
        (self.kind() == Kind::Bool).then(|| self.raw() == "true")
    }

    /// Whether both are the very same token, not merely equal.
    #[inline]
    pub fn same(self, other: Json<'_>) -> bool {
        std::ptr::eq(self.tokens.as_ptr(), other.tokens.as_ptr())
    }

    /// The JSON Pointer from here to `descendant`, or to its member if it is a key. Empty if it is not below.
    pub fn pointer_to(self, descendant: Json<'_>) -> String {
        let mut pointer = String::new();
        if let Some(index) = self.tokens.element_offset(&descendant.tokens[0]) {
            self.write_pointer(index, &mut pointer);
        }
        pointer
    }

    fn write_pointer(self, index: usize, pointer: &mut String) {
        if index == 0 {
            return;
        }
        let token = &self.tokens[index];
        let parent = index - token.up as usize;
        self.write_pointer(parent, pointer);
        let _ = if self.tokens[parent].kind == Kind::Array {
            write!(pointer, "/{}", if token.up == 1 { 0 } else { token.ordinal })
        } else {
            let key = content(self.text, &self.tokens[index - usize::from(!token.is_key)]);
            write!(pointer, "/{}", jsonptr::Token::new(key).encoded())
        };
    }

    /// The value as serde_json would read it, where the last duplicate key wins. A placeholder becomes null, and a
    /// number too large for a double the largest that there is.
    pub fn to_value(self) -> Value {
        match self.kind() {
            Kind::Null | Kind::Placeholder => Value::Null,
            Kind::Bool => self.as_bool().into(),
            Kind::Number => match self.raw().parse() {
                Ok(number) => Value::Number(number),
                Err(_) => self.as_f64().map(|number| number.clamp(f64::MIN, f64::MAX)).into(),
            },
            Kind::String => self.as_str().into(),
            // The iterators do not know their length, so `collect` would grow step by step.
            Kind::Array => {
                let mut items = Vec::with_capacity(self.len());
                items.extend(self.items().map(Self::to_value));
                Value::Array(items)
            }
            Kind::Object => {
                let mut members = Map::with_capacity(self.len());
                for (key, value) in self.members() {
                    members.insert(content(self.text, &key.tokens[0]).into(), value.to_value());
                }
                Value::Object(members)
            }
        }
    }

    /// Rules out scalars, lists of scalars, and objects with one scalar member.
    #[inline(always)]
    pub(super) fn may_have_two_keys(self) -> bool {
        self.tokens.len() > 4 && self.tokens.len() > self.len() + 1
    }

    /// The bytes between a string's quotes, unless it has escapes.
    #[inline(always)]
    pub(super) fn verbatim(self) -> Option<&'a [u8]> {
        let token = &self.tokens[0];
        (!token.marked).then(|| &self.text.as_bytes()[between_quotes(token)])
    }

    #[inline]
    fn inside(self, kind: Kind) -> &'a [Token] {
        if self.kind() == kind { &self.tokens[1..] } else { &[] }
    }

    pub(crate) fn tokens(self) -> &'a [Token] {
        self.tokens
    }

    /// False if a syntax error cut this value short.
    pub(crate) fn is_closed(self) -> bool {
        self.tokens[0].closed
    }
}

impl fmt::Debug for Json<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.raw())
    }
}

#[inline]
fn between_quotes(string: &Token) -> Range<usize> {
    string.start as usize + 1..string.end as usize - 1
}

#[inline]
fn content<'a>(text: &'a str, string: &Token) -> Cow<'a, str> {
    let spelled = &text[between_quotes(string)];
    if string.marked { Cow::Owned(unescape(spelled)) } else { Cow::Borrowed(spelled) }
}

#[inline(always)]
fn spells(text: &str, string: &Token, expected: &str) -> bool {
    let range = between_quotes(string);
    if string.marked {
        unescapes_to(text, range, expected)
    } else {
        range.end - range.start == expected.len()
            && equals(&text.as_bytes()[range], expected.as_bytes())
    }
}

/// Compares slices of one length. Most keys are short enough to need no call to `memcmp`.
#[inline(always)]
fn equals(a: &[u8], b: &[u8]) -> bool {
    fn ends<const N: usize>(bytes: &[u8]) -> Option<([u8; N], [u8; N])> {
        Some((*bytes.first_chunk()?, *bytes.last_chunk()?))
    }
    match b.len() {
        2..4 => ends::<2>(a) == ends::<2>(b),
        4..8 => ends::<4>(a) == ends::<4>(b),
        8..=16 => ends::<8>(a) == ends::<8>(b),
        _ => a == b,
    }
}

#[cold]
#[inline(never)]
fn unescapes_to(text: &str, range: Range<usize>, expected: &str) -> bool {
    let spelled = &text[range];
    // An escape takes two to six bytes for each byte that it stands for.
    (expected.len()..=expected.len() * 6).contains(&spelled.len()) && unescape(spelled) == expected
}
