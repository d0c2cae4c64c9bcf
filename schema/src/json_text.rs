//! Keeps a field as JSON text in the prebuilt data, whose format needs to know each value's type.
//!
//! For use with `#[serde(with = "crate::json_text")]`. JSON itself is read and written as usual.

use serde::de::{DeserializeOwned, Error as _};
use serde::ser::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

pub(crate) fn serialize<S: Serializer>(value: &impl Serialize, to: S) -> Result<S::Ok, S::Error> {
    if to.is_human_readable() {
        return value.serialize(to);
    }
    let text = serde_json::to_string(value).map_err(S::Error::custom)?;
    // Most nodes have no `default`, which then needs no parser.
    Some(text).filter(|text| text != "null").serialize(to)
}

pub(crate) fn deserialize<'de, D, T>(from: D) -> Result<T, D::Error>
where
    D: Deserializer<'de>,
    T: DeserializeOwned + Default,
{
    if from.is_human_readable() {
        return T::deserialize(from);
    }
    let text = Option::<&str>::deserialize(from)?;
    text.map_or_else(|| Ok(T::default()), serde_json::from_str).map_err(D::Error::custom)
}
