use mcplumb_schema::Revision;
use serde_json::{Value, json};

use crate::mock::{Mock, json_response, response};
use crate::{IMPATIENT, LIMITS, assert_stopped, entries, methods};

const EVENTS: &str = "content-type: text/event-stream\r\n";

#[test]
fn a_stateless_server_gets_the_revision_and_method_as_headers() {
    let mock = Mock::serve(|request| json_response(request.discovered(json!({}))));
    let outcome = mock.probe(&["Accept: text/plain", "X-Team: a"], LIMITS);
    assert_eq!(outcome.server.unwrap().revision, Revision::V2026_07_28);
    let request = &mock.requests.lock().unwrap()[0];
    assert_eq!(request.header("mcp-protocol-version"), Some("2026-07-28"));
    assert_eq!(request.header("mcp-method"), Some("server/discover"));
    assert_eq!(request.header("accept"), Some("application/json, text/event-stream"));
    assert_eq!(request.header("x-team"), Some("a"));
}

#[test]
fn a_stateful_server_gets_a_session_a_pong_and_a_resumed_stream() {
    let mut listing = Value::Null;
    let mock = Mock::serve(move |request| match (request.verb.as_str(), request.method()) {
        (_, "server/discover") => response(400, "", json!({"id": null, "error": {"code": -32000}})),
        (_, "initialize") => {
            let result = json!({"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}});
            response(200, "mcp-session-id: s1\r\n", request.result(result))
        }
        (_, "tools/list") => {
            listing = request.result(json!({"tools": [{"name": "a"}]}));
            let ping = json!({"jsonrpc": "2.0", "id": "p", "method": "ping"});
            response(200, EVENTS, format!("id: e1\nretry: 1\ndata:\n\ndata: {ping}\n\n"))
        }
        ("GET", _) => response(200, EVENTS, format!("data: {listing}\n\n")),
        _ => response(202, "", ""),
    });
    let outcome = mock.probe(&[], LIMITS);
    assert_eq!((&outcome.failure, &outcome.listed), (&None, &vec![("tool", 1)]));
    assert!(!outcome.recording.contains("-32000"), "the HTTP layer's refusal is no message");

    let requests = mock.requests.lock().unwrap();
    let [_, initialize, in_session @ ..] = &requests[..] else { panic!() };
    assert_eq!(initialize.header("mcp-protocol-version"), None);
    for request in in_session {
        assert_eq!(request.header("mcp-session-id"), Some("s1"));
        assert_eq!(request.header("mcp-protocol-version"), Some("2025-06-18"));
    }
    let [_, _, pong, resume, end] = in_session else { panic!() };
    assert_eq!(pong.body, json!({"jsonrpc": "2.0", "id": "p", "result": {}}));
    assert_eq!((resume.header("last-event-id"), end.verb.as_str()), (Some("e1"), "DELETE"));
}

#[test]
fn a_server_of_unknown_revisions_gets_no_handshake() {
    let mock = Mock::serve(|request| {
        let mut refusal = request.error(-32022, "Unsupported protocol version");
        refusal["error"]["data"] = json!({"supported": ["2031-01-01"]});
        response(400, "", refusal)
    });
    let outcome = mock.probe(&[], LIMITS);
    assert_stopped(&outcome, "2031-01-01");
    assert_eq!(methods(&outcome), ["server/discover"]);
}

#[test]
fn a_header_that_the_server_quotes_is_masked() {
    let token = "made".to_owned() + "Up-4-tests";
    let mock = Mock::serve(|request| {
        let quoted = request.header("authorization").unwrap().trim_start_matches("Bearer ");
        json_response(request.error(-32603, &format!("{quoted} has expired")))
    });
    let outcome = mock.probe(&[&format!("Authorization: Bearer {token}")], LIMITS);
    assert_stopped(&outcome, "xxxxxx-9-xxxxx has expired");
    assert!(!format!("{outcome:?}").contains(&token));
}

#[test]
fn a_redirect_is_not_followed() {
    let elsewhere = Mock::serve(|request| json_response(request.discovered(json!({}))));
    let location = format!("location: {}\r\n", elsewhere.url);
    let mock = Mock::serve(move |_| response(307, &location, ""));
    assert_stopped(&mock.probe(&["X-Key: k"], LIMITS), "redirects are not followed");
    assert!(elsewhere.requests.lock().unwrap().is_empty());
}

#[test]
fn failures_say_what_to_do() {
    for (status, body, reason) in [
        (401, "", "--header"),
        (404, "", "/mcp"),
        (500, "oops", "status 500"),
        (400, r#"{"error": {"code": -32000, "message": "Bad host"}}"#, "Bad host"),
        (200, "<html>", "held no answer"),
    ] {
        let outcome = Mock::serve(move |_| response(status, "", body)).probe(&[], LIMITS);
        assert_stopped(&outcome, reason);
        assert!(entries(&outcome).iter().all(|entry| entry["from"] == "client"));
    }
    assert_stopped(&Mock::serve(|_| String::new()).probe(&[], IMPATIENT), "did not answer");
}

#[test]
fn a_rate_limit_is_waited_out() {
    let mut requests = 0;
    let mock = Mock::serve(move |request| {
        requests += 1;
        match requests {
            1 => response(429, "retry-after: 0\r\n", ""),
            3 => json_response(request.error(-32000, "Rate limit exceeded")),
            _ => json_response(request.discovered(json!({"tools": {}}))),
        }
    });
    let outcome = mock.probe(&[], LIMITS);
    assert!(outcome.observations.is_empty());
    assert_eq!(
        methods(&outcome),
        ["server/discover", "server/discover", "tools/list", "tools/list"]
    );
}

#[test]
fn a_wait_past_the_time_limit_is_not_begun() {
    let mock = Mock::serve(|_| response(429, "retry-after: 3600\r\n", ""));
    let limits = mcplumb_capture::Limits { max_time: LIMITS.timeout, ..LIMITS };
    assert_stopped(&mock.probe(&[], limits), "limiting the rate");
    assert_eq!(mock.requests.lock().unwrap().len(), 1);
}
