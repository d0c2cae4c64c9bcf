//! `mcplumb lint`, with every rule on, against validators that check the schema alone.

use std::env::consts::{ARCH, OS};
use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use mcplumb_schema::{Origin, Proposal, Source};
use serde_json::{Value, json};

use super::table::{Job, Table, Target};
use crate::conformance::bounds::{self, Via};
use crate::context::Context;
use crate::toolchains;

const LATEST: &str = "2026-07-28";
const ON_TRAFFIC: Target = Target { wall: Some(6.0), cpu: Some(2.0) };
const MIXED: Target = Target { wall: Some(10.0), ..ON_TRAFFIC };
const FIXTURES: usize = 5000;

/// Whole conversations, against ajv.
pub fn conversations(cx: &Context, table: &mut Table) -> Result<()> {
    // Node looks for packages beside the script.
    let script = toolchains::node_modules()?.with_file_name("ajv-session.mjs");
    fs::copy(cx.shared.join("peers/ajv-session.mjs"), &script)?;
    let rows = [
        ("mixed", "2025-06-18"),
        ("mixed", "2025-11-25"),
        ("mixed", LATEST),
        ("plain", "2025-11-25"),
        ("rich", LATEST),
    ];
    for (seed, (mix, revision)) in (1..).zip(rows) {
        let file = cx.traffic(&format!("--mix {mix} --revision {revision} --seed {seed}"))?;
        let schema = saved(cx, "schema.json", &official(cx, revision, mix == "rich")?)?;
        let mut ours = lint(cx, &file)?;
        ours.args((mix == "rich").then_some("--proposal=sep-2293"));
        let ajv = Job::new(Command::new("node").args([&script, &schema, &file]));
        let work = format!("Lint a 100 MB conversation: {mix}, {revision}");
        table.race(
            &work,
            Job::new(&ours),
            ("ajv", ajv),
            if mix == "mixed" { MIXED } else { ON_TRAFFIC },
        )?;
    }
    Ok(())
}

/// Responses without their requests, against Sourcemeta's validator, which cannot pair messages.
pub fn responses(cx: &Context, table: &mut Table) -> Result<()> {
    let validator = sourcemeta()?;
    let mut schema = official(cx, LATEST, true)?;
    schema["$ref"] = "#/$defs/CompleteResultResponse".into();
    let schema = saved(cx, "schema.json", &schema)?;
    let mut race = |work: &str, path: &Path, target| {
        let peer =
            Job::new(Command::new(&validator).arg("validate").arg(&schema).arg(path).arg("--fast"));
        table.race(work, Job::new(&lint(cx, path)?), ("Sourcemeta", peer), target)
    };

    for seed in [1, 2] {
        let file = cx.traffic(&format!("--mix responses --seed {seed}"))?;
        race(&format!("Lint 100 MB of rich responses: seed {seed}"), &file, ON_TRAFFIC)?;
    }
    fs::create_dir(cx.scratch.join("fixtures"))?;
    let traffic = fs::read_to_string(cx.traffic("--mix responses --seed 3 --mb 30")?)?;
    let mut files = Vec::new();
    for (index, line) in traffic.lines().filter(|line| line.len() < 1000).take(FIXTURES).enumerate()
    {
        files.push(saved(cx, &format!("fixtures/{index}.json"), &serde_json::from_str(line)?)?);
    }
    race("Lint one small fixture", &files[0], Target::wall(2.0))?;
    let work = format!("Lint {} small fixtures", files.len());
    race(&work, &cx.scratch.join("fixtures"), Target::wall(2.0))
}

/// The same messages inside logs, against ourselves on plain lines.
pub fn logs(cx: &Context, table: &mut Table) -> Result<()> {
    const TIME: &str = "2026-03-04T10:15:02.120Z";
    type Wrap = fn(&str) -> String;
    let forms: [(&str, Wrap); 3] = [
        ("with a prefix on each line", |line| format!("{TIME} [info] [bench] {line}")),
        ("escaped, as Docker logs it", |line| {
            json!({"log": format!("{line}\n"), "stream": "stderr", "time": TIME}).to_string()
        }),
        ("as server-sent events", |line| format!("event: message\ndata: {line}\n")),
    ];
    let plain = cx.traffic("--mix mixed --seed 6")?;
    let (traffic, log) = (fs::read_to_string(&plain)?, cx.scratch.join("wrapped.log"));
    for (form, wrap) in forms {
        let mut file = BufWriter::new(File::create(&log)?);
        traffic.lines().try_for_each(|line| writeln!(file, "{}", wrap(line)))?;
        file.flush()?;
        let (wrapped, plain) = (Job::new(&lint(cx, &log)?), Job::new(&lint(cx, &plain)?));
        let work = format!("Lint a 100 MB conversation {form}");
        table.race(&work, wrapped, ("plain JSON Lines", plain), Target::wall(0.5))?;
    }
    Ok(())
}

/// The inputs on which conformance checks that time and memory are bounded.
pub fn streams(cx: &Context, table: &mut Table) -> Result<()> {
    let file = cx.scratch.join("input.log");
    for (case, via) in bounds::endless(cx)? {
        bounds::write(&case.input, File::create(&file)?)?;
        let (source, job) = match via {
            Via::File => ("file", Job::new(&lint(cx, &file)?)),
            Via::Pipe => {
                let mut shell = Command::new("sh");
                shell.args(["-c", r#"cat "$1" | "$0" lint -"#]).arg(cx.mcplumb()?).arg(&file);
                ("pipe", Job::new(&shell))
            }
        };
        let work = format!("Lint 100 MB from a {source}: {}", case.name);
        table.time(&work, job.exiting(case.exit_code))?;
    }
    Ok(())
}

/// The inputs that are slowest to read, against ourselves on as many bytes of plain lines.
pub fn shapes(cx: &Context, table: &mut Table) -> Result<()> {
    const TARGET: Target = Target { wall: None, cpu: Some(0.5) };
    let shapes = [
        ("multi-line.sse", "events of many lines"),
        ("compose.log", "indented JSON behind a prefix"),
        ("repr.log", "Python reprs"),
        ("listings.jsonl", "tool listings"),
        ("tiny-sessions.jsonl", "tiny sessions"),
        ("cassette.yaml", "a YAML cassette"),
        ("lock.yaml", "YAML without MCP"),
    ];
    toolchains::run(cx.tool("make-shapes").arg(&cx.scratch).arg("40"))?;
    let job = |file| lint(cx, &cx.scratch.join(file)).map(|command| Job::new(&command));
    for (file, shape) in shapes {
        let plain = ("plain JSON Lines", job("plain.jsonl")?);
        // It is an error if the only file has no message.
        let ours = job(file)?.exiting(if file == "lock.yaml" { 2 } else { 0 });
        table.race(&format!("Lint 40 MB of {shape}"), ours, plain, TARGET)?;
    }
    Ok(())
}

/// Each report format and `--fix`, on completions of which every tenth has an error.
pub fn reports(cx: &Context, table: &mut Table) -> Result<()> {
    let faulty = cx.traffic("--mix plain --seed 7 --mb 20 --fault-every 10")?;
    for format in ["text", "json", "sarif", "github", "junit"] {
        let job = Job::new(lint(cx, &faulty)?.args(["--format", format])).exiting(1);
        table.time(
            &format!("Lint 20 MB, an error in every tenth response: `--format {format}`"),
            job,
        )?;
    }
    let copy = cx.scratch.join("fixed.jsonl");
    let fix =
        Job::new(lint(cx, &copy)?.arg("--fix")).after(|| Ok(fs::copy(&faulty, &copy).map(drop)?));
    table.time("The same with `--fix`", fix)
}

fn lint(cx: &Context, path: &Path) -> Result<Command> {
    let mut command = Command::new(cx.mcplumb()?);
    command.arg("lint").arg(path);
    Ok(command)
}

fn official(cx: &Context, revision: &str, is_rich: bool) -> Result<Value> {
    let origin = Origin::File(cx.shared.join("spec/schema").join(revision).join("schema.json"));
    let proposals = Vec::from_iter(is_rich.then_some(Proposal::SEP_2293));
    Ok(Source { proposals, ..origin.into() }.document()?)
}

fn saved(cx: &Context, name: &str, value: &Value) -> Result<PathBuf> {
    let path = cx.scratch.join(name);
    fs::write(&path, format!("{value:#}\n"))?;
    Ok(path)
}

/// The program itself: its Python launcher would take longer than a small validation.
fn sourcemeta() -> Result<PathBuf> {
    let locate = "import sourcemeta_jsonschema as package; print(package.__path__[0])";
    let folder = toolchains::run(Command::new(toolchains::python("python")?).args(["-c", locate]))?;
    let platform = format!("{OS}-{ARCH}").replace("macos", "darwin").replace("aarch64", "arm64");
    Ok(Path::new(folder.trim()).join(format!("jsonschema-{platform}")))
}
