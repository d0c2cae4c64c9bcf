//! C#: a build with every warning denied, the usage tests, and the corpus.

use std::fs::{self, File};
use std::path::Path;

use anyhow::Result;
use mcplumb_codegen::lower::names::pascal;
use mcplumb_codegen::{Language, Options};

use super::peers::example;
use super::{Built, Subject};
use crate::toolchains::{self, dotnet};

pub fn run(folder: &Path, subjects: &[Subject], questions: &Path) -> Result<Built> {
    let mut namespaces = String::new();
    for subject in subjects {
        let package = pascal(&subject.name);
        namespaces += &format!("[\"{}\"] = typeof({package}.Codecs),\n", subject.name);
        subject.write(
            &Options { package: Some(package), ..subject.options(Language::CSharp) },
            folder,
        )?;
    }
    let runner = include_str!("runners/Runner.cs").replace("// The subjects.\n", &namespaces);
    fs::write(folder.join("Runner.cs"), runner)?;
    fs::write(folder.join("Usage.cs"), include_str!("runners/Usage.cs"))?;
    fs::copy(example("Server.cs"), folder.join("Server.cs"))?;
    let program = dotnet::build(folder, "Runner")?;
    toolchains::run(dotnet::command()?.arg(&program).arg("usage").current_dir(folder))?;
    let answers = toolchains::run(dotnet::command()?.arg(&program).stdin(File::open(questions)?))?;
    let runner = vec![dotnet::command()?.get_program().to_owned(), program.into()];
    Ok(Built { answers, server: [&runner[..], &["server".into()]].concat(), runner })
}
