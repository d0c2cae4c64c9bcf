use mcplumb_capture::probe::{Options, Outcome};
use serde_json::{Value, json};

use crate::mock::{Mock, Request, json_response};
use crate::{LIMITS, assert_stopped, entries, methods, sent_for};

const ITEMS: [(&str, &str); 3] =
    [("17", "Lisbon trip"), ("42", "Lisbon tram"), ("py-3", "Python 3")];

/// A sound server with a prompt on each of two pages and a template, unless `quirk` answers.
fn probe(quirk: impl Fn(&Request) -> Option<Value> + Send + 'static) -> Outcome {
    let sound = |request: &Request| {
        let params = &request.body["params"];
        let all = json!({"tools": {}, "prompts": {}, "resources": {}, "completions": {}});
        request.result(match request.method() {
            "server/discover" => return request.discovered(all),
            "prompts/list" if params["cursor"] == "" => {
                json!({"prompts": [{"name": "two", "arguments": [{"name": "a"}, {"name": "b"}]}]})
            }
            "prompts/list" => json!({"prompts": [{"name": "none"}], "nextCursor": ""}),
            "resources/templates/list" => {
                json!({"resourceTemplates": [{"uriTemplate": "x://{+path}{?q,path}"}]})
            }
            "completion/complete" if is_unknown(request) => {
                return request.error(-32602, "Unknown");
            }
            "completion/complete" => completion(request, |typed, value, title| {
                value.contains(typed) || title.contains(typed)
            }),
            _ => json!({}),
        })
    };
    let answer = move |request: &Request| quirk(request).unwrap_or_else(|| sound(request));
    Mock::serve(move |request| json_response(answer(request)))
        .probe(&[], &Options::new(None, LIMITS))
}

fn is_unknown(request: &Request) -> bool {
    request.body["params"]["ref"].to_string().contains("no-such")
}

fn is_for_a(request: &Request) -> bool {
    request.body["params"]["argument"]["name"] == "a"
}

fn completion(request: &Request, matches: fn(&str, &str, &str) -> bool) -> Value {
    let typed = request.body["params"]["argument"]["value"].as_str().unwrap();
    let found = ITEMS.iter().filter(|(value, title)| matches(typed, value, title));
    let values: Vec<_> =
        found.map(|(value, title)| json!({"value": value, "title": title})).collect();
    json!({"completion": {"values": values}})
}

#[test]
fn every_argument_on_every_page_is_completed() {
    let outcome = probe(|_| None);
    assert_eq!(outcome.listed, [("tool", 0), ("prompt", 2), ("resource", 0), ("template", 1)]);
    let arguments: Vec<_> = outcome.arguments.iter().map(|it| (&*it.name, it.values)).collect();
    assert_eq!(arguments, ["a", "b", "path", "q"].map(|name| (name, Some(3))));
    let last = &entries(&outcome)[outcome.arguments[3].lines.end() - 1];
    assert!(last["message"]["result"]["completion"].is_object());

    let asked = |typed: &str, context: Value| {
        entries(&outcome).iter().map(|entry| &entry["message"]["params"]).any(|params| {
            params["argument"] == json!({"name": "b", "value": typed})
                && params["context"]["arguments"] == context
        })
    };
    assert!(asked("", Value::Null));
    assert!(["", "1", "Lisbon"].iter().all(|typed| asked(typed, json!({"a": "17"}))));
}

#[test]
fn a_server_that_needs_a_first_character_is_given_one() {
    let outcome = probe(|request| {
        let is_empty = request.body["params"]["argument"]["value"] == "";
        is_empty.then(|| request.error(-32602, "Type something for `rate_limit`"))
    });
    assert_eq!(outcome.arguments[0].values, Some(2));
}

#[test]
fn an_argument_that_is_always_refused_gets_a_last_request() {
    let outcome = probe(|request| is_for_a(request).then(|| request.error(-32602, "No")));
    assert_eq!(outcome.arguments[0].values, None);
    assert_eq!(sent_for(&outcome, "last-completion").len(), 1);
}

#[test]
fn a_server_that_fails_whenever_a_number_matches_is_given_digits() {
    let outcome = probe(|request| {
        let typed =
            request.body["params"]["argument"]["value"].as_str().filter(|_| is_for_a(request))?;
        Some(match "41".starts_with(typed) {
            true => request.error(-32602, "Invalid request parameters"),
            false => request.result(json!({"completion": {"values": []}})),
        })
    });
    let last = sent_for(&outcome, "last-completion").pop().unwrap();
    assert_eq!(last["params"]["argument"]["value"], "4");
}

#[test]
fn what_is_not_declared_is_asked_for_once_and_marked() {
    let outcome = probe(|request| {
        (request.method() == "server/discover").then(|| request.discovered(json!({"prompts": {}})))
    });
    let undeclared = sent_for(&outcome, "undeclared-listing");
    let undeclared: Vec<_> = undeclared.iter().map(|request| &request["method"]).collect();
    assert_eq!(undeclared, ["tools/list", "resources/list"]);
    assert!(!methods(&outcome).contains(&"completion/complete".into()));
}

#[test]
fn endless_listings_are_left() {
    let pages = |cursor: fn(&Request) -> String| {
        probe(move |request| {
            let page = json!({"tools": [], "nextCursor": cursor(request)});
            (request.method() == "tools/list").then(|| request.result(page))
        })
    };
    assert_eq!(pages(|_| "again".into()).failure, None);
    assert_stopped(&pages(|request| request.body["id"].to_string()), "limit of 200 requests");
}
