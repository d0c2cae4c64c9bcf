//! Compares a running server with its snapshot, and turns the changes into findings.

use std::io::Write;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result};
use codespan_reporting::files::{Files, SimpleFile};
use mcplumb_diff::{Acceptance, Change, Diff, Verdict, compare_servers};
use mcplumb_lint::{Cause, Finding, Linter, Rule};
use mcplumb_listing::Listing;
use mcplumb_scan::json::Document;
use mcplumb_schema::{Origin, git};

use super::snapshot;
use crate::rules::{BREAKING_CHANGE, CHANGE_TO_REVIEW, STALE_SNAPSHOT};
use crate::{changes, files, terminal};

pub struct Comparison {
    /// The snapshot's name in reports.
    pub file: String,
    pub diff: Diff,
    /// What differs from the snapshot file, if anything does.
    pub differences: Option<String>,
    is_against_commit: bool,
    /// The texts of the snapshot file, and of the server as a snapshot.
    texts: [String; 2],
}

impl Comparison {
    /// The diff starts from the snapshot of the commit `against` if that is given, and has one.
    pub fn new(
        path: &Path,
        live: &Listing,
        against: Option<&str>,
        accepted: &[Acceptance],
    ) -> Result<Self> {
        let (file, stored) = (files::shown(path), snapshot::read(path)?);
        let committed = against.map(|commit| committed(path, commit)).transpose()?.flatten();
        let (label, old) = committed.as_ref().map_or((&file, &stored), |(label, old)| (label, old));
        let mut diff = compare_servers([label, "the running server"], [old, live]);
        diff.accept(accepted);
        Ok(Self {
            differences: snapshot::differences(&stored, live),
            is_against_commit: committed.is_some(),
            texts: [files::read_text(path)?, live.to_snapshot()],
            file,
            diff,
        })
    }

    /// The report of `mcplumb diff`, unless nothing changed.
    pub fn print(&self) -> std::io::Result<()> {
        if self.diff.changes.is_empty() {
            return Ok(());
        }
        let mut out = terminal::stdout();
        changes::text::write(&mut out, &changes::Report::new(&self.diff, None))?;
        writeln!(out)?;
        out.flush()
    }

    /// A finding for each change that needs attention, on its line of the snapshot file.
    pub fn changes(&self, linter: &Linter) -> Vec<Finding> {
        let [stored, live] = self.texts.each_ref().map(|text| Document::parse(text.as_str()).ok());
        let lines = SimpleFile::new("", &self.texts[0]);
        let position = |change: &Change| {
            let (stored, live) = (stored.as_ref()?.root(), live.as_ref().map(Document::root));
            lines.location((), changes::position::offset(change, live, stored, true)?).ok()
        };
        let to_finding = |change: &Change| {
            let (rule, help) = match change.verdict {
                Verdict::Breaking | Verdict::Undecided if self.is_against_commit => {
                    let id = &change.id;
                    (&BREAKING_CHANGE, format!("undo it, or add `{id}` to [[diff.accept]]"))
                }
                Verdict::Breaking | Verdict::Undecided => {
                    (&BREAKING_CHANGE, "undo it, or run `mcplumb snapshot`".to_owned())
                }
                Verdict::Review => (&CHANGE_TO_REVIEW, String::new()),
                Verdict::Accepted | Verdict::Compatible => return None,
            };
            let mut finding = finding(linter, rule, change.message.clone(), help)?;
            if let Some(at) = position(change) {
                (finding.line, finding.column) = (at.line_number as u64, at.column_number as u32);
                finding.end_column = finding.column + 1;
            }
            let evidence = changes::evidence(change).join("; ");
            let message = if evidence.is_empty() { change.message.clone() } else { evidence };
            finding.cause = Some(Cause { id: change.id.clone(), message });
            finding.pointer = change.pointer.clone();
            Some(finding)
        };
        self.diff.changes.iter().filter_map(to_finding).collect()
    }

    pub fn staleness(&self, linter: &Linter) -> Option<Finding> {
        let message = format!("the snapshot is out of date: {}", self.differences.as_ref()?);
        let help = "if that is intended, run `mcplumb snapshot` and commit the file";
        finding(linter, &STALE_SNAPSHOT, message, help.to_owned())
    }
}

/// There is none if the rule is off.
fn finding(linter: &Linter, rule: &'static Rule, message: String, help: String) -> Option<Finding> {
    Some(Finding::on_line(rule, linter.severity(rule)?, 1, message, help))
}

/// The snapshot at the absolute `path` as a commit has it, with its name as `GITREF:path`.
fn committed(path: &Path, commit: &str) -> Result<Option<(String, Listing)>> {
    let folder = files::working_folder()?;
    let shared = folder.components().zip(path.components()).take_while(|(a, b)| a == b).count();
    let up = folder.components().skip(shared).map(|_| Component::ParentDir);
    let relative: PathBuf = up.chain(path.components().skip(shared)).collect();
    let origin =
        Origin::Git { reference: commit.to_owned(), path: format!("./{}", files::name(&relative)) };
    let name = origin.to_string();
    if git::blob(&name).is_err() {
        // Before the first commit, even `HEAD` does not exist.
        if commit != "HEAD" {
            git::tree(commit, |_| false)
                .with_context(|| format!("cannot read the commit {commit}"))?;
        }
        terminal::warning(format_args!("{name} does not exist, so the current snapshot is used"));
        return Ok(None);
    }
    let listing = mcplumb_listing::read(&origin.into())?;
    let listing = listing.with_context(|| format!("{name} is not a snapshot"))?;
    Ok(Some((name, listing)))
}
