//! The schemas that servers write themselves.

use serde_json::{Value, json};

use crate::*;

fn listing(input: Value) -> Value {
    result(1, json!({"tools": [{"name": "find", "inputSchema": input}]}))
}

fn call(schema: Value, outcome: Value) -> String {
    let tool = json!({"name": "find", "inputSchema": {"type": "object"}, "outputSchema": schema});
    let call = request(2, "tools/call", json!({"name": "find"}));
    lines(&[result(1, json!({"tools": [tool]})), call, result(2, outcome)])
}

fn structured(content: Value) -> Value {
    json!({"content": [{"type": "text", "text": "a"}], "structuredContent": content})
}

#[test]
fn the_default_dialect_binds_from_2025_11_25_on() {
    let list = request(1, "tools/list", json!({}));
    let mut tuple = json!({"type": "object", "properties": {"pair": {"items": [{}, {}]}}});
    let unportable =
        "5 warning draft-07-only-form /result/tools/0/inputSchema/properties/pair/items";
    check(&session("2025-06-18", &[list.clone(), listing(tuple.clone())]), &[unportable]);
    let expected = "5 error invalid-tool-schema /result/tools/0/inputSchema/properties/pair/items";
    check(&session("2025-11-25", &[list.clone(), listing(tuple.clone())]), &[expected]);
    tuple["$schema"] = json!("http://json-schema.org/draft-07/schema#");
    check(&session("2025-11-25", &[list, listing(tuple)]), &[unportable]);
}

#[test]
fn a_fault_that_both_schemas_see_is_reported_once() {
    let list = request(1, "tools/list", json!({}));
    let schema = json!({"type": "object", "required": null});
    let expected = "5 error null-for-optional-field /result/tools/0/inputSchema/required";
    check(&session("2025-11-25", &[list, listing(schema)]), &[expected]);
}

#[test]
fn references_are_followed_as_json_schema_does() {
    let properties = json!({
        "root": {"$ref": "#"},
        "escaped": {"$ref": "#/$defs/a~1b%20c"},
        "anchored": {"$ref": "#node"},
        "nested": {"properties": {"$ref": {"const": {"$ref": "#/data"}}}},
    });
    let sound = json!({"type": "object", "properties": properties, "$defs": {"a/b c": {"$anchor": "node"}}});
    check(&[listing(sound)], &[]);
    let external = json!({"type": "object", "properties": {"a": {"$ref": "other.json"}}});
    let expected =
        "1 warning dangling-schema-reference /result/tools/0/inputSchema/properties/a/$ref";
    check(&[listing(external)], &[expected]);
}

#[test]
fn a_failed_call_needs_no_structured_content() {
    let failed = json!({"content": [], "isError": true});
    assert!(lint(&call(json!({"type": "object"}), failed)).is_empty());
}

#[test]
fn a_recursive_output_schema_is_applied() {
    let tree = json!({"type": "object", "properties": {"size": {"type": "integer"}, "child": {"$ref": "#"}}});
    let findings = lint(&call(tree, structured(json!({"child": {"child": {"size": "1"}}}))));
    let expected =
        "3 error mismatched-structured-content /result/structuredContent/child/child/size";
    assert_eq!(summarize(&findings), [expected]);
}

#[test]
fn an_output_schema_that_is_too_costly_fails_the_run() {
    let next = |level: usize| json!({"$ref": format!("#/$defs/{level}")});
    let doubling = (0..60)
        .map(|level| (level.to_string(), json!({"allOf": [next(level + 1), next(level + 1)]})));
    let table: serde_json::Map<_, _> = doubling.chain([("60".to_owned(), json!({}))]).collect();
    let branch = json!({"properties": {"a": {"$ref": "#"}}});
    let deep = (0..60).fold(json!(1), |inner, _| json!({"a": inner}));
    for schema in [
        json!({"type": "object", "$ref": "#/$defs/0", "$defs": table}),
        json!({"type": "object", "$ref": "#"}),
        json!({"type": "object", "anyOf": [branch, branch]}),
    ] {
        let (findings, tally) =
            lint_with(&LINTER, "a.jsonl", &call(schema, structured(deep.clone())));
        assert_eq!(summarize(&findings), ["3 error limit-exceeded /result/structuredContent"]);
        assert_eq!(tally.skipped.values().sum::<u64>(), 1);
    }
}

/// Checks a string against a property's schema, in every dialect.
#[track_caller]
fn check_in_every_dialect(property: Value, text: &str, expected: &[&str]) {
    let dialects = [
        "http://json-schema.org/draft-04/schema#",
        "http://json-schema.org/draft-07/schema#",
        "https://json-schema.org/draft/2020-12/schema",
    ];
    for dialect in dialects {
        let properties = json!({"a": property, "名 前": {"type": "string", "maxLength": 3}});
        let schema = json!({"$schema": dialect, "type": "object", "properties": properties});
        let (findings, tally) =
            lint_with(&LINTER, "a.jsonl", &call(schema, structured(json!({"a": text}))));
        let found: Vec<_> =
            findings.iter().map(|it| format!("{} {}", it.severity.name(), it.rule.name)).collect();
        assert_eq!(found, expected, "{dialect}");
        assert!(tally.skipped.is_empty() || !expected.is_empty(), "{dialect}: {tally:?}");
    }
}

const MISMATCH: &[&str] = &["error mismatched-structured-content"];

#[test]
fn a_reference_may_have_any_character() {
    let reference = json!({"$ref": "#/properties/名 前"});
    check_in_every_dialect(reference.clone(), "abc", &[]);
    check_in_every_dialect(reference, "abcd", MISMATCH);
}

#[test]
fn patterns_are_those_of_ecma_262() {
    for (pattern, text) in
        [(r"^ID\b", "ID番号"), (r"^(?!x)ID\b", "ID番号"), (r"^[\b]$", "\u{8}"), (r"^\W$", "é")]
    {
        check_in_every_dialect(json!({"pattern": pattern}), text, &[]);
    }
    check_in_every_dialect(json!({"pattern": r"^\d$"}), "٣", MISMATCH);
    check_in_every_dialect(json!({"pattern": r"^(?!x)ID\b"}), "IDs", MISMATCH);
    check_in_every_dialect(json!({"pattern": "(?P<name>a)"}), "a", &["error invalid-tool-schema"]);
}

#[test]
fn a_broken_format_is_a_warning_and_content_keywords_are_annotations() {
    let warning = &["warning mismatched-structured-content"];
    let optional_time =
        json!({"anyOf": [{"type": "string", "format": "date-time"}, {"type": "null"}]});
    check_in_every_dialect(optional_time.clone(), "2024-03-09T08:15:00Z", &[]);
    check_in_every_dialect(optional_time, "2024-03-09T08:15:00", warning);
    check_in_every_dialect(json!({"format": "uuid"}), "7", warning);
    check_in_every_dialect(json!({"format": "of-our-own"}), "7", &[]);
    check_in_every_dialect(
        json!({"contentEncoding": "base64", "contentMediaType": "application/json"}),
        "?",
        &[],
    );
}

#[test]
fn anchors_and_nested_ids_are_followed() {
    let table = json!({"size": {"$id": "size.json", "type": "integer"}, "name": {"$anchor": "name", "type": "string"}});
    let properties = json!({"size": {"$ref": "size.json"}, "name": {"$ref": "#name"}});
    let schema = json!({"$id": "https://example.com/root.json", "type": "object", "properties": properties, "$defs": table});
    let findings = lint(&call(schema, structured(json!({"size": "1", "name": 1}))));
    let at = |key| format!("3 error mismatched-structured-content /result/structuredContent/{key}");
    assert_eq!(summarize(&findings), [at("size"), at("name")]);
}

#[test]
fn a_value_that_is_valid_where_formats_are_enforced_is_a_warning() {
    let warning = &["warning mismatched-structured-content"];
    let either = json!({"maxLength": 10, "oneOf": [{"format": "date"}, {"format": "email"}]});
    check_in_every_dialect(either.clone(), "2024-01-01", warning);
    check_in_every_dialect(either, "neither", MISMATCH);
    check_in_every_dialect(json!({"not": {"format": "date"}}), "today", warning);
    check_in_every_dialect(json!({"not": {"format": "date"}}), "2024-01-01", MISMATCH);
}

#[test]
fn dependencies_is_a_warning_in_the_dialects_that_replaced_it() {
    let mut schema = json!({"type": "object", "dependencies": {"a": ["b"]}});
    let found =
        |schema: &Value, content| summarize(&lint(&call(schema.clone(), structured(content))));
    let at = "mismatched-structured-content /result/structuredContent";
    assert_eq!(found(&schema, json!({"a": 1, "b": 1})), [""; 0]);
    assert_eq!(found(&schema, json!({"a": 1})), [format!("3 warning {at}")]);
    schema["$schema"] = json!("http://json-schema.org/draft-07/schema#");
    assert_eq!(found(&schema, json!({"a": 1})), [format!("3 error {at}")]);
}

#[test]
fn a_needless_escape_in_an_output_schema_is_a_warning_and_still_applies() {
    let (schema, warning) = (json!({"pattern": r"^a\-\_?$"}), "warning invalid-tool-schema");
    check_in_every_dialect(schema.clone(), "a-", &[warning]);
    check_in_every_dialect(schema.clone(), "a b", &[warning, MISMATCH[0]]);
    check_in_every_dialect(json!({"pattern": r"^[\w\-.]+[+-]\/(?<a>b)\k<a>\1$"}), "a-/bbb", &[]);
    check(&[listing(json!({"type": "object", "properties": {"a": schema}}))], &[]);
}

#[test]
fn the_finding_for_a_pattern_names_the_cause() {
    for (pattern, cause) in [
        (r"[\w-.]", "invalid character range"),
        (r"a\Z", "invalid character escape"),
        (r"a{,3}", "invalid quantifier"),
        (r"(a", "unbalanced parenthesis"),
        (r"(?P<a>b)", "invalid group modifier"),
    ] {
        let schema = json!({"type": "object", "properties": {"a": {"pattern": pattern}}});
        let findings = lint(&call(schema, structured(json!({}))));
        assert_eq!(findings[0].severity.name(), "error", "{pattern}");
        assert!(findings[0].message.ends_with(cause), "{pattern}: {}", findings[0].message);
    }
}

#[test]
fn an_unknown_dialect_is_the_one_reason_for_skipping() {
    let schema = json!({"$schema": "https://example.com/own", "type": "object"});
    let (_, tally) = lint_with(&LINTER, "a.jsonl", &call(schema, structured(json!({}))));
    let skipped = Vec::from_iter(tally.skipped);
    assert!(matches!(&skipped[..], [(reason, 2)] if reason.contains("unknown dialect")));
}

#[test]
fn the_type_of_a_header_is_found_through_unions_and_references() {
    let to = |name| json!({"$ref": format!("#/$defs/{name}")});
    let table = json!({"list": {"type": "array"}, "text": {"type": "string"}, "loop": to("loop")});
    for (mut parameter, is_valid) in [
        (json!({"anyOf": [{"type": "array"}, {"type": "null"}]}), false),
        (json!({"oneOf": [to("text"), {"allOf": [{"type": "number"}]}]}), false),
        (to("list"), false),
        (json!({"anyOf": [to("text"), {"type": "null"}]}), true),
        (json!({"type": "integer", "allOf": [{"type": "number"}]}), true),
        (json!({"type": "string", "not": to("list")}), true),
        (to("loop"), true),
    ] {
        parameter["x-mcp-header"] = json!("A");
        let schema = json!({"type": "object", "properties": {"a": parameter}, "$defs": table});
        let findings = lint(&lines(&[listing(schema)]));
        let is_reported = findings.iter().any(|it| it.rule.name == "invalid-header-annotation");
        assert_eq!(is_reported, !is_valid, "{parameter}");
    }
}
