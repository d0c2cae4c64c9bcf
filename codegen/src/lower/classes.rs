//! The model for languages that have classes and interfaces, but no type aliases.
//!
//! An alias is replaced by its target, unless it contains itself. A union is an interface, which
//! its structs implement. Its other members each get a wrapper.

use std::collections::HashMap;

use serde_json::Value;

use super::{Field, ItemId, JsonKind, Kind, Model, Type, Union, Variant};

impl Model {
    /// What is written in place of this item, if it is an alias that needs no class.
    pub fn erased(&self, id: ItemId) -> Option<&Type> {
        let target = |id: ItemId| match &self.item(id).kind {
            Kind::Alias(target) => Some(target),
            _ => None,
        };
        let mut seen = Vec::new();
        let mut next = target(id)?.mentions();
        while let Some(reached) = next.filter(|it| !seen.contains(it)) {
            seen.push(reached);
            next = target(reached).and_then(Type::mentions);
        }
        target(id).filter(|_| !seen.contains(&id))
    }

    /// `ty` without its checks and erased aliases.
    pub fn bare<'a>(&'a self, ty: &'a Type) -> &'a Type {
        match ty {
            Type::Checked(inner, _) => self.bare(inner),
            Type::Named(id) => self.erased(*id).map_or(ty, |target| self.bare(target)),
            _ => ty,
        }
    }

    /// Whether the language's null stands for JSON's null, so that it cannot also mean "absent".
    pub fn uses_null(&self, ty: &Type) -> bool {
        matches!(self.bare(ty), Type::Nullable(_))
    }

    /// The only value of `ty`, if it has just one spelling and so needs no storage.
    pub fn fixed<'a>(&'a self, ty: &'a Type) -> Option<&'a Value> {
        match self.resolve(ty) {
            Type::Constant(value) if !value.is_number() => Some(value),
            Type::Null => Some(&Value::Null),
            _ => None,
        }
    }

    /// The value of a field that is always there and always the same.
    pub fn fixed_field<'a>(&'a self, field: &'a Field) -> Option<&'a Value> {
        self.fixed(&field.ty).filter(|value| field.required && !value.is_null())
    }

    /// The value that a field has unless the programmer gives another.
    pub fn preset(&self, field: &Field) -> Option<Value> {
        match self.resolve(&field.ty) {
            Type::Constant(value) if field.required => Some(value.clone()),
            _ => field.fallback.map(Value::from),
        }
    }

    /// The struct that implements the union for this variant, if that needs no wrapper.
    pub fn implementor(&self, variant: &Variant) -> Option<ItemId> {
        match self.resolve(&variant.ty) {
            Type::Named(id) if matches!(self.item(*id).kind, Kind::Struct(_)) => Some(*id),
            _ => None,
        }
    }

    /// The structs that implement `union`, each once.
    pub fn implementors(&self, union: &Union) -> Vec<ItemId> {
        let mut found = Vec::new();
        for id in union.variants.iter().filter_map(|variant| self.implementor(variant)) {
            found.extend((!found.contains(&id)).then_some(id));
        }
        found
    }

    /// The names of the unions that each struct implements.
    pub fn interfaces(&self) -> HashMap<ItemId, Vec<&str>> {
        let mut interfaces = HashMap::<_, Vec<_>>::new();
        for item in self.items() {
            let Kind::Union(union) = &item.kind else { continue };
            for id in self.implementors(union) {
                interfaces.entry(id).or_default().push(item.name.as_str());
            }
        }
        interfaces
    }
}

impl Union {
    /// The kinds of JSON value that it takes, for an error: `a string or a number`.
    pub fn expected_kinds(&self) -> String {
        let kinds = self.choices.iter().map(|choice| match choice.kind {
            JsonKind::String => "a string",
            JsonKind::Number => "a number",
            JsonKind::Boolean => "a boolean",
            JsonKind::Array => "an array",
            JsonKind::Object => "an object",
            JsonKind::Null => "null",
        });
        kinds.collect::<Vec<_>>().join(" or ")
    }
}
