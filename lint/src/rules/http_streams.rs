//! What may travel on which HTTP stream.

use mcplumb_scan::Message;

use super::examples::{POST_PING, entry, post};
use crate::context::HttpContext;
use crate::diagnostic::Site;
use crate::envelope::{Envelope, Id, hash};
use crate::recent::Recent;
use crate::registry::Registry;
use crate::rule::{Example, Rule, Severity};
use crate::session::http::{HttpEvent, LAST_EVENT_ID, SESSION_ID};
use crate::type_map::State;

macro_rules! stream {
    ($exchange:literal) => {
        entry!("server", $exchange, r#""http":{"status":200,"headers":{"content-type":"text/event-stream"},"body":"events"}"#)
    };
}

static RESPONSE_ON_WRONG_STREAM: Rule = Rule {
    name: "response-on-wrong-stream",
    severity: Severity::Error,
    what: "A response arrives on a GET stream that resumes nothing, or on the stream of another \
           request.",
    why: "A client looks for the response on the stream of its request, and waits there in vain.",
    clause: r#"2025-03-26 to 2025-11-25, basic/transports, "Listening for Messages from the Server""#,
    example: Some(Example {
        setup: &[
            POST_PING,
            stream!(1),
            entry!(
                "client",
                2,
                r#""http":{"method":"GET","url":"http://localhost:3000","headers":{"accept":"text/event-stream"}}"#
            ),
            stream!(2),
        ],
        bad: entry!("server", 2, r#""message":{"jsonrpc":"2.0","id":1,"result":{}}"#),
        good: entry!("server", 1, r#""message":{"jsonrpc":"2.0","id":1,"result":{}}"#),
    }),
};

static REUSED_EVENT_ID: Rule = Rule {
    name: "reused-event-id",
    severity: Severity::Error,
    what: "Two different messages in one session have the same server-sent event id.",
    why: "A client resumes a stream by its last event id, and would miss messages or get another \
          stream's.",
    clause: r#"2025-03-26 to 2025-11-25, basic/transports, "Resumability and Redelivery""#,
    example: Some(Example {
        setup: &[
            post!(
                1,
                r#","mcp-session-id":"session-1""#,
                r#"{"jsonrpc":"2.0","id":1,"method":"ping"}"#
            ),
            stream!(1),
            entry!("server", 1, r#""eventId":"1","message":{"jsonrpc":"2.0","id":1,"result":{}}"#),
            post!(
                2,
                r#","mcp-session-id":"session-1""#,
                r#"{"jsonrpc":"2.0","id":2,"method":"ping"}"#
            ),
            stream!(2),
        ],
        bad: entry!("server", 2, r#""eventId":"1","message":{"jsonrpc":"2.0","id":2,"result":{}}"#),
        good: entry!(
            "server",
            2,
            r#""eventId":"2","message":{"jsonrpc":"2.0","id":2,"result":{}}"#
        ),
    }),
};

pub(super) fn register(registry: &mut Registry) {
    registry.rules(&[&RESPONSE_ON_WRONG_STREAM, &REUSED_EVENT_ID]).on_http(|event, cx| {
        if let HttpEvent::Message(message, envelope) = event {
            check_stream(message, envelope, cx);
            check_event_id(message, cx);
        }
    });
}

fn check_stream(
    message: Message<'_>,
    response: &Envelope<'_>,
    cx: &mut HttpContext<'_, '_>,
) -> Option<()> {
    let exchange = cx.exchange;
    let token = response.id.filter(|_| response.method.is_none() && exchange.is_success())?;
    let id = Id::of(token)?;
    let problem = match &exchange.call {
        Some(call) if exchange.sent == 1 && call.id.key != id.key => {
            "this response is on the stream of another request"
        }
        // HTTP+SSE sends every response on its GET stream, and posts to another URL.
        None if exchange.verb == "GET"
            && cx.endpoint.is_mcp
            && exchange.lacks_header(LAST_EVENT_ID) =>
        {
            "a GET stream may carry a response only when it resumes another"
        }
        _ => return None,
    };
    let help = "send each response in the HTTP response to its request";
    // If no request has this id, another rule says so.
    cx.report(&RESPONSE_ON_WRONG_STREAM, Site::token(message, token), problem, help).fallback();
    None
}

/// For the hash of each session and event id, the hash of its message.
#[derive(Default)]
struct Events(Recent<u64, u64, 4096>);

impl State for Events {}

fn check_event_id(message: Message<'_>, cx: &mut HttpContext<'_, '_>) -> Option<()> {
    // Without a session id, nothing shows that two streams belong to one client.
    let session = cx.exchange.header(SESSION_ID).filter(|_| !cx.exchange.is_stateless())?;
    let id = message.event_id().filter(|id| !id.is_empty() && !message.context().in_batch)?;
    let (key, content) = (hash((cx.endpoint_key, session, id)), hash(message.json().raw()));
    let Events(events) = cx.state.get();
    // A resumed stream may deliver an event again.
    if *events.get_or_insert_with(key, || content) != content {
        let (site, help) = (
            Site::token(message, message.json()),
            "give each event of a session its own id, or send none",
        );
        cx.report(&REUSED_EVENT_ID, site, "an earlier event of this session has the same id", help);
    }
    None
}
