//! Whole messages that the target has no place for.

use mcplumb_diff::Kind;
use mcplumb_lint::Cause;
use mcplumb_lint::diagnostic::Reporter;
use mcplumb_lint::subject::Subject;
use mcplumb_schema::MethodKind;

use crate::causes;
use crate::context::{Context, INVALID_TODAY};
use crate::rule::REJECTED_BY_TARGET;

/// Reports a message whose method the target lacks, or sends in another way, and returns whether
/// it did. The message's content is then beside the point.
pub(crate) fn check_method(cx: &Context<'_>, reporter: &mut Reporter<'_>) -> bool {
    let (info, envelope, target) = (cx.info, &cx.envelope, cx.target_schema());
    let (name, at) = match info.subject {
        Subject::Call(method) => (&*method.name, envelope.method),
        Subject::Result(Some(name)) => (name, envelope.result_or_bare()),
        Subject::Instance(name) if target.find(name).is_none() => {
            report_type(cx, name, reporter);
            return true;
        }
        _ => return false,
    };
    let is_call = matches!(info.subject, Subject::Call(_));
    let kind = match target.method(name) {
        None => Kind::MethodRemoved,
        Some(method) if info.sender.is_some_and(|it| !method.senders.contains(&it)) => {
            Kind::SenderRemoved
        }
        Some(method) => match (method.kind, envelope.id.is_some()) {
            (MethodKind::InputRequest | MethodKind::Notification, true) => Kind::MethodMoved,
            (MethodKind::Request, false) if is_call && envelope.jsonrpc.is_some() => {
                Kind::MethodMoved
            }
            _ => return false,
        },
    };
    match find_cause(cx, kind, name).zip(at) {
        Some((cause, at)) => {
            let what = if is_call { "this" } else { "this answer to" };
            let message = format!("{} has no place for {what} `{name}`", target.label());
            let help = cx.target_profile().replacement_for(name).unwrap_or("remove it");
            reporter.report(&REJECTED_BY_TARGET, at, message, help).cause(cause);
        }
        None => reporter.skip(INVALID_TODAY),
    }
    true
}

/// Reports an example of a definition that the target lacks.
fn report_type(cx: &Context<'_>, name: &str, reporter: &mut Reporter<'_>) {
    let message = format!("{} has no `{name}`", cx.target_schema().label());
    let help = "remove the example, or file it under its new type";
    let cause =
        Cause { id: format!("type-removed:{name}"), message: format!("`{name}`: type removed") };
    reporter.report(&REJECTED_BY_TARGET, cx.envelope.root, message, help).cause(cause);
}

/// Reports a task or a request for input that the target does not answer this method with, and
/// returns whether it did.
pub(crate) fn check_interim_result(cx: &Context<'_>, reporter: &mut Reporter<'_>) -> bool {
    let target = cx.target_schema();
    let (Subject::Result(method), Some(result)) = (cx.info.subject, cx.envelope.result_or_bare())
    else {
        return false;
    };
    let (name, help) = match result.get("resultType") {
        Some(tag) if tag.is_str("input_required") => {
            ("InputRequiredResult", "send each input request as a request of its own")
        }
        None if cx.info.may_be_task && result.at("/task/taskId").is_some() => {
            ("CreateTaskResult", "answer with the final result, or use the tasks extension")
        }
        _ => return false,
    };
    let method = method.and_then(|method| target.method(method));
    if target
        .find_standard(name)
        .is_some_and(|it| method.is_none_or(|of| of.interim_results.contains(&it.id)))
    {
        return false;
    }
    match find_cause(cx, Kind::ResultRemoved, name) {
        Some(cause) => {
            let message = format!("{} does not answer this request with `{name}`", target.label());
            reporter.report(&REJECTED_BY_TARGET, result, message, help).cause(cause);
        }
        None => reporter.skip(INVALID_TODAY),
    }
    true
}

pub(crate) fn check_batch(cx: &Context<'_>, reporter: &mut Reporter<'_>) {
    if reporter.message.context().in_batch
        && cx.envelope.jsonrpc.is_some()
        && let Some(cause) = find_cause(cx, Kind::BatchingRemoved, "JSONRPCMessage")
    {
        let message = format!("{} has no batches", cx.target_schema().label());
        reporter
            .report(&REJECTED_BY_TARGET, cx.envelope.root, message, "send this message on its own")
            .cause(cause);
    }
}

/// The change of this kind at `place`, from a revision that has the message.
fn find_cause(cx: &Context<'_>, kind: Kind, place: &str) -> Option<Cause> {
    cx.sources().find_map(|source| {
        let changes = cx.target.changes_from(source);
        let mut of_kind = changes.all.iter().filter(|change| change.kind == kind);
        of_kind
            .find(|change| change.places.iter().any(|it| it.name == place))
            .map(causes::of_change)
    })
}
