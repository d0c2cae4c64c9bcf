//! The checks that need the reference material or another toolchain.

mod bounds;
mod diff;
mod distribution;
mod lint;
mod migrate;
mod schemas;
mod servers;
mod types;

use std::time::Instant;

use anyhow::{Result, ensure};

use crate::context::{Context, Selection};

type Part = fn(&Context) -> Result<()>;

#[rustfmt::skip]
const PARTS: &[(&str, Part)] = &[
    ("schemas", schemas::run),
    ("lint", lint::run),
    ("bounds", bounds::run),
    ("workflows", distribution::workflows::run),
    ("pre-commit", distribution::pre_commit::run),
    ("installs", distribution::installs::run),
    ("diff", diff::run),
    ("migrate", migrate::run),
    ("types", types::run),
    ("servers", servers::run),
];

/// Runs every chosen part, even after one has failed.
pub fn run(selection: &Selection) -> Result<()> {
    let parts = selection.choose(PARTS)?;
    let mut failed = Vec::new();
    for (name, part) in &parts {
        println!("== {name}");
        let start = Instant::now();
        let outcome = part(&selection.context("conformance", name)?);
        let seconds = start.elapsed().as_secs_f64();
        match outcome {
            Ok(()) => println!("ok: {name} ({seconds:.1} s)"),
            Err(error) => {
                println!("{error:#}\nFAILED: {name} ({seconds:.1} s)");
                failed.push(*name);
            }
        }
    }
    println!("{} passed, {} failed", parts.len() - failed.len(), failed.len());
    ensure!(failed.is_empty(), "repeat with `cargo xtask conformance {}`", failed.join(" "));
    Ok(())
}
