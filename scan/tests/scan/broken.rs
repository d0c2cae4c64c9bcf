//! Syntax errors, truncation and noise are told apart, and none of them hides what follows.

use serde_json::json;

use crate::harness::{PING, messages, outline};

#[track_caller]
fn check(name: &str, text: &str, expected: &[&str]) {
    assert_eq!(
        outline(name, &text.replace('@', PING).replace('%', r#""jsonrpc":"2.0""#)),
        expected
    );
}

#[test]
fn broken_json_is_located_on_its_token() {
    check(
        "a.jsonl",
        "@\n{%,\"id\":NaN,\"result\":{\"completion\":1}}\n@",
        &["message 1", "broken 2:23 NaN", "message 3"],
    );
    check("a.json", "{\n  %\n  \"id\": 1\n}\n", &["broken 3:3 \"id\""]);
    check(
        "a.json",
        "[\n  @\n  @,\n  @\n]\n",
        &["message 2", "broken 3:3 {", "message 3", "message 4"],
    );
    check("a.json", "{\n  \"completion\": {\"a\": 01}\n}", &["broken 2:23 01"]);
    check("a.json", "@\n}\n", &["message 1", "broken 2:1 }"]);
    check("a.jsonl", "@}\n@\n", &["message 1", "broken 1:41 }", "message 2"]);
    check("a.log", "got {%,\"id\":1,\"result\":True}\n", &["broken 1:38 True"]);
    check("a.md", "> ```json\n> {\n>   %\n>   \"id\": 1\n> }\n> ```\n", &["broken 4:5 \"id\""]);
    check("a.yaml", "jsonrpc: '2.0'\nid: [1\nmethod: a: b\n", &["broken 3:7 :"]);
}

#[test]
fn a_value_left_open_does_not_swallow_the_next() {
    check("a.jsonl", "{%,\"result\":[\n@\n@\n", &["broken 1:27 [", "message 2", "message 3"]);
    check("a.jsonl", "@\n{\"level\":1\n@\n", &["message 1", "broken 2:10 1", "message 3"]);
    check(
        "a.md",
        "```json\n{\n  %,\n  \"id\": 1\n```\n```json\n@\n```\n",
        &["broken 4:9 1", "message 7"],
    );
    check("a.json", "[\n  @,\n", &["message 2", "broken 2:43 ,"]);
}

#[test]
fn what_a_logger_cut_is_skipped() {
    for cut in [
        "{%,\"result\":{\"a\":\"b",
        "{%,\"result\":{\"a\":[1, { metadata: undefined }",
        &format!("{{\"result\":{{\"a\":\"{0}...[9 chars truncated]...{0}\"}},%}}", "b".repeat(200)),
        "{\"result\":{\"a...[9 chars truncated]...c\"},%}",
        "data=\"{\\\"jsonrpc\\\":\\\"2.0\\\",\\\"res\" n=1",
        "{'jsonrpc': '2.0', 'result': {'a': 'b",
    ] {
        check("a.txt", &format!("1 got {cut}\n2 got @\n"), &["Truncated", "message 2"]);
    }
    check("a.jsonl", "@\n{%,\"resu", &["message 1", "Truncated"]);
    check(
        "a.log",
        "{\"msg\":\"{\\\"jsonrpc\\\":\\\"2.0\\\",\\\"res\n{\"message\":@}",
        &["Truncated", "message 2"],
    );
}

#[test]
fn a_message_may_speak_of_truncation() {
    check("a.jsonl", "{%,\"id\":1,\"result\":{\"a\":\"b...[9 chars truncated]\"}}", &["message 1"]);
    check("a.log", "got {%,\"id\":1,\"result\":{\"truncated\":true}}", &["message 1"]);
    let long = "b".repeat(200);
    for text in [
        "b… (truncated)".to_owned(),
        "b...[9 chars truncated]...c".to_owned(),
        format!("{long}...[9 chars truncated]\",\"c\":\"{long}"),
        format!("{long}\\n...[9 chars truncated]...\\n{long}"),
    ] {
        check("a.log", &format!("got {{%,\"result\":{{\"a\":\"{text}\"}}}}"), &["message 1"]);
    }
}

#[test]
fn code_is_never_broken() {
    check(
        "a.md",
        "```python\nsend({%, \"id\": next(ids), \"method\": \"ping\"})\n```\n",
        &["NotJson"],
    );
    check(
        "a.md",
        "```python\nsend({%, \"id\": n, \"result\": {\"a\": True}})\n```\n",
        &["message 2"],
    );
    check("a.md", "```mermaid\nA->>B: { tools: [...] }\n```\n{note}\n", &[]);
}

#[test]
fn only_a_raw_stream_has_noise() {
    let text = "> app@1 start\n\n@\n{ port: 1 }\n[info] ready {}\n# remark\n{\"level\":1}\n@\n"
        .replace("p@", "p-");
    check(
        "a.jsonl",
        &text,
        &["noise 1", "message 3", "noise 4", "noise 5", "noise 7", "message 8"],
    );
    check("a.log", &text, &["message 3", "message 8"]);
    check("-", "ready\n1 got @\n", &["message 2"]);
    check("-", "ready\n{\"message\":@}\n", &["message 2"]);
    check("-", "HTTP/1.1 200 OK\n\n@\n", &["head 1", "message 3"]);
    check("a.jsonl", r#"{"time":1,"session":"a","from":"server","text":"{ready"}"#, &["noise 1"]);
}

#[test]
fn an_ellipsis_explains_a_syntax_error_only_in_a_log() {
    let cut = "{%,\"result\":{\"a\":\"b[TRUNCATED]c\":1}}\n";
    check("a.log", cut, &["Truncated"]);
    check("a.jsonl", cut, &["broken 1:47 :"]);
}

#[test]
fn a_log_record_is_noise_on_a_stream() {
    let text = "@\n{\"level\":30,\"msg\":\"up\"}\n{\"title\":\"a case\"}\n";
    check("a.jsonl", text, &["message 1", "noise 2"]);
    check("a.log", text, &["message 1"]);
}

#[test]
fn what_a_program_prints_is_not_broken_json() {
    for printed in [
        r#"got {"jsonrpc"=>"2.0", "id" => 1, "result"=>{"a"=>[nil, true]}}"#,
        r#"got Object {"id": Number(1), "jsonrpc": String("2.0"), "result": Object {"a": Array [Null, Bool(true)]}}"#,
        "DEBUG:mcp:SSE message: jsonrpc='2.0' id=1 result={'a': [None, True]}",
        "DEBUG id=9 sent: id=1 result={'a': [None, True]} jsonrpc='2.0'",
        "result={'a': [None, True]} jsonrpc='2.0' id=1",
        "got {'result': {'a': [None, True]}, 'id': 1, 'jsonrpc': '2.0'}",
        "JSONRPCResponse(id=1, result={'a': [None, True]}, jsonrpc='2.0')",
        "dict({\n  'id': 1,\n  'jsonrpc': '2.0',\n  'result': dict({\n    'a': list([\n      None,\n      True,\n    ]),\n  }),\n})",
    ] {
        let expected = json!({"jsonrpc": "2.0", "id": 1, "result": {"a": [null, true]}});
        assert_eq!(messages("a.log", &format!("{printed}\n"))[0].value, expected);
    }
}

#[test]
fn a_list_of_fields_needs_its_last() {
    let text = "sent jsonrpc='2.0' id=2 method='ping' params=None\r\ngot jsonrpc='2.0' id=2\n  result={}\n";
    check("a.log", text, &["message 1", "Truncated"]);
}
