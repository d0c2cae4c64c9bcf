//! The generated code and the official SDKs as other programs see them: through `mcplumb vectors`,
//! and as the two ends of a conversation.

use std::ffi::OsString;
use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Result, ensure};
use mcplumb_codegen::Language;

use super::Built;
use crate::context::{Context, root};
use crate::toolchains::{self, node_modules, python};

pub fn example(name: &str) -> PathBuf {
    root().join("docs/examples").join(name)
}

/// Runs the draft's vectors through the language's runner, and both clients against its server.
pub fn check(cx: &Context, language: Language, built: &Built) -> Result<()> {
    toolchains::run(
        Command::new(cx.mcplumb()?).args(["vectors", "draft", "--"]).args(&built.runner),
    )?;
    let folder = scripts(cx)?;
    for (program, script) in [("node".into(), "client.mjs"), (python("python")?, "client.py")] {
        let printed =
            toolchains::run(Command::new(program).arg(folder.join(script)).args(&built.server))?;
        ensure!(printed == "echo hi\n", "{script} got this from the {language} example: {printed}");
    }
    Ok(())
}

/// Runs the manual's runners for the official SDKs, each of which departs from the schema somewhere.
pub fn check_official_sdks(cx: &Context) -> Result<()> {
    let folder = scripts(cx)?;
    for (program, script) in [("node".into(), "runner.mjs"), (python("python")?, "runner.py")] {
        let runner: [OsString; 2] = [program.into(), folder.join(script).into()];
        let output = toolchains::output(
            Command::new(cx.mcplumb()?).args(["vectors", "2025-11-25", "--"]).args(runner),
        )?;
        let (report, errors) =
            (String::from_utf8(output.stdout)?, String::from_utf8(output.stderr)?);
        ensure!(output.status.code() == Some(1), "{script}: {}\n{errors}", output.status);
        println!("{script}: {}", report.lines().last().unwrap_or_default());
    }
    Ok(())
}

/// A folder of the scripts that import an official SDK.
fn scripts(cx: &Context) -> Result<PathBuf> {
    let folder = cx.scratch.join("official");
    if !folder.exists() {
        fs::create_dir(&folder)?;
        toolchains::run(Command::new("ln").arg("-s").arg(node_modules()?).arg(&folder))?;
        fs::write(folder.join("client.mjs"), include_str!("runners/client.mjs"))?;
        fs::write(folder.join("client.py"), include_str!("runners/client.py"))?;
        for name in ["runner.mjs", "runner.py"] {
            fs::copy(example(name), folder.join(name))?;
        }
    }
    Ok(folder)
}
