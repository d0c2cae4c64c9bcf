//! The workflows pass actionlint, and the Action's scripts do what its inputs say.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};

use super::projects::Project;
use super::{FAULTY, RULE, VERSION, expect, release_archive, url};
use crate::context::Context;
use crate::toolchains::{self, conda};

pub fn run(cx: &Context) -> Result<()> {
    let workflows = ["ci", "release"].map(|name| format!(".github/workflows/{name}.yml"));
    toolchains::run(Command::new(conda("actionlint")?).args(workflows).current_dir(cx.root))?;
    let action = fs::read_to_string(cx.root.join("action.yml"))?;
    let is_spliced = |line: &str| line.contains("run:") && line.contains("${{");
    ensure!(!action.lines().any(is_spliced), "the Action splices an expression into a script");
    download(cx)?;
    lint(cx)?;
    check(cx)
}

fn step(cx: &Context, script: &str, folder: &Path) -> Command {
    let mut step = Command::new("bash");
    step.arg(cx.root.join("action").join(script))
        .env("RUNNER_TEMP", &cx.scratch)
        .current_dir(folder);
    step
}

/// A folder stands in for the release page. This leaves the binary installed for the other checks.
fn download(cx: &Context) -> Result<()> {
    let tag = format!("v{VERSION}");
    let release = cx.scratch.join("owner/mcplumb/releases/download").join(&tag);
    let archive = release_archive(cx, &release)?;
    // The Action sits in a subfolder of another repository.
    let action = cx.scratch.join("checkout/tools/mcplumb");
    fs::create_dir_all(&action)?;
    fs::copy(cx.root.join("Cargo.toml"), action.join("Cargo.toml"))?;
    toolchains::run(Command::new("git").arg("init").arg(cx.scratch.join("checkout")))?;

    let (outputs, installed) = (cx.scratch.join("outputs"), cx.scratch.join("mcplumb/bin/mcplumb"));
    let architecture = if cfg!(target_arch = "aarch64") { "ARM64" } else { "X64" };
    let run = |repository: &str, reference: &str, code, text| {
        fs::write(&outputs, "")?;
        let mut step = step(cx, "download.sh", &cx.scratch);
        step.env("GITHUB_SERVER_URL", url(&cx.scratch)).env("GITHUB_OUTPUT", &outputs);
        step.env("RUNNER_OS", "Linux").env("RUNNER_ARCH", architecture);
        step.env("ACTION_REPOSITORY", repository).env("ACTION_REF", reference);
        expect(step.env("GITHUB_ACTION_PATH", &action), code, text)?;
        anyhow::Ok(fs::read_to_string(&outputs)?)
    };

    let key = run("owner/mcplumb", "main", 0, "")?;
    ensure!(key.starts_with("cache-key=mcplumb-Linux-"), "a branch should be built: {key}");
    ensure!(run("owner/fork", &tag, 0, "")? == key, "a tag without a release should be built");
    fs::write(action.join("new.rs"), "")?;
    ensure!(run("owner/mcplumb", "main", 0, "")? != key, "other source should have another key");

    fs::write(release.join("SHA256SUMS"), format!("{:064}  {archive}\n", 0))?;
    run("owner/mcplumb", &tag, 2, "does not match its checksum")?;
    ensure!(!installed.exists(), "an archive with a wrong checksum was unpacked");

    let sums = toolchains::run(Command::new("sha256sum").arg(&archive).current_dir(&release))?;
    fs::write(release.join("SHA256SUMS"), sums)?;
    ensure!(run("owner/mcplumb", &tag, 0, "")?.is_empty(), "a release should not be built");
    expect(Command::new(installed).arg("--version"), 0, VERSION)
}

fn lint(cx: &Context) -> Result<()> {
    let name = "--a $(echo b).json";
    fs::write(cx.scratch.join(name), FAULTY)?;
    let mut step = step(cx, "run.sh", &cx.scratch);
    step.env("INPUT_PATHS", format!("{name}\n")).env("INPUT_PROPOSAL", "sep-2293");
    step.env("INPUT_SARIF_FILE", "report.sarif");
    expect(&mut step, 1, &format!("::error title={RULE},file={name},line=1,"))?;
    ensure!(fs::read_to_string(cx.scratch.join("report.sarif"))?.contains(RULE), "no SARIF");
    Ok(())
}

fn check(cx: &Context) -> Result<()> {
    let (binary, project) = (cx.mcplumb()?, Project::python(cx, &cx.scratch.join("server"))?);
    project.init_and_check(|| Command::new(binary))?;
    project.narrow_enum()?;
    let mut step = step(cx, "run.sh", &project.folder);
    step.env("INPUT_CHECK", "true").env("INPUT_PATHS", ".");
    expect(&mut step, 1, "::error title=breaking-change,file=mcp-snapshot.json,line=")
}
