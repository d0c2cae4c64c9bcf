//! Every fix parses, clears its finding, is idempotent and leaves all other bytes alone.

use mcplumb_lint::Safety;
use mcplumb_scan::json::Document;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use crate::*;

fn fix(name: &str, text: &str, most: Safety) -> String {
    LINTER
        .fix(None, text, name.as_ref(), |it| it.fix.as_ref().is_some_and(|fix| fix.safety <= most))
        .text
}

/// A faulty item, and what it must become.
fn item() -> impl Strategy<Value = (Value, Value)> {
    let scalar = prop_oneof![
        any::<i32>().prop_map(Value::from),
        any::<bool>().prop_map(Value::from),
        Just(json!(1.5))
    ];
    let value = prop_oneof![
        scalar.prop_map(|scalar| (scalar.clone(), json!(scalar.to_string()))),
        "[a-zé東\"\\\\]{0,6}".prop_map(|text| (json!(text), json!(text))),
    ];
    (value, 0..4).prop_map(|((bad, good), form)| match form {
        0 => (bad, good),
        1 => (json!({"value": bad, "title": "T"}), json!({"value": good, "title": "T"})),
        2 => (
            json!({"description": null, "value": bad, "title": "T"}),
            json!({"value": good, "title": "T"}),
        ),
        _ => (
            json!({"title": "T", "value": bad, "description": null}),
            json!({"title": "T", "value": good}),
        ),
    })
}

/// A faulty response, and what it must become.
fn response() -> impl Strategy<Value = (Value, Value)> {
    let count = prop_oneof![4 => 0..6_usize, 1 => 100..103_usize];
    let items = count.prop_flat_map(|count| prop::collection::vec(item(), count));
    (items, any::<[bool; 5]>()).prop_map(|(items, nulls)| {
        let (bad, mut good): (Vec<_>, Vec<_>) = items.into_iter().unzip();
        let mut bad = if bad.is_empty() && nulls[0] {
            completion(1, Value::Null)
        } else {
            completion(1, json!(bad))
        };
        let count = good.len();
        good.truncate(100);
        let mut good = completion(1, json!(good));
        let places = [
            ("/result/completion", "total"),
            ("/result/completion", "hasMore"),
            ("/result", "_meta"),
            ("", "error"),
        ];
        for ((pointer, key), is_null) in places.into_iter().zip(&nulls[1..]) {
            if *is_null || (count > 100 && pointer.ends_with("completion") && nulls[0]) {
                bad.pointer_mut(pointer).unwrap()[key] = Value::Null;
            }
        }
        if count > 100 {
            good["result"]["completion"]["total"] = json!(count);
            good["result"]["completion"]["hasMore"] = json!(true);
        }
        (bad, good)
    })
}

/// The ways in which a file may hold a message.
fn write(message: &Value, layout: u8) -> String {
    match layout {
        0 => format!("{message}\n"),
        1 => format!("\u{feff}{message:#}\n").replace('\n', "\r\n"),
        2 => format!("Started\n10:15:00 [café] Message from server: {message} (3 ms)\n\nStopped"),
        _ => format!("// Kept\n{message:#}").replace("  ", "\t"),
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_fixed_file_is_the_file_that_should_have_been_written((bad, good) in response(), layout in 0..4_u8) {
        let fixed = fix("a.log", &write(&bad, layout), Safety::Unsafe);
        let (start, end) = (fixed.find('{').unwrap(), fixed.rfind('}').unwrap());
        let parsed: Value = serde_json::from_str(&fixed[start..=end]).unwrap();
        prop_assert_eq!(&parsed, &good);
        // Written afresh in the same layout, it has the very same bytes.
        prop_assert_eq!(&fixed, &write(&parsed, layout));
        let left = lint_with(&LINTER, "a.log", &fixed).0;
        prop_assert!(left.iter().all(|it| it.rule.name == "duplicate-completion-value"), "{:?}", left);
        prop_assert_eq!(&fix("a.log", &fixed, Safety::Unsafe), &fixed);
    }
}

#[test]
fn a_number_keeps_its_spelling() {
    let fixed = fix(
        "a.json",
        r#"{"completion": {"values": [1.50, 1e3, 12345678901234567890123]}}"#,
        Safety::Safe,
    );
    assert_eq!(fixed, r#"{"completion": {"values": ["1.50", "1e3", "12345678901234567890123"]}}"#);
}

#[test]
fn cutting_a_list_is_not_safe() {
    let text = completion(1, (0..101).map(|n| format!("v{n}")).collect()).to_string();
    assert_eq!(fix("a.json", &text, Safety::Safe), text);
}

#[test]
fn comments_and_trailing_commas_survive() {
    for (bad, good) in [
        ("\"values\": [], // why\n\"total\": null\n", "\"values\": [] // why\n\n"),
        ("\"total\": null, /* why */ \"values\": []", "/* why */ \"values\": []"),
        ("\n  \"values\": [],\n  \"total\": null,\n", "\n  \"values\": [],\n"),
    ] {
        let wrap = |members| format!("{{\"completion\": {{{members}}}}}");
        let fixed = fix("a.json", &wrap(bad), Safety::Safe);
        assert_eq!(fixed, wrap(good));
        assert!(Document::parse(fixed).is_ok());
    }
}

#[test]
fn yaml_gets_its_quotes() {
    let text = |value| {
        format!("jsonrpc: '2.0'\nid: 1\nresult:\n  completion:\n    values: [{value}]  # ids\n")
    };
    assert_eq!(fix("a.yaml", &text("45"), Safety::Safe), text("\"45\""));
}

#[test]
fn yaml_that_has_a_tag_or_is_repeated_is_not_fixed() {
    let text = |completion| format!("jsonrpc: '2.0'\nid: 1\nresult:\n  completion:{completion}\n");
    for completion in [
        " {total: &n 1, values: [*n]}",
        " {values: [&n 1], total: *n}",
        " {values: &v [1]}\n  _meta: {a: *v}",
        " {values: [!!int 1]}",
        "\n    values:\n    - !id 1",
        " {values: [0x1F]}",
    ] {
        let text = text(completion);
        assert_eq!(lint_with(&LINTER, "a.yaml", &text).0.len(), 1, "{text}");
        assert_eq!(fix("a.yaml", &text, Safety::Unsafe), text);
    }
    let unused = text(" {<<: {values: &v [45]}}");
    assert_eq!(fix("a.yaml", &unused, Safety::Safe), unused.replace("45", "\"45\""));
}

#[test]
fn an_escaped_message_is_left_as_it_is_with_a_reason() {
    let text = json!({"log": completion(1, json!([45])).to_string()}).to_string();
    assert_eq!(fix("a.log", &text, Safety::Unsafe), text);
    assert!(
        lint(&text)[0]
            .fix
            .as_ref()
            .unwrap()
            .edits
            .as_ref()
            .is_err_and(|why| why.contains("escaped"))
    );
}

#[test]
fn a_message_whose_length_is_stated_stays_as_it_is() {
    let message = completion(1, json!([45])).to_string();
    let length = message.len();
    for frame in [format!("Content-Length: {length}\r\n\r\n"), format!("{length:x}\r\n")] {
        // Enough for some header to end a chunk of the scan.
        let text = format!("{frame}{message}\r\n").repeat(12_000);
        assert!(fix("a.txt", &text, Safety::Safe) == text);
    }
    let transcript = format!("< content-length: {length}\n{message}\n");
    assert!(fix("a.txt", &transcript, Safety::Safe).contains(r#"["45"]"#));
}
