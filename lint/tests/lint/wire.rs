//! Text that a peer could not read.

use std::ops::ControlFlow;

use crate::{LINTER, lint_with, summarize};

const TRAILING_COMMA: &str = r#"{"jsonrpc":"2.0","id":1,"result":{"tools":[],}}"#;

fn findings(name: &str, text: &str) -> Vec<String> {
    summarize(&lint_with(&LINTER, name, text).0)
}

#[test]
fn only_the_wire_must_be_strict_json() {
    let body = serde_json::json!({"request": {"url": "/"}, "response": {"body": TRAILING_COMMA}});
    for (name, text) in [
        ("a.stdout", TRAILING_COMMA.to_owned()),
        ("a.stdout", TRAILING_COMMA.replace(",}", "/* a */}")),
        ("a.har", body.to_string()),
    ] {
        assert_eq!(findings(name, &text), ["1 error non-standard-json /result"], "{text}");
    }
    let printed = "{'id': 1, 'result': {'tools': []}, 'jsonrpc': '2.0'}\n";
    assert_eq!(findings("a.stdout", printed), ["1 error non-standard-json"]);
    for (name, text) in [("a.json", TRAILING_COMMA), ("a.md", TRAILING_COMMA), ("a.log", printed)] {
        assert_eq!(findings(name, text), [""; 0], "{name}");
    }
    let fixed = LINTER.fix(None, TRAILING_COMMA, "a.jsonl".as_ref(), |_| true);
    assert_eq!(fixed.text, TRAILING_COMMA.replace(",}", "}"));
}

#[test]
fn invalid_bytes_are_an_error_only_on_the_wire() {
    let line =
        b"{\"jsonrpc\":\"2.0\",\"id\":1,\"result\":{\"tools\":[],\"nextCursor\":\"caf\xe9\"}}\n";
    for (name, severity) in [("a.jsonl", "error"), ("a.log", "warning")] {
        let mut found = Vec::new();
        let sink = |finding| {
            found.push(finding);
            ControlFlow::Continue(())
        };
        LINTER.lint(&line[..], name.as_ref(), 1, sink).unwrap();
        assert_eq!(summarize(&found), [format!("1 {severity} invalid-unicode /result/nextCursor")]);
    }
}

#[test]
fn a_client_reports_what_it_could_not_parse() {
    for line in [
        r#"2026-02-03T10:00:00.120Z [a] [error] Unexpected token 'U', "Up and run"... is not valid JSON {"#,
        "2026-02-03T10:00:00.120Z [error] [a] Expected ',' or ']' after array element in JSON at position 5 (line 1 column 6)",
        "2026-02-03T10:00:00.120Z [error] Error in MCP connection to server a: SyntaxError: Unexpected end of JSON input",
        r#"2026-02-03 10:00:00.120 [warning] Failed to parse message: "Up\n""#,
        "2026-02-03 10:00:00.120 [error] user-a: Client error for command No number after minus sign in JSON at position 1",
        "2026-02-03 10:00:00.120 [error] Client error: Unexpected non-whitespace character after JSON at position 4",
        r#"Error from MCP server: SyntaxError: Unexpected token 'U', "Up" is not valid JSON"#,
        "ERROR:mcp.client.stdio:Failed to parse JSONRPC message from server",
        r#"{"logger":"mcp.client.streamable_http","event":"Error parsing SSE message"}"#,
        "ERROR i.m.c.t.StdioClientTransport - Error processing inbound message for line: Up",
        "      orchard transport message parsing failed.",
    ] {
        assert_eq!(
            findings("a.log", &format!("{line}\n")),
            ["1 error unparsable-server-output"],
            "{line}"
        );
        assert_eq!(findings("a.md", &format!("```\n{line}\n```\n")), [""; 0]);
    }
    for line in [
        r#"SyntaxError: Unexpected token '<', "<!DOCTYPE "... is not valid JSON"#,
        r#"2026-02-03T10:00:00.120Z [a] [error] MCP error -32603: Unexpected token '<', "<html>" is not valid JSON"#,
        "ERROR:mcp.server.sse:Failed to parse message",
        "      Server (stream) (orchard) transport message parsing failed.",
    ] {
        assert_eq!(findings("a.log", &format!("{line}\n")), [""; 0], "{line}");
    }
}

#[test]
fn too_many_layers_fail_the_run() {
    let wrap = |text, _| serde_json::json!({"log": text}).to_string();
    let wrapped = (0..9).fold(TRAILING_COMMA.to_owned(), wrap);
    assert_eq!(findings("a.log", &wrapped), ["1 error limit-exceeded"]);
}

#[test]
fn a_patch_is_never_fixed() {
    let line = r#"{"jsonrpc":"2.0","id":1,"result":{"completion":{"values":[45]}}}"#;
    for (name, text) in
        [("a.diff", format!("-{line}\n")), ("a.md", format!("```diff\n {line}\n```\n"))]
    {
        assert_eq!(findings(name, &text).len(), 1);
        assert_eq!(LINTER.fix(None, &text, name.as_ref(), |_| true).text, text);
    }
}

const NO_TOOLS: &str = r#"{"jsonrpc":"2.0","id":1,"result":{"tools":[]}}"#;
const CHANGED: &str = r#"{"jsonrpc":"2.0","method":"notifications/tools/list_changed"}"#;

/// Puts a response for each `@`, a notification for each `%`, and a response in a string for each `$`.
fn filled(text: &str) -> String {
    text.replace('$', &format!("{NO_TOOLS:?}")).replace('@', NO_TOOLS).replace('%', CHANGED)
}

#[test]
fn a_body_or_an_event_holds_one_value() {
    let (broken, quoted) = (&["1 error broken-json"][..], &["1 error non-standard-json"][..]);
    for (body, expected) in [
        ("@}", broken),
        ("@ // x", broken),
        ("@%", broken),
        ("@\n%\n", broken),
        ("data: @}\n\n", broken),
        ("data: %\ndata: @\n\n", broken),
        ("$", quoted),
        ("event: message\ndata: $\n\n", quoted),
        (" @\r\n", &[]),
        ("data: %\r\n\r\ndata: @\r\ndata:\r\nid: 1\r\n\r\n", &[]),
        ("data: %\r\rdata: @\r\r", &[]),
        ("<p>Expected @ or $</p>", &[]),
    ] {
        let response = serde_json::json!({"body": filled(body)});
        let text = serde_json::json!({"request": {"url": "/"}, "response": response}).to_string();
        assert_eq!(findings("a.har", &text), expected, "{body}");
        assert_eq!(findings("a.log", &response.to_string()), [""; 0], "{body}");
    }
}

#[test]
fn a_line_of_a_stream_holds_one_message() {
    for (text, expected) in [
        ("%\n@ // x\n", "2 warning non-json-on-stream"),
        ("%\n$\n", "2 error non-standard-json"),
        ("Server up%\n@\n", "1 warning non-json-on-stream"),
        (r#"{"time":1,"session":1,"from":"server","message":$}"#, "1 error non-standard-json"),
    ] {
        assert_eq!(findings("a.jsonl", &filled(text)), [expected], "{text}");
    }
    // These are logs, or files that were concatenated.
    for text in ["$\n$\n", "Sent: %\n@\n", "%\n\u{feff}@\n", "%\r\n@ \r\n"] {
        assert_eq!(findings("a.jsonl", &filled(text)), [""; 0], "{text}");
    }
    assert_eq!(findings("a.log", &filled("Server up%\n@ // x\n$\n")), [""; 0]);
}
