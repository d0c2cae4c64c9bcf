//! The report as annotations on the new schema's file, and a job summary.

use std::io::Write;

use codespan_reporting::files::{Files, SimpleFile};
use mcplumb_codegen::TypeDiff;
use mcplumb_diff::{Change, Verdict};
use mcplumb_scan::json::Document;
use mcplumb_schema::Origin;

use super::{Report, impacts, remarks, shown};
use crate::files;
use crate::github::{self, Annotation};

pub fn write(out: &mut impl Write, report: &Report, new: &Origin) -> anyhow::Result<()> {
    let file = match new {
        Origin::Embedded(_) => None,
        Origin::File(path) => Some(files::name(path)),
        Origin::Git { path, .. } => Some(path.clone()),
    };
    let file = file.as_deref();
    let document = new.text()?.map(Document::parse).transpose()?;
    let lines = SimpleFile::new("", document.as_ref().map_or("", Document::text));
    let position = |pointer: &str| {
        // What a proposal adds is not in the file, so the nearest thing that is stands for it.
        let root = document.as_ref()?.root();
        let mut outward = std::iter::successors(Some(pointer), |it| Some(it.rsplit_once('/')?.0));
        let start = outward.find_map(|pointer| root.at(pointer))?.span().start;
        let found = lines.location((), start).ok()?;
        Some((found.line_number as u64, found.column_number as u64))
    };
    for change in &report.wire.changes {
        let annotation = Annotation {
            level: match change.verdict {
                Verdict::Breaking | Verdict::Undecided => "error",
                Verdict::Accepted => "warning",
                Verdict::Compatible => "notice",
            },
            title: &change.id,
            file,
            position: position(&change.pointer),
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
    Ok(writeln!(out, "{}: {}", report.headline(), report.tally())?)
}

fn message(change: &Change) -> String {
    let mut lines = vec![change.message.clone()];
    for impact in impacts(change) {
        let witness =
            format!("rejected {}: {}", impact.proof.type_name, shown(&impact.proof.witness));
        lines.extend([impact.sentence, witness]);
    }
    lines.extend(remarks(change));
    lines.join("\n")
}
