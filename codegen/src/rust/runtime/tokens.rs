//! The scalars and keys that both the decoder and the tape read.

use std::borrow::Cow;
use std::fmt;
use std::mem::ManuallyDrop;

use serde::de::{DeserializeSeed, Deserializer, Visitor};
use serde_json::Number;

#[derive(Clone, PartialEq)]
pub enum Scalar<'a> {
    Null,
    Boolean(bool),
    Number(Number),
    String(Cow<'a, str>),
}

impl Scalar<'_> {
    #[inline]
    pub fn as_str(&self) -> Option<&str> {
        match self {
            Self::String(text) => Some(text),
            _ => None,
        }
    }
}

impl<'a> From<&'a str> for Scalar<'a> {
    #[inline]
    fn from(text: &'a str) -> Self {
        Self::String(Cow::Borrowed(text))
    }
}

impl From<bool> for Scalar<'_> {
    fn from(value: bool) -> Self {
        Self::Boolean(value)
    }
}

impl fmt::Display for Scalar<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const LONGEST_QUOTE: usize = 64;
        match self {
            Self::Null => f.write_str("null"),
            Self::Boolean(value) => value.fmt(f),
            Self::Number(number) => number.fmt(f),
            Self::String(text) if text.len() > LONGEST_QUOTE => f.write_str("a long string"),
            Self::String(text) => write!(f, "{text:?}"),
        }
    }
}

/// Reads an object's key, with no allocation if it is one of these.
pub struct Key<'a>(pub &'a [&'static str]);

impl<'de> DeserializeSeed<'de> for Key<'_> {
    type Value = Cow<'de, str>;

    #[inline]
    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Self::Value, D::Error> {
        deserializer.deserialize_str(self)
    }
}

impl<'de> Visitor<'de> for Key<'_> {
    type Value = Cow<'de, str>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a string as key")
    }

    #[inline]
    fn visit_borrowed_str<E>(self, key: &'de str) -> Result<Self::Value, E> {
        Ok(key.into())
    }

    fn visit_str<E>(self, key: &str) -> Result<Self::Value, E> {
        let known = self.0.iter().find(|known| **known == key);
        Ok(known.map_or_else(|| key.to_owned().into(), |known| (*known).into()))
    }

    fn visit_string<E>(self, key: String) -> Result<Self::Value, E> {
        Ok(key.into())
    }
}

/// Like `push`, but the value goes straight into the list. `push` first copies it to the stack, to
/// drop it if growing fails, and that copy stalls the processor.
#[inline(always)]
pub fn append<T>(list: &mut Vec<T>, value: T) {
    let value = ManuallyDrop::new(value);
    while list.len() == list.capacity() {
        // Small blocks are the cheap ones: spare short items a few reallocations, and do not set
        // aside four large items for a list that tends to have one.
        list.reserve_exact(list.len().max(256 / size_of::<T>().max(32)).max(1));
    }
    list.push(ManuallyDrop::into_inner(value));
}
