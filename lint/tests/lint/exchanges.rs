//! HTTP exchanges, and each format that can show them.

use serde_json::{Map, Value, json};

use crate::{LINTER, lint_with};

pub const URL: &str = "http://127.0.0.1:3000/mcp";
pub const JSON: &str = "application/json";
pub const EVENTS: &str = "text/event-stream";

#[derive(Clone)]
pub struct Exchange {
    pub url: &'static str,
    pub verb: &'static str,
    pub headers: Map<String, Value>,
    pub request: Option<Value>,
    pub status: u16,
    pub response_headers: Map<String, Value>,
    pub response: Option<Value>,
    pub is_stream: bool,
    /// The messages of a stream before the response.
    pub events: Vec<Value>,
    /// The id of each event.
    pub event_ids: Vec<&'static str>,
}

impl Exchange {
    pub fn new(verb: &'static str, request: Option<Value>, status: u16) -> Self {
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
            events: Vec::new(),
            event_ids: Vec::new(),
        };
        exchange.sending("accept", "application/json, text/event-stream").getting("server", "test")
    }

    pub fn sending(mut self, name: &str, value: &str) -> Self {
        self.headers.insert(name.into(), value.into());
        self
    }

    pub fn getting(mut self, name: &str, value: &str) -> Self {
        self.response_headers.insert(name.into(), value.into());
        self
    }

    pub fn in_session(self) -> Self {
        self.sending("mcp-session-id", "s1").sending("mcp-protocol-version", "2025-11-25")
    }

    pub fn answered(mut self, status: u16, member: &str, value: Value) -> Self {
        let id = &self.request.as_ref().unwrap()["id"];
        (self.status, self.response) =
            (status, Some(json!({"jsonrpc": "2.0", "id": id, member: value})));
        self.getting("content-type", JSON)
    }

    pub fn refused(self, status: u16, code: i64) -> Self {
        self.answered(status, "error", json!({"code": code, "message": "No"}))
    }

    pub fn without_id(mut self) -> Self {
        self.response.as_mut().unwrap()["id"] = Value::Null;
        self
    }

    pub fn streaming(self, events: &[Value]) -> Self {
        Self { status: 200, is_stream: true, events: events.into(), ..self }
            .getting("content-type", EVENTS)
    }

    /// The messages of the response, each with its event id.
    fn received(&self) -> impl Iterator<Item = (&Value, Option<&str>)> {
        let messages = self.events.iter().chain(&self.response).enumerate();
        messages.map(|(index, message)| (message, self.event_ids.get(index).copied()))
    }

    fn bodies(&self) -> [String; 2] {
        let framed = |(message, id): (&Value, Option<&str>)| match id {
            _ if !self.is_stream => message.to_string(),
            Some(id) => format!("id: {id}\ndata: {message}\n\n"),
            None => format!("data: {message}\n\n"),
        };
        [self.request.iter().map(Value::to_string).collect(), self.received().map(framed).collect()]
    }
}

pub fn call(id: u64, method: &str, params: Value) -> Exchange {
    Exchange::new(
        "POST",
        Some(json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params})),
        0,
    )
}

pub fn initialize(version: &str) -> Exchange {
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

pub fn initialized(status: u16) -> Exchange {
    Exchange::new(
        "POST",
        Some(json!({"jsonrpc": "2.0", "method": "notifications/initialized"})),
        status,
    )
    .in_session()
}

pub fn ping() -> Exchange {
    call(1, "ping", json!({})).in_session().answered(200, "result", json!({}))
}

pub fn list(id: u64) -> Exchange {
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
        let mut add = |from: &str, key: &str, value: Value, event_id: Option<&str>| {
            let time = "2026-10-05T09:14:03Z";
            let mut entry =
                json!({"time": time, "session": "a", "from": from, "exchange": number, key: value});
            event_id.inspect(|id| entry["eventId"] = json!(id));
            text += &format!("{entry}\n");
        };
        add(
            "client",
            "http",
            json!({"method": it.verb, "url": it.url, "headers": it.headers}),
            None,
        );
        it.request.iter().for_each(|message| add("client", "message", message.clone(), None));
        add(
            "server",
            "http",
            json!({"status": it.status, "headers": it.response_headers, "body": body}),
            None,
        );
        it.received().for_each(|(message, id)| add("server", "message", message.clone(), id));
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
fn check_file(name: &str, text: &str, expected: &[&str]) {
    let (findings, _) = lint_with(&LINTER, name, text);
    let found: Vec<_> =
        findings.iter().map(|it| format!("{} {}", it.severity.name(), it.rule.name)).collect();
    assert_eq!(found, expected, "{name}:\n{text}");
}

/// Checks the formats that keep each exchange in one piece.
#[track_caller]
pub fn check_stored(exchanges: &[Exchange], expected: &[&str]) {
    check_file("session.har", &har(exchanges), expected);
    check_file("cassette.yaml", &cassette(exchanges), expected);
    check_file("curl.txt", &curl(exchanges), expected);
}

#[track_caller]
pub fn check(exchanges: &[Exchange], expected: &[&str]) {
    check_file("session.jsonl", &recording(exchanges), expected);
    check_stored(exchanges, expected);
}

#[track_caller]
pub fn check_in_session(exchanges: &[Exchange], expected: &[&str]) {
    check(&[&[initialize("2025-11-25"), initialized(202)], exchanges].concat(), expected);
}
