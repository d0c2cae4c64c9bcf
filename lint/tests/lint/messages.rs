//! Single messages: one finding for each fault, on its own token.

use serde_json::json;

use crate::*;

#[track_caller]
fn says(message: serde_json::Value, expected: &[(&str, &str)]) {
    let findings = lint(&message.to_string());
    let said: Vec<_> = findings.iter().map(|it| (it.message.as_str(), it.help.as_str())).collect();
    assert_eq!(said, expected);
}

#[test]
fn a_union_is_explained_by_the_member_that_was_meant() {
    let content = |block| result(1, json!({"content": [block]}));
    says(
        content(json!({"type": "image", "data": "AAAA", "mimetype": "image/png"})),
        &[("item 0 of `content` lacks `mimeType`", "rename `mimetype` to `mimeType`")],
    );
    says(
        content(json!({"text": "a"})),
        &[("item 0 of `content` lacks `type`", "add `type`: \"text\"")],
    );
    says(
        content(json!({"type": "json"})),
        &[(
            "`type` may not be `json`",
            r#"use "text", "image", "audio", "resource_link" or "resource""#,
        )],
    );
}

#[test]
fn a_misnamed_completion_field_is_one_fault() {
    says(
        completion(1, json!([{"value": "a", "label": "A"}])),
        &[("`label` is not a field of this object", "did you mean `title`?")],
    );
}

#[test]
fn the_limit_of_values_is_reported_once_in_every_revision() {
    let values: Vec<_> = (0..101).map(|n| format!("v{n}")).collect();
    for version in ["2024-11-05", "2025-11-25"] {
        let messages = session(version, &[complete(1, "p", "a"), completion(1, json!(values))]);
        check(&messages, &["5 error too-many-completion-values /result/completion/values"]);
    }
    let modern = result(1, json!({"resultType": "complete", "completion": {"values": values}}));
    let ask = stateless(1, "completion/complete", complete(1, "p", "a")["params"].take());
    check(&[ask, modern], &["2 error too-many-completion-values /result/completion/values"]);
}

#[test]
fn a_missing_meta_is_not_blamed_on_the_completion() {
    check(
        &[stateless(1, "tools/list", json!({})), complete(2, "p", "a")],
        &["2 error missing-field /params"],
    );
}

#[test]
fn a_lone_completion_request_has_its_context_checked() {
    let mut message = complete(1, "p", "a");
    message["params"]["context"] = json!({"arguments": {"entry": 45}});
    check(&[message], &["1 error malformed-completion-request /params/context/arguments/entry"]);
}

#[test]
fn what_only_a_later_revision_allows_is_no_fault() {
    let tool = json!({"name": "find", "inputSchema": {"type": "object"}, "outputSchema": {"type": "array"}});
    check(&[tool], &[]);
}

#[test]
fn old_revisions_check_meta_through_the_generic_request() {
    let call =
        request(1, "tools/call", json!({"name": "a", "_meta": {"progressToken": 1.5, "a b": 1}}));
    let expected = [
        "4 error wrong-type /params/_meta/progressToken",
        "4 error invalid-meta-key /params/_meta/a b",
    ];
    check(&session("2025-06-18", &[call]), &expected);
}

#[test]
fn text_in_any_script_may_be_displayed() {
    let item =
        json!({"value": "a", "title": "שלום\u{200f} 👩\u{200d}💻 ©", "description": "One\n\ttwo"});
    check(&[completion(1, json!([item]))], &[]);
    let reversed = json!([{"value": "a", "title": "\u{202e}txt.exe"}]);
    check(
        &[completion(1, reversed)],
        &["1 warning control-character-in-completion /result/completion/values/0/title"],
    );
}

#[test]
fn json_of_other_apis_is_no_message() {
    for value in [
        json!({"role": "assistant", "content": [{"type": "text", "text": "Hi"}]}),
        json!({"name": "find", "inputSchema": {"json": {"type": "object"}}}),
        json!({"tools": [{"name": "find", "input_schema": {}}]}),
        json!({"messages": [{"role": "system", "content": "Hi"}]}),
        json!({"id": 1, "result": "0x1"}),
        json!({"id": 1, "method": "tools/call"}),
        request(1, "initialize", json!({"protocolVersion": 1, "clientCapabilities": {}})),
        request(1, "tasks/get", json!({"id": "a2a-task"})),
    ] {
        let (findings, tally) = lint_with(&LINTER, "a.json", &value.to_string());
        assert_eq!((findings.len(), tally.messages), (0, 0), "{value}");
    }
}

#[test]
fn a_folder_names_the_type_of_its_examples() {
    let check = |path, text, expected: &[&str]| {
        assert_eq!(summarize(&lint_with(&LINTER, path, text).0), expected)
    };
    check("TextContent/a.json", r#"{"type": "text"}"#, &["1 error missing-field"]);
    check("CallToolRequest/a.json", r#"{"method": "tools/call", "params": {"name": "a"}}"#, &[]);
    check("2025-11-25/examples/CallToolResult/a.json", r#"{"content": []}"#, &[]);
    check(
        "2026-07-28/examples/CallToolResult/a.json",
        r#"{"content": []}"#,
        &["1 error invalid-result-type"],
    );
    check("components/Icon/package.json", r#"{"name": "icon", "main": "index.js"}"#, &[]);
}

#[test]
fn placeholders_in_a_page_are_counted_and_hide_no_other_fault() {
    let page = r#"```json
{"jsonrpc": "2.0", "id": "{{id}}", "result": {"completion": {"values": [7, ...], "total": "..."}}}
```"#;
    let (findings, tally) = lint_with(&LINTER, "guide.md", page);
    assert_eq!(
        summarize(&findings),
        ["2 error non-string-completion-value /result/completion/values/0"]
    );
    assert_eq!(tally.skipped.values().sum::<u64>(), 1);
}

#[test]
fn broken_json_is_a_fault_only_beside_mcp() {
    assert!(lint("{\"name\": \"site\" \"private\": true}\n").is_empty());
    let text = format!("{{\"jsonrpc\": \"2.0\" \"id\": 1}}\n{}\n", completion(1, json!([])));
    assert_eq!(summarize(&lint(&text)), ["1 error broken-json"]);
    let yaml = "jsonrpc: '2.0'\nid: 1\nmethod: tools/list\nparams: {cursor: [}\n";
    assert_eq!(summarize(&lint_with(&LINTER, "a.yaml", yaml).0), ["4 error broken-json"]);
}

#[test]
fn a_recording_may_hold_nothing_but_messages() {
    let entry = |key: &str, line| json!({"time": "t", "session": "s", "from": "server", key: line});
    let log = [
        entry("text", json!("Ready")),
        entry("message", json!({"level": 30})),
        entry("message", completion(1, json!([]))),
    ];
    check(&log, &["1 error non-json-on-stream", "2 error non-json-on-stream"]);
}

#[test]
fn a_flood_of_faults_arrives_whole_and_in_order() {
    let findings = lint(&lines(&vec![completion(1, json!([1, 2, 3])); 1500]));
    assert!(findings.iter().map(|it| it.line).eq((1..=1500).flat_map(|line| [line; 3])));
}

#[test]
fn one_message_reports_a_thousand_faults_and_says_that_it_has_more() {
    let (findings, tally) =
        lint_with(&LINTER, "a.json", &result(1, json!({"tools": vec![0; 5000]})).to_string());
    assert_eq!((findings.len(), tally.skipped.len()), (1001, 1));
    assert_eq!(findings[1000].rule.name, "limit-exceeded");
}

fn templates(template: &str) -> serde_json::Value {
    result(1, json!({"resourceTemplates": [{"name": "a", "uriTemplate": template}]}))
}

#[test]
fn a_template_may_have_non_ascii_literals_but_no_such_variables() {
    check(&[templates("wiki://文档/{page}")], &[]);
    for invalid in ["shop://50%引/{id}", "wiki://{文档}"] {
        check(
            &[templates(invalid)],
            &["1 error invalid-uri /result/resourceTemplates/0/uriTemplate"],
        );
    }
}

#[test]
fn no_uri_or_template_causes_a_panic() {
    let mut random = fastrand::Rng::with_seed(1);
    let pieces = [
        "a", "a:", "//", "%", "%4", "引", "é", "😀", "{", "}", "[", "]", "@", "?", "#", "*", ",",
        "\u{85}",
    ];
    for _ in 0..3000 {
        let text: String = (0..random.u8(1..8)).map(|_| *random.choice(&pieces).unwrap()).collect();
        let read = result(2, json!({"contents": [{"uri": text, "text": ""}]}));
        let messages = [request(1, "resources/templates/list", json!({})), templates(&text), read];
        assert!(lint(&lines(&messages)).iter().all(|it| it.rule.name == "invalid-uri"), "{text}");
    }
}
