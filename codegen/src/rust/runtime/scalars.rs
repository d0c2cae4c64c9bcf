//! Declares, encodes and decodes enumerations, constants and numbers.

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

        string_codec!($name, |value, at| {
            Self::from_scalar(&value).map_err(|error| at.error(format_args!("{error}")))
        });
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

        string_codec!($name, |value, at| {
            value.as_str().map(Self::from).ok_or_else(|| at.expected("a string", &value))
        });
    };
}

/// Displays and encodes an enum as its `as_str`, and decodes it as given.
macro_rules! string_codec {
    ($name:ident, |$value:ident, $at:ident| $decode:expr) => {
        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(self.as_str())
            }
        }

        codec! {
            $name, "a string",
            encode |this, output| output.serialize_str(this.as_str()),
            scalar |$value, $at| $decode,
        }
    };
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
            scalar |value, at| at.must_be(&$value.into(), &value).map(|()| Self),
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
