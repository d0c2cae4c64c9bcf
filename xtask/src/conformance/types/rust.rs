//! Rust: rustfmt, clippy, rustdoc, and serde_json for the corpus.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use mcplumb_codegen::{Language, Options};

use super::peers::example;
use super::{Built, Subject};
use crate::context::{root, target};
use crate::toolchains;

/// The older edition and no features; `generated/rust` has the newer one and `preserve_order`.
const MANIFEST: &str = r#"[package]
name = "subjects"
edition = "2021"

[workspace]

[profile.dev]
debug = false
incremental = false

[dependencies]
serde_json = "1"
"#;

pub fn run(folder: &Path, subjects: &[Subject], questions: &Path) -> Result<Built> {
    write_crate(folder, subjects, "regex = \"1\"\nserde = \"1\"\n", |subject| {
        subject.options(Language::Rust)
    })?;
    fs::create_dir_all(folder.join("tests"))?;
    fs::write(folder.join("tests/usage.rs"), include_str!("runners/usage.rs"))?;
    fs::create_dir_all(folder.join("src/bin"))?;
    fs::copy(example("server.rs"), folder.join("src/bin/server.rs"))?;
    let cargo = |arguments| cargo(folder, arguments);
    toolchains::run(&mut cargo("fmt --check"))?;
    toolchains::run(&mut cargo("clippy -- --deny warnings"))?;
    let doctests =
        toolchains::run(&mut cargo("test --doc --features serde_json/float_roundtrip -- --list"))?;
    ensure!(!doctests.contains(": test"), "descriptions became doctests:\n{doctests}");
    // Any crate in a user's build may turn this on, and it changes how numbers arrive.
    let precise = "test --package mcplumb-types --features serde_json/arbitrary_precision --tests";
    toolchains::run(cargo(precise).current_dir(root()))?;
    toolchains::run(&mut cargo("test --test usage --features serde_json/float_roundtrip"))?;
    // Without this, serde_json misreads the last digit of some floats before our code sees them.
    toolchains::run(&mut cargo("build --features serde_json/float_roundtrip"))?;
    let [runner, server] = ["subjects", "server"].map(|name| builds().join("debug").join(name));
    let answers = toolchains::run(Command::new(&runner).stdin(File::open(questions)?))?;
    Ok(Built { answers, runner: vec![runner.into()], server: vec![server.into()] })
}

/// Writes a library with a module for each subject, and the runner as its binary.
pub fn write_crate<'a>(
    folder: &Path,
    subjects: impl IntoIterator<Item = &'a Subject>,
    dependencies: &str,
    options: impl Fn(&Subject) -> Options,
) -> Result<()> {
    let sources = folder.join("src");
    let (mut modules, mut table) = (Vec::new(), String::new());
    for subject in subjects {
        subject.write(&options(subject), &sources)?;
        modules.push(format!("pub mod {};\n", subject.name));
        let model = subject.model(&options(subject))?;
        let definitions = model.items().filter(|item| item.schema_name.is_some());
        let names: Vec<_> = definitions.map(|item| item.name.as_str()).collect();
        table += &format!("{} {{ {} }}\n", subject.name, names.join(" "));
    }
    modules.sort();
    fs::write(folder.join("Cargo.toml"), [MANIFEST, dependencies].concat())?;
    for name in ["Cargo.lock", "rustfmt.toml"] {
        fs::copy(root().join(name), folder.join(name))?;
    }
    fs::write(sources.join("lib.rs"), modules.concat())?;
    fs::write(sources.join("main.rs"), include_str!("runners/runner.rs"))?;
    Ok(fs::write(sources.join("table.rs"), format!("table! {{\n{table}}}\n"))?)
}

fn builds() -> PathBuf {
    target().join("conformance-rust")
}

pub fn cargo(folder: &Path, arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO"));
    command.args(arguments.split(' ')).current_dir(folder);
    command.env("CARGO_TARGET_DIR", builds()).env("CARGO_BUILD_BUILD_DIR", builds());
    command
}
