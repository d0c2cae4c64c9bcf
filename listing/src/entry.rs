//! Turns the JSON of a definition into an entry of a listing.

use std::collections::btree_map::Entry;

use mcplumb_scan::json::{self, Json};
use serde_json::Value;

use crate::error::Problem;
use crate::listing::{Entries, Kind};

/// The Python SDK's names for these members, which a plain `model_dump()` writes.
const PYTHON_NAMES: [(&str, &str); 9] = [
    ("input_schema", "inputSchema"),
    ("output_schema", "outputSchema"),
    ("uri_template", "uriTemplate"),
    ("mime_type", "mimeType"),
    ("read_only_hint", "readOnlyHint"),
    ("destructive_hint", "destructiveHint"),
    ("idempotent_hint", "idempotentHint"),
    ("open_world_hint", "openWorldHint"),
    ("meta", "_meta"),
];

/// Adds the items of a JSON array.
pub fn add_all(entries: &mut Entries, kind: Kind, list: Json<'_>) -> Result<(), Problem> {
    if list.is_elided() {
        return Err(Problem::Placeholder(kind));
    }
    list.items().try_for_each(|item| add(entries, kind, definition(kind, item)?))
}

/// Adds a definition. It may be there already, but not with other contents.
pub fn add(entries: &mut Entries, kind: Kind, definition: Value) -> Result<(), Problem> {
    let name = definition[kind.key()].as_str().ok_or(Problem::Unnamed(kind))?;
    match entries.entry(name.to_owned()) {
        Entry::Vacant(entry) => _ = entry.insert(definition),
        Entry::Occupied(entry) if *entry.get() == definition => {}
        Entry::Occupied(entry) => return Err(Problem::Duplicate(kind, entry.key().clone())),
    }
    Ok(())
}

pub fn definition(kind: Kind, item: Json<'_>) -> Result<Value, Problem> {
    let is_placeholder = |it: Json<'_>| it.kind() == json::Kind::Placeholder || it.is_elided();
    if is_placeholder(item) || item.descendants().any(is_placeholder) {
        return Err(Problem::Placeholder(kind));
    }
    let mut definition = item.to_value();
    normalize(&mut definition);
    Ok(definition)
}

/// Undoes what serializers add: `null` for an absent member, and Python's names. The schemas inside
/// are left as they are, since `null` means something there.
fn normalize(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(normalize),
        Value::Object(members) => {
            members.retain(|_, member| !member.is_null());
            for (python, name) in PYTHON_NAMES {
                if !members.contains_key(name)
                    && let Some(member) = members.shift_remove(python)
                {
                    members.insert(name.to_owned(), member);
                }
            }
            for key in ["annotations", "arguments", "execution", "icons"] {
                members.get_mut(key).into_iter().for_each(normalize);
            }
        }
        _ => {}
    }
}
