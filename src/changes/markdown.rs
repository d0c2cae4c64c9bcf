//! The report as a pull request comment, or the draft of a changelog.

use std::io::{self, Write};

use mcplumb_diff::{Change, Verdict};

use super::{Report, impacts, places, reach, remarks, rust_sections, rust_tally, shown};
use crate::terminal::safe;

pub fn write(out: &mut impl Write, report: &Report) -> io::Result<()> {
    let wire = report.wire;
    writeln!(out, "## {}\n", report.headline())?;
    writeln!(out, "{} → {}: {}.", code(&wire.old), code(&wire.new), report.tally())?;
    for (heading, changes) in report.sections() {
        writeln!(out, "\n### {heading}\n")?;
        for change in changes {
            if change.verdict == Verdict::Compatible {
                writeln!(out, "- {} ({})", inline(&change.message), inline(&reach(change)))?;
                places(change)
                    .iter()
                    .try_for_each(|places| writeln!(out, "  - {}", inline(places)))?;
            } else {
                writeln!(out, "- {}", inline(&change.message))?;
                evidence(out, change)?;
            }
        }
    }
    report.notes().try_for_each(|note| writeln!(out, "\n{}.", inline(&note)))?;
    let Some(rust) = &report.rust else { return Ok(()) };
    writeln!(out, "\n## {}", rust_tally(rust))?;
    for (heading, changes) in rust_sections(rust) {
        writeln!(out, "\n### {heading}\n")?;
        changes.iter().try_for_each(|change| writeln!(out, "- {}", inline(&change.to_string())))?;
    }
    Ok(())
}

fn evidence(out: &mut impl Write, change: &Change) -> io::Result<()> {
    for impact in impacts(change) {
        writeln!(out, "  - {}", inline(&impact.sentence))?;
        let (name, witness) = (code(&impact.proof.type_name), code(&shown(&impact.proof.witness)));
        writeln!(out, "    - rejected {name}: {witness}")?;
    }
    for remark in remarks(change) {
        writeln!(out, "  - {}", inline(&remark))?;
    }
    writeln!(out, "  - id: {}", code(&change.id))
}

/// A code span that nothing in `text` can end.
fn code(text: &str) -> String {
    let longest = text.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest + 1);
    let padding = if longest > 0 || text.is_empty() { " " } else { "" };
    format!("{fence}{padding}{}{padding}{fence}", safe(text))
}

/// A sentence whose backticks mark code. Nothing else in it is markup.
fn inline(sentence: &str) -> String {
    let mut written = String::new();
    for (index, part) in sentence.split('`').enumerate() {
        // GitHub finds mentions and links even in escaped prose, but not in code.
        if index % 2 == 1 || part.contains(['@', '#', '/']) {
            written.push_str(if written.ends_with('`') { " " } else { "" });
            written.push_str(&code(part));
            continue;
        }
        for character in safe(part).chars() {
            written.extend("\\*_[]<>&~$|".contains(character).then_some('\\'));
            written.push(character);
        }
    }
    written
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_cannot_become_markup() {
        assert_eq!(inline("`a`<b>*c*`d\n# e`"), r"`a`\<b\>\*c\*`d\n# e`");
        assert_eq!(inline("`a`@team`b`"), "`a` `@team` `b`");
        assert_eq!(code("a``b"), "``` a``b ```");
    }
}
