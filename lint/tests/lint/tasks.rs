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

fn polled(id: i64, status: &str) -> [Value; 2] {
    [about(id, "tasks/get"), result(id, task(status))]
}

fn fetched(id: i64, is_error: bool) -> [Value; 2] {
    [about(id, "tasks/result"), delivered(id, json!({"content": [], "isError": is_error}))]
}

#[test]
fn a_delivered_result_ends_its_task() {
    check(&running(&[fetched(2, false), polled(3, "completed")].concat()), &[]);
    let reopened = running(&[fetched(2, false), polled(3, "working")].concat());
    check(&reopened, &["9 error reopened-task /result/status"]);
    let cancel = [about(3, "tasks/cancel"), result(3, task("cancelled"))];
    let cancelled = running(&[fetched(2, false), cancel].concat());
    check(&cancelled, &["9 error invalid-task-status /result/status"]);
    // The result overtakes the response to a request that was already under way.
    for mut messages in [reopened, cancelled] {
        messages.swap(6, 7);
        check(&messages, &[]);
    }
}

#[test]
fn a_task_that_has_ended_is_refused_with_invalid_params() {
    let refused = |status, code| {
        running(&[polled(2, status), [about(3, "tasks/cancel"), error(3, code)]].concat())
    };
    check(&refused("failed", -32602), &[]);
    check(&refused("working", -32603), &[]);
    check(&refused("failed", -32600), &["9 error invalid-task-status /error/code"]);
    check(&refused("failed", -32603), &["9 warning invalid-task-status /error/code"]);
}

#[test]
fn a_task_whose_tool_reports_an_error_has_failed() {
    check(&running(&[polled(2, "failed"), fetched(3, true)].concat()), &[]);
    check(
        &running(&[polled(2, "completed"), fetched(3, true)].concat()),
        &["9 warning invalid-task-status /result/isError"],
    );
    check(
        &running(&[fetched(2, true), polled(3, "completed"), polled(4, "completed")].concat()),
        &["9 warning invalid-task-status /result/status"],
    );
}

/// The server's task is running, and the server then sends an elicitation on line 6.
fn eliciting(mut params: Value, rest: &[Value]) -> Vec<Value> {
    params["message"] = json!("Go on?");
    params["requestedSchema"] = json!({"type": "object", "properties": {}});
    let mut messages = running(&[&[request("e", "elicitation/create", params)], rest].concat());
    messages[0]["params"]["capabilities"] =
        json!({"elicitation": {}, "tasks": {"requests": {"elicitation": {"create": {}}}}});
    messages
}

#[test]
fn the_answer_to_a_tasks_request_names_the_task() {
    let meta = |id| json!({"io.modelcontextprotocol/related-task": {"taskId": id}});
    let answer = |meta| [result("e", json!({"action": "decline", "_meta": meta}))];
    let related = |own| eliciting(json!({"_meta": meta("t")}), &answer(own));
    check(&related(meta("t")), &[]);
    check(&eliciting(json!({}), &answer(json!({}))), &[]);
    check(&related(json!({})), &["7 warning invalid-task-id /result"]);
    check(
        &related(meta("u")),
        &["7 error invalid-task-id /result/_meta/io.modelcontextprotocol~1related-task/taskId"],
    );
}

#[test]
fn each_side_has_its_own_task_ids() {
    let created = |id: Value| result(id, json!({"task": task("working")}));
    let both =
        |rest: &[Value]| eliciting(json!({"task": {}}), &[&[created(json!("e"))], rest].concat());
    // Without labels, nothing says which of the two tasks a status is about.
    check(&both(&[polled(2, "completed"), polled(3, "working")].concat()), &[]);
    let again = [request(2, "tools/call", json!({"name": "a", "task": {}})), created(json!(2))];
    check(&both(&again), &["9 error invalid-task-id /result/task/taskId"]);

    let rest =
        [polled(2, "completed"), polled(3, "working"), fetched(4, false), polled(5, "working")];
    let mut messages = labelled(&both(&rest.concat()));
    // The server creates the client's task, and polls it first.
    for (index, side) in [(5, "server"), (6, "client"), (7, "server"), (8, "client")] {
        messages[index]["from"] = json!(side);
    }
    check(&messages, &["15 error reopened-task /result/status"]);
}

#[test]
fn a_later_listing_says_whether_a_call_could_be_a_task() {
    let listed = |support| listing(2, json!({"execution": {"taskSupport": support}}));
    check(&running(&listed("optional")), &[]);
    check(&running(&listed("forbidden")), &["4 error unsupported-task-request /params/task"]);
    let changed = notification("notifications/tools/list_changed", json!({}));
    check(&running(&[&[changed][..], &listed("forbidden")].concat()), &[]);
    check(
        &with_tasks(&[[call(1), error(1, -32601)], listed("required")].concat()),
        &["4 error unsupported-task-request /params/name"],
    );
}

#[test]
fn a_request_without_a_label_needs_the_capability_of_one_side() {
    let mut messages = with_tasks(&[request(1, "tasks/list", json!({}))]);
    check(&messages, &["4 error request-without-capability /method"]);
    messages[0]["params"]["capabilities"]["tasks"] = json!({"list": {}});
    check(&messages, &[]);
}
