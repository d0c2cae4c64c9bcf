//! The model as a JSON Schema in the form that typify handles well.
//!
//! There is no `allOf`, every object, enumeration and constant string is a definition, and the
//! members of a union are listed most specific first, which is the order that serde tries them in.

use std::collections::{BTreeMap, HashMap, HashSet};

use schemars::schema::Schema;
use serde_json::{Map, Value, json};
use typify::{TypeSpacePatch, TypeSpaceSettings};

use super::{is_enumerable, synonym, variants};
use crate::lower::names::{self, Namer};
use crate::lower::{Item, ItemId, Kind, Model, Struct, Type};

/// The definitions. Their names in Rust are added to `settings`, or typify would recase them.
pub(super) fn definitions(
    model: &Model,
    settings: &mut TypeSpaceSettings,
) -> Vec<(String, Schema)> {
    let mut namer = Namer::in_any_case();
    let keys = model.items().map(|item| (item.id, namer.take(&[&item.name]))).collect();
    let mut writer = Writer { model, keys, namer, constants: BTreeMap::new() };
    let mut definitions = Vec::new();
    for item in model.items().filter(|item| synonym(model, item).is_none()) {
        let key = writer.keys[&item.id].clone();
        settings.with_patch(names::pascal(&key), TypeSpacePatch::default().with_rename(&item.name));
        definitions.push((key, writer.item(item)));
    }
    let constants = writer.constants.into_iter();
    definitions
        .extend(constants.map(|(text, key)| (key, json!({"type": "string", "enum": [text]}))));
    let parse = |schema| serde_json::from_value(schema).expect("this is a JSON Schema");
    definitions.into_iter().map(|(key, schema)| (key, parse(schema))).collect()
}

struct Writer<'a> {
    model: &'a Model,
    keys: HashMap<ItemId, String>,
    namer: Namer,
    /// The key of the one-value enumeration for each constant string.
    constants: BTreeMap<String, String>,
}

impl Writer<'_> {
    fn item(&mut self, item: &Item) -> Value {
        match &item.kind {
            Kind::Struct(object) => self.object(object),
            Kind::Enum(cases) => {
                debug_assert!(is_enumerable(cases));
                json!({"type": "string", "enum": cases.iter().map(|it| &it.value).collect::<Vec<_>>()})
            }
            Kind::Union(union) => {
                let members = variants(self.model, union).into_iter().map(|it| self.ty(&it.ty));
                json!({"oneOf": members.collect::<Vec<_>>()})
            }
            Kind::Alias(target) => self.ty(target),
        }
    }

    fn object(&mut self, object: &Struct) -> Value {
        let (mut properties, mut required) = (Map::new(), HashSet::new());
        for field in &object.fields {
            let schema = match self.model.unchecked(&field.ty) {
                Type::Never if !field.required => continue,
                // typify would not tell an absent collection from an empty one.
                Type::Array { .. } | Type::Map(_) | Type::Null if !field.required => {
                    nullable(self.ty(&field.ty))
                }
                _ => self.ty(&field.ty),
            };
            properties.insert(field.key.clone(), schema);
            required.extend(field.required.then_some(&field.key));
        }
        let additional = match &object.extra {
            Type::Never => json!(false),
            // A tool's caller sends only what is declared, and ignores other keys in the result.
            Type::Any
                if self.model.tools.is_some() && !object.extensible && !properties.is_empty() =>
            {
                json!(true)
            }
            // Unlike `true`, this gets a field that keeps the undeclared keys.
            Type::Any => json!({}),
            other => self.ty(other),
        };
        json!({
            "type": "object",
            "properties": properties,
            "required": required,
            "additionalProperties": additional,
        })
    }

    fn ty(&mut self, ty: &Type) -> Value {
        let of_type = |name| json!({"type": name});
        match ty {
            Type::Any | Type::Never => json!(true),
            Type::Null => of_type("null"),
            Type::Boolean | Type::Constant(Value::Bool(_)) => of_type("boolean"),
            Type::String => of_type("string"),
            Type::Number(it) => of_type(if it.integer { "integer" } else { "number" }),
            Type::Constant(value @ Value::String(text)) => {
                let wish = format!("{}Literal", names::of_constant(value));
                let key = self.constants.entry(text.clone());
                reference(key.or_insert_with(|| self.namer.take(&[&wish])))
            }
            Type::Constant(value) => of_type(if value.is_i64() { "integer" } else { "number" }),
            Type::Array { items, .. } => json!({"type": "array", "items": self.ty(items)}),
            Type::Map(values) => json!({"type": "object", "additionalProperties": self.ty(values)}),
            Type::Nullable(inner) => nullable(self.ty(inner)),
            Type::Checked(inner, _) => self.ty(inner),
            Type::Named(id) => match synonym(self.model, self.model.item(*id)) {
                Some(target) => self.ty(target),
                None => reference(&self.keys[id]),
            },
        }
    }
}

fn nullable(schema: Value) -> Value {
    if schema["type"] == "null" {
        json!(true)
    } else {
        json!({"oneOf": [{"type": "null"}, schema]})
    }
}

fn reference(key: &str) -> Value {
    json!({"$ref": format!("#/definitions/{key}")})
}
