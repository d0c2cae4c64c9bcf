//! Says, type by type, how a runner departs from the schema.

use anyhow::{Result, ensure};
use mcplumb_vectors::{Answer, Drift, Vector};

use super::Suite;
use crate::Outcome;
use crate::terminal::{self, BOLD, DIM, ERROR, WARNING, counted, paint, safe};

/// How many vectors are shown for each type and kind of drift, without `--show-all`.
const SHOWN: usize = 3;
const LONGEST_DETAIL: usize = 160;

const KINDS: [&str; 4] = ["rejects", "loses", "adds", "accepts"];

pub fn print(suites: &[Suite], answers: Vec<Option<Answer>>, show_all: bool) -> Result<Outcome> {
    let mut answers = answers.into_iter();
    let (mut checked, mut totals, mut skipped) = (0, [0; KINDS.len()], Vec::new());
    for (name, vectors) in suites {
        let answered =
            vectors.iter().zip(&mut answers).filter_map(|(it, answer)| Some((it, answer?)));
        let answered: Vec<_> = answered.collect();
        checked += answered.len();
        skipped.extend(answered.is_empty().then_some(*name));
        let mut groups: [Vec<String>; KINDS.len()] = Default::default();
        for (vector, answer) in answered {
            if let Some((kind, text)) = vector.drift(answer).map(|drift| describe(vector, drift)) {
                groups[kind].push(text);
                totals[kind] += 1;
            }
        }
        if groups.iter().any(|group| !group.is_empty()) {
            print_type(name, &groups, if show_all { usize::MAX } else { SHOWN })?;
        }
    }
    ensure!(checked > 0, "the runner skipped every type, so nothing was checked");
    if !skipped.is_empty() {
        let (count, names) = (counted(skipped.len(), "type"), skipped.join(", "));
        terminal::print(format_args!("The runner skipped {count}: {}\n\n", safe(&names)))?;
    }
    let [rejected, lost, added, accepted] = totals;
    let is_faulty = totals.iter().any(|count| *count > 0);
    let verdict = match is_faulty {
        true => format!(
            "{rejected} wrongly rejected, {lost} with data lost, {added} with keys added, {accepted} wrongly accepted"
        ),
        false => "the runner follows the schema".to_owned(),
    };
    let (vectors, types) =
        (counted(checked, "vector"), counted(suites.len() - skipped.len(), "type"));
    terminal::print(format_args!("Checked {vectors} for {types}: {verdict}.\n"))?;
    Ok(Outcome::problems_if(is_faulty))
}

/// An index into [`KINDS`], and the text after that word.
fn describe(vector: &Vector, drift: Drift) -> (usize, String) {
    let place = |at: String| if at.is_empty() { "the whole value".to_owned() } else { at };
    let (kind, what, message) = match drift {
        Drift::Rejects(message) => (0, "a valid value".to_owned(), Some(message)),
        Drift::Loses(at) => (1, place(at), None),
        Drift::Adds(at) => (2, at, None),
        Drift::Accepts => (3, "an invalid value".to_owned(), None),
    };
    let mut text = safe(&format!("{what} where {}", vector.reason)).into_owned();
    for detail in [vector.value.to_string()].into_iter().chain(message) {
        let mut detail = detail.split_whitespace().collect::<Vec<_>>().join(" ");
        if let Some((end, _)) = detail.char_indices().nth(LONGEST_DETAIL) {
            detail.replace_range(end.., "…");
        }
        text += &format!("\n      {}", paint(DIM, safe(&detail)));
    }
    (kind, text)
}

fn print_type(name: &str, groups: &[Vec<String>], shown: usize) -> Result<()> {
    let mut text = format!("{}\n", paint(BOLD, safe(name)));
    for (kind, group) in KINDS.into_iter().zip(groups) {
        let style = if matches!(kind, "rejects" | "loses") { ERROR } else { WARNING };
        text.extend(
            group.iter().take(shown).map(|line| format!("  {} {line}\n", paint(style, kind))),
        );
        if group.len() > shown {
            text += &format!(
                "  {} {} more (see --show-all)\n",
                paint(style, kind),
                group.len() - shown
            );
        }
    }
    Ok(terminal::print(format_args!("{text}\n"))?)
}
