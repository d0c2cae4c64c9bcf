//! Races the Java types against the official SDK's, and the C# types against plain classes.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;

use super::table::{Table, median};
use crate::context::Context;
use crate::toolchains::{self, dotnet, java};

pub fn java(cx: &Context, table: &mut Table) -> Result<()> {
    let (traffic, jars) = (prepare(cx, "java", "Race.java")?, java::jars()?);
    java::compile(&cx.scratch, &jars)?;
    let mut race = Command::new("java");
    // A heap that grows would charge its page faults to whichever side touches a page first.
    race.args(["-Xms512m", "-Xmx512m", "-XX:+AlwaysPreTouch"]);
    race.args(java::class_path(&cx.scratch, &jars)).arg("Race").arg(traffic);
    report(table, "Java", "official SDK", 2.0, &mut race)
}

pub fn csharp(cx: &Context, table: &mut Table) -> Result<()> {
    let traffic = prepare(cx, "csharp", "Race.cs")?;
    let program = dotnet::build(&cx.scratch, "Race")?;
    report(table, "C#", "plain classes", 1.0, dotnet::command()?.arg(program).arg(traffic))
}

/// Puts the types and the race into the scratch folder, and returns the file of traffic.
pub(super) fn prepare(cx: &Context, language: &str, race: &str) -> Result<PathBuf> {
    let generate = ["gen", "2025-11-25", "--lang", language, "--out", "mcp"];
    toolchains::run(Command::new(cx.mcplumb()?).args(generate).current_dir(&cx.scratch))?;
    fs::copy(cx.root.join("xtask/races").join(race), cx.scratch.join(race))?;
    cx.traffic("--mb 8 --revision 2025-11-25 --mix mixed")
}

pub(super) fn report(
    table: &mut Table,
    language: &str,
    peer: &str,
    target: f64,
    race: &mut Command,
) -> Result<()> {
    for line in toolchains::run(race)?.lines() {
        let (work, nanoseconds): (String, [Vec<f64>; 2]) = serde_json::from_str(line)?;
        let [ours, theirs] = nanoseconds.map(|rounds| median(rounds) / 1e3);
        table.row(
            &format!("{language}: {work}"),
            &format!("{ours:.2} µs"),
            &format!("{peer}: {theirs:.2} µs"),
            &[("CPU", theirs / ours, Some(target))],
        );
    }
    Ok(())
}
