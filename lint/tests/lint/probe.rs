//! The rules that read a probe's marks in its recording.

use serde_json::{Value, json};

use crate::{lint, summarize};

/// A request's purpose, method and parameters, and the `result` or `error` that answers it.
type Step = (&'static str, &'static str, Value, Value);

/// The handshake takes lines 1 to 3, so the answer to the first step is on line 5.
#[track_caller]
fn check(steps: &[Step], expected: &[&str]) {
    let (info, capabilities) =
        (json!({"name": "a", "version": "1"}), json!({"prompts": {}, "completions": {}}));
    let offer = json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": info});
    let welcome =
        json!({"protocolVersion": "2025-11-25", "capabilities": capabilities, "serverInfo": info});
    let mut entries = vec![
        ("client", "", json!({"id": 0, "method": "initialize", "params": offer})),
        ("server", "", json!({"id": 0, "result": welcome})),
        ("client", "", json!({"method": "notifications/initialized"})),
    ];
    for ((purpose, method, params, answer), id) in steps.iter().zip(1..) {
        let member = if answer.get("code").is_some() { "error" } else { "result" };
        let retried = if answer["code"] == 429 { "retried" } else { "" };
        entries.push(("client", purpose, json!({"id": id, "method": method, "params": params})));
        entries.push(("server", retried, json!({"id": id, member: answer})));
    }
    let line = |(from, purpose, mut message): (&str, &str, Value)| {
        message["jsonrpc"] = "2.0".into();
        let invalid = ["undeclared-listing", "failing-call", "transport-check"].contains(&purpose);
        let time = "2026-10-05T09:14:03Z";
        format!(
            "{}\n",
            json!({"time": time, "session": "a", "from": from, "purpose": purpose, "invalid": invalid, "message": message})
        )
    };
    let mut findings = lint(&entries.into_iter().map(line).collect::<String>());
    findings.retain(|finding| finding.rule.name != "rich-value-without-proposal");
    assert_eq!(summarize(&findings), expected);
}

fn error(code: i64) -> Value {
    json!({"code": code, "message": "No"})
}

fn complete(purpose: &'static str, typed: &str, answer: Value) -> Step {
    let params = json!({"ref": {"type": "ref/prompt", "name": "p"}, "argument": {"name": "a", "value": typed}});
    (purpose, "completion/complete", params, answer)
}

#[test]
fn a_title_is_unmatched_only_if_a_whole_answer_lacks_it() {
    let found = json!({"completion": {"values": [{"value": "41", "title": "Lisbon"}]}});
    let steps = |by_title: Value| {
        [
            complete("title-prefix", "Lis", by_title.clone()),
            complete("title-prefix", "Lisbo", by_title),
            complete("value-prefix", "4", found.clone()),
        ]
    };
    check(
        &steps(json!({"completion": {"values": []}})),
        &["9 warning title-not-matched /result/completion/values/0/title"],
    );
    for inconclusive in
        [found.clone(), error(-32602), json!({"completion": {"values": [], "hasMore": true}})]
    {
        check(&steps(inconclusive), &[]);
    }
}

#[test]
fn a_completion_may_be_refused_but_not_every_time() {
    check(&[complete("completion", "", error(-32602))], &[]);
    let expected = ["5 warning refused-completions /error/code"];
    check(&[complete("last-completion", "test", error(-32602))], &expected);
    let message = "2 validation errors for Completion\nvalues.0\n  Input should be a valid string";
    let invalid = json!({"code": -32602, "message": message});
    check(
        &[complete("completion", "", invalid.clone()), complete("completion", "1", invalid)],
        &expected,
    );
}

#[test]
fn a_failed_request_is_reported_once_unless_it_was_retried() {
    let failed = complete("completion", "", error(-32603));
    check(&[failed.clone(), failed], &["5 warning failed-request /error/code"]);
    check(&[("listing", "prompts/list", json!({}), error(429))], &[]);
}

#[test]
fn an_unknown_prompt_must_be_refused() {
    check(&[complete("unknown-reference", "", error(-32602))], &[]);
    let accepted = complete("unknown-reference", "", json!({"completion": {"values": []}}));
    check(&[accepted], &["5 warning unknown-reference-accepted /result"]);
}

#[test]
fn a_cursor_may_recur_only_in_another_listing() {
    let page =
        |params| ("listing", "prompts/list", params, json!({"prompts": [], "nextCursor": "a"}));
    check(&[page(json!({})), page(json!({}))], &[]);
    check(
        &[page(json!({})), page(json!({"cursor": "a"}))],
        &["7 warning endless-listing /result/nextCursor"],
    );
}

#[test]
fn undeclared_tools_count_only_if_there_are_any() {
    let list = |answer| [("undeclared-listing", "tools/list", json!({}), answer)];
    for harmless in [error(-32601), json!({}), json!({"tools": []})] {
        check(&list(harmless), &[]);
    }
    let tools = json!({"tools": [{"name": "a", "inputSchema": {"type": "object"}}]});
    check(&list(tools), &["5 error undeclared-capability /result"]);
}

#[test]
fn a_call_must_end_as_expected() {
    let get = |purpose, answer| [(purpose, "prompts/get", json!({"name": "p"}), answer)];
    check(&get("call", error(-32602)), &["5 error unexpected-call-outcome /error"]);
    check(
        &get("failing-call", json!({"messages": []})),
        &["5 error unexpected-call-outcome /result"],
    );
    check(&get("call", json!({})), &["5 error missing-field /result"]);
    check(&[("failing-call", "prompts/get", json!({"name": 7}), error(-32602))], &[]);
}
