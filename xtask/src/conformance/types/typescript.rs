//! TypeScript: `tsc` at its strictest, Prettier, and Node.js for the corpus.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::Result;
use mcplumb_codegen::Language;

use super::Subject;
use crate::toolchains::{node_modules, run as run_tool};

pub const TSC_FLAGS: &str = "--strict --exactOptionalPropertyTypes --noUncheckedIndexedAccess \
    --skipLibCheck --module nodenext --target es2022";

pub fn run(folder: &Path, subjects: &[Subject], questions: &Path) -> Result<String> {
    let modules = node_modules()?;
    subjects.iter().try_for_each(|subject| subject.write(Language::TypeScript, folder))?;
    let sources = subjects.iter().map(|subject| format!("{}/schemas.ts", subject.name));
    fs::write(folder.join("usage.ts"), include_str!("runners/usage.ts"))?;
    fs::write(folder.join("package.json"), r#"{"type": "module"}"#)?;
    fs::write(folder.join("runner.mjs"), include_str!("runners/runner.mjs"))?;
    fs::create_dir(folder.join("node_modules"))?;
    run_tool(
        Command::new("ln").arg("-s").arg(modules.join("zod")).arg(folder.join("node_modules")),
    )?;

    let tool = |name: &str| {
        let mut command = Command::new(modules.join(".bin").join(name));
        command.current_dir(folder);
        command
    };
    run_tool(
        tool("tsc").args(TSC_FLAGS.split(' ')).args(["--declaration", "usage.ts"]).args(sources),
    )?;
    let generated = "*/{index,runtime,schemas}.ts";
    run_tool(tool("prettier").args(["--check", generated, "runner.mjs", "usage.ts"]))?;
    run_tool(Command::new("node").arg("usage.js").current_dir(folder))?;
    run_tool(Command::new("node").arg("runner.mjs").arg(questions).current_dir(folder))
}
