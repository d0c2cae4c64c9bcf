//! Picks a union's member by its table of rules.
//!
//! Where a rule leaves one member, the rest of the input goes straight into it. Only members that
//! overlap make the whole value wait on a tape.

use serde::de::{Error, MapAccess, SeqAccess};

use super::decode::{Decode, Key, Path, Scalar, any_of};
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

    fn member<E: Error>(
        member: Self::Member,
        input: impl Input<E>,
        at: &Path<'_>,
    ) -> Result<Self, E>;
}

/// A value that has yet to be given a type.
pub trait Input<E> {
    fn decode<T: Decode>(self, at: &Path<'_>) -> Result<T, E>;
}

struct Items<A>(A);
struct Entries<A>(A);

impl<E: Error> Input<E> for Scalar<'_> {
    #[inline(always)]
    fn decode<T: Decode>(self, at: &Path<'_>) -> Result<T, E> {
        T::scalar(self, at)
    }
}

impl<'de, A: SeqAccess<'de>> Input<A::Error> for Items<A> {
    fn decode<T: Decode>(self, at: &Path<'_>) -> Result<T, A::Error> {
        T::array(self.0, at)
    }
}

impl<'de, A: MapAccess<'de>> Input<A::Error> for Entries<A> {
    #[inline]
    fn decode<T: Decode>(self, at: &Path<'_>) -> Result<T, A::Error> {
        T::object(self.0, at)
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
            let tried =
                attempts.iter().map(|(member, _)| U::member::<E>(*member, value.clone(), at));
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
    first_success(attempts.iter().map(|(member, _)| U::member(*member, Items(tape.replay()), at)))
        .unwrap_or_else(|| Err(at.expected(U::EXPECTED, &"an array")))
}

#[inline]
pub fn object<'de, U: Union, A: MapAccess<'de>>(entries: A, at: &Path<'_>) -> Result<U, A::Error> {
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
        return U::member(*only, Entries(tape.entries(unread)), at);
    }
    unread.map_or(Ok(()), |entries| tape.record_entries(entries))?;
    let fitting =
        candidates.iter().filter(|(_, keys)| keys.iter().all(|it| tape.get(it).is_some()));
    let tried = fitting.map(|(member, _)| U::member(*member, Entries(tape.entries(None::<A>)), at));
    first_success(tried).unwrap_or_else(|| Err(no_fit::<U, _>(candidates, &tape, at)))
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
