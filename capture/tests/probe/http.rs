use std::time::{Duration, Instant};

use mcplumb_capture::probe::{Options, Outcome};
use mcplumb_schema::Revision;
use serde_json::{Value, json};

use crate::mock::{Mock, Request, json_response, response};
use crate::{IMPATIENT, LIMITS, assert_stopped, entries, methods, sent_for};

const EVENTS: &str = "content-type: text/event-stream\r\n";

#[test]
fn a_stateless_server_gets_the_revision_and_method_as_headers() {
    let mock = Mock::serve(|request| json_response(request.discovered(json!({}))));
    let outcome = mock.list(&["Accept: text/plain", "X-Team: a"], LIMITS);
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
    let outcome = mock.list(&[], LIMITS);
    assert_eq!((&outcome.failure, &outcome.listed), (&None, &vec![("tool", 1)]));
    assert!(!outcome.recording.contains("-32000"), "the HTTP layer's refusal is no message");
    assert!(outcome.recording.contains(r#""mcp-session-id":"session-1""#));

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
    let outcome = mock.list(&[], LIMITS);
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
    let outcome = mock.list(&[&format!("Authorization: Bearer {token}")], LIMITS);
    assert_stopped(&outcome, "xxxxxx-9-xxxxx has expired");
    assert!(!format!("{outcome:?}").contains(&token));
}

#[test]
fn a_password_in_the_url_is_sent_as_a_header_and_not_recorded() {
    let mut mock = Mock::serve(|request| json_response(request.discovered(json!({}))));
    mock.url = mock.url.replace("://", &format!("://me:{}@", "made%20up-word"));
    let outcome = mock.list(&[], LIMITS);
    let request = &mock.requests.lock().unwrap()[0];
    assert_eq!(
        request.header("authorization").unwrap().split_once(' '),
        Some(("Basic", "bWU6bWFkZSB1cC13b3Jk"))
    );
    assert!(!request.header("host").unwrap().contains('@') && !outcome.recording.contains('@'));
}

#[test]
fn a_redirect_is_not_followed() {
    let elsewhere = Mock::serve(|request| json_response(request.discovered(json!({}))));
    let location = format!("location: {}\r\n", elsewhere.url);
    let mock = Mock::serve(move |_| response(307, &location, ""));
    assert_stopped(&mock.list(&["X-Key: k"], LIMITS), "redirects are not followed");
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
        let outcome = Mock::serve(move |_| response(status, "", body)).list(&[], LIMITS);
        assert_stopped(&outcome, reason);
        assert!(
            entries(&outcome)
                .iter()
                .all(|entry| entry["from"] == "client" || entry["http"].is_object())
        );
    }
    assert_stopped(&Mock::serve(|_| String::new()).list(&[], IMPATIENT), "did not answer");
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
    let outcome = mock.list(&[], LIMITS);
    assert_eq!(sent_for(&outcome, "retried")[0]["error"]["code"], -32000);
    assert_eq!(
        methods(&outcome),
        ["server/discover", "server/discover", "tools/list", "tools/list"]
    );
}

#[test]
fn a_wait_past_the_time_limit_is_not_begun() {
    let mock = Mock::serve(|_| response(429, "retry-after: 3600\r\n", ""));
    let limits = mcplumb_capture::Limits { max_time: LIMITS.timeout, ..LIMITS };
    assert_stopped(&mock.list(&[], limits), "limiting the rate");
    assert_eq!(mock.requests.lock().unwrap().len(), 1);
}

/// A server with sessions and one tool. `list` gets the number of listings so far, from 1.
fn stateful(
    version: &'static str,
    mut list: impl FnMut(&Request, usize) -> String + Send + 'static,
) -> Mock {
    let (mut sessions, mut listings) = (0, 0);
    Mock::serve(move |request| match request.method() {
        "server/discover" => response(400, "", ""),
        "initialize" => {
            sessions += 1;
            let result = json!({"protocolVersion": version, "capabilities": {"tools": {}}});
            response(
                200,
                &format!("mcp-session-id: private-id-{sessions}\r\n"),
                request.result(result),
            )
        }
        method if method == "tools/list" || request.header("last-event-id").is_some() => {
            listings += 1;
            list(request, listings)
        }
        "ping" => json_response(request.result(json!({}))),
        _ => response(202, "", ""),
    })
}

fn one_tool(request: &Request) -> Value {
    request.result(json!({"tools": [{"name": "a"}]}))
}

#[track_caller]
fn assert_listed(outcome: &Outcome) {
    assert_eq!((&outcome.failure, &outcome.listed), (&None, &vec![("tool", 1)]));
}

#[test]
fn an_expired_session_is_renewed_but_not_forever() {
    let mock = stateful("2025-11-25", |request, count| match count {
        1 => response(404, "", request.error(-32001, "No session private-id-1")),
        _ => json_response(one_tool(request)),
    });
    let outcome = mock.list(&[], LIMITS);
    assert_listed(&outcome);
    assert!(!outcome.recording.contains("private-id"));
    let requests = mock.requests.lock().unwrap();
    let ids: Vec<_> = requests[3..7].iter().map(|it| it.header("mcp-session-id")).collect();
    assert_eq!(ids, [Some("private-id-1"), None, Some("private-id-2"), Some("private-id-2")]);

    let forgetful = stateful("2025-11-25", |_, _| response(404, "", ""));
    assert_stopped(&forgetful.list(&[], LIMITS), "keeps answering HTTP 404");
}

#[test]
fn a_stream_that_ends_inside_an_event_is_resumed_before_that_event() {
    let mut answer = Value::Null;
    let mock = stateful("2025-11-25", move |request, count| match count {
        1 => {
            answer = one_tool(request);
            // The promised length makes the end of the stream a dropped connection.
            let head = format!("{EVENTS}content-length: 999\r\n");
            response(200, &head, "id: 1\nretry: 1\ndata:\n\nid: 2\ndata: {\"jsonr")
        }
        _ => {
            assert_eq!(request.header("last-event-id"), Some("1"));
            response(200, EVENTS, format!("id: 2\ndata: {answer}\n\n"))
        }
    });
    assert_listed(&mock.list(&[], LIMITS));
}

#[test]
fn a_stateless_stream_is_not_resumed_and_its_request_gets_a_new_id() {
    let mock = Mock::serve(|request| match (request.method(), request.body["id"].as_u64()) {
        ("server/discover", _) => json_response(request.discovered(json!({"tools": {}}))),
        (_, Some(2)) => response(200, EVENTS, "id: 1\ndata:\n\n"),
        _ => json_response(one_tool(request)),
    });
    assert_listed(&mock.list(&[], LIMITS));
    assert!(mock.requests.lock().unwrap().iter().all(|request| request.verb == "POST"));
}

#[test]
fn a_batched_answer_is_read() {
    let mock = stateful("2025-03-26", |request, _| {
        let log = json!({"jsonrpc": "2.0", "method": "notifications/message"});
        response(200, EVENTS, format!("data: {}\n\n", json!([log, one_tool(request)])))
    });
    assert_listed(&mock.list(&[], LIMITS));
}

#[test]
fn a_body_is_read_for_what_it_is_and_all_of_it_is_recorded() {
    let mock = stateful("2025-11-25", |request, _| {
        let event = format!("data: {}\n\n", one_tool(request));
        response(200, "content-type: application/json\r\n", event.repeat(2))
    });
    let outcome = mock.list(&[], LIMITS);
    assert_listed(&outcome);
    assert!(outcome.recording.contains(r#"{"content-type":"application/json"},"body":"events""#));
    assert_eq!(outcome.recording.matches(r#""tools":["#).count(), 2);
}

#[test]
fn an_event_without_its_blank_line_is_named() {
    let mock = stateful("2025-11-25", |request, _| {
        response(200, EVENTS, format!("data: {}\n", one_tool(request)))
    });
    assert_stopped(&mock.list(&[], LIMITS), "must end with a blank line");
}

#[test]
fn retry_after_may_be_a_date() {
    let headers =
        "date: Mon, 05 Oct 2026 09:00:00 GMT\r\nretry-after: Mon, 05 Oct 2026 09:00:01 GMT\r\n";
    let mock = stateful("2025-11-25", move |request, count| match count {
        1 => response(429, headers, ""),
        _ => json_response(one_tool(request)),
    });
    let started = Instant::now();
    assert_listed(&mock.list(&[], LIMITS));
    assert!(started.elapsed() >= Duration::from_secs(1));
}

#[test]
fn a_stateless_servers_error_is_not_followed_by_initialize() {
    for code in [-32020, -32021, -32022] {
        let outcome =
            Mock::serve(move |it| response(400, "", it.error(code, "No"))).list(&[], LIMITS);
        assert_stopped(&outcome, &format!("refused `server/discover` with error {code}"));
        assert_eq!(methods(&outcome), ["server/discover"]);
    }
}

#[test]
fn a_refused_notification_does_not_stop_the_probe() {
    let mock = Mock::serve(|request| match request.method() {
        "initialize" => json_response(request.result(json!({"capabilities": {"tools": {}}}))),
        "tools/list" => json_response(one_tool(request)),
        _ => {
            response(400, "", json!({"jsonrpc": "2.0", "error": {"code": -32600, "message": "No"}}))
        }
    });
    let outcome = mock.list(&[], LIMITS);
    assert_listed(&outcome);
    assert!(outcome.notes[0].contains("refused `notifications/initialized`"));
}

#[test]
fn a_legacy_sse_endpoint_is_named() {
    for posts_stream_too in [false, true] {
        let mock = Mock::serve(move |request| match request.verb == "GET" || posts_stream_too {
            true => response(200, EVENTS, "event: endpoint\ndata: /messages?id=1\n\n"),
            false => response(405, "", ""),
        });
        assert_stopped(&mock.list(&[], LIMITS), "HTTP+SSE");
    }
}

#[test]
fn wrong_requests_are_few_harmless_and_marked() {
    let stateless = Mock::serve(|request| json_response(request.discovered(json!({}))));
    for mock in [stateful("2025-11-25", |it, _| json_response(one_tool(it))), stateless] {
        let outcome = mock.probe(&[], &Options::new(None, LIMITS));
        assert_eq!(outcome.failure, None);
        assert!(outcome.transport_checks.contains(&"a foreign Origin"));
        assert!(mock.requests.lock().unwrap().len() < 25);
        assert!(
            !methods(&outcome)
                .iter()
                .any(|it| ["call", "get", "read"].iter().any(|verb| it.ends_with(verb)))
        );
        for entry in entries(&outcome).iter().filter(|entry| entry["from"] == "client") {
            let text = entry.to_string();
            let is_wrong = [".invalid", "999-01", "no-such"].iter().any(|it| text.contains(it));
            assert!(!is_wrong || entry["invalid"] == true, "{entry}");
        }
    }
}
