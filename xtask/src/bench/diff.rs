//! `mcplumb diff` against jsoncompat and mcp-compat, and on large inputs.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context as _, Result};
use mcplumb_schema::Schema;
use serde_json::{Map, Value, json};

use super::table::{Job, Table, Target};
use crate::conformance::contracts::{UPGRADES, recorded};
use crate::context::{Context, target};
use crate::toolchains;

const JSONCOMPAT: &str = "0.5.0";
/// jsoncompat refuses draft-07, in which the older revisions are written.
const PAIRS: [(&str, [&str; 2]); 2] = [
    (
        "2025-11-25 to 2026-07-28",
        ["schema/2025-11-25/schema.json", "schema/2026-07-28/schema.json"],
    ),
    ("pull request 2293", ["pr-2293/before.json", "pr-2293/after.json"]),
];

pub fn run(cx: &Context, table: &mut Table) -> Result<()> {
    let jsoncompat = install()?;
    for (name, files) in PAIRS {
        let files = files.map(|file| cx.shared.join("spec").join(file));
        let golden = ["old.json", "new.json"].map(|file| cx.scratch.join(file));
        let [old, new] = files.each_ref().map(|file| Schema::load(&file.to_string_lossy()));
        let types = &message_types(&old?) & &message_types(&new?);
        for (file, golden) in files.iter().zip(&golden) {
            let document = serde_json::from_slice(&fs::read(file)?)?;
            fs::write(golden, golden_file(&document, &types)?.to_string())?;
        }
        table.race(
            &format!("diff {name} ({} message types in both)", types.len()),
            Job::new(Command::new(cx.mcplumb()?).arg("diff").args(&files)).exiting(1),
            ("jsoncompat", Job::new(Command::new(&jsoncompat).arg("ci").args(&golden)).exiting(1)),
            Target::wall(2.0),
        )?;
    }
    servers(cx, table)?;
    large_schemas(cx, table)
}

/// The published upgrades, and one of them with its tools repeated under new names.
fn servers(cx: &Context, table: &mut Table) -> Result<()> {
    const MANY_TOOLS: usize = 5_000;
    let files = ["old-tools.json", "new-tools.json"].map(|file| cx.scratch.join(file));
    let ours = || {
        Ok::<_, anyhow::Error>(
            Job::new(Command::new(cx.mcplumb()?).arg("diff").args(&files)).exiting(1),
        )
    };
    let mut tools = [Vec::new(), Vec::new()];
    for names in UPGRADES {
        for (age, name) in names.into_iter().enumerate() {
            tools[age] = recorded(cx, name)?.tools.unwrap_or_default().into_values().collect();
            fs::write(&files[age], Value::from(tools[age].clone()).to_string())?;
        }
        let peer = Job::new(Command::new(toolchains::python("mcp-compat")?).args(&files));
        let work = format!("diff {} to {}", names[0], names[1]);
        table.race(&work, ours()?, ("mcp-compat", peer), Target::wall(10.0))?;
    }
    let copies = MANY_TOOLS.div_ceil(tools[0].len());
    for (file, tools) in files.iter().zip(&tools) {
        let copy = |(number, tool): (usize, &Value)| {
            let mut copy = tool.clone();
            copy["name"] = format!("{}_{number}", tool["name"].as_str().unwrap_or_default()).into();
            copy
        };
        let all = (0..copies).flat_map(|number| tools.iter().map(move |tool| (number, tool)));
        fs::write(file, Value::from_iter(all.map(copy)).to_string())?;
    }
    table.time(&format!("diff of {} tools, most of them changed", copies * tools[0].len()), ours()?)
}

/// A recursive union and a graph of types, each with one breaking edit.
fn large_schemas(cx: &Context, table: &mut Table) -> Result<()> {
    for scale in [2, 20] {
        toolchains::run(cx.tool("make-shapes").arg(&cx.scratch).arg(scale.to_string()))?;
        for (shape, size) in [("union", 15 * scale), ("graph", 50 * scale)] {
            let files = ["old", "new"].map(|age| cx.scratch.join(format!("{age}-{shape}.json")));
            let ours = Job::new(Command::new(cx.mcplumb()?).arg("diff").args(files)).exiting(1);
            table.time(&format!("diff of a recursive {shape} of {size} types"), ours)?;
        }
    }
    Ok(())
}

fn install() -> Result<PathBuf> {
    let folder = target().join("toolchains/jsoncompat");
    // Cargo does nothing if this version is there already.
    let install = ["install", "jsoncompat", "--locked", "--version", JSONCOMPAT, "--root"];
    toolchains::run(Command::new(env!("CARGO")).args(install).arg(&folder))?;
    Ok(folder.join("bin/jsoncompat"))
}

fn message_types(schema: &Schema) -> BTreeSet<String> {
    let types = schema.methods().iter().flat_map(|it| it.result.into_iter().chain([it.definition]));
    types.map(|id| schema.definition(id).name.clone()).collect()
}

/// jsoncompat's quickest way: one process, and for each type only the definitions that it uses.
fn golden_file(document: &Value, types: &BTreeSet<String>) -> Result<Value> {
    let mut entries = Map::new();
    for name in types {
        let (mut used, mut open) = (Map::new(), vec![name.clone()]);
        while let Some(name) = open.pop() {
            let definition = document["$defs"].get(&name).context("a definition is missing")?;
            if used.insert(name, definition.clone()).is_none() {
                let text = definition.to_string();
                let references = text.split("\"#/$defs/").skip(1);
                open.extend(references.filter_map(|rest| Some(rest.split_once('"')?.0.to_owned())));
            }
        }
        let schema = json!({"$schema": document["$schema"], "$ref": format!("#/$defs/{name}"), "$defs": used});
        entries.insert(name.clone(), json!({"mode": "both", "stable_id": name, "schema": schema}));
    }
    Ok(entries.into())
}
