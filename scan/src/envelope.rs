//! What makes an object a JSON-RPC message.

use crate::json::{Json, Kind};

pub(crate) const KEYS: [&str; 6] = ["jsonrpc", "id", "method", "params", "result", "error"];

/// A `jsonrpc` member makes a message, unless it is a schema's property, a dependency's version or the like.
#[inline]
pub(crate) fn is_message(value: Json<'_>) -> bool {
    value.get("jsonrpc").is_some_and(|it| it.is_str("2.0") || has_other_version(value, it))
}

#[cold]
fn has_other_version(value: Json<'_>, version: Json<'_>) -> bool {
    !matches!(version.kind(), Kind::Object | Kind::Array)
        && KEYS[1..].iter().any(|key| value.get(key).is_some())
}

/// Whether `value` has an envelope's keys and no others.
pub(crate) fn has_only_envelope_keys(value: Json<'_>) -> bool {
    value.members().all(|(key, _)| KEYS.iter().any(|name| key.is_str(name)))
        && value.members().any(|(key, _)| !key.is_str("id"))
}

/// Whether an object that was cut short, perhaps before its `jsonrpc`, was going to be a message.
pub(crate) fn starts_like_message(value: Json<'_>) -> bool {
    let is_http =
        value.get("method").and_then(Json::as_str).is_some_and(|name| name == name.to_uppercase());
    is_message(value) || has_only_envelope_keys(value) && !is_http
}

/// The values that were open when the parser stopped, from the outermost in.
pub(crate) fn open_values(root: Json<'_>) -> impl Iterator<Item = Json<'_>> {
    std::iter::once(root).chain(root.descendants()).filter(|value| !value.is_closed())
}
