//! The latency that `mcplumb record --listen` adds between a real client and a real server.

use std::process::Command;

use anyhow::{Result, bail};

use super::table::Table;
use crate::context::Context;
use crate::peers::{self, Listening};
use crate::toolchains;

pub fn run(cx: &Context, table: &mut Table) -> Result<()> {
    peers::copy(cx, &["loopback.mjs", "round-trips.mjs"])?;
    let server = peers::start_everything(cx)?;
    let mut record = Command::new(cx.mcplumb()?);
    record.args(["record", "--listen", "0", "--url", &server.url]).current_dir(&cx.scratch);
    let proxy = Listening::start(&mut record)?;

    let mut client = Command::new("node");
    client.args(["round-trips.mjs", &server.url, &proxy.url]).current_dir(&cx.scratch);
    let printed = toolchains::run(&mut client)?;
    let medians = printed.lines().map(str::parse).collect::<Result<Vec<f64>, _>>()?;
    let [direct, recorded] = medians[..] else { bail!("the client printed {printed:?}") };
    table.row(
        "`record --listen`: a tool call from the TypeScript SDK to the reference server",
        &format!("{recorded:.0} µs, {:.0} µs added", recorded - direct),
        &format!("no proxy: {direct:.0} µs"),
        &[],
    );
    Ok(())
}
