//! Names values and lists in the sentences of a diagnostic.

use mcplumb_scan::json::{Json, Kind};

/// Names a value in a sentence. Text is given whole or not at all, since a part of a secret
/// would get past the mask.
pub(crate) fn quote(value: Json<'_>) -> String {
    const LONGEST: usize = 60;
    match value.kind() {
        Kind::Object | Kind::Array => kind_name(value).to_owned(),
        _ if value.raw().len() > LONGEST => "this".to_owned(),
        _ => format!("`{}`", value.as_str().unwrap_or(value.raw().into())),
    }
}

pub(crate) fn kind_name(value: Json<'_>) -> &'static str {
    match value.kind() {
        Kind::Null => "null",
        Kind::Bool => "a boolean",
        Kind::Number => "a number",
        Kind::String => "a string",
        Kind::Array => "an array",
        Kind::Object => "an object",
        Kind::Placeholder => "a placeholder",
    }
}

/// `a`, `a or b`, `a, b or c`.
pub(crate) fn alternatives(mut choices: Vec<String>) -> String {
    choices.dedup();
    match choices.pop() {
        Some(last) if choices.is_empty() => last,
        Some(last) => format!("{} or {last}", choices.join(", ")),
        None => "nothing".to_owned(),
    }
}
