//! A YAML document that is too large to hold is read in parts, and nothing is lost by that.

use std::ops::ControlFlow;

use base64::prelude::{BASE64_STANDARD, Engine};
use mcplumb_scan::{Chunk, Fidelity, Limit, scan};
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::json;

use crate::harness::{PING, PONG, Seen, gzip, marked, messages, options, outline, read, seeded};

/// Items of a sequence that make a document larger than what is read whole.
fn padding() -> String {
    format!("- note: {}\n", "a".repeat(500)).repeat(2200)
}

fn indented(text: &str, by: usize) -> String {
    text.lines().map(|line| format!("{:by$}{line}\n", "")).collect()
}

fn interaction(body: &str) -> String {
    format!(
        "- request:\n    body: '{PING}'\n    method: POST\n    uri: /mcp\n  response:\n    body:\n      string: {body}\n    status: {{code: 200}}\n"
    )
}

/// Items in each style, with the number 4545 in their messages.
fn items() -> Vec<String> {
    let message = marked("é'\"").to_string();
    let event = format!("event: message\r\ndata: {message}\r\n\r\n");
    vec![
        interaction(&format!("{event:?}")),
        interaction(&format!("'{}'", message.replace('\'', "''").replace(',', ",\n        "))),
        interaction(&format!("|+\n        data: {message}\n\n")),
        interaction(&format!("!!binary |\n        {}", BASE64_STANDARD.encode(gzip(&event)))),
        format!("- {message}\n"),
        "- jsonrpc: '2.0'  # é\n  id: 7\n  result:\n    values:\n    - 4545\n".into(),
        "- a: &a {jsonrpc: '2.0', result: [4545]}\n  b:\n    <<: *a\n    id: 2\n".into(),
        "- ? [complex]\n  : completion: {total: 4545}\n# note\n\n".into(),
        format!("- note: {}\n", "b".repeat(7000)),
    ]
}

/// What was found, with lines counted from `first_line`.
fn summary(text: &str, first_line: u64, size: usize) -> Vec<String> {
    let describe = |seen| match seen {
        Seen::Message(it) => {
            let context = (it.context.direction, it.context.exchange, it.context.on_wire);
            format!("{} {}:{} {context:?}", it.value, it.line - first_line, it.column)
        }
        Seen::Head(it) => format!("{} {}", it.start_line, it.line - first_line),
        other => panic!("{other:?}"),
    };
    read("a.yaml", text.as_bytes(), size, 2).0.into_iter().map(describe).collect()
}

proptest! {
    #![proptest_config(seeded(10))]

    #[test]
    fn a_document_gives_the_same_in_parts_as_whole(
        items in prop::collection::vec(select(items()), 40),
        (header, indent) in select(&[("", 0), ("---\nlist:\n", 0), ("a: 1\nb:\n  c: !tag\n", 4), ("- - a\n  -\n", 4)][..]),
        ending in select(&["\n", "\r\n"][..]),
        size in 1000..400_000usize,
    ) {
        let file = |items: &str| format!("{header}{}", indented(items, indent)).replace('\n', ending);
        let whole = summary(&file(&items.concat()), 0, 1 << 20);
        prop_assert!(whole.len() > 30);
        prop_assert_eq!(&summary(&file(&(items.concat() + &padding())), 0, size), &whole);
        prop_assert_eq!(&summary(&file(&(padding() + &items.concat())), 2200, size), &whole);
    }
}

#[test]
fn a_large_cassette_is_never_held_whole() {
    let text = format!("interactions:\n{}version: 1\n", items()[0].repeat(14_000));
    let (mut items, mut longest) = (0, 0);
    let follow = |chunk: &Chunk| {
        (items, longest) = (items + chunk.items().count(), chunk.text().len().max(longest))
    };
    let go_on = |_: &Chunk, ()| ControlFlow::Continue(());
    scan(text.as_bytes(), &options("a.yaml", 2), follow, |_, ()| (), go_on).unwrap();
    assert_eq!(items, 4 * 14_000);
    assert!(longest < 600 << 10);
}

#[test]
fn a_large_message_is_held_whole() {
    let message = format!("result:\n  items:\n{}jsonrpc: '2.0'\n", indented(&padding(), 2));
    for text in [format!("cases:\n- name: a\n  reply:\n{}", indented(&message, 4)), message] {
        let found = messages("a.yaml", &text);
        assert_eq!(found[0].value["result"]["items"].as_array().unwrap().len(), 2200);
    }
}

#[test]
fn a_large_body_keeps_its_exchange() {
    let body = format!("'{}'", PONG.replace("{}", &format!("\"{}\"", "a".repeat(1_200_000))));
    let text = format!("interactions:\n{}", interaction(&body).repeat(2));
    let expected = [4, 3, 9, 8, 12, 11, 17, 16];
    let expected = expected.iter().zip(["head", "message"].iter().cycle());
    let expected: Vec<_> = expected.map(|(line, kind)| format!("{kind} {line}")).collect();
    assert_eq!(outline("a.yaml", &text), expected);
}

#[test]
fn an_alias_to_an_earlier_part_is_located_at_the_alias() {
    let anchor = "- &base {jsonrpc: '2.0', id: 1, result: [4545]}\n";
    let text = format!("{anchor}{}- *base\n- <<: *base\n  id: 2\n", padding());
    let found = messages("a.yaml", &text);
    let places: Vec<_> = found.iter().map(|it| (it.line, it.column, &it.value["id"])).collect();
    assert_eq!(places, [(1, 42, &1.into()), (2202, 3, &1.into()), (2203, 7, &2.into())]);
    assert!(found.iter().all(|it| it.value["result"][0] == 4545));
}

#[test]
fn an_alias_to_a_node_that_was_not_kept_is_refused() {
    let text = format!("all: &all\n{}last: *all\n", padding());
    assert_eq!(
        read("a.yaml", text.as_bytes(), 1 << 18, 1).0,
        [Seen::Refused(2202, Limit::Anchors)]
    );
}

#[test]
fn an_entry_that_does_not_parse_hides_no_other() {
    let ping = "- {jsonrpc: '2.0', method: ping}\n";
    let text = format!("{}{ping}- a: b: {PING}\n{ping}- *typo\n{ping}- method: \"cut", padding());
    let expected = [
        "message 2201",
        "broken 2202:7 :",
        "message 2202",
        "message 2203",
        "broken 2204:3 *",
        "message 2205",
        "broken 2206:11 \"",
    ];
    assert_eq!(outline("a.yaml", &text), expected);
}

#[test]
fn each_document_stands_alone() {
    let text = "%YAML 1.2\n---\njsonrpc: '2.0'\n...\n# a\n---\na: b: c\n--- {jsonrpc: '2.0'}\n";
    assert_eq!(outline("a.yaml", text), ["message 3", "broken 7:5 :", "message 8"]);
}

#[test]
fn a_cassette_that_does_not_parse_is_reported() {
    let text = format!("interactions:\n{}", interaction("\"event: message"));
    assert_eq!(outline("a.yaml", &text), ["broken 8:15 \"", "message 3"]);
    assert_eq!(outline("a.yaml", "a: {{ .Values.a }}\n  b: c: d\n"), [""; 0]);
}

#[test]
fn a_closing_quote_need_not_be_indented() {
    let text = format!("interactions:\n{}", interaction(&format!("'{PONG}\n\n'")));
    assert_eq!(outline("a.yaml", &text), ["head 4", "message 3", "head 11", "message 8"]);
}

#[test]
fn a_lone_message_is_found_among_other_text() {
    let bodies = [PING, &format!("data: {PING}"), &format!("\n {PING}"), &format!("[{PING}]")];
    let encoded = bodies.map(|body| BASE64_STANDARD.encode(body));
    let others =
        [BASE64_STANDARD.encode(gzip(PING)), "{completion: 1}".into(), format!("{PING:?}")];
    for (shift, value) in encoded.iter().chain(&others).enumerate() {
        let text = format!("{}: 1\nb: [{value}]\n", "a".repeat(52 + shift));
        assert_eq!(outline("a.yaml", &text), ["message 2"], "{value}");
    }
}

#[test]
fn endless_nesting_on_one_line_hides_no_later_document() {
    let text = format!("{}\n---\njsonrpc: '2.0'\n", "- ".repeat(550_000));
    assert!(matches!(&read("a.yaml", text.as_bytes(), 1 << 18, 1).0[..], [Seen::Message(_)]));
}

#[test]
fn a_large_document_that_starts_like_json_is_still_yaml() {
    let items = format!("{{\"note\": \"{}\"}},\n", "a".repeat(500)).repeat(2200);
    for (last, fidelity) in [("{jsonrpc: '2.0'}", Fidelity::Yaml), (PING, Fidelity::Verbatim)] {
        let found = messages("a.yaml", &format!("[\n{items}{last}\n]\n---\njsonrpc: '2.0'\n"));
        let found: Vec<_> = found.iter().map(|it| (it.line, it.fidelity)).collect();
        assert_eq!(found, [(2202, fidelity), (2205, Fidelity::Yaml)]);
    }
}

#[test]
fn a_large_document_keeps_its_tag_directives() {
    let document =
        format!("%TAG !e! tag:a,2000:\n---\n{}- !e!m\n  jsonrpc: '2.0'\n...\n", padding());
    assert_eq!(outline("a.yaml", &document.repeat(2)), ["message 2204", "message 4409"]);
}

#[test]
fn a_template_or_a_list_of_them_may_be_in_an_earlier_part() {
    let anchors = "- &a {jsonrpc: '2.0'}\n- &l [{x: 1}, {id: 2}]\n";
    let text = format!("{anchors}{}- {{<<: *a, <<: *l, method: b}}\n", padding());
    let found: Vec<_> = messages("a.yaml", &text).into_iter().map(|it| it.value).collect();
    assert_eq!(found, [json!({"jsonrpc": "2.0", "x": 1, "id": 2, "method": "b"})]);
}
