//! Java: `javac` with every warning denied, the usage tests, and the corpus on two Jacksons.

use std::fs::{self, File};
use std::path::Path;
use std::process::Command;

use anyhow::Result;
use mcplumb_codegen::{Language, Options};

use super::Subject;
use super::judge::ensure_same;
use crate::context::root;
use crate::toolchains::{self, java};

pub fn run(folder: &Path, subjects: &[Subject], questions: &Path) -> Result<String> {
    for subject in subjects {
        let package = Some(subject.name.clone());
        subject.write(&Options { package, ..subject.options(Language::Java) }, folder)?;
    }
    fs::write(folder.join("Runner.java"), include_str!("runners/Runner.java"))?;
    fs::write(folder.join("Usage.java"), include_str!("runners/Usage.java"))?;
    fs::copy(root().join("docs/examples/Server.java"), folder.join("Server.java"))?;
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
    Ok(expected)
}
