//! What the schema's types are made of.

use std::fmt;
use std::ops::{Deref, DerefMut};

use serde::de::{DeserializeOwned, SeqAccess};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::{Number, Value};

use super::decode::{self, Decode, Path};
use super::values;

/// An object that may hold anything.
pub type JsonObject = serde_json::Map<String, Value>;

/// A request, which knows its method and what answers it.
pub trait McpRequest: Serialize + DeserializeOwned {
    /// The value of `method`.
    const METHOD: &'static str;
    /// The type of `params`. It is always an object, even if the message may go without one.
    type Params: Serialize + DeserializeOwned;
    /// The type of the final `result`.
    type Result: Serialize + DeserializeOwned;
}

/// A notification, which knows its method.
pub trait McpNotification: Serialize + DeserializeOwned {
    /// The value of `method`.
    const METHOD: &'static str;
    /// The type of `params`. It is always an object, even if the message may go without one.
    type Params: Serialize + DeserializeOwned;
}

/// The schema does not allow this value.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct InvalidValue(String);

impl InvalidValue {
    pub(super) fn new(expected: &str, found: &dyn fmt::Display) -> Self {
        Self(format!("expected {expected}, found {found}"))
    }
}

impl fmt::Display for InvalidValue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for InvalidValue {}

impl serde::de::Error for InvalidValue {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Self(message.to_string())
    }
}

/// The schema allows no value here.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Never {}

impl Decode for Never {
    const EXPECTED: &'static str = "nothing";
}

impl Serialize for Never {
    fn serialize<S: Serializer>(&self, _: S) -> Result<S::Ok, S::Error> {
        match *self {}
    }
}

deserialize!(Never);

number! {
    /// A whole number. As in JSON Schema, `50.0` is one, and it is encoded as `50.0` again.
    Integer, "an integer", |it| it.fract() == 0.0, from u8 u16 u32 u64 usize i8 i16 i32 i64 isize
}

number! {
    /// An [`Integer`] of 0 or more.
    NonNegativeInteger, "an integer of at least 0", |it| it.fract() == 0.0 && it >= 0.0,
    from u8 u16 u32 u64 usize
}

/// The exact value of a whole number, however it is written.
pub(super) fn whole(number: &Number) -> Option<i128> {
    let signed = number.as_i64().map(i128::from);
    let float = || number.as_f64().filter(|it| it.fract() == 0.0 && it.abs() < 2f64.powi(53));
    signed.or(number.as_u64().map(i128::from)).or_else(|| float().map(|it| it as i128))
}

/// A list of at most `MAX` items.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct BoundedVec<T, const MAX: usize>(Vec<T>);

impl<T, const MAX: usize> BoundedVec<T, MAX> {
    /// The most items that the list can hold.
    pub const MAX: usize = MAX;

    /// The first `MAX` of `items`.
    pub fn truncated(items: impl IntoIterator<Item = T>) -> Self {
        Self(items.into_iter().take(MAX).collect())
    }

    /// Appends `item`, or gives it back if the list is full.
    pub fn push(&mut self, item: T) -> Result<(), T> {
        if self.0.len() == MAX {
            return Err(item);
        }
        self.0.push(item);
        Ok(())
    }

    /// The items, free of the limit.
    pub fn into_vec(self) -> Vec<T> {
        self.0
    }
}

impl<T, const MAX: usize> Default for BoundedVec<T, MAX> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T, const MAX: usize> TryFrom<Vec<T>> for BoundedVec<T, MAX> {
    type Error = InvalidValue;

    fn try_from(items: Vec<T>) -> Result<Self, InvalidValue> {
        match items.len() {
            count if count > MAX => Err(InvalidValue::new(&format!("at most {MAX} items"), &count)),
            _ => Ok(Self(items)),
        }
    }
}

impl<T, const MAX: usize> Deref for BoundedVec<T, MAX> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.0
    }
}

impl<T, const MAX: usize> DerefMut for BoundedVec<T, MAX> {
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.0
    }
}

impl<T, const MAX: usize> IntoIterator for BoundedVec<T, MAX> {
    type Item = T;
    type IntoIter = std::vec::IntoIter<T>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}

impl<'a, T, const MAX: usize> IntoIterator for &'a BoundedVec<T, MAX> {
    type Item = &'a T;
    type IntoIter = std::slice::Iter<'a, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.iter()
    }
}

impl<T: Decode, const MAX: usize> Decode for BoundedVec<T, MAX> {
    const EXPECTED: &'static str = "an array";

    fn array<'de, A: SeqAccess<'de>>(items: A, at: &Path<'_>) -> Result<Self, A::Error> {
        Self::try_from(Vec::array(items, at)?).map_err(|error| at.error(format_args!("{error}")))
    }
}

impl<'de, T: Decode, const MAX: usize> Deserialize<'de> for BoundedVec<T, MAX> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        decode::root(deserializer)
    }
}

impl<T: Serialize, const MAX: usize> Serialize for BoundedVec<T, MAX> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.serialize(serializer)
    }
}
