//! The tasks of 2025-11-25, and the lifetime of a progress token.

use serde_json::{Value, json};

use crate::*;

fn with_tasks(rest: &[Value]) -> Vec<Value> {
    let mut messages = session("2025-11-25", rest);
    messages[1]["result"]["capabilities"]["tasks"] =
        json!({"cancel": {}, "requests": {"tools": {"call": {}}}});
    messages
}

fn task(status: &str) -> Value {
    let time = "2025-11-25T10:00:00Z";
    json!({"taskId": "t", "status": status, "ttl": null, "createdAt": time, "lastUpdatedAt": time})
}

fn call(id: i64) -> Value {
    request(id, "tools/call", json!({"name": "a", "_meta": {"progressToken": "p"}}))
}

/// Lines 4 and 5 create the task.
fn running(rest: &[Value]) -> Vec<Value> {
    let mut creating = call(1);
    creating["params"]["task"] = json!({});
    with_tasks(&[&[creating, result(1, json!({"task": task("working")}))], rest].concat())
}

fn about(id: i64, method: &str) -> Value {
    request(id, method, json!({"taskId": "t"}))
}

fn progress(amount: u32) -> Value {
    notification("notifications/progress", json!({"progressToken": "p", "progress": amount}))
}

fn delivered(id: i64, mut value: Value) -> Value {
    value["_meta"] = json!({"io.modelcontextprotocol/related-task": {"taskId": "t"}});
    result(id, value)
}

fn listing(id: i64, mut tool: Value) -> [Value; 2] {
    (tool["name"], tool["inputSchema"]) = (json!("a"), json!({"type": "object"}));
    [request(id, "tools/list", json!({})), result(id, json!({"tools": [tool]}))]
}

#[test]
fn a_tasks_result_is_that_of_its_request() {
    check(&running(&[about(2, "tasks/result"), delivered(2, json!({"content": []}))]), &[]);
    check(
        &running(&[about(2, "tasks/result"), delivered(2, json!({"content": "a"}))]),
        &["7 error wrong-type /result/content"],
    );
    let tool =
        json!({"execution": {"taskSupport": "optional"}, "outputSchema": {"type": "object"}});
    let rest = [listing(2, tool), [about(3, "tasks/result"), delivered(3, json!({"content": []}))]];
    check(&running(&rest.concat()), &["9 error missing-structured-content /result"]);
}

#[test]
fn a_token_ends_with_its_task_and_is_then_free() {
    let ended = notification("notifications/tasks/status", task("completed"));
    check(
        &running(&[progress(1), ended.clone(), progress(2)]),
        &["8 error invalid-progress-token /params/progressToken"],
    );
    check(&running(&[progress(5), ended, call(2), progress(1)]), &[]);
    // The task may have ended without a sign in the file.
    check(&running(&[progress(5), call(2), progress(1)]), &[]);
}

#[test]
fn a_cancelled_request_frees_its_token_but_may_still_report() {
    let cancelled = notification("notifications/cancelled", json!({"requestId": 1}));
    let done = |id| result(id, json!({"content": []}));
    let messages = [
        call(1),
        progress(5),
        cancelled,
        progress(6),
        call(2),
        done(1),
        progress(1),
        done(2),
        progress(2),
    ];
    check(
        &session("2025-11-25", &messages),
        &["12 error invalid-progress-token /params/progressToken"],
    );
}

#[test]
fn a_task_that_has_ended_cannot_be_cancelled() {
    let cancel = |id| [about(id, "tasks/cancel"), result(id, task("cancelled"))];
    check(&running(&cancel(2)), &[]);
    check(
        &running(&[cancel(2), cancel(3)].concat()),
        &["9 error invalid-task-status /result/status"],
    );
    check(&running(&[&cancel(2)[..], &[about(3, "tasks/cancel"), error(3, -32602)]].concat()), &[]);
}

#[test]
fn each_task_method_needs_its_own_capability() {
    check(
        &labelled(&with_tasks(&[request(1, "tasks/list", json!({}))])),
        &["4 error request-without-capability /method"],
    );
}

#[test]
fn a_tool_says_whether_it_runs_as_a_task() {
    let calling = |support: &str, params: Value| {
        let listed = listing(1, json!({"execution": {"taskSupport": support}}));
        with_tasks(&[&listed[..], &[request(2, "tools/call", params)]].concat())
    };
    let (plain, as_task) = (json!({"name": "a"}), json!({"name": "a", "task": {}}));
    check(&calling("optional", plain.clone()), &[]);
    check(&calling("optional", as_task.clone()), &[]);
    check(&calling("required", plain), &["6 error unsupported-task-request /params/name"]);
    check(&calling("forbidden", as_task), &["6 error unsupported-task-request /params/task"]);
}

#[test]
fn only_the_sender_of_a_request_may_cancel_it() {
    let cancelled = notification("notifications/cancelled", json!({"requestId": 1}));
    let mut messages = labelled(&session("2025-11-25", &[call(1), cancelled]));
    check(&messages, &[]);
    messages[4]["from"] = json!("server");
    check(&messages, &["5 error invalid-cancellation /params/requestId"]);
}
