//! The report for a terminal: the answer first, then the evidence.

use std::io::{self, Write};

use mcplumb_codegen::TypeDiff;
use mcplumb_diff::{Change, Verdict};

use super::{Report, impacts, reach, remarks, rust_sections, rust_tally, shown};
use crate::terminal::{ACCENT, ADDED, BOLD, DIM, ERROR, REMOVED, paint, safe};

pub fn write(out: &mut impl Write, report: &Report) -> io::Result<()> {
    let wire = report.wire;
    let style = if wire.passes() { ADDED.bold() } else { ERROR };
    writeln!(out, "{}", paint(style, report.headline()))?;
    writeln!(out, "{} → {}: {}", safe(&wire.old), safe(&wire.new), report.tally())?;
    for (heading, changes) in report.sections() {
        writeln!(out, "\n{}", paint(BOLD.underline(), heading))?;
        for change in changes {
            if change.verdict == Verdict::Compatible {
                let reach = format!("({})", safe(&reach(change)));
                writeln!(out, "  {} {}", safe(&change.message), paint(DIM, reach))?;
            } else {
                evidence(out, change)?;
            }
        }
    }
    report.notes().try_for_each(|note| writeln!(out, "\n{}", safe(&note)))?;
    report.rust.iter().try_for_each(|rust| rust_types(out, rust))
}

fn rust_types(out: &mut impl Write, rust: &TypeDiff) -> io::Result<()> {
    writeln!(out, "\n{}", paint(BOLD, rust_tally(rust)))?;
    for (heading, changes) in rust_sections(rust) {
        writeln!(out, "\n{}", paint(BOLD.underline(), heading))?;
        changes.iter().try_for_each(|change| writeln!(out, "  {}", safe(&change.to_string())))?;
    }
    if rust.old_source != rust.new_source {
        write_source_diff(out, &rust.old_source, &rust.new_source)?;
    }
    Ok(())
}

fn evidence(out: &mut impl Write, change: &Change) -> io::Result<()> {
    writeln!(out, "\n  {}", paint(BOLD, safe(&change.message)))?;
    for impact in impacts(change) {
        let (name, witness) = (safe(&impact.proof.type_name), shown(&impact.proof.witness));
        writeln!(out, "    {}", safe(&impact.sentence))?;
        writeln!(out, "      {} {}", paint(DIM, format_args!("rejected {name}:")), safe(&witness))?;
    }
    for remark in remarks(change) {
        writeln!(out, "    {}", safe(&remark))?;
    }
    writeln!(out, "    {}", paint(DIM, format_args!("id: {}", safe(&change.id))))
}

fn write_source_diff(out: &mut impl Write, old: &str, new: &str) -> io::Result<()> {
    writeln!(out, "\n{}\n{}", paint(BOLD, "--- a/types.rs"), paint(BOLD, "+++ b/types.rs"))?;
    let diff = similar::udiff::unified_diff(Default::default(), old, new, 1, None);
    diff.lines().try_for_each(|line| {
        let style = match line.chars().next() {
            Some('@') => ACCENT,
            Some('-') => REMOVED,
            Some('+') => ADDED,
            _ => anstyle::Style::new(),
        };
        writeln!(out, "{}", paint(style, safe(line)))
    })
}
