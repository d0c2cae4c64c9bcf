//! Checks one message, given what its conversation says about it.

use std::sync::Arc;

use mcplumb_scan::json::{Json, Kind};
use mcplumb_schema::{DefId, Method, MethodKind, Revision, Schema, Side};

use crate::Linter;
use crate::envelope::Envelope;
use crate::fault::Faults;
use crate::migrate::Opening;
use crate::rules::{self, Case};
use crate::schemas::Standard;
use crate::user_schema::OutputSchema;
use crate::validate::{Role, Walk};

/// What a message is.
#[derive(Clone, Copy)]
pub(crate) enum Subject<'a> {
    /// A request or a notification of this method.
    Call(&'a str),
    /// A result of this method, if that is known. The message may be the result itself.
    Result(Option<&'a str>),
    Error,
    /// A value of this definition.
    Instance(&'a str),
    /// Only its envelope is MCP's business.
    Other,
}

/// What a conversation says about one of its messages.
pub(crate) struct Facts<'a> {
    pub subject: Subject<'a>,
    pub revision: Option<Revision>,
    /// The request asked for a task, or is not in the file and may have.
    pub may_be_task: bool,
    /// The request offered extensions, or is not in the file and may have.
    pub may_use_extensions: bool,
    /// Of the tool that was called.
    pub output_schema: Option<Arc<OutputSchema>>,
    /// Of a call, if its method or the log's label says.
    pub sender: Option<Side>,
    /// The latest handshake before a call.
    pub opening: Option<Arc<Opening>>,
}

impl<'a> Facts<'a> {
    pub fn new(subject: Subject<'a>, revision: Option<Revision>) -> Self {
        Self {
            subject,
            revision,
            may_be_task: true,
            may_use_extensions: true,
            output_schema: None,
            sender: None,
            opening: None,
        }
    }
}

/// A revision, and how a message fits it.
pub(crate) type Fit<'a> = (&'a Standard, Walk<'a>);

/// With no evidence of its revision, a message is judged by the one that it fits best.
pub(crate) struct BestFit<'a> {
    pub best: Fit<'a>,
    /// The likeliest revision, if a less likely one fits better.
    displaced: Option<Fit<'a>>,
}

impl<'a> BestFit<'a> {
    /// The earliest of those with the fewest mismatches. None is tried after one that fits.
    pub fn among(mut fits: impl Iterator<Item = Fit<'a>>) -> Option<Self> {
        let (mut best, mut displaced) = (fits.next()?, None);
        while !best.1.mismatches.is_empty()
            && let Some(other) = fits.next()
        {
            if other.1.mismatches.len() < best.1.mismatches.len() {
                displaced.get_or_insert(std::mem::replace(&mut best, other));
            }
        }
        Some(Self { best, displaced })
    }
}

pub(crate) fn judge<'a>(linter: &'a Linter, facts: &'a Facts<'a>, faults: &mut Faults<'a>) {
    let envelope = Envelope::of(faults.message.json());
    rules::envelope::duplicate_keys(envelope.root, faults);
    let result = envelope.result_or_bare();
    let is_stateless = result.and_then(|result| result.get("resultType")).is_some();
    let likeliest = is_stateless.then_some(Revision::LATEST);
    let candidates = linter.schemas.candidates(facts.revision, likeliest);
    let walks = candidates.filter_map(|it| Some((it, walk(it, facts, &envelope)?)));
    let Some(BestFit { best: (standard, best), displaced }) = BestFit::among(walks) else {
        return rules::methods::not_in_revision(facts, &envelope, faults);
    };

    let mut case = Case { linter, standard, facts, faults };
    for mismatch in &best.mismatches {
        rules::schema::report(&mut case, mismatch);
    }
    for (role, value) in &best.roles {
        match role {
            Role::Definition(id) => {
                if let Some(check) = standard.check_for(*id) {
                    check(&mut case, *value);
                }
            }
            Role::Format(format) => rules::formats::check(&mut case, format, *value),
            Role::SlipFor(meant) => rules::schema::report_misspelled(&mut case, *value, meant),
            Role::Meta => rules::meta::check(&mut case, *value),
        }
    }
    match (facts.subject, result) {
        (Subject::Result(method), Some(result)) => rules::results::check(&mut case, method, result),
        (Subject::Error, _) => rules::results::check_error(&mut case, &envelope),
        _ => {}
    }
    if let Some((later, walk)) = displaced.filter(|(later, _)| later.revision > standard.revision) {
        case.standard = later;
        rules::schema::report_overlooked(&mut case, &walk.mismatches, &best.undeclared);
    }
}

/// `None` if the standard has no such message.
pub(crate) fn walk<'a>(
    standard: &'a Standard,
    facts: &Facts<'_>,
    envelope: &Envelope<'a>,
) -> Option<Walk<'a>> {
    let schema = &standard.schema;
    let id_of = |name: &str| schema.find(name).map(|definition| definition.id);
    let mut walk = Walk::new(schema);
    match facts.subject {
        Subject::Other => {}
        Subject::Call(name) => {
            let method = schema.method(name)?;
            if method.kind == MethodKind::InputRequest && envelope.id.is_some() {
                return None;
            }
            match schema.object(&schema.definition(method.definition).node) {
                Some(_) => walk.member(method.definition, "params", envelope.root),
                // The message has several forms, and only the whole of it tells them apart.
                None => walk.definition(method.definition, envelope.root),
            }
            // Until then, only the generic message declares `_meta`.
            if standard.revision < Revision::V2025_11_25 && envelope.param("_meta").is_some() {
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
            if let Some(id) = result_type(standard, method, facts, result) {
                walk.definition(id, result);
            }
        }
        Subject::Error => {
            let specific = envelope.error_code().and_then(|code| standard.error_response(code));
            if let Some(id) = specific.or(id_of("JSONRPCErrorResponse")).or(id_of("JSONRPCError")) {
                walk.member(id, "error", envelope.root);
            }
        }
        Subject::Instance(name) => instance(&mut walk, schema, id_of(name)?, envelope.root),
    }
    Some(walk)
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
    standard: &Standard,
    method: Option<&Method>,
    facts: &Facts<'_>,
    result: Json<'_>,
) -> Option<DefId> {
    let id_of = |name: &str| standard.schema.find(name).map(|definition| definition.id);
    let tag = result.get("resultType").filter(|_| standard.revision >= Revision::V2026_07_28);
    let stand_in = match tag {
        Some(tag) if tag.is_str("input_required") => id_of("InputRequiredResult"),
        Some(tag) if tag.kind() == Kind::String && !tag.is_str("complete") => id_of("Result"),
        _ if facts.may_be_task && result.get("task").is_some() => id_of("CreateTaskResult"),
        _ => None,
    };
    stand_in.or_else(|| method?.result).or_else(|| id_of("Result"))
}
