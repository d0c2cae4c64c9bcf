//! The smallest changes to a message's text that set, add or remove a value.

use std::ops::Range;

use mcplumb_scan::json::Json;

use crate::Edit;

pub(crate) fn replace(value: Json<'_>, text: impl Into<String>) -> Edit {
    Edit { range: value.span(), text: text.into() }
}

fn delete(range: Range<usize>) -> Edit {
    Edit { range, text: String::new() }
}

/// Removes `key` and its value from `object`, with one comma. Comments stay.
pub(crate) fn remove_member(text: &str, object: Json<'_>, key: Json<'_>) -> Option<Vec<Edit>> {
    let index = object.members().position(|(each, _)| each.same(key))?;
    let end_of = |index: usize| Some(object.members().nth(index)?.1.span().end);
    let member = key.span().start..end_of(index)?;
    let previous_end = index.checked_sub(1).and_then(end_of);
    let before = &text[previous_end.unwrap_or(member.start)..member.start];
    let after = &text[member.end..object.span().end];
    let is_last = index + 1 == object.len();
    if is_last && before.trim() == "," {
        Some(vec![delete(previous_end?..member.end)])
    } else if let Some(rest) = after.trim_start().strip_prefix(',') {
        Some(vec![delete(member.start..object.span().end - rest.trim_start().len())])
    } else if !is_last || after.contains(',') {
        None
    } else if previous_end.is_none() {
        Some(vec![delete(member)])
    } else {
        let comma = member.start - before.trim_start().strip_prefix(',')?.len() - 1;
        Some(vec![delete(comma..comma + 1), delete(member)])
    }
}

/// Removes every item of `array` after the first `kept`, which must be at least one.
pub(crate) fn truncate(array: Json<'_>, kept: usize) -> Option<Edit> {
    let last_kept = array.items().nth(kept.checked_sub(1)?)?;
    Some(delete(last_kept.span().end..array.items().last()?.span().end))
}

/// Sets members of `object` to JSON texts. New ones follow its last, laid out as that one is.
pub(crate) fn set_members(text: &str, object: Json<'_>, members: &[(&str, &str)]) -> Vec<Edit> {
    let last = object.members().last();
    let (mut comma, indent, colon) = match last {
        Some((key, value)) => {
            let colon = &text[key.span().end..value.span().start];
            let colon = if colon.ends_with(' ') { ": " } else { ":" };
            (",", layout_before(&text[..key.span().start]).unwrap_or(&colon[1..]), colon)
        }
        None => ("", "", ":"),
    };
    let mut edits = Vec::new();
    let mut added = String::new();
    for (name, json) in members {
        match object.get(name) {
            Some(value) if value.raw() == *json => {}
            Some(value) => edits.push(replace(value, *json)),
            None => {
                added += &format!("{comma}{indent}{}{colon}{json}", serde_json::json!(name));
                comma = ",";
            }
        }
    }
    let end = last.map_or(object.span().start + 1, |(_, value)| value.span().end);
    edits.extend((!added.is_empty()).then_some(Edit { range: end..end, text: added }));
    edits
}

/// The line break and indentation that `text` ends in, if it does.
fn layout_before(text: &str) -> Option<&str> {
    let line = text.trim_end_matches([' ', '\t']).strip_suffix('\n')?;
    Some(&text[line.strip_suffix('\r').unwrap_or(line).len()..])
}
