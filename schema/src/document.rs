//! Helpers for a JSON Schema document as plain JSON, before it becomes a model.

use serde_json::{Map, Value, json};

use crate::pointer_to;

/// The key of the document's table of definitions, which depends on its dialect.
pub(crate) fn table_key(document: &Value) -> &'static str {
    let is_older = !document["$defs"].is_object() && document["definitions"].is_object();
    if is_older { "definitions" } else { "$defs" }
}

pub(crate) fn definitions(document: &Value) -> impl Iterator<Item = (&String, &Value)> {
    document[table_key(document)].as_object().into_iter().flatten()
}

/// # Panics
///
/// If the document has no table of definitions. [`crate::load::definitions_key`] checks that.
pub(crate) fn definitions_mut(document: &mut Value) -> &mut Map<String, Value> {
    let key = table_key(document);
    document[key].as_object_mut().expect("the document was checked when it was read")
}

/// A schema that refers to the definition `name`.
pub(crate) fn reference(table: &str, name: &str) -> Value {
    json!({"$ref": pointer_to(&format!("#/{table}"), name)})
}

/// A `$ref` that leads into a table of definitions.
pub(crate) struct Reference<'a> {
    /// The URI of the other document, if it is not this one.
    pub document: &'a str,
    /// The definition's name, as the pointer spells it.
    pub name: &'a str,
    /// The rest of the pointer, within the definition.
    pub inside: &'a str,
}

impl<'a> Reference<'a> {
    fn parse(text: &'a str) -> Option<Self> {
        let (document, pointer) =
            text.split_once("#/$defs/").or_else(|| text.split_once("#/definitions/"))?;
        let (name, inside) = pointer.split_at(pointer.find('/').unwrap_or(pointer.len()));
        Some(Self { document, name, inside })
    }

    /// The same reference, into another table or definition.
    pub(crate) fn with(&self, table: &str, name: &str) -> String {
        format!("{}#/{table}/{name}{}", self.document, self.inside)
    }
}

/// Replaces each reference to a definition for which `rewrite` returns another.
pub(crate) fn rewrite_references(
    value: &mut Value,
    rewrite: &impl Fn(Reference) -> Option<String>,
) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|it| rewrite_references(it, rewrite)),
        Value::Object(members) => {
            if let Some(Value::String(target)) = members.get_mut("$ref")
                && let Some(new) = Reference::parse(target).and_then(rewrite)
            {
                *target = new;
            }
            members.values_mut().for_each(|member| rewrite_references(member, rewrite));
        }
        _ => {}
    }
}
