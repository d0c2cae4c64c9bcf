//! The data files that are compiled into the binary, found by their paths under `schema/`.

use std::sync::LazyLock;

use serde::de::Error as _;
use serde_json::Value;

use crate::Revision;
use crate::prebuilt::FILES;

pub(crate) fn file(path: &str) -> Option<&'static str> {
    FILES.iter().find(|(each, _)| *each == path).map(|(_, text)| &text[..])
}

/// The names of the files in `folder`, without their extensions, sorted.
pub(crate) fn names(folder: &str) -> impl Iterator<Item = &'static str> {
    FILES.iter().filter_map(move |(path, _)| {
        let name = path.strip_prefix(folder)?.strip_prefix('/')?.strip_suffix(".json")?;
        Some(name.strip_suffix(".patch").unwrap_or(name))
    })
}

/// The built-in revisions, oldest first.
pub(crate) fn revisions() -> &'static [Revision] {
    static REVISIONS: LazyLock<Vec<Revision>> =
        LazyLock::new(|| names("revisions").map(Revision::date).chain([Revision::DRAFT]).collect());
    &REVISIONS
}

/// The JSON Schema of a built-in revision.
pub(crate) fn document(revision: Revision) -> serde_json::Result<Value> {
    if revision == Revision::DRAFT {
        return parse("draft/schema.json").unwrap_or(Ok(Value::Null));
    }
    let mut document = Value::Null;
    for &step in revisions().iter().take_while(|step| **step <= revision) {
        advance(&mut document, "revisions", step)?;
    }
    Ok(document)
}

/// Brings `document` from the previous revision to this one. A revision may have a whole file in
/// `folder`, a patch, or neither.
pub(crate) fn advance(
    document: &mut Value,
    folder: &str,
    revision: Revision,
) -> serde_json::Result<()> {
    if let Some(whole) = parse(&format!("{folder}/{revision}.json")) {
        *document = whole?;
    } else if let Some(patch) = parse(&format!("{folder}/{revision}.patch.json")) {
        merge(document, patch?);
    }
    Ok(())
}

fn parse(path: &str) -> Option<serde_json::Result<Value>> {
    let with_path = |error| serde_json::Error::custom(format!("{error} of schema/{path}"));
    Some(serde_json::from_str(file(path)?).map_err(with_path))
}

/// JSON Merge Patch (RFC 7396), keeping the order of keys.
fn merge(target: &mut Value, patch: Value) {
    match (target, patch) {
        (Value::Object(members), Value::Object(changes)) => {
            for (key, change) in changes {
                if change.is_null() {
                    members.shift_remove(&key);
                } else {
                    merge(members.entry(key).or_insert(Value::Null), change);
                }
            }
        }
        (target, patch) => *target = patch,
    }
}
