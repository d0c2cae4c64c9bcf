//! The restrictions of clients, the token budget, and likely mistakes in a tool's schema.

use mcplumb_lint::{Client, Level, Linter, Settings, Severity};
use mcplumb_testkit::messages::lines;
use serde_json::{Value, json};

use crate::{check, lint_with, summarize};

fn tool(schema: Value) -> Value {
    json!({"name": "find", "inputSchema": schema})
}

fn with_parameter(schema: Value) -> Value {
    tool(json!({"type": "object", "properties": {"p": schema}}))
}

fn named(name: &str) -> Value {
    json!({"name": name, "inputSchema": {"type": "object", "properties": {}}})
}

fn findings(settings: Settings, messages: &[Value]) -> Vec<String> {
    summarize(&lint_with(&Linter::new(&settings).unwrap(), "session.jsonl", &lines(messages)).0)
}

fn for_clients(clients: &[Client], messages: &[Value]) -> Vec<String> {
    findings(Settings { clients: clients.into(), ..Settings::default() }, messages)
}

/// A listing of `count` tools on each page.
fn pages(counts: &[usize]) -> Vec<Value> {
    let page = |(id, count): (usize, &usize)| {
        let params = if id == 0 { json!({}) } else { json!({"cursor": id.to_string()}) };
        let tools: Vec<_> = (0..*count).map(|n| named(&format!("t{id}_{n}"))).collect();
        let mut result = json!({"tools": tools});
        if id + 1 < counts.len() {
            result["nextCursor"] = (id + 1).to_string().into();
        }
        [
            json!({"jsonrpc": "2.0", "id": id, "method": "tools/list", "params": params}),
            json!({"jsonrpc": "2.0", "id": id, "result": result}),
        ]
    };
    counts.iter().enumerate().flat_map(page).collect()
}

#[test]
fn a_row_is_an_error_for_its_named_clients_and_otherwise_a_warning_or_off() {
    let dotted = [named("a.b")];
    assert_eq!(for_clients(&[], &dotted), ["1 warning dot-in-tool-name /name"]);
    assert_eq!(for_clients(&[Client::Gemini], &dotted), ["1 warning dot-in-tool-name /name"]);
    assert_eq!(for_clients(&[Client::Bedrock], &dotted), ["1 error dot-in-tool-name /name"]);

    let bare = [tool(json!({"type": "object", "additionalProperties": false}))];
    let expected = ["1 error schema-without-properties /inputSchema"];
    assert!(for_clients(&[Client::Claude], &bare).is_empty());
    assert_eq!(for_clients(&[Client::OpenAi], &bare), expected);
    assert_eq!(for_clients(&[Client::OpenAiStrict], &bare), expected);

    let with_level = |level| {
        let levels = [("schema-without-properties", level)].into();
        findings(Settings { levels, clients: vec![Client::OpenAi], ..Settings::default() }, &bare)
    };
    assert!(with_level(Level::Off).is_empty());
    assert_eq!(with_level(Level::On(Severity::Warning)), [expected[0].replace("error", "warning")]);
}

#[test]
fn limits_are_exact() {
    let rules = |client, tool| {
        let found = for_clients(&[client], &[tool]);
        found.iter().map(|it| it.split(' ').collect::<Vec<_>>()[1..3].join(" ")).collect::<String>()
    };
    let name = |length| named(&"a".repeat(length));
    assert_eq!(rules(Client::OpenAi, name(64)), "");
    assert_eq!(rules(Client::OpenAi, name(65)), "error long-tool-name");
    assert_eq!(rules(Client::Cursor, name(60)), "");
    assert_eq!(rules(Client::Cursor, name(61)), "error long-tool-name-for-cursor");
    assert_eq!(rules(Client::Cursor, name(65)), "error long-tool-name");

    let key = |length| tool(json!({"type": "object", "properties": {"k".repeat(length): {}}}));
    assert_eq!(rules(Client::Claude, key(64)), "");
    assert_eq!(rules(Client::Claude, key(65)), "error unportable-parameter-name");

    let described = |length| {
        let mut tool = named("find");
        tool["description"] = "é ".chars().cycle().take(length).collect::<String>().into();
        tool
    };
    assert_eq!(rules(Client::Claude, described(2048)), "");
    assert_eq!(rules(Client::Claude, described(2049)), "warning truncated-description");
    let info = json!({"name": "s", "version": "1"});
    let handshake = json!({
        "protocolVersion": "2025-11-25", "capabilities": {}, "serverInfo": info,
        "instructions": "a ".repeat(1025),
    });
    assert_eq!(rules(Client::Claude, handshake), "warning truncated-description");
}

#[test]
fn keywords_count_only_where_they_are_keywords() {
    let lookalikes = json!({
        "type": "object",
        "properties": {"const": {"type": "string"}, "anyOf": {"type": "string", "pattern": r"\\p\{"}},
        "examples": [{"type": "array", "const": 1}],
    });
    let mut harmless =
        with_parameter(json!({"type": "object", "properties": {"a[0]": lookalikes}}));
    harmless["outputSchema"] = json!({"type": "object", "properties": {"a": {"type": ["array"]}}});
    let clients = [Client::Claude, Client::OpenAi, Client::Gemini, Client::VsCode];
    assert_eq!(for_clients(&clients, &[harmless]), [""; 0]);

    let nested = json!({"anyOf": [{"type": ["array", "null"], "prefixItems": [{}]}]});
    check(
        &[with_parameter(nested)],
        &["1 warning array-without-items /inputSchema/properties/p/anyOf/0"],
    );
}

#[test]
fn tools_are_counted_over_all_pages() {
    let count = |counts: &[usize]| for_clients(&[Client::VsCode], &pages(counts));
    assert_eq!(count(&[128]), [""; 0]);
    assert_eq!(count(&[64, 64]), [""; 0]);
    assert_eq!(count(&[129]), ["2 error too-many-tools /result/tools"]);
    assert_eq!(count(&[129, 1]), ["2 error too-many-tools /result/tools"]);
    assert_eq!(count(&[64, 64, 1]), ["6 error too-many-tools /result/tools"]);
    assert_eq!(for_clients(&[], &pages(&[129])), [""; 0]);
}

#[test]
fn the_token_budget_covers_all_pages() {
    let each = mcplumb_listing::Cost::of(&named("t0_0")).tokens;
    let with_budget = |budget| {
        findings(Settings { max_tokens: Some(budget), ..Settings::default() }, &pages(&[2, 2]))
    };
    assert_eq!(with_budget(4 * each), [""; 0]);
    assert_eq!(with_budget(4 * each - 1), ["4 error over-token-budget /result/tools"]);
}

#[test]
fn a_required_name_may_be_declared_by_any_schema_of_the_same_value() {
    let with = |schema| {
        let base = json!({"properties": {"id": {}}});
        let defs = json!({"Base": base, "NeedsId": {"required": ["id"]}});
        [tool(json!({"type": "object", "properties": {"p": schema}, "$defs": defs}))]
    };
    for declared in [
        json!({"properties": {"a": {}}, "anyOf": [{"required": ["a"]}], "not": {"required": ["b"]}}),
        json!({"allOf": [{"$ref": "#/$defs/Base"}], "required": ["id"]}),
        json!({"additionalProperties": {"type": "string"}, "required": ["en"]}),
    ] {
        check(&with(declared), &[]);
    }
    let undeclared = json!({"$ref": "#/$defs/Base", "oneOf": [{"required": ["id", "ids"]}]});
    let pointer = "/inputSchema/properties/p/oneOf/0/required/1";
    check(&with(undeclared), &[&format!("1 warning undeclared-required-property {pointer}")]);
}

#[test]
fn a_default_is_checked_against_its_whole_schema() {
    let with = |schema| {
        let defs = json!({"Size": {"enum": ["s", "m"]}});
        [tool(json!({"type": "object", "properties": {"p": schema}, "$defs": defs}))]
    };
    for valid in [
        json!({"$ref": "#/$defs/Size", "default": "m"}),
        json!({"type": ["string", "null"], "default": null}),
        json!({"anyOf": [{"type": "integer"}, {"type": "null"}], "default": 1.0}),
        json!({"type": "string", "format": "uri", "default": ""}),
    ] {
        check(&with(valid), &[]);
    }
    for invalid in [
        json!({"$ref": "#/$defs/Size", "default": "xl"}),
        json!({"allOf": [{"$ref": "#/$defs/Size"}], "default": "xl"}),
        json!({"type": "string", "default": null}),
        json!({"type": ["integer", "null"], "minimum": 1, "default": 0}),
        json!({"type": "array", "items": {"type": "string"}, "default": [1]}),
    ] {
        check(&with(invalid), &["1 warning invalid-default /inputSchema/properties/p/default"]);
    }
}

#[test]
fn a_zod_object_is_found_at_any_level_and_reported_once() {
    let zod3 = json!({"_def": {"typeName": "ZodString", "checks": []}});
    let zod4 = json!({"def": {"type": "array", "element": {}}, "type": "array"});
    check(&[with_parameter(zod4)], &["1 warning serialized-validator /inputSchema/properties/p"]);
    let raw_shape = tool(json!({"type": "object", "title_of": zod3}));
    check(&[raw_shape], &["1 warning serialized-validator /inputSchema/title_of"]);
    check(&[tool(json!({"type": "object", "properties": {"def": {"type": "string"}}}))], &[]);
}

#[test]
fn arguments_are_reported_only_if_the_call_succeeds() {
    let session = |params: Value, answer: Value| {
        let days = json!({"type": "integer", "multipleOf": 7});
        let schema = json!({
            "type": "object", "required": ["days"], "additionalProperties": false,
            "properties": {"days": days, "to": {"type": "string", "format": "email"}},
        });
        let mut response = answer;
        (response["jsonrpc"], response["id"]) = ("2.0".into(), 2.into());
        [
            json!({"jsonrpc": "2.0", "id": 1, "result": {"tools": [tool(schema)]}}),
            json!({"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": params}),
            response,
        ]
    };
    let call = |arguments| json!({"name": "find", "arguments": arguments});
    let success = || json!({"result": {"content": []}});
    let warning = |pointer| format!("2 warning mismatched-arguments {pointer}");

    check(&session(call(json!({"days": 7, "to": "me"})), success()), &[]);
    check(&session(call(json!({"days": 8})), success()), &[&warning("/params/arguments/days")]);
    check(&session(call(json!({"days": 7, "x": 1})), success()), &[&warning("/params/arguments")]);
    check(&session(json!({"name": "find"}), success()), &[&warning("/params")]);
    check(&session(json!({"name": "other"}), success()), &[]);
    for refusal in [
        json!({"result": {"content": [], "isError": true}}),
        json!({"error": {"code": -32602, "message": "Invalid days"}}),
    ] {
        check(&session(call(json!({"days": 8})), refusal), &[]);
    }
}
