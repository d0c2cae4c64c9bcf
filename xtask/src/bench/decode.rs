//! Decodes and encodes the same traffic with mcplumb-types, rmcp and rust-mcp-schema.

use std::fs;
use std::process::Command;

use anyhow::Result;

use super::table::{Table, median};
use crate::context::{Context, target};
use crate::toolchains;

pub fn run(cx: &Context, table: &mut Table) -> Result<()> {
    let output = target().join("decode-bench");
    let mut build = Command::new(env!("CARGO"));
    build.args(["build", "--release", "--target-dir"]).arg(&output);
    toolchains::run(build.current_dir(cx.root.join("xtask/decode-bench")))?;
    let racer = output.join("release/decode-bench");

    let traffic = cx.scratch.join("traffic.jsonl");
    // The peers reject rich completion values, so those mixes are out.
    for (mix, label) in [("mixed", "mixed"), ("plain", "completions only")] {
        let make = ["--mb", "20", "--revision", "2026-07-28", "--mix", mix];
        fs::write(&traffic, toolchains::run(cx.tool("make-traffic").args(make))?)?;
        for line in toolchains::run(Command::new(&racer).arg(&traffic))?.lines() {
            let (work, speeds): (String, [Vec<f64>; 3]) = serde_json::from_str(line)?;
            let [ours, rmcp, typed] = speeds.map(median);
            let is_union = work.ends_with("requests") || work.ends_with("any result");
            table.row(
                &format!("Rust: {work}, {label}"),
                &format!("{ours:.0} MB/s"),
                &format!("rmcp: {rmcp:.0} MB/s; rust-mcp-schema: {typed:.0} MB/s"),
                &[("the faster", ours / rmcp.max(typed), Some(if is_union { 2.0 } else { 1.0 }))],
            );
        }
    }
    Ok(())
}
