//! Files are rewritten safely, no secret is printed, no check is lost in silence, and real traffic
//! gets no false leak finding.

use std::process::Command;

use anyhow::{Result, ensure};
use serde_json::Value;

use crate::context::Context;
use crate::toolchains;

const SEEDS: [&str; 4] = ["1", "2", "3", "4"];

pub fn run(cx: &Context) -> Result<()> {
    for group in ["writes", "secrets", "verdicts"] {
        for seed in SEEDS {
            let mut check = cx.tool("check-scenarios");
            let summary = toolchains::run(check.arg(cx.mcplumb()?).args([group, seed]))?;
            print!("{group}, seed {seed}: {summary}");
        }
    }
    no_false_leaks(cx)
}

fn no_false_leaks(cx: &Context) -> Result<()> {
    let mut lint = Command::new(cx.mcplumb()?);
    lint.args(["lint", "--format", "json"]);
    lint.args(["cases/servers", "cases/clean"].map(|folder| cx.shared.join(folder)));
    let report: Value = serde_json::from_slice(&toolchains::output(&mut lint)?.stdout)?;
    let messages = report["summary"]["messages"].as_u64().unwrap_or_default();
    ensure!(messages > 0, "no message was checked: {report:#}");
    for finding in report["findings"].as_array().into_iter().flatten() {
        let is_leak = finding["rule"].as_str().is_some_and(|rule| rule.starts_with("leaked-"));
        ensure!(!is_leak, "published traffic should have no leak: {finding:#}");
    }
    println!("no leak in {messages} published messages");
    Ok(())
}
