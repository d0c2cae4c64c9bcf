//! Writes the model back as JSON Schema.

use serde_json::{Map, Value, json};

use crate::{Node, Schema, Shape, pointer_to};

impl Schema {
    /// The schema as the tool sees it: dialect 2020-12, with `allOf` folded away.
    pub fn to_json(&self) -> Value {
        let definitions = self.definitions.iter();
        let table: Map<_, _> =
            definitions.map(|it| (it.name.clone(), self.print(&it.node))).collect();
        json!({"$schema": "https://json-schema.org/draft/2020-12/schema", "$defs": table})
    }

    fn print(&self, node: &Node) -> Value {
        let mut keywords = Map::new();
        let mut set = |key: &str, value: Option<Value>| {
            keywords.extend(value.map(|value| (key.to_owned(), value)));
        };
        let unless_any =
            |node: &Node| (!matches!(node.shape, Shape::Any)).then(|| self.print(node));
        set("description", node.description.as_deref().map(Value::from));
        set("type", type_name(&node.shape).map(Value::from));
        match &node.shape {
            Shape::Never => return Value::Bool(false),
            Shape::Any | Shape::Null | Shape::Boolean => {}
            Shape::Number(number) => {
                set("minimum", number.minimum.map(bound));
                set("maximum", number.maximum.map(bound));
            }
            Shape::String { format } => set("format", format.as_deref().map(Value::from)),
            Shape::Literals(values) => match values.as_slice() {
                [only] => set("const", Some(only.clone())),
                _ => set("enum", Some(values.clone().into())),
            },
            Shape::Array(array) => {
                set("items", unless_any(&array.items));
                set("maxItems", array.max_items.map(Value::from));
            }
            Shape::Object(object) => {
                let declared = object.properties.iter();
                let required = declared.clone().filter(|it| it.required);
                let required: Vec<_> = required.map(|it| it.name.as_str()).collect();
                let table: Map<_, _> =
                    declared.map(|it| (it.name.clone(), self.print(&it.node))).collect();
                set("properties", (!table.is_empty()).then(|| table.into()));
                set("required", (!required.is_empty()).then(|| required.into()));
                set("additionalProperties", unless_any(&object.additional));
            }
            Shape::Union(members) => {
                set("anyOf", Some(members.iter().map(|it| self.print(it)).collect()))
            }
            Shape::Ref(id) => {
                set("$ref", Some(pointer_to("#/$defs", &self.definition(*id).name).into()))
            }
        }
        set("default", node.default.clone());
        keywords.into()
    }
}

fn type_name(shape: &Shape) -> Option<&'static str> {
    Some(match shape {
        Shape::Null => "null",
        Shape::Boolean => "boolean",
        Shape::Number(number) if number.integer => "integer",
        Shape::Number(_) => "number",
        Shape::String { .. } => "string",
        Shape::Literals(values) if values.iter().all(Value::is_string) => "string",
        Shape::Array(_) => "array",
        Shape::Object(_) => "object",
        _ => return None,
    })
}

/// A whole bound prints as `1`, not `1.0`.
fn bound(value: f64) -> Value {
    let whole = value as i64;
    if whole as f64 == value { whole.into() } else { value.into() }
}
