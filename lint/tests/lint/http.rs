//! The HTTP rules, which must give the same findings for every format that shows an exchange.

use serde_json::{Map, Value, json};

use crate::{LINTER, lint_with};

const URL: &str = "http://127.0.0.1:3000/mcp";
const JSON: &str = "application/json";
const EVENTS: &str = "text/event-stream";

#[derive(Clone)]
struct Exchange {
    url: &'static str,
    verb: &'static str,
    headers: Map<String, Value>,
    request: Option<Value>,
    status: u16,
    response_headers: Map<String, Value>,
    response: Option<Value>,
    is_stream: bool,
}

impl Exchange {
    fn new(verb: &'static str, request: Option<Value>, status: u16) -> Self {
        let (headers, response_headers, response) = Default::default();
        let exchange = Self {
            url: URL,
            verb,
            headers,
            request,
            status,
            response_headers,
            response,
            is_stream: false,
        };
        exchange.sending("accept", "application/json, text/event-stream").getting("server", "test")
    }

    fn sending(mut self, name: &str, value: &str) -> Self {
        self.headers.insert(name.into(), value.into());
        self
    }

    fn getting(mut self, name: &str, value: &str) -> Self {
        self.response_headers.insert(name.into(), value.into());
        self
    }

    fn in_session(self) -> Self {
        self.sending("mcp-session-id", "s1").sending("mcp-protocol-version", "2025-11-25")
    }

    fn answered(mut self, status: u16, member: &str, value: Value) -> Self {
        let id = &self.request.as_ref().unwrap()["id"];
        (self.status, self.response) =
            (status, Some(json!({"jsonrpc": "2.0", "id": id, member: value})));
        self.getting("content-type", JSON)
    }

    fn refused(self, status: u16, code: i64) -> Self {
        self.answered(status, "error", json!({"code": code, "message": "No"}))
    }

    fn without_id(mut self) -> Self {
        self.response.as_mut().unwrap()["id"] = Value::Null;
        self
    }

    fn bodies(&self) -> [String; 2] {
        let [request, response] = [&self.request, &self.response]
            .map(|it| it.as_ref().map(Value::to_string).unwrap_or_default());
        [request, if self.is_stream { format!("data: {response}\n\n") } else { response }]
    }
}

fn call(id: u64, method: &str, params: Value) -> Exchange {
    Exchange::new(
        "POST",
        Some(json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params})),
        0,
    )
}

fn initialize(version: &str) -> Exchange {
    let info = json!({"name": "a", "version": "1"});
    let result = json!({"protocolVersion": version, "capabilities": {}, "serverInfo": info});
    call(
        0,
        "initialize",
        json!({"protocolVersion": version, "capabilities": {}, "clientInfo": info}),
    )
    .answered(200, "result", result)
    .getting("mcp-session-id", "s1")
}

fn initialized(status: u16) -> Exchange {
    Exchange::new(
        "POST",
        Some(json!({"jsonrpc": "2.0", "method": "notifications/initialized"})),
        status,
    )
    .in_session()
}

fn ping() -> Exchange {
    call(1, "ping", json!({})).in_session().answered(200, "result", json!({}))
}

fn list(id: u64) -> Exchange {
    let meta = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
    });
    let result = json!({"resultType": "complete", "tools": [], "ttlMs": 0, "cacheScope": "public"});
    call(id, "tools/list", json!({"_meta": meta}))
        .sending("mcp-protocol-version", "2026-07-28")
        .sending("mcp-method", "tools/list")
        .answered(200, "result", result)
}

fn recording(exchanges: &[Exchange]) -> String {
    let mut text = String::new();
    for (number, it) in exchanges.iter().enumerate() {
        let body =
            if it.is_stream { "events" } else { it.response.as_ref().map_or("empty", |_| "json") };
        let parts = [
            (
                "client",
                "http",
                Some(json!({"method": it.verb, "url": it.url, "headers": it.headers})),
            ),
            ("client", "message", it.request.clone()),
            (
                "server",
                "http",
                Some(json!({"status": it.status, "headers": it.response_headers, "body": body})),
            ),
            ("server", "message", it.response.clone()),
        ];
        for (from, key, value) in parts.into_iter().filter(|part| part.2.is_some()) {
            let time = "2026-10-05T09:14:03Z";
            text += &format!(
                "{}\n",
                json!({"time": time, "session": "a", "from": from, "exchange": number, key: value})
            );
        }
    }
    text
}

fn har(exchanges: &[Exchange]) -> String {
    let list = |headers: &Map<String, Value>| -> Value {
        headers.iter().map(|(name, value)| json!({"name": name, "value": value})).collect()
    };
    let entry = |it: &Exchange| {
        let [request, response] = it.bodies();
        json!({
            "request": {"method": it.verb, "url": it.url, "headers": list(&it.headers), "postData": {"text": request}},
            "response": {"status": it.status, "headers": list(&it.response_headers), "content": {"size": response.len(), "text": response}},
        })
    };
    format!("{:#}", json!({"log": {"entries": exchanges.iter().map(entry).collect::<Value>()}}))
}

fn header_lines(headers: &Map<String, Value>, line: fn(&str, &str) -> String) -> String {
    headers.iter().map(|(name, value)| line(name, value.as_str().unwrap())).collect()
}

fn cassette(exchanges: &[Exchange]) -> String {
    let interaction = |it: &Exchange| {
        let [request, response] = it.bodies().map(Value::from);
        let [sent, got] = [&it.headers, &it.response_headers].map(|it| {
            header_lines(it, |name, value| format!("      {name}:\n      - '{value}'\n"))
        });
        let Exchange { verb, url, status, .. } = it;
        format!(
            "- request:\n    body: {request}\n    headers:\n{sent}    method: {verb}\n    uri: {url}\n  \
             response:\n    body:\n      string: {response}\n    headers:\n{got}    status:\n      code: {status}\n"
        )
    };
    format!("interactions:\n{}", exchanges.iter().map(interaction).collect::<String>())
}

fn curl(exchanges: &[Exchange]) -> String {
    let command = |it: &Exchange| {
        let [request, response] = it.bodies();
        let sent = header_lines(&it.headers, |name, value| format!(" -H '{name}: {value}'"));
        let data = if request.is_empty() { request } else { format!(" -d '{request}'") };
        let got = header_lines(&it.response_headers, |name, value| format!("{name}: {value}\r\n"));
        let Exchange { verb, url, status, .. } = it;
        format!(
            "$ curl -i -X {verb} {url}{sent}{data}\nHTTP/1.1 {status} X\r\n{got}\r\n{response}\n"
        )
    };
    exchanges.iter().map(command).collect()
}

#[track_caller]
fn check(exchanges: &[Exchange], expected: &[&str]) {
    let files = [
        ("session.jsonl", recording(exchanges)),
        ("session.har", har(exchanges)),
        ("cassette.yaml", cassette(exchanges)),
        ("curl.txt", curl(exchanges)),
    ];
    for (name, text) in files {
        let (findings, _) = lint_with(&LINTER, name, &text);
        let found: Vec<_> =
            findings.iter().map(|it| format!("{} {}", it.severity.name(), it.rule.name)).collect();
        assert_eq!(found, expected, "{name}:\n{text}");
    }
}

#[track_caller]
fn check_in_session(exchanges: &[Exchange], expected: &[&str]) {
    check(&[&[initialize("2025-11-25"), initialized(202)], exchanges].concat(), expected);
}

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
