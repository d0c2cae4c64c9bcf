//! Has typify lay the items out as Rust types: their containers, and a `Box` wherever a cycle
//! needs one.
//!
//! typify is given a schema made for it, because it would recase our names, merge an absent list
//! with an empty one, and turn numbers into primitives that forget how they were written. So every
//! name is a placeholder, every slot is required, and checked scalars are foreign types.

use std::collections::{BTreeMap, HashMap};

use schemars::schema::Schema;
use serde_json::{Map, Value, json};
use typify::{CrateVers, TypeDetails, TypeSpace, TypeSpaceSettings};

use super::declare::implied;
use super::scalars::Scalars;
use crate::lower::{Item, ItemId, Kind, Model, Type};

/// The Rust type of each slot: a field, a variant, an alias's target, or a struct's other keys.
pub(super) struct Layout(HashMap<ItemId, Vec<String>>);

impl Layout {
    pub fn of(model: &Model, scalars: &mut Scalars) -> Self {
        let mut input = Input { model, scalars, names: Vec::new(), placeholders: HashMap::new() };
        let items: BTreeMap<_, _> =
            model.items().map(|it| (input.placeholder(&it.name), it)).collect();
        let definitions: Vec<_> = items.iter().map(|(key, item)| (key, input.item(item))).collect();
        let mut settings = TypeSpaceSettings::default();
        settings.with_crate("runtime", CrateVers::Any, None).with_map_type("BTreeMap");
        let mut space = TypeSpace::new(&settings);
        space.add_ref_types(definitions).expect("typify takes the schema that is made for it");

        let spell =
            |id| input.tidy(&space.get_type(&id).expect("a slot has a type").ident().to_string());
        let laid_out = space.iter_types().filter_map(|ty| {
            let TypeDetails::Struct(slots) = ty.details() else { return None };
            Some((items.get(&ty.name())?.id, slots.properties().map(|(_, id)| spell(id)).collect()))
        });
        Self(laid_out.collect())
    }

    pub fn slots(&self, item: ItemId) -> Vec<String> {
        self.0.get(&item).cloned().unwrap_or_default()
    }
}

struct Input<'a> {
    model: &'a Model,
    scalars: &'a mut Scalars,
    /// What the placeholders `T0`, `T1`… stand for.
    names: Vec<String>,
    placeholders: HashMap<String, usize>,
}

impl Input<'_> {
    fn placeholder(&mut self, name: &str) -> String {
        let index = self.placeholders.entry(name.to_owned()).or_insert_with(|| {
            self.names.push(name.to_owned());
            self.names.len() - 1
        });
        format!("T{index}")
    }

    /// An object with one property for each slot, named so that they sort in order.
    fn item(&mut self, item: &Item) -> Schema {
        let slots: Vec<_> = match &item.kind {
            Kind::Struct(object) => {
                let extra = Type::Map(Box::new(object.extra.clone()));
                let fields = object.fields.iter().map(|field| match implied(self.model, field) {
                    Some(value) if value.is_string() => &Type::String,
                    Some(_) => &Type::Boolean,
                    None => &field.ty,
                });
                let slots = fields.chain((object.extra != Type::Never).then_some(&extra));
                slots.collect::<Vec<_>>().into_iter().map(|ty| self.slot(ty)).collect()
            }
            _ => item.parts().into_iter().map(|ty| self.slot(ty)).collect(),
        };
        let properties: Map<_, _> =
            slots.into_iter().enumerate().map(|(index, it)| (format!("s{index:08}"), it)).collect();
        let required: Vec<_> = properties.keys().collect();
        let schema = json!({
            "type": "object",
            "required": required,
            "properties": properties,
            "additionalProperties": false,
        });
        serde_json::from_value(schema).expect("this is a JSON Schema")
    }

    fn slot(&mut self, ty: &Type) -> Value {
        match ty {
            Type::Any => json!(true),
            Type::Null => json!({"type": "null"}),
            Type::Boolean => json!({"type": "boolean"}),
            Type::String => json!({"type": "string"}),
            Type::Never => self.foreign("Never", &[]),
            Type::Number(number) => {
                let name = self.scalars.number(number);
                self.foreign(&name, &[])
            }
            Type::Constant(value) => {
                let name = self.scalars.constant(value);
                self.foreign(&name, &[])
            }
            Type::Array { items, max_items: None } => {
                json!({"type": "array", "items": self.slot(items)})
            }
            Type::Array { items, max_items: Some(max) } => {
                let parameters = [self.slot(items), self.foreign(&max.to_string(), &[])];
                self.foreign("BoundedVec", &parameters)
            }
            Type::Map(values) if *self.model.resolve(values) == Type::Any => {
                self.foreign("JsonObject", &[])
            }
            Type::Map(values) => {
                json!({"type": "object", "additionalProperties": self.slot(values)})
            }
            Type::Nullable(inner) => json!({"oneOf": [{"type": "null"}, self.slot(inner)]}),
            Type::Named(id) => {
                json!({"$ref": format!("#/definitions/{}", self.placeholder(&self.model.item(*id).name))})
            }
        }
    }

    fn foreign(&mut self, name: &str, parameters: &[Value]) -> Value {
        let path = format!("runtime::{}", self.placeholder(name));
        json!({"x-rust-type": {"crate": "runtime", "version": "*", "path": path, "parameters": parameters}})
    }

    /// Turns `:: std :: vec :: Vec < T7 , >` into `Vec<Tool>`.
    fn tidy(&self, tokens: &str) -> String {
        const MODULES: [&str; 8] =
            ["::", "std", "boxed", "option", "string", "vec", "serde_json", "runtime"];
        let words = tokens.split(' ').filter(|word| !MODULES.contains(word)).map(|word| {
            let index = word.strip_prefix('T').and_then(|index| index.parse::<usize>().ok());
            index.map_or(word, |index| &self.names[index])
        });
        words.collect::<String>().replace(",>", ">").replace(',', ", ")
    }
}
