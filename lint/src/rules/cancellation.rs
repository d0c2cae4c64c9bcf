//! Who may cancel which request.

use mcplumb_schema::{Side, method};

use super::examples::{INITIALIZE, INITIALIZE_RESULT, INITIALIZED, PING};
use crate::context::SessionContext;
use crate::envelope::Id;
use crate::registry::Registry;
use crate::rule::{Example, Rule, Severity};
use crate::session::{Era, Event, Handshake};

static INVALID_CANCELLATION: Rule = Rule {
    name: "invalid-cancellation",
    severity: Severity::Error,
    what: "A cancellation names `initialize`, an id that no request had, or a request of the other \
           side. From 2026-07-28 on, a server may cancel only `subscriptions/listen`.",
    why: "The request that was meant runs on. Cancelling one that has just ended is fine. Using \
          this notification in place of `tasks/cancel` is a warning.",
    clause: r#"every revision, cancellation, "Behavior Requirements""#,
    example: Some(Example {
        setup: &[INITIALIZE, INITIALIZE_RESULT, INITIALIZED, PING],
        bad: r#"{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":9}}"#,
        good: r#"{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":1}}"#,
    }),
};

pub(super) fn register(registry: &mut Registry) {
    registry.rules(&[&INVALID_CANCELLATION]).on_events(&[method::CANCELLED], |event, _, cx| {
        if let Event::Notification { .. } = event {
            check(cx);
        }
    });
}

fn check(cx: &mut SessionContext<'_, '_>) -> Option<()> {
    let token = cx.envelope.param("requestId")?;
    let (id, session, sender) = (Id::of(token)?, cx.view.session, cx.view.labelled_sender);
    let pending: Vec<_> =
        cx.view.pending.with_id(id).filter(|it| it.id == id && it.session == session.key).collect();
    let only = if let [only] = pending[..] { Some(only) } else { None };
    let is_stateless_server = session.era == Era::Stateless && sender == Some(Side::Server);
    let is_foreign = |side: Side| !session.has_used(id, Some(side)) && !session.has_used(id, None);

    let (message, help, is_warning) = if session.handshake == Handshake::Offered
        && only.is_some_and(|it| it.name() == method::INITIALIZE)
    {
        ("`initialize` may not be cancelled", "close the connection instead", false)
    } else if !session.is_proven() || pending.is_empty() && cx.skip_if_untimed() {
        return None;
    } else if !session.has_anyone_used(id) {
        ("no request has this id", "give the id exactly as the request had it", false)
    } else if is_stateless_server {
        // A request that is no longer pending may be a subscription that has just been closed.
        if pending.is_empty() || pending.iter().any(|it| it.name() == method::LISTEN) {
            return None;
        }
        (
            "a server may cancel only `subscriptions/listen`",
            "answer the request with an error instead",
            false,
        )
    } else if sender.is_some_and(is_foreign) {
        (
            "only the sender of a request may cancel it",
            "answer the request with an error instead",
            false,
        )
    } else if only.is_some_and(|it| it.wants_task) {
        ("this request asked for a task", "use `tasks/cancel` once the task has been created", true)
    } else {
        return None;
    };
    cx.report(&INVALID_CANCELLATION, token, message, help)
        .warning_if(is_warning)
        .related(only.map(|request| request.mark), "the request");
    None
}
