//! Conversations over HTTP, whose messages are spread over sessions and streams.

use serde_json::{Value, json};

use crate::exchanges::*;
use crate::notification;

const SUBSCRIPTION: &str = "io.modelcontextprotocol/subscriptionId";

fn progress(token: &str, progress: u64) -> Value {
    notification("notifications/progress", json!({"progressToken": token, "progress": progress}))
}

fn with_token(id: u64) -> Exchange {
    call(id, "ping", json!({"_meta": {"progressToken": "p"}})).in_session()
}

fn get(events: &[Value]) -> Exchange {
    Exchange::new("GET", None, 200).in_session().streaming(events)
}

/// A stateless request whose id does not suggest that the file shows the client's first.
fn stateless(id: u64, method: &str, mut params: Value) -> Exchange {
    params["_meta"]["io.modelcontextprotocol/protocolVersion"] = json!("2026-07-28");
    params["_meta"]["io.modelcontextprotocol/clientCapabilities"] = json!({});
    let exchange = call(id, method, params);
    exchange.sending("mcp-protocol-version", "2026-07-28").sending("mcp-method", method)
}

/// Opens a session with a server that has these capabilities.
fn opening(capabilities: Value, session: &str) -> [Exchange; 2] {
    let mut first = initialize("2025-11-25").getting("mcp-session-id", session);
    first.response.as_mut().unwrap()["result"]["capabilities"] = capabilities;
    [first, initialized(202).sending("mcp-session-id", session)]
}

#[test]
fn an_archive_keeps_sessions_apart_by_their_ids() {
    let both = [opening(json!({"tools": {}}), "a"), opening(json!({}), "b")].concat();
    let tools = |session| {
        let list = call(1, "tools/list", json!({})).in_session().sending("mcp-session-id", session);
        list.answered(200, "result", json!({"tools": []}))
    };
    let ping = |session| ping().sending("mcp-session-id", session);
    let then = |rest: &[Exchange]| [&both, rest].concat();
    check_stored(&then(&[tools("a"), ping("b")]), &[]);
    check_stored(&then(&[tools("a"), ping("b"), ping("a")]), &["error reused-request-id"]);
    check_stored(&then(&[ping("redacted"), ping("b")]), &["error reused-request-id"]);
    let expected = ["error request-without-capability", "error undeclared-capability"];
    check_stored(&then(&[tools("b")]), &expected);
}

#[test]
fn clients_without_session_ids_may_use_the_same_request_ids() {
    let mut exchanges =
        [opening(json!({}), "a"), opening(json!({}), "b"), [ping(), ping()]].concat();
    for exchange in &mut exchanges {
        exchange.headers.remove("mcp-session-id");
        exchange.response_headers.remove("mcp-session-id");
    }
    check(&exchanges, &[]);
}

#[test]
fn an_archive_does_not_show_when_the_events_of_an_open_stream_came() {
    let task = |status| {
        let time = "2026-10-05T09:14:03Z";
        json!({"taskId": "t", "status": status, "ttl": 1, "createdAt": time, "lastUpdatedAt": time})
    };
    let events = [
        progress("p", 1),
        notification("notifications/tasks/status", task("completed")),
        notification("notifications/elicitation/complete", json!({"elicitationId": "e"})),
        notification("notifications/cancelled", json!({"requestId": 7})),
        notification("notifications/tools/list_changed", json!({})),
    ];
    let schema = json!({"type": "object", "properties": {}});
    let tool = json!({"name": "a", "inputSchema": schema, "outputSchema": schema});
    let answered = |id, method, params, result| {
        call(id, method, params).in_session().answered(200, "result", result)
    };
    let rest = [
        with_token(1).answered(200, "result", json!({})),
        answered(2, "tasks/get", json!({"taskId": "t"}), task("working")),
        answered(3, "tools/list", json!({}), json!({"tools": [tool]})),
        answered(4, "tools/call", json!({"name": "a"}), json!({"content": []})),
    ];
    let start = opening(json!({"tools": {"listChanged": true}, "tasks": {}}), "s1");
    check_stored(&[&start[..], &[get(&events)], &rest].concat(), &[]);
    check_stored(&[&start[..], &rest].concat(), &["error missing-structured-content"]);
    // A message is still checked on its own.
    let wrong =
        notification("notifications/progress", json!({"progressToken": "p", "progress": "1"}));
    check_stored(&[&start[..], &[get(&[wrong])]].concat(), &["error wrong-type"]);
}

#[test]
fn a_status_that_refuses_a_request_frees_its_id_and_its_token() {
    let refused = Exchange { status: 401, ..with_token(1) };
    for id in [1, 2] {
        check_in_session(
            &[refused.clone(), with_token(id).answered(200, "result", json!({}))],
            &[],
        );
    }
    let retried = [refused, with_token(1).answered(200, "result", json!({})), ping()];
    check_in_session(&retried, &["error reused-request-id"]);
}

#[test]
fn a_stateless_client_frees_a_token_by_closing_the_stream() {
    let request = |id| stateless(id, "tools/list", json!({"_meta": {"progressToken": "p"}}));
    let exchanges = [1, 2].map(|id| request(id).streaming(&[progress("p", 1)]));
    check(
        &[
            &[stateless(0, "server/discover", json!({})).answered(200, "result", discovery())],
            &exchanges[..],
        ]
        .concat(),
        &[],
    );
}

fn discovery() -> Value {
    json!({
        "resultType": "complete", "supportedVersions": ["2026-07-28"], "capabilities": {"tools": {}},
        "ttlMs": 0, "cacheScope": "public",
    })
}

#[test]
fn a_resumed_stream_may_repeat_events() {
    let first = with_token(1)
        .answered(200, "result", json!({}))
        .streaming(&[progress("p", 1), progress("p", 2)]);
    let events = [progress("p", 2), first.response.clone().unwrap()];
    let first = Exchange { event_ids: vec!["a", "b", "c"], ..first };
    let resumed = |event_ids| Exchange { event_ids, ..get(&events).sending("last-event-id", "a") };
    check_in_session(&[first.clone(), resumed(vec!["b", "c"])], &[]);
    check_in_session(&[first, resumed(vec!["b", "d"])], &["error second-reply"]);
}

#[test]
fn each_event_of_a_session_has_its_own_id() {
    let stream = |id| Exchange {
        event_ids: vec!["1"],
        ..call(id, "ping", json!({})).in_session().answered(200, "result", json!({})).streaming(&[])
    };
    check_in_session(&[stream(1), stream(2)], &["error reused-event-id"]);
}

#[test]
fn a_stateless_notification_belongs_to_the_request_of_its_stream() {
    let log = notification("notifications/message", json!({"level": "info", "data": 1}));
    let asking = |level| {
        let meta = json!({"io.modelcontextprotocol/logLevel": level, "progressToken": "p"});
        stateless(5, "tools/list", json!({"_meta": meta}))
    };
    let plain = stateless(6, "tools/list", json!({}));
    let filter = json!({"notifications": {"toolsListChanged": true}});
    let listen = stateless(7, "subscriptions/listen", filter.clone());
    let on_subscription = |method: &str, mut params: Value| {
        params["_meta"] = json!({SUBSCRIPTION: 7});
        notification(&format!("notifications/{method}"), params)
    };
    let acknowledged = on_subscription("subscriptions/acknowledged", filter);
    let changed = on_subscription("tools/list_changed", json!({}));
    let open = [
        asking("info").streaming(&[log.clone(), progress("p", 1)]),
        listen.clone().streaming(&[acknowledged.clone(), changed.clone()]),
    ];
    check(&open, &[]);
    for (event, expected) in [
        (log.clone(), "error unrequested-notification"),
        (progress("p", 2), "error invalid-progress-token"),
        (changed.clone(), "error invalid-subscription-message"),
    ] {
        check(&[&open[..], &[plain.clone().streaming(&[event])]].concat(), &[expected]);
    }
    check(
        &[asking("error").streaming(std::slice::from_ref(&log))],
        &["warning unrequested-notification"],
    );
    check(
        &[listen.clone().streaming(&[acknowledged, log])],
        &["error invalid-subscription-message"],
    );
    check(&[listen.streaming(&[changed])], &["error unacknowledged-subscription"]);
}

#[test]
fn a_retry_over_http_echoes_its_state() {
    let read =
        |id, params| stateless(id, "prompts/get", params).sending("mcp-name", "a").streaming(&[]);
    let asking = json!({"resultType": "input_required", "requestState": "s"});
    let first = Exchange { is_stream: false, ..read(1, json!({"name": "a"})) }
        .answered(200, "result", asking);
    let retry = |state| read(2, json!({"name": "a", "requestState": state}));
    check(&[first.clone(), retry("s")], &[]);
    check(&[first, retry("t")], &["error altered-request-state"]);
}

#[test]
fn an_archive_may_put_a_stream_where_it_ended() {
    let sent = |message| Exchange::new("POST", Some(message), 202).in_session();
    let question = json!({"jsonrpc": "2.0", "id": 9, "method": "ping"});
    let exchanges = [
        sent(json!({"jsonrpc": "2.0", "id": 9, "result": {}})),
        sent(notification("notifications/cancelled", json!({"requestId": 1}))),
        call(1, "ping", json!({})).in_session().streaming(&[question]),
    ];
    check_stored(&[&opening(json!({}), "s1")[..], &exchanges].concat(), &[]);
}

#[test]
fn the_sessions_of_the_old_transport_are_kept_apart() {
    let sent = |url, exchange| Exchange { url, status: 202, response: None, ..exchange };
    let [a, b] = [
        "http://127.0.0.1:3000/messages?sessionId=a",
        "http://127.0.0.1:3000/messages?sessionId=b",
    ];
    let stream = |answer: Value| {
        let events = [
            initialize("2024-11-05").response.unwrap(),
            json!({"jsonrpc": "2.0", "id": 1, "result": answer}),
        ];
        Exchange {
            url: "http://127.0.0.1:3000/sse",
            ..Exchange::new("GET", None, 200).streaming(&events)
        }
    };
    let exchanges = [
        sent(a, initialize("2024-11-05")),
        sent(b, initialize("2024-11-05")),
        sent(a, call(1, "ping", json!({}))),
        sent(b, call(1, "tools/call", json!({"name": "a"}))),
        stream(json!({})),
    ];
    check_stored(&exchanges, &[]);
}

#[test]
fn a_header_that_repeats_an_argument_must_agree_with_it() {
    let marked = |kind| json!({"type": kind, "x-mcp-header": "Shelf"});
    for (kind, argument, same, different) in [
        ("string", json!("a"), "a", "A"),
        ("string", json!("é"), "=?base64?w6k=?=", "=?base64?YQ==?="),
        ("integer", json!(42), "42.0", "43"),
        ("boolean", json!(true), "true", "True"),
    ] {
        let object = |name: &str, member| json!({"type": "object", "properties": {name: member}});
        let tool =
            json!({"name": "a", "inputSchema": object("place", object("shelf", marked(kind)))});
        let mut listing = list(1);
        listing.response.as_mut().unwrap()["result"]["tools"] = json!([tool]);
        let params = json!({"name": "a", "arguments": {"place": {"shelf": argument}}});
        let sent = |header| {
            stateless(2, "tools/call", params.clone())
                .sending("mcp-name", "a")
                .sending("Mcp-Param-Shelf", header)
        };
        let served = |header| {
            sent(header).answered(200, "result", json!({"resultType": "complete", "content": []}))
        };
        check(&[listing.clone(), served(same)], &[]);
        check(&[listing.clone(), served("<REDACTED>")], &[]);
        check(&[listing.clone(), sent(different).refused(400, -32020)], &[]);
        check(&[listing, served(different)], &["error argument-mismatch-accepted"]);
    }
}

#[test]
fn a_name_in_base64_is_compared_too() {
    let named = |header| {
        let call = stateless(2, "tools/call", json!({"name": "é"})).sending("mcp-name", header);
        [list(1), call.refused(400, -32020)]
    };
    check(&named("=?base64?w6k=?="), &[]);
    check(&named("=?base64?YQ==?="), &["warning wrong-request-header"]);
}
