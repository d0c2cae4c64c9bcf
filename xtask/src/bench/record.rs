//! The latency that `mcplumb record` adds to a request and its answer.

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context as _, Result, ensure};
use serde_json::json;

use super::table::{Table, median};
use crate::context::Context;

pub fn run(cx: &Context, table: &mut Table) -> Result<()> {
    for (size, bytes, rounds) in [("200 bytes", 140, 5000), ("50 kB", 50_000, 500)] {
        let params = json!({"text": "x".repeat(bytes)});
        let line =
            format!("{}\n", json!({"jsonrpc": "2.0", "id": 1, "method": "echo", "params": params}));
        // `cat` stands for a server that takes no time, so that only the plumbing is timed.
        let direct = round_trip(&mut Command::new("cat"), &line, rounds)?;
        let mut recorder = Command::new(cx.mcplumb()?);
        recorder
            .args(["record", "--out"])
            .arg(cx.scratch.join("traffic.jsonl"))
            .args(["--", "cat"]);
        let recorded = round_trip(&mut recorder, &line, rounds)?;
        table.row(
            &format!("`record`: a round trip of {size} each way"),
            &format!("{recorded:.0} µs, {:.0} µs added", recorded - direct),
            &format!("no recorder: {direct:.0} µs"),
            &[],
        );
    }
    Ok(())
}

/// The median, in microseconds. `line` must fit a pipe's buffer, or both ends would block.
fn round_trip(echo: &mut Command, line: &str, rounds: usize) -> Result<f64> {
    let mut echo = echo.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    let mut input = echo.stdin.take().context("no input")?;
    let mut output = BufReader::new(echo.stdout.take().context("no output")?);
    let (mut answer, mut samples) = (String::new(), Vec::new());
    for _ in 0..rounds {
        answer.clear();
        let start = Instant::now();
        input.write_all(line.as_bytes())?;
        output.read_line(&mut answer)?;
        samples.push(start.elapsed().as_secs_f64() * 1e6);
        ensure!(answer == line, "the line came back changed");
    }
    drop(input);
    echo.wait()?;
    Ok(median(samples))
}
