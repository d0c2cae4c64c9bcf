use std::io::{self, Read};
use std::ops::ControlFlow;

use mcplumb_scan::json::{MAX_DEPTH, MAX_SIZE};
use mcplumb_scan::{Chunk, Limit, scan};

use crate::harness::{PING, Seen, messages, options, outline, read};

fn nested(depth: usize) -> String {
    format!(
        r#"{{"jsonrpc":"2.0","id":1,"result":{}{}}}"#,
        "[".repeat(depth - 1),
        "]".repeat(depth - 1)
    )
}

#[test]
fn nesting_past_the_limit_is_refused() {
    let text = [nested(MAX_DEPTH), nested(MAX_DEPTH + 1), nested(600_000), PING.into()].join("\n");
    assert_eq!(outline("a.jsonl", &text), ["message 1", "Depth 2", "Depth 3", "message 4"]);
}

#[test]
fn a_bare_result_is_refused_too() {
    let text = format!(r#"{{"completion":{}{}}}"#, "[".repeat(MAX_DEPTH), "]".repeat(MAX_DEPTH));
    assert_eq!(outline("a.json", &text), ["Depth 1"]);
}

#[test]
fn size_past_the_limit_is_refused() {
    let (start, end) = (r#"{"result":{"data":""#, format!("\"}},\"jsonrpc\":\"2.0\"}}\n{PING}\n"));
    let reader =
        start.as_bytes().chain(io::repeat(b'a').take(MAX_SIZE as u64)).chain(end.as_bytes());
    let seen = read("a.jsonl", reader, 256 << 10, 1).0;
    assert!(
        matches!(&seen[..], [Seen::Refused(1, Limit::Size), Seen::Message(next)] if next.line == 2)
    );
}

#[test]
fn a_large_message_keeps_the_labels_of_its_record() {
    let large = format!(r#"{{"result":{{"data":"{}"}},"jsonrpc":"2.0"}}"#, "a".repeat(1_500_000));
    let records = [PING.to_owned(), format!("{large:?}"), large];
    let text = records.map(|message| {
        format!("{{\"session\":\"a\",\"from\":\"server\",\"message\":{message}}}\n")
    });
    let found = messages("a.jsonl", &text.concat());
    let labels: Vec<_> =
        found.iter().map(|it| (it.context.channel, it.context.direction)).collect();
    assert_eq!(labels, [labels[0]; 3]);
}

#[test]
fn a_large_wrapper_is_never_held_whole() {
    let entry = format!(r#"{{"padding":"{}","text":{PING:?}}},"#, "a".repeat(1000));
    let text = format!(r#"{{"log":{{"entries":[{}{PING}]}}}}"#, entry.repeat(6000));
    let (mut items, mut longest) = (0, 0);
    let follow = |chunk: &Chunk| {
        (items, longest) = (items + chunk.items().count(), chunk.text().len().max(longest))
    };
    scan(
        text.as_bytes(),
        &options("a.har", 2),
        follow,
        |_, ()| (),
        |_, ()| ControlFlow::Continue(()),
    )
    .unwrap();
    assert_eq!(items, 6001);
    assert!(longest < text.len() / 2);
}

#[test]
fn a_large_wrapper_must_be_closed() {
    let text = format!("[{}", format!("\"{}\",\n", "a".repeat(1000)).repeat(1100));
    assert_eq!(outline("a.json", &text), ["broken 1101:1 "]);
}

#[test]
fn an_error_at_the_edge_of_what_is_held_is_the_same_in_any_chunks() {
    let text = format!("[\"{}\n{}{PING}", "a".repeat((1 << 20) - 50), " ".repeat(100_000));
    assert_eq!(outline("a.json", &text)[0], "message 2");
}

#[test]
fn unmatched_openings_hide_nothing_that_follows() {
    for opening in [
        "{",
        "[",
        "{\"a\":",
        "[{",
        "{\"",
        "{\\\"",
        "{'id':",
        "{id:/*",
        "x [/*",
        "x {\n",
        "x {\"a\":[\n",
    ] {
        let text = format!("{}\n\n{PING}\n", opening.repeat(70_000 / opening.len()));
        assert!(
            outline("a.log", &text).last().is_some_and(|last| last.starts_with("message")),
            "{opening}"
        );
    }
}

#[test]
fn aliases_cannot_fill_the_memory() {
    let levels =
        (0..40).map(|n| format!("a{}: &a{} [*a{n}, *a{n}]\n", n + 1, n + 1)).collect::<String>();
    let text = format!("a0: &a0 {}\n{levels}last: {PING}\n", "x".repeat(1000));
    assert_eq!(outline("a.yaml", &text), ["message 42", "Aliases 13"]);
}

#[test]
fn wrapping_past_the_limit_is_counted() {
    let wrapped = |layers| {
        (0..layers).fold(PING.to_owned(), |text, _| serde_json::json!({"log": text}).to_string())
    };
    assert_eq!(outline("a.log", &wrapped(8)), ["message 1"]);
    assert_eq!(outline("a.log", &wrapped(9)), ["TooWrapped"]);
    assert_eq!(outline("a.js", r"const open = /{\s*/;"), [""; 0]);
}
