//! Moving messages to another revision.

use std::ops::ControlFlow;
use std::sync::LazyLock;

use mcplumb_lint::{Finding, Linter, Safety, Settings, Tally};
use mcplumb_migrate::Migration;
use mcplumb_schema::{Proposal, Revision, Schema, Source};
use mcplumb_testkit::Generator;
use mcplumb_testkit::messages::*;
use serde_json::{Value, json};

static LENIENT: LazyLock<Linter> = LazyLock::new(|| {
    Linter::new(&Settings { proposals: Proposal::ALL.into(), ..Settings::default() }).unwrap()
});

fn to(target: &str) -> Migration {
    Migration::to(Schema::load(target).unwrap()).unwrap()
}

fn findings(migration: &Migration, name: &str, text: &str) -> (Vec<Finding>, Tally) {
    let mut findings = Vec::new();
    let tally = LENIENT.analyze(Some(migration), text.as_bytes(), name.as_ref(), 1, |finding| {
        findings.push(finding);
        ControlFlow::Continue(())
    });
    (findings, tally.unwrap())
}

/// Each finding as `LINE POINTER CHANGE`.
fn todo(migration: &Migration, text: &str) -> Vec<String> {
    let summary = |it: Finding| format!("{} {} {}", it.line, it.pointer, it.cause.unwrap().id);
    findings(migration, "session.jsonl", text).0.into_iter().map(summary).collect()
}

/// Applies the steps up to `safety`, and checks that a second run has none left.
fn write(migration: &Migration, name: &str, text: &str, safety: Safety) -> String {
    let wanted = |it: &Finding| it.fix.as_ref().is_some_and(|fix| fix.safety <= safety);
    let written = LENIENT.fix(Some(migration), text, name.as_ref(), wanted).text;
    assert_eq!(LENIENT.fix(Some(migration), &written, name.as_ref(), wanted).fixes, 0);
    written
}

fn parsed(text: &str) -> Vec<Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn a_session_becomes_stateless_but_for_what_needs_a_person() {
    let read = json!({"uri": "file:///a", "_meta": {}});
    let rest = [
        json!({"jsonrpc": "2.0", "id": 1, "method": "tools/list"}),
        result(1, json!({"tools": []})),
        request(2, "resources/read", read),
        error(2, -32002),
        request(3, "tools/call", json!({"name": "find"})),
        error(3, -32042),
        request(4, "ping", json!({})),
        result(4, json!({})),
        notification("notifications/tools/list_changed", json!({})),
    ];
    let (before, migration) = (session("2025-11-25", &rest), to("2026-07-28"));
    let written = write(&migration, "session.jsonl", &lines(&before), Safety::Safe);
    let after = parsed(&written);
    let meta = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {"roots": {}},
        "io.modelcontextprotocol/clientInfo": {"name": "test", "version": "1"},
    });
    assert_eq!([3, 5, 7].map(|line| &after[line]["params"]["_meta"]), [&meta; 3]);
    let listing =
        json!({"tools": [], "resultType": "complete", "ttlMs": 0, "cacheScope": "private"});
    assert_eq!((&after[4], &after[6]), (&result(1, listing), &error(2, -32602)));
    assert_eq!((&after[..3], &after[8..]), (&before[..3], &before[8..]));
    let left = [
        "1 /method method-removed:initialize",
        "2 /result method-removed:initialize",
        "3 /method method-removed:notifications/initialized",
        "9 /error/code error-code-retired:-32042",
        "10 /method method-removed:ping",
        "11 /result method-removed:ping",
        "12 /method opt-in-required:notifications/tools/list_changed",
    ];
    assert_eq!(todo(&migration, &written), left);
}

#[test]
fn each_session_gives_its_own_capabilities() {
    let mut log = [(); 2].map(|()| session("2025-06-18", &[request(1, "tools/list", json!({}))]));
    log[1][0]["params"]["capabilities"] = json!({"sampling": {}});
    let after = parsed(&write(&to("draft"), "a.jsonl", &lines(&log.concat()), Safety::Safe));
    let given = [3, 7]
        .map(|it| &after[it]["params"]["_meta"]["io.modelcontextprotocol/clientCapabilities"]);
    assert_eq!(given, [&json!({"roots": {}}), &json!({"sampling": {}})]);
}

#[test]
fn new_members_are_laid_out_as_the_file_is() {
    let migration = to("2026-07-28");
    let bare = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/list"});
    let with_meta = request(1, "tools/list", json!({"_meta": {}}));
    let styles: [fn(&Value) -> String; 4] = [
        |it| it.to_string(),
        |it| it.to_string().replace("\":", "\": ").replace(',', ", "),
        |it| format!("{it:#}\n"),
        |it| format!("\u{feff}{:#}\n", json!([it])).replace("  ", "\t").replace('\n', "\r\n"),
    ];
    for before in [bare, request(1, "tools/list", json!({})), with_meta] {
        for style in styles {
            let written = write(&migration, "request.json", &style(&before), Safety::Safe);
            assert_eq!(written, style(&stateless(1, "tools/list", json!({}))));
        }
    }
}

#[test]
fn only_a_missing_resource_gets_a_new_error_code() {
    let migration = to("2026-07-28");
    let code_after = |method: &str, text: &str| {
        let refusal =
            json!({"jsonrpc": "2.0", "id": 1, "error": {"code": -32002, "message": text}});
        let call = request(1, method, json!({"name": "a", "uri": "file:///a"}));
        let written = write(&migration, "a.jsonl", &lines(&[call, refusal]), Safety::Unsafe);
        parsed(&written)[1]["error"]["code"].clone()
    };
    assert_eq!(code_after("resources/read", "No such file"), -32602);
    assert_eq!(code_after("resources/read", "Server not initialized"), -32002);
    assert_eq!(code_after("resources/read", "Rate limit exceeded"), -32002);
    assert_eq!(code_after("tools/call", "No such file"), -32002);
    assert_eq!(code_after("eth_call", "Resource unavailable"), -32002);
}

#[test]
fn a_bare_value_is_rewritten_only_if_it_must_be_a_result() {
    let migration = to("2026-07-28");
    let is_rewritten = |name, value: Value| {
        let text = value.to_string();
        write(&migration, name, &text, Safety::Unsafe) != text
    };
    let tools = json!({"tools": [{"name": "a", "inputSchema": {"type": "object"}}]});
    let content = json!([{"type": "text", "text": "a"}]);
    assert!(!is_rewritten("a.json", json!({"agent": tools})));
    assert!(!is_rewritten("a.json", tools.clone()));
    assert!(!is_rewritten("a.json", json!({"content": content})));
    assert!(is_rewritten("a.json", json!({"content": content, "isError": false})));
    assert!(is_rewritten("ListToolsResult/a.json", tools));
}

#[test]
fn capabilities_are_copied_byte_for_byte_without_what_is_retired() {
    let own = r#"{"n":123456789012345678901234567890,"s":"\u00e9","tasks":1e2}"#;
    let offered = format!(
        r#"{{"roots":{{"listChanged":true}},"tasks":{{"list":{{}}}},"experimental":{{"a":{own}}},"b":1.50}}"#
    );
    let text = lines(&session("2025-11-25", &[request(1, "tools/list", json!({}))])).replacen(
        r#"{"roots":{}}"#,
        &offered,
        1,
    );
    let written = write(&to("2026-07-28"), "a.jsonl", &text, Safety::Safe);
    let kept = format!(r#"Capabilities":{{"roots":{{}},"experimental":{{"a":{own}}},"b":1.50}}"#);
    assert!(written.lines().last().unwrap().contains(&kept), "{written}");
}

#[test]
fn messages_of_extensions_are_migrated_too() {
    let rest = [
        json!({"jsonrpc": "2.0", "id": 1, "method": "acme/status"}),
        result(1, json!({"up": true})),
        notification("acme/changed", json!({})),
    ];
    let text = lines(&session("2025-11-25", &rest));
    let after = parsed(&write(&to("2026-07-28"), "a.jsonl", &text, Safety::Safe));
    assert_eq!(
        after[3]["params"]["_meta"]["io.modelcontextprotocol/protocolVersion"],
        "2026-07-28"
    );
    assert_eq!(after[4], result(1, json!({"up": true, "resultType": "complete"})));
    assert_eq!(after[5], rest[2]);
}

#[test]
fn http_headers_change_with_the_body_or_are_left_to_a_person() {
    let (migration, call) = (to("2026-07-28"), request(1, "tools/call", json!({"name": "find"})));
    let migrated = stateless(1, "tools/call", json!({"name": "find"}));
    let file = |headers: &str, body: &Value| format!("POST /mcp HTTP/1.1\n{headers}\n{body}\n");
    let routing = "Mcp-Method: tools/call\nMcp-Name: find\n";
    for (before, after) in [
        ("mcp-protocol-version: 2025-11-25\nA: b\n", "mcp-protocol-version: 2026-07-28\nA: b\n"),
        ("MCP-Protocol-Version: 2025-11-25\n", "MCP-Protocol-Version: 2026-07-28\n"),
        ("MCP-Protocol-Version: {{version}}\n", "MCP-Protocol-Version: {{version}}\n"),
        ("", "MCP-Protocol-Version: 2026-07-28\n"),
    ] {
        for line_end in ["\n", "\r\n"] {
            let text = file(before, &call).replace('\n', line_end);
            let expected = file(&[after, routing].concat(), &migrated).replace('\n', line_end);
            assert_eq!(write(&migration, "a.http", &text, Safety::Safe), expected);
        }
    }

    let length = format!("Content-Length: {}\n", call.to_string().len());
    assert_eq!(
        write(&migration, "a.http", &file(&length, &call), Safety::Safe),
        file(&length, &call)
    );
    let curl = format!(
        "curl -X POST http://localhost/mcp -H 'MCP-Protocol-Version: 2025-11-25' -d '{call}'\n"
    );
    let written = write(&migration, "a.sh", &curl, Safety::Safe);
    let mut left = findings(&migration, "a.sh", &written).0.into_iter();
    assert!(left.any(|it| it.cause.unwrap().id == "headers-required"), "{written}");
}

#[test]
fn a_comment_stays_with_its_member() {
    let file = |end| {
        format!(
            "{{\"jsonrpc\": \"2.0\", \"id\": 1, \"result\": {{\r\n  \"content\": []{end}\r\n}}}}"
        )
    };
    for (before, after) in [
        (" // none", ", // none\r\n  \"resultType\": \"complete\""),
        (", /* none */", ", /* none */\r\n  \"resultType\": \"complete\","),
    ] {
        assert_eq!(write(&to("2026-07-28"), "a.jsonc", &file(before), Safety::Safe), file(after));
    }
}

#[test]
fn rich_values_become_strings_only_unsafely() {
    let rich = json!([{"value": "py", "title": "Python"}, "go"]);
    let text = lines(&session("2025-11-25", &[complete(1, "p", "a"), completion(1, rich)]));
    let migration = to("2025-11-25");
    let cause = "variant-removed:CompleteResult.completion.values[]:CompletionValue";
    assert_eq!(todo(&migration, &text), [format!("5 /result/completion/values/0 {cause}")]);
    assert_eq!(write(&migration, "a.jsonl", &text, Safety::Safe), text);
    let written = write(&migration, "a.jsonl", &text, Safety::Unsafe);
    assert_eq!(parsed(&written)[4], completion(1, json!(["py", "go"])));
}

#[test]
fn a_removed_member_of_a_union_is_told_from_its_siblings() {
    let content = json!([
        {"type": "audio", "data": "YQ==", "mimeType": "audio/wav"},
        {"type": "resource_link", "name": "a", "uri": "file:///a"},
    ]);
    let call =
        [request(1, "tools/call", json!({"name": "a"})), result(1, json!({"content": content}))];
    let expected = [
        "5 /result/content/0/type variant-removed:*:AudioContent",
        "5 /result/content/1/type variant-removed:*:ResourceLink",
    ];
    assert_eq!(todo(&to("2024-11-05"), &lines(&session("2025-06-18", &call))), expected);
}

#[test]
fn an_interim_result_is_reported_and_never_dressed_as_final() {
    let task = json!({"taskId": "t", "status": "working", "createdAt": "", "lastUpdatedAt": "", "ttl": null});
    let call = [
        request(1, "tools/call", json!({"name": "a", "task": {}})),
        result(1, json!({"task": task})),
    ];
    let written =
        write(&to("2026-07-28"), "a.jsonl", &lines(&session("2025-11-25", &call)), Safety::Safe);
    assert_eq!(parsed(&written)[4], call[1]);
    assert_eq!(
        todo(&to("2026-07-28"), &written)[3..],
        ["5 /result result-removed:CreateTaskResult"]
    );

    let asking = result(1, json!({"resultType": "input_required", "requestState": "s"}));
    let text = lines(&[stateless(1, "tools/call", json!({"name": "a"})), asking]);
    let expected = [
        "1 /params/_meta/io.modelcontextprotocol~1protocolVersion handshake-required",
        "2 /result result-removed:InputRequiredResult",
    ];
    assert_eq!(todo(&to("2025-11-25"), &text), expected);
}

#[test]
fn a_draft_that_nobody_has_seen_is_explained_by_its_diff() {
    let mut draft = Schema::load("2026-07-28").unwrap().to_json();
    draft["$defs"]["CallToolRequestParams"]["properties"]["name"] = json!({"enum": ["a", "b"]});
    draft["$defs"]["RequestId"] = json!({"type": "string"});
    let migration = Migration::to(Schema::from_document("next", &draft).unwrap()).unwrap();
    let text = lines(&[stateless(1, "tools/call", json!({"name": "c"}))]);
    let expected = [
        "1 /id type-narrowed:RequestId:integer",
        "1 /params/name type-narrowed:CallToolRequestParams.name:a-or-b",
    ];
    assert_eq!(todo(&migration, &text), expected);
}

#[test]
fn a_request_of_several_forms_is_checked_against_them() {
    let mut draft = Schema::load("2026-07-28").unwrap().to_json();
    let form = |key| json!({"type": "object", "properties": {"params": {"type": "object", "required": [key]}}});
    draft["$defs"]["GetPromptRequest"]["anyOf"] = json!([form("arguments"), form("uri")]);
    let migration = Migration::to(Schema::from_document("next", &draft).unwrap()).unwrap();
    let calls = [json!({"name": "a", "uri": "a:b"}), json!({"name": "a"})];
    let text = lines(&calls.map(|params| stateless(1, "prompts/get", params)));
    let found = findings(&migration, "a.jsonl", &text).0;
    assert_eq!(
        found.iter().map(|it| (it.line, &*it.pointer)).collect::<Vec<_>>(),
        [(2, "/params")]
    );
}

#[test]
fn a_fault_of_today_is_left_to_the_linter_and_counted() {
    let call = [request(1.5, "tools/call", json!({"name": 7}))];
    let (found, tally) =
        findings(&to("2025-11-25"), "a.jsonl", &lines(&session("2025-06-18", &call)));
    assert_eq!((found.len(), tally.skipped.values().sum()), (0, 1));
}

/// For every pair of revisions: whatever is found in valid messages has a change behind it, and
/// the steps leave JSON that has no new fault.
#[test]
fn generated_messages_migrate_between_all_revisions() {
    let mut explained = 0;
    for source in Revision::ALL {
        let schema = Source::from(source).load().unwrap();
        let linter =
            Linter::new(&Settings { revision: Some(source), ..Settings::default() }).unwrap();
        let mut generator = Generator::new(&schema, 1);
        let mut messages = Vec::new();
        for method in
            schema.methods().iter().filter(|it| it.kind == mcplumb_schema::MethodKind::Request)
        {
            for answer in generator.values(&schema.definition(method.result.unwrap()).node, 3) {
                let mut call = generator.value(&schema.definition(method.definition).node).unwrap();
                (call["jsonrpc"], call["id"]) = (json!("2.0"), json!(messages.len()));
                messages.extend([call, result(messages.len(), answer)]);
            }
        }
        let text = lines(&messages);
        for target in Revision::ALL {
            let migration = to(target.name());
            let name = "a.jsonl".as_ref();
            let written = linter.fix(Some(&migration), &text, name, |_| true).text;
            assert_eq!(parsed(&written).len(), messages.len());
            let checked = linter.analyze(Some(&migration), text.as_bytes(), name, 1, |finding| {
                assert_ne!(
                    finding.cause.as_ref().unwrap().id,
                    "undeclared-content",
                    "{source} to {target}: {finding:#?}"
                );
                assert_ne!(source, target, "{finding:#?}");
                explained += 1;
                ControlFlow::Continue(())
            });
            assert!(checked.unwrap().messages > 0);
        }
    }
    assert!(explained > 1000);
}
