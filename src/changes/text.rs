//! The report for a terminal: the answer first, then the evidence.

use std::io::{self, Write};

use imara_diff::{Algorithm, BasicLineDiffPrinter, Diff, InternedInput, UnifiedDiffConfig};
use mcplumb_codegen::TypeDiff;
use mcplumb_diff::{Change, Verdict};

use super::words::{Run, marked, word_diff};
use super::{Report, impacts, reach, remarks, rust_sections, rust_tally};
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
                writeln!(
                    out,
                    "  {}{}",
                    safe(&change.message),
                    paint(DIM, safe(&reach(report, change)))
                )?;
            } else {
                evidence(out, change)?;
            }
        }
    }
    report.notes().try_for_each(|note| writeln!(out, "\n{}", safe(&note)))?;
    for (index, sentence) in report.conclusion().iter().enumerate() {
        writeln!(out, "{}{}", if index == 0 { "\n" } else { "" }, safe(sentence))?;
    }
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
        writeln!(out, "    {}", safe(&impact.sentence))?;
        if let Some((label, witness)) = impact.witness {
            writeln!(
                out,
                "      {} {}",
                paint(DIM, format_args!("{}:", safe(&label))),
                safe(&witness)
            )?;
        }
    }
    if let Some([old, new]) = &change.wording {
        let render = |run, words: &str| match (run, marked(run, &safe(words))) {
            (Run::Kept, words) => words,
            (Run::Removed, words) => paint(REMOVED, words).to_string(),
            (Run::Added, words) => paint(ADDED, words).to_string(),
        };
        writeln!(out, "    {}", word_diff(old, new, render))?;
    }
    for remark in remarks(change) {
        writeln!(out, "    {}", safe(&remark))?;
    }
    writeln!(out, "    {}", paint(DIM, format_args!("id: {}", safe(&change.id))))
}

fn write_source_diff(out: &mut impl Write, old: &str, new: &str) -> io::Result<()> {
    writeln!(out, "\n{}\n{}", paint(BOLD, "--- a/types.rs"), paint(BOLD, "+++ b/types.rs"))?;
    let lines = InternedInput::new(old, new);
    let mut diff = Diff::compute(Algorithm::Histogram, &lines);
    diff.postprocess_lines(&lines);
    let config = UnifiedDiffConfig::default().context_len(1).clone();
    let diff =
        diff.unified_diff(&BasicLineDiffPrinter(&lines.interner), config, &lines).to_string();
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
