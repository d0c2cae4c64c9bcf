//! Picks a union's member by its table of rules.
//!
//! Where a rule leaves one member, the rest of the input goes straight into it. Only members that
//! overlap make the whole value wait on a tape.

use serde::de::{Error, MapAccess, SeqAccess};

use super::decode::{Decode, Key, Path, Scalar, any_of, wrapped};
use super::tape::{Tape, Token};

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    String,
    Number,
    Boolean,
    Array,
    Object,
    Null,
}

/// A member to try, if the object has all of these keys.
pub type Attempt<M> = (M, &'static [&'static str]);

/// The members that may accept a value of this kind, with this tag.
pub struct Rule<M: 'static> {
    pub kind: Kind,
    pub tag: Option<&'static str>,
    pub attempts: &'static [Attempt<M>],
}

pub trait Union: Decode {
    type Member: Copy + 'static;
    /// The key whose string tells objects apart.
    const TAG: Option<&'static str>;
    const RULES: &'static [Rule<Self::Member>];

    fn member<E, I: Input<Self, E>>(
        member: Self::Member,
        input: I,
        at: &Path<'_>,
    ) -> Result<I::Output, E>;
}

/// A value of the union `U` that has yet to be given a member.
pub trait Input<U, E> {
    type Output;

    /// Decodes it as the member that holds a `T`.
    fn decode<T: Decode>(self, member: impl Fn(T) -> U, at: &Path<'_>) -> Result<Self::Output, E>;
}

struct Items<A>(A);
/// An object's entries, and the slot to fill.
struct Entries<'a, A, U>(A, &'a mut Option<U>);

impl<U, E: Error> Input<U, E> for Scalar<'_> {
    type Output = U;

    #[inline(always)]
    fn decode<T: Decode>(self, member: impl Fn(T) -> U, at: &Path<'_>) -> Result<U, E> {
        T::scalar(self, at).map(member)
    }
}

impl<'de, U, A: SeqAccess<'de>> Input<U, A::Error> for Items<A> {
    type Output = U;

    fn decode<T: Decode>(self, member: impl Fn(T) -> U, at: &Path<'_>) -> Result<U, A::Error> {
        T::array(self.0, at).map(member)
    }
}

impl<'de, U, A: MapAccess<'de>> Input<U, A::Error> for Entries<'_, A, U> {
    type Output = ();

    #[inline]
    fn decode<T: Decode>(self, member: impl Fn(T) -> U, at: &Path<'_>) -> Result<(), A::Error> {
        wrapped(self.0, at, self.1, member)
    }
}

#[inline]
fn attempts<U: Union>(kind: Kind, tag: Option<&str>) -> &'static [Attempt<U::Member>] {
    let rule = U::RULES.iter().find(|rule| rule.kind == kind && rule.tag == tag);
    rule.map_or(&[], |rule| rule.attempts)
}

/// The first success, else the error of the first attempt, which is the most specific.
fn first_success<U, E>(mut results: impl Iterator<Item = Result<U, E>>) -> Option<Result<U, E>> {
    Some(results.next()?.or_else(|first| results.find_map(Result::ok).ok_or(first)))
}

#[inline(always)]
pub fn scalar<U: Union, E: Error>(value: Scalar<'_>, at: &Path<'_>) -> Result<U, E> {
    let kind = match value {
        Scalar::Null => Kind::Null,
        Scalar::Boolean(_) => Kind::Boolean,
        Scalar::Number(_) => Kind::Number,
        Scalar::String(_) => Kind::String,
    };
    match attempts::<U>(kind, None) {
        [(only, _)] => U::member(*only, value, at),
        attempts => {
            let tried = attempts.iter().map(|(it, _)| U::member::<E, _>(*it, value.clone(), at));
            tried.flatten().next().ok_or_else(|| at.expected(U::EXPECTED, &value))
        }
    }
}

pub fn array<'de, U: Union, A: SeqAccess<'de>>(items: A, at: &Path<'_>) -> Result<U, A::Error> {
    let attempts = attempts::<U>(Kind::Array, None);
    if let [(only, _)] = attempts {
        return U::member(*only, Items(items), at);
    }
    let mut tape = Tape::default();
    tape.record_items(items)?;
    first_success(attempts.iter().map(|(it, _)| U::member(*it, Items(tape.replay()), at)))
        .unwrap_or_else(|| Err(at.expected(U::EXPECTED, &"an array")))
}

#[inline]
pub fn object<'de, U: Union, A: MapAccess<'de>>(
    entries: A,
    at: &Path<'_>,
    slot: &mut Option<U>,
) -> Result<(), A::Error> {
    let (mut tape, mut unread) = (Tape::default(), Some(entries));
    let mut candidates = attempts::<U>(Kind::Object, None);
    if let Some(key) = U::TAG {
        record_through(key, &mut tape, &mut unread)?;
        let found = tape.get(key);
        if let Some(Token::Scalar(Scalar::String(tag))) = found {
            let tagged = attempts::<U>(Kind::Object, Some(tag));
            candidates = if tagged.is_empty() { candidates } else { tagged };
        }
        if candidates.is_empty() {
            return Err(wrong_tag::<U, _>(key, found, at));
        }
    }
    if let [(only, _)] = candidates {
        return U::member(*only, Entries(tape.entries(unread), slot), at);
    }
    unread.map_or(Ok(()), |entries| tape.record_entries(entries))?;
    let present = tape.heads().fold(0, |mask, (key, _)| mask | bit_of(key));
    let has = |key: &&str| present & bit_of(key) != 0 && tape.get(key).is_some();
    let fitting = candidates.iter().filter(|(_, keys)| keys.iter().all(has));
    let tried = fitting.map(|(it, _)| U::member(*it, Entries(tape.entries(None::<A>), slot), at));
    first_success(tried).unwrap_or_else(|| Err(no_fit::<U, _>(candidates, &tape, at)))
}

/// A cheap hash, which rules out most of the keys that an object lacks.
#[inline]
fn bit_of(key: &str) -> u64 {
    1 << ((key.len() + usize::from(key.bytes().last().unwrap_or(0))) % 64)
}

/// Records entries up to and including `tag`. If the object ends first, nothing is left `unread`.
#[inline]
fn record_through<'de, A: MapAccess<'de>>(
    tag: &'static str,
    tape: &mut Tape<'de>,
    unread: &mut Option<A>,
) -> Result<(), A::Error> {
    while let Some(entries) = unread.as_mut() {
        let Some(key) = entries.next_key_seed(Key(&[tag]))? else { break };
        let found = key == tag;
        tape.record_entry(key, entries)?;
        if found {
            return Ok(());
        }
    }
    *unread = None;
    Ok(())
}

#[cold]
fn wrong_tag<U: Union, E: Error>(key: &str, found: Option<&Token<'_>>, at: &Path<'_>) -> E {
    let tags: Vec<_> = U::RULES.iter().filter_map(|rule| rule.tag).collect();
    match found {
        Some(found) => Path::Key(at, key).expected(&any_of(&tags), found),
        None => at.missing(&[key]),
    }
}

/// Names a missing key of each member that lacks the fewest.
#[cold]
fn no_fit<U: Union, E: Error>(
    attempts: &[Attempt<U::Member>],
    tape: &Tape<'_>,
    at: &Path<'_>,
) -> E {
    let lacking = attempts.iter().map(|(_, keys)| {
        keys.iter().copied().filter(|key| tape.get(key).is_none()).collect::<Vec<_>>()
    });
    let Some(fewest) = lacking.clone().map(|keys| keys.len()).min() else {
        return at.expected(U::EXPECTED, &"an object");
    };
    let mut keys: Vec<_> =
        lacking.filter(|keys| keys.len() == fewest).map(|keys| keys[0]).collect();
    keys.sort_unstable();
    keys.dedup();
    at.missing(&keys)
}

/// An enum with one variant for each member of an `anyOf`. A rule reads
/// `Kind "tag" => [Member("key", …), …]`.
macro_rules! union {
    (
        $name:ident, $expected:literal
        members { $($member:ident,)* }
        $(tag $key:literal)?
        rules {
            $($kind:ident $($tag:literal)? => [$($attempt:ident $(($($keys:literal),*))?),*],)*
        }
        $(check $check:literal)?
    ) => {
        const _: () = {
            #[derive(Clone, Copy)]
            pub enum _Member {
                $($member,)*
            }

            impl unions::Union for $name {
                type Member = _Member;
                const TAG: Option<&'static str> = option!($($key)?);
                const RULES: &'static [unions::Rule<_Member>] = &[$(unions::Rule {
                    kind: unions::Kind::$kind,
                    tag: option!($($tag)?),
                    attempts: &[$((_Member::$attempt, &[$($($keys),*)?])),*],
                }),*];

                #[inline(always)]
                fn member<E, I: unions::Input<Self, E>>(
                    member: _Member,
                    input: I,
                    at: &decode::Path<'_>,
                ) -> decode::Result<I::Output, E> {
                    match member {
                        $(_Member::$member => input.decode(Self::$member, at),)*
                    }
                }
            }

            codec! {
                $name, $expected,
                encode |this, output| match this {
                    $(Self::$member(value) => serde::Serialize::serialize(value, output),)*
                },
                scalar |value, at| {
                    let value = unions::scalar(value, at);
                    $(let value = super::checks::verify(value?, schema!($check), at);)?
                    value
                },
                methods {
                    fn array<'de, A: serde::de::SeqAccess<'de>>(
                        items: A,
                        at: &decode::Path<'_>,
                    ) -> decode::Result<Self, A::Error> {
                        let value = unions::array(items, at);
                        $(let value = super::checks::verify(value?, schema!($check), at);)?
                        value
                    }

                    #[inline]
                    fn object<'de, A: serde::de::MapAccess<'de>>(
                        entries: A,
                        at: &decode::Path<'_>,
                        slot: &mut Option<Self>,
                    ) -> decode::Result<(), A::Error> {
                        unions::object(entries, at, slot)?;
                        $(super::checks::verify(slot, schema!($check), at)?;)?
                        Ok(())
                    }
                }
            }
        };
    };
}

macro_rules! option {
    () => {
        None
    };
    ($value:expr) => {
        Some($value)
    };
}

/// `From` for the members of a union.
macro_rules! from {
    ($name:ident { $($type:ty => $member:ident,)* }) => {$(
        impl From<$type> for $name {
            #[allow(clippy::useless_conversion)]
            fn from(value: $type) -> Self {
                Self::$member(value.into())
            }
        }
    )*};
}
