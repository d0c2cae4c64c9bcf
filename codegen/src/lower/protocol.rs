//! What the protocol's prose says about its types, and the schema cannot.

use super::{Kind, Model, Type};

/// The key that says what kind of result an object is, and its value in an ordinary result.
pub const RESULT_TYPE: (&str, &str) = ("resultType", "complete");

impl Model {
    pub(super) fn apply_conventions(&mut self) {
        let is_protocol = !self.methods.is_empty();
        let structs = self.all.iter().filter_map(|item| match &item.kind {
            Kind::Struct(object) => Some(object),
            _ => None,
        });
        let metas = structs.filter_map(|it| self.resolve(&it.field("_meta")?.ty).mentions());
        let metas: Vec<_> = metas.collect();
        for index in 0..self.all.len() {
            let item = &self.all[index];
            let Kind::Struct(object) = &item.kind else { continue };
            let extensible = metas.contains(&item.id)
                || object.field("$schema").is_some()
                || is_protocol && (item.name == "Result" || item.name.ends_with("Capabilities"));
            let result_type = object.fields.iter().position(|field| {
                is_protocol
                    && field.key == RESULT_TYPE.0
                    && *self.resolve(&field.ty) == Type::String
            });
            let Kind::Struct(object) = &mut self.all[index].kind else { continue };
            object.extensible |= extensible && object.extra != Type::Never;
            if let Some(position) = result_type {
                object.fields[position].fallback = Some(RESULT_TYPE.1);
            }
        }
    }
}
