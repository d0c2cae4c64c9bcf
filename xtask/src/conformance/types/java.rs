//! Java: `javac` with every warning denied, the usage tests, and the corpus on two Jacksons.

use std::fs::{self, File};
use std::path::Path;
use std::process::Command;

use anyhow::Result;
use mcplumb_codegen::{Language, Options};

use super::judge::ensure_same;
use super::peers::example;
use super::{Built, Subject};
use crate::toolchains::{self, java};

pub fn run(folder: &Path, subjects: &[Subject], questions: &Path) -> Result<Built> {
    for subject in subjects {
        let package = Some(subject.name.clone());
        subject.write(&Options { package, ..subject.options(Language::Java) }, folder)?;
    }
    fs::write(folder.join("Runner.java"), include_str!("runners/Runner.java"))?;
    fs::write(folder.join("Usage.java"), include_str!("runners/Usage.java"))?;
    fs::copy(example("Server.java"), folder.join("Server.java"))?;
    let (newest, oldest) = (java::jars()?, java::oldest_jars()?);
    java::compile(folder, &newest)?;
    let command = |jars: &str, class: &str| {
        let mut command = Command::new("java");
        command.args(java::QUICK_START).args(java::class_path(folder, jars)).arg(class);
        command
    };
    let answers = |jars: &str| {
        toolchains::run(command(jars, "Usage").current_dir(folder))?;
        toolchains::run(command(jars, "Runner").stdin(File::open(questions)?))
    };
    let expected = answers(&newest)?;
    ensure_same("Jackson", &answers(&oldest)?, &expected)?;
    let words = |class| {
        let command = command(&newest, class);
        [command.get_program()].into_iter().chain(command.get_args()).map(Into::into).collect()
    };
    Ok(Built { answers: expected, runner: words("Runner"), server: words("Server") })
}
