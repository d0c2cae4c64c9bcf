//! `probe`, `record` and the prototype against the official SDKs, all on loopback.

mod clients;
mod picker;
mod probes;
mod recorders;
mod sdks;

use std::ffi::OsStr;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context as _, Result, ensure};
use serde_json::Value;

use crate::context::{Context, target};
use crate::{peers, toolchains};

pub fn run(cx: &Context) -> Result<()> {
    let peers = Peers::prepare(cx)?;
    peers.check_own_sources()?;
    probes::run(&peers)?;
    sdks::run(&peers)?;
    recorders::run(&peers)?;
    clients::run(&peers)?;
    picker::run(&peers)
}

/// The programs that take part. All run in the scratch folder, which has a copy of `xtask/peers`.
struct Peers<'a> {
    cx: &'a Context,
    python: PathBuf,
    prototype: PathBuf,
}

const SCRIPTS: [&str; 8] = [
    "client.mjs",
    "count-tokens.mjs",
    "faulty-server.mjs",
    "in-memory.mjs",
    "loopback.mjs",
    "progress-client.mjs",
    "round-trips.mjs",
    "server.mjs",
];
const PYTHON_SCRIPTS: [&str; 4] = ["client.py", "in_memory.py", "library.py", "server.py"];

impl<'a> Peers<'a> {
    fn prepare(cx: &'a Context) -> Result<Self> {
        peers::copy(cx, &[&SCRIPTS[..], &PYTHON_SCRIPTS, &["calls.json"]].concat())?;
        recorders::extract_recipes(cx)?;
        let build = ["build", "--package", "mcplumb-prototype"];
        toolchains::run(Command::new(env!("CARGO")).args(build).current_dir(cx.root))?;
        Ok(Self {
            cx,
            python: toolchains::python("python")?,
            prototype: target().join("debug/sep2293"),
        })
    }

    fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.cx.scratch);
        command
    }

    fn check_own_sources(&self) -> Result<()> {
        let strict = "--strict --skipLibCheck --types node --module nodenext --target es2022";
        // The first run also compiles the recipe, which a script imports.
        for (options, files) in
            [("--declaration", &["recorded.mts"][..]), ("--noEmit --allowJs --checkJs", &SCRIPTS)]
        {
            let mut tsc = self.command(self.cx.scratch.join("node_modules/.bin/tsc"));
            toolchains::run(tsc.args(strict.split(' ')).args(options.split(' ')).args(files))?;
        }
        // The SDK needs a later Python than the project's own package does.
        for (tool, arguments) in [("ruff", "check --target-version py311"), ("mypy", "--strict")] {
            toolchains::run(
                self.command(toolchains::python(tool)?)
                    .args(arguments.split(' '))
                    .args(PYTHON_SCRIPTS)
                    .arg("recorded.py"),
            )?;
        }
        Ok(())
    }

    /// Runs `mcplumb SUBCOMMAND --format json ARGUMENTS`, which must get through its job.
    fn report(&self, subcommand: &str, arguments: &[&dyn AsRef<OsStr>]) -> Result<Report> {
        let mut command = self.command(self.cx.mcplumb()?);
        command.args([subcommand, "--format", "json"]).args(arguments);
        let output = toolchains::output(&mut command)?;
        let stderr = String::from_utf8_lossy(&output.stderr);
        ensure!(matches!(output.status.code(), Some(0 | 1)), "{command:?} failed\n{stderr}");
        let report: Value = serde_json::from_slice(&output.stdout)?;
        let messages = report["summary"]["messages"].as_u64().context("no count of messages")?;
        ensure!(messages > 0, "{command:?} checked nothing");
        let findings = report["findings"].as_array().context("no findings")?.clone();
        Ok(Report { findings, messages })
    }
}

struct Report {
    findings: Vec<Value>,
    messages: u64,
}

impl Report {
    /// Fails unless the rules that fired are exactly `expected`, given in alphabetical order.
    fn expect(&self, subject: &str, expected: &[&str]) -> Result<()> {
        let mut rules: Vec<_> = self.findings.iter().filter_map(|it| it["rule"].as_str()).collect();
        rules.sort_unstable();
        rules.dedup();
        let findings = Value::from(self.findings.clone());
        ensure!(rules == expected, "{subject}: expected {expected:?}, found {findings:#}");
        println!("{subject}: {} messages, findings {rules:?}", self.messages);
        Ok(())
    }
}
