use mcplumb_capture::probe::{Fault, Outcome};
use serde_json::{Value, json};

use crate::mock::{Mock, Request, json_response};
use crate::{LIMITS, assert_stopped, entries, faults, methods};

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
    Mock::serve(move |request| json_response(answer(request))).probe(&[], LIMITS)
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

fn by_value(request: &Request) -> Value {
    completion(request, |typed, value, _| value.starts_with(&typed.to_lowercase()))
}

#[test]
fn every_argument_on_every_page_is_completed_and_nothing_is_called() {
    let outcome = probe(|_| None);
    assert_eq!(faults(&outcome), []);
    assert_eq!(outcome.listed, [("tool", 0), ("prompt", 2), ("resource", 0), ("template", 1)]);
    let arguments: Vec<_> = outcome.arguments.iter().map(|it| (&*it.name, it.values)).collect();
    assert_eq!(arguments, ["a", "b", "path", "q"].map(|name| (name, Some(3))));
    assert_eq!(*outcome.arguments[3].lines.end(), entries(&outcome).len());
    let harmless =
        |method: &String| ["list", "complete", "discover"].iter().any(|it| method.ends_with(it));
    assert!(methods(&outcome).iter().all(harmless));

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
fn matching_values_alone_is_observed_once_at_the_title() {
    let outcome = probe(|request| is_for_a(request).then(|| request.result(by_value(request))));
    assert_eq!(faults(&outcome), [(Fault::TitleNotMatched, json!("Lisbon trip"))]);
}

#[test]
fn a_list_that_is_cut_short_proves_nothing() {
    let outcome = probe(|request| {
        is_for_a(request).then(|| {
            let mut result = by_value(request);
            result["completion"]["hasMore"] = true.into();
            request.result(result)
        })
    });
    assert_eq!(faults(&outcome), []);
}

#[test]
fn a_server_that_needs_a_first_character_is_given_one() {
    let outcome = probe(|request| {
        let is_empty = request.body["params"]["argument"]["value"] == "";
        is_empty.then(|| request.error(-32602, "Type something for `rate_limit`"))
    });
    assert_eq!((faults(&outcome), outcome.arguments[0].values), (vec![], Some(2)));
}

#[test]
fn an_accepted_unknown_reference_and_a_failed_request_are_observed() {
    let outcome = probe(|request| {
        let failed = is_for_a(request).then(|| request.error(-32603, "Internal error"));
        is_unknown(request).then(|| request.result(json!({}))).or(failed)
    });
    let expected =
        [(Fault::UnknownReferenceAccepted, json!({})), (Fault::FailedRequest, json!(-32603))];
    assert_eq!((faults(&outcome), outcome.arguments[0].values), (expected.to_vec(), None));
}

#[test]
fn what_is_not_declared_is_not_asked_for() {
    let outcome = probe(|request| {
        (request.method() == "server/discover").then(|| request.discovered(json!({"prompts": {}})))
    });
    assert_eq!(methods(&outcome), ["server/discover", "prompts/list", "prompts/list"]);
}

#[test]
fn endless_listings_are_left() {
    let pages = |cursor: fn(&Request) -> String| {
        probe(move |request| {
            let page = json!({"tools": [], "nextCursor": cursor(request)});
            (request.method() == "tools/list").then(|| request.result(page))
        })
    };
    assert_eq!(faults(&pages(|_| "again".into())), [(Fault::EndlessListing, json!("again"))]);
    assert_stopped(&pages(|request| request.body["id"].to_string()), "limit of 200 requests");
}
