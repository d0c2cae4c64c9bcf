//! The workflows pass actionlint, and the Action's last step does what its inputs say.

use std::fs;
use std::process::Command;

use anyhow::{Context as _, Result, ensure};

use super::{FAULTY, RULE, expect};
use crate::context::Context;
use crate::toolchains::{self, conda};

pub fn run(cx: &Context) -> Result<()> {
    let workflows = ["ci", "release"].map(|name| format!(".github/workflows/{name}.yml"));
    toolchains::run(Command::new(conda("actionlint")?).args(workflows).current_dir(cx.root))?;

    let action = fs::read_to_string(cx.root.join("action.yml"))?;
    let (_, script) = action.rsplit_once("run: |").context("the Action has no script")?;
    ensure!(!script.contains("${{"), "the Action splices an expression into its script");
    let installed = cx.scratch.join("mcplumb/bin");
    fs::create_dir_all(&installed)?;
    fs::copy(cx.mcplumb()?, installed.join("mcplumb"))?;
    let name = "--a $(echo b).json";
    fs::write(cx.scratch.join(name), FAULTY)?;

    let mut step = Command::new("bash");
    step.args(["-e", "-o", "pipefail", "-c", script]).current_dir(&cx.scratch);
    step.env("RUNNER_TEMP", &cx.scratch).env("PATHS", format!("{name}\n"));
    step.env("PROPOSAL", "sep-2293").env("SARIF_FILE", "report.sarif");
    expect(&mut step, 1, &format!("::error title={RULE},file={name},line=1,"))?;
    ensure!(fs::read_to_string(cx.scratch.join("report.sarif"))?.contains(RULE), "no SARIF");
    Ok(())
}
