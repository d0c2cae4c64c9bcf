//! Pins the rendered findings of every rule. `MCPLUMB_UPDATE=1` accepts the new output.

use std::path::Path;
use std::{env, fs};

use mcplumb_lint::rules::RESTRICTIONS;
use mcplumb_lint::{RULES, Rule};
use serde_json::json;

use crate::{Project, leaking};

/// Rules that `mcplumb lint` does not raise from a file alone. Other tests show their output.
const PINNED_ELSEWHERE: [&str; 4] =
    ["unchecked-constraint", "title-not-matched", "incomplete-probe", "unmet-expectation"];

/// An input for a rule that is too long or too sensitive for its documentation.
fn input_without_example(rule: &str) -> String {
    match rule {
        "too-many-completion-values" => {
            let values: Vec<_> = (0..101).map(|n| format!("v{n}")).collect();
            json!({"completion": {"values": values}}).to_string()
        }
        "too-many-tools" | "over-token-budget" => {
            let tool = |n| json!({"name": format!("t{n}"), "inputSchema": {"type": "object", "properties": {}}});
            json!({"tools": (0..129).map(tool).collect::<Vec<_>>()}).to_string()
        }
        "truncated-description" => {
            let description = "Finds a book. ".repeat(150);
            json!({"name": "find", "description": description, "inputSchema": {"type": "object"}})
                .to_string()
        }
        "leaked-credential" => leaking().0.replace("45", "\"45\""),
        "undeclared-field" => page(r#"{"type":"text","text":"a","mimeType":"text/plain"}"#),
        "example-of-other-revision" => page(
            r#"{"protocolVersion":"2024-11-05","capabilities":{},"serverInfo":{"name":"a","version":"1"}}"#,
        ),
        "invalid-directive" => "<!-- mcplumb: type=Toll -->\n".to_owned() + &page("{}"),
        "leaked-credential-in-log" => {
            let params = json!({"level": "info", "data": format!("Using {}", leaking().1)});
            json!({"jsonrpc": "2.0", "method": "notifications/message", "params": params})
                .to_string()
        }
        "leaked-credential-in-message" => {
            json!({"content": [{"type": "text", "text": format!("Using {}", leaking().1)}]})
                .to_string()
        }
        "leaked-authorization-header" => {
            let body = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/list"}).to_string();
            let headers =
                json!([{"name": "Authorization", "value": format!("Bearer {}", leaking().1)}]);
            let request = json!({"method": "POST", "url": "/mcp", "headers": headers, "postData": {"text": body}});
            format!(
                "{:#}",
                json!({"log": {"entries": [{"request": request, "response": {"status": 202}}]}})
            )
        }
        "limit-exceeded" => {
            let nested = "[".repeat(300) + &"]".repeat(300);
            format!(r#"{{"jsonrpc":"2.0","id":1,"result":{{"deep":{nested}}}}}"#)
        }
        _ => panic!("`{rule}` needs an example"),
    }
}

/// Some rules run only when they are asked for.
fn options(rule: &Rule) -> String {
    match RESTRICTIONS.iter().find(|it| it.rule == *rule && !it.is_on_by_default) {
        Some(restriction) => format!("--client {}", restriction.clients[0].name()),
        None if rule.name == "over-token-budget" => "--max-tokens 1000".to_owned(),
        None => String::new(),
    }
}

fn page(json: &str) -> String {
    format!("```json\n{json}\n```\n")
}

#[test]
fn every_rule_renders_as_its_snapshot() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/lint/snapshots");
    let mut stale = Vec::new();
    for rule in RULES.iter().filter(|rule| !PINNED_ELSEWHERE.contains(&rule.name)) {
        let input = match &rule.example {
            Some(example) => [example.setup, &[example.bad, ""]].concat().join("\n"),
            None => input_without_example(rule.name),
        };
        let name = if input.ends_with("```\n") { "2025-11-25/page.md" } else { "session.jsonl" };
        let output =
            Project::with(&[(name, &input)]).lint(&format!("{name} {}", options(rule))).stdout;
        assert!(output.contains(&format!("[{}]", rule.name)), "{}: {output}", rule.name);

        let path = folder.join(format!("{}.txt", rule.name));
        if env::var_os("MCPLUMB_UPDATE").is_some() {
            fs::write(&path, &output).unwrap();
        } else if !fs::read_to_string(&path).unwrap_or_default().lines().eq(output.lines()) {
            stale.push(format!("{}:\n{output}", path.display()));
        }
    }
    assert!(stale.is_empty(), "{}\nSet MCPLUMB_UPDATE=1 to accept this output.", stale.join("\n"));
}
