//! The linter through its public interface.

mod clients;
mod conversations;
mod differential;
mod documents;
mod engine;
mod eras;
mod examples;
mod exchanges;
mod extensions;
mod fixes;
mod http;
mod http_streams;
mod legal_traffic;
mod listings;
mod logs;
mod masking;
mod messages;
mod probe;
mod spec;
mod stateless;
mod tasks;
mod tool_schemas;
mod wire;

use std::ops::ControlFlow;
use std::sync::LazyLock;

use mcplumb_lint::{Finding, Linter, Settings, Tally};
use mcplumb_testkit::messages::*;
use serde_json::Value;

static LINTER: LazyLock<Linter> = LazyLock::new(|| Linter::new(&Settings::default()).unwrap());

fn lint_with(linter: &Linter, name: &str, text: &str) -> (Vec<Finding>, Tally) {
    let mut findings = Vec::new();
    let tally = linter.lint(text.as_bytes(), name.as_ref(), 1, |finding| {
        findings.push(finding);
        ControlFlow::Continue(())
    });
    (findings, tally.unwrap())
}

fn lint(text: &str) -> Vec<Finding> {
    lint_with(&LINTER, "session.jsonl", text).0
}

/// Each finding as `LINE SEVERITY RULE POINTER`.
fn summarize(findings: &[Finding]) -> Vec<String> {
    let summary = |it: &Finding| {
        format!("{} {} {} {}", it.line, it.severity.name(), it.rule.name, it.pointer)
            .trim_end()
            .to_owned()
    };
    findings.iter().map(summary).collect()
}

#[track_caller]
fn check(messages: &[Value], expected: &[&str]) {
    let (findings, tally) = lint_with(&LINTER, "session.jsonl", &lines(messages));
    assert_eq!(summarize(&findings), expected);
    assert!(tally.messages > 0, "no message was recognised");
}
