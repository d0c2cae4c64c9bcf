//! Records today's findings in baselines, so that only new ones fail a run.

use std::collections::HashMap;
use std::collections::btree_map::{BTreeMap, Entry};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::{Job, Plan, check};
use crate::baseline::{Baseline, FILE_NAME, Known};
use crate::report::Report;
use crate::{files, terminal};

#[derive(Default, clap::Args)]
pub struct BaselineOptions {
    /// Record today's findings, so that later runs report only new ones
    #[arg(long, help_heading = "Baseline")]
    pub write_baseline: bool,

    /// Use this baseline in place of the nearest mcplumb-baseline.json
    #[arg(long, help_heading = "Baseline", value_name = "FILE")]
    baseline: Option<PathBuf>,

    /// Include what the baseline hides
    #[arg(long, help_heading = "Baseline", conflicts_with_all = ["baseline", "write_baseline"])]
    no_baseline: bool,
}

impl BaselineOptions {
    /// Tells each job of the plan which of its findings are known.
    pub fn apply(&self, plan: &mut Plan) -> Result<()> {
        if let Some(path) = &self.baseline {
            ensure!(path.exists(), "{} does not exist: --write-baseline makes it", path.display());
        }
        if self.no_baseline { Ok(()) } else { plan.apply_baselines(self.baseline.as_deref()) }
    }

    /// Checks the plan, and records its findings as known.
    pub fn write(&self, plan: &Plan, report: &mut Report) -> Result<()> {
        write_baselines(plan, self.baseline.as_deref(), report)
    }
}

/// Replaces the entries of the plan's files, and keeps those of all others.
fn write_baselines(plan: &Plan, chosen: Option<&Path>, report: &mut Report) -> Result<()> {
    let mut found: HashMap<PathBuf, Known> = HashMap::new();
    check(plan, None, report, |job, finding| {
        found.entry(job.location.clone()).or_default().add(finding);
        false
    })?;
    ensure!(!report.has_failures(), "no baseline was written, because it would be incomplete");
    report.summary.baselined = found.values().map(Known::total).sum();

    let working_folder = files::working_folder()?;
    let mut baselines = BTreeMap::new();
    for job in &plan.jobs {
        let path = chosen.map_or_else(|| home(job, &working_folder), Path::to_owned);
        let known = found.remove(&job.location).unwrap_or_default();
        let baseline = match baselines.entry(path) {
            Entry::Occupied(open) => open.into_mut(),
            Entry::Vacant(slot) => {
                let baseline = Baseline::open(slot.key())?;
                slot.insert(baseline)
            }
        };
        baseline.set(&job.location, known);
    }
    for (path, baseline) in &mut baselines {
        let findings = terminal::counted(baseline.save()?, "finding");
        terminal::note(format_args!("{} now holds {findings}", files::shown(path)));
    }
    Ok(())
}

/// A place where the next run will look for this job's baseline.
fn home(job: &Job, working_folder: &Path) -> PathBuf {
    let folder = &job.folder;
    let roots = [folder.config.root.as_deref(), Some(working_folder)];
    let root = roots.into_iter().flatten().find(|root| folder.path.starts_with(root));
    folder.baseline.clone().unwrap_or_else(|| root.unwrap_or(&folder.path).join(FILE_NAME))
}
