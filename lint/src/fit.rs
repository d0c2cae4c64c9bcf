//! Validates a message against the right definition, and picks the revision that it fits best.

use mcplumb_scan::json::{Json, Kind};
use mcplumb_schema::{DefId, Method, MethodKind, Schema, method};

use crate::clean::CleanValues;
use crate::envelope::{Envelope, task_result};
use crate::schemas::RevisionSchema;
use crate::subject::{MessageInfo, Subject};
use crate::validate::{Problem, Walk};

/// A revision's schema, and the validation of a message against it.
pub struct Fit<'a> {
    pub schema: &'a RevisionSchema,
    pub walk: Walk<'a>,
}

impl<'a> Fit<'a> {
    /// `None` if the revision has no such message.
    pub fn of(
        revision: &'a RevisionSchema,
        info: &MessageInfo<'_>,
        envelope: &Envelope<'a>,
    ) -> Option<Self> {
        Self::skipping(None, revision, info, envelope)
    }

    /// Like [`Self::of`], but passes over the values that are known to be `clean`.
    pub(crate) fn skipping(
        clean: Option<&'a CleanValues>,
        revision: &'a RevisionSchema,
        info: &MessageInfo<'_>,
        envelope: &Envelope<'a>,
    ) -> Option<Self> {
        let schema = &revision.schema;
        let id_of = |name: &str| schema.find_standard(name).map(|definition| definition.id);
        let mut walk = Walk::new(schema);
        walk.clean = clean;
        match info.subject {
            Subject::Other | Subject::UnknownCall { .. } => {}
            Subject::Call(method) => {
                let is_own = schema.methods().element_offset(method).is_some();
                let method = if is_own { method } else { schema.method(&method.name)? };
                if method.kind == MethodKind::InputRequest && envelope.id.is_some() {
                    return None;
                }
                match schema.object(&schema.definition(method.definition).node) {
                    Some(_) => walk.member(method.definition, "params", envelope.root),
                    // The message has several forms, and only the whole of it tells them apart.
                    None => walk.definition(method.definition, envelope.root),
                }
                // In the older schemas, only the generic message declares `_meta`.
                if !revision.profile.has_typed_envelopes && envelope.param("_meta").is_some() {
                    let is_request = method.kind == MethodKind::Request;
                    let generic = if is_request { "JSONRPCRequest" } else { "JSONRPCNotification" };
                    if let Some(id) = id_of(generic) {
                        walk.member(id, "params", envelope.root);
                    }
                }
            }
            Subject::Result(name) => {
                let method = name.map_or(Some(None), |name| schema.method(name).map(Some))?;
                let result = envelope.result_or_bare()?;
                if let Some(id) = result_type(revision, method, info, result) {
                    walk.definition(id, result);
                }
            }
            Subject::Error(_) => {
                let specific = envelope.error_code().and_then(|code| revision.error_response(code));
                let generic = || id_of("JSONRPCErrorResponse").or(id_of("JSONRPCError"));
                if let Some(id) = specific.or_else(generic) {
                    walk.member(id, "error", envelope.root);
                }
            }
            Subject::Instance(name) => {
                instance(&mut walk, schema, schema.find(name)?.id, envelope.root)
            }
            Subject::Member(name) => {
                walk.definition(schema.find(name)?.id, envelope.root.members().next()?.1)
            }
            Subject::Fragment(location) => {
                let anchor = location.anchors(schema).into_iter().find(|it| it.path.is_empty())?;
                walk.definition(anchor.definition, envelope.root);
            }
        }
        if let Some(method::GET_TASK | method::TASK_CHANGED) = info.method()
            && let Some(result) =
                envelope.params.or(envelope.result_or_bare()).and_then(task_result)
        {
            walk_task_result(&mut walk, revision, result);
        }
        Some(Self { schema: revision, walk })
    }
}

/// The revision that a message fits best, for when nothing shows which one it follows.
pub struct BestFit<'a> {
    pub best: Fit<'a>,
    /// The likeliest revision, if a less likely one fits better.
    pub displaced: Option<Fit<'a>>,
}

impl<'a> BestFit<'a> {
    /// The first of those with the fewest mismatches. None is tried after one that has none.
    pub fn among(mut fits: impl Iterator<Item = Fit<'a>>) -> Option<Self> {
        let (mut best, mut displaced) = (fits.next()?, None);
        while !best.walk.mismatches.is_empty()
            && let Some(other) = fits.next()
        {
            if other.walk.mismatches.len() < best.walk.mismatches.len() {
                displaced.get_or_insert(std::mem::replace(&mut best, other));
            }
        }
        Some(Self { best, displaced })
    }
}

/// The tasks extension's schema allows any object as a task's result, but its prose demands the
/// result type of the original request. That is certain while only one method can become a task.
fn walk_task_result<'a>(walk: &mut Walk<'a>, revision: &'a RevisionSchema, result: Json<'a>) {
    let schema = &revision.schema;
    let Some(task) = schema.find_standard("CreateTaskResult") else { return };
    let mut origins = schema.methods().iter().filter(|it| it.interim_results.contains(&task.id));
    if let (Some(&Method { result: Some(id), .. }), None) = (origins.next(), origins.next())
        && revision.extension_of_method(method::GET_TASK).is_some()
    {
        walk.definition(id, result);
        // The extension's own examples leave `resultType` out here.
        walk.mismatches.retain(|it| {
            let lacks_tag = matches!(it.problem, Problem::Missing(it) if it.name == "resultType");
            !(lacks_tag && it.at.span() == result.span())
        });
    }
}

/// An example of a request or notification may leave out `jsonrpc` and `id`.
fn instance<'a>(walk: &mut Walk<'a>, schema: &'a Schema, id: DefId, value: Json<'a>) {
    let declared = schema.object(&schema.definition(id).node);
    if declared.is_none_or(|object| object.property("method").is_none()) {
        return walk.definition(id, value);
    }
    walk.member(id, "method", value);
    walk.member(id, "params", value);
    for optional in ["jsonrpc", "id"].into_iter().filter(|name| value.get(name).is_some()) {
        walk.member(id, optional, value);
    }
}

fn result_type(
    revision: &RevisionSchema,
    method: Option<&Method>,
    info: &MessageInfo<'_>,
    result: Json<'_>,
) -> Option<DefId> {
    let id_of = |name: &str| revision.schema.find_standard(name).map(|definition| definition.id);
    let tag = result.get("resultType").filter(|_| revision.profile.has_result_type);
    let interim = match tag {
        Some(tag) if tag.is_str("input_required") => id_of("InputRequiredResult"),
        Some(tag) if tag.kind() == Kind::String && !tag.is_str("complete") => {
            let is_declared =
                |id: &DefId| revision.identifier_for(*id).is_none_or(|it| info.may_use(it));
            revision.interim_result(tag).filter(is_declared).or_else(|| id_of("Result"))
        }
        _ if info.may_be_task && result.get("task").is_some() => id_of("CreateTaskResult"),
        _ => None,
    };
    interim.or_else(|| method?.result).or_else(|| id_of("Result"))
}
