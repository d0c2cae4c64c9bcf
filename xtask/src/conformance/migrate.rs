//! `mcplumb migrate --write` on copies of the recorded sessions.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context as _, Result, ensure};
use mcplumb_schema::{MethodKind, Schema};
use mcplumb_testkit::Oracle;
use serde_json::Value;

use crate::context::Context;
use crate::toolchains;

const SESSIONS: [&str; 2] = ["everything-2025-03-26.jsonl", "everything-2025-11-25.jsonl"];
const TARGET: &str = "2026-07-28";

pub fn run(cx: &Context) -> Result<()> {
    for name in SESSIONS {
        let copy = cx.scratch.join(name);
        fs::write(&copy, fs::read(cx.shared.join("cases/clean").join(name))?)?;
        migrate(cx, &copy).context(name)?;
    }
    Ok(())
}

fn migrate(cx: &Context, file: &Path) -> Result<()> {
    let findings = |arguments: &[&str]| -> Result<Vec<Value>> {
        let mut command = Command::new(cx.mcplumb()?);
        let output = toolchains::output(command.args(arguments).arg("--format=json").arg(file))?;
        let mut report: Value = serde_json::from_slice(&output.stdout)?;
        Ok(serde_json::from_value(report["findings"].take())?)
    };
    let lines = |findings: &[Value]| findings.iter().filter_map(|it| it["line"].as_u64()).collect();
    let announced = findings(&["migrate", "--to", TARGET])?;
    let (manual, mechanical): (Vec<_>, Vec<_>) =
        announced.into_iter().partition(|it| it["fix"].is_null());
    ensure!(!manual.is_empty() && !mechanical.is_empty(), "there should be steps of both kinds");

    let write = ["migrate", "--to", TARGET, "--write"];
    let left = findings(&write)?;
    ensure!(left == manual, "what is left is not what it said needs a person: {left:#?}");
    let written = fs::read_to_string(file)?;
    ensure!(
        findings(&write)? == left && fs::read_to_string(file)? == written,
        "a second run differs"
    );

    let left: BTreeSet<_> = lines(&left);
    let mut errors = findings(&["lint", "--revision", TARGET])?;
    errors.retain(|it| it["severity"] == "error");
    ensure!(left.is_superset(&lines(&errors)), "lint finds errors on other lines: {errors:#?}");
    let valid = validate(cx, &written, &left)?;
    println!(
        "{} steps applied; {} lines need a person; the other {valid} are valid",
        mechanical.len(),
        left.len()
    );
    Ok(())
}

/// Checks all but the `skipped` lines against the official schema, with jsonschema.
fn validate(cx: &Context, session: &str, skipped: &BTreeSet<u64>) -> Result<usize> {
    let document = fs::read(cx.shared.join(format!("spec/schema/{TARGET}/schema.json")))?;
    let document: Value = serde_json::from_slice(&document)?;
    let (oracle, schema) = (Oracle::new(&document), Schema::from_document(TARGET, &document)?);
    let name = |id| schema.definition(id).name.as_str();
    let mut asked = Vec::new();
    let kept: Vec<_> =
        (1..).zip(session.lines()).filter(|(line, _)| !skipped.contains(line)).collect();
    for (line, text) in &kept {
        let message: Value = serde_json::from_str(text)?;
        let (definition, value) = if let Some(method) = message["method"].as_str() {
            let method = schema.method(method).filter(|it| it.kind != MethodKind::InputRequest);
            let method = method.with_context(|| format!("line {line} has a removed method"))?;
            asked.extend(method.result.map(|result| (message["id"].clone(), result)));
            (name(method.definition), &message)
        } else if message["error"].is_object() {
            ("JSONRPCErrorResponse", &message)
        } else {
            let request = asked.iter().rfind(|(id, _)| *id == message["id"]);
            (
                name(request.with_context(|| format!("line {line} answers nothing"))?.1),
                &message["result"],
            )
        };
        let verdict = oracle.check(definition, value);
        ensure!(verdict.is_ok(), "line {line} is no {definition}: {verdict:?}");
    }
    Ok(kept.len())
}
