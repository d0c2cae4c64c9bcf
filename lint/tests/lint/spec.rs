//! A user's version of the protocol's schema.

use mcplumb_lint::Spec;
use mcplumb_schema::{Origin, Schema};
use serde_json::{Value, json};

use crate::*;

/// Lints against a built-in revision in which each of `names` has another name.
fn lint_edited(
    revision: &str,
    names: &[&str],
    edit: impl Fn(&mut Value),
    messages: &[Value],
) -> Vec<Finding> {
    let mut document = Schema::load(revision).unwrap().to_json();
    edit(&mut document["$defs"]);
    let mut text = document.to_string();
    for (index, name) in names.iter().enumerate() {
        text = text.replace(&format!("/{name}\""), &format!("/N{index}\""));
        text = text.replace(&format!("\"{name}\":"), &format!("\"N{index}\":"));
    }
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, text).unwrap();
    let spec = Some(Spec::Schema(Origin::File(file.path().into()).into()));
    let linter = Linter::new(&Settings { spec, ..Settings::default() }).unwrap();
    lint_with(&linter, "a.jsonl", &lines(messages)).0
}

fn task() -> Value {
    let time = "2025-11-25T10:00:00Z";
    json!({"taskId": "t", "status": "working", "createdAt": time, "lastUpdatedAt": time})
}

/// Line 5 is a wrong result of a tool, and line 7 a valid task.
fn calls() -> Vec<Value> {
    let mut created = json!({"task": task()});
    created["task"]["ttl"] = Value::Null;
    let rest = [
        request(1, "tools/call", json!({"name": "a"})),
        result(1, json!({"content": 3})),
        request(2, "tools/call", json!({"name": "a", "task": {}})),
        result(2, created),
    ];
    let mut messages = session("2025-11-25", &rest);
    messages[1]["result"]["capabilities"]["tasks"] = json!({"requests": {"tools": {"call": {}}}});
    messages
}

fn polling() -> Vec<Value> {
    let mut get = stateless(1, "tasks/get", json!({"taskId": "t"}));
    get["params"]["_meta"]["io.modelcontextprotocol/clientCapabilities"] =
        json!({"extensions": {"io.modelcontextprotocol/tasks": {}}});
    let mut status = task();
    (status["resultType"], status["ttlMs"]) = (json!("complete"), json!("long"));
    vec![get, result(1, status)]
}

#[test]
fn a_renamed_result_is_still_checked() {
    for names in [
        &["CallToolResult"][..],
        &["CreateTaskResult", "CallToolRequest"],
        &["CallToolResult", "CallToolRequest", "ClientRequest", "JSONRPCResultResponse", "Result"],
    ] {
        let findings = lint_edited("2025-11-25", names, |_| {}, &calls());
        assert_eq!(summarize(&findings), ["5 error wrong-type /result/content"], "{names:?}");
    }
}

#[test]
fn the_tasks_extension_fits_a_schema_with_other_names() {
    let names = [
        "RequestParams",
        "Error",
        "SubscriptionFilter",
        "CallToolResultResponse",
        "DiscoverRequest",
    ];
    let findings = lint_edited("2026-07-28", &names, |_| {}, &polling());
    assert_eq!(summarize(&findings), ["2 error wrong-type /result/ttlMs"]);
}

#[test]
fn a_result_whose_type_cannot_be_found_fails_the_run() {
    let lint_without = |name: &str| {
        let replace = |table: &mut Value| table[name] = json!({"type": "object"});
        lint_edited("2025-11-25", &[name], replace, &calls())
    };
    let findings = lint_without("CallToolResult");
    assert_eq!(summarize(&findings), ["5 error limit-exceeded /result"]);
    assert!(findings[0].message.contains("`CallToolResult` for `tools/call`"));
    assert_eq!(
        summarize(&lint_without("CreateTaskResult")),
        ["5 error wrong-type /result/content", "7 error limit-exceeded /result"]
    );
}

#[test]
fn an_extension_that_does_not_fit_fails_the_run() {
    let remove = |table: &mut Value| {
        table.as_object_mut().unwrap().remove("CallToolResultResponse");
    };
    let findings = lint_edited("2026-07-28", &[], remove, &polling());
    assert_eq!(summarize(&findings), ["1 error limit-exceeded", "2 error limit-exceeded /result"]);
    assert!(findings[0].message.contains("CallToolResultResponse"));
}
