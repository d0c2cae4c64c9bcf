//! Pairing, revisions, and the logs that must not raise a false alarm.

use mcplumb_lint::{Linter, Settings};
use mcplumb_schema::{Proposal, Revision};
use serde_json::{Value, json};

use crate::*;

const LATE: &str = "2025-11-25";

fn rich() -> Value {
    json!([{"value": "45", "title": "Trip"}])
}

#[test]
fn the_result_of_the_handshake_names_the_revision() {
    let mut messages = session(LATE, &[request(1, "ping", json!({})), result(1, json!({}))]);
    messages.push(request(2, "tasks/list", json!({})));
    messages[1]["result"]["protocolVersion"] = json!("2025-06-18");
    check(&messages, &["6 error method-not-in-revision /method"]);
}

#[test]
fn an_unknown_version_names_its_stand_in() {
    let findings = lint(&lines(&session("2025-08-01", &[])));
    assert_eq!(
        summarize(&findings),
        ["2 warning unknown-protocol-version /result/protocolVersion"]
    );
    assert!(findings[0].message.ends_with("so 2025-06-18 is used instead"));
}

#[test]
fn rich_values_need_the_proposal_only_on_a_known_revision() {
    check(&[complete(1, "p", "a"), completion(1, rich())], &[]);
    let messages = session(LATE, &[complete(1, "p", "a"), completion(1, rich())]);
    check(&messages, &["5 error rich-value-without-proposal /result/completion/values/0"]);
    let settings = Settings { proposals: vec![Proposal::SEP_2293], ..Settings::default() };
    assert!(lint_with(&Linter::new(&settings).unwrap(), "a.jsonl", &lines(&messages)).0.is_empty());
}

#[test]
fn a_refused_or_ignored_discovery_falls_back_without_a_finding() {
    let discover = stateless(0, "server/discover", json!({}));
    let rest = [request(1, "tools/list", json!({})), result(1, json!({"tools": []}))];
    let forced = Settings { revision: Some(Revision::V2025_11_25), ..Settings::default() };
    for refusal in
        [vec![], vec![error(0, -32601)], vec![error(0, -32002)], vec![error(Value::Null, -32000)]]
    {
        let text = lines(&[vec![discover.clone()], refusal, session(LATE, &rest)].concat());
        assert_eq!(summarize(&lint(&text)), [""; 0], "{text}");
        let findings = lint_with(&Linter::new(&forced).unwrap(), "a.jsonl", &text).0;
        assert_eq!(summarize(&findings), [""; 0], "{text}");
    }
}

#[test]
fn both_sides_may_use_one_id() {
    let call = request(1, "tools/call", json!({"name": "find"}));
    let (roots, content) = (result(1, json!({"roots": []})), result(1, json!({"content": []})));
    let ask = request(1, "roots/list", json!({}));
    check(&session(LATE, &[call.clone(), ask.clone(), roots.clone(), content.clone()]), &[]);
    check(&session(LATE, &[call.clone(), ask, content.clone(), roots]), &[]);
    check(
        &session(LATE, &[call, request(1, "ping", json!({})), result(1, json!({})), content]),
        &[],
    );
}

#[test]
fn a_log_may_show_one_side_only() {
    let all = session(LATE, &[]);
    let progress =
        notification("notifications/progress", json!({"progressToken": 1, "progress": 1}));
    let server =
        [all[1].clone(), request(1, "roots/list", json!({})), progress, result(1, json!({}))];
    check(&server, &[]);
    let list = request(1, "tools/list", json!({}));
    check(
        &[
            all[0].clone(),
            all[2].clone(),
            list,
            result(1, json!({"roots": []})),
            result(1, json!({})),
        ],
        &[],
    );
}

#[test]
fn a_conversation_may_restart() {
    let exchange = [request(1, "tools/list", json!({})), result(1, json!({"tools": []}))];
    let cut_short = session("2024-11-05", &[request(1, "prompts/list", json!({}))]);
    check(&[cut_short, session(LATE, &exchange), session(LATE, &exchange)].concat(), &[]);
}

#[test]
fn sessions_may_overlap_without_labels() {
    let a = session("2024-11-05", &[complete(1, "p", "a"), completion(1, json!(["x"]))]);
    let mut b =
        session(LATE, &[request(1, "tools/list", json!({})), result(1, json!({"tools": []}))]);
    b[1]["result"]["capabilities"] = json!({"tools": {}});
    check(&a.into_iter().zip(b).flat_map(<[_; 2]>::from).collect::<Vec<_>>(), &[]);
}

#[test]
fn every_message_may_be_logged_twice() {
    let once =
        session(LATE, &[request(1, "tools/list", json!({})), result(1, json!({"tools": []}))]);
    check(&once.iter().flat_map(|it| [it.clone(), it.clone()]).collect::<Vec<_>>(), &[]);
}

#[test]
fn an_error_about_an_unreadable_request_needs_no_id() {
    let without_id = json!({"jsonrpc": "2.0", "error": {"code": -32700, "message": "No"}});
    check(&session("2025-06-18", &[error(Value::Null, -32700)]), &[]);
    check(&session(LATE, &[without_id, error(Value::Null, -32700)]), &["5 warning invalid-id /id"]);
    check(
        &session(LATE, &[result(Value::Null, Value::Null)]),
        &["4 error reply-to-notification /id"],
    );
}

#[test]
fn other_protocols_and_extensions_are_counted_and_not_judged() {
    let hover = [request(1, "textDocument/hover", json!([])), result(1, json!({"contents": []}))];
    let (findings, tally) = lint_with(&LINTER, "a.jsonl", &lines(&hover));
    assert_eq!((findings.len(), tally.messages, tally.skipped.values().sum::<u64>()), (0, 0, 2));
    let (findings, tally) = lint_with(&LINTER, "a.jsonl", &lines(&session(LATE, &hover)));
    assert_eq!((findings.len(), tally.messages, tally.skipped.values().sum::<u64>()), (0, 5, 2));
}

#[test]
fn a_listing_counts_only_when_it_is_complete_and_current() {
    let page = |id, name, cursor: Option<&str>| {
        let mut page =
            result(id, json!({"prompts": [{"name": name, "arguments": [{"name": "a"}]}]}));
        cursor.inspect(|cursor| page["result"]["nextCursor"] = json!(cursor));
        page
    };
    let messages = [
        request(1, "prompts/list", json!({})),
        page(1, "first", Some("2")),
        complete(2, "second", "a"),
        request(3, "prompts/list", json!({"cursor": "2"})),
        page(3, "second", None),
        complete(4, "first", "a"),
        complete(5, "third", "a"),
        notification("notifications/prompts/list_changed", json!({})),
        complete(6, "third", "a"),
    ];
    check(&messages, &["7 warning unlisted-completion-target /params/ref/name"]);
}

#[test]
fn a_title_that_is_also_a_value_may_be_submitted() {
    let get = request(2, "prompts/get", json!({"name": "p", "arguments": {"a": "Trip"}}));
    let values = json!([{"value": "45", "title": "Trip"}, "Trip"]);
    check(&[complete(1, "p", "a"), completion(1, values), get.clone()], &[]);
    check(&[complete(1, "p", "other"), completion(1, rich()), get], &[]);
}

#[test]
fn progress_lasts_as_long_as_its_request_or_task() {
    let call = |params: Value| request(1, "tools/call", params);
    let plain = call(json!({"name": "find", "_meta": {"progressToken": "p"}}));
    let progress =
        notification("notifications/progress", json!({"progressToken": "p", "progress": 1}));
    let ended = session(LATE, &[plain, result(1, json!({"content": []})), progress.clone()]);
    check(&ended, &["6 error invalid-progress-token /params/progressToken"]);

    let time = "2025-11-25T10:00:00Z";
    let task = json!({"taskId": "t", "status": "working", "ttl": null, "createdAt": time, "lastUpdatedAt": time});
    let augmented = call(json!({"name": "find", "task": {}, "_meta": {"progressToken": "p"}}));
    let mut messages = session(LATE, &[augmented, result(1, json!({"task": task})), progress]);
    messages[1]["result"]["capabilities"]["tasks"] = json!({"requests": {"tools": {"call": {}}}});
    check(&messages, &[]);
}

#[test]
fn a_stateless_server_asks_for_input_only_where_it_may() {
    let asking = result(
        1,
        json!({"resultType": "input_required", "inputRequests": {"r": {"method": "roots/list"}}}),
    );
    let call = stateless(1, "tools/call", json!({"name": "find"}));
    check(&[call, asking], &["2 error request-without-capability /result/inputRequests/r/method"]);
    let waiting = result(1, json!({"resultType": "input_required", "requestState": "s"}));
    check(
        &[stateless(1, "tools/list", json!({})), waiting],
        &["2 error invalid-result-type /result/resultType"],
    );
}

#[test]
fn a_long_log_with_no_answers_raises_nothing() {
    let requests: Vec<_> = (1..20_000).map(|id| request(id, "ping", json!({}))).collect();
    check(&session(LATE, &[requests, vec![result(1, json!({}))]].concat()), &[]);
}

#[test]
fn a_message_without_jsonrpc_is_a_fault_only_on_the_wire() {
    let bare = json!({"id": 1, "method": "tools/list"});
    let rest = [bare.clone(), result(1, json!({"tools": []}))];
    check(&session(LATE, &rest), &["4 error malformed-envelope"]);
    let summarized: String =
        session(LATE, &[bare]).iter().map(|it| format!("INFO {it}\n")).collect();
    assert_eq!(summarize(&lint(&summarized)), [""; 0]);
}

#[test]
fn a_stateless_log_is_whole_if_it_starts_with_the_first_id() {
    let progress =
        notification("notifications/progress", json!({"progressToken": "x", "progress": 1}));
    let log = |id| {
        let done = result(id, json!({"resultType": "complete", "content": []}));
        [stateless(id, "tools/call", json!({"name": "a"})), progress.clone(), done.clone(), done]
    };
    check(
        &log(1),
        &["2 error invalid-progress-token /params/progressToken", "4 error second-reply /id"],
    );
    check(&log(70), &["4 warning second-reply /id"]);
}

#[test]
fn a_stateless_request_needs_its_version() {
    let meta = json!({"_meta": {"io.modelcontextprotocol/clientCapabilities": {}}});
    check(&[request(1, "tools/list", meta)], &["1 error missing-field /params/_meta"]);
}

#[test]
fn a_client_that_names_only_urls_has_no_forms() {
    let form = json!({"message": "Name?", "requestedSchema": {"type": "object", "properties": {}}});
    let offering = |modes| {
        let mut messages = session(LATE, &[request(1, "elicitation/create", form.clone())]);
        messages[0]["params"]["capabilities"] = json!({"elicitation": modes});
        messages
    };
    check(&offering(json!({})), &[]);
    check(&offering(json!({"form": {}, "url": {}})), &[]);
    check(&offering(json!({"url": {}})), &["4 error request-without-capability /method"]);
}

#[test]
fn a_retry_needs_a_state_only_if_the_server_gave_one() {
    let call = |id, params| stateless(id, "tools/call", params);
    let retry = call(2, json!({"name": "a", "inputResponses": {}}));
    let asking = |key: &str, value| result(1, json!({"resultType": "input_required", key: value}));
    let first = call(1, json!({"name": "a"}));
    check(&[first.clone(), asking("inputRequests", json!({})), retry.clone()], &[]);
    check(
        &[first, asking("requestState", json!("s")), retry],
        &["3 error altered-request-state /params/inputResponses"],
    );
}

#[test]
fn a_task_is_checked_without_its_request_and_may_be_answered_late() {
    let time = "2025-11-25T10:00:00Z";
    let task = |status| json!({"taskId": "t", "status": status, "ttl": null, "createdAt": time, "lastUpdatedAt": time});
    check(&[result(1, task("done"))], &["1 error disallowed-value /result/status"]);
    let get = |id| request(id, "tasks/get", json!({"taskId": "t"}));
    let late = [get(1), get(2), result(2, task("failed")), result(1, task("working"))];
    let mut messages = session(LATE, &late);
    messages[1]["result"]["capabilities"] = json!({"tasks": {}});
    check(&messages, &[]);
}
