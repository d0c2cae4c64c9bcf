//! TypeScript: `tsc` at its strictest, Prettier, and Node.js for the corpus.

use std::fs::{self, File};
use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};
use mcplumb_codegen::Language;

use super::judge::ensure_same;
use super::peers::example;
use super::{Built, Subject};
use crate::toolchains::{bundle, node_modules, oldest_node_modules, run as run_tool};

pub const TSC_FLAGS: &str = "--strict --exactOptionalPropertyTypes --noUncheckedIndexedAccess \
    --skipLibCheck --module nodenext --target es2022";

pub fn run(folder: &Path, subjects: &[Subject], questions: &Path) -> Result<Built> {
    let modules = node_modules()?;
    subjects
        .iter()
        .try_for_each(|subject| subject.write(&subject.options(Language::TypeScript), folder))?;
    let files = subjects
        .iter()
        .flat_map(|it| ["schemas", "rpc"].map(|file| format!("{}/{file}.ts", it.name)));
    let sources: Vec<_> = files.filter(|file| folder.join(file).exists()).collect();
    fs::write(folder.join("usage.ts"), include_str!("runners/usage.ts"))?;
    fs::write(folder.join("package.json"), r#"{"type": "module"}"#)?;
    fs::write(folder.join("runner.mjs"), include_str!("runners/runner.mjs"))?;
    fs::copy(example("server.ts"), folder.join("server.ts"))?;
    fs::create_dir(folder.join("node_modules"))?;
    let tool = |name: &str| {
        let mut command = Command::new(modules.join(".bin").join(name));
        command.current_dir(folder);
        command
    };
    let node = |script: &str| {
        run_tool(Command::new("node").arg(script).stdin(File::open(questions)?).current_dir(folder))
    };
    let generated = "*/!(*.d).ts";
    run_tool(tool("prettier").args(["--check", generated, "runner.mjs", "server.ts", "usage.ts"]))?;
    let mut answers = Vec::new();
    for packages in [oldest_node_modules()?, node_modules()?] {
        let link = folder.join("node_modules/zod");
        run_tool(Command::new("ln").arg("-sfn").arg(packages.join("zod")).arg(link))?;
        let mut tsc = tool("tsc");
        run_tool(
            tsc.args(TSC_FLAGS.split(' '))
                .args(["--types", "node", "--typeRoots"])
                .arg(modules.join("@types"))
                .args(["--declaration", "--noUnusedLocals", "server.ts", "usage.ts"])
                .args(&sources),
        )?;
        node("usage.js")?;
        answers.push(node("runner.mjs")?);
    }
    ensure_same("zod", &answers[0], &answers[1])?;
    check_bundles(folder)?;
    let [runner, server] =
        ["runner.mjs", "server.js"].map(|it| vec!["node".into(), folder.join(it).into()]);
    Ok(Built { answers: answers.swap_remove(1), runner, server })
}

/// A bundle has none of zod's translations, and only the schemas that the program uses.
fn check_bundles(folder: &Path) -> Result<()> {
    let lenient = bundle(folder, "export * from './lenient/schemas.js';")?;
    ensure!(!lenient.contains(r#""$ref":"Tool""#), "a bundle holds the table of `checkStrict`");
    let bundle = |exports| bundle(folder, &format!("export {exports} from './draft/schemas.js';"));
    let (all, one) = (bundle("*")?, bundle("{ TextContentSchema }")?);
    ensure!(!all.contains("Eingabe"), "a bundle holds zod's locales");
    ensure!(
        all.contains("inputSchema") && !one.contains("inputSchema"),
        "unused schemas stay in a bundle"
    );
    println!(
        "TypeScript bundles: {} KB for all schemas, {} KB for one",
        all.len() / 1000,
        one.len() / 1000
    );
    Ok(())
}
