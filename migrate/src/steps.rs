//! The mechanical steps, which `--write` applies.

use mcplumb_lint::diagnostic::MessageFix;
use mcplumb_lint::edit;
use mcplumb_lint::fit::Fit;
use mcplumb_lint::location::COMPLETION_VALUES;
use mcplumb_lint::validate::{Mismatch, Problem, Role};
use mcplumb_scan::Message;
use mcplumb_scan::json::{Json, Kind};

use crate::context::Context;
use crate::request_meta;

pub(crate) fn for_mismatch(
    cx: &Context<'_>,
    message: Message<'_>,
    mismatch: &Mismatch<'_>,
    fit: &Fit<'_>,
) -> Option<MessageFix> {
    match mismatch.problem {
        Problem::Missing(property) => supply(cx, message, mismatch.at, &property.name),
        Problem::WrongType(_) => plain_completion(mismatch.at, fit),
        _ => None,
    }
}

fn supply(
    cx: &Context<'_>,
    message: Message<'_>,
    object: Json<'_>,
    name: &str,
) -> Option<MessageFix> {
    if cx.target_profile().has_handshake {
        return None;
    }
    let envelope = &cx.envelope;
    let is = |known: Option<Json<'_>>| known.is_some_and(|it| it.same(object));
    let is_result = is(envelope.result_or_bare().or(Some(envelope.root)));
    let is_request = is(Some(envelope.root)) || is(envelope.params) || is(envelope.param("_meta"));
    let fix = is_result.then(|| for_result(message, object, name)).flatten();
    fix.or_else(|| is_request.then(|| request_meta::supply(cx, message, object, name))?)
}

/// Adds the member `name` to a result, if it has a value that changes nothing.
pub(crate) fn for_result(message: Message<'_>, result: Json<'_>, name: &str) -> Option<MessageFix> {
    let (value, title) = match name {
        "resultType" => (r#""complete""#, r#"set it to "complete""#),
        "ttlMs" => ("0", "set it to 0, so that nothing is cached"),
        "cacheScope" => (r#""private""#, r#"set it to "private""#),
        _ => return None,
    };
    let edits = edit::add_members(message.text(), result, &[(name, value.to_owned())])?;
    Some(MessageFix::safe(title, edits))
}

fn plain_completion(rich: Json<'_>, Fit { schema, walk }: &Fit<'_>) -> Option<MessageFix> {
    let value = rich.get("value").filter(|value| value.kind() == Kind::String)?;
    let mut is_item = false;
    for anchor in COMPLETION_VALUES.anchors(&schema.schema) {
        let is_holder =
            |role: &Role<'_>| matches!(role, Role::Definition(id) if *id == anchor.definition);
        for (_, holder) in walk.roles.iter().filter(|(role, _)| is_holder(role)) {
            anchor.visit(*holder, &mut |values| is_item |= values.items().any(|it| it.same(rich)));
        }
    }
    let title = "keep the value, and drop its title and description";
    is_item.then(|| MessageFix::lossy(title, vec![edit::replace(rich, value.raw())]))
}
