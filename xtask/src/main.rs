//! The maintainers' commands, run as `cargo xtask`.

mod bench;
mod conformance;
mod context;
mod measure;
mod peers;
mod pipeline;
mod specification;
mod toolchains;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::Parser;

use context::Selection;

#[derive(Parser)]
#[command(bin_name = "cargo xtask", about)]
enum Task {
    /// Regenerate generated/ from the draft, show what the draft changes, and lint the samples
    Pipeline(pipeline::Options),
    /// Check the product against the reference material and other toolchains
    Conformance(Selection),
    /// Time the product and its peers side by side
    Bench(bench::Options),
    /// Run a command and print what it cost
    #[command(hide = true)]
    Measure { command: Vec<OsString> },
}

fn main() -> ExitCode {
    let done = match Task::parse() {
        Task::Pipeline(options) => pipeline::run(&options),
        Task::Conformance(selection) => conformance::run(&selection),
        Task::Bench(options) => bench::run(&options),
        Task::Measure { command } => measure::report(&command),
    };
    // Returning the error would bury it under a backtrace wherever RUST_BACKTRACE is set.
    let Err(error) = done else { return ExitCode::SUCCESS };
    eprintln!("error: {error:#}");
    ExitCode::FAILURE
}
