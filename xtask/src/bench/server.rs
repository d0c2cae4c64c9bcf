//! The commands that start a server, beside the time that the server takes to start.

use std::process::Command;

use anyhow::Result;

use super::table::{Job, Table, Target};
use crate::context::Context;
use crate::peers::{self, EVERYTHING};
use crate::toolchains;

pub fn run(cx: &Context, table: &mut Table) -> Result<()> {
    peers::copy(cx, &[])?;
    let in_project = |program, arguments: &[&str]| {
        let mut command = Command::new(program);
        command.args(arguments).current_dir(&cx.scratch);
        command
    };
    toolchains::run(&mut in_project(cx.mcplumb()?, &["init", "--", "node", EVERYTHING]))?;
    for arguments in [&["probe"][..], &["snapshot", "--check"], &["check"]] {
        // The server ends as soon as it finds its input closed.
        let alone = Job::new(&in_project("node".as_ref(), &[EVERYTHING]));
        table.race(
            &format!("`{}` of the reference server", arguments.join(" ")),
            Job::new(&in_project(cx.mcplumb()?, arguments)),
            ("starting the server", alone),
            Target { wall: None, cpu: None },
        )?;
    }
    Ok(())
}
