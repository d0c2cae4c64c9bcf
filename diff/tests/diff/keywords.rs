//! Strings, numbers, tuples and conditions, and how edits are reported.

use Kind::*;
use mcplumb_diff::Verdict;

use super::*;

/// The value with which the old type breaks a receiver of the new one, if there is one.
#[track_caller]
fn witness(old: Value, new: Value) -> Option<Value> {
    let diff = compared(&answering(old), &answering(new));
    assert!(
        diff.changes.iter().all(|it| it.undecided.is_empty() && it.kind != MessageChanged),
        "{diff:#?}"
    );
    let mut breaks = diff.changes.iter().flat_map(|change| &change.breaks);
    breaks
        .find(|proof| proof.receiver == Receiver::NewClient)
        .map(|it| it.witness.as_ref().unwrap()["value"].clone())
}

fn matching(pattern: &str) -> Value {
    json!({"type": "string", "pattern": pattern})
}

fn messages(diff: &Diff) -> Vec<&str> {
    diff.changes.iter().map(|change| change.message.as_str()).collect()
}

#[test]
fn patterns_have_their_ecma_262_meaning() {
    for (old, new) in [
        (r"^\d+$", "^[0-9]+$"),
        (r"^\w$", "^[a-zA-Z0-9_]$"),
        ("^a$", "^[^\\n]*$"),
        ("^.$", "^[^\\r]$"),
        ("^(ab)+$", "ba|^ab$"),
        (r"\bcat\b", "cat"),
        (r"^(?!\.)(?!.*\.\.)[a-z.]+$", "^[a-z]"),
        ("^😀$", "^.$"),
    ] {
        assert_eq!(witness(matching(old), matching(new)), None, "{old} and {new}");
    }
    assert_eq!(witness(matching(r"^\s$"), matching(r"^[^\ufeff]$")), Some(json!("\u{feff}")));
    assert_eq!(witness(matching("^[a.]{3}$"), matching(r"^(?!.*\.\.)")), Some(json!("a..")));
}

#[test]
fn patterns_lengths_and_constants_are_decided_together() {
    let sized = |min, max| json!({"type": "string", "minLength": min, "maxLength": max});
    assert_eq!(witness(matching("^[a-z]{2,4}$"), sized(2, 4)), None);
    assert_eq!(witness(matching("^(ab)+$"), sized(2, 5)), Some(json!("ababab")));
    assert_eq!(witness(matching("^(on|off?)$"), json!({"enum": ["on", "of", "off"]})), None);
    assert_eq!(witness(matching("^(on|off?)$"), json!({"enum": ["on", "off"]})), Some(json!("of")));
    let either = json!({"anyOf": [matching("^a"), matching("^[^a]"), {"const": ""}]});
    assert_eq!(witness(of("string"), either), None);
}

#[test]
fn witnesses_respect_the_format() {
    let uri = json!({"type": "string", "format": "uri"});
    let long = witness(uri.clone(), with(uri.clone(), "maxLength", json!(40))).unwrap();
    assert!(long.as_str().is_some_and(|it| it.len() == 41 && it.contains(':')), "{long}");
    assert_eq!(witness(uri, matching("^https:")), Some(json!("http://example.com/")));
}

#[test]
fn numbers_are_compared_exactly() {
    let at_most = |most: u64| json!({"type": "integer", "maximum": most});
    assert_eq!(witness(at_most((1 << 53) + 1), at_most(1 << 53)), Some(json!((1_u64 << 53) + 1)));
    let step = |step: f64| json!({"type": "number", "multipleOf": step});
    assert_eq!(witness(step(0.3), step(0.1)), None);
    assert_eq!(witness(step(2.0), of("integer")), None);
    assert_eq!(witness(with(step(0.25), "maximum", json!(0.5)), step(0.5)), Some(json!(0.25)));
    let positive = json!({"type": "number", "exclusiveMinimum": 0});
    assert_eq!(witness(positive, json!({"type": "number", "minimum": 1})), Some(json!(0.1)));
    assert_eq!(
        witness(of("number"), json!({"type": "number", "maximum": 1e30})),
        Some(json!(2e30))
    );
}

#[test]
fn unique_items_run_out() {
    let set = json!({"type": "array", "items": {"enum": ["a", "b", "c"]}, "uniqueItems": true});
    assert_eq!(witness(set.clone(), with(of("array"), "maxItems", json!(3))), None);
    assert_eq!(witness(set, with(of("array"), "maxItems", json!(2))), Some(json!(["a", "b", "c"])));
    let pair = json!({"type": "array", "prefixItems": [{"enum": [1, 2]}, {"const": 1}], "minItems": 2, "uniqueItems": true});
    assert_eq!(witness(pair, of("null")), Some(json!([2, 1])));
}

#[test]
fn conditions_that_a_change_does_not_touch_cost_nothing() {
    let with_size = |size| {
        let mut properties = Value::from_iter((0..60).map(|n| (format!("p{n}?"), of("boolean"))));
        properties["size"] = of(size);
        let rule = |n| json!({"if": {"required": [format!("p{n}")]}, "then": {"required": [format!("p{}", n + 30)]}});
        answering(with(object(properties), "allOf", (0..30).map(rule).collect()))
    };
    check(&with_size("integer"), &with_size("number"), &[TypeWidened], "old-client");
}

#[test]
fn an_unsupported_keyword_affects_only_the_changes_that_touch_it() {
    let sealed = |properties| with(object(properties), "unevaluatedProperties", json!(false));
    let dynamic = json!({"$dynamicRef": "#/$defs/GetRequest"});
    let result = |size, sealed: Value| {
        answering(object(json!({"size": of(size), "far?": dynamic, "sealed": sealed})))
    };
    let old = result("integer", sealed(json!({"a": of("integer")})));
    check(
        &old,
        &result("number", sealed(json!({"a": of("number")}))),
        &[TypeWidened; 2],
        "old-client",
    );
    let diff = compared(&old, &result("integer", sealed(json!({"a": of("integer"), "b?": {}}))));
    assert_eq!(diff.changes[0].verdict, Verdict::Undecided);
    assert!(diff.changes[0].undecided[0].reason.contains("unevaluatedProperties"), "{diff:#?}");
    let backreference = |text: &str| answering(matching(&format!(r"^({text})\1$")));
    assert!(compared(&backreference("a+"), &backreference("a+")).changes.is_empty());
    assert!(!compared(&backreference("q+"), &backreference("qq*")).passes());
}

#[test]
fn large_recursive_schemas_are_decided_in_both_directions() {
    let graph = |leaf, is_union| {
        let size = 600;
        let node = |n: usize| {
            let a = of(if n == size / 2 { leaf } else { "integer" });
            let next = [n + 1, n * 7 + 3].map(|it| to(&format!("X{}", it % size)));
            let properties = match is_union {
                true => json!({"a?": a, "type": {"const": n}, "children?": list(to("Tree"))}),
                false => json!({"a?": a, "left?": next[0], "right?": next[1]}),
            };
            (format!("X{n}"), object(properties))
        };
        let members = (0..if is_union { size } else { 1 }).map(|n| to(&format!("X{n}")));
        let all =
            with((0..size).map(node).collect(), "Tree", json!({"anyOf": Vec::from_iter(members)}));
        load(&protocol(with(all, "GetResult", object(json!({"tree": to("Tree")})))))
    };
    for is_union in [true, false] {
        let diff = compare(&graph("integer", is_union), &graph("number", is_union));
        assert_eq!(receivers(&diff), [Receiver::OldClient].into());
        assert!(diff.changes.len() == 1 && diff.changes[0].undecided.is_empty(), "{diff:#?}");
    }
}

#[test]
fn one_edit_is_one_change_in_the_place_that_was_edited() {
    let tagged = |tag: &str| object(json!({"type": {"const": tag}, tag: of("string")}));
    let schema = |value: Value, block: Value| {
        protocol(
            json!({"A": tagged("a"), "B": tagged("b"), "C": tagged("c"), "Block": block, "GetResult": object(json!({"value": value}))}),
        )
    };
    let all = || any_of(["A", "B", "C"]);
    let value = "/$defs/GetResult/properties/value";
    let nullable = json!({"anyOf": [to("Block"), of("null")]});
    let typeless = json!({"properties": {"a": {}}});
    for (old, new, pointer) in [
        (schema(to("Block"), all()), schema(of("string"), all()), value),
        (schema(to("Block"), all()), schema(to("A"), all()), value),
        (schema(to("A"), all()), schema(to("B"), all()), value),
        (
            schema(with(typeless.clone(), "type", json!("object")), all()),
            schema(typeless, all()),
            value,
        ),
        (schema(nullable.clone(), any_of(["A", "B"])), schema(nullable, all()), "/$defs/Block"),
    ] {
        let diff = compared(&old, &new);
        assert_eq!(
            Vec::from_iter(diff.changes.iter().map(|it| &it.pointer)),
            [pointer],
            "{diff:#?}"
        );
    }
    let heir = |base| {
        protocol(
            json!({"Base": object(base), "GetResult": {"allOf": [to("Base"), object(json!({"b": {}}))]}}),
        )
    };
    assert_eq!(
        compared(&heir(json!({"a": {}})), &heir(json!({}))).changes[0].pointer,
        "/$defs/Base"
    );
}

#[test]
fn a_removal_names_its_probable_successor_and_a_missing_deprecation() {
    let old = |deprecated| {
        answering(object(json!({"task_id?": {"type": "string", "deprecated": deprecated}})))
    };
    let new = answering(object(json!({"size?": of("integer"), "taskId?": of("string")})));
    let removed = "`GetResult.value.task_id`: optional property removed";
    for (deprecated, remark) in [(false, " without having been deprecated"), (true, "")] {
        let expected = format!("{removed}{remark}; probably renamed to `taskId`");
        assert_eq!(messages(&compared(&old(deprecated), &new))[2], expected);
    }
}

#[test]
fn capabilities_and_boolean_subschemas_are_compared() {
    let [old, new] = ["2025-11-25", "2026-07-28"].map(|name| Schema::load(name).unwrap().to_json());
    let diff = compared(&old, &new);
    let find = |id: &str| diff.changes.iter().find(|change| change.id == id).unwrap();
    assert_eq!(find("property-added:*.extensions").verdict, Verdict::Compatible);
    assert_eq!(find("property-removed:*.tasks").places[0].name, "ClientCapabilities.tasks");
    let proof = find("property-removed:*.properties").breaks.last().unwrap();
    assert_eq!(proof.receiver, Receiver::OldClient);
    assert!(proof.witness.as_ref().unwrap().to_string().contains(r#""properties":{"key":true}"#));
}

#[test]
fn schemas_without_methods_are_compared_definition_by_definition() {
    let old = json!({"$defs": {"Card": object(json!({"size": to("Size")})), "Size": of("number"), "Gone": of("null")}});
    let new = json!({"$defs": {"Card": object(json!({"size": to("Size")})), "Size": of("integer"), "New": of("array")}});
    let diff = compared(&old, &new);
    let ids: Vec<_> = diff.changes.iter().map(|change| &change.id).collect();
    assert_eq!(
        ids,
        ["definition-removed:Gone", "type-narrowed:Size:integer", "definition-added:New"]
    );
    assert_eq!(receivers(&diff), [Receiver::NewClient, Receiver::NewServer].into());
    assert!(!compare(&load(&of("string")), &load(&of("null"))).passes());
}
