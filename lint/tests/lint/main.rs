//! The linter through its public interface.

mod conversations;
mod differential;
mod examples;
mod fixes;
mod logs;
mod masking;
mod messages;
mod migration;
mod tool_schemas;

use std::ops::ControlFlow;
use std::sync::LazyLock;

use mcplumb_lint::{Finding, Linter, Settings, Tally};
use serde_json::{Value, json};

static LINTER: LazyLock<Linter> = LazyLock::new(|| Linter::new(&Settings::default()).unwrap());

fn lint_with(linter: &Linter, name: &str, text: &str) -> (Vec<Finding>, Tally) {
    let mut findings = Vec::new();
    let tally = linter.lint(text.as_bytes(), name.as_ref(), 1, |finding| {
        findings.push(finding);
        ControlFlow::Continue(())
    });
    (findings, tally.unwrap())
}

fn lint(text: &str) -> Vec<Finding> {
    lint_with(&LINTER, "session.jsonl", text).0
}

fn lines(messages: &[Value]) -> String {
    messages.iter().map(|message| format!("{message}\n")).collect()
}

/// Each finding as `LINE SEVERITY RULE POINTER`.
fn summarize(findings: &[Finding]) -> Vec<String> {
    let summary = |it: &Finding| {
        format!("{} {} {} {}", it.line, it.severity.name(), it.rule.name, it.pointer)
            .trim_end()
            .to_owned()
    };
    findings.iter().map(summary).collect()
}

#[track_caller]
fn check(messages: &[Value], expected: &[&str]) {
    let (findings, tally) = lint_with(&LINTER, "session.jsonl", &lines(messages));
    assert_eq!(summarize(&findings), expected);
    assert!(tally.messages > 0, "no message was recognised");
}

fn request(id: impl Into<Value>, method: &str, params: Value) -> Value {
    json!({"jsonrpc": "2.0", "id": id.into(), "method": method, "params": params})
}

fn notification(method: &str, params: Value) -> Value {
    json!({"jsonrpc": "2.0", "method": method, "params": params})
}

fn result(id: impl Into<Value>, result: Value) -> Value {
    json!({"jsonrpc": "2.0", "id": id.into(), "result": result})
}

fn error(id: impl Into<Value>, code: i64) -> Value {
    json!({"jsonrpc": "2.0", "id": id.into(), "error": {"code": code, "message": "No"}})
}

/// A request of 2026-07-28.
fn stateless(id: i64, method: &str, mut params: Value) -> Value {
    params["_meta"]["io.modelcontextprotocol/protocolVersion"] = json!("2026-07-28");
    params["_meta"]["io.modelcontextprotocol/clientCapabilities"] = json!({});
    request(id, method, params)
}

/// The three lines of a handshake, and then `rest`.
fn session(version: &str, rest: &[Value]) -> Vec<Value> {
    let about = json!({"name": "test", "version": "1"});
    let client =
        json!({"protocolVersion": version, "capabilities": {"roots": {}}, "clientInfo": about});
    let offers =
        json!({"completions": {}, "prompts": {}, "resources": {}, "tools": {"listChanged": true}});
    let server = json!({"protocolVersion": version, "capabilities": offers, "serverInfo": about});
    let initialized = notification("notifications/initialized", json!({}));
    [&[request(0, "initialize", client), result(0, server), initialized], rest].concat()
}

fn complete(id: i64, prompt: &str, argument: &str) -> Value {
    let reference = json!({"type": "ref/prompt", "name": prompt});
    request(
        id,
        "completion/complete",
        json!({"ref": reference, "argument": {"name": argument, "value": ""}}),
    )
}

fn completion(id: i64, values: Value) -> Value {
    result(id, json!({"completion": {"values": values}}))
}
