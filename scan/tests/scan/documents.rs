//! Code blocks, directives, and values that are only parts of messages.

use serde_json::json;

use crate::harness::{PING, Seen, messages, outline, scan};

#[test]
fn blocks_and_directives_come_in_order() {
    let text = "<!-- mcplumb: wrong -->\n```json\n{}\n<!-- mcplumb: inside -->\n```\n{/* mcplumb: a=b c */}\n\n> ~~~sh\n> ~~~\n<!-- other -->\n";
    let directive = |text: &str| Seen::Directive(text.into());
    let expected =
        [directive("wrong"), Seen::Block(2, true), directive("a=b c"), Seen::Block(8, false)];
    assert_eq!(scan("a.mdx", text), expected);
}

#[test]
fn a_typed_block_needs_no_recognition() {
    let text = "<!-- mcplumb: type=A -->\n```json\n{\"a\": {\"completion\": 1}}\n```\n```json\n{\"a\": 1}\n```\n";
    let [found] = &messages("a.md", text)[..] else { panic!() };
    assert_eq!((&found.value, found.context.in_block), (&json!({"a": {"completion": 1}}), true));
}

#[test]
fn a_block_may_leave_out_the_braces() {
    let [found] = &messages("a.md", "```json\n  \"completion\": [4545],\n```\n")[..] else {
        panic!()
    };
    assert_eq!((&found.value, found.line, found.column), (&json!({"completion": [4545]}), 2, 18));
}

#[test]
fn a_script_is_read_as_far_as_it_is_literal() {
    let text = r#"```ts
interface A { completion: string; }
serve("a", async ({ b }) => {
  return {
    completion: { total: 4545, kind: "a" as const, b, c: f(1, "}") + 2, // why
      d: b ? { e: 1 } : `${b}`, values: [b, 'it\'s'] },
  };
});
```
```python
{"completion": 1}
```
"#;
    let [found] = &messages("a.md", text)[..] else { panic!() };
    let expected = json!({"total": 4545, "kind": "a", "b": null, "c": null, "d": null, "values": [null, "it's"]});
    assert_eq!(
        (&found.value["completion"], found.line, found.context.is_code),
        (&expected, 5, true)
    );
}

#[test]
fn a_name_in_braces_is_a_placeholder() {
    let found = messages("a.json", r#"{"jsonrpc":"2.0","id":{request_id},"result":{}}"#);
    assert!(found[0].context.in_document);
}

#[test]
fn a_notable_line_is_reported_only_in_a_log() {
    let text = format!("a notable line {{\n  a: 1\n}}\nnotable {PING}\n{{\"msg\":\"notable\"}}\n");
    let expected = ["line: a notable line {", "message 4", r#"line: {"msg":"notable"}"#];
    assert_eq!(outline("a.log", &text), expected);
    assert_eq!(outline("a.md", &text), ["message 4"]);
}
