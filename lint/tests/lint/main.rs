//! The linter through its public interface.

mod examples;

use std::ops::ControlFlow;
use std::sync::LazyLock;

use mcplumb_lint::{Finding, Linter, Settings, Tally};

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
