//! Builds the messages of a test.

use serde_json::{Value, json};

/// The messages as JSON Lines.
pub fn lines(messages: &[Value]) -> String {
    messages.iter().map(|message| format!("{message}\n")).collect()
}

pub fn request(id: impl Into<Value>, method: &str, params: Value) -> Value {
    json!({"jsonrpc": "2.0", "id": id.into(), "method": method, "params": params})
}

pub fn notification(method: &str, params: Value) -> Value {
    json!({"jsonrpc": "2.0", "method": method, "params": params})
}

pub fn result(id: impl Into<Value>, result: Value) -> Value {
    json!({"jsonrpc": "2.0", "id": id.into(), "result": result})
}

pub fn error(id: impl Into<Value>, code: i64) -> Value {
    json!({"jsonrpc": "2.0", "id": id.into(), "error": {"code": code, "message": "No"}})
}

/// A request of 2026-07-28.
pub fn stateless(id: i64, method: &str, mut params: Value) -> Value {
    params["_meta"]["io.modelcontextprotocol/protocolVersion"] = json!("2026-07-28");
    params["_meta"]["io.modelcontextprotocol/clientCapabilities"] = json!({});
    request(id, method, params)
}

/// The three lines of a handshake, and then `rest`.
pub fn session(version: &str, rest: &[Value]) -> Vec<Value> {
    let about = json!({"name": "test", "version": "1"});
    let client =
        json!({"protocolVersion": version, "capabilities": {"roots": {}}, "clientInfo": about});
    let offers =
        json!({"completions": {}, "prompts": {}, "resources": {}, "tools": {"listChanged": true}});
    let server = json!({"protocolVersion": version, "capabilities": offers, "serverInfo": about});
    let initialized = notification("notifications/initialized", json!({}));
    [&[request(0, "initialize", client), result(0, server), initialized], rest].concat()
}

pub fn complete(id: i64, prompt: &str, argument: &str) -> Value {
    let reference = json!({"type": "ref/prompt", "name": prompt});
    request(
        id,
        "completion/complete",
        json!({"ref": reference, "argument": {"name": argument, "value": ""}}),
    )
}

pub fn completion(id: i64, values: Value) -> Value {
    result(id, json!({"completion": {"values": values}}))
}

/// The two lines of a discovery in 2026-07-28, and then `rest`.
pub fn discovered(rest: &[Value]) -> Vec<Value> {
    let changes = json!({"listChanged": true, "subscribe": true});
    let offers = json!({"logging": {}, "prompts": changes, "resources": changes, "tools": changes});
    let found = json!({"resultType": "complete", "supportedVersions": ["2026-07-28"], "capabilities": offers, "ttlMs": 0, "cacheScope": "public"});
    [&[stateless(0, "server/discover", json!({})), result(0, found)], rest].concat()
}

/// The messages as a recording has them. Requests and cancellations count as the client's.
pub fn labelled(messages: &[Value]) -> Vec<Value> {
    let entry = |message: &Value| {
        let method = message["method"].as_str().unwrap_or_default();
        let is_request = !method.is_empty() && message.get("id").is_some();
        let from_client =
            is_request || method.ends_with("/initialized") || method.ends_with("/cancelled");
        json!({"session": "s", "from": if from_client { "client" } else { "server" }, "message": message})
    };
    messages.iter().map(entry).collect()
}
