//! Sessions that repeat discovery, fall back to a handshake or share a channel with the other era.

use serde_json::{Value, json};

use crate::*;

fn list(id: i64) -> Value {
    result(id, json!({"resultType": "complete", "tools": [], "ttlMs": 0, "cacheScope": "public"}))
}

#[test]
fn a_server_may_serve_both_eras_on_one_channel() {
    let old = [request(1, "tools/list", json!({})), result(1, json!({"tools": []}))];
    let new = [stateless(1, "tools/list", json!({})), list(1)];
    check(&session("2025-11-25", &[new.clone(), old.clone()].concat()), &[]);
    // The clients of both eras may have one id in flight at once.
    let interleaved = [old[0].clone(), new[0].clone(), old[1].clone(), new[1].clone()];
    check(&session("2025-11-25", &interleaved), &[]);
    check(&[discovered(&[]), session("2025-11-25", &[new, old].concat())].concat(), &[]);
}

#[test]
fn each_era_is_checked_against_its_own_revision() {
    let rest = [
        stateless(7, "tools/list", json!({})),
        result(7, json!({"tools": [], "ttlMs": 0, "cacheScope": "public"})),
        request(8, "tasks/list", json!({})),
    ];
    let expected =
        ["5 error invalid-result-type /result", "6 error method-not-in-revision /method"];
    check(&session("2025-06-18", &rest), &expected);
}

#[test]
fn a_notification_goes_to_the_era_of_its_request() {
    let call = stateless(
        1,
        "tools/call",
        json!({"name": "a", "_meta": {"progressToken": "p", "io.modelcontextprotocol/logLevel": "info"}}),
    );
    let progress =
        notification("notifications/progress", json!({"progressToken": "p", "progress": 1}));
    let log = notification("notifications/message", json!({"level": "info", "data": 1}));
    check(&session("2025-11-25", &[call, request(2, "ping", json!({})), progress, log]), &[]);
}

#[test]
fn a_ping_may_come_before_the_fallback_and_be_answered_after_it() {
    let mut messages =
        vec![discovered(&[]).remove(0), request("p", "ping", json!({})), error(0, -32601)];
    messages.extend(session("2025-11-25", &[result("p", json!({})), result(9, json!({}))]));
    check(&messages, &["8 error reply-to-unknown-request /id"]);
}

#[test]
fn a_second_discovery_keeps_what_is_in_flight() {
    let call = stateless(1, "tools/call", json!({"name": "a", "_meta": {"progressToken": "p"}}));
    let progress =
        notification("notifications/progress", json!({"progressToken": "p", "progress": 1}));
    let mut again = discovered(&[progress]);
    (again[0]["id"], again[1]["id"]) = (json!(2), json!(2));
    check(&[discovered(&[call]), again].concat(), &[]);
}

#[test]
fn a_stateless_client_may_start_again_with_the_same_ids() {
    let call =
        |name| stateless(1, "tools/call", json!({"name": name, "_meta": {"progressToken": 1}}));
    check(&[discovered(&[call("a")]), discovered(&[call("b")])].concat(), &[]);
    let expected = [
        "4 error reused-request-id /id",
        "4 error invalid-progress-token /params/_meta/progressToken",
    ];
    check(&discovered(&[call("a"), call("b")]), &expected);
}

#[test]
fn an_id_is_free_again_only_without_a_handshake() {
    check(
        &discovered(&[
            stateless(1, "tools/list", json!({})),
            list(1),
            stateless(1, "tools/list", json!({})),
        ]),
        &[],
    );
    let exchange =
        |id| [request(id, "prompts/list", json!({})), result(id, json!({"prompts": []}))];
    let long: Vec<_> = (1..10_000).chain([3]).flat_map(exchange).collect();
    check(&session("2025-11-25", &long), &["20002 error reused-request-id /id"]);
}
