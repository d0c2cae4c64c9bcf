use mcplumb_capture::probe::{Call, Options, Outcome};
use serde_json::{Map, json};

use crate::mock::{Mock, Request, json_response, response};
use crate::{LIMITS, assert_stopped, methods, sent_for};

fn call(calls: Vec<Call>, answer: fn(&Request) -> String) -> (Mock, Outcome) {
    let place = json!({"properties": {"city": {"x-mcp-header": "City"}}});
    let schema = json!({"properties": {"days": {"x-mcp-header": "Days"}, "place": place}});
    let mock = Mock::serve(move |request| match request.method() {
        "tools/call" | "prompts/get" | "resources/read" => answer(request),
        "tools/list" => json_response(
            request.result(json!({"tools": [{"name": "plan", "inputSchema": schema}]})),
        ),
        _ => json_response(request.discovered(json!({"tools": {}}))),
    });
    let outcome = mock.probe(&[], &Options { calls, ..Options::new(None, LIMITS) });
    (mock, outcome)
}

#[test]
fn calls_are_made_in_order_with_their_routing_headers() {
    let arguments = serde_json::from_value(json!({"days": 3, "place": {"city": "Évora"}})).unwrap();
    let mut calls = vec![
        Call::tool("plan", arguments),
        Call::prompt("visit", Map::new()),
        Call::resource("atlas://nowhere"),
    ];
    calls[2].fails = true;
    let (mock, outcome) = call(calls, |request| json_response(request.result(json!({}))));
    assert_eq!((outcome.calls, sent_for(&outcome, "call").len()), (3, 2));
    assert_eq!(sent_for(&outcome, "failing-call")[0]["params"]["uri"], "atlas://nowhere");
    let requests = &mock.requests.lock().unwrap()[2..5];
    let names: Vec<_> = requests.iter().filter_map(|request| request.header("mcp-name")).collect();
    assert_eq!(names, ["plan", "visit", "atlas://nowhere"]);
    assert_eq!(requests[0].header("mcp-param-days"), Some("3"));
    assert_eq!(requests[0].header("mcp-param-city"), Some("=?base64?w4l2b3Jh?="));
}

#[test]
fn a_call_is_continued_with_its_state() {
    let (_, outcome) = call(vec![Call::tool("plan", Map::new())], |request| {
        json_response(request.result(match request.body["params"]["requestState"].as_str() {
            None => json!({"resultType": "input_required", "requestState": "half"}),
            Some(_) => json!({"resultType": "complete"}),
        }))
    });
    assert_eq!(
        (outcome.calls, &sent_for(&outcome, "call")[1]["params"]["requestState"]),
        (1, &json!("half"))
    );
}

#[test]
fn a_tool_whose_answer_is_lost_is_not_called_again() {
    let (_, outcome) = call(vec![Call::tool("plan", Map::new())], |_| {
        response(200, "content-type: text/event-stream\r\n", ": working\n\n")
    });
    assert_stopped(&outcome, "broke off");
    assert_eq!(methods(&outcome), ["server/discover", "tools/list", "tools/call"]);
}
