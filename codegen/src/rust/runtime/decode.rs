//! Decoding in one pass. Each type is told where it stands, so that its errors can say so.

use std::fmt;
pub use std::result::Result;

use serde::de::{DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};
use serde_json::Number;

pub use super::path::{Path, any_of};
use super::tape::Tape;
use super::tokens::append;
pub use super::tokens::{Key, Scalar};

/// A type says how to read each kind of JSON value that it accepts.
pub trait Decode: Sized {
    /// Completes "expected …".
    const EXPECTED: &'static str;

    fn scalar<E: Error>(value: Scalar<'_>, at: &Path<'_>) -> Result<Self, E> {
        Err(at.expected(Self::EXPECTED, &value))
    }

    fn array<'de, A: SeqAccess<'de>>(_items: A, at: &Path<'_>) -> Result<Self, A::Error> {
        Err(at.expected(Self::EXPECTED, &"an array"))
    }

    /// Fills an empty `slot`. A struct can be large, and returning it would copy it at each level.
    fn object<'de, A: MapAccess<'de>>(
        _entries: A,
        at: &Path<'_>,
        _slot: &mut Option<Self>,
    ) -> Result<(), A::Error> {
        Err(at.expected(Self::EXPECTED, &"an object"))
    }
}

/// Fills an empty slot. Unlike an assignment, this has no old value to drop first.
#[inline(always)]
pub fn put<T>(slot: &mut Option<T>, value: T) {
    std::mem::forget(slot.replace(value));
}

/// Decodes an object as a `T`, and fills `slot` with what `wrap` makes of that.
#[inline(always)]
pub fn wrapped<'de, T: Decode, U, A: MapAccess<'de>>(
    entries: A,
    at: &Path<'_>,
    slot: &mut Option<U>,
    wrap: impl FnOnce(T) -> U,
) -> Result<(), A::Error> {
    let mut inner = None;
    T::object(entries, at, &mut inner)?;
    if let Some(value) = inner {
        put(slot, wrap(value));
    }
    Ok(())
}

#[inline]
pub fn root<'de, T: Decode, D: Deserializer<'de>>(deserializer: D) -> Result<T, D::Error> {
    let mut slot = None;
    Fill(&mut slot, &Path::Root).deserialize(deserializer)?;
    slot.ok_or_else(|| Error::custom("the deserializer gave no value"))
}

/// Decodes the value of `key` into `slot`.
#[inline]
pub fn field<'de, T: Decode, A: MapAccess<'de>>(
    entries: &mut A,
    key: &str,
    slot: &mut Option<T>,
    at: &Path<'_>,
) -> Result<(), A::Error> {
    if slot.is_some() {
        return Err(at.error(format_args!("duplicate field {key:?}")));
    }
    entries.next_value_seed(Fill(slot, &Path::Key(at, key)))
}

/// Checks that the value of `key` is `expected`.
#[inline]
pub fn constant<'de, A: MapAccess<'de>>(
    entries: &mut A,
    key: &str,
    expected: Scalar<'_>,
    at: &Path<'_>,
) -> Result<(), A::Error> {
    entries.next_value_seed(Constant(&expected, &Path::Key(at, key)))
}

struct Constant<'a>(&'a Scalar<'a>, &'a Path<'a>);

impl Constant<'_> {
    #[inline(always)]
    fn scalar<E: Error>(self, value: Scalar<'_>) -> Result<(), E> {
        self.1.must_be(self.0, &value)
    }
}

impl<'de> Visitor<'de> for Constant<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} at {}", self.0, self.1)
    }

    visit_scalars!();

    #[inline]
    fn visit_str<E: Error>(self, text: &str) -> Result<(), E> {
        self.scalar(text.into())
    }
}

seed!(Constant<'_>);

/// Where a decoded value goes: into an empty slot, or onto the end of a list.
pub trait Place {
    type Value: Decode;

    fn put(&mut self, value: Self::Value);

    fn object<'de, A: MapAccess<'de>>(&mut self, entries: A, at: &Path<'_>) -> Result<(), A::Error>;
}

impl<T: Decode> Place for Option<T> {
    type Value = T;

    #[inline(always)]
    fn put(&mut self, value: T) {
        put(self, value);
    }

    #[inline(always)]
    fn object<'de, A: MapAccess<'de>>(&mut self, entries: A, at: &Path<'_>) -> Result<(), A::Error> {
        T::object(entries, at, self)
    }
}

impl<T: Decode> Place for Vec<T> {
    type Value = T;

    #[inline(always)]
    fn put(&mut self, value: T) {
        append(self, value);
    }

    #[inline]
    fn object<'de, A: MapAccess<'de>>(&mut self, entries: A, at: &Path<'_>) -> Result<(), A::Error> {
        let mut slot = None;
        T::object(entries, at, &mut slot)?;
        if let Some(value) = slot {
            self.put(value);
        }
        Ok(())
    }
}

/// Decodes the next value into a place.
pub struct Fill<'a, P>(pub &'a mut P, pub &'a Path<'a>);

impl<P: Place> Fill<'_, P> {
    #[inline(always)]
    fn scalar<E: Error>(self, value: Scalar<'_>) -> Result<(), E> {
        self.0.put(P::Value::scalar(value, self.1)?);
        Ok(())
    }
}

seed!(Fill<'_, P>, P: Place);

impl<'de, P: Place> Visitor<'de> for Fill<'_, P> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(P::Value::EXPECTED)
    }

    visit_scalars!();

    #[inline]
    fn visit_str<E: Error>(self, text: &str) -> Result<(), E> {
        self.scalar(text.into())
    }

    #[inline]
    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<(), A::Error> {
        self.0.put(P::Value::array(items, self.1)?);
        Ok(())
    }

    #[inline]
    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<(), A::Error> {
        // With `arbitrary_precision`, which any crate in a build may turn on, serde_json keeps a
        // number as text and presents it as an object with a private key.
        if const { size_of::<Number>() == size_of::<String>() } {
            let mut tape = Tape::default();
            match entries.next_key_seed(Key(&[]))? {
                Some(key) if key == "$serde_json::private::Number" => {
                    let number = entries.next_value::<String>()?.parse().map_err(Error::custom)?;
                    return self.scalar(Scalar::Number(number));
                }
                Some(key) => tape.record_entry(key, &mut entries)?,
                None => {}
            }
            let rest = (!tape.is_empty()).then_some(entries);
            self.0.object(tape.entries(rest), self.1)
        } else {
            self.0.object(entries, self.1)
        }
    }
}
