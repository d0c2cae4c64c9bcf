//! The conformance vectors for results and servers. The picker's own tests run those for clients.

use std::io::Write;
use std::ops::ControlFlow;
use std::process::{Command, Stdio};

use mcplumb_lint::{Linter, Settings};
use mcplumb_schema::Proposal;
use serde_json::{Value, json};

fn vectors(file: &str) -> Vec<Value> {
    serde_json::from_str::<Value>(file).unwrap()["vectors"].as_array().unwrap().clone()
}

fn broken_rules(text: &str) -> Vec<&'static str> {
    let settings = Settings { proposals: vec![Proposal::SEP_2293], ..Settings::default() };
    let mut rules = Vec::new();
    let tally =
        Linter::new(&settings).unwrap().lint(text.as_bytes(), "a.json".as_ref(), 1, |finding| {
            rules.push(finding.rule.name);
            ControlFlow::Continue(())
        });
    assert!(tally.unwrap().messages > 0);
    rules
}

/// The server's responses to `lines`.
fn serve(plain: bool, lines: &[String]) -> Vec<Value> {
    let mut server = Command::new(env!("CARGO_BIN_EXE_sep2293"));
    server.arg("serve").args(plain.then_some("--plain"));
    let mut server = server.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut stdin, input) = (server.stdin.take().unwrap(), lines.join("\n"));
    std::thread::spawn(move || stdin.write_all(input.as_bytes()));
    let output = String::from_utf8(server.wait_with_output().unwrap().stdout).unwrap();
    output.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn request(method: &str, params: &Value) -> String {
    json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}).to_string()
}

fn stateless(revision: &str, method: &str, mut params: Value) -> String {
    params["_meta"] = json!({
        "io.modelcontextprotocol/protocolVersion": revision,
        "io.modelcontextprotocol/clientCapabilities": {},
    });
    request(method, &params)
}

#[test]
fn the_types_and_the_linter_agree_with_the_result_vectors() {
    for vector in vectors(include_str!("../vectors/results.json")) {
        let (name, mut result) = (&vector["name"], vector["result"].clone());
        let rules = broken_rules(&json!({"jsonrpc": "2.0", "id": 1, "result": result}).to_string());
        assert_eq!(rules.is_empty(), vector["valid"], "{name}: {rules:?}");
        result["resultType"] = "complete".into();
        let decoded = serde_json::from_value::<mcplumb_types::CompleteResult>(result);
        assert_eq!(decoded.is_ok(), vector["valid"], "{name}: {decoded:?}");
    }
}

#[test]
fn the_server_meets_its_vectors_in_both_revisions() {
    let client = json!({"name": "vectors", "version": "1"});
    let hello = json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client});
    for vector in vectors(include_str!("../vectors/server.json")) {
        let (method, params) =
            (vector["request"]["method"].as_str().unwrap(), &vector["request"]["params"]);
        let lines = [
            stateless("2026-07-28", method, params.clone()),
            request("initialize", &hello),
            request(method, params),
        ];
        let responses = serve(vector["plain"] == true, &lines);
        for response in [&responses[0], &responses[2]] {
            for (pointer, expected) in vector["expect"].as_object().unwrap() {
                assert_eq!(
                    response.pointer(pointer),
                    Some(expected),
                    "{}: {response}",
                    vector["name"]
                );
            }
        }
    }
}

#[test]
fn bad_input_gets_the_standard_codes_and_the_server_goes_on() {
    let lines = [
        "{".to_owned(),
        "[]".to_owned(),
        format!("\"{}\"", "x".repeat(2 << 20)),
        json!({"jsonrpc": "2.0", "method": "notifications/cancelled"}).to_string(),
        request("prompts/list", &json!({})),
        stateless("2031-01-01", "prompts/list", json!({})),
        stateless("2026-07-28", "prompts/list", json!({"cursor": "2"})),
        stateless("2026-07-28", "prompts/list", json!({})),
    ];
    let codes: Value = serve(false, &lines).iter().map(|it| it["error"]["code"].clone()).collect();
    assert_eq!(codes, json!([-32700, -32600, -32700, -32602, -32022, -32602, null]));
}

#[test]
fn a_flood_of_completion_requests_is_limited() {
    let params = json!({"ref": {"type": "ref/prompt", "name": "summarize"}, "argument": {"name": "tag", "value": "?"}});
    let flood = vec![stateless("2026-07-28", "completion/complete", params); 500];
    for responses in [false, true].map(|plain| serve(plain, &flood)) {
        let limited = responses.iter().find(|response| response["error"]["code"] == 429).unwrap();
        assert!(limited["error"]["data"]["retryAfterMs"].as_u64() > Some(0));
        assert!(responses[0].get("result").is_some());
    }
}
