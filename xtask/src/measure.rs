//! What one run of a command costs.
//!
//! On Linux a child's peak memory starts at its parent's. So the command is started by a fresh
//! copy of this program, whose size is then the least that can be read, whatever the caller holds.

use std::env;
use std::ffi::OsString;
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context as _, Result};
use wait4::{ResUse, Wait4};

use crate::toolchains;

pub struct Cost {
    /// Seconds.
    pub wall: f64,
    /// Seconds, in all threads and child processes.
    pub cpu: f64,
    /// Megabytes resident at the peak, in the largest process.
    pub memory: f64,
    /// `None` if a signal ended it.
    pub exit_code: Option<i32>,
    pub stderr: String,
}

/// Runs `command`, with its arguments and folder, and discards its standard output.
pub fn measure(command: &Command, stdin: Stdio) -> Result<Cost> {
    let mut parent = Command::new(env::current_exe()?);
    parent.args(["measure", "--"]).arg(command.get_program()).args(command.get_args());
    parent.current_dir(command.get_current_dir().unwrap_or(".".as_ref()));
    let output = toolchains::output(parent.stdin(stdin))?;
    let stderr = String::from_utf8_lossy(&output.stderr).into_owned();
    let (wall, cpu, memory, exit_code) =
        serde_json::from_slice(&output.stdout).with_context(|| stderr.clone())?;
    Ok(Cost { wall, cpu, memory, exit_code, stderr })
}

/// The fresh copy's side of [`measure`].
pub fn report(words: &[OsString]) -> Result<()> {
    let (program, arguments) = words.split_first().context("no command to measure")?;
    let start = Instant::now();
    let child = Command::new(program).args(arguments).stdout(Stdio::null()).spawn();
    let child = child.with_context(|| format!("cannot run `{}`", program.display()))?;
    let ResUse { status, rusage } = child.wait4()?;
    let wall = start.elapsed().as_secs_f64();
    let cpu = (rusage.utime + rusage.stime).as_secs_f64();
    println!("{}", serde_json::json!([wall, cpu, rusage.maxrss as f64 / 1e6, status.code()]));
    Ok(())
}
