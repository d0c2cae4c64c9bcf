//! This project's own statement of each revision, compiled into the binary.

use serde_json::Value;

use crate::Revision;

pub(crate) fn document(revision: Revision) -> serde_json::Result<Value> {
    use Revision::*;
    let (text, predecessor) = match revision {
        V2024_11_05 => (include_str!("../revisions/2024-11-05.json"), None),
        V2025_03_26 => (include_str!("../revisions/2025-03-26.patch.json"), Some(V2024_11_05)),
        V2025_06_18 => (include_str!("../revisions/2025-06-18.patch.json"), Some(V2025_03_26)),
        V2025_11_25 => (include_str!("../revisions/2025-11-25.patch.json"), Some(V2025_06_18)),
        V2026_07_28 => (include_str!("../revisions/2026-07-28.patch.json"), Some(V2025_11_25)),
        Draft => (include_str!("../draft/schema.json"), None),
    };
    let stated = serde_json::from_str(text)?;
    let Some(predecessor) = predecessor else { return Ok(stated) };
    let mut document = document(predecessor)?;
    merge(&mut document, stated);
    Ok(document)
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
