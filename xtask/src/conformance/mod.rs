//! The checks that need the reference material or another toolchain.

pub mod bounds;
pub mod contracts;
mod diff;
mod distribution;
mod lint;
mod migrate;
mod probe_cases;
mod safety;
mod schemas;
mod servers;
mod tokens;
mod types;

use std::iter::from_fn;
use std::sync::Mutex;
use std::thread;
use std::time::Instant;

use anyhow::{Result, ensure};

use crate::context::{Context, Selection};
use crate::toolchains;

type Part = fn(&Context) -> Result<()>;

/// The longest comes first, so that the others run beside it.
#[rustfmt::skip]
const PARTS: &[(&str, Part)] = &[
    ("types", types::run),
    ("schemas", schemas::run),
    ("lint", lint::run),
    ("safety", safety::run),
    ("bounds", bounds::run),
    ("workflows", distribution::workflows::run),
    ("pre-commit", distribution::pre_commit::run),
    ("installs", distribution::installs::run),
    ("npm", distribution::npm::run),
    ("diff", diff::run),
    ("contracts", contracts::run),
    ("migrate", migrate::run),
    ("probe-cases", probe_cases::run),
    ("servers", servers::run),
    ("tokens", tokens::run),
];

/// The parts that have nothing to check without the reference material. The others ask
/// [`Context::has_shared`] before each step that needs it.
const NEED_SHARED: &[&str] = &["bounds", "contracts", "migrate", "probe-cases", "safety", "tokens"];

/// Most steps keep only one core busy.
const PARTS_AT_ONCE: usize = 2;

/// Runs every chosen part, even after one has failed.
pub fn run(selection: &Selection) -> Result<()> {
    match &selection.choose(PARTS)?[..] {
        [(name, part)] => run_here(selection, name, *part),
        parts => run_side_by_side(selection, &Vec::from_iter(parts.iter().map(|(name, _)| *name))),
    }
}

fn run_here(selection: &Selection, name: &str, part: Part) -> Result<()> {
    let cx = selection.context_or_partial("conformance", name)?;
    if !NEED_SHARED.contains(&name) || cx.has_shared("the whole part") {
        part(&cx)?;
    }
    for check in cx.into_left_out() {
        println!("Left out of {name}, because there is no ../shared: {check}");
    }
    Ok(())
}

/// Each part gets a process, which keeps its output together and its memory out of the others'
/// measurements.
fn run_side_by_side(selection: &Selection, names: &[&str]) -> Result<()> {
    // This fetches and builds once what all parts need.
    let binary = selection.context_or_partial("conformance", "setup")?.mcplumb()?;
    let queue = Mutex::new(names.iter().copied());
    let next = || queue.lock().expect("nothing panics under this lock").next();
    let fails = |name: &&str| {
        let start = Instant::now();
        let outcome = selection.command("conformance", name, binary);
        let (printed, has_failed) = match outcome.and_then(|mut it| toolchains::output(&mut it)) {
            Ok(output) => ([output.stdout, output.stderr].concat(), !output.status.success()),
            Err(error) => (format!("{error:#}\n").into_bytes(), true),
        };
        let (printed, seconds) = (String::from_utf8_lossy(&printed), start.elapsed().as_secs_f64());
        let verdict = if has_failed { "FAILED" } else { "ok" };
        println!("== {name}\n{printed}{verdict}: {name} ({seconds:.1} s)");
        has_failed
    };
    let failed: Vec<_> = thread::scope(|scope| {
        let work = || Vec::from_iter(from_fn(next).filter(fails));
        let workers = [(); PARTS_AT_ONCE].map(|()| scope.spawn(work));
        workers.into_iter().flat_map(|it| it.join().expect("a worker does not panic")).collect()
    });
    println!("{} passed, {} failed", names.len() - failed.len(), failed.len());
    ensure!(failed.is_empty(), "repeat with `cargo xtask conformance {}`", failed.join(" "));
    Ok(())
}
