//! Corrects what the official schemas get wrong or leave out, before a document becomes a model.

use serde::Deserialize;
use serde_json::{Value, json};

use crate::Revision;
use crate::document::{definitions, table_key};
use crate::overlay::Change;
use crate::renames::Renames;

/// Corrects the known mistakes of the official schemas, wherever the document has them.
pub(crate) fn apply(document: &mut Value, renames: &Renames) {
    const LOADS: &str = "the tests load the errata";
    let changes: Value = serde_json::from_str(include_str!("../errata.json")).expect(LOADS);
    let mut overlay = Value::from_iter([("changes", changes)]);
    renames.translate(&mut overlay);
    let errata = Vec::<Change>::deserialize(&overlay["changes"]).expect(LOADS);
    if document[table_key(document)].is_object() {
        // An erratum that does not fit is for another revision.
        errata.iter().for_each(|erratum| drop(erratum.apply(document)));
        make_record_keys_optional(document);
    }
}

/// For `Record<Key, T | undefined>`, zod requires every key and writes `undefined` as the empty
/// schema. In JSON, a key whose value is undefined is absent.
fn make_record_keys_optional(value: &mut Value) {
    let members = value["additionalProperties"]["anyOf"].as_array();
    let may_be_undefined = members.is_some_and(|members| members.contains(&json!({})));
    match value {
        Value::Array(items) => items.iter_mut().for_each(make_record_keys_optional),
        Value::Object(keywords) => {
            if may_be_undefined
                && keywords.contains_key("propertyNames")
                && !keywords.contains_key("properties")
            {
                keywords.shift_remove("required");
            }
            keywords.values_mut().for_each(make_record_keys_optional);
        }
        _ => {}
    }
}

/// Marks what the document's revision has deprecated. The official schemas say so only in their
/// TypeScript source.
pub(crate) fn mark_deprecated(document: &mut Value, renames: &Renames) {
    let revision =
        Revision::of(|name| definitions(document).any(|(each, _)| each == renames.current(name)));
    let table = table_key(document);
    for pointer in &revision.profile().deprecated {
        let pointer = format!("/{table}{}", renames.pointer(pointer));
        if let Some(Value::Object(keywords)) = document.pointer_mut(&pointer) {
            keywords.entry("deprecated").or_insert(Value::Bool(true));
        }
    }
}
