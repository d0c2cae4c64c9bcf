//! The ids of requests, and how responses echo them.

use mcplumb_scan::json::{Json, Kind};
use mcplumb_schema::{MethodKind, code};

use super::examples::{INITIALIZE, INITIALIZE_RESULT, INITIALIZED, LIST_TOOLS, PING, PONG};
use crate::context::{RuleState, SessionContext};
use crate::envelope::is_spelled_as_float;
use crate::registry::Registry;
use crate::rule::{Example, Rule, Severity};
use crate::session::{Event, Handshake, Request};
use crate::wording::kind_name;

static INVALID_ID: Rule = Rule {
    name: "invalid-id",
    severity: Severity::Error,
    what: "A request or response has no id or one that is not a string or an integer, or a \
           notification has one.",
    why: "The id is all that ties a response to its request. An error about a request that could \
          not be read is exempt, but from 2025-11-25 on it should omit the id, not send null.",
    clause: r#"every revision, basic, "Requests" and "Notifications""#,
    example: Some(Example {
        setup: &[],
        bad: r#"{"jsonrpc":"2.0","id":null,"method":"tools/list"}"#,
        good: LIST_TOOLS,
    }),
};

static RETYPED_ID: Rule = Rule {
    name: "retyped-id",
    severity: Severity::Error,
    what: "A response turns its request's id from a string into a number, or back. Echoing `2` as \
           `2.0` is a warning.",
    why: "The requester looks the id up as it sent it, finds nothing and waits until it times out.",
    clause: r#"every revision, basic, "Responses""#,
    example: Some(Example {
        setup: &[PING],
        bad: r#"{"jsonrpc":"2.0","id":"1","result":{}}"#,
        good: PONG,
    }),
};

static REUSED_REQUEST_ID: Rule = Rule {
    name: "reused-request-id",
    severity: Severity::Error,
    what: "A side uses an id again within a session or, from 2026-07-28 on, while it is in flight.",
    why: "A response may then be taken for the answer to the other request.",
    clause: r#"every revision, basic, "Requests""#,
    example: Some(Example {
        setup: &[INITIALIZE, INITIALIZE_RESULT, INITIALIZED, LIST_TOOLS],
        bad: r#"{"jsonrpc":"2.0","id":1,"method":"prompts/list"}"#,
        good: r#"{"jsonrpc":"2.0","id":2,"method":"prompts/list"}"#,
    }),
};

static REPLY_TO_NOTIFICATION: Rule = Rule {
    name: "reply-to-notification",
    severity: Severity::Error,
    what: "A notification gets a response.",
    why: "Nothing waits for it, and clients report it as an invalid message. A receiver ignores a \
          notification that it does not know.",
    clause: r#"every revision, basic, "Notifications""#,
    example: Some(Example {
        setup: &[INITIALIZE, INITIALIZE_RESULT, INITIALIZED],
        bad: r#"{"jsonrpc":"2.0","id":null,"error":{"code":-32601,"message":"Method not found"}}"#,
        good: LIST_TOOLS,
    }),
};

pub(super) fn register(registry: &mut Registry) {
    registry
        .rules(&[&INVALID_ID, &RETYPED_ID, &REUSED_REQUEST_ID, &REPLY_TO_NOTIFICATION])
        .on_any_event(check);
}

fn check(event: &Event<'_>, _: &mut RuleState<'_>, cx: &mut SessionContext<'_, '_>) {
    match (*event, cx.envelope.id) {
        (Event::Request(request), Some(id)) => {
            check_call(request.method.map(|method| method.kind), cx);
            check_reuse(request, id, cx);
        }
        (Event::Notification { method, .. }, _) => check_call(method.map(|method| method.kind), cx),
        (Event::Response { request, .. }, Some(id)) => check_echo(request, id, cx),
        (Event::UnmatchedResponse { .. }, Some(id)) if id.kind() != Kind::Null => {
            check_type(id, cx)
        }
        (Event::UnmatchedResponse { follows_notification, .. }, _) => {
            check_anonymous(follows_notification, cx)
        }
        _ => {}
    }
}

/// `kind` is absent for a method that the protocol does not define.
fn check_call(kind: Option<MethodKind>, cx: &mut SessionContext<'_, '_>) {
    let call = cx.envelope;
    match (call.id, kind) {
        (Some(id), Some(MethodKind::Notification)) => {
            cx.report(&INVALID_ID, id, "a notification may not have an `id`", "remove it");
        }
        (Some(id), _) => check_type(id, cx),
        (None, Some(MethodKind::Request)) if call.jsonrpc.is_some() => {
            let help = "add one: without it, this is a notification and gets no answer";
            cx.report(&INVALID_ID, call.root, "this request lacks an `id`", help);
        }
        _ => {}
    }
}

fn check_type(id: Json<'_>, cx: &mut SessionContext<'_, '_>) {
    let found = match id.kind() {
        Kind::String => return,
        Kind::Number if !is_spelled_as_float(id) => return,
        Kind::Number if id.as_f64().is_some_and(|number| number.fract() == 0.0) => return,
        Kind::Number => "a fraction",
        _ => kind_name(id),
    };
    let message = format!("an `id` must be a string or an integer, not {found}");
    cx.report(&INVALID_ID, id, message, "number the requests from 1");
}

fn check_reuse(request: &Request<'_>, id: Json<'_>, cx: &mut SessionContext<'_, '_>) {
    let (view, session) = (cx.view, cx.view.session);
    if !session.has_used(request.id, request.sender)
        || request.sender.is_none()
        || !session.is_exclusive()
        || view.pending.with_id(request.id).any(|earlier| earlier.is_refused)
    {
        return;
    }
    let identity =
        |of: &Request<'_>| (of.id, of.sender, of.session, of.generation, of.is_cancelled);
    let in_flight =
        view.pending.with_id(request.id).rfind(|other| identity(other) == identity(request));
    // Without a handshake there is no session, so an id is free again once its request has ended.
    if in_flight.is_some() || session.handshake == Handshake::Confirmed {
        let answered = || Some(view.history.find(session.key, request.id)?.request);
        let message = "an earlier request from this side has the same id";
        cx.report(&REUSED_REQUEST_ID, id, message, "give each request a new id")
            .related(in_flight.map(|first| first.mark).or_else(answered), "first used here");
    }
}

fn check_echo(request: &Request<'_>, id: Json<'_>, cx: &mut SessionContext<'_, '_>) {
    let help = "echo the id exactly as it came";
    if (id.kind() == Kind::String) != request.id.is_string {
        let was = if request.id.is_string { "a string" } else { "a number" };
        let message = format!("the request's id was {was}, and this is {}", kind_name(id));
        cx.report(&RETYPED_ID, id, message, help);
    } else if is_spelled_as_float(id) && !request.id_is_float {
        let message = "the request's id was an integer, and some peers read this as a float";
        cx.report(&RETYPED_ID, id, message, help).warning();
    }
}

/// Checks a response whose id is null or absent.
fn check_anonymous(follows_notification: bool, cx: &mut SessionContext<'_, '_>) {
    let (response, revision) = (cx.envelope, cx.view.revision);
    if response.result.or(response.error).is_none() {
        return;
    }
    let (at, code) = (response.id.unwrap_or(response.root), response.error_code());
    // A transport refuses a message before it is read, with a code of the implementation's own.
    let was_unread = matches!(code, Some(code::PARSE_ERROR | -32099..=-32000));
    let may_omit = revision.is_none_or(|revision| revision.profile().errors.may_omit_id);
    if follows_notification && !was_unread {
        let help = "send nothing, even if the notification is unknown";
        cx.report(&REPLY_TO_NOTIFICATION, at, "this answers a notification", help);
    } else if was_unread || code == Some(code::INVALID_REQUEST) {
        if response.id.is_some() && revision.is_some() && may_omit {
            let help = "leave `id` out when the request could not be read";
            cx.report(&INVALID_ID, at, "an `id` may not be null", help).warning();
        }
    } else if response.id.is_some() || code.is_none() || !may_omit {
        // On its own, an example may show a failure that came before the request was read.
        let may_be_unread = code.is_some() && cx.is_illustration();
        let (message, help) = ("this response names no request", "echo the request's `id`");
        cx.report(&INVALID_ID, at, message, help).warning_if(may_be_unread);
    }
}
