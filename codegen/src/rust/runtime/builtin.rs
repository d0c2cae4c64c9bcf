//! Decodes the types of the standard library and serde_json.

use std::collections::BTreeMap;

use serde::de::{Error, MapAccess, SeqAccess};
use serde_json::{Number, Value};

use super::decode::{self, Decode, Fill, Path, Scalar, field};
use super::values::JsonObject;

/// Implements [`Decode`] for a type that is one kind of scalar.
macro_rules! scalars {
    ($($type:ty, $expected:literal, $pattern:pat => $value:expr;)*) => {$(
        impl Decode for $type {
            const EXPECTED: &'static str = $expected;

            #[inline(always)]
            fn scalar<E: Error>(value: Scalar<'_>, at: &Path<'_>) -> Result<Self, E> {
                match value {
                    $pattern => Ok($value),
                    other => Err(at.expected(Self::EXPECTED, &other)),
                }
            }
        }
    )*};
}

scalars! {
    (), "null", Scalar::Null => ();
    bool, "a boolean", Scalar::Boolean(value) => value;
    Number, "a number", Scalar::Number(number) => number;
    String, "a string", Scalar::String(text) => text.into_owned();
}

impl<T: Decode> Decode for Vec<T> {
    const EXPECTED: &'static str = "an array";

    fn array<'de, A: SeqAccess<'de>>(mut items: A, at: &Path<'_>) -> Result<Self, A::Error> {
        let (mut list, mut index) = (Self::new(), 0);
        while items.next_element_seed(Fill(&mut list, &Path::Index(at, index)))?.is_some() {
            index += 1;
        }
        Ok(list)
    }
}

/// A map, or the undeclared keys of a struct.
pub trait Map {
    fn read_entry<'de, A: MapAccess<'de>>(
        &mut self,
        entries: &mut A,
        key: String,
        at: &Path<'_>,
    ) -> Result<(), A::Error>;

    fn keep_null<E: Error>(&mut self, key: &str, at: &Path<'_>) -> Result<(), E>;
}

macro_rules! maps {
    ($(impl $(<$item:ident>)? for $type:ty;)*) => {$(
        impl $(<$item: Decode>)? Map for $type {
            fn read_entry<'de, A: MapAccess<'de>>(
                &mut self,
                entries: &mut A,
                key: String,
                at: &Path<'_>,
            ) -> Result<(), A::Error> {
                let mut slot = None;
                field(entries, &key, &mut slot, at)?;
                self.extend(slot.map(|value| (key, value)));
                Ok(())
            }

            fn keep_null<E: Error>(&mut self, key: &str, at: &Path<'_>) -> Result<(), E> {
                self.insert(key.to_owned(), Decode::scalar::<E>(Scalar::Null, at)?);
                Ok(())
            }
        }

        impl $(<$item: Decode>)? Decode for $type {
            const EXPECTED: &'static str = "an object";

            fn object<'de, A: MapAccess<'de>>(
                mut entries: A,
                at: &Path<'_>,
                slot: &mut Option<Self>,
            ) -> Result<(), A::Error> {
                let map = slot.insert(Self::new());
                while let Some(key) = entries.next_key()? {
                    map.read_entry(&mut entries, key, at)?;
                }
                Ok(())
            }
        }
    )*};
}

maps! {
    impl<T> for BTreeMap<String, T>;
    impl for JsonObject;
}

impl Decode for Value {
    const EXPECTED: &'static str = "a JSON value";

    #[inline]
    fn scalar<E: Error>(value: Scalar<'_>, _: &Path<'_>) -> Result<Self, E> {
        Ok(match value {
            Scalar::Null => Self::Null,
            Scalar::Boolean(value) => Self::Bool(value),
            Scalar::Number(number) => Self::Number(number),
            Scalar::String(text) => Self::String(text.into_owned()),
        })
    }

    forward_containers!(Self::Array, Self::Object);
}

/// A value or null. An absent field is the business of its struct.
impl<T: Decode> Decode for Option<T> {
    const EXPECTED: &'static str = T::EXPECTED;

    fn scalar<E: Error>(value: Scalar<'_>, at: &Path<'_>) -> Result<Self, E> {
        if value == Scalar::Null { Ok(None) } else { T::scalar(value, at).map(Some) }
    }

    forward_containers!(Some, Some);
}

impl<T: Decode> Decode for Box<T> {
    const EXPECTED: &'static str = T::EXPECTED;

    fn scalar<E: Error>(value: Scalar<'_>, at: &Path<'_>) -> Result<Self, E> {
        T::scalar(value, at).map(Self::new)
    }

    forward_containers!(Self::new, Self::new);
}
