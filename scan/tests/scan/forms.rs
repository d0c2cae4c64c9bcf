//! In every form that a message takes, it comes out whole, and its tokens are located in the original file.

use base64::prelude::{BASE64_STANDARD, Engine};
use mcplumb_scan::Fidelity::{self, Encoded, Escaped, Patch, Verbatim, Yaml};
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::harness::{gzip, marked, messages, read, scan, seeded};

fn pretty(value: &Value) -> String {
    format!("{value:#}")
}

fn quote(text: impl ToString) -> String {
    Value::from(text.to_string()).to_string()
}

fn behind(prefix: &str, text: &str) -> String {
    text.lines()
        .enumerate()
        .map(|(n, line)| format!("{}{line}\n", prefix.replace('N', &n.to_string())))
        .collect()
}

/// `text` in three pieces that keep the marked number whole.
fn pieces(text: &str) -> [&str; 3] {
    let mark = text.find("4545").unwrap();
    let first = text.floor_char_boundary(mark * 2 / 3);
    [&text[..first], &text[first..mark + 4], &text[mark + 4..]]
}

fn python_bytes(text: &str) -> String {
    format!("b'{}'", text.as_bytes().escape_ascii().to_string().replace("\\\"", "\""))
}

/// `value` as Python's `repr` or Node's `inspect` prints it.
fn literal(value: &Value, is_python: bool) -> String {
    let string = |text: &str| {
        format!("'{}'", text.replace('\\', "\\\\").replace('\'', "\\'").replace('\n', "\\n"))
    };
    let key = |key: &str| if is_python { string(key) } else { key.to_owned() };
    match value {
        Value::Null if is_python => "None".into(),
        Value::Bool(true) if is_python => "True".into(),
        Value::String(text) => string(text),
        Value::Array(items) => {
            format!(
                "[{}]",
                items.iter().map(|item| literal(item, is_python)).collect::<Vec<_>>().join(", ")
            )
        }
        Value::Object(members) => {
            let members = members
                .iter()
                .map(|(name, value)| format!("{}: {}", key(name), literal(value, is_python)));
            let (space, comma) = if is_python { ("", ", ") } else { ("\n  ", ",\n  ") };
            format!("{{{space}{}{space}}}", members.collect::<Vec<_>>().join(comma))
        }
        other => other.to_string(),
    }
}

fn yaml(message: &Value) -> String {
    let text = &message["result"]["before"];
    format!(
        "# é\njsonrpc: '2.0'\nid: 7\nresult:\n  before: &text {text}\n  values:\n  - True\n  - ~\n  - {{value: 4545}}\n  after: *text\n"
    )
}

pub fn forms(m: &Value) -> Vec<(&'static str, Fidelity, String)> {
    let (line, block) = (m.to_string(), pretty(m));
    let event = format!("event: message\r\ndata: {m}\r\n\r\n");
    let [a, b, c] = pieces(&line);
    let docker = |piece: &str, stream| {
        format!("{}\n", json!({"log": piece, "stream": stream, "time": "10:15:00"}))
    };
    let record = json!({"level": 30, "id": 9, "method": "POST", "message": m}).to_string();
    let [record_a, record_b, record_c] = pieces(&record);
    let coloured = behind("\x1b[1mN\x1b[0m ", &block).replace("\"id\"", "\x1b[34m\"id\"\x1b[0m");
    vec![
        ("plain.jsonl", Verbatim, format!("{m}\n")),
        ("sequence.jsonl", Verbatim, format!("\x1e{m}\n")),
        ("pretty.json", Verbatim, format!("// A heading\n{block}")),
        ("nested.json", Verbatim, pretty(&json!({"cases": [{"é": {"expected": m}}]}))),
        (
            "prefix.log",
            Verbatim,
            format!("10:15 [é] can't stop {{now}} [1] {{}} got: {m} {{ metadata: undefined }}\n"),
        ),
        ("colours.log", Verbatim, format!("\x1b[32mINFO\x1b[0m \x1b[2m{m}\x1b[0m\n")),
        ("pino.log", Verbatim, format!("{record}\n")),
        (
            "pino-pretty.log",
            Verbatim,
            format!("[10:15:00.120] INFO (1): mcp\n    message: {block}\n"),
        ),
        (
            "framed.txt",
            Verbatim,
            format!("Content-Length: 2\r\n\r\n{{}}Content-Length: 99\r\n\r\n{m}"),
        ),
        ("curl.sh", Verbatim, format!("curl -H 'a: b' -d '{block}' localhost\n")),
        ("request.http", Verbatim, format!("POST {{{{url}}}}\nAccept: */*\n\n{block}\n\n###\n")),
        (
            "list.md",
            Verbatim,
            format!("1. Send:\n\n{}", behind("   ", &format!("```json\n{block}\n```"))),
        ),
        ("inline.md", Verbatim, format!("Send `{m}` first.\n")),
        ("insta.snap", Verbatim, format!("---\nsource: a.rs\nexpression: reply\n---\n{block}\n")),
        ("event.sse", Verbatim, event.clone()),
        ("quote.md", Escaped, behind("> ", &format!("```json\n{block}\n```"))),
        ("comment.rs", Escaped, behind("/// ", &block)),
        ("lines.sse", Escaped, format!("event: message\n{}\n", behind("data: ", &block))),
        (
            "compose.log",
            Escaped,
            behind("api-1  | ", &block).replacen('\n', "\napi-1  |\ndb-1   | ready\n", 1),
        ),
        (
            "journal.log",
            Escaped,
            behind("Mar 04 10:15:0N host mcp[12]: ", &format!("Reply: {block}")),
        ),
        ("coloured.log", Escaped, coloured),
        ("logfmt.log", Escaped, format!("level=info msg=\"a \\\"b\\\"\" data={} n=1\n", quote(m))),
        ("debug.log", Escaped, format!("DEBUG rmcp: line=Some({line:?})\n")),
        (
            "nginx.log",
            Escaped,
            format!(
                "\"POST /mcp\" 200 \"{}\"\n",
                line.replace('\\', "\\x5C").replace('"', "\\x22")
            ),
        ),
        ("table.csv", Escaped, format!("time,body\n1,\"{}\",x\n", line.replace('"', "\"\""))),
        ("lines.csv", Escaped, format!("time,body\n1,\"{}\",x\n", block.replace('"', "\"\""))),
        ("bytes.log", Escaped, format!("DEBUG chunk: {}\n", python_bytes(&event))),
        ("dict.log", Escaped, format!("DEBUG sent {}\n", literal(m, true))),
        (
            "pydantic.log",
            Escaped,
            format!(
                "Sending: root=JSONRPCResponse(jsonrpc='2.0', id=7, params=None, result={})\n",
                literal(&m["result"], true)
            ),
        ),
        ("node.log", Escaped, format!("sent {}\n", literal(m, false))),
        (
            "twice.log",
            Escaped,
            docker(&format!("{}\n", json!({"msg": format!("got {m}")})), "stdout"),
        ),
        (
            "docker.log",
            Escaped,
            [docker(a, "out"), docker("x\n", "err"), docker(b, "out"), docker(c, "out")].concat(),
        ),
        (
            "docker-lines.log",
            Escaped,
            block.lines().map(|line| docker(&format!("{line}\n"), "out")).collect(),
        ),
        (
            "cri.log",
            Escaped,
            format!(
                "1Z stdout P {record_a}\n2Z stderr F x\n3Z stdout P {record_b}\n4Z stdout F {record_c}\n"
            ),
        ),
        (
            "reads.log",
            Escaped,
            format!("n=9 data={}\nn=100 data={}\nn=3 data={}\n", quote(a), quote(b), quote(c)),
        ),
        ("chunks.log", Escaped, format!("1 chunk {a}\n2 chunk {b}\n3 chunk {c}\n")),
        (
            "postman.json",
            Escaped,
            pretty(&json!({"item": [{"request": {"method": "POST", "body": {"raw": block}}}]})),
        ),
        (
            "jest.snap",
            Escaped,
            format!(
                "exports[`a 1`] = `\n{}\n`;\n",
                block.replace('\\', "\\\\").replace('`', "\\`")
            ),
        ),
        ("cassette.yaml", Escaped, format!("body:\n  string: {}\n", quote(&event))),
        (
            "single.yaml",
            Escaped,
            format!("é: '{}'\n", line.replace('\'', "''").replacen(',', ",\n  ", 1)),
        ),
        ("block.yaml", Escaped, format!("body: |\n{}", behind("  ", &block))),
        ("fixture.yaml", Yaml, yaml(m)),
        ("-", Yaml, yaml(m)),
        ("pasted.yaml", Yaml, format!("```yaml\n{}```\n", yaml(m))),
        ("fence.md", Yaml, format!("é\n```yaml\n{}```\n", yaml(m))),
        (
            "session.har",
            Encoded,
            pretty(&json!({"content": {"text": BASE64_STANDARD.encode(&event)}})),
        ),
        (
            "gzip.yaml",
            Encoded,
            format!("string: !!binary |\n  {}\n", BASE64_STANDARD.encode(gzip(&event))),
        ),
        (
            "merge.yaml",
            Fidelity::YamlAnnotated,
            format!(
                "a: &a {{id: 1, result: {}}}\nb: &b {{<<: *a}}\nc:\n  <<: [*b, *a]\n  jsonrpc: '2.0'\n  id: 7\n",
                m["result"]
            ),
        ),
        (
            "curl.txt",
            Verbatim,
            format!(
                "$ curl -v localhost -d @a\n> POST / HTTP/2\n> a: b\n>\n< HTTP/2 200\n<\n{event}"
            ),
        ),
        ("change.patch", Patch, format!("--- a\n+++ b\n@@ -1 +1,2 @@\n{}", behind(" ", &block))),
        ("mail.txt", Patch, format!("See:\n@@ -1 +1,2 @@\n-a\n{}", behind(" ", &block))),
        ("added.txt", Patch, format!("See:\n+{m}\n")),
        ("diff.md", Patch, format!("```diff\n-```\n{}```\n", behind(" ", &block))),
        ("after.md", Verbatim, format!("```\n@@ -1 +1 @@\n-a\n```\n- {m}\n")),
        (
            "binary.yaml",
            Encoded,
            format!("string: !!binary |\n  {}\n", BASE64_STANDARD.encode(&line)),
        ),
    ]
}

fn check(name: &str, fidelity: Fidelity, text: &str, expected: &Value) {
    let found = messages(name, text);
    let [found] = &found[..] else { panic!("{} messages in {name}: {text}", found.len()) };
    assert_eq!((&found.value, found.fidelity), (expected, fidelity), "{name}: {text}");
    if fidelity != Encoded {
        assert_eq!(
            (found.offset, found.spelled.as_str()),
            (text.find("4545").unwrap(), "4545"),
            "{name}: {text}"
        );
    }
    let before = &text[..found.offset];
    let column = before.rsplit('\n').next().unwrap().chars().count() as u32 + 1;
    assert_eq!(
        (found.line, found.column),
        (before.matches('\n').count() as u64 + 1, column),
        "{name}: {text}"
    );
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn every_form_gives_back_the_message(text in r#"[a-c é東😀"'`\\/{}\[\]:,\n]{0,12}"#) {
        let message = marked(&text);
        for (name, fidelity, text) in forms(&message) {
            check(name, fidelity, &text, &message);
            check(name, fidelity, &text.replace("\r\n", "\n").replace('\n', "\r\n"), &message);
        }
    }
}

#[test]
fn the_encoding_changes_nothing() {
    let text = format!("\n{}\n", pretty(&marked("é😀")));
    let with_mark = format!("\u{feff}{text}");
    let utf16 =
        |order: fn(u16) -> [u8; 2]| with_mark.encode_utf16().flat_map(order).collect::<Vec<_>>();
    for bytes in [with_mark.clone().into_bytes(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)]
    {
        assert_eq!(read("a.json", &bytes[..], 16, 1), (scan("a.json", &text), Default::default()));
    }
}

#[test]
fn a_lone_cr_ends_a_line() {
    for (name, _, text) in
        forms(&marked("é")).into_iter().filter(|(_, _, text)| text.trim_end().contains('\n'))
    {
        let text = text.replace("\r\n", "\n");
        assert_eq!(scan(name, &text.replace('\n', "\r")), scan(name, &text), "{name}");
    }
}

#[test]
fn binary_files_and_invalid_text_are_told_apart() {
    let line = marked("").to_string();
    let (seen, outcome) = read("a.bin", &[b"\0\x01\0", line.as_bytes()].concat()[..], 64, 1);
    assert!(outcome.binary && seen.is_empty());
    let (seen, outcome) = read("a.log", &[b"caf\xe9 ", line.as_bytes()].concat()[..], 64, 1);
    assert!(outcome.lossy && !outcome.binary && seen.len() == 1);
}

#[test]
fn javascript_leaves_out_what_is_undefined() {
    let found = messages(
        "a.log",
        "got { id: undefined, jsonrpc: '2.0', error: undefined, result: { a: undefined } }",
    );
    assert_eq!(found[0].value, json!({"jsonrpc": "2.0", "result": {}}));
}
