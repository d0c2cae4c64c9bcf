//! What the macros that turn the tables of `codec.rs` into serde implementations share.
//!
//! Every macro qualifies names by their module, because a schema may define its own `Result` or
//! `Error`.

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
            slot: &mut Option<Self>,
        ) -> decode::Result<(), A::Error> {
            decode::wrapped(entries, at, slot, $object)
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
            #[inline]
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
