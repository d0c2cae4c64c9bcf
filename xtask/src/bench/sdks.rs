//! Races the Go, Python and TypeScript types against those of the official SDKs.

use std::fs;
use std::process::Command;

use anyhow::Result;

use super::classes::{prepare, report};
use super::table::Table;
use crate::context::Context;
use crate::toolchains;

const PEER: &str = "official SDK";

/// The package of the TypeScript SDK's schemas, and those of them that are not the protocol's.
const SDK: &str = "@modelcontextprotocol/core";
const AUTHORIZATION: &str = "/^(OAuth|OpenId|IdJag)|SafeUrl/";

pub fn go(cx: &Context, table: &mut Table) -> Result<()> {
    let traffic = prepare(cx, "go", "race.go")?;
    for name in ["go.mod", "go.sum"] {
        fs::copy(cx.root.join("xtask/peers/go").join(name), cx.scratch.join(name))?;
    }
    let go = || {
        let mut command = Command::new("go");
        command.current_dir(&cx.scratch);
        command
    };
    // The SDK's own decoder is an internal package, which only a module under its path can import.
    let module = "-module=github.com/modelcontextprotocol/go-sdk/race";
    toolchains::run(go().args(["mod", "edit", module]))?;
    report(table, "Go", PEER, 2.0, go().args(["run", "race.go"]).arg(traffic))
}

pub fn python(cx: &Context, table: &mut Table) -> Result<()> {
    let traffic = prepare(cx, "python", "race.py")?;
    for (group, target) in [("parsing", 1.5), ("others", 1.0)] {
        let mut race = Command::new(toolchains::python("python")?);
        race.arg("race.py").arg(&traffic).arg(group).current_dir(&cx.scratch);
        report(table, "Python", PEER, target, &mut race)?;
    }
    Ok(())
}

pub fn typescript(cx: &Context, table: &mut Table) -> Result<()> {
    let traffic = prepare(cx, "typescript", "race.mjs")?;
    let folder = &cx.scratch;
    toolchains::run(Command::new("ln").arg("-s").arg(toolchains::node_modules()?).arg(folder))?;
    fs::write(folder.join("package.json"), r#"{"type": "module"}"#)?;
    toolchains::run(toolchains::esbuild(folder)?.args(["mcp/*.ts", "--outdir=mcp"]))?;
    let mut race = Command::new("node");
    race.arg("race.mjs").arg(traffic).current_dir(folder);
    report(table, "TypeScript", PEER, 1.0, &mut race)?;
    bundles(cx, table)
}

/// Compares the protocol's schemas, minified and with zod.
fn bundles(cx: &Context, table: &mut Table) -> Result<()> {
    let folder = &cx.scratch;
    let size = |exports: &str, module: &str| {
        let bundle = toolchains::bundle(folder, &format!("export {exports} from '{module}';"))?;
        anyhow::Ok(bundle.len() as f64 / 1e3)
    };
    let list = format!(
        "import('{SDK}').then(it => console.log(Object.keys(it).filter(name => !{AUTHORIZATION}.test(name)).join()))"
    );
    let names = toolchains::run(Command::new("node").args(["-e", &list]).current_dir(folder))?;
    let theirs = size(&format!("{{{names}}}"), SDK)?;
    let lenient = "gen 2026-07-28 --since 2024-11-05 --lenient --lang typescript --out lenient";
    toolchains::run(Command::new(cx.mcplumb()?).args(lenient.split(' ')).current_dir(folder))?;
    for (work, module) in
        [("one revision", "./mcp/schemas.ts"), ("every revision, lenient", "./lenient/schemas.ts")]
    {
        let ours = size("*", module)?;
        table.row(
            &format!("TypeScript: bundle of {work}"),
            &format!("{ours:.1} KB"),
            &format!("{PEER}: {theirs:.1} KB"),
            &[("size", theirs / ours, Some(1.0))],
        );
    }
    Ok(())
}
