//! Subscriptions, log levels, retries and cancellation from 2026-07-28 on.

use serde_json::{Value, json};

use crate::*;

const SUBSCRIPTION: &str = "io.modelcontextprotocol/subscriptionId";

fn on_subscription(method: &str, mut params: Value) -> Value {
    params["_meta"] = json!({SUBSCRIPTION: 1});
    notification(&format!("notifications/{method}"), params)
}

fn subscribed(rest: &[Value]) -> Vec<Value> {
    let filter = json!({"notifications": {"toolsListChanged": true, "resourceSubscriptions": ["file:///a"]}});
    let opening = [
        stateless(1, "subscriptions/listen", filter.clone()),
        on_subscription("subscriptions/acknowledged", filter),
    ];
    discovered(&[&opening, rest].concat())
}

fn cancel(id: i64) -> Value {
    notification("notifications/cancelled", json!({"requestId": id}))
}

#[test]
fn a_subscription_carries_only_what_it_asked_for() {
    let updated = |uri| on_subscription("resources/updated", json!({"uri": uri}));
    check(&subscribed(&[updated("file:///a"), updated("file:///a/part")]), &[]);
    check(
        &subscribed(&[updated("file:///b")]),
        &["5 warning unrequested-notification /params/uri"],
    );
    check(
        &subscribed(&[on_subscription("prompts/list_changed", json!({}))]),
        &["5 error unrequested-notification /method"],
    );
    let log = on_subscription("message", json!({"level": "info", "data": 1}));
    let expected = "5 error invalid-subscription-message /params/_meta/io.modelcontextprotocol~1subscriptionId";
    check(&subscribed(&[log]), &[expected]);
}

#[test]
fn a_subscription_ends_when_the_server_says_so() {
    let changed = on_subscription("tools/list_changed", json!({}));
    let closed = |id| result(1, json!({"resultType": "complete", "_meta": {SUBSCRIPTION: id}}));
    check(
        &subscribed(&[closed(1), changed.clone()]),
        &["6 error unrequested-notification /method"],
    );
    let expected = "5 error invalid-subscription-message /result/_meta/io.modelcontextprotocol~1subscriptionId";
    check(&subscribed(&[closed(2)]), &[expected]);
    // This notification may have crossed the client's cancellation.
    check(&subscribed(&[cancel(1), changed]), &[]);
}

#[test]
fn a_server_may_cancel_only_a_subscription() {
    let by_server = |id| {
        let mut messages =
            labelled(&subscribed(&[stateless(2, "tools/call", json!({"name": "a"})), cancel(id)]));
        messages[5]["from"] = json!("server");
        messages
    };
    check(&by_server(1), &[]);
    check(&by_server(2), &["6 error invalid-cancellation /params/requestId"]);
}

#[test]
fn a_log_level_holds_for_one_request() {
    let call = stateless(
        1,
        "tools/call",
        json!({"name": "a", "_meta": {"io.modelcontextprotocol/logLevel": "warning"}}),
    );
    let log = |level| notification("notifications/message", json!({"level": level, "data": 1}));
    let done = result(1, json!({"resultType": "complete", "content": []}));
    let expected = [
        "5 warning unrequested-notification /params/level",
        "7 error unrequested-notification /method",
    ];
    check(&discovered(&[call, log("error"), log("info"), done, log("error")]), &expected);
}

fn ask(id: i64, state: &str) -> Value {
    result(id, json!({"resultType": "input_required", "requestState": state}))
}

fn call(id: i64, name: &str, state: Option<&str>) -> Value {
    stateless(
        id,
        "tools/call",
        state.map_or(json!({"name": name}), |it| json!({"name": name, "requestState": it})),
    )
}

#[test]
fn a_state_belongs_to_the_request_that_it_was_given_for() {
    check(
        &[call(1, "a", None), ask(1, "s"), call(2, "b", Some("s"))],
        &["3 error altered-request-state /params/requestState"],
    );
    let rounds = [
        call(1, "a", None),
        ask(1, "s"),
        call(2, "a", Some("s")),
        ask(2, "s"),
        call(2, "a", Some("s")),
    ];
    check(&rounds, &["5 error retry-with-same-id /id"]);
}

#[test]
fn retries_of_like_requests_may_overlap() {
    let first = [call(1, "a", None), call(2, "a", None), ask(1, "s"), ask(2, "s")];
    check(&[&first[..], &[call(2, "a", Some("s")), call(1, "a", Some("s"))]].concat(), &[]);
}

#[test]
fn the_answer_to_a_form_is_checked_in_the_retry() {
    let schema =
        json!({"type": "object", "properties": {"age": {"type": "integer"}}, "required": ["age"]});
    let form = json!({"method": "elicitation/create", "params": {"message": "Age?", "requestedSchema": schema}});
    let answering = |answer: Value| {
        let mut first = call(1, "a", None);
        first["params"]["_meta"]["io.modelcontextprotocol/clientCapabilities"] =
            json!({"elicitation": {}});
        let asked =
            result(1, json!({"resultType": "input_required", "inputRequests": {"f": form}}));
        [
            first,
            asked,
            stateless(2, "tools/call", json!({"name": "a", "inputResponses": {"f": answer}})),
        ]
    };
    check(&answering(json!({"action": "accept", "content": {"age": 3}})), &[]);
    check(&answering(json!({"action": "decline"})), &[]);
    check(
        &answering(json!({"action": "accept"})),
        &["3 warning mismatched-elicited-content /params/inputResponses/f"],
    );
    let expected = "3 warning mismatched-elicited-content /params/inputResponses/f/content/age";
    check(&answering(json!({"action": "accept", "content": {"age": "3"}})), &[expected]);
}

#[test]
fn a_header_annotation_must_be_reached_through_properties() {
    let marked = |name| json!({"type": "string", "x-mcp-header": name});
    let properties = json!({
        "nested": {"type": "object", "properties": {"a": marked("A")}},
        "list": {"type": "array", "items": marked("B")},
        "ratio": {"type": ["number", "null"], "x-mcp-header": "C"},
    });
    let tool = json!({"name": "a", "inputSchema": {"type": "object", "properties": properties}});
    let at = |path| {
        format!("1 error invalid-header-annotation /inputSchema/properties/{path}/x-mcp-header")
    };
    check(&[tool], &[&at("list/items"), &at("ratio")]);
}

#[test]
fn a_subscription_is_checked_in_a_file_that_starts_late() {
    let mut listen =
        stateless(1, "subscriptions/listen", json!({"notifications": {"toolsListChanged": true}}));
    listen["id"] = json!("a");
    let changed =
        |id| notification("notifications/tools/list_changed", json!({"_meta": {SUBSCRIPTION: id}}));
    check(&[listen.clone(), changed("a")], &["2 error unacknowledged-subscription /method"]);
    check(&[listen, changed("earlier")], &[]);
}

#[test]
fn an_input_request_gets_the_result_of_its_own_method() {
    let mut call = stateless(1, "tools/call", json!({"name": "a"}));
    call["params"]["_meta"]["io.modelcontextprotocol/clientCapabilities"] = json!({"roots": {}});
    let inputs =
        json!({"resultType": "input_required", "inputRequests": {"r": {"method": "roots/list"}}});
    let answered = |answer| {
        let retry =
            stateless(2, "tools/call", json!({"name": "a", "inputResponses": {"r": answer}}));
        [call.clone(), result(1, inputs.clone()), retry]
    };
    check(&answered(json!({"roots": []})), &[]);
    check(
        &answered(json!({"action": "decline"})),
        &["3 warning missing-input-response /params/inputResponses/r"],
    );
}
