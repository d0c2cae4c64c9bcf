//! The built-in tasks extension.

use mcplumb_schema::meta;
use serde_json::json;

use super::*;

/// A request that declares the extension.
fn declaring(id: i64, method: &str, params: Value) -> Value {
    let mut request = stateless(id, method, params);
    request["params"]["_meta"][meta::CLIENT_CAPABILITIES] =
        json!({"extensions": {"io.modelcontextprotocol/tasks": {}}});
    request
}

fn task(result_type: &str, status: &str) -> Value {
    let time = "2026-08-01T00:00:00Z";
    json!({"resultType": result_type, "taskId": "t1", "status": status, "createdAt": time, "lastUpdatedAt": time, "ttlMs": null})
}

fn completed(result: Value) -> Value {
    let mut task = task("complete", "completed");
    task["result"] = result;
    task
}

/// A tool call that becomes a task, and a request for its status.
fn polled(rest: &[Value]) -> Vec<Value> {
    let start = [
        declaring(1, "tools/call", json!({"name": "count"})),
        result(1, task("task", "working")),
        declaring(2, "tasks/get", json!({"taskId": "t1"})),
    ];
    [&start, rest].concat()
}

#[test]
fn a_whole_task_is_checked_and_clean() {
    let messages = polled(&[
        result(2, task("complete", "working")),
        declaring(3, "tasks/update", json!({"taskId": "t1", "inputResponses": {}})),
        result(3, json!({"resultType": "complete"})),
        declaring(4, "tasks/cancel", json!({"taskId": "t1"})),
        result(4, json!({"resultType": "complete"})),
        notification("notifications/tasks", completed(json!({"content": []}))),
    ]);
    let (findings, tally) = lint_with(&LINTER, "session.jsonl", &lines(&messages));
    assert_eq!((summarize(&findings), tally.skipped.len()), (vec![], 0));
}

#[test]
fn a_task_and_its_result_must_match_their_types() {
    check(
        &polled(&[result(2, task("complete", "runing"))]),
        &["4 error disallowed-value /result/status"],
    );
    check(&polled(&[result(2, task("complete", "failed"))]), &["4 error missing-field /result"]);
    let wrong = completed(json!({"content": "oops"}));
    check(&polled(&[result(2, wrong)]), &["4 error wrong-type /result/result/content"]);
}

#[test]
fn the_result_of_a_task_must_match_the_tools_output_schema() {
    let output = json!({"type": "object", "properties": {"count": {"type": "integer"}}});
    let tool = json!({"name": "count", "inputSchema": {"type": "object"}, "outputSchema": output});
    let listing =
        json!({"resultType": "complete", "tools": [tool], "ttlMs": 0, "cacheScope": "public"});
    let content = json!([{"type": "text", "text": r#"{"count":"many"}"#}]);
    let done = completed(json!({"content": content, "structuredContent": {"count": "many"}}));
    let listed = vec![stateless(0, "tools/list", json!({})), result(0, listing)];
    let expected = ["6 error mismatched-structured-content /result/result/structuredContent/count"];
    check(&[listed, polled(&[result(2, done)])].concat(), &expected);
}

#[test]
fn a_final_status_cannot_change() {
    let again = declaring(3, "tasks/get", json!({"taskId": "t1"}));
    let rest =
        [result(2, task("complete", "cancelled")), again, result(3, task("complete", "working"))];
    check(&polled(&rest), &["6 error reopened-task /result/status"]);
}

#[test]
fn a_task_answers_only_a_tool_call_that_declares_the_extension() {
    let expected = ["2 error invalid-result-type /result/resultType"];
    let undeclared = stateless(1, "tools/call", json!({"name": "count"}));
    check(&[undeclared, result(1, json!({"resultType": "task"}))], &expected);
    let prompt = declaring(1, "prompts/get", json!({"name": "review"}));
    check(&[prompt, result(1, task("task", "working"))], &expected);
}

#[test]
fn methods_need_the_declaration_and_the_revision() {
    let get = |id| stateless(id, "tasks/get", json!({"taskId": "t1"}));
    check(&[get(1), get(2)], &["1 warning undeclared-extension /method"]);
    let removed = declaring(1, "tasks/result", json!({"taskId": "t1"}));
    check(&[removed], &["1 error method-not-in-revision /method"]);
    let early = request(1, "tasks/update", json!({"taskId": "t1", "inputResponses": {}}));
    check(&session("2025-11-25", &[early]), &["4 error method-not-in-revision /method"]);
}
