//! Decoding in one pass. Each type is told where it stands, so that its errors can say so.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;
use std::mem::{self, ManuallyDrop};
pub use std::result::Result;

use serde::de::{DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};
use serde_json::{Number, Value};

use super::decode;
use super::tape::Tape;
use super::values::JsonObject;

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
    mem::forget(slot.replace(value));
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

    #[inline(always)]
    pub fn must_be<E: Error>(&self, expected: &Scalar<'_>, at: &Path<'_>) -> Result<(), E> {
        if self == expected { Ok(()) } else { Err(at.expected(&expected.to_string(), self)) }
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

/// Where a value stands in the document. It lives on the stack, and is spelled only for an error.
pub enum Path<'a> {
    Root,
    Key(&'a Path<'a>, &'a str),
    Index(&'a Path<'a>, usize),
}

impl Path<'_> {
    #[cold]
    pub fn error<E: Error>(&self, message: fmt::Arguments<'_>) -> E {
        match self {
            Self::Root => E::custom(message),
            _ => E::custom(format_args!("{self}: {message}")),
        }
    }

    #[cold]
    pub fn expected<E: Error>(&self, expected: &str, found: &dyn fmt::Display) -> E {
        self.error(format_args!("expected {expected}, found {found}"))
    }

    #[cold]
    pub fn missing<E: Error>(&self, keys: &[&str]) -> E {
        self.error(format_args!("missing field {}", any_of(keys)))
    }

    #[cold]
    pub fn unknown<E: Error>(&self, key: &str, known: &[&str]) -> E {
        let found = Scalar::from(key);
        self.error(format_args!("unknown field {found}, expected {}", any_of(known)))
    }
}

impl fmt::Display for Path<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Root => Ok(()),
            Self::Index(parent, index) => write!(f, "{parent}/{index}"),
            Self::Key(parent, key) => {
                write!(f, "{parent}/{}", key.replace('~', "~0").replace('/', "~1").escape_debug())
            }
        }
    }
}

/// Spells `"a", "b" or "c"`.
pub fn any_of(words: &[&str]) -> String {
    let quoted: Vec<_> = words.iter().map(|word| format!("{word:?}")).collect();
    match quoted.split_last() {
        None => "none".to_owned(),
        Some((only, [])) => only.clone(),
        Some((last, others)) => format!("{} or {last}", others.join(", ")),
    }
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
        value.must_be(self.0, self.1)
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
trait Place {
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
struct Fill<'a, P>(&'a mut P, &'a Path<'a>);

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
