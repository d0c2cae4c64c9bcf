//! `--lenient`: widens the types to what real peers send against the schema.
//!
//! A value of the wrong JSON type stays an error, and whatever is accepted is written back as it
//! came.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::names::{self, Namer};
use super::{
    Check, Doc, Field, Item, ItemId, JsonKind, Kind, Model, Number, Struct, Type, Union, Variant,
};

/// The required keys that peers leave out, by the name of their object.
const OMITTED: [(&str, &str); 5] = [
    ("CallToolResult", "content"),
    ("ToolResultContent", "content"),
    ("ToolInputSchema", "type"),
    ("ToolOutputSchema", "type"),
    ("JSONRPCError", "id"),
];

/// The union of JSON Schemas in an elicitation, where peers write more of JSON Schema than it has.
const FORM_FIELD: &str = "PrimitiveSchemaDefinition";

impl Model {
    /// The model must be settled, and must be settled again afterwards.
    pub(super) fn make_lenient(&mut self, namer: &mut Namer) {
        self.lenient = true;
        let mut tags = BTreeSet::new();
        for index in 0..self.all.len() {
            let Kind::Union(union) = &self.all[index].kind else { continue };
            let fields = union
                .variants
                .iter()
                .filter_map(|variant| self.as_struct(&variant.ty)?.field(union.discriminator()?));
            tags.extend(fields.filter_map(|field| self.resolve(&field.ty).mentions()));
        }
        let stated = self.all.len();
        (0..stated).for_each(|index| self.add_unknown_variants(ItemId(index), namer));
        for index in 0..stated {
            let parts: Vec<_> =
                self.all[index].parts().into_iter().map(|ty| self.relaxed(ty)).collect();
            let item = &mut self.all[index];
            item.check = None;
            // An open tag would let one member of a union take the values of the others.
            item.is_open = matches!(item.kind, Kind::Enum(_)) && !tags.contains(&item.id);
            item.parts_mut().into_iter().zip(parts).for_each(|(part, ty)| *part = ty);
            if let Kind::Union(union) = &mut item.kind {
                // Some differed only in their bounds.
                let mut seen = BTreeSet::new();
                union.variants.retain(|variant| seen.insert(format!("{:?}", variant.ty)));
            }
        }
        (0..stated).for_each(|index| self.relax_fields(ItemId(index)));
    }

    /// `ty` without bounds and checks.
    fn relaxed(&self, ty: &Type) -> Type {
        let inside = |ty: &Type| Box::new(self.relaxed(ty));
        match ty {
            Type::Number(it) => Type::Number(Number { integer: it.integer, ..Number::ANY }),
            Type::Array { items, .. } => Type::Array { items: inside(items), max_items: None },
            // An entry is optional too, but a null in place of an object is not seen in practice.
            Type::Map(values)
                if self.json_kind(values) == Some(JsonKind::Object)
                    || self.is_union_of_objects(values) =>
            {
                Type::Map(inside(values))
            }
            Type::Map(values) => Type::Map(Box::new(self.or_null(self.relaxed(values)))),
            Type::Nullable(inner) => self.or_null(self.relaxed(inner)),
            Type::Checked(inner, _) => self.relaxed(inner),
            other => other.clone(),
        }
    }

    fn is_union_of_objects(&self, ty: &Type) -> bool {
        let Type::Named(id) = self.unchecked(ty) else { return false };
        matches!(&self.item(*id).kind, Kind::Union(it) if it.choices.iter().all(|it| it.kind == JsonKind::Object))
    }

    fn or_null(&self, ty: Type) -> Type {
        if self.accepts_null(&ty) { ty } else { Type::Nullable(Box::new(ty)) }
    }

    fn relax_fields(&mut self, id: ItemId) {
        let item = self.item(id);
        let Kind::Struct(object) = &item.kind else { return };
        let is_protocol = self.tools.is_none();
        let omitted =
            OMITTED.iter().find(|(name, _)| is_protocol && item.name == *name).map(|(_, key)| *key);
        let is_json_schema =
            is_protocol && item.name.starts_with("Tool") && item.name.ends_with("putSchema");
        let has_null: Vec<_> = object.fields.iter().map(|it| self.accepts_null(&it.ty)).collect();
        let extra = match &object.extra {
            Type::Never => Type::Any,
            extra => self.or_null(extra.clone()),
        };
        let Kind::Struct(object) = &mut self.all[id.0].kind else { return };
        object.extra = extra;
        for (field, has_null) in object.fields.iter_mut().zip(has_null) {
            field.required &= field.fallback.is_none() && omitted != Some(&field.key);
            field.keeps_null = !field.required && !has_null;
            if is_json_schema && field.key == "properties" {
                // A subschema may be a boolean.
                field.ty = Type::Map(Box::new(Type::Any));
            }
        }
    }

    fn add_unknown_variants(&mut self, id: ItemId, namer: &mut Namer) {
        let item = self.item(id);
        let Kind::Union(union) = &item.kind else { return };
        let mut added = Vec::new();
        let has = |kind| union.choices.iter().any(|choice| choice.kind == kind);
        if has(JsonKind::String)
            && !union
                .variants
                .iter()
                .any(|it| *self.unchecked(&it.ty) == Type::String || self.lists_cases(&it.ty))
        {
            added.push(("UnknownString", Type::String));
        }
        if item.name == FORM_FIELD && !has(JsonKind::Boolean) {
            added.push(("Boolean", Type::Boolean));
        }
        if let Some((fields, check)) = self.unknown_member(item, union) {
            let name = namer.take(&[&format!("Unknown{}", item.name)]);
            let about = format!("A member of `{}` that this revision does not know.", item.name);
            let is_taken = fields.iter().any(|field| field.name == "extra");
            let extra_name = if is_taken { "extra_fields" } else { "extra" }.to_owned();
            let object = Struct {
                fields,
                extra: Type::Any,
                extra_name,
                extensible: false,
                is_unknown: true,
            };
            let mut unknown = Item::new(ItemId(self.all.len()), name, None, Kind::Struct(object));
            (unknown.doc, unknown.check) =
                (Doc::parse(&about, |_| None), Some(Check::new("", &check)));
            self.definitions.insert(unknown.name.clone(), "false".to_owned());
            added.push(("Unknown", Type::Named(unknown.id)));
            self.all.push(unknown);
        }
        let Kind::Union(union) = &mut self.all[id.0].kind else { return };
        let mut variants = Namer::in_any_case();
        for variant in &union.variants {
            variants.try_take(&variant.name);
        }
        let added = added.into_iter().map(|(name, ty)| Variant {
            name: variants.take(&[name]),
            ty,
            doc: Doc::default(),
        });
        union.variants.extend(added);
    }

    fn lists_cases(&self, ty: &Type) -> bool {
        matches!(self.resolve(ty), Type::Named(id) if matches!(self.item(*id).kind, Kind::Enum(_)))
    }

    /// The fields of an object that is none of the members, and the check that makes sure of that.
    /// An object that is meant as a member must stay an error if it is malformed.
    fn unknown_member(&self, item: &Item, union: &Union) -> Option<(Vec<Field>, Value)> {
        let choice = union.choices.iter().find(|choice| choice.kind == JsonKind::Object)?;
        // Whole messages and results are told apart by their method, so none of them is unknown.
        let is_envelope =
            ["JSONRPC", "Client", "Server"].iter().any(|it| item.name.starts_with(it))
                || item.name.ends_with("ResponseResult");
        if is_envelope && self.tools.is_none() {
            return None;
        }
        let objects =
            union.variants.iter().filter(|it| self.json_kind(&it.ty) == Some(JsonKind::Object));
        let objects: Vec<_> = objects.map(|it| self.as_struct(&it.ty)).collect::<Option<_>>()?;
        if let Some(tag) = &choice.tag
            && objects.iter().all(|it| {
                it.field(&tag.key).is_some_and(|it| *self.resolve(&it.ty) != Type::String)
            })
        {
            let is_form_field = item.name == FORM_FIELD;
            // A form has only a few of the arrays that JSON Schema can describe.
            let known = tag
                .cases
                .iter()
                .map(|(value, _)| value)
                .filter(|it| !is_form_field || *it != "array");
            let known = json!({"required": [tag.key], "properties": {&tag.key: {"enum": known.collect::<Vec<_>>()}}});
            let field = Field {
                key: tag.key.clone(),
                name: names::snake(&tag.key),
                required: !is_form_field,
                ty: if is_form_field { Type::Any } else { Type::String },
                fallback: None,
                keeps_null: false,
                doc: Doc::default(),
            };
            return Some((vec![field], json!({"not": known})));
        }
        let required =
            objects.iter().map(|it| it.fields.iter().filter(|it| it.required).map(|it| &it.key));
        let required: Vec<BTreeSet<_>> = required.map(Iterator::collect).collect();
        let common = required.iter().cloned().reduce(|a, b| &a & &b)?;
        if required.contains(&common) {
            return None;
        }
        let telling: BTreeSet<_> =
            required.iter().flatten().filter(|key| !common.contains(*key)).collect();
        let absent: Value = telling.into_iter().map(|key| (*key, false)).collect();
        Some((Vec::new(), json!({"required": common, "properties": absent})))
    }
}

impl Item {
    fn parts_mut(&mut self) -> Vec<&mut Type> {
        match &mut self.kind {
            Kind::Struct(it) => {
                it.fields.iter_mut().map(|it| &mut it.ty).chain([&mut it.extra]).collect()
            }
            Kind::Enum(_) => Vec::new(),
            Kind::Union(union) => union.variants.iter_mut().map(|it| &mut it.ty).collect(),
            Kind::Alias(target) => vec![target],
        }
    }
}
