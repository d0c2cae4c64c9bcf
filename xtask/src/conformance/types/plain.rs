//! Plain Rust types check less than the schema does, so they only have to compile and to keep
//! every valid value.

use std::fs::File;

use anyhow::{Result, ensure};
use mcplumb_codegen::{Language, Options};
use serde_json::Value;

use super::corpus::Case;
use super::judge::{as_doubles, has_unsafe_integer};
use super::rust::{cargo, write_crate};
use super::{Subject, write_questions};
use crate::context::Context;
use crate::toolchains;

/// rmcp uses this version of schemars.
const DEPENDENCIES: &str =
    "schemars = \"1\"\nserde = { version = \"1\", features = [\"derive\"] }\n";

/// Derives are slow to compile, and the other subjects have nothing that these lack.
const SUBJECTS: [&str; 6] = ["draft", "awkward", "constraints", "mixed", "tools", "notion_2_5_2"];

pub fn run(cx: &Context, subjects: &[Subject], cases: &[Case]) -> Result<()> {
    let folder = cx.scratch.join("plain");
    let options = |subject: &Subject| Options { plain: true, ..subject.options(Language::Rust) };
    let chosen = subjects.iter().filter(|subject| SUBJECTS.contains(&subject.name.as_str()));
    write_crate(&folder, chosen, DEPENDENCIES, options)?;
    let cases = cases.iter().filter(|case| case.valid && SUBJECTS.contains(&case.schema.as_str()));
    // The plain types of tools drop undeclared keys.
    let cases = cases.filter(|case| !matches!(case.schema.as_str(), "tools" | "notion_2_5_2"));
    let cases: Vec<_> = cases.filter(|case| fits_primitives(&case.value)).collect();
    let questions = write_questions(&folder, subjects, cases.iter().copied(), options)?;
    toolchains::run(&mut cargo(&folder, "fmt --check"))?;
    toolchains::run(&mut cargo(&folder, "clippy --lib -- --deny warnings"))?;
    let mut runner = cargo(&folder, "run --features serde_json/float_roundtrip --");
    let answers = toolchains::run(runner.stdin(File::open(questions)?))?;
    ensure!(answers.lines().count() == cases.len(), "the runner of plain types stopped early");
    let mut faults = Vec::new();
    for (case, answer) in cases.iter().zip(answers.lines()) {
        let text = serde_json::from_str::<Value>(answer)?["json"].as_str().map(str::to_owned);
        let encoded = text.map(|text| serde_json::from_str(&text)).transpose()?;
        if encoded.map(comparable) != Some(comparable(case.value.clone())) {
            faults.push(format!("{} {} {}\n  {answer}", case.schema, case.definition, case.value));
        }
    }
    let count = faults.len();
    faults.truncate(8);
    ensure!(count == 0, "plain Rust changes or rejects {count} values:\n{}", faults.join("\n"));
    println!("plain Rust keeps {} valid values", cases.len());
    Ok(())
}

/// Whether `i64` takes every whole number in `value`. It does not take `50.0`.
fn fits_primitives(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.iter().all(fits_primitives),
        Value::Object(entries) => entries.values().all(fits_primitives),
        Value::Number(it) if it.is_f64() => it.as_f64().is_some_and(|it| it.fract() != 0.0),
        _ => !has_unsafe_integer(value),
    }
}

/// `value` without what plain types do not keep: the form of a number, and a key that is null.
fn comparable(value: Value) -> Value {
    match value {
        Value::Array(items) => items.into_iter().map(comparable).collect(),
        Value::Object(entries) => {
            let present = entries.into_iter().filter(|(_, value)| !value.is_null());
            present.map(|(key, value)| (key, comparable(value))).collect()
        }
        scalar => as_doubles(&scalar),
    }
}
