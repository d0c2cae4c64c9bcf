//! Values that are secret because of the name they stand under, whatever they look like.
//!
//! The text may be a fragment of JSON, YAML, a Python repr, HTTP headers or a command line, so
//! nothing is parsed. The search starts at each sensitive name and reads only what surrounds it.
//! It is too eager to report from, and serves only to mask.

use std::ops::Range;

use crate::names::{self, Name};
use crate::text::{head, is_among, leading, runs, tail};

/// How far apart the `name` and the `value` of one entry may be, in bytes.
const ENTRY_REACH: usize = 2048;
const QUOTES: [char; 2] = ['"', '\''];

/// Under a sensitive name, these keys describe the secret and do not hold it.
const DESCRIPTIVE_KEYS: &str = "type title description format pattern required enum $ref $schema \
    minLength maxLength minimum maximum minItems maxItems x-mcp-header name";
/// Words that stand where a secret would, or that start a sentence about one.
const NO_SECRETS: &str = "null none nil undefined true false string number integer boolean object array \
    required optional";
const PROSE: &str = "the a an your you is was must should not no for of to if str invalid missing \
    expected unknown";

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Values {
    /// Only quoted values. A report's own sentences may follow a name and a colon.
    Quoted,
    All,
}

pub(crate) fn find(text: &str, values: Values) -> Vec<Range<usize>> {
    let mut search = Search { text, values, found: Vec::new() };
    let mut end = 0;
    for word in names::candidates(text) {
        if word.start >= end
            && let Some(extent) = Extent::of(&text[..word.start], &text[word.clone()])
        {
            end = search.after_name(word, extent).unwrap_or(end);
        }
    }
    search.found
}

#[cfg(test)]
pub(crate) fn ends_name(before: &str, word: &str) -> bool {
    Extent::of(before, word).is_some()
}

/// How much of an unquoted value is secret.
#[derive(Clone, Copy, PartialEq)]
enum Extent {
    Word,
    Phrase,
    /// A header's value has spaces, equals signs and semicolons of its own.
    Line,
}

impl Extent {
    /// Returns `None` unless `word` ends a sensitive name.
    fn of(before: &str, word: &str) -> Option<Self> {
        if is_among(word, "authorization cookie") {
            return Some(Self::Line);
        }
        if is_among(word, "auth cookies secrets passwords apikeys jwt bearer") {
            return Some(Self::Word);
        }
        match names::of(before, word)? {
            Name::Password | Name::Passcode => Some(Self::Phrase),
            Name::Secret if word.to_ascii_lowercase().ends_with("secret") => Some(Self::Phrase),
            Name::Key | Name::Secret | Name::Pin => Some(Self::Word),
            Name::Parameter | Name::Bearer | Name::Basic | Name::Provider => None,
        }
    }
}

/// The methods that hide something return the offset at which they stopped reading.
struct Search<'t> {
    text: &'t str,
    values: Values,
    found: Vec<Range<usize>>,
}

impl Search<'_> {
    fn after_name(&mut self, word: Range<usize>, extent: Extent) -> Option<usize> {
        let text = self.text;
        let in_name = |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '-' | '.');
        let near = tail(&text[..word.start], 64);
        let start = word.start - (near.len() - near.trim_end_matches(in_name).len());
        let is_option = text[start..].starts_with("--");
        let is_quoted = text[word.end..].starts_with(QUOTES);
        let after = word.end + usize::from(is_quoted);

        if let Some(value) = self.after_sign(after) {
            // In `"Enter the password:","next"`, the quote ends the sentence.
            let is_closing = !is_quoted
                && text[value..].strip_prefix(QUOTES).is_some_and(|rest| {
                    rest.is_empty() || rest.starts_with([',', '}', ']', ')', '\n'])
                });
            if is_closing {
                return None;
            }
            let inline = if is_quoted { self.skip(value) } else { value };
            return self.block(start, value).or_else(|| self.value(inline, extent));
        }
        if is_option {
            let next = self.next_argument(after)?;
            return self.value(next, Extent::Word);
        }
        let before = text[..start].trim_end_matches(QUOTES);
        if key_before(before).is_some_and(|key| is_among(key, "name key header field variable")) {
            return self.entry(start, after);
        }
        let is_header = text[start..word.end].contains('-') || extent == Extent::Line;
        (is_quoted && before.len() < start).then(|| self.pair(before, after, is_header))?
    }

    fn skip(&self, at: usize) -> usize {
        at + leading(&self.text[at..], |byte| byte.is_ascii_whitespace())
    }

    /// Where the value starts, if `:`, `=` or `=>` comes next.
    fn after_sign(&self, at: usize) -> Option<usize> {
        let rest = self.text[at..].strip_prefix(']').unwrap_or(&self.text[at..]);
        let rest = rest.trim_start_matches([' ', '\t']);
        let value = ["=>", ":=", ":", "="].iter().find_map(|sign| rest.strip_prefix(sign))?;
        let is_operator = value.starts_with([':', '=']) || value.starts_with("//");
        (!is_operator).then(|| self.text.len() - value.trim_start_matches([' ', '\t']).len())
    }

    /// The argument after an option: on a command line, in an array, or in a YAML list.
    fn next_argument(&self, after: usize) -> Option<usize> {
        let mut next = self.skip(after);
        if self.text[next..].starts_with(',') || self.text[next..].starts_with("- ") {
            next = self.skip(next + 1);
        }
        let is_option = self.text[next..].trim_start_matches(QUOTES).starts_with("--");
        (next > after && !is_option).then_some(next)
    }

    /// The second half of `("x-api-key", "…")` or `["password", "…"]`.
    fn pair(&mut self, before: &str, after: usize, is_header: bool) -> Option<usize> {
        let comma = self.skip(after);
        let value = self.text[comma..].starts_with(',').then(|| self.skip(comma + 1))?;
        let before = before.strip_suffix('b').unwrap_or(before).trim_end();
        let lists_names = |key| is_among(key, "required enum");
        let is_pair = match before.chars().next_back()? {
            '(' => true,
            '[' if key_before(&before[..before.len() - 1]).is_some_and(lists_names) => false,
            '[' => is_header || self.values == Values::All,
            // Node.js lists raw headers in one flat array.
            ',' => is_header,
            _ => false,
        };
        let is_value = self.string(value).is_some() || self.text[value..].starts_with('[');
        (is_pair && is_value).then(|| self.value(value, Extent::Word))?
    }

    /// The value in `{"name": "DB_PASSWORD", "value": "…"}`, whose members may be in any order.
    fn entry(&mut self, name_start: usize, name_end: usize) -> Option<usize> {
        let text = self.text;
        let is_boundary = |between: &str| {
            between.contains(['{', '}', '>']) || between.contains(" - ") || between.contains("\n- ")
        };
        let value_keys = |part: Range<usize>| {
            let ends =
                text[part.clone()].match_indices("alue").map(move |it| part.start + it.0 + 4);
            ends.filter_map(|end| {
                self.after_sign(end + usize::from(text[end..].starts_with(QUOTES)))
            })
        };
        let rest = head(&text[name_end..], ENTRY_REACH);
        let rest = &rest[..rest.find('}').unwrap_or(rest.len())];
        let later = value_keys(name_end..name_end + rest.len()).next();
        if let Some(value) = later.filter(|value| !is_boundary(&text[name_end..*value])) {
            return self.value(value, Extent::Phrase);
        }
        let reach = name_start - tail(&text[..name_start], ENTRY_REACH).len();
        let value = value_keys(reach..name_start).last()?;
        let end = self.string(value).map_or(value, |content| content.end);
        // The search has passed this place, so reading an array from here could repeat its work.
        let between = text.get(end..name_start)?;
        if !is_boundary(between) && !between.contains(['[', '(']) {
            self.value(value, Extent::Phrase);
        }
        None
    }

    fn value(&mut self, at: usize, extent: Extent) -> Option<usize> {
        if let Some(content) = self.string(at) {
            return Some(self.hide(content));
        }
        // Rust prints the type before the value, as in `String("…")` and `Array […]`.
        let types = ["String", "Number", "Some", "Array ", "Object "];
        let bracket =
            at + types.iter().find(|it| self.text[at..].starts_with(**it)).map_or(0, |it| it.len());
        if self.text[bracket..].starts_with(['[', '(', '{']) {
            return Some(self.container(bracket));
        }
        let range = (self.values == Values::All).then(|| self.unquoted(at, extent))??;
        Some(self.hide(range))
    }

    /// The content of the string that starts at `at`. One that is cut off ends with its line.
    fn string(&self, at: usize) -> Option<Range<usize>> {
        let bytes = self.text.as_bytes();
        let (start, quote) = match bytes[at..] {
            [quote @ (b'"' | b'\''), ..] => (at + 1, quote),
            [b'b' | b'u' | b'r', quote @ (b'"' | b'\''), ..] => (at + 2, quote),
            _ => return None,
        };
        let mut end = start;
        loop {
            match bytes[end..] {
                [b'\\', b'\\' | b'"' | b'\'', ..] => end += 2,
                // YAML and SQL double a quote to escape it.
                [b'\'', b'\'', ..] if end > start => end += 2,
                [byte, ..] if byte != quote && byte != b'\n' => end += 1,
                _ => return Some(start..end),
            }
        }
    }

    fn unquoted(&self, at: usize, extent: Extent) -> Option<Range<usize>> {
        let rest = &self.text[at..];
        let line = head(rest, ENTRY_REACH).lines().next()?;
        let line = line.split("\\n").next()?.trim_end_matches("\\r");
        let mut words = runs(line, |byte| byte != b' ');
        let first = words.next()?;
        if is_among(&line[first.clone()], PROSE) && extent != Extent::Line {
            return None;
        }
        let mut end = first.end;
        for word in words.take_while(|_| extent != Extent::Word) {
            let next = &line[word.clone()];
            let starts_other_field = line[..end].ends_with([',', ';'])
                || next.contains('=')
                || next.ends_with(':')
                || next.starts_with(['-', '#', '"']);
            if next.contains(['{', '[']) || (starts_other_field && extent == Extent::Phrase) {
                break;
            }
            end = word.end;
        }
        // A quote or a bracket belongs to whatever the value stands in.
        let value = &line[..end];
        let has_own_quotes = extent == Extent::Line && value.contains("=\"");
        let value = if has_own_quotes { value } else { value.split('"').next()? };
        Some(at..at + value.trim_end_matches([',', ';', '}', ']', ')', '\'', '\\']).len())
    }

    /// Hides the values in the array, tuple or object that opens at `at`.
    fn container(&mut self, mut at: usize) -> usize {
        let text = self.text;
        let (mut depth, mut key) = (0, "");
        let is_bare = |byte: u8| !byte.is_ascii_whitespace() && !b"[](){},:=\"'".contains(&byte);
        while let Some(byte) = text.as_bytes().get(at) {
            let string = self.string(at);
            let content = string.clone().unwrap_or_else(|| at..at + leading(&text[at..], is_bare));
            if string.is_none() && content.is_empty() {
                at += 1;
                depth += i32::from(b"[({".contains(byte)) - i32::from(b"])}".contains(byte));
                if depth == 0 {
                    break;
                }
                continue;
            }
            at = text.len().min(content.end + usize::from(string.is_some()));
            if text[at..].trim_start_matches(' ').starts_with(':') {
                key = &text[content];
                // A log's label may be followed by a whole message, as in `auth: {"jsonrpc": …}`.
                if key == "jsonrpc" {
                    break;
                }
            } else if !is_among(key, DESCRIPTIVE_KEYS)
                && (string.is_some() || self.values == Values::All)
            {
                self.hide(content);
            }
        }
        at
    }

    /// Hides the YAML block under the key at `key`, if nothing but `|` or `>` follows the key.
    fn block(&mut self, key: usize, at: usize) -> Option<usize> {
        let text = self.text;
        let marker = leading(&text[at..], |byte| b"|>+-".contains(&byte));
        let body = text[at + marker..].trim_start_matches([' ', '\r']).strip_prefix('\n')?;
        if self.values == Values::Quoted {
            return None;
        }
        let before = tail(&text[..key], ENTRY_REACH);
        let indent =
            leading(before.rsplit('\n').next().unwrap_or(before), |it| b" -".contains(&it));
        let mut end = text.len() - body.len();
        for line in body.split_inclusive('\n') {
            let content = line.trim_start_matches(' ');
            let depth = line.len() - content.len() + usize::from(content.starts_with("- "));
            if depth <= indent && !content.trim().is_empty() {
                break;
            }
            let item = content.strip_prefix("- ").unwrap_or(content);
            let member =
                item.split_once(": ").or_else(|| Some((item.trim_end().strip_suffix(':')?, "")));
            let (key, value) = member.filter(|_| marker == 0).unwrap_or(("", item));
            end += line.len();
            if !is_among(key, DESCRIPTIVE_KEYS) && is_secret(value.trim_end()) {
                self.found.push(end - value.len()..end - (value.len() - value.trim_end().len()));
            }
        }
        (end > text.len() - body.len()).then_some(end)
    }

    fn hide(&mut self, range: Range<usize>) -> usize {
        let end = range.end;
        if is_secret(&self.text[range.clone()]) {
            self.found.push(range);
        }
        end
    }
}

/// The key whose value starts right after `before`.
fn key_before(before: &str) -> Option<&str> {
    let key = tail(before, 64).trim_end().strip_suffix([':', '='])?;
    key.trim_end().trim_end_matches(QUOTES).rsplit(|c: char| !c.is_ascii_alphabetic()).next()
}

/// Anything is, unless it is very short, blanked out, or a reference to a variable.
fn is_secret(value: &str) -> bool {
    let encloses = |(open, close): &(&str, &str)| value.starts_with(open) && value.ends_with(close);
    value.len() >= 3
        && value.bytes().any(|byte| byte != value.as_bytes()[0] || byte.is_ascii_digit())
        && !is_among(value, NO_SECRETS)
        && ![("${", "}"), ("{{", "}}"), ("<", ">")].iter().any(encloses)
}
