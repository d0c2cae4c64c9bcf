//! Generates every language from every revision, checks the code with that language's tools, and
//! runs one corpus through all of it.
//!
//! A language's runner speaks the line protocol of `mcplumb vectors`. Beside `json`, its answer has
//! `variant`, which names the member that a union chose.

mod corpus;
mod csharp;
mod go;
mod java;
mod judge;
mod packages;
mod peers;
mod plain;
mod python;
mod rust;
mod subjects;
mod typescript;

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context as _, Result, ensure};
use mcplumb_codegen::{Language, Options};
use serde_json::json;

use crate::context::Context;
use corpus::Case;
use judge::Tally;
use subjects::Subject;

/// Builds and checks the subjects in a folder of its own, and returns the answers to the questions
/// in a file.
type Runner = fn(folder: &Path, subjects: &[Subject], questions: &Path) -> Result<Built>;

pub struct Built {
    answers: String,
    /// The command that answers questions on its standard input.
    runner: Vec<OsString>,
    /// The command that starts the manual's example server.
    server: Vec<OsString>,
}

#[rustfmt::skip]
const RUNNERS: &[(Language, Runner)] = &[
    (Language::Rust, rust::run),
    (Language::TypeScript, typescript::run),
    (Language::Python, python::run),
    (Language::Go, go::run),
    (Language::Java, java::run),
    (Language::CSharp, csharp::run),
];

pub fn run(cx: &Context) -> Result<()> {
    let subjects = subjects::gather(cx)?;
    let cases = corpus::gather(cx, &subjects)?;
    println!("{}", Tally::HEADING);
    let mut faults = Vec::new();
    for (language, runner) in RUNNERS.iter().filter(|(language, _)| is_chosen(language.name())) {
        match examine(cx, *language, *runner, &subjects, &cases) {
            Ok(tally) => {
                println!("{tally}");
                faults.extend(tally.examples);
            }
            Err(error) => faults.push(format!("{language}: {error:#}")),
        }
    }
    ensure!(faults.is_empty(), "{}", faults.join("\n"));
    if is_chosen("sdks") {
        peers::check_official_sdks(cx)?;
    }
    if is_chosen("plain") {
        plain::run(cx, &subjects, &cases)?;
    }
    if is_chosen("packages") {
        packages::install_and_use(cx)?;
    }
    Ok(())
}

/// `TYPES=go,plain` in the environment runs only those steps.
fn is_chosen(step: &str) -> bool {
    env::var("TYPES").map_or(true, |list| list.split(',').any(|each| each == step))
}

fn examine(
    cx: &Context,
    language: Language,
    runner: Runner,
    subjects: &[Subject],
    cases: &[Case],
) -> Result<Tally> {
    let folder = cx.scratch.join(language.name());
    let questions = write_questions(&folder, subjects, cases, |subject| subject.options(language))?;
    let built = runner(&folder, subjects, &questions)?;
    peers::check(cx, language, &built)?;
    Tally::of(language, cases, &built.answers)
}

/// Writes the questions into `folder`, and returns the file's path.
fn write_questions<'a>(
    folder: &Path,
    subjects: &[Subject],
    cases: impl IntoIterator<Item = &'a Case>,
    options: impl Fn(&Subject) -> Options,
) -> Result<PathBuf> {
    let mut names = HashMap::new();
    for subject in subjects {
        for item in subject.model(&options(subject))?.items() {
            let definition = item.schema_name.clone().map(|name| (subject.name.as_str(), name));
            names.extend(definition.map(|key| (key, item.name.clone())));
        }
    }
    let mut lines = String::new();
    for case in cases {
        let name = names.get(&(case.schema.as_str(), case.definition.clone()));
        let name = name.with_context(|| format!("{} has no {}", case.schema, case.definition))?;
        let question = json!({"schema": case.schema, "type": name, "json": case.value.to_string()});
        lines += &format!("{question}\n");
    }
    let questions = folder.join("questions.jsonl");
    fs::create_dir_all(folder)?;
    fs::write(&questions, lines)?;
    // Each language's usage tests decode these lines, and check the kind and the answer of each.
    fs::write(folder.join("messages.jsonl"), include_str!("messages.jsonl"))?;
    Ok(questions)
}
