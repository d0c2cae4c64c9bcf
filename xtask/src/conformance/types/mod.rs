//! Generates every language from every revision, checks the code with that language's tools, and
//! runs one corpus through all of it.
//!
//! A language's runner reads lines of `{"schema", "type", "json"}`, decodes the text in `json` as
//! that type and encodes it again. It answers each line with `{"json", "variant"}`, where `variant`
//! names the member that a union chose, or with `{"error"}`.

mod corpus;
mod go;
mod judge;
mod packages;
mod plain;
mod python;
mod rust;
mod typescript;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context as _, Result, ensure};
use mcplumb_codegen::lower::Model;
use mcplumb_codegen::{Language, Options, generate};
use mcplumb_schema::{Origin, Revision, Schema, Source};
use serde_json::json;

use crate::context::Context;
use corpus::Case;
use judge::Tally;

/// Builds and checks the subjects in a folder of its own, and returns the answers to the questions
/// in a file.
type Runner = fn(folder: &Path, subjects: &[Subject], questions: &Path) -> Result<String>;

#[rustfmt::skip]
const RUNNERS: &[(Language, Runner)] = &[
    (Language::Rust, rust::run),
    (Language::TypeScript, typescript::run),
    (Language::Python, python::run),
    (Language::Go, go::run),
];

/// A schema to generate code from.
pub struct Subject {
    /// An identifier in every language.
    pub name: String,
    source: Source,
    schema: Schema,
    only: Vec<String>,
}

impl Subject {
    fn new(name: &str, source: Source, only: &[&str]) -> Result<Self> {
        let only = only.iter().map(|name| (*name).to_owned()).collect();
        Ok(Self { name: name.to_owned(), schema: source.load()?, source, only })
    }

    pub fn model(&self, language: Language) -> Result<Model> {
        Ok(self.options(language).lower(&self.schema)?)
    }

    pub fn options(&self, language: Language) -> Options {
        Options { only: self.only.clone(), ..Options::new(language) }
    }

    /// Generates the code into a folder of this subject's name.
    pub fn write(&self, options: &Options, parent: &Path) -> Result<()> {
        let folder = parent.join(&self.name);
        fs::create_dir_all(&folder)?;
        for file in generate(&self.schema, options)? {
            fs::write(folder.join(file.name), file.text)?;
        }
        Ok(())
    }
}

pub fn run(cx: &Context) -> Result<()> {
    let subjects = subjects(cx)?;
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
    if is_chosen("plain") {
        plain::run(cx, &subjects, &cases)?;
    }
    if is_chosen("packages") {
        packages::install_and_use(cx)?;
    }
    Ok(())
}

/// `TYPES=go,plain` runs only those steps, and `SUBJECTS=draft,awkward` only those schemas.
fn is_chosen(step: &str) -> bool {
    is_listed("TYPES", step)
}

fn is_listed(variable: &str, name: &str) -> bool {
    env::var(variable).map_or(true, |list| list.split(',').any(|each| each == name))
}

fn subjects(cx: &Context) -> Result<Vec<Subject>> {
    let file = |path| Source::from(Origin::File(path));
    let mut subjects = Vec::new();
    for revision in Revision::RELEASED {
        let official = file(cx.shared.join(format!("spec/schema/{revision}/schema.json")));
        subjects.push(Subject::new(&format!("v{revision}").replace('-', "_"), official, &[])?);
    }
    subjects.extend([
        Subject::new("pr_2293", file(cx.shared.join("spec/pr-2293/after.json")), &[])?,
        Subject::new("draft", Revision::Draft.into(), &[])?,
        Subject::new("completion", Revision::Draft.into(), &["CompleteRequest"])?,
        Subject::new("awkward", file(cx.root.join("codegen/tests/awkward.json")), &[])?,
    ]);
    subjects.retain(|subject| is_listed("SUBJECTS", &subject.name));
    Ok(subjects)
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
    Tally::of(language, cases, &runner(&folder, subjects, &questions)?)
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
        for item in options(subject).lower(&subject.schema)?.items() {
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
    Ok(questions)
}
