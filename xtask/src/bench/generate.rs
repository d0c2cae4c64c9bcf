//! `mcplumb gen` on the official 2026-07-28 schema, against each language's usual generators.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context as _, Result};
use serde_json::{Map, Value, json};

use super::table::{Job, Table, Target};
use crate::context::Context;
use crate::toolchains::{node_modules, python};

const TARGET: Target = Target { wall: Some(10.0), cpu: Some(10.0) };

pub fn run(cx: &Context, table: &mut Table) -> Result<()> {
    let official = cx.shared.join("spec/schema/2026-07-28/schema.json");
    let document = serde_json::from_slice(&fs::read(&official)?)?;
    fs::write(cx.scratch.join("rooted.json"), for_peers(document)?.to_string())?;
    let npm = node_modules()?.join(".bin");
    let quicktype = |out| format!("--src-lang schema --out {out} rooted.json");
    for (language, peer, program, arguments) in [
        ("typescript", "quicktype", npm.join("quicktype"), quicktype("quicktype.ts")),
        (
            "typescript",
            "json-schema-to-typescript",
            npm.join("json2ts"),
            "rooted.json json2ts.ts".to_owned(),
        ),
        ("python", "quicktype", npm.join("quicktype"), quicktype("quicktype.py")),
        (
            "python",
            "datamodel-code-generator",
            python("datamodel-codegen")?,
            "--input rooted.json --input-file-type jsonschema --output models.py".to_owned(),
        ),
        ("go", "quicktype", npm.join("quicktype"), quicktype("quicktype.go")),
    ] {
        let out = cx.scratch.join(language);
        let mut ours = Command::new(cx.mcplumb()?);
        ours.arg("gen").arg(&official).args(["--lang", language, "--out"]).arg(&out);
        let ours = Job::new(&ours).after(|| remove(&out));
        let mut theirs = Command::new(program);
        theirs.args(arguments.split(' ')).current_dir(&cx.scratch);
        table.race(&format!("`gen --lang {language}`"), ours, (peer, Job::new(&theirs)), TARGET)?;
    }
    Ok(())
}

/// `mcplumb vectors`, which has no peer.
pub fn vectors(cx: &Context, table: &mut Table) -> Result<()> {
    let out = cx.scratch.join("vectors");
    let job =
        Job::new(Command::new(cx.mcplumb()?).args(["vectors", "2026-07-28", "--out"]).arg(&out));
    table.time("`vectors 2026-07-28 --out`", job.after(|| remove(&out)))
}

/// Files that are up to date would be skipped.
fn remove(folder: &Path) -> Result<()> {
    fs::create_dir_all(folder)?;
    Ok(fs::remove_dir_all(folder)?)
}

/// The peers emit only what a root type reaches, and the recursive `JSONValue` overflows
/// quicktype's stack.
fn for_peers(mut document: Value) -> Result<Value> {
    document["$defs"]["JSONValue"] = json!({});
    let names = document["$defs"].as_object().context("the schema has no definitions")?.keys();
    let properties = names.map(|name| (name.clone(), json!({"$ref": format!("#/$defs/{name}")})));
    document["properties"] = properties.collect::<Map<_, _>>().into();
    document["type"] = "object".into();
    Ok(document)
}
