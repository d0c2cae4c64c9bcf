use mcplumb_scan::json::{Document, Kind};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use serde_json::Value;

use crate::harness::seeded;

fn value() -> impl Strategy<Value = Value> {
    let text = || prop_oneof![r#"[a~/"\\\n\x01é😀]{0,6}"#, "[a-z ]{10,40}"];
    let scalar = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map(Value::from),
        any::<i64>().prop_map(Value::from),
        any::<f64>().prop_map(Value::from),
        text().prop_map(Value::from),
    ];
    scalar.prop_recursive(4, 40, 6, move |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..6).prop_map(Value::from),
            prop::collection::vec((text(), inner), 0..6).prop_map(Value::from_iter),
        ]
    })
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn reads_what_serde_json_reads(value in value(), is_pretty: bool) {
        let text = if is_pretty { format!("{value:#}") } else { value.to_string() };
        let value: Value = serde_json::from_str(&text).unwrap();
        let document = Document::parse(text).unwrap();
        let root = document.root();
        prop_assert_eq!(&root.to_value(), &value);
        for token in root.descendants().filter(|token| !token.is_key()) {
            let pointer = root.pointer_to(token);
            prop_assert!(root.at(&pointer).is_some_and(|found| found.same(token)));
            prop_assert_eq!(Some(&serde_json::from_str(token.raw()).unwrap()), value.pointer(&pointer));
            prop_assert_eq!(token.len(), token.items().count() + token.members().count());
        }
    }

    #[test]
    fn finds_each_repeated_key(keys in prop::collection::vec(r"[ab]{0,3}|\\u0061|a[0-9]z", 0..20), inner in value()) {
        let members: Vec<_> = keys.iter().map(|key| format!(r#""{key}":{inner}"#)).collect();
        let document = Document::parse(format!(r#"{{"a":[1,[{{{}}}]]}}"#, members.join(","))).unwrap();
        let mut seen = std::collections::HashSet::new();
        let keys = keys.iter().map(|key| key.replace(r"\u0061", "a"));
        let expected: Vec<_> = keys.filter(|key| !seen.insert(key.clone())).collect();
        let found = document.root().repeated_keys();
        prop_assert_eq!(Vec::from_iter(found.iter().map(|key| key.as_str().unwrap())), expected);
    }

    #[test]
    fn rejects_what_serde_json_rejects(value in value(), at: Index, edit in select(&["", "\"", "\\", ":", "0", "-", "e", "[", "}", "x", "\n"][..])) {
        let mut text = value.to_string();
        let at = text.floor_char_boundary(at.index(text.len()));
        text.replace_range(at..text.ceil_char_boundary(at + 1), edit);
        prop_assume!(!text.contains(",]") && !text.contains(",}") && !text.contains(",\n") && !text.contains("{{"));
        let expected = serde_json::from_str::<serde::de::IgnoredAny>(&text).is_ok();
        prop_assert_eq!(Document::parse(&text).is_ok(), expected, "{}", text);
    }
}

#[test]
fn keeps_duplicates_and_spellings() {
    let document =
        Document::parse(r#"{"a": 1.50, "\u0061": "\ud83d\ude00\ud83d", /* why */ "b": [1,],}"#)
            .unwrap();
    let members: Vec<_> = document.root().members().collect();
    assert_eq!(document.root().get("a").unwrap().raw(), "1.50");
    assert!(members[1].0.is_str("a") && members[1].1.is_str("😀\u{fffd}"));
    assert_eq!(document.root().pointer_to(members[2].0), "/b");
    assert!(!document.root().is_elided());
}

#[test]
fn takes_placeholders_and_elisions() {
    for placeholder in ["...", "{{id}}", "${x}", "$ID", "<an id>", "Any<String>"] {
        let document = Document::parse(format!(r#"{{"id": {placeholder}}}"#)).unwrap();
        let id = document.root().get("id").unwrap();
        assert_eq!((id.kind(), id.raw()), (Kind::Placeholder, placeholder));
    }
    for (text, length) in [
        ("{...}", 0),
        ("[1, …]", 1),
        ("[..., 1]", 1),
        ("{\"a\":1 // ...\n}", 1),
        ("{ /* fields */ }", 0),
        ("[1,...,2]", 2),
    ] {
        let document = Document::parse(text).unwrap();
        assert_eq!((document.root().is_elided(), document.root().len()), (true, length), "{text}");
    }
}

#[test]
fn errors_name_the_token_and_the_cause() {
    for (text, token, cause) in [
        (r#"{"a": 1 "b": 2}"#, "\"b\"", "expected `,` or `}`"),
        ("{a: 1}", "a", "expected a key in double quotes"),
        ("[Infinity]", "Infinity", "expected a value"),
        (r#"["\q"]"#, "\\", "invalid escape sequence"),
        ("[1] 2", "2", "expected nothing after the value"),
        ("[tr", "", "the value ends before it is closed"),
    ] {
        let error = Document::parse(text).unwrap_err();
        assert_eq!((&text[error.span.clone()], error.to_string().as_str()), (token, cause));
    }
}
