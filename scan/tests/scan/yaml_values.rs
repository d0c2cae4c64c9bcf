//! YAML means what the programs that load it take it to mean.

use serde_json::{Value, json};

use crate::harness::{messages, outline};

fn values(text: &str) -> Vec<Value> {
    messages("a.yaml", text).into_iter().map(|found| found.value).collect()
}

/// The value of `yaml` as a result. An anchor takes the text to the general reader.
#[track_caller]
fn check(yaml: &str, expected: Value) {
    for first in ["id: 1", "id: &unused 1"] {
        let text = format!("{first}\njsonrpc: '2.0'\nresult: {yaml}\n");
        assert_eq!(values(&text)[0]["result"], expected, "{text}");
    }
}

#[test]
fn a_merge_key_takes_mappings_and_lists_of_them() {
    check("{<<: {a: 1, b: 2}, b: 3}", json!({"a": 1, "b": 3}));
    check("{<<: [{a: 1}, {<<: {a: 2, b: 2}}]}", json!({"a": 1, "b": 2}));
    check("[{<<: &m {a: &n 1}}, *m, *n]", json!([{"a": 1}, {"a": 1}, 1]));
    check(
        "[&m {<<: {a: 1}}, &l [*m, {b: 2}], {<<: *l}]",
        json!([{"a": 1}, [{"a": 1}, {"b": 2}], {"a": 1, "b": 2}]),
    );
    check("\n  <<:\n    a: 1\n  b: 2", json!({"a": 1, "b": 2}));
    let found = messages("a.yaml", "jsonrpc: '2.0'\n<<:\n  result: 4545\n");
    assert_eq!((found[0].line, found[0].column), (3, 11));
}

#[test]
fn the_base_of_a_merge_is_a_message_only_if_it_is_whole() {
    for (base, added, count) in [
        ("jsonrpc: '2.0'", "id: 1, method: a", 1),
        ("jsonrpc: '2.0', result: {}", "id: 1", 1),
        ("jsonrpc: '2.0', method: a", "id: 1", 1),
        ("jsonrpc: '2.0', id: 1, method: a", "params: {}", 1),
        ("method: ping", "jsonrpc: '2.0', id: 1", 1),
        ("jsonrpc: '2.0', id: 1, method: a", "id: 2", 2),
        ("jsonrpc: '2.0', method: a", "id: 2, method: b, params: {}", 2),
        ("jsonrpc: '2.0', id: 1, result: {}", "result: []", 2),
    ] {
        for merged in ["*a", "[*a]"] {
            let text = format!("a: &a {{{base}}}\nb: {{<<: {merged}, {added}}}\n");
            assert_eq!(values(&text).len(), count, "{text}");
        }
    }
    assert_eq!(
        values("- &a {jsonrpc: '2.0', id: 1, method: a}\n- {<<: *a, params: {}}\n").len(),
        2
    );
    assert_eq!(values("- &a {jsonrpc: '2.0'}\n- &l [*a]\n- {<<: *l, method: a}\n").len(), 1);
    assert_eq!(values("- &a {jsonrpc: '2.0'}\n- *a\n- {<<: *a, method: a}\n").len(), 2);
}

#[test]
fn numbers_need_not_be_spelled_as_in_json() {
    check("[.5, 1., +1, -007, 0x1F, +1.e+2, 00.5]", json!([0.5, 1, 1, -7, 31, 100.0, 0.5]));
    check("[.inf, -.INF, .nan]", json!([null, null, null]));
    // PyYAML or go-yaml writes these strings without quotes.
    for text in
        ["089", "0o10", "-.5", "1.e3", "0x123456789abcdef012", ".", "+", "1.2.3", "0x", "1e"]
    {
        check(text, json!(text));
    }
    check("[1234e56, 1e3, 12345e+2]", json!(["1234e56", 1000.0, 1_234_500.0]));
}

#[test]
fn a_tag_sets_the_type() {
    for (yaml, expected) in [
        ("!!int \"1\"", json!(1)),
        ("!!int 0o10", json!(8)),
        ("!!float '.5'", json!(0.5)),
        ("!!bool \"false\"", json!(false)),
        ("!!null \"\"", json!(null)),
        ("!<tag:yaml.org,2002:int> '2'", json!(2)),
        ("!!str 1", json!("1")),
        ("! 1", json!("1")),
        ("!other 1", json!(1)),
    ] {
        check(yaml, expected);
    }
}

#[test]
fn a_surrogate_pair_is_one_character() {
    check(r#""\ud83d\ude00 \\ud83d""#, json!("😀 \\ud83d"));
    check(r"'\ud83d\ude00'", json!(r"\ud83d\ude00"));
}

#[test]
fn an_alias_may_be_a_key() {
    check("[&a b, &n 1, {*a : 2, *n : 3}]", json!(["b", 1, {"b": 2, "1": 3}]));
}

#[test]
fn flow_and_quoted_lines_need_no_indentation() {
    let found = values("jsonrpc: '2.0'\nresult:\n  a: [\n  b,\nc\n  ]\n  d: \"e\n  f\"\n");
    assert_eq!(found[0]["result"], json!({"a": ["b", "c"], "d": "e f"}));
}

#[test]
fn a_fence_may_be_in_a_quote_or_a_list() {
    let lines =
        ["```yaml", "jsonrpc: '2.0'", "", "result:", "  a: 4545", "---", "jsonrpc: '2.0'", "```"];
    for (first, margin) in [("> ", "> "), (">", ">"), ("1. ", "   "), ("> - > ", ">   > ")] {
        let text = format!("{first}{}\n", lines.join(&format!("\n{margin}")));
        let found = messages("a.md", &text);
        assert_eq!((found.len(), &found[0].value["result"]), (2, &json!({"a": 4545})), "{text}");
        assert_eq!((&*found[0].spelled, found[0].line), ("4545", 5), "{text}");
    }
    assert_eq!(outline("a.md", "> ```yaml\n> jsonrpc: a: b\n> ```\n"), ["broken 2:13 :"]);
}
