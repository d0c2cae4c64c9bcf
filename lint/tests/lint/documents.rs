//! Examples in documents, fixtures and source code.

use mcplumb_lint::{Linter, Part, Settings, Tally};

use crate::{LINTER, lint_with, summarize};

const PAGE: &str = "spec/2025-11-25/server/tools.md";
const STATELESS_PAGE: &str = "spec/2026-07-28/server/tools.md";
const LIST_TOOLS: &str = r#"{"jsonrpc":"2.0","id":1,"method":"tools/list"}"#;
const BAD_CALL: &str =
    r#"{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"a","arguments":null}}"#;
const REFUSAL: &str = r#"{"jsonrpc":"2.0","id":1,"error":{"code":-32602,"message":"No"}}"#;

fn block(json: &str) -> String {
    format!("```json\n{json}\n```\n")
}

#[track_caller]
fn check(name: &str, text: &str, expected: &[&str]) -> Tally {
    let (findings, tally) = lint_with(&LINTER, name, text);
    assert_eq!(summarize(&findings), expected, "{name}: {text}");
    tally
}

fn audit(name: &str, text: &str) -> (Linter, Tally) {
    let linter = Linter::new(&Settings { audit: true, ..Settings::default() }).unwrap();
    let tally = lint_with(&linter, name, text).1;
    (linter, tally)
}

#[test]
fn fragments_are_identified_from_the_schema() {
    for (json, expected) in [
        (r#"{"type":"audio","data":"aGk=","mimeType":"audio/wav"}"#, "AudioContent"),
        (r#"{"capabilities":{"sampling":{}}}"#, "ClientCapabilities"),
        (r#""capabilities": {"tools": {"listChanged": true}}"#, "ServerCapabilities"),
        (r#"{"uri":"file:///a","blob":"aGk="}"#, "BlobResourceContents"),
        (r#"{"costPriority":0.3}"#, "ModelPreferences"),
        (r#"{"type":"boolean","default":true}"#, "BooleanSchema"),
        (r#"{"action":"accept"}"#, "ElicitResult"),
    ] {
        let tally = audit(PAGE, &block(json)).1;
        let entries = tally.audit.as_ref().unwrap().entries();
        assert_eq!(entries[0].description, format!("checked as `{expected}`, against 2025-11-25"));
        assert_eq!((entries.len(), entries[0].line, tally.checked_json_blocks), (1, 2, 1));
    }
}

#[test]
fn other_json_is_counted_but_not_checked() {
    for json in [
        r#"{"name":"a","version":1}"#,
        r#"{"type":"string","format":"uuid"}"#,
        r#"{"role":"user","content":"Hello"}"#,
        r#"{"type":"image","source":{"type":"base64"}}"#,
        r#"{"rich_text":[{"type":"text","text":{"content":"a"}}]}"#,
        r#"{"mcpServers":{"a":{"command":"npx","args":[]}}}"#,
        r#"{"prompts":[{"name":"a","content":"b","arguments":{}}]}"#,
    ] {
        let tally = check("README.md", &block(json), &[]);
        assert_eq!((tally.messages, tally.json_blocks, tally.skipped.len()), (0, 1, 1), "{json}");
    }
}

#[test]
fn one_familiar_key_does_not_make_a_fragment() {
    let error = r#"{"error":{"code":"no_login","message":"Sign in","status":401}}"#;
    assert_eq!(check(STATELESS_PAGE, &block(error), &[]).messages, 0);
}

#[test]
fn only_a_certain_fragment_gets_errors() {
    check("a.md", &block(r#"{"type":"text","text":5}"#), &["2 error wrong-type /text"]);
    check("a.md", &block(r#"{"type":"text","text":5,"own":1}"#), &["2 warning wrong-type /text"]);
    check(
        "a.md",
        &block(r#"{"type":"image","data":"aGk=","mime_type":"image/png"}"#),
        &["2 warning missing-field"],
    );
    let script = "```ts\nreturn { content: [{ type: 'text', text: f(a) }], isError: 'no' };\n```\n";
    check("a.md", script, &["2 warning wrong-type /isError"]);
}

#[test]
fn a_folder_gives_the_revision() {
    let result = r#"{"jsonrpc":"2.0","id":1,"result":{"content":[]}}"#;
    check(PAGE, &block(result), &[]);
    for name in [STATELESS_PAGE, "draft/a.mdx", "2026-07-28/a.jsonl"] {
        assert_eq!(lint_with(&LINTER, name, &block(result)).0[0].rule.name, "invalid-result-type");
    }
    check("draft/a.json", result, &[]);
    check("2026-07-28/a.json", result, &["1 error invalid-result-type /result"]);
    let hello = r#"{"jsonrpc":"2.0","id":0,"result":{"protocolVersion":"2025-06-18","capabilities":{},"serverInfo":{"name":"a","version":"1"}}}"#;
    check("2026-07-28/a.jsonl", &format!("{hello}\n{result}\n"), &[]);
    check(PAGE, &block(hello), &["2 warning example-of-other-revision /result/protocolVersion"]);
    check(PAGE, &format!("<!-- mcplumb: revision=2025-06-18 -->\n{}", block(hello)), &[]);
}

#[test]
fn undeclared_fields_matter_only_in_a_reference() {
    let tool = r#"{"name":"a","owner":1,"inputSchema":{"type":"object","x":1},"_meta":{"y":1}}"#;
    check(PAGE, &block(tool), &["2 warning undeclared-field /owner"]);
    check("examples/a.json", tool, &["1 warning undeclared-field /owner"]);
    check("a.md", &block(tool), &[]);
    check(
        "a.json",
        &tool.replace("owner", "descripton"),
        &["1 warning misspelled-field /descripton"],
    );
    let form = r#"{"mode":"form","message":"a","requestedSchema":{"type":"object","properties":{"a":{"type":"string","enum":["b"]}}}}"#;
    assert_eq!(check(PAGE, &block(form), &[]).messages, 1);
}

#[test]
fn a_response_is_paired_with_the_block_above() {
    let response = block(r#"{"jsonrpc":"2.0","id":1,"result":{"toolz":[]}}"#);
    check("a.md", &(block(LIST_TOOLS) + &response), &["5 error missing-field /result"]);
    check("a.md", &[block(LIST_TOOLS), block("{}"), response].concat(), &[]);
    check(
        "a.md",
        &(block(LIST_TOOLS) + &block(r#"{"jsonrpc":"2.0","id":1,"result":{"prompts":[]}}"#)),
        &[],
    );
}

#[test]
fn an_incomplete_example_may_lack_fields_but_not_have_wrong_ones() {
    for (json, expected) in [
        (LIST_TOOLS, &[][..]),
        (r#"{"content":[{"type":"text","text":"a"}]}"#, &[]),
        (r#"{"jsonrpc":"2.0","id":1,"result":{"tools":[{"name":"a"}, ...]}}"#, &[]),
        (
            r#"{"jsonrpc":"2.0","id":{id},"method":"tools/call","params":{}}"#,
            &["2 warning missing-field /params"],
        ),
        (r#"{"method":"tools/call","params":{"name":5}}"#, &["2 error wrong-type /params/name"]),
        (
            r#"{"jsonrpc":"2.0","id":1,"result":{"resultType":"complete","content":[{"type":"text"}]}}"#,
            &["2 error missing-field /result/content/0"],
        ),
    ] {
        check(STATELESS_PAGE, &block(json), expected);
    }
    check(
        "a.md",
        &block(
            r#"{"jsonrpc":"2.0","id":1,"method":"tasks/update","params":{"taskId":"a","inputResponses":{}}}"#,
        ),
        &[],
    );
}

#[test]
fn directives_apply_to_the_next_block_only() {
    let (wrong, fine) = (block(r#"{"type":"text","text":5}"#), block(LIST_TOOLS));
    let with = |directive: &str, rest: &str| format!("{{/* mcplumb: {directive} */}}\n{rest}");
    check("a.mdx", &with("off=wrong-type", &wrong.repeat(2)), &["6 error wrong-type /text"]);
    assert_eq!(check("a.mdx", &with("wrong-on-purpose", &wrong), &[]).expected, 1);
    check(
        "a.mdx",
        &with("wrong-on-purpose=broken-json", &block(r#"{"jsonrpc":"2.0" "method":"tools/list"}"#)),
        &[],
    );
    check("a.mdx", &with("wrong-on-purpose", &fine), &["2 error unmet-expectation"]);
    check(
        "a.mdx",
        &with("type=Annotations", &block(r#"{"priority":2}"#)),
        &["3 error disallowed-value /priority"],
    );
    let response = block(r#"{"jsonrpc":"2.0","id":1,"result":{}}"#);
    check("a.mdx", &with("type=ListPromptsResult", &response), &["3 error missing-field /result"]);
    for invalid in ["type=Toll", "revision=2020-01-01", "off=wrong", "off", "skip"] {
        check("a.mdx", &with(invalid, &fine), &["1 error invalid-directive"]);
    }
    check("a.md", &format!("**Invalid:**\n\n{wrong}"), &["4 warning wrong-type /text"]);
}

#[test]
fn a_test_of_error_handling_gets_a_warning_and_no_fix() {
    for (name, text) in [
        ("a.json", format!(r#"{{"request":{BAD_CALL},"response":{REFUSAL}}}"#)),
        ("a.json", format!(r#"[{{"expected":{REFUSAL},"input":{BAD_CALL}}}]"#)),
        ("a.json", format!(r#"{{"message":{BAD_CALL},"expect":"error-response"}}"#)),
        ("a.yaml", format!("- send: {BAD_CALL}\n  expectedError: {{code: -32602}}\n")),
        ("a.txtar", format!("-- client --\n{BAD_CALL}\n-- server --\n{REFUSAL}\n")),
    ] {
        let findings = lint_with(&LINTER, name, &text).0;
        let [finding] = &findings[..] else { panic!("{text}: {findings:?}") };
        assert_eq!((finding.severity.name(), finding.fix.is_none()), ("warning", true), "{text}");
    }
    let error = ["1 error null-for-optional-field /params/arguments"];
    check("a.jsonl", &format!("{BAD_CALL}\n{REFUSAL}\n"), &error);
    check("a.json", &format!(r#"{{"message":{BAD_CALL},"expectError":false}}"#), &error);
}

#[test]
fn a_broken_fixture_does_not_drop_out() {
    for (json, expected) in [
        (r#"{"name":"a","roles":[],"inputSchema":{}}"#, "1 error missing-field /inputSchema"),
        (r#"{"name":"a","inputSchema":null}"#, "1 error wrong-type /inputSchema"),
        (r#"{"content":[{"type":"text","txt":"a"}]}"#, "1 error missing-field /content/0"),
        (r#"{"jsonrpc":"2.0","id":1,"method":"initialize"}"#, "1 error missing-field"),
        (
            r#"{"resultType":"complete","supportedVersions":["2026-07-28"],"capabilities":{},"serverInfo":{},"ttlMs":1}"#,
            "1 error missing-field",
        ),
    ] {
        check("a.json", json, &[expected]);
    }
    check("a.json", &BAD_CALL.replace("null", r#""{{args}}""#), &[]);
}

#[test]
fn source_code_is_checked_only_for_typos_in_methods() {
    let typo = LIST_TOOLS.replace("tools", "tool");
    let text = format!("send('{BAD_CALL}')\nsend('{typo}')\n");
    check("a.py", &text, &["2 warning misspelled-method /method"]);
    assert_eq!(lint_with(&LINTER, "a.sh", &text).0.len(), 2);
}

#[test]
fn coverage_lists_what_no_example_shows() {
    let result = r#"{"content":[{"type":"text","text":"a","annotations":{"audience":["user"]}}]}"#;
    let (linter, tally) = audit(PAGE, &block(result));
    let [uncovered] = &linter.uncovered(&tally.audit.unwrap().coverage)[..] else { panic!() };
    let member = |path: &str, name: &str| Part::Member(path.into(), name.into());
    for (part, expected) in [
        (Part::Definition("Tool".into()), true),
        (Part::Definition("TextContent".into()), false),
        (Part::Field("CallToolResult.isError".into()), true),
        (Part::Field("TextContent.text".into()), false),
        // It is implied by its definition.
        (Part::Field("Tool.name".into()), false),
        (member("ContentBlock", "ImageContent"), true),
        (member("ContentBlock", "TextContent"), false),
        (member("Role", "\"assistant\""), true),
        (member("Role", "\"user\""), false),
    ] {
        assert_eq!(uncovered.parts.contains(&part), expected, "{part:?}");
    }
}
