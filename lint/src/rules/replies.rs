//! Responses for which no request is waiting.

use mcplumb_schema::Side;

use super::examples::{INITIALIZE, INITIALIZE_RESULT, INITIALIZED, PING, PONG};
use crate::context::{RuleState, SessionContext};
use crate::envelope::Id;
use crate::registry::Registry;
use crate::rule::{Example, Rule, Severity};
use crate::session::Event;

const RESPONSES: &str = r#"every revision, basic, "Responses""#;

static SECOND_REPLY: Rule = Rule {
    name: "second-reply",
    severity: Severity::Error,
    what: "A request is answered twice. This is a warning where the file lacks the session's start, \
           or a log names no direction.",
    why: "The first response ends the request, so the second is lost or ends the session.",
    clause: RESPONSES,
    example: Some(Example {
        setup: &[INITIALIZE, INITIALIZE_RESULT, INITIALIZED, PING],
        bad: concat!(
            r#"{"jsonrpc":"2.0","id":1,"result":{}}"#,
            "\n",
            r#"{"jsonrpc":"2.0","id":1,"result":{}}"#
        ),
        good: PONG,
    }),
};

static REPLY_TO_UNKNOWN_REQUEST: Rule = Rule {
    name: "reply-to-unknown-request",
    severity: Severity::Error,
    what: "A response has an id that no request had, in a file that shows both sides from the start.",
    why: "The real request is never answered.",
    clause: RESPONSES,
    example: Some(Example {
        setup: &[INITIALIZE, INITIALIZE_RESULT, INITIALIZED, PING],
        bad: r#"{"jsonrpc":"2.0","id":7,"result":{}}"#,
        good: PONG,
    }),
};

pub(super) fn register(registry: &mut Registry) {
    registry.rules(&[&SECOND_REPLY, &REPLY_TO_UNKNOWN_REQUEST]).on_unusual_event(check);
}

fn check(event: &Event<'_>, _: &mut RuleState<'_>, cx: &mut SessionContext<'_, '_>) {
    let Event::UnmatchedResponse { method, follows_notification, .. } = *event else { return };
    let (view, session) = (cx.view, cx.view.session);
    let Some((token, id)) = cx.envelope.id.and_then(|token| Some((token, Id::of(token)?))) else {
        return;
    };
    if !session.is_unbroken() || !(session.is_proven() || session.has_anyone_used(id)) {
        return;
    }
    // Each side has its own ids, so a request of the responder does not count.
    let senders = method.and_then(|name| cx.services.schemas.method(name, view.revision));
    let by_shape =
        senders.and_then(|it| if let [only] = it.senders[..] { Some(only) } else { None });
    let was_used = match view.labelled_sender.map(Side::other).or(by_shape) {
        Some(requester) => session.has_used(id, Some(requester)) || session.has_used(id, None),
        None => session.has_anyone_used(id),
    };
    let first = was_used.then(|| view.history.find(session.key, id));
    let is_pending = || view.pending.with_id(id).any(|request| request.id == id);
    if let Some(first) = first.filter(|first| first.is_some() || !is_pending()) {
        // Two layers of one program may each log a response.
        let context = cx.message.context();
        let may_be_copy = context.is_logged && context.direction.is_none();
        let help = "send one response; report progress with `notifications/progress`";
        cx.report(&SECOND_REPLY, token, "the request with this id has already been answered", help)
            .warning_if(!session.is_proven() || may_be_copy)
            .related(first.map(|exchange| exchange.response), "the first response");
    } else if session.is_proven() && !cx.skip_if_untimed() {
        let help = if follows_notification {
            "do not answer notifications"
        } else {
            "echo the request's `id`"
        };
        cx.report(&REPLY_TO_UNKNOWN_REQUEST, token, "no request has this id", help);
    }
}
