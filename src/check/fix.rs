//! Applies or previews the fixes of every job.

use std::fs::File;
use std::io::{self, BufWriter, Read};

use anyhow::{Result, bail};
use mcplumb_lint::{Analysis, Detail, Finding, Safety};
use tempfile::SpooledTempFile;

use super::{Input, Job, Plan, parallel, stop_if};
use crate::files::{self, Access, Replacement};
use crate::report::Report;
use crate::terminal::{self, progress};

const BUFFER_BYTES: usize = 64 << 10;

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
    diff: Option<SpooledTempFile>,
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
    plan.jobs.iter_mut().for_each(|job| job.only_counts = fixing.preview);

    let _progress = progress::show(plan.jobs.len());
    let threads = plan.threads();
    let threads_each = (threads / plan.jobs.len().max(1)).max(1);
    let work = |job| fix_job(job, analysis, fixing, threads_each);
    parallel::in_order(&plan.jobs, threads, work, |job, change| {
        progress::file_done();
        match change {
            Ok(Change { fixes: 0, .. }) => {}
            Ok(Change { fixes, diff }) => {
                if let Some(diff) = diff {
                    terminal::print(files::preview::header(&job.name))?;
                    terminal::print_excerpt(diff)?;
                }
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
    // A file with nothing to fix is not opened for writing. The check reports one that fails here.
    let mut has_work = false;
    let _ = job.open().and_then(|reader| {
        job.linter.analyze(analysis, reader, &job.location, threads, |finding| {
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
    if !is_utf_8(job.open()?)? {
        job.unfixable.get_or_init(|| "the file is not valid UTF-8");
        return Ok(Change::default());
    }
    let detail = if job.known.is_empty() { Detail::Edits } else { Detail::Fingerprints };
    let patch =
        job.linter.patch(analysis, || job.open(), &job.location, threads, detail, wanted)?;
    let mut change = Change { fixes: patch.len(), diff: None };
    match replacement {
        _ if patch.is_empty() => {}
        Some(replacement) => {
            if let Some(target) = &job.target {
                let errors = job.errors(threads)?;
                target.errors_before.get_or_init(|| errors);
            }
            let mut out = BufWriter::with_capacity(BUFFER_BYTES, replacement?);
            io::copy(&mut patch.apply(job.open()?)?, &mut out)?;
            out.into_inner().map_err(io::IntoInnerError::into_error)?.commit()?;
        }
        None => {
            let mask = |lines: &str| job.linter.mask(lines);
            change.diff = Some(files::preview::hunks(|| job.open(), &patch, mask)?);
        }
    }
    Ok(change)
}

fn is_utf_8(mut reader: impl Read) -> io::Result<bool> {
    let mut bytes = Vec::new();
    while reader.by_ref().take(BUFFER_BYTES as u64).read_to_end(&mut bytes)? > 0 {
        match str::from_utf8(&bytes) {
            Ok(_) => bytes.clear(),
            // The last character goes on in the next block.
            Err(error) if error.error_len().is_none() => drop(bytes.drain(..error.valid_up_to())),
            Err(_) => return Ok(false),
        }
    }
    Ok(bytes.is_empty())
}
