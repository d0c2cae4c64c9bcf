//! Turns the tables of `codec.rs` into serde implementations.
//!
//! Names are qualified by their module, because a schema may define its own `Result` or `Error`.

/// The methods of a `Visitor` that pass scalars, borrowed strings aside, to `self.scalar`.
macro_rules! visit_scalars {
    () => {
        fn visit_unit<E: Error>(self) -> Result<(), E> {
            self.scalar(Scalar::Null)
        }

        visit_scalars! {
            visit_bool(value: bool) => value.into();
            visit_string(text: String) => Scalar::String(text.into());
            visit_u64(value: u64) => Scalar::Number(value.into());
            visit_i64(value: i64) => Scalar::Number(value.into());
            visit_u128(it: u128) => Scalar::Number(it.to_string().parse().map_err(E::custom)?);
            visit_i128(it: i128) => Scalar::Number(it.to_string().parse().map_err(E::custom)?);
            visit_f64(value: f64) => Scalar::Number(
                serde_json::Number::from_f64(value).ok_or_else(|| E::custom("not a JSON number"))?
            );
        }
    };
    ($($method:ident($value:ident: $type:ty) => $scalar:expr;)+) => {$(
        #[inline]
        fn $method<E: Error>(self, $value: $type) -> Result<(), E> {
            self.scalar($scalar)
        }
    )+};
}

/// Lets a `Visitor` be the seed of whatever value comes next.
macro_rules! seed {
    ($visitor:ty $(, $parameter:ident: $bound:ident)?) => {
        impl<'de $(, $parameter: $bound)?> DeserializeSeed<'de> for $visitor {
            type Value = ();

            #[inline]
            fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<(), D::Error> {
                input.deserialize_any(self)
            }
        }
    };
}

/// The methods of `Decode` that read an array or an object as another type, and wrap it.
macro_rules! forward_containers {
    ($array:expr, $object:expr) => {
        fn array<'de, A: serde::de::SeqAccess<'de>>(
            items: A,
            at: &decode::Path<'_>,
        ) -> decode::Result<Self, A::Error> {
            decode::Decode::array(items, at).map($array)
        }

        fn object<'de, A: serde::de::MapAccess<'de>>(
            entries: A,
            at: &decode::Path<'_>,
        ) -> decode::Result<Self, A::Error> {
            decode::Decode::object(entries, at).map($object)
        }
    };
}

macro_rules! deserialize {
    ($name:ident) => {
        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(
                input: D,
            ) -> decode::Result<Self, D::Error> {
                decode::root(input)
            }
        }
    };
}

/// `Serialize`, `Deserialize` and `Decode`, given what is particular to the type.
macro_rules! codec {
    (
        $name:ident, $expected:expr,
        encode |$this:ident, $output:ident| $encode:expr,
        $(scalar |$value:ident, $at:ident| $scalar:expr,)?
        $(methods { $($methods:tt)* })?
    ) => {
        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(
                &self,
                $output: S,
            ) -> decode::Result<S::Ok, S::Error> {
                let $this = self;
                $encode
            }
        }

        impl decode::Decode for $name {
            const EXPECTED: &'static str = $expected;

            $(
                #[inline(always)]
                fn scalar<E: serde::de::Error>(
                    $value: decode::Scalar<'_>,
                    $at: &decode::Path<'_>,
                ) -> decode::Result<Self, E> {
                    $scalar
                }
            )?

            $($($methods)*)?
        }

        deserialize!($name);
    };
}

/// A struct. Its constants have no field: they are checked when read, and always written.
/// A `nullable` field reads null as absent, and the null is kept among the `other` keys.
macro_rules! object {
    (
        $name:ident
        $(constant { $($constant:ident: $constant_key:literal = $value:literal,)* })?
        $(required { $($required:ident: $required_key:literal,)* })?
        $(optional { $($optional:ident: $optional_key:literal,)* })?
        $(nullable { $($nullable:ident: $nullable_key:literal,)* })?
        $(other { $other:ident })?
        $(check $check:literal)?
    ) => {
        const _: () = {
            const _KEYS: &[&str] = &[
                $($($constant_key,)*)? $($($required_key,)*)?
                $($($optional_key,)*)? $($($nullable_key,)*)?
            ];

            codec! {
                $name, "an object",
                encode |_this, output| {
                    use serde::ser::SerializeMap as _;
                    #[allow(unused_mut)]
                    let mut map = output.serialize_map(None)?;
                    $($(map.serialize_entry($constant_key, &$value)?;)*)?
                    $($(map.serialize_entry($required_key, &_this.$required)?;)*)?
                    $($(if let Some(value) = &_this.$optional {
                        map.serialize_entry($optional_key, value)?;
                    })*)?
                    $($(if let Some(value) = &_this.$nullable {
                        map.serialize_entry($nullable_key, value)?;
                    })*)?
                    #[allow(clippy::match_single_binding)]
                    let _is_set = |key: &str| -> Option<bool> {
                        match key {
                            $($($nullable_key => Some(_this.$nullable.is_some()),)*)?
                            _ => None,
                        }
                    };
                    $(for (key, value) in &_this.$other {
                        if _is_set(key) == Some(true) {
                            continue;
                        }
                        if _KEYS.contains(&key.as_str()) && _is_set(key).is_none() {
                            let (name, other) = (stringify!($name), stringify!($other));
                            let message = format!("{name}.{other} holds the declared key {key:?}");
                            return Err(serde::ser::Error::custom(message));
                        }
                        map.serialize_entry(key, value)?;
                    })?
                    map.end()
                },
                methods {
                    #[inline(always)]
                    #[allow(clippy::never_loop, clippy::match_single_binding)]
                    fn object<'de, A: serde::de::MapAccess<'de>>(
                        mut entries: A,
                        at: &decode::Path<'_>,
                    ) -> decode::Result<Self, A::Error> {
                        $($(let mut $constant = false;)*)?
                        $($(let mut $required = None;)*)?
                        $($(let mut $optional = None;)*)?
                        $($(let mut $nullable: Option<Option<_>> = None;)*)?
                        $(let mut $other = Default::default();)?
                        while let Some(key) = entries.next_key_seed(decode::Key(_KEYS))? {
                            match &*key {
                                $($($constant_key => {
                                    decode::constant(&mut entries, &key, $value.into(), at)?;
                                    $constant = true;
                                })*)?
                                $($($required_key => {
                                    decode::field(&mut entries, $required_key, &mut $required, at)?
                                })*)?
                                $($($optional_key => {
                                    decode::field(&mut entries, $optional_key, &mut $optional, at)?
                                })*)?
                                $($($nullable_key => {
                                    decode::field(&mut entries, $nullable_key, &mut $nullable, at)?
                                })*)?
                                _ => {
                                    $(
                                        let (map, key) = (&mut $other, key.into_owned());
                                        decode::Map::read_entry(map, &mut entries, key, at)?;
                                        continue;
                                    )?
                                    return Err(at.unknown(&key, _KEYS));
                                }
                            }
                        }
                        $($(if !$constant {
                            return Err(at.missing(&[$constant_key]));
                        })*)?
                        $($(let Some($required) = $required else {
                            return Err(at.missing(&[$required_key]));
                        };)*)?
                        let _nulls: &[(&str, bool)] =
                            &[$($(($nullable_key, matches!($nullable, Some(None))),)*)?];
                        $(for (key, _) in _nulls.iter().filter(|(_, is_null)| *is_null) {
                            decode::Map::keep_null::<A::Error>(&mut $other, key, at)?;
                        })?
                        let value = Self {
                            $($($required,)*)? $($($optional,)*)?
                            $($($nullable: $nullable.flatten(),)*)? $($other)?
                        };
                        $(let value = super::checks::verify(value, schema!($check), at)?;)?
                        Ok(value)
                    }
                }
            }
        };
    };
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
                fn member<E: serde::de::Error>(
                    member: _Member,
                    input: impl unions::Input<E>,
                    at: &decode::Path<'_>,
                ) -> decode::Result<Self, E> {
                    let value = match member {
                        $(_Member::$member => input.decode(at).map(Self::$member),)*
                    };
                    $(let value = super::checks::verify(value?, schema!($check), at);)?
                    value
                }
            }

            codec! {
                $name, $expected,
                encode |this, output| match this {
                    $(Self::$member(value) => serde::Serialize::serialize(value, output),)*
                },
                scalar |value, at| unions::scalar(value, at),
                methods {
                    fn array<'de, A: serde::de::SeqAccess<'de>>(
                        items: A,
                        at: &decode::Path<'_>,
                    ) -> decode::Result<Self, A::Error> {
                        unions::array(items, at)
                    }

                    #[inline]
                    fn object<'de, A: serde::de::MapAccess<'de>>(
                        entries: A,
                        at: &decode::Path<'_>,
                    ) -> decode::Result<Self, A::Error> {
                        unions::object(entries, at)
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

/// An enum of strings.
macro_rules! strings {
    ($name:ident { $($case:ident = $text:literal,)* }) => {
        impl $name {
            /// Every value, in the schema's order.
            pub const ALL: &[Self] = &[$(Self::$case),*];

            /// The string on the wire.
            pub const fn as_str(self) -> &'static str {
                match self {
                    $(Self::$case => $text,)*
                }
            }

            fn from_scalar(
                value: &decode::Scalar<'_>,
            ) -> decode::Result<Self, values::InvalidValue> {
                match value.as_str() {
                    $(Some($text) => Ok(Self::$case),)*
                    _ => Err(values::InvalidValue::new(&decode::any_of(&[$($text),*]), value)),
                }
            }
        }

        impl std::str::FromStr for $name {
            type Err = values::InvalidValue;

            fn from_str(text: &str) -> decode::Result<Self, values::InvalidValue> {
                Self::from_scalar(&text.into())
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(self.as_str())
            }
        }

        codec! {
            $name, "a string",
            encode |this, output| output.serialize_str(this.as_str()),
            scalar |value, at| {
                Self::from_scalar(&value).map_err(|error| at.error(format_args!("{error}")))
            },
        }
    };
}

/// An enum of strings whose `Unknown` variant holds any other string.
macro_rules! open_strings {
    ($name:ident { $($case:ident = $text:literal,)* } $unknown:ident) => {
        impl $name {
            /// Every known value, in the schema's order.
            pub const ALL: &[Self] = &[$(Self::$case),*];

            /// The string on the wire.
            pub fn as_str(&self) -> &str {
                match self {
                    $(Self::$case => $text,)*
                    Self::$unknown(text) => text,
                }
            }
        }

        impl From<&str> for $name {
            fn from(text: &str) -> Self {
                match text {
                    $($text => Self::$case,)*
                    _ => Self::$unknown(text.to_owned()),
                }
            }
        }

        impl std::str::FromStr for $name {
            type Err = std::convert::Infallible;

            fn from_str(text: &str) -> decode::Result<Self, Self::Err> {
                Ok(text.into())
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(self.as_str())
            }
        }

        codec! {
            $name, "a string",
            encode |this, output| output.serialize_str(this.as_str()),
            scalar |value, at| {
                value.as_str().map(Self::from).ok_or_else(|| at.expected("a string", &value))
            },
        }
    };
}

/// `Strict` for each type.
macro_rules! strict {
    ($($name:ident)*) => {$(
        impl super::checks::Strict for $name {
            const DEFINITION: &'static str = stringify!($name);
        }
    )*};
}

/// A type whose one value is a string or a boolean.
macro_rules! literal {
    ($(#[$doc:meta])* $name:ident = $value:literal) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
        pub struct $name;

        codec! {
            $name, stringify!($value),
            encode |_this, output| serde::Serialize::serialize(&$value, output),
            scalar |value, at| value.must_be(&$value.into(), at).map(|()| Self),
        }
    };
}

/// A number that passes a test, and remembers whether it was written as a fraction.
macro_rules! number {
    (
        $(#[$doc:meta])* $name:ident, $expected:literal, |$it:ident| $test:expr
        $(, from $($source:ident)+)? $(, default $default:literal)?
    ) => {
        $(#[$doc])*
        #[derive(Clone, PartialEq, Eq, Hash)]
        pub struct $name(serde_json::Number);

        impl $name {
            /// Checks an integer, or a [`serde_json::Number`].
            #[inline]
            pub fn new(
                number: impl Into<serde_json::Number>,
            ) -> decode::Result<Self, values::InvalidValue> {
                let number = number.into();
                match number.as_f64() {
                    Some($it) if $test => Ok(Self(number)),
                    _ => Err(values::InvalidValue::new($expected, &number)),
                }
            }

            /// Checks a float.
            pub fn from_f64(value: f64) -> decode::Result<Self, values::InvalidValue> {
                let number = serde_json::Number::from_f64(value);
                Self::new(number.ok_or_else(|| values::InvalidValue::new($expected, &value))?)
            }

            /// The value, if it is whole and fits. `50.0` gives 50.
            pub fn as_i64(&self) -> Option<i64> {
                values::whole(&self.0)?.try_into().ok()
            }

            /// The value, if it is whole and fits. `50.0` gives 50.
            pub fn as_u64(&self) -> Option<u64> {
                values::whole(&self.0)?.try_into().ok()
            }

            /// The nearest float.
            pub fn as_f64(&self) -> f64 {
                self.0.as_f64().unwrap_or(f64::NAN)
            }

            /// The number as it was given.
            pub fn as_number(&self) -> &serde_json::Number {
                &self.0
            }
        }

        $($(impl From<$source> for $name {
            fn from(value: $source) -> Self {
                Self(value.into())
            }
        })+)?

        $(impl Default for $name {
            fn default() -> Self {
                Self($default.parse().expect("the schema states a JSON number"))
            }
        })?

        impl std::fmt::Debug for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                std::fmt::Display::fmt(&self.0, f)
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                std::fmt::Display::fmt(&self.0, f)
            }
        }

        codec! {
            $name, $expected,
            encode |this, output| serde::Serialize::serialize(&this.0, output),
            scalar |value, at| match value {
                decode::Scalar::Number(number) => {
                    Self::new(number).map_err(|error| at.error(format_args!("{error}")))
                }
                other => Err(at.expected($expected, &other)),
            },
        }
    };
}

/// An array or a map that holds itself, which no type alias can say.
macro_rules! newtype {
    ($name:ident, $expected:literal) => {
        codec! {
            $name, $expected,
            encode |this, output| serde::Serialize::serialize(&this.0, output),
            scalar |value, at| decode::Decode::scalar(value, at).map(Self),
            methods { forward_containers!(Self, Self); }
        }
    };
}

/// The JSON Schema in a string, parsed once.
macro_rules! schema {
    ($json:literal) => {{
        static SCHEMA: std::sync::OnceLock<serde_json::Value> = std::sync::OnceLock::new();
        SCHEMA.get_or_init(|| $json.parse().expect("mcplumb writes valid JSON"))
    }};
}

/// A type that stands for a constraint in `Checked<T, C>`.
macro_rules! constraint {
    ($(#[$doc:meta])* $name:ident = $json:literal) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
        pub struct $name;

        impl super::checks::Constraint for $name {
            fn schema() -> &'static serde_json::Value {
                schema!($json)
            }
        }
    };
}
