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

/// Such as ``the tool `find` ``.
pub(crate) fn tool_name(tool: Json<'_>) -> String {
    const LONGEST: usize = 128;
    let name = tool.get("name").and_then(Json::as_str).filter(|name| name.len() <= LONGEST);
    name.map_or("this tool".to_owned(), |name| format!("the tool `{name}`"))
}

/// `a`, `a or b`, `a, b or c`.
pub(crate) fn alternatives(choices: Vec<String>) -> String {
    joined(choices, "or")
}

/// `a`, `a and b`, `a, b and c`.
pub(crate) fn all_of(items: Vec<String>) -> String {
    joined(items, "and")
}

fn joined(mut items: Vec<String>, conjunction: &str) -> String {
    items.dedup();
    match items.pop() {
        Some(last) if items.is_empty() => last,
        Some(last) => format!("{} {conjunction} {last}", items.join(", ")),
        None => "nothing".to_owned(),
    }
}
