//! The jsonschema crate's verdict, which owes nothing to our model.

use jsonschema::Registry;
use mcplumb_schema::pointer_to;
use serde_json::{Map, Value, json};

const DOCUMENT_URI: &str = "json-schema:///document";

/// Validates against the definitions of one JSON Schema document. Formats are not asserted.
pub struct Oracle(jsonschema::Validator);

impl Oracle {
    /// Takes draft-07 or 2020-12, and panics on a document that is no valid schema.
    pub fn new(document: &Value) -> Self {
        let key = if document["$defs"].is_object() { "$defs" } else { "definitions" };
        let names = document[key].as_object().expect("a table of definitions").keys();
        jsonschema::meta::validate(document).expect("a valid JSON Schema");
        // With a property for each definition, one compilation serves them all. The document is a
        // resource of its own, so the keywords at its root apply only where a `$ref` names it.
        let table = format!("{DOCUMENT_URI}#/{key}");
        let references =
            names.map(|name| (name.clone(), json!({"$ref": pointer_to(&table, name)})));
        let root =
            json!({"properties": references.collect::<Map<_, _>>(), "additionalProperties": false});
        let registry = Registry::new().add(DOCUMENT_URI, document).and_then(|it| it.prepare());
        let registry = registry.expect("references that resolve");
        let options = jsonschema::options().should_validate_formats(false).with_registry(&registry);
        Self(options.build(&root).expect("a valid JSON Schema"))
    }

    /// Validates against a schema that describes one value, such as a tool's `inputSchema`.
    pub fn root_accepts(schema: &Value, value: &Value) -> bool {
        let options = jsonschema::options().should_validate_formats(false);
        options.build(schema).expect("a valid JSON Schema").is_valid(value)
    }

    /// A definition that the document lacks accepts nothing.
    pub fn accepts(&self, definition: &str, value: &Value) -> bool {
        self.0.is_valid(&keyed(definition, value))
    }

    /// Like [`Self::accepts`], with the place and cause of the first fault.
    pub fn check(&self, definition: &str, value: &Value) -> Result<(), String> {
        let instance = keyed(definition, value);
        self.0.validate(&instance).map_err(|error| format!("{}: {error}", error.instance_path()))
    }
}

fn keyed(definition: &str, value: &Value) -> Value {
    Map::from_iter([(definition.to_owned(), value.clone())]).into()
}
