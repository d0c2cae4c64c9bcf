//! Holds the part of a value that a union must read before it knows its member.

use std::borrow::Cow;
use std::cell::Cell;
use std::fmt;
use std::marker::PhantomData;

use serde::de::{DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};

use super::tokens::{Key, Scalar, append};

/// Values in one flat list, with their strings borrowed from the input where it allows.
#[derive(Default)]
pub struct Tape<'de>(Vec<Token<'de>>);

pub enum Token<'de> {
    Scalar(Scalar<'de>),
    /// The items take this many tokens after it.
    Array(usize),
    /// The keys and values take this many tokens after it.
    Object(usize),
}

/// A tape of up to this many tokens is kept for the thread's next union.
const LARGEST_SPARE: usize = 1024;

thread_local! {
    static SPARE: Cell<Vec<Token<'static>>> = const { Cell::new(Vec::new()) };
}

impl Drop for Tape<'_> {
    #[inline]
    fn drop(&mut self) {
        if (1..=LARGEST_SPARE).contains(&self.0.capacity()) {
            // Collecting no tokens reuses the allocation, and frees it of the input's lifetime.
            let empty = std::mem::take(&mut self.0).into_iter().map_while(|_| None).collect();
            let _ = SPARE.try_with(|spare| spare.set(empty));
        }
    }
}

impl<'de> Tape<'de> {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    #[inline]
    pub fn record_entry<A: MapAccess<'de>>(
        &mut self,
        key: Cow<'de, str>,
        entries: &mut A,
    ) -> Result<(), A::Error> {
        if self.0.capacity() == 0 {
            self.0 = SPARE.try_with(Cell::take).unwrap_or_default();
        }
        append(&mut self.0, Token::Scalar(Scalar::String(key)));
        entries.next_value_seed(self)
    }

    pub fn record_entries<A: MapAccess<'de>>(&mut self, mut entries: A) -> Result<(), A::Error> {
        while let Some(key) = entries.next_key_seed(Key(&[]))? {
            self.record_entry(key, &mut entries)?;
        }
        Ok(())
    }

    pub fn record_items<A: SeqAccess<'de>>(&mut self, mut items: A) -> Result<(), A::Error> {
        while items.next_element_seed(&mut *self)?.is_some() {}
        Ok(())
    }

    /// The key of each recorded entry, with the first token of its value.
    #[inline]
    pub fn heads(&self) -> impl Iterator<Item = (&str, &Token<'de>)> {
        let mut rest = self.0.as_slice();
        std::iter::from_fn(move || match (take_value(&mut rest)?, take_value(&mut rest)?) {
            ([Token::Scalar(key)], [first, ..]) => Some((key.as_str()?, first)),
            _ => None,
        })
    }

    /// The first token of the value that the recorded entries have for `key`.
    #[inline]
    pub fn get(&self, key: &str) -> Option<&Token<'de>> {
        self.heads().find(|(name, _)| *name == key).map(|(_, first)| first)
    }

    /// The recorded items or entries.
    pub fn replay<E>(&self) -> Replay<'_, 'de, E> {
        Replay(&self.0, PhantomData)
    }

    /// The recorded entries, and then those that are still unread.
    pub fn entries<A: MapAccess<'de>>(&self, unread: Option<A>) -> Resumed<'_, 'de, A> {
        Resumed { recorded: self.replay(), unread }
    }

    #[inline]
    fn scalar<E>(&mut self, value: Scalar<'de>) -> Result<(), E> {
        append(&mut self.0, Token::Scalar(value));
        Ok(())
    }

    fn nested<E>(
        &mut self,
        head: fn(usize) -> Token<'de>,
        record: impl FnOnce(&mut Self) -> Result<(), E>,
    ) -> Result<(), E> {
        let start = self.0.len();
        append(&mut self.0, head(0));
        record(self)?;
        self.0[start] = head(self.0.len() - start - 1);
        Ok(())
    }
}

#[inline]
fn take_value<'t, 'de>(tokens: &mut &'t [Token<'de>]) -> Option<&'t [Token<'de>]> {
    let (value, rest) = tokens.split_at(match tokens.first()? {
        Token::Scalar(_) => 1,
        Token::Array(inside) | Token::Object(inside) => 1 + inside,
    });
    *tokens = rest;
    Some(value)
}

impl fmt::Display for Token<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Scalar(value) => value.fmt(f),
            Self::Array(_) => f.write_str("an array"),
            Self::Object(_) => f.write_str("an object"),
        }
    }
}

seed!(&mut Tape<'de>);

impl<'de> Visitor<'de> for &mut Tape<'de> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a JSON value")
    }

    visit_scalars!();

    fn visit_str<E>(self, text: &str) -> Result<(), E> {
        self.scalar(Scalar::String(text.to_owned().into()))
    }

    #[inline]
    fn visit_borrowed_str<E>(self, text: &'de str) -> Result<(), E> {
        self.scalar(text.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<(), A::Error> {
        self.nested(Token::Array, |tape| tape.record_items(items))
    }

    fn visit_map<A: MapAccess<'de>>(self, entries: A) -> Result<(), A::Error> {
        self.nested(Token::Object, |tape| tape.record_entries(entries))
    }
}

/// Reads tokens back: as one value, as items, or as entries.
pub struct Replay<'t, 'de, E>(&'t [Token<'de>], PhantomData<E>);

impl<'de, E: Error> Deserializer<'de> for Replay<'_, 'de, E> {
    type Error = E;

    #[inline]
    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, E> {
        let inside = Replay(&self.0[1..], PhantomData);
        match &self.0[0] {
            Token::Scalar(Scalar::String(Cow::Borrowed(text))) => visitor.visit_borrowed_str(text),
            Token::Scalar(Scalar::String(Cow::Owned(text))) => visitor.visit_str(text),
            Token::Scalar(Scalar::Number(it)) => it.deserialize_any(visitor).map_err(E::custom),
            Token::Scalar(Scalar::Boolean(value)) => visitor.visit_bool(*value),
            Token::Scalar(Scalar::Null) => visitor.visit_unit(),
            Token::Array(_) => visitor.visit_seq(inside),
            Token::Object(_) => visitor.visit_map(inside),
        }
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string bytes byte_buf option
        unit unit_struct newtype_struct seq tuple tuple_struct map struct enum identifier
        ignored_any
    }
}

impl<'de, E: Error> SeqAccess<'de> for Replay<'_, 'de, E> {
    type Error = E;

    #[inline]
    fn next_element_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, E> {
        take_value(&mut self.0)
            .map(|value| seed.deserialize(Replay(value, PhantomData)))
            .transpose()
    }
}

impl<'de, E: Error> MapAccess<'de> for Replay<'_, 'de, E> {
    type Error = E;

    #[inline]
    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, E> {
        self.next_element_seed(seed)
    }

    #[inline]
    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, E> {
        self.next_element_seed(seed)?.ok_or_else(|| E::custom("a key has no value"))
    }
}

pub struct Resumed<'t, 'de, A: MapAccess<'de>> {
    recorded: Replay<'t, 'de, A::Error>,
    unread: Option<A>,
}

impl<'de, A: MapAccess<'de>> MapAccess<'de> for Resumed<'_, 'de, A> {
    type Error = A::Error;

    #[inline]
    fn next_key_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, A::Error> {
        match &mut self.unread {
            Some(unread) if self.recorded.0.is_empty() => unread.next_key_seed(seed),
            _ => self.recorded.next_key_seed(seed),
        }
    }

    #[inline]
    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, A::Error> {
        match &mut self.unread {
            Some(unread) if self.recorded.0.is_empty() => unread.next_value_seed(seed),
            _ => self.recorded.next_value_seed(seed),
        }
    }
}
