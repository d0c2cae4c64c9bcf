//! Applies or previews the fixes of every job.

use std::fs::File;
use std::io::Read;

use anyhow::{Result, bail};
use mcplumb_lint::{Analysis, Finding, Safety};

use super::{Input, Job, Plan, parallel, stop_if};
use crate::files::{self, Access, Replacement};
use crate::report::Report;
use crate::terminal::{self, progress};

#[derive(Clone, Copy)]
pub struct Fixing {
    /// Print a diff, and write nothing.
    pub preview: bool,
    /// Apply the fixes that lose data too.
    pub allow_unsafe: bool,
}

#[derive(Default)]
struct Change {
    fixes: usize,
    diff: String,
}

/// Counts the fixes in the report's summary. A later [`check`](super::check) says what remains.
pub fn fix(
    plan: &mut Plan,
    analysis: Option<&dyn Analysis>,
    fixing: Fixing,
    report: &mut Report,
) -> Result<()> {
    let is_stream = |job: &&Job| match job.input {
        Input::File => job.path.metadata().is_ok_and(|it| !it.is_file()),
        _ => !fixing.preview,
    };
    if let Some(stream) = plan.jobs.iter().find(is_stream) {
        bail!("cannot fix {}: save it to a file first", stream.name);
    }
    plan.keep_stdin()?;

    let _progress = progress::show(plan.jobs.len());
    let threads = plan.threads();
    let threads_each = (threads / plan.jobs.len().max(1)).max(1);
    let work = |job| fix_job(job, analysis, fixing, threads_each);
    parallel::in_order(&plan.jobs, threads, work, |job, change| {
        progress::file_done();
        match change {
            Ok(Change { fixes: 0, .. }) => {}
            Ok(Change { fixes, diff }) => {
                terminal::print(diff)?;
                report.summary.fixed += fixes as u64;
            }
            Err(cause) => {
                job.unfixable.get_or_init(|| "the file could not be written");
                report.failure(&job.name, format_args!("cannot fix {}: {cause:#}", job.name));
            }
        }
        Ok(())
    })
}

fn fix_job(
    job: &Job,
    analysis: Option<&dyn Analysis>,
    fixing: Fixing,
    threads: usize,
) -> Result<Change> {
    let wanted = |finding: &Finding| {
        let is_allowed = |safety| fixing.allow_unsafe || safety == Safety::Safe;
        finding.fix.as_ref().is_some_and(|fix| fix.edits.is_ok() && is_allowed(fix.safety))
            && !job.expects(finding)
            && !job.known.has(finding)
    };
    // Only a file with something to fix is read into memory. The check reports one that fails here.
    let mut has_work = false;
    let _ = job.open().and_then(|reader| {
        job.check(analysis, reader, threads, |finding| {
            has_work |= wanted(&finding);
            stop_if(has_work)
        })
    });
    if !has_work {
        return Ok(Change::default());
    }

    // Two names of one file may be in the hands of two threads.
    let _turn = (cfg!(unix) && !fixing.preview)
        .then(|| File::open(&job.path).ok().filter(|file| file.lock().is_ok()));
    let replacement = (!fixing.preview).then(|| Replacement::begin(&job.path, Access::Unchanged));
    let mut bytes = Vec::new();
    job.open()?.read_to_end(&mut bytes)?;
    let Ok(text) = String::from_utf8(bytes) else {
        job.unfixable.get_or_init(|| "the file is not valid UTF-8");
        return Ok(Change::default());
    };
    let fixed = job.linter.fix(analysis, &text, &job.location, wanted);
    let mut change = Change { fixes: fixed.fixes, diff: String::new() };
    if fixed.text == text {
        change.fixes = 0;
    } else if let Some(replacement) = replacement {
        replacement?.finish(fixed.text.as_bytes())?;
    } else {
        let mask = |line: &str| job.linter.mask(line);
        change.diff = files::preview::unified(&job.name, &text, &fixed.text, mask);
    }
    Ok(change)
}
