//! Ids, and how responses match requests.

use mcplumb_scan::json::{Json, Kind};
use mcplumb_schema::{MethodKind, Revision};

use super::{HANDSHAKE, INITIALIZE, INITIALIZE_RESULT, INITIALIZED, LIST_TOOLS, PING, PONG};
use crate::envelope::{Envelope, INVALID_REQUEST, PARSE_ERROR, is_spelled_as_float};
use crate::fault::{Faults, kind_name};
use crate::{Example, Rule, Severity};

const REQUESTS: &str = r#"every revision, basic, "Requests""#;
const RESPONSES: &str = r#"every revision, basic, "Responses""#;
const NOTIFICATIONS: &str = r#"every revision, basic, "Notifications""#;

pub(crate) static INVALID_ID: Rule = Rule {
    name: "invalid-id",
    severity: Severity::Error,
    what: "A request or response has no id, or one that is not a string or an integer; or a \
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

pub(crate) static RETYPED_ID: Rule = Rule {
    name: "retyped-id",
    severity: Severity::Error,
    what: "A response turns its request's id from a string into a number, or back. Echoing `2` as \
           `2.0` is a warning.",
    why: "The requester looks the id up as it sent it, finds nothing and waits until it times out.",
    clause: RESPONSES,
    example: Some(Example {
        setup: &[PING],
        bad: r#"{"jsonrpc":"2.0","id":"1","result":{}}"#,
        good: PONG,
    }),
};

pub(crate) static REUSED_REQUEST_ID: Rule = Rule {
    name: "reused-request-id",
    severity: Severity::Error,
    what: "A side uses an id again within a session or, from 2026-07-28 on, while it is in flight.",
    why: "A response may then be taken for the answer to the other request.",
    clause: REQUESTS,
    example: Some(Example {
        setup: &[INITIALIZE, INITIALIZE_RESULT, INITIALIZED, LIST_TOOLS],
        bad: r#"{"jsonrpc":"2.0","id":1,"method":"prompts/list"}"#,
        good: r#"{"jsonrpc":"2.0","id":2,"method":"prompts/list"}"#,
    }),
};

pub(crate) static REPLY_TO_NOTIFICATION: Rule = Rule {
    name: "reply-to-notification",
    severity: Severity::Error,
    what: "A notification gets a response.",
    why: "Nothing waits for it, and clients report it as an invalid message. A receiver ignores a \
          notification that it does not know.",
    clause: NOTIFICATIONS,
    example: Some(Example {
        setup: HANDSHAKE,
        bad: r#"{"jsonrpc":"2.0","id":null,"error":{"code":-32601,"message":"Method not found"}}"#,
        good: LIST_TOOLS,
    }),
};

pub(crate) static SECOND_REPLY: Rule = Rule {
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

pub(crate) static REPLY_TO_UNKNOWN_REQUEST: Rule = Rule {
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

/// `kind` is absent for a method that the protocol does not define.
pub(crate) fn check_call<'a>(
    call: &Envelope<'a>,
    kind: Option<MethodKind>,
    faults: &mut Faults<'a>,
) {
    match (call.id, kind) {
        (Some(id), Some(MethodKind::Notification)) => {
            faults.report(&INVALID_ID, id, "a notification may not have an `id`", "remove it");
        }
        (Some(id), _) => check_type(id, faults),
        (None, Some(MethodKind::Request)) if call.jsonrpc.is_some() => {
            let help = "add one: without it, this is a notification and gets no answer";
            faults.report(&INVALID_ID, call.root, "this request lacks an `id`", help);
        }
        _ => {}
    }
}

pub(crate) fn check_type<'a>(id: Json<'a>, faults: &mut Faults<'a>) {
    let found = match id.kind() {
        Kind::String => return,
        Kind::Number if !is_spelled_as_float(id) => return,
        Kind::Number if id.as_f64().is_some_and(|number| number.fract() == 0.0) => return,
        Kind::Number => "a fraction",
        _ => kind_name(id),
    };
    let message = format!("an `id` must be a string or an integer, not {found}");
    faults.report(&INVALID_ID, id, message, "number the requests from 1");
}

/// Checks a response whose id is null or absent.
pub(crate) fn check_anonymous<'a>(
    response: &Envelope<'a>,
    revision: Option<Revision>,
    follows_notification: bool,
    faults: &mut Faults<'a>,
) {
    let at = response.id.unwrap_or(response.root);
    let code = response.error_code();
    // A transport refuses a message before it is read, with a code of the implementation's own.
    let was_unread = matches!(code, Some(PARSE_ERROR | -32099..=-32000));
    let may_omit = revision.is_none_or(|revision| revision >= Revision::V2025_11_25);
    if follows_notification && !was_unread {
        let help = "send nothing, even if the notification is unknown";
        faults.report(&REPLY_TO_NOTIFICATION, at, "this answers a notification", help);
    } else if was_unread || code == Some(INVALID_REQUEST) {
        if response.id.is_some() && revision.is_some() && may_omit {
            let help = "leave `id` out when the request could not be read";
            faults.report(&INVALID_ID, at, "an `id` may not be null", help).soften(true);
        }
    } else if response.id.is_some() || code.is_none() || !may_omit {
        // On its own, an example may show a failure that came before the request was read.
        let may_be_unread = code.is_some() && faults.is_illustration();
        let (message, help) = ("this response names no request", "echo the request's `id`");
        faults.report(&INVALID_ID, at, message, help).soften(may_be_unread);
    }
}

pub(crate) fn check_echo<'a>(
    id: Json<'a>,
    was_string: bool,
    was_float: bool,
    faults: &mut Faults<'a>,
) {
    let help = "echo the id exactly as it came";
    if (id.kind() == Kind::String) != was_string {
        let was = if was_string { "a string" } else { "a number" };
        let message = format!("the request's id was {was}, and this is {}", kind_name(id));
        faults.report(&RETYPED_ID, id, message, help);
    } else if is_spelled_as_float(id) && !was_float {
        let message = "the request's id was an integer, and some peers read this as a float";
        faults.report(&RETYPED_ID, id, message, help).soften(true);
    }
}

pub(crate) fn report_reuse<'a>(id: Json<'a>, faults: &mut Faults<'a>) {
    let message = "an earlier request from this side has the same id";
    faults.report(&REUSED_REQUEST_ID, id, message, "give each request a new id");
}

pub(crate) fn report_second_reply<'a>(id: Json<'a>, is_proven: bool, faults: &mut Faults<'a>) {
    let help = "send one response; report progress with `notifications/progress`";
    let message = "the request with this id has been answered already";
    faults.report(&SECOND_REPLY, id, message, help).soften(!is_proven);
}

pub(crate) fn report_unknown_request<'a>(
    id: Json<'a>,
    follows_notification: bool,
    faults: &mut Faults<'a>,
) {
    let help = if follows_notification {
        "do not answer notifications"
    } else {
        "echo the request's `id`"
    };
    faults.report(&REPLY_TO_UNKNOWN_REQUEST, id, "no request has this id", help);
}
