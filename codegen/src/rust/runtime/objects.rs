//! Encodes and decodes a struct by its table of keys.

use serde::ser::{Error, Serialize, SerializeMap};

/// Writes the undeclared keys that `field` holds. A declared one may be among them only as the kept
/// null of a `nullable` field, each of which is listed with whether it has a value now.
pub fn write_other<'a, T: Serialize + 'a, M: SerializeMap>(
    map: &mut M,
    other: impl IntoIterator<Item = (&'a String, &'a T)>,
    field: &str,
    declared: &[&str],
    nullable: &[(&str, bool)],
) -> Result<(), M::Error> {
    for (key, value) in other {
        match nullable.iter().find(|(name, _)| name == key) {
            Some((_, true)) => {}
            None if declared.contains(&key.as_str()) => {
                return Err(Error::custom(format_args!("{field} holds the declared key {key:?}")));
            }
            _ => map.serialize_entry(key, value)?,
        }
    }
    Ok(())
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
                    let _nullable: &[(&str, bool)] =
                        &[$($(($nullable_key, _this.$nullable.is_some()),)*)?];
                    $(if !_this.$other.is_empty() {
                        let field = concat!(stringify!($name), ".", stringify!($other));
                        let other = &_this.$other;
                        objects::write_other(&mut map, other, field, _KEYS, _nullable)?;
                    })?
                    map.end()
                },
                methods {
                    #[inline(always)]
                    #[allow(clippy::never_loop, clippy::match_single_binding)]
                    fn object<'de, A: serde::de::MapAccess<'de>>(
                        mut entries: A,
                        at: &decode::Path<'_>,
                        slot: &mut Option<Self>,
                    ) -> decode::Result<(), A::Error> {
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
                                        builtin::Map::read_entry(map, &mut entries, key, at)?;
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
                            builtin::Map::keep_null::<A::Error>(&mut $other, key, at)?;
                        })?
                        let value = Self {
                            $($($required,)*)? $($($optional,)*)?
                            $($($nullable: $nullable.flatten(),)*)? $($other)?
                        };
                        $(let value = super::checks::verify(value, schema!($check), at)?;)?
                        decode::put(slot, value);
                        Ok(())
                    }
                }
            }
        };
    };
}
