//! The latency that `mcplumb record` adds to a request and its answer.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context as _, Result, ensure};
use serde_json::json;

use super::builds::Builds;
use super::table::{Table, median};
use crate::context::Context;

/// The time depends on which cores a run's threads settle on, so there are many short runs.
const RUNS: usize = 21;

pub fn run(cx: &Context, table: &mut Table) -> Result<()> {
    let recorder = |binary: &Path| {
        let mut command = Command::new(binary);
        command.args(["record", "--out", "traffic.jsonl", "--", "cat"]).current_dir(&cx.scratch);
        command
    };
    for (size, bytes, rounds) in [("200 bytes", 140, 1000), ("50 kB", 50_000, 100)] {
        let params = json!({"text": "x".repeat(bytes)});
        let line =
            format!("{}\n", json!({"jsonrpc": "2.0", "id": 1, "method": "echo", "params": params}));
        let binaries = match table.builds() {
            Some(builds) => vec![&*builds.ours, &builds.earlier],
            None => vec![cx.mcplumb()?],
        };
        // `cat` stands for a server that takes no time, so that only the plumbing is timed.
        let echoes = [Command::new("cat")].into_iter().chain(binaries.into_iter().map(recorder));
        let times = in_turn(echoes.collect(), &line, rounds)?;
        let (direct, added) = (times[0], times[1] - times[0]);
        let work = format!("`record`: a round trip of {size} each way");
        let ours = format!("{:.0} µs, {added:.0} µs added", times[1]);
        match times.get(2).map(|earlier| earlier - direct) {
            Some(earlier) => table.row(
                &work,
                &ours,
                &format!("{}: {earlier:.0} µs added", Builds::PEER),
                &[("wall", earlier / added, Some(Builds::TARGET))],
            ),
            None => table.row(&work, &ours, &format!("no recorder: {direct:.0} µs"), &[]),
        }
    }
    Ok(())
}

/// The median round trip of each command.
fn in_turn(mut echoes: Vec<Command>, line: &str, rounds: usize) -> Result<Vec<f64>> {
    let mut samples = vec![Vec::new(); echoes.len()];
    for _ in 0..RUNS {
        for (echo, samples) in echoes.iter_mut().zip(&mut samples) {
            samples.push(round_trip(echo, line, rounds)?);
        }
    }
    Ok(samples.into_iter().map(median).collect())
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
