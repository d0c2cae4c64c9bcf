//! Measures the estimate of tokens against the o200k vocabulary, on published servers.

use std::fs;
use std::process::Command;

use anyhow::{Result, ensure};
use mcplumb_listing::{Cost, Listing};

use crate::context::Context;
use crate::toolchains::{self, node_modules};

/// In percent, just above the errors that docs/clients.md states.
const MAX_ERROR_OF_SERVER: f64 = 4.5;
const MAX_ERROR_OF_TOOL: f64 = 9.0;

pub fn run(cx: &Context) -> Result<()> {
    fs::copy(cx.root.join("xtask/peers/count-tokens.mjs"), cx.scratch.join("count-tokens.mjs"))?;
    toolchains::run(Command::new("ln").arg("-s").arg(node_modules()?).current_dir(&cx.scratch))?;
    let paths = fs::read_dir(cx.shared.join("cases/servers"))?.map(|entry| Ok(entry?.path()));
    let mut paths = paths.collect::<Result<Vec<_>>>()?;
    paths.sort();

    let error = |estimate: usize, count: usize| 100.0 * (estimate as f64 / count as f64 - 1.0);
    let mut errors = Vec::new();
    for path in paths {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let tools = Listing::parse(&name, &fs::read_to_string(&path)?)?.tools.unwrap_or_default();
        // The count is of each tool as the server wrote it.
        let lines: Vec<_> = tools.values().map(|tool| tool.to_string()).collect();
        fs::write(cx.scratch.join("tools.jsonl"), lines.join("\n"))?;
        let mut node = Command::new("node");
        let counts = toolchains::run(
            node.args(["count-tokens.mjs", "tools.jsonl"]).current_dir(&cx.scratch),
        )?;
        let counts = counts.lines().map(str::parse).collect::<Result<Vec<usize>, _>>()?;
        let estimates: Vec<_> = tools.values().map(|tool| Cost::of(tool).tokens).collect();
        errors.extend(estimates.iter().zip(&counts).map(|(a, b)| error(*a, *b).abs()));

        let (estimate, count) = (estimates.iter().sum(), counts.iter().sum());
        println!("{name}: {estimate} for {count} tokens ({:+.1}%)", error(estimate, count));
        ensure!(error(estimate, count).abs() <= MAX_ERROR_OF_SERVER, "{name} is too far off");
    }
    ensure!(!errors.is_empty(), "no tool was measured");
    errors.sort_by(f64::total_cmp);
    let (median, worst) = (errors[errors.len() / 2], errors[errors.len() - 1]);
    println!("{} tools: median error {median:.1}%, worst {worst:.1}%", errors.len());
    ensure!(worst <= MAX_ERROR_OF_TOOL, "one tool is too far off");
    Ok(())
}
