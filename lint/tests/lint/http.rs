//! The HTTP rules, which must give the same findings for every format that shows an exchange.

use serde_json::json;

use crate::exchanges::*;

#[test]
fn a_notification_is_accepted_with_202_or_refused_with_any_error() {
    check(&[initialize("2025-11-25"), initialized(204)], &["error wrong-notification-status"]);
    check(&[initialize("2025-11-25"), initialized(0).refused(400, -32600)], &[]);
}

#[test]
fn the_content_type_must_match_the_body() {
    let stream = Exchange { is_stream: true, ..ping() };
    check_in_session(
        &[stream.clone().getting("content-type", "Text/Event-Stream; charset=utf-8")],
        &[],
    );
    for wrong in [
        stream,
        ping().getting("content-type", EVENTS),
        ping().getting("content-type", "text/plain"),
    ] {
        check_in_session(&[wrong], &["error wrong-content-type"]);
    }
}

#[test]
fn get_is_answered_with_a_stream_or_405() {
    let get = |status| Exchange::new("GET", None, status).in_session();
    for legal in [get(405), get(200).getting("content-type", EVENTS), get(404), get(401)] {
        check_in_session(&[legal], &[]);
    }
    for wrong in [get(500), get(200).getting("content-type", "text/html")] {
        check_in_session(&[wrong], &["error wrong-get-response"]);
    }
    check_in_session(
        &[Exchange { url: "http://127.0.0.1:3000/news", ..Exchange::new("GET", None, 500) }],
        &[],
    );
}

#[test]
fn an_ended_session_gets_404() {
    let delete = |status| Exchange::new("DELETE", None, status).in_session();
    let late = |status| ping().refused(status, -32000).without_id();
    check_in_session(&[delete(200), late(404)], &[]);
    check_in_session(&[delete(405), ping()], &[]);
    check_in_session(&[delete(200), late(400)], &["error wrong-session-status"]);
}

#[test]
fn a_foreign_origin_is_an_error_only_on_loopback() {
    let foreign = ping().sending("origin", "http://evil.example");
    check(
        &[Exchange { url: "https://mcp.orchard.test/", ..foreign.clone() }],
        &["warning foreign-origin-accepted"],
    );
    check(&[foreign], &["error foreign-origin-accepted"]);
    check(&[ping().sending("origin", "http://localhost:6274")], &[]);
}

#[test]
fn a_version_that_cannot_exist_is_refused() {
    check(&[initialize("1999-01-01")], &["error unsupported-version-accepted"]);
    check_in_session(
        &[ping().sending("mcp-protocol-version", "2020-01-01")],
        &["error unsupported-version-accepted"],
    );
}

#[test]
fn a_stateless_refusal_has_its_status_and_code() {
    let misrouted = || list(2).sending("mcp-method", "prompts/list");
    for (exchange, expected) in [
        (list(2).refused(404, -32601), &[][..]),
        (list(2).refused(200, -32601), &["error wrong-error-status"]),
        (list(2).refused(404, -32601).without_id(), &["warning wrong-error-status"]),
        (misrouted().refused(400, -32020), &["warning wrong-request-header"]),
        (
            misrouted().refused(400, -32600),
            &["warning wrong-request-header", "error header-mismatch-accepted"],
        ),
    ] {
        check(&[list(1), exchange], expected);
    }
    // Nothing shows that this server is stateless.
    check(&[list(1).refused(200, -32601)], &[]);
}

#[test]
fn the_old_transport_is_left_alone() {
    let url = "http://127.0.0.1:3000/messages?sessionId=1";
    check(&[Exchange { url, status: 202, ..call(1, "tools/list", json!({})) }], &[]);
}
