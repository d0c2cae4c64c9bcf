//! The smallest changes to a message's text that set, add or remove a value.

use std::ops::Range;

use mcplumb_scan::json::{Document, Json, Kind};

/// Replaces a range of bytes.
#[derive(Debug, Clone, PartialEq)]
pub struct Edit {
    pub range: Range<usize>,
    pub text: String,
}

pub fn replace(value: Json<'_>, text: impl Into<String>) -> Edit {
    Edit { range: value.span(), text: text.into() }
}

fn delete(range: Range<usize>) -> Edit {
    Edit { range, text: String::new() }
}

/// Removes `key` and its value from `object`, with one comma. Comments stay.
pub fn remove_member(text: &str, object: Json<'_>, key: Json<'_>) -> Option<Vec<Edit>> {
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
pub fn truncate(array: Json<'_>, kept: usize) -> Option<Edit> {
    let last_kept = array.items().nth(kept.checked_sub(1)?)?;
    Some(delete(last_kept.span().end..array.items().last()?.span().end))
}

/// Sets members of `object` to JSON texts. New ones follow its last, laid out as that one is.
pub fn set_members(text: &str, object: Json<'_>, members: &[(&str, &str)]) -> Vec<Edit> {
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
                added.extend([comma, indent, &quoted(name), colon, json]);
                comma = ",";
            }
        }
    }
    let end = last.map_or(object.span().start + 1, |(_, value)| value.span().end);
    if added.is_empty() {
        return edits;
    }
    edits.push(match closing_comment(&text[end..]).filter(|_| indent.contains('\n')) {
        // The comment stays with its member, and a trailing comma stays last.
        Some(rest) => {
            let trailing = if rest.starts_with(',') { "," } else { "" };
            let text = [",", &rest[trailing.len()..], &added[1..], trailing].concat();
            Edit { range: end..end + rest.len(), text }
        }
        None => Edit { range: end..end, text: added },
    });
    edits
}

/// `text` as a JSON string.
pub fn quoted(text: &str) -> String {
    serde_json::to_string(text).unwrap_or_default()
}

/// The first line of `text`, if that is one comment, after a comma or not.
fn closing_comment(text: &str) -> Option<&str> {
    let line = text.lines().next()?;
    let comment = line.strip_prefix(',').unwrap_or(line).trim();
    let block = comment.strip_prefix("/*").and_then(|rest| rest.split_once("*/"));
    (comment.starts_with("//") || block.is_some_and(|(_, after)| after.is_empty())).then_some(line)
}

/// The line break and indentation that `text` ends in, if it does.
fn layout_before(text: &str) -> Option<&str> {
    let line = text.trim_end_matches([' ', '\t']).strip_suffix('\n')?;
    Some(&text[line.strip_suffix('\r').unwrap_or(line).len()..])
}

/// Adds members to `object`. Their values are JSON texts, which are spaced and indented as the
/// message is, and otherwise kept byte for byte. Returns `None` if one is not JSON.
pub fn add_members(text: &str, object: Json<'_>, members: &[(&str, String)]) -> Option<Vec<Edit>> {
    let style = Style::of(text);
    let write = |json: &str, line| {
        let mut written = String::with_capacity(json.len() * 2);
        style.write(Document::parse(json).ok()?.root(), line, &mut written);
        Some(written)
    };
    let Some((last, _)) = object.members().last() else {
        // As a replacement, this waits for the next round if another fix fills the object too.
        let inside = object.raw().trim_matches(['{', '}']);
        let members = members.iter().map(|(name, json)| [&quoted(name), ":", json].concat());
        let whole = format!("{{{}}}", members.collect::<Vec<_>>().join(","));
        let filled = write(&whole, style.line_at(&text[..object.span().start]))?;
        let comments = if inside.trim().is_empty() { "" } else { inside };
        return Some(vec![replace(object, ["{", comments, &filled[1..]].concat())]);
    };
    let line = layout_before(&text[..last.span().start]);
    let written = members.iter().map(|(_, json)| write(json, line)).collect::<Option<Vec<_>>>()?;
    let members: Vec<_> =
        members.iter().zip(&written).map(|((name, _), it)| (*name, &**it)).collect();
    Some(set_members(text, object, &members))
}

/// How a message is laid out.
struct Style<'a> {
    /// One level of indentation; absent in a message that is on one line.
    indent: Option<&'a str>,
    is_spaced: bool,
}

impl<'a> Style<'a> {
    fn of(message: &'a str) -> Self {
        let first_key = message.find('"').and_then(|start| layout_before(&message[..start]));
        let end = layout_before(message.strip_suffix('}').unwrap_or(message));
        let indent = first_key.zip(end).and_then(|(inner, outer)| inner.strip_prefix(outer));
        let is_spaced = message
            .as_bytes()
            .array_windows()
            .find(|[a, b, _]| [*a, *b] == *b"\":")
            .is_some_and(|it| it[2] == b' ');
        Self { indent, is_spaced }
    }

    /// The line break and indentation of the line that `before` ends on.
    fn line_at(&self, before: &'a str) -> Option<&'a str> {
        let line = &before[before.rfind('\n')? + 1..];
        layout_before(&before[..before.len() - line.trim_start().len()])
    }

    /// `line` starts the line that the value begins on, if the value may take several.
    fn write(&self, value: Json<'_>, line: Option<&str>, out: &mut String) {
        let [open, close] = match value.kind() {
            Kind::Object => ['{', '}'],
            Kind::Array => ['[', ']'],
            _ => return out.push_str(value.raw()),
        };
        let inner = self.indent.zip(line).map(|(indent, line)| [line, indent].concat());
        let space = if self.is_spaced { " " } else { "" };
        let members = value.members().map(|(key, value)| (Some(key), value));
        out.push(open);
        for (index, (key, value)) in members.chain(value.items().map(|it| (None, it))).enumerate() {
            let (comma, gap) = if index == 0 { ("", "") } else { (",", space) };
            out.extend([comma, inner.as_deref().unwrap_or(gap)]);
            if let Some(key) = key {
                out.extend([key.raw(), ":", space]);
            }
            self.write(value, inner.as_deref(), out);
        }
        out.extend(line.filter(|_| inner.is_some() && !value.is_empty()));
        out.push(close);
    }
}
