//! What only the specification's prose says about moving between revisions.

use mcplumb_lint::diagnostic::{MessageFix, Reporter};
use mcplumb_lint::subject::Subject;
use mcplumb_lint::{Cause, edit};
use mcplumb_schema::{CodeStatus, Revision, meta, method};

use crate::context::Context;
use crate::rule::REJECTED_BY_TARGET;

const RESOURCE_NOT_FOUND: i64 = -32002;

pub(crate) fn check(cx: &Context<'_>, reporter: &mut Reporter<'_>) {
    match (cx.target_profile().has_handshake, cx.info.subject) {
        (false, Subject::Error(_)) => check_error_code(cx, reporter),
        (false, Subject::Call(method)) => check_opt_in(cx, &method.name, reporter),
        (true, Subject::Call(_)) => check_handshake(cx, reporter),
        _ => None,
    };
}

fn check_error_code(cx: &Context<'_>, reporter: &mut Reporter<'_>) -> Option<()> {
    let (token, code) = (cx.envelope.error?.get("code")?, cx.envelope.error_code()?);
    let errors = &cx.target_profile().errors;
    let help = match errors.status(code) {
        _ if cx.target.schema.error_response(code).is_some() => return None,
        CodeStatus::Retired { replacement } => replacement,
        CodeStatus::Forbidden => "choose a code outside -32768 to -32000",
        _ => return None,
    };
    let is_not_found = code == RESOURCE_NOT_FOUND && means_not_found(cx);
    let help = match code {
        RESOURCE_NOT_FOUND if !is_not_found => {
            "use -32602 if a resource was not found, and otherwise a code outside -32768 to -32000"
        }
        _ => help,
    };
    let successor = is_not_found.then_some(errors.resource_not_found);
    let change =
        successor.map_or("code no longer allowed".to_owned(), |code| format!("now {code}"));
    let cause = Cause {
        id: format!("error-code-retired:{code}"),
        message: format!("error {code}: {change}"),
    };
    let fix = successor.map(|code| {
        MessageFix::safe("change it to -32602", vec![edit::replace(token, code.to_string())])
    });
    let message =
        format!("the code {code} is reserved, and has no meaning in {}", cx.target.schema.revision);
    reporter.report(&REJECTED_BY_TARGET, token, message, help).cause(cause).fix(fix);
    None
}

/// Servers also use -32002 for errors of their own, and other protocols have it too.
fn means_not_found(cx: &Context<'_>) -> bool {
    const OTHER_MEANINGS: [&str; 4] = ["not initiali", "rate limit", "rate-limit", "too many"];
    let text = cx.envelope.error.and_then(|error| error.get("message")?.as_str());
    let text = text.unwrap_or_default().to_lowercase();
    matches!(
        cx.info.method(),
        Some(method::READ_RESOURCE | method::SUBSCRIBE | method::UNSUBSCRIBE)
    ) && !OTHER_MEANINGS.iter().any(|meaning| text.contains(meaning))
}

/// A session with a handshake has asked for no notification in the way that the target needs.
fn check_opt_in(cx: &Context<'_>, name: &str, reporter: &mut Reporter<'_>) -> Option<()> {
    let profile = cx.target_profile();
    let at = cx.envelope.method.filter(|_| cx.info.handshake.is_some())?;
    let (message, help) = if name == method::LOG_MESSAGE {
        let key = profile.meta.log_opt_in.as_ref()?;
        (
            "no request has asked for log messages",
            format!("log only for requests that have `{key}`"),
        )
    } else {
        let (_, kind) = profile.subscriptions().find(|(each, _)| *each == name)?;
        let help =
            format!("send it only where `{kind}` was asked for, with `{}`", meta::SUBSCRIPTION_ID);
        ("this notification names no subscription", help)
    };
    let cause = Cause {
        id: format!("opt-in-required:{name}"),
        message: format!("`{name}`: now sent only to a client that asked for it"),
    };
    reporter.report(&REJECTED_BY_TARGET, at, message, help).cause(cause);
    None
}

/// The target ignores a request's own version, but expects a session to have been opened.
fn check_handshake(cx: &Context<'_>, reporter: &mut Reporter<'_>) -> Option<()> {
    let version = cx.envelope.meta(meta::PROTOCOL_VERSION)?;
    Revision::named(&version.as_str()?).filter(|stated| !stated.profile().has_handshake)?;
    let message = format!(
        "{} takes the version from a handshake, not from `_meta`",
        cx.target_schema().label()
    );
    let help = "open the session with `initialize`, and remove this";
    let cause = Cause {
        id: "handshake-required".to_owned(),
        message: "`initialize`: opens every session".to_owned(),
    };
    reporter.report(&REJECTED_BY_TARGET, version, message, help).cause(cause).warning();
    None
}
