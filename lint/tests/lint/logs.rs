//! Logs, documents and look-alikes, where only the message's own faults count.

use serde_json::{Value, json};

use crate::*;

fn findings(name: &str, text: &str) -> Vec<String> {
    summarize(&lint_with(&LINTER, name, text).0)
}

#[test]
fn a_loggers_name_is_not_the_sender() {
    let logged = |message| format!("INFO server: {message}\n");
    let text: String = session("2025-11-25", &[]).iter().map(logged).collect();
    assert_eq!(findings("a.log", &text), [""; 0]);
}

#[test]
fn a_logger_may_shorten_a_string_or_cut_from_key_to_key() {
    for mark in ["...", "…", "[TRUNCATED]", "<12 bytes omitted>", "<redacted>"] {
        let image =
            json!({"type": "image", "mimeType": "image/png", "data": format!("QUJD{mark}")});
        let message = result(1, json!({"content": [image]}));
        let cut = format!(r#"{{"jsonrpc":"2.0","id":2,"resu{mark}ata":"QUJD"}}"#);
        assert_eq!(findings("a.log", &format!("out {message}\nout {cut}\n")), [""; 0]);
        let on_the_wire = findings("a.jsonl", &lines(&[message]));
        assert_eq!(on_the_wire, ["1 error invalid-base64 /result/content/0/data"]);
    }
}

#[test]
fn a_message_on_a_stream_has_one_line_of_its_own() {
    let (call, answer) = (request(1, "tools/list", json!({})), result(1, json!({"tools": []})));
    for text in [format!("{call}\n{answer:#}\n"), format!("{call}\nLoading{answer}\n")] {
        assert_eq!(findings("a.jsonl", &text), ["2 warning non-json-on-stream"]);
        assert_eq!(findings("a.log", &text), [""; 0]);
    }
    assert_eq!(findings("a.jsonl", &format!("{call:#}\n{answer:#}\n")), [""; 0]);
}

#[test]
fn a_schema_of_the_protocol_holds_no_messages() {
    let any = json!({"type": "object"});
    let schema = json!({"$defs": {
        "Tool": {"properties": {"name": any, "inputSchema": any}},
        "Hello": {"properties": {"protocolVersion": any, "capabilities": any, "serverInfo": any}},
    }});
    assert_eq!(lint_with(&LINTER, "schema.json", &schema.to_string()).1.messages, 0);
}

#[test]
fn an_example_of_an_error_may_have_a_null_id() {
    let page = format!("```ts\nres.json({})\n```\n", error(Value::Null, -32603));
    assert_eq!(findings("a.md", &page), ["2 warning invalid-id /id"]);
}

#[test]
fn two_layers_may_log_each_response() {
    let exchange = [request(1, "tools/list", json!({})), result(1, json!({"tools": []}))];
    let logged =
        |it: &Value| format!("DEBUG {it}\n").repeat(1 + usize::from(it["result"].is_object()));
    let text: String = session("2025-11-25", &exchange).iter().map(logged).collect();
    assert_eq!(findings("a.log", &text), [""; 0]);
}

#[test]
fn look_alikes_of_other_formats_are_left_alone() {
    let text = json!({"type": "text", "text": "a"});
    for other in [
        request(0, "initialize", json!({"protocolVersion": 1, "clientInfo": {"name": "a"}})),
        request(0, "ping", json!([])),
        json!({"content": [text, {"type": "hardBreak"}]}),
        json!({"resources": [{"uri": "a.png", "mimeType": "image/png"}]}),
        json!({"prompts": [{"name": "a", "arguments": ["b"], "text": "c"}]}),
    ] {
        assert_eq!(findings("a.json", &other.to_string()), [""; 0], "{other}");
    }
    let level = request(1, "logging/setLevel", json!({"level": "debug | info"}));
    assert_eq!(findings("a.md", &format!("```json\n{level}\n```\n")), [""; 0]);
}

#[test]
fn a_bare_result_may_have_a_stray_member() {
    let named = json!({"name": "a case", "completion": {"values": [1]}});
    let expected = ["1 error non-string-completion-value /completion/values/0"];
    assert_eq!(findings("a.json", &named.to_string()), expected);
    let dumped = json!({"content": [{"type": "text", "text": "a"}], "is_error": true});
    assert_eq!(findings("a.json", &dumped.to_string()), ["1 warning misspelled-field /is_error"]);
}

#[test]
fn code_may_start_from_an_empty_envelope() {
    let stub = r#"STUB = {"jsonrpc": "2.0", "id": 0}"#;
    assert_eq!(findings("a.md", stub), ["1 warning malformed-envelope"]);
}

#[test]
fn another_replica_may_have_given_the_state() {
    let text = lines(&[
        stateless(1, "tools/call", json!({"name": "a"})),
        result(1, json!({"resultType": "input_required", "requestState": "here"})),
        stateless(2, "tools/call", json!({"name": "a", "requestState": "elsewhere"})),
    ]);
    assert_eq!(findings("a.log", &text), [""; 0]);
    assert_eq!(findings("a.jsonl", &text), ["3 error altered-request-state /params/requestState"]);
}
