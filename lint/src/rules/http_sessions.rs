//! Session ids, and the statuses that concern them.

use mcplumb_scan::Head;
use mcplumb_schema::method;

use super::examples::{POST_PING, entry, post, response};
use crate::context::HttpContext;
use crate::diagnostic::Site;
use crate::envelope::hash;
use crate::recent::Recent;
use crate::registry::Registry;
use crate::rule::{Example, Rule, Severity};
use crate::session::http::SESSION_ID;
use crate::type_map::State;

const SESSIONS: &str = r#"2025-03-26 to 2025-11-25, basic/transports, "Session Management""#;

static INVALID_SESSION_ID: Rule = Rule {
    name: "invalid-session-id",
    severity: Severity::Error,
    what: "An `Mcp-Session-Id` is empty or has a character that is not visible ASCII. Sending one \
           at all in 2026-07-28 is a warning.",
    why: "HTTP libraries trim, re-encode or refuse other characters, so the id does not come back \
          as it was sent.",
    clause: SESSIONS,
    example: Some(Example {
        setup: &[POST_PING],
        bad: entry!(
            "server",
            1,
            r#""http":{"status":200,"headers":{"content-type":"application/json","mcp-session-id":"user 7"}}"#
        ),
        good: entry!(
            "server",
            1,
            r#""http":{"status":200,"headers":{"content-type":"application/json","mcp-session-id":"user-7"}}"#
        ),
    }),
};

static WRONG_SESSION_STATUS: Rule = Rule {
    name: "wrong-session-status",
    severity: Severity::Error,
    what: "A request for a session that has been deleted does not get HTTP 404. Refusing a request \
           without a session id with anything but 400 is a warning.",
    why: "404 is the only signal that makes a client start a new session. With any other status it \
          stays broken until the user restarts it.",
    clause: SESSIONS,
    example: Some(Example {
        setup: &[
            entry!(
                "client",
                1,
                r#""http":{"method":"DELETE","url":"http://localhost:3000","headers":{"mcp-session-id":"session-1"}}"#
            ),
            response!(1, 204),
            post!(
                2,
                r#","mcp-session-id":"session-1""#,
                r#"{"jsonrpc":"2.0","id":1,"method":"ping"}"#
            ),
        ],
        bad: response!(2, 400),
        good: response!(2, 404),
    }),
};

pub(super) fn register(registry: &mut Registry) {
    registry.rules(&[&INVALID_SESSION_ID]).on_http_response(check_id);
    registry.rules(&[&WRONG_SESSION_STATUS]).on_http_response(check_status);
}

fn check_id(head: Head<'_>, cx: &mut HttpContext<'_, '_>) {
    // A document or a cassette may have a placeholder in place of the id.
    let is_real = |id: &str| !head.context().in_document && !id.starts_with(['<', '[', '{']);
    let Some(id) = head.header(SESSION_ID).map(|it| it.value()).filter(|id| is_real(id)) else {
        return;
    };
    // The status is the place, so that the finding does not point at a usable id.
    let site = || Site::Text(head.place());
    if cx.exchange.is_stateless() && cx.endpoint.is_stateless {
        let message = "a stateless request got a session id";
        cx.report(&INVALID_SESSION_ID, site(), message, "send no `Mcp-Session-Id`").warning();
    } else if id.is_empty() || !id.bytes().all(|byte| byte.is_ascii_graphic()) {
        let message = "a session id must consist of visible ASCII characters";
        cx.report(&INVALID_SESSION_ID, site(), message, "use a random UUID");
    }
}

/// The hashes of the sessions that have been deleted, each with the position of that response.
#[derive(Default)]
struct Deleted(Recent<u64, u64, 1024>);

impl State for Deleted {}

fn check_status(head: Head<'_>, cx: &mut HttpContext<'_, '_>) {
    let (exchange, site) = (cx.exchange, || Site::Text(head.place()));
    if exchange.is_intercepted() || exchange.is_stateless() {
        return;
    }
    let key = |id: &str| hash((cx.endpoint_key, id));
    let (sent, issued) =
        (exchange.header(SESSION_ID).map(key), head.header(SESSION_ID).map(|it| key(it.value())));
    let (Deleted(deleted), status) = (cx.state.get(), exchange.status_text());
    // A proxy may see the response to a request only after the DELETE that followed it.
    let has_ended =
        |id| exchange.verb == "POST" && deleted.get(&id).is_some_and(|at| *at < exchange.requested);
    let lacks_id =
        cx.endpoint.has_sessions && exchange.call.is_some() && exchange.lacks_header(SESSION_ID);
    match sent {
        // A cassette may have one stand-in for the ids of all its sessions.
        _ if exchange.method() == method::INITIALIZE => _ = issued.map(|id| deleted.remove(&id)),
        Some(id) if exchange.verb == "DELETE" && exchange.is_success() => {
            _ = deleted.insert(id, exchange.responded)
        }
        Some(id) if has_ended(id) && head.status() != Some(404) => {
            let message = format!("a request for a session that has ended got {status}, not 404");
            cx.report(
                &WRONG_SESSION_STATUS,
                site(),
                message,
                "answer an unknown session id with 404",
            );
        }
        None if lacks_id && !matches!(head.status(), Some(200..=299 | 400 | 406 | 415)) => {
            let message = format!("a request without a session id got {status}, not 400");
            cx.report(
                &WRONG_SESSION_STATUS,
                site(),
                message,
                "answer a missing session id with 400",
            )
            .warning();
        }
        _ => {}
    }
}
