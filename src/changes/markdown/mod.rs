//! The report as a pull request comment: a table first, and the details folded below it.

mod descriptions;
mod methods;
mod overview;

use std::io::{self, Write};

use mcplumb_diff::{Change, Kind, Verdict};

use super::{Report, impacts, places, reach, remarks, rust_sections, rust_tally};
use crate::markdown::{code, html, inline};
use crate::terminal::counted;

pub fn write(out: &mut impl Write, report: &Report) -> io::Result<()> {
    let wire = report.wire;
    writeln!(out, "## {}\n", report.headline())?;
    writeln!(out, "{} → {}: {}.", code(&wire.old), code(&wire.new), report.tally())?;
    if !report.is_of_servers() {
        overview::write(out, &wire.changes)?;
    }
    for (heading, changes) in report.sections() {
        writeln!(out, "\n### {heading}\n")?;
        if changes[0].verdict == Verdict::Compatible {
            fold(out, &counted(changes.len(), "change"), |out| compatible(out, report, changes))?;
        } else {
            for change in changes {
                fold(out, &change.message, |out| evidence(out, change))?;
            }
        }
    }
    new_methods(out, report)?;
    if !wire.descriptions.is_empty() && !report.is_of_servers() {
        writeln!(out, "\n### Changed descriptions\n")?;
        fold(out, &counted(wire.descriptions.len(), "description"), |out| {
            descriptions::write(out, &wire.descriptions)?;
            writeln!(out)
        })?;
    }
    report
        .notes()
        .chain(report.conclusion())
        .try_for_each(|note| writeln!(out, "\n{}.", inline(&note)))?;
    let Some(rust) = &report.rust else { return Ok(()) };
    writeln!(out, "\n## {}\n", rust_tally(rust))?;
    for (heading, changes) in rust_sections(rust) {
        fold(out, &format!("{heading} ({})", changes.len()), |out| {
            changes.iter().try_for_each(|it| writeln!(out, "- {}", inline(&it.to_string())))?;
            writeln!(out)
        })?;
    }
    Ok(())
}

/// A section that opens on a click. `body` must end with a blank line.
fn fold<W: Write>(
    out: &mut W,
    summary: &str,
    body: impl FnOnce(&mut W) -> io::Result<()>,
) -> io::Result<()> {
    writeln!(out, "<details><summary>{}</summary>\n", html(summary))?;
    body(out)?;
    writeln!(out, "</details>")
}

fn evidence(out: &mut impl Write, change: &Change) -> io::Result<()> {
    for impact in impacts(change) {
        writeln!(out, "- {}", inline(&impact.sentence))?;
        if let Some((label, witness)) = impact.witness {
            writeln!(out, "  - {}: {}", inline(&label), code(&witness))?;
        }
    }
    if let Some([old, new]) = &change.wording {
        writeln!(out, "- {}", descriptions::word_diff(old, new))?;
    }
    for remark in remarks(change) {
        writeln!(out, "- {}", inline(&remark))?;
    }
    writeln!(out, "- id: {}\n", code(&change.id))
}

fn compatible(out: &mut impl Write, report: &Report, changes: &[Change]) -> io::Result<()> {
    for change in changes {
        writeln!(out, "- {}{}", inline(&change.message), inline(&reach(report, change)))?;
        places(change).iter().try_for_each(|places| writeln!(out, "  - {}", inline(places)))?;
    }
    writeln!(out)
}

fn new_methods(out: &mut impl Write, report: &Report) -> io::Result<()> {
    let Some(schemas @ [_, new]) = report.schemas else { return Ok(()) };
    let added = report.wire.changes.iter().filter(|change| change.kind == Kind::MethodAdded);
    let added = added.flat_map(|change| &change.methods).filter_map(|name| new.method(name));
    let mut describer = methods::Describer::new(schemas);
    for (index, method) in added.enumerate() {
        if index == 0 {
            writeln!(out, "\n### New methods\n")?;
        }
        fold(out, &methods::title(method), |out| describer.write(out, method))?;
    }
    Ok(())
}
