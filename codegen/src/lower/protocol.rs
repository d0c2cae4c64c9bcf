//! What the protocol's prose says about its types, and the schema cannot.

use mcplumb_schema::{MethodKind, Revision, Side, code};

use super::{ItemId, Kind, Method, Model, Type, names};

/// The key that says what kind of result an object is, and its value in an ordinary result.
pub const RESULT_TYPE: (&str, &str) = ("resultType", "complete");

/// What the code that decodes whole messages and writes responses needs.
#[derive(Debug)]
pub struct Rpc {
    /// The values of `protocolVersion`, newest first.
    pub versions: Vec<String>,
    /// Each error code, after its name in snake_case.
    pub codes: Vec<(String, i64)>,
    /// The type of `id`.
    pub id: ItemId,
    /// Whether an error leaves out an `id` that could not be read. If not, it sends null.
    pub omits_unknown_id: bool,
    /// Whether a result says what kind it is.
    pub has_result_type: bool,
}

const JSON_RPC_CODES: [(&str, i64); 5] = [
    ("parse_error", code::PARSE_ERROR),
    ("invalid_request", code::INVALID_REQUEST),
    ("method_not_found", code::METHOD_NOT_FOUND),
    ("invalid_params", code::INVALID_PARAMS),
    ("internal_error", code::INTERNAL_ERROR),
];

impl Model {
    /// The methods that `sender` sends as messages of this kind.
    pub fn sent_by(&self, sender: Side, kind: MethodKind) -> impl Iterator<Item = &Method> {
        self.methods.iter().filter(move |it| it.kind == kind && it.senders.contains(&sender))
    }

    /// The item of the definition that the schema calls `name`.
    pub fn definition(&self, name: &str) -> Option<ItemId> {
        self.all.iter().find(|item| item.schema_name.as_deref() == Some(name)).map(|item| item.id)
    }

    pub(super) fn rpc(&self, revisions: &[Revision]) -> Option<Rpc> {
        let id = self.definition("RequestId").filter(|_| !self.methods.is_empty())?;
        let profile = revisions.first()?.profile();
        let mut codes = JSON_RPC_CODES.map(|(name, code)| (name.to_owned(), code)).to_vec();
        let stated = self.all.iter().filter_map(|item| {
            let name =
                item.schema_name.as_ref()?.strip_suffix("Error").filter(|it| !it.is_empty())?;
            let Kind::Struct(object) = &item.kind else { return None };
            let error = object.field("error").map_or(Some(object), |it| self.as_struct(&it.ty))?;
            let Type::Constant(code) = self.resolve(&error.field("code")?.ty) else { return None };
            Some((names::snake(name), code.as_i64()?))
        });
        // The schemas do not have this one, and later revisions replace it.
        let not_found = revisions
            .iter()
            .map(|it| ("resource_not_found".to_owned(), it.profile().errors.resource_not_found));
        for (name, code) in stated.chain(not_found) {
            if codes.iter().all(|known| known.0 != name && known.1 != code) {
                codes.push((name, code));
            }
        }
        // The draft has no date of its own yet.
        let versions =
            revisions.iter().map(|it| if *it == Revision::DRAFT { Revision::LATEST } else { *it });
        let mut versions: Vec<_> = versions.map(|it| it.name().to_owned()).collect();
        versions.dedup();
        let (omits_unknown_id, has_result_type) =
            (profile.errors.may_omit_id, profile.has_result_type);
        Some(Rpc { versions, codes, id, omits_unknown_id, has_result_type })
    }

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
