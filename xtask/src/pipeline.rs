//! From the draft to generated code, what it changes, and linted samples.

use std::env;

use anyhow::{Result, ensure};
use mcplumb::Outcome;
use mcplumb::terminal::{self, BOLD, paint};
use mcplumb_schema::Revision;

use crate::context::root;

/// Each schema, its language with any options, and the folder that it is generated into.
#[rustfmt::skip]
const OUTPUTS: &[[&str; 3]] = &[
    ["draft", "rust", "generated/rust/src/draft"],
    ["2025-11-25+sep-2293", "rust", "generated/rust/src/v2025_11_25"],
    ["draft", "rust --plain", "generated/rust-plain/src/draft"],
    ["draft", "typescript", "generated/typescript/src"],
    ["draft", "python", "generated/python/mcplumb_types"],
    ["draft", "go", "generated/go"],
    ["draft", "java", "generated/java/src/main/java/mcp"],
    ["draft", "csharp", "generated/csharp"],
];

#[derive(clap::Args)]
pub struct Options {
    /// Write nothing, and fail if generated code is stale or orphaned
    #[arg(long)]
    check: bool,
}

pub fn run(options: &Options) -> Result<()> {
    env::set_current_dir(root())?;
    let previous = Revision::LATEST.name();

    heading("1. Generated code")?;
    let generated = OUTPUTS.iter().map(|[schema, language, folder]| {
        let arguments =
            ["gen", schema, "--out", folder, "--lang"].into_iter().chain(language.split(' '));
        mcplumb::run(arguments.chain(options.check.then_some("--check")))
    });
    let generated = generated.fold(Outcome::Clean, Outcome::max);

    heading(&format!("\n2. Changes from {previous} to the draft"))?;
    let compared = mcplumb::run(["diff", "--rust", previous, "draft"]);

    heading("\n3. Samples")?;
    let linted = mcplumb::run(["lint", "--revision", "draft", "samples"]);

    ensure!(
        generated != Outcome::Problems,
        "generated/ is out of date: run `cargo xtask pipeline`"
    );
    // A draft may break things on purpose, so that verdict is only information.
    ensure!(generated.max(compared) != Outcome::Failed, "a step could not do its job");
    ensure!(linted == Outcome::Clean, "the samples have errors");
    Ok(())
}

fn heading(text: &str) -> Result<()> {
    Ok(terminal::print(format_args!("{}\n\n", paint(BOLD, text)))?)
}
