//! Go: gofmt, `go vet`, and a program that knows every type for the corpus.

use std::fs::{self, File};
use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};
use mcplumb_codegen::Language;

use super::peers::example;
use super::{Built, Subject};
use crate::toolchains;

pub fn run(folder: &Path, subjects: &[Subject], questions: &Path) -> Result<Built> {
    subjects
        .iter()
        .try_for_each(|subject| subject.write(&subject.options(Language::Go), folder))?;
    fs::write(folder.join("go.mod"), "module conformance\n\ngo 1.19\n")?;
    fs::write(folder.join("runner.go"), include_str!("runners/runner.go"))?;
    fs::write(folder.join("usage_test.go"), include_str!("runners/usage_test.go"))?;
    fs::write(folder.join("codec_test.go"), include_str!("runners/codec_test.go"))?;
    fs::create_dir(folder.join("example"))?;
    fs::copy(example("server.go"), folder.join("example/server.go"))?;
    let unformatted = toolchains::run(Command::new("gofmt").arg("-d").arg(folder))?;
    ensure!(unformatted.is_empty(), "gofmt would change the code:\n{unformatted}");

    fs::write(folder.join("registry.go"), registry(subjects)?)?;
    toolchains::run(go(folder).args(["vet", "./..."]))?;
    toolchains::run(go(folder).args(["test", "."]))?;
    toolchains::run(go(folder).args(["build", "-o", "bin/", ".", "./example"]))?;
    let [runner, server] = ["bin/conformance", "bin/example"].map(|name| folder.join(name));
    let answers = toolchains::run(Command::new(&runner).stdin(File::open(questions)?))?;
    Ok(Built { answers, runner: vec![runner.into()], server: vec![server.into()] })
}

/// The `go` command, which has nothing to download.
pub fn go(folder: &Path) -> Command {
    let mut command = Command::new("go");
    command.env("GOFLAGS", "-buildvcs=false").env("GOPROXY", "off").current_dir(folder);
    command
}

fn registry(subjects: &[Subject]) -> Result<String> {
    let (mut imports, mut rows) = (String::new(), String::new());
    for subject @ Subject { name: package, .. } in subjects {
        imports += &format!("import {package} \"conformance/{package}\"\n");
        for name in subject.model(&subject.options(Language::Go))?.items().map(|item| &item.name) {
            rows += &format!("\"{package}.{name}\": (*{package}.{name})(nil),\n");
        }
    }
    Ok(format!("package main\n{imports}var registry = map[string]any{{\n{rows}}}\n"))
}
