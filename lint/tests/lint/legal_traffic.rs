//! Random legal traffic gets no finding, whole or in the parts that a log may keep.

use fastrand::Rng;
use mcplumb_schema::Side::{self, Client, Server};
use serde_json::{Value, json};

use crate::*;

type Exchange = Vec<(Side, Value)>;

fn progress(token: i64, amount: u32) -> (Side, Value) {
    (
        Server,
        notification("notifications/progress", json!({"progressToken": token, "progress": amount})),
    )
}

fn cancellation(id: i64) -> Value {
    notification("notifications/cancelled", json!({"requestId": id}))
}

/// An exchange of 2025-11-25 that may use the ids `id` and `id + 1` on either side.
fn with_handshake(random: &mut Rng, id: i64, token: i64) -> Exchange {
    let call = request(id, "tools/call", json!({"name": "a", "_meta": {"progressToken": token}}));
    let done = json!({"content": []});
    match random.u8(..6) {
        0 => {
            vec![(Client, call), progress(token, 1), progress(token, 2), (Server, result(id, done))]
        }
        1 => vec![(Client, call), progress(token, 9), (Client, cancellation(id))],
        2 => vec![
            (Client, call),
            (Client, cancellation(id)),
            progress(token, 1),
            (Server, error(id, -32603)),
        ],
        3 => vec![
            (Client, call),
            (Server, request(id, "roots/list", json!({}))),
            (Client, result(id, json!({"roots": []}))),
            (Server, result(id, done)),
        ],
        4 => vec![(Server, request(id, "ping", json!({}))), (Client, result(id, json!({})))],
        _ => {
            let (name, time) = (format!("t{id}"), "2025-11-25T10:00:00Z");
            let task = json!({"taskId": name, "status": "working", "ttl": null, "createdAt": time, "lastUpdatedAt": time});
            let delivered = json!({"content": [], "_meta": {"io.modelcontextprotocol/related-task": {"taskId": name}}});
            let mut creating = call;
            creating["params"]["task"] = json!({});
            vec![
                (Client, creating),
                (Server, result(id, json!({"task": task}))),
                progress(token, 1),
                (Client, request(id + 1, "tasks/result", json!({"taskId": name}))),
                (Server, result(id + 1, delivered)),
            ]
        }
    }
}

/// An exchange of 2026-07-28 that may use the ids `id` and `id + 1`.
fn without_handshake(random: &mut Rng, id: i64, token: i64) -> Exchange {
    let meta = json!({"progressToken": token, "io.modelcontextprotocol/logLevel": "info"});
    let call = (Client, stateless(id, "tools/call", json!({"name": "a", "_meta": meta})));
    let done = |id| (Server, result(id, json!({"resultType": "complete", "content": []})));
    let subscribed = json!({"io.modelcontextprotocol/subscriptionId": id});
    let filter = json!({"toolsListChanged": true});
    match random.u8(..5) {
        0 => vec![
            call,
            progress(token, 1),
            (Server, notification("notifications/message", json!({"level": "error", "data": 1}))),
            done(id),
        ],
        1 => vec![call, progress(token, 9), (Client, cancellation(id))],
        2 => vec![
            call,
            (Server, result(id, json!({"resultType": "input_required", "requestState": "s"}))),
            (Client, stateless(id + 1, "tools/call", json!({"name": "a", "requestState": "s"}))),
            done(id + 1),
        ],
        3 => vec![
            (Client, stateless(id, "subscriptions/listen", json!({"notifications": filter}))),
            (
                Server,
                notification(
                    "notifications/subscriptions/acknowledged",
                    json!({"notifications": filter, "_meta": subscribed}),
                ),
            ),
            (
                Server,
                notification("notifications/tools/list_changed", json!({"_meta": subscribed})),
            ),
            (Server, result(id, json!({"resultType": "complete", "_meta": subscribed}))),
        ],
        _ => {
            let mut discovery = discovered(&[]);
            discovery.iter_mut().for_each(|message| message["id"] = json!(id));
            [Client, Server].into_iter().zip(discovery).collect()
        }
    }
}

/// Three lanes run at once, each with one progress token that its exchanges use in turn.
fn traffic(random: &mut Rng) -> Exchange {
    let eras =
        random.choice([[true; 3], [false; 3], [true, true, false], [true, false, false]]).unwrap();
    let mut messages = Exchange::new();
    if eras.contains(&true) {
        let mut handshake = session("2025-11-25", &[]);
        handshake[1]["result"]["capabilities"]["tasks"] =
            json!({"requests": {"tools": {"call": {}}}});
        handshake[1]["result"]["capabilities"]["logging"] = json!({});
        messages.extend([Client, Server, Client].into_iter().zip(handshake));
    }
    let mut lanes = [Exchange::new(), Exchange::new(), Exchange::new()];
    for step in 0..random.i64(10..60) {
        let lane = random.usize(..3);
        if lanes[lane].is_empty() {
            let exchange = if eras[lane] { with_handshake } else { without_handshake };
            lanes[lane] = exchange(random, 2 * step + 1, lane as i64);
        }
        messages.push(lanes[lane].remove(0));
    }
    messages
}

#[test]
fn legal_traffic_gets_no_finding() {
    for seed in 0..150 {
        let random = &mut Rng::with_seed(seed);
        // The second run starts again with the same ids.
        let mut messages = traffic(random);
        if messages[0].1["method"] == "initialize"
            && messages.iter().all(|(_, it)| !it.to_string().contains("2026"))
        {
            messages.extend(
                traffic(random).into_iter().skip_while(|(_, it)| it["method"] != "initialize"),
            );
        }
        let of_side = |side| messages.iter().filter(|it| it.0 == side).cloned().collect();
        // A log that starts with a discovery counts as whole.
        let late = messages.iter().skip(random.usize(..messages.len()));
        let late_start =
            late.skip_while(|(_, it)| it["method"] == "server/discover").cloned().collect();
        let views = [
            ("whole", messages.clone()),
            ("client", of_side(Client)),
            ("server", of_side(Server)),
            ("late", late_start),
        ];
        // Without its handshake, a session's requests look like stateless ones that lack `_meta`.
        let has_both_eras = messages[0].1["method"] == "initialize"
            && messages.iter().any(|(_, it)| it.to_string().contains("2026"));
        for (view, part) in
            views.into_iter().filter(|(view, _)| !(has_both_eras && *view == "late"))
        {
            for is_labelled in [false, true] {
                let entry = |(side, message): &(Side, Value)| match is_labelled {
                    true => json!({"session": "s", "from": side.name(), "message": message}),
                    false => message.clone(),
                };
                let text = lines(&part.iter().map(entry).collect::<Vec<_>>());
                assert_eq!(summarize(&lint(&text)), [""; 0], "seed {seed}, {view}:\n{text}");
            }
        }
    }
}
