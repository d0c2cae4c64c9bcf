//! `mcplumb migrate`, which has no peer.

use std::fs;
use std::process::Command;

use anyhow::Result;

use super::table::{Job, Table};
use crate::context::Context;
use crate::toolchains;

pub fn run(cx: &Context, table: &mut Table) -> Result<()> {
    let recorded = fs::read_to_string(cx.shared.join("cases/clean/everything-2025-11-25.jsonl"))?;
    let traffic = ["--mb", "10", "--mix", "mixed", "--revision", "2025-11-25"];
    let generated = toolchains::run(cx.tool("make-traffic").args(traffic))?;
    let file = cx.scratch.join("session.jsonl");
    for (name, session) in [("a recorded session", recorded), ("10 MB of traffic", generated)] {
        for flags in [&[][..], &["--write"], &["--diff"]] {
            let mut command = Command::new(cx.mcplumb()?);
            command.args(["migrate", "--to", "2026-07-28"]).args(flags).arg(&file);
            let job = Job::new(&command).exiting(1).after(|| Ok(fs::write(&file, &session)?));
            table.time(&[&["migrate"], flags, &[name]].concat().join(" "), job)?;
        }
    }
    Ok(())
}
