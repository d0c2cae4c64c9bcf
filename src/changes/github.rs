//! The report as annotations on the new schema's file, and a job summary.

use std::io::Write;

use codespan_reporting::files::{Files, SimpleFile};
use mcplumb_codegen::TypeDiff;
use mcplumb_diff::{Change, Verdict};
use mcplumb_scan::json::Document;
use mcplumb_schema::Origin;

use super::position::offset;
use super::{Report, evidence};
use crate::files;
use crate::github::{self, Annotation};
use crate::terminal::safe;

pub fn write(out: &mut impl Write, report: &Report, origins: [&Origin; 2]) -> anyhow::Result<()> {
    let file = match origins[1] {
        Origin::Embedded(_) => None,
        Origin::File(path) => Some(files::name(path)),
        Origin::Git { path, .. } => Some(path.clone()),
    };
    let file = file.as_deref();
    // A recording or a folder is not one JSON document, so its annotations have no line.
    let [old, new] = origins.map(|origin| Document::parse(origin.text().ok()??).ok());
    let lines = SimpleFile::new("", new.as_ref().map_or("", Document::text));
    let position = |change: &Change| {
        let (old, new) = (old.as_ref().map(Document::root), new.as_ref()?.root());
        let found = lines.location((), offset(change, old, new, report.is_of_servers())?).ok()?;
        Some((found.line_number as u64, found.column_number as u64))
    };
    for change in &report.wire.changes {
        let annotation = Annotation {
            level: match change.verdict {
                Verdict::Breaking | Verdict::Undecided => "error",
                Verdict::Review | Verdict::Accepted => "warning",
                Verdict::Compatible => "notice",
            },
            title: &change.id,
            file,
            position: position(change),
            message: &message(change),
        };
        writeln!(out, "{annotation}")?;
    }
    for change in report.rust.iter().flat_map(TypeDiff::breaking) {
        let (title, message) = ("Rust code may stop compiling", &change.to_string());
        // A Rust type need not be a definition, so it has no line of its own.
        writeln!(out, "{}", Annotation { level: "warning", title, file, position: None, message })?;
    }
    github::append_job_summary(|page| super::markdown::write(page, report));
    writeln!(out, "{}: {}", report.headline(), report.tally())?;
    Ok(report.conclusion().iter().try_for_each(|it| writeln!(out, "{}", safe(it)))?)
}

fn message(change: &Change) -> String {
    [vec![change.message.clone()], evidence(change)].concat().join("\n")
}
