//! The checks that need the reference material or another toolchain.

mod bounds;
pub mod contracts;
mod diff;
mod distribution;
mod lint;
mod migrate;
mod probe_cases;
mod safety;
mod schemas;
mod servers;
mod tokens;
mod types;

use std::time::Instant;

use anyhow::{Result, ensure};

use crate::context::{Context, Selection};

type Part = fn(&Context) -> Result<()>;

#[rustfmt::skip]
const PARTS: &[(&str, Part)] = &[
    ("schemas", schemas::run),
    ("lint", lint::run),
    ("safety", safety::run),
    ("bounds", bounds::run),
    ("workflows", distribution::workflows::run),
    ("pre-commit", distribution::pre_commit::run),
    ("installs", distribution::installs::run),
    ("npm", distribution::npm::run),
    ("diff", diff::run),
    ("contracts", contracts::run),
    ("migrate", migrate::run),
    ("types", types::run),
    ("probe-cases", probe_cases::run),
    ("servers", servers::run),
    ("tokens", tokens::run),
];

/// The parts that have nothing to check without the reference material. The others ask
/// [`Context::has_shared`] before each step that needs it.
const NEED_SHARED: &[&str] = &["bounds", "contracts", "migrate", "probe-cases", "safety", "tokens"];

/// Runs every chosen part, even after one has failed.
pub fn run(selection: &Selection) -> Result<()> {
    let parts = selection.choose(PARTS)?;
    let (mut passed, mut failed, mut left_out) = (0, Vec::new(), Vec::new());
    for (name, part) in &parts {
        let cx = selection.context_or_partial("conformance", name)?;
        if !NEED_SHARED.contains(name) || cx.has_shared("the whole part") {
            println!("== {name}");
            let start = Instant::now();
            let outcome = part(&cx);
            let seconds = start.elapsed().as_secs_f64();
            match outcome {
                Ok(()) => {
                    println!("ok: {name} ({seconds:.1} s)");
                    passed += 1;
                }
                Err(error) => {
                    println!("{error:#}\nFAILED: {name} ({seconds:.1} s)");
                    failed.push(*name);
                }
            }
        }
        left_out.extend(cx.into_left_out().iter().map(|check| format!("  {name}: {check}")));
    }
    if !left_out.is_empty() {
        println!("Left out, because there is no ../shared:\n{}", left_out.join("\n"));
    }
    println!("{passed} passed, {} failed", failed.len());
    ensure!(failed.is_empty(), "repeat with `cargo xtask conformance {}`", failed.join(" "));
    Ok(())
}
