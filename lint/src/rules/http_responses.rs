//! The status and the content type of an HTTP response.

use mcplumb_scan::{BodyKind, Head};

use super::examples::{HTTP_PONG, POST_PING, entry, post, response};
use crate::context::HttpContext;
use crate::diagnostic::Site;
use crate::registry::Registry;
use crate::rule::{Example, Rule, Severity};
use crate::session::http::{LAST_EVENT_ID, SESSION_ID, shows_all_headers};

const JSON: &str = "application/json";
const EVENT_STREAM: &str = "text/event-stream";
const SENDING: &str = r#"from 2025-03-26, basic/transports, "Sending Messages""#;

static WRONG_NOTIFICATION_STATUS: Rule = Rule {
    name: "wrong-notification-status",
    severity: Severity::Error,
    what: "A server accepts a notification or a response with anything but HTTP 202 and no body.",
    why: "Clients take any other success for the start of an answer, and fail to parse it.",
    clause: SENDING,
    example: Some(Example {
        setup: &[post!(1, "", r#"{"jsonrpc":"2.0","method":"notifications/initialized"}"#)],
        bad: response!(1, 200),
        good: response!(1, 202),
    }),
};

static WRONG_CONTENT_TYPE: Rule = Rule {
    name: "wrong-content-type",
    severity: Severity::Error,
    what: "The HTTP response to a request is not labeled as JSON or as an event stream, or its body \
           is not what its `Content-Type` says.",
    why: "Clients choose their parser by that header, and fail or time out with the wrong one.",
    clause: SENDING,
    example: Some(Example {
        setup: &[POST_PING],
        bad: entry!(
            "server",
            1,
            r#""http":{"status":200,"headers":{"content-type":"application/json"},"body":"events"}"#
        ),
        good: HTTP_PONG,
    }),
};

static WRONG_GET_RESPONSE: Rule = Rule {
    name: "wrong-get-response",
    severity: Severity::Error,
    what: "A GET for an event stream gets neither one nor HTTP 405. For a server that has only \
           2026-07-28, anything but 405 for GET or DELETE is a warning.",
    why: "405 tells a client that there is no stream. It takes anything else for a failure, and \
          may reconnect without end.",
    clause: r#"up to 2025-11-25, basic/transports, "Listening for Messages from the Server"; 2026-07-28, basic/transports/streamable-http, "Backward Compatibility""#,
    example: Some(Example {
        setup: &[
            POST_PING,
            HTTP_PONG,
            entry!(
                "client",
                2,
                r#""http":{"method":"GET","url":"http://localhost:3000","headers":{"accept":"text/event-stream"}}"#
            ),
        ],
        bad: response!(2, 404),
        good: response!(2, 405),
    }),
};

pub(super) fn register(registry: &mut Registry) {
    registry.rules(&[&WRONG_NOTIFICATION_STATUS]).on_http_response(check_notification);
    registry.rules(&[&WRONG_CONTENT_TYPE]).on_http_response(check_content_type);
    registry.rules(&[&WRONG_GET_RESPONSE]).on_http_response(check_get);
}

fn check_notification(head: Head<'_>, cx: &mut HttpContext<'_, '_>) {
    let exchange = cx.exchange;
    if exchange.sent == 0 || exchange.call.is_some() || !exchange.is_success() {
        return;
    }
    let message = match (head.status(), head.body()) {
        (Some(202), None | Some(BodyKind::Empty)) => return,
        (Some(202), _) => "HTTP 202 for a notification or a response must have no body".to_owned(),
        _ => format!(
            "a notification or a response was accepted with {}, not 202",
            exchange.status_text()
        ),
    };
    let help = "answer with 202 Accepted and an empty body";
    cx.report(&WRONG_NOTIFICATION_STATUS, Site::Text(head.place()), message, help);
}

fn check_content_type(head: Head<'_>, cx: &mut HttpContext<'_, '_>) {
    let exchange = cx.exchange;
    let is_answer = exchange.call.is_some() || exchange.verb.is_empty();
    if !is_answer || !exchange.is_success() {
        return;
    }
    let (label, body) = (media_type(head), head.body());
    let message = match (label.as_deref(), body) {
        _ if matches!(head.status(), Some(202 | 204)) => {
            // HTTP+SSE answers every request like this, and its clients accept no stream here.
            if !exchange.header("accept").is_some_and(|it| it.contains(EVENT_STREAM)) {
                return;
            }
            format!(
                "a request got {}, and not an answer with a `Content-Type`",
                exchange.status_text()
            )
        }
        (Some(JSON), None | Some(BodyKind::Json)) => return,
        (Some(EVENT_STREAM), None | Some(BodyKind::Events | BodyKind::Empty)) => return,
        (Some(label @ (JSON | EVENT_STREAM)), Some(body)) => {
            format!("the `Content-Type` is `{label}`, but the body is {}", describe(body))
        }
        (Some(label), _) => format!("the `Content-Type` of an answer may not be `{label}`"),
        (None, _) if exchange.call.is_some() && shows_all_headers(head) => {
            "the answer has no `Content-Type`".to_owned()
        }
        (None, _) => return,
    };
    let place = head.header("content-type").map_or(head.place(), |header| header.place());
    let help = "send one JSON object as `application/json`, or events as `text/event-stream`";
    cx.report(&WRONG_CONTENT_TYPE, Site::Text(place), message, help);
}

fn check_get(head: Head<'_>, cx: &mut HttpContext<'_, '_>) {
    let (exchange, site) = (cx.exchange, || Site::Text(head.place()));
    let (verb, status) = (&*exchange.verb, exchange.status_text());
    if !matches!(verb, "GET" | "DELETE") || head.status() == Some(405) || exchange.is_intercepted()
    {
        return;
    }
    // Only the probe knows that a server has no earlier revision, in which these have a meaning.
    if exchange.is_stateless() && exchange.is_check {
        let message = format!("{verb} got {status}, not 405, from a server without sessions");
        cx.report(&WRONG_GET_RESPONSE, site(), message, "answer GET and DELETE with 405").warning();
        return;
    }
    let wants_stream = exchange.header("accept").is_some_and(|it| it.contains(EVENT_STREAM));
    if verb != "GET" || !wants_stream || exchange.is_stateless() {
        return;
    }
    let has_session = exchange.header(SESSION_ID).is_some();
    let message = match (head.status(), media_type(head).as_deref()) {
        (Some(200..=299), Some(EVENT_STREAM)) => return,
        (Some(200..=299), None) if !shows_all_headers(head) => return,
        (Some(200..=299), _) => format!("GET got {status} without an event stream, and not 405"),
        // The session may have ended or be missing, its stream may be open, or an event be gone.
        (Some(400 | 404 | 409), _) if has_session && !exchange.is_check => return,
        (Some(400), _) if cx.endpoint.has_sessions && !has_session => return,
        _ if exchange.header(LAST_EVENT_ID).is_some() => return,
        _ => format!("GET got {status}, and neither an event stream nor 405"),
    };
    cx.report(
        &WRONG_GET_RESPONSE,
        site(),
        message,
        "answer with 405 if the server offers no stream",
    );
}

/// The `Content-Type` in lower case, without its parameters.
fn media_type(head: Head<'_>) -> Option<String> {
    let media_type = head.header("content-type")?.value().split(';').next()?.trim();
    (!media_type.is_empty()).then(|| media_type.to_ascii_lowercase())
}

fn describe(body: BodyKind) -> &'static str {
    match body {
        BodyKind::Empty => "empty",
        BodyKind::Json => "plain JSON",
        BodyKind::Events => "an event stream",
        BodyKind::Other => "something else",
    }
}
