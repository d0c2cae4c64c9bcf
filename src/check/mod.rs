//! Runs a check over many inputs: [`Plan`] the jobs, maybe [`fix`] them, then [`check`] them into
//! a [`Report`].

mod adopt;
mod fix;
mod job;
mod live;
mod options;
mod parallel;
mod plan;

use std::io;
use std::ops::ControlFlow;
use std::sync::{Mutex, PoisonError};

use anyhow::Result;
use mcplumb_lint::{Analysis, Finding, Tally};

pub use adopt::BaselineOptions;
pub use fix::{Fixing, fix};
pub use job::{Input, Job};
pub use options::{Options, Paths};
pub use plan::Plan;

use crate::baseline::Known;
use crate::report::Report;
use crate::terminal::progress;

/// Smaller files are checked side by side, and larger ones one at a time with all threads.
const LARGE_BYTES: u64 = 4 << 20;
/// A file with more findings than this is not held in memory while it waits for its turn.
const MAX_WAITING: usize = 128;

/// Checks every job, with an `analysis` in place of the rules if there is one, and reports in their
/// order. `keep` sees each finding that the configuration lets through, and says whether to report it.
pub fn check(
    plan: &Plan,
    analysis: Option<&dyn Analysis>,
    report: &mut Report,
    mut keep: impl FnMut(&Job, &Finding) -> bool + Send,
) -> Result<()> {
    let _progress = progress::show(plan.jobs.len());
    for (name, reason) in &plan.skipped {
        report.skip_path(name, reason);
    }
    report.heeded_gitignore = plan.heeded_gitignore;
    for (name, cause) in &plan.unreadable {
        report.failure(name, format_args!("cannot read {name}: {cause}"));
    }
    let threads = plan.threads();
    let work_ahead = |job| find_if_small(job, analysis);
    parallel::in_order(&plan.jobs, threads, work_ahead, |job, ahead| {
        let known = job.known.clone();
        let mut turn = Turn { job, report, keep: &mut keep, known, is_wrong: false };
        let tally = match ahead {
            Some((findings, tally)) => {
                findings.into_iter().try_for_each(|finding| turn.take(finding))?;
                Ok(tally)
            }
            None => turn.stream(analysis, threads)?,
        };
        progress::file_done();
        Ok(turn.end(tally)?)
    })
}

/// All that there is to say of a small file, if that is little.
fn find_if_small(job: &Job, analysis: Option<&dyn Analysis>) -> Option<(Vec<Finding>, Tally)> {
    // A pipe can be read only once, so it must wait for its turn.
    let reader = job.is_file_below(LARGE_BYTES).then(|| job.open())?.ok()?;
    let mut findings = Vec::new();
    let tally = job.check(analysis, reader, 1, |finding| {
        findings.push(finding);
        stop_if(findings.len() > MAX_WAITING)
    });
    (findings.len() <= MAX_WAITING).then_some((findings, tally.ok()?))
}

fn stop_if(is_enough: bool) -> ControlFlow<()> {
    if is_enough { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
}

/// One job's turn at the report.
struct Turn<'a, K> {
    job: &'a Job,
    report: &'a mut Report,
    keep: K,
    /// What the baseline has and the file has not shown yet.
    known: Known,
    /// Whether the file has shown a problem that it should have.
    is_wrong: bool,
}

impl<K: FnMut(&Job, &Finding) -> bool + Send> Turn<'_, K> {
    /// The outer error is the report's, and the inner one the input's.
    fn stream(
        &mut self,
        analysis: Option<&dyn Analysis>,
        threads: usize,
    ) -> Result<io::Result<Tally>> {
        let job = self.job;
        let mut written = Ok(());
        let turn = Mutex::new(self);
        let lock = || turn.lock().unwrap_or_else(PoisonError::into_inner);
        let sink = |finding| {
            written = lock().take(finding);
            stop_if(written.is_err())
        };
        let pipe = job.open_live().inspect(|_| lock().report.begin_live_input());
        let tally = match pipe {
            // A flush that fails leaves its bytes in the buffer, so a later write reports it.
            Some(pipe) => live::flushing(
                || _ = lock().report.flush(),
                || job.check(analysis, pipe?, threads, sink),
            ),
            None => job.open().and_then(|reader| job.check(analysis, reader, threads, sink)),
        };
        written?;
        Ok(tally)
    }

    fn take(&mut self, finding: Finding) -> io::Result<()> {
        if self.job.expects(&finding) {
            self.is_wrong = true;
            self.report.summary.expected += 1;
            return Ok(());
        }
        self.offer(finding)
    }

    fn offer(&mut self, mut finding: Finding) -> io::Result<()> {
        if let (Some(fix), Some(reason)) = (&mut finding.fix, self.job.unfixable.get()) {
            fix.edits = Err(reason);
        }
        if self.known.take(&finding) {
            self.report.summary.baselined += 1;
        } else if (self.keep)(self.job, &finding) {
            self.report.finding(&self.job.name, &finding)?;
        }
        Ok(())
    }

    fn end(mut self, tally: io::Result<Tally>) -> io::Result<()> {
        let name = &self.job.name;
        let tally = match tally {
            Ok(tally) => tally,
            Err(cause) => {
                self.report.file_failed(name)?;
                self.report.failure(name, format_args!("cannot read {name}: {cause}"));
                return Ok(());
            }
        };
        if tally.is_binary && self.job.is_named {
            self.report.failure(name, format_args!("cannot check {name}: it is not a text file"));
        }
        if tally.messages > 0
            && !self.is_wrong
            && let Some(complaint) = self.job.unmet_expectation()
        {
            self.offer(complaint)?;
        }
        self.report.summary.stale_baseline += self.known.total();
        self.report.file_done(name, tally)
    }
}
