//! Which listing of tools applies to a result.

use serde_json::{Value, json};

use crate::*;

const BROKEN: &str = "mismatched-structured-content /result/structuredContent/kilos";

fn list(id: i64, kind: &str) -> Vec<Value> {
    let schema = json!({"type": "object", "properties": {"kilos": {"type": kind}}});
    let tool = json!({"name": "weigh", "inputSchema": {"type": "object"}, "outputSchema": schema});
    vec![request(id, "tools/list", json!({})), result(id, json!({"tools": [tool]}))]
}

fn call(id: i64) -> Vec<Value> {
    let outcome =
        json!({"content": [{"type": "text", "text": "12"}], "structuredContent": {"kilos": "12"}});
    vec![request(id, "tools/call", json!({"name": "weigh"})), result(id, outcome)]
}

fn open(parts: &[Vec<Value>]) -> Vec<Value> {
    session("2025-11-25", &parts.concat())
}

fn changed() -> Vec<Value> {
    vec![notification("notifications/tools/list_changed", json!({}))]
}

#[track_caller]
fn check_unlisted(messages: &[Value]) {
    let (findings, tally) = lint_with(&LINTER, "a.jsonl", &lines(messages));
    assert_eq!(summarize(&findings), [""; 0]);
    assert!(
        matches!(&Vec::from_iter(tally.skipped)[..], [(reason, 1)] if reason.contains("not listed"))
    );
}

#[test]
fn a_listing_after_the_call_applies_and_both_places_are_shown() {
    let text = lines(&open(&[call(1), list(2, "number")]));
    let findings = lint(&text);
    assert_eq!(summarize(&findings), [format!("5 error {BROKEN}")]);
    let from = |line: u64, column: u32| {
        &text.lines().nth(line as usize - 1).unwrap()[column as usize - 1..]
    };
    assert!(from(findings[0].line, findings[0].column).starts_with(r#""12"}"#));
    assert!(
        from(findings[0].related[0].line, findings[0].related[0].column).starts_with(r#""number""#)
    );
}

#[test]
fn a_listing_of_another_session_of_the_server_gives_a_warning() {
    check(
        &[open(&[list(1, "number")]), open(&[call(1)])].concat(),
        &[&format!("10 warning {BROKEN}")],
    );
    check(
        &[open(&[call(1)]), open(&[list(1, "number")])].concat(),
        &[&format!("5 warning {BROKEN}")],
    );
}

#[test]
fn a_sessions_own_listing_outranks_that_of_another() {
    check(&[open(&[list(1, "number")]), open(&[call(1), list(2, "string")])].concat(), &[]);
}

#[test]
fn a_result_is_counted_if_no_listing_provably_applies() {
    check_unlisted(&open(&[call(1)]));
    check_unlisted(&open(&[list(1, "number"), changed(), call(2)]));
    check_unlisted(&open(&[call(1), changed(), list(2, "number")]));
    check_unlisted(
        &[open(&[list(1, "number")]), open(&[list(1, "string")]), open(&[call(1)])].concat(),
    );
    let mut other_server = open(&[list(1, "number")]);
    other_server[1]["result"]["serverInfo"]["version"] = json!("2");
    check_unlisted(&[other_server, open(&[call(1)])].concat());
}

#[test]
fn a_name_must_be_unique_across_the_pages_of_one_listing() {
    let (mut first, mut second) = (list(1, "number"), list(2, "number"));
    check(&open(&[first.clone(), second.clone()]), &[]);
    first[1]["result"]["nextCursor"] = json!("2");
    second[0]["params"]["cursor"] = json!("2");
    check(
        &open(&[first.clone(), second.clone()]),
        &["7 warning invalid-tool-name /result/tools/0/name"],
    );
    check(&open(&[first, changed(), second]), &[]);
}

/// The exchanges as 2026-07-28 has them, after a discovery of the server with this name.
fn served_by(server: &str, parts: &[Vec<Value>]) -> Vec<Value> {
    let mut messages = discovered(&parts.concat());
    let meta = messages[0]["params"]["_meta"].clone();
    for pair in messages.chunks_mut(2) {
        pair[0]["params"]["_meta"] = meta.clone();
        let result = &mut pair[1]["result"];
        result["resultType"] = json!("complete");
        if result.get("tools").is_some() {
            (result["ttlMs"], result["cacheScope"]) = (json!(0), json!("public"));
        }
        result["_meta"] =
            json!({"io.modelcontextprotocol/serverInfo": {"name": server, "version": "1"}});
    }
    messages
}

#[test]
fn a_stateless_listing_applies_only_to_its_own_server() {
    let (listed, called) = (served_by("a", &[list(1, "number")]), served_by("b", &[call(2)]));
    check_unlisted(&[&listed[..], &called].concat());
    check_unlisted(&[&listed[..], &called[2..]].concat());
    let restarted = [listed.clone(), served_by("a", &[call(1)])].concat();
    check(&restarted, &[&format!("8 error {BROKEN}")]);
    let other = served_by("b", &[list(2, "boolean"), call(3)]);
    check(&[&listed[..], &other[2..]].concat(), &[&format!("8 error {BROKEN}")]);
}
