//! What the parser tolerates is still listed, together with whether a peer would have received it.

use base64::prelude::{BASE64_STANDARD, Engine};
use mcplumb_scan::json::Flaw::{self, Comment, InvalidUtf8, Literal, LoneSurrogate, TrailingComma};
use proptest::prelude::*;
use serde_json::json;

use crate::harness::{PING, Seen, messages, read, seeded};

fn message(result: &str) -> String {
    format!(r#"{{"jsonrpc":"2.0","id":1,"result":{result}}}"#)
}

fn flaws(name: &str, text: impl AsRef<[u8]>) -> Vec<(Flaw, String)> {
    let whole = read(name, text.as_ref(), 1 << 20, 1).0;
    assert_eq!(read(name, text.as_ref(), 9, 2).0, whole);
    let of = |seen| if let Seen::Message(found) = seen { found.flaws } else { Vec::new() };
    whole.into_iter().flat_map(of).collect()
}

#[test]
fn each_flaw_is_located() {
    for (result, flaw, spelled) in [
        ("[1,]", TrailingComma, ","),
        (r#"{"a":[[],{}], }"#, TrailingComma, ","),
        ("/* a, ] */ 1", Comment, "/* a, ] */"),
        (r#"{"a" /* b */ :1}"#, Comment, "/* b */"),
        (r#""a\ud83c""#, LoneSurrogate, r"\ud83c"),
        (r#"{"\ud83c\udf50\uDF50":1}"#, LoneSurrogate, r"\uDF50"),
    ] {
        assert_eq!(flaws("a.jsonl", message(result)), [(flaw, spelled.into())], "{result}");
        let record = format!(r#"{{"message":{}, /* the wrapper's own */ }}"#, message(result));
        assert_eq!(flaws("a.log", record), [(flaw, spelled.into())], "{result}");
    }
    assert_eq!(flaws("a.jsonl", message(r#"["\\ud83c",",]","// a","\ud83c\udf50"]"#)), []);
    assert_eq!(
        flaws("a.stdout", "{'id': 1, 'jsonrpc': '2.0', 'result': {}}\n"),
        [(Literal, "{".into())]
    );
}

#[test]
fn invalid_bytes_differ_from_a_replacement_character() {
    let line = message("\"\u{fffd} caf#\"");
    let invalid: Vec<_> = line.bytes().map(|byte| if byte == b'#' { 0xe9 } else { byte }).collect();
    let file = [line.as_bytes(), b"\n\xff\n", &invalid, b"\n", line.as_bytes()].concat();
    assert_eq!(flaws("a.jsonl", file), [(InvalidUtf8, "\u{fffd}".into())]);
    let body = json!({"text": BASE64_STANDARD.encode(&invalid)}).to_string();
    assert_eq!(flaws("a.har", body)[0].0, InvalidUtf8);
}

#[test]
fn only_streams_and_bodies_are_on_the_wire() {
    let exchange =
        |body| json!({"request": {"url": "/mcp", "body": body}, "response": {}}).to_string();
    for (name, text, expected) in [
        ("a.jsonl", "@\n".into(), true),
        ("a.sse", "event: message\ndata: @\n\n".into(), true),
        ("a.txt", "HTTP/1.1 200 OK\n\n@\n".into(), true),
        ("a.txt", "$ curl localhost -d '@'\n".into(), true),
        ("a.http", "POST /mcp\n\n@\n".into(), true),
        ("a.har", exchange(PING.to_owned()), true),
        ("a.har", exchange(json!({"prompt": PING}).to_string()), false),
        ("a.json", "@\n".into(), false),
        ("a.jsonl", "@\nINFO @\n".into(), false),
        ("a.jsonl", format!("@\n{}\n", json!({"log": PING})), false),
        ("a.log", "data: @\n".into(), false),
        ("a.md", "```http\nHTTP/1.1 200 OK\n\n@\n```\n".into(), false),
    ] {
        let last = messages(name, &text.replace('@', PING)).pop().unwrap();
        assert_eq!(last.context.on_wire, expected, "{name}: {text}");
    }
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn a_message_has_flaws_exactly_if_serde_json_rejects_it(
        result in r#"\[(1|"(\\ud83c|\\udf50|\\\\|a|,\]|//){0,3}"|\[\]|\[1,\]|/\* a \*/ 2)(, ?(1|\{"a":1,?\}))?,?\]"#,
    ) {
        let text = message(&result);
        let is_strict = serde_json::from_str::<serde_json::Value>(&text).is_ok();
        prop_assert_eq!(flaws("a.jsonl", &text).is_empty(), is_strict);
    }
}
