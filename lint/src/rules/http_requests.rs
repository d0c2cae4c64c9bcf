//! The headers that a client must send.

use mcplumb_scan::{ExchangeId, Head};
use mcplumb_schema::method;

use super::examples::{POST_PING, entry, response};
use crate::context::HttpContext;
use crate::diagnostic::Site;
use crate::registry::Registry;
use crate::rule::{Example, Rule, Severity};
use crate::session::http::{PROTOCOL_VERSION, SESSION_ID};

static WRONG_REQUEST_HEADER: Rule = Rule {
    name: "wrong-request-header",
    severity: Severity::Warning,
    what: "A client's `Accept`, `Mcp-Session-Id`, `MCP-Protocol-Version`, `Mcp-Method` or `Mcp-Name` \
           is missing or wrong. Outside a recording, this is reported only if the server refused.",
    why: "Servers may refuse such a request. This is a warning because a test may do it on purpose.",
    clause: r#"from 2025-03-26, basic/transports, "Sending Messages"; 2026-07-28, basic/transports/streamable-http, "Request Metadata""#,
    example: Some(Example {
        setup: &[],
        bad: concat!(
            entry!(
                "client",
                1,
                r#""http":{"method":"POST","url":"http://localhost:3000","headers":{"accept":"application/json"}}"#
            ),
            "\n",
            entry!("client", 1, r#""message":{"jsonrpc":"2.0","id":1,"method":"ping"}"#),
            "\n",
            response!(1, 406)
        ),
        good: POST_PING,
    }),
};

pub(super) fn register(registry: &mut Registry) {
    registry.rules(&[&WRONG_REQUEST_HEADER]).on_http_response(check);
}

fn check(head: Head<'_>, cx: &mut HttpContext<'_, '_>) {
    let (exchange, endpoint) = (cx.exchange, cx.endpoint);
    // A request that was written by hand often leaves out what its server does not insist on.
    let is_recorded = head.context().exchange.is_some_and(ExchangeId::is_recorded);
    if exchange.is_invalid
        || exchange.sent == 0
        || !(is_recorded || matches!(head.status(), Some(400 | 406)))
    {
        return;
    }
    let accepts = |media_type| exchange.header("accept").is_some_and(|it| it.contains(media_type));
    // A response to the server may be sent before the client has read the end of the handshake.
    let is_in_session = exchange.call.is_some()
        && !exchange.is_stateless()
        && exchange.method() != method::INITIALIZE;
    let needs_version = endpoint.revision.is_some_and(|it| it.profile().http.has_version_header);
    let (message, help) = if exchange.has_all_headers
        && !(accepts("application/json") && accepts("text/event-stream"))
    {
        (
            "the request's `Accept` does not list both content types".to_owned(),
            "send `Accept: application/json, text/event-stream`",
        )
    } else if let Some(name) = exchange.mismatched_header().filter(|_| exchange.is_stateless()) {
        (
            format!("the request's `{name}` is missing or differs from its body"),
            "copy the value from the body",
        )
    } else if is_in_session && endpoint.has_sessions && exchange.lacks_header(SESSION_ID) {
        (
            "the request lacks `Mcp-Session-Id`".to_owned(),
            "send the id from the response to `initialize`",
        )
    } else if ((exchange.is_stateless() && exchange.call.is_some())
        || (is_in_session && needs_version))
        && exchange.lacks_header(PROTOCOL_VERSION)
    {
        ("the request lacks `MCP-Protocol-Version`".to_owned(), "send the version that is in use")
    } else {
        return;
    };
    cx.report(&WRONG_REQUEST_HEADER, Site::Text(head.place()), message, help);
}
