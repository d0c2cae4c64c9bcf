//! Recognises values that stand for something left out, and so prove nothing.

use mcplumb_scan::json::{Json, Kind};
use mcplumb_scan::{Context, hints_at_cut};

/// Whether the message illustrates a shape, and may shorten its content to do so.
pub(crate) fn is_illustration(context: Context) -> bool {
    context.in_document || context.standalone
}

#[inline]
pub(crate) fn is_placeholder(value: Json<'_>, context: Context) -> bool {
    match value.kind() {
        Kind::Placeholder => true,
        Kind::Array | Kind::Object if value.is_elided() => true,
        // A cut that starts in one key and ends in another leaves an object that parses.
        Kind::Object if context.is_logged && !is_illustration(context) => {
            value.members().any(|(key, _)| hints_at_cut(key.raw()))
        }
        // A fixture's template is filled in before it is sent.
        Kind::String if !is_illustration(context) && !context.is_logged && !context.on_wire => {
            value.raw().starts_with("\"{{")
                && value.as_str().is_some_and(|it| stands_for_something(&it))
        }
        _ if !is_illustration(context) => false,
        Kind::Object => value.members().any(|(key, _)| is_placeholder(key, context)),
        _ => value.as_str().is_some_and(|text| stands_for_something(&text)),
    }
}

pub(crate) fn has_placeholders(value: Json<'_>, context: Context) -> bool {
    value.descendants().any(|token| is_placeholder(token, context))
}

fn stands_for_something(text: &str) -> bool {
    let is_label = |label: &str| {
        !label.is_empty() && label.chars().all(|c| c.is_alphanumeric() || " _-$.".contains(c))
    };
    let brackets = [("{{", "}}"), ("${", "}"), ("{", "}"), ("<", ">"), ("[", "]"), ("...", "...")];
    let inside = |(open, close)| text.strip_prefix(open)?.strip_suffix(close);
    let is_choice = text.contains('|') && text.split('|').all(is_label);
    matches!(text, "..." | "…")
        || is_choice
        || brackets.into_iter().filter_map(inside).any(is_label)
}
