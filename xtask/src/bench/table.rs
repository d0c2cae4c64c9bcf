//! Runs the contestants of each row in turn, and prints the row as soon as it is known.

use std::fmt;
use std::path::Path;
use std::process::{Command, Stdio};
use std::rc::Rc;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

use super::builds::Builds;
use crate::measure::{Cost, measure};

/// A row gets rounds until its time is up, within these counts. One more, first, warms the caches.
const FEWEST_ROUNDS: usize = 5;
const MOST_ROUNDS: usize = 101;
const TIME_PER_ROW: Duration = Duration::from_secs(2);
/// Two builds differ by a few percent, which takes more rounds to tell from noise.
const TIME_PER_COMPARISON: Duration = Duration::from_secs(10);

/// A command to time. Its standard output is discarded.
pub struct Job<'a> {
    command: Command,
    exit_code: i32,
    prepare: Rc<dyn Fn() -> Result<()> + 'a>,
}

impl<'a> Job<'a> {
    /// Takes the program, arguments and folder of `command`, which must exit with 0.
    pub fn new(command: &Command) -> Self {
        let mut own = Command::new(command.get_program());
        own.args(command.get_args()).current_dir(command.get_current_dir().unwrap_or(".".as_ref()));
        Self { command: own, exit_code: 0, prepare: Rc::new(|| Ok(())) }
    }

    pub fn exiting(self, exit_code: i32) -> Self {
        Self { exit_code, ..self }
    }

    /// Calls `prepare`, untimed, before each run.
    pub fn after(self, prepare: impl Fn() -> Result<()> + 'a) -> Self {
        Self { prepare: Rc::new(prepare), ..self }
    }

    /// The same job, with `to` wherever the command names the binary `from`.
    fn replacing(&self, from: &Path, to: &Path) -> Self {
        let replaced = |word| if word == from { to.as_os_str() } else { word };
        let mut command = Command::new(replaced(self.command.get_program()));
        command.args(self.command.get_args().map(replaced));
        command.current_dir(self.command.get_current_dir().unwrap_or(".".as_ref()));
        Self { command, exit_code: self.exit_code, prepare: self.prepare.clone() }
    }

    /// A run that ends otherwise than expected did other work, so its time means nothing.
    fn run(&self) -> Result<Cost> {
        (self.prepare)()?;
        let cost = measure(&self.command, Stdio::null())?;
        let Self { command, exit_code, .. } = self;
        ensure!(
            cost.exit_code == Some(*exit_code),
            "{command:?} should exit with {exit_code}, and gave {:?}\n{}",
            cost.exit_code,
            cost.stderr
        );
        Ok(cost)
    }
}

/// How many times as fast as the peer we must be.
#[derive(Clone, Copy)]
pub struct Target {
    pub wall: Option<f64>,
    pub cpu: Option<f64>,
}

impl Target {
    pub const fn wall(ratio: f64) -> Self {
        Self { wall: Some(ratio), cpu: None }
    }
}

pub struct Table {
    met: usize,
    missed: usize,
    /// With these, an earlier build takes the place of every peer.
    builds: Option<Builds>,
}

impl Table {
    pub(super) fn start(builds: Option<Builds>) -> Self {
        println!("| Work | mcplumb | Peer | Speed against the peer | Target |");
        println!("| --- | --- | --- | --- | --- |");
        Self { met: 0, missed: 0, builds }
    }

    pub fn builds(&self) -> Option<&Builds> {
        self.builds.as_ref()
    }

    /// A row for work that has no peer.
    pub fn time(&mut self, work: &str, ours: Job) -> Result<()> {
        if let Some(builds) = self.builds.clone() {
            return self.compare(work, &ours, &builds);
        }
        let [ours] = medians([ours], TIME_PER_ROW)?;
        self.row(work, &ours.to_string(), "", &[]);
        Ok(())
    }

    pub fn race(&mut self, work: &str, ours: Job, peer: (&str, Job), target: Target) -> Result<()> {
        match self.builds.clone() {
            Some(builds) => self.compare(work, &ours, &builds),
            None => self.run_both(work, ours, peer, target),
        }
    }

    fn compare(&mut self, work: &str, job: &Job, builds: &Builds) -> Result<()> {
        let [ours, earlier] =
            [&builds.ours, &builds.earlier].map(|it| job.replacing(&builds.named, it));
        if earlier.run().is_err() {
            let [ours] = medians([ours], TIME_PER_ROW)?;
            self.row(work, &ours.to_string(), &format!("{}: cannot do this", Builds::PEER), &[]);
            return Ok(());
        }
        self.run_both(work, ours, (Builds::PEER, earlier), Target::wall(Builds::TARGET))
    }

    fn run_both(
        &mut self,
        work: &str,
        ours: Job,
        (name, peer): (&str, Job),
        target: Target,
    ) -> Result<()> {
        let time = if self.builds.is_some() { TIME_PER_COMPARISON } else { TIME_PER_ROW };
        let [ours, peer] = medians([ours, peer], time)?;
        let ratios = [
            ("wall", peer.wall / ours.wall, target.wall),
            ("CPU", peer.cpu / ours.cpu, target.cpu),
        ];
        self.row(work, &ours.to_string(), &format!("{name}: {peer}"), &ratios);
        Ok(())
    }

    /// A row that the caller measured. A ratio has a label, a value and perhaps a target.
    pub fn row(&mut self, work: &str, ours: &str, peer: &str, ratios: &[(&str, f64, Option<f64>)]) {
        let mut speeds = Vec::new();
        let mut targets = Vec::new();
        for &(label, ratio, target) in ratios {
            speeds.push(format!("{ratio:.2}x {label}"));
            let Some(target) = target else { continue };
            let (count, verdict) = if ratio >= target {
                (&mut self.met, "met")
            } else {
                (&mut self.missed, "**missed**")
            };
            *count += 1;
            targets.push(format!("{target}x {label}: {verdict}"));
        }
        println!("| {work} | {ours} | {peer} | {} | {} |", speeds.join(", "), targets.join(", "));
    }

    pub(super) fn finish(self) {
        println!("\nTimes are medians: wall, then CPU. Memory is the highest peak.");
        println!("{} targets met, {} missed.", self.met, self.missed);
    }
}

struct Summary {
    wall: f64,
    cpu: f64,
    memory: f64,
    /// What `memory` reads for a program that does nothing.
    floor: f64,
}

/// The jobs take turns, so that a change in the machine's load falls on all alike.
fn medians<const N: usize>(jobs: [Job; N], time: Duration) -> Result<[Summary; N]> {
    jobs.iter().try_for_each(|job| job.run().map(drop))?;
    let floor = Job::new(&Command::new("true")).run()?.memory;
    let mut costs = [(); N].map(|()| Vec::new());
    let start = Instant::now();
    let wanted = |round: &usize| *round < FEWEST_ROUNDS || start.elapsed() < time;
    for _ in (0..MOST_ROUNDS).take_while(wanted) {
        for (job, costs) in jobs.iter().zip(&mut costs) {
            costs.push(job.run()?);
        }
    }
    Ok(costs.map(|costs| Summary {
        wall: median(costs.iter().map(|cost| cost.wall)),
        cpu: median(costs.iter().map(|cost| cost.cpu)),
        memory: costs.iter().map(|cost| cost.memory).fold(0.0, f64::max),
        floor,
    }))
}

/// Panics if there are no samples.
pub fn median(samples: impl IntoIterator<Item = f64>) -> f64 {
    let mut samples: Vec<_> = samples.into_iter().collect();
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (wall, cpu) = (self.wall * 1e3, self.cpu * 1e3);
        let decimals = usize::from(wall < 100.0);
        let bound = if self.memory < self.floor + 1.0 { "≤ " } else { "" };
        write!(f, "{wall:.decimals$} ms, {cpu:.decimals$} ms, {bound}{:.0} MB", self.memory)
    }
}
