//! The fast reader gives the same values and places as the general one, wherever it gives any.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed};

use super::{Anchors, Part, general, simple};
use crate::derive::Layer;
use crate::json::{Document, Kind};
use crate::place::Fidelity;

const SCALARS: &[&str] = &[
    "a",
    "é b  c",
    "-1.5",
    "True",
    "+.5e1",
    "0x1F",
    r#""\ud83d\ude00 \\ud83d 4545""#,
    r"'\ud83d\\ude00 4545'",
    "~",
    "a:b#c \"d\" \\",
    "http://a/b?c",
    "one\n@two\n\n@- three",
    "'it''s {\"a\": 1} \\'",
    "'one  \n@two\n\n\n@'",
    r#""{\"a\": \"\\n\"} \u00e9\x41\U0001F600\e\/\_ 4545""#,
    "\"one \\\n@\\ two\\\n\n@three\t4545 \n@four\"",
    "\"\"",
    "|\n@{\n@  \"a\":\t4545\n\n@}",
    "|+\n\n@a\n",
    "|2-\n@  a\n@b",
    ">\n@a\n@b\n\n@c\n@ d\n@4545",
    ">-\n@a  \n@   ",
    "!!binary |\n@YQ==",
    "! 'a'",
    "{}",
    "[a, 'b', {\"c\":1, d: [2,], e: f g}]",
    "{a: b\n@c,\n@d: [\n@1\n@]}",
    "a # note",
    "'a'  # note",
];
const KEYS: &[&str] = &["a", "é b", "'c: d'", "\"e\\n\"", "1", "f:g", "-h", "i "];
const NOISE: &[&str] = &[
    " ", "  ", "\n", "\r", "\t", "#", " # c\n", ":", ": ", "- ", "-", "'", "\"", "\\", "{", "}",
    "[", "]", ",", "|", ">", "? ", "&a ", "*a", "!", "!!str ", "\n---\n", "\n...\n", "<<", "%",
    "\0", "",
];

/// A block, or a scalar in which `@` stands for the indentation of later lines.
fn node() -> impl Strategy<Value = (bool, String)> {
    let scalar = select(SCALARS).prop_map(|text| (false, text.replace('@', "")));
    scalar.prop_recursive(4, 24, 4, |inner| {
        let entries = prop::collection::vec((select(KEYS), inner), 1..4);
        (entries, any::<[bool; 3]>()).prop_map(|(entries, [is_sequence, is_wide, is_compact])| {
            let entry = |(key, (is_block, value)): (&str, (bool, String))| {
                let head = if is_sequence { "-".into() } else { format!("{key}:") };
                let indent = match (is_block, is_sequence, is_compact) {
                    (true, false, true) if value.starts_with("- ") => "\n",
                    (true, false, _) | (true, true, false) if is_wide => "\n    ",
                    _ => "\n  ",
                };
                let gap = if is_block && !(is_sequence && is_compact) { indent } else { " " };
                let value = value.replace('\n', indent).replace(&format!("{indent}\n"), "\n\n");
                format!("{head}{gap}{value}")
            };
            (true, entries.into_iter().map(entry).collect::<Vec<_>>().join("\n"))
        })
    })
}

/// The value, and where each key and scalar and each `4545` in a string came from.
fn describe(layer: &Layer, text: &str) -> (serde_json::Value, Vec<(usize, usize)>) {
    let document = Document::parse(&*layer.text).unwrap_or_else(|_| panic!("{text}{}", layer.text));
    let is_scalar = |kind| !matches!(kind, Kind::Null | Kind::Object | Kind::Array);
    let scalars = document.root().descendants().filter(|it| is_scalar(it.kind()));
    let inner = layer.text.match_indices("4545").map(|(at, _)| at..at + 4);
    let origins = scalars.map(|it| it.span()).chain(inner).map(|span| layer.origin(span));
    (document.root().to_value(), origins.map(|it| (it.start, it.end)).collect())
}

/// Returns whether the fast reader accepted the text.
fn compare(text: &str) -> bool {
    let Some(fast) = simple::transcribe(text, 0, 0, Layer::new(Fidelity::Yaml)) else {
        return false;
    };
    let part = Part { range: 0..text.len(), column: 0, is_whole: true, directives: "" };
    match general::transcribe(text, &part, &mut Anchors::default()) {
        Ok(slow) => assert_eq!(describe(&fast, text), describe(&slow.layer, text), "{text:?}"),
        // Like libyaml, the fast reader accepts quoted scalars and flow collections that are not indented.
        Err(error) => {
            assert!(error.cause.contains("invalid indentation"), "{}: {text:?}", error.cause)
        }
    }
    true
}

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

proptest! {
    #![proptest_config(seeded(3000))]

    #[test]
    fn both_readers_agree(
        (_, text) in node(),
        ending in select(&["\n", "\r\n"][..]),
        changes in prop::collection::vec((any::<Index>(), 0..2usize, select(NOISE)), 0..3),
    ) {
        let mut text = format!("{text}\n").replace('\n', ending);
        for (at, removed, noise) in changes {
            let at = text.floor_char_boundary(at.index(text.len() + 1));
            text.replace_range(at..text.ceil_char_boundary(at + removed), noise);
        }
        compare(&text);
    }
}

#[test]
fn every_style_that_programs_write_is_read_fast() {
    for scalar in SCALARS {
        let text = format!("---\nlist:\n- key: {}\n  last:\n", scalar.replace('@', "    "));
        assert!(compare(&text) && compare(&text.replace('\n', "\r\n")), "{text}");
    }
}
