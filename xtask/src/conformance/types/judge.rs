//! Compares a runner's answers with what the cases ask for.

use std::fmt;

use anyhow::{Result, ensure};
use mcplumb_codegen::Language;
use serde_json::Value;

use super::corpus::Case;

const EXAMPLES_OF_EACH_FAULT: usize = 4;

#[derive(Clone, Copy, PartialEq)]
enum Verdict {
    Kept,
    Rejected,
    /// `50.0` came back as `50`, or an integer that a double cannot hold was rounded or refused.
    JavaScriptNumber,
    Lost,
    Disagreed,
    WrongVariant,
    WrongPath,
}

pub struct Tally {
    language: Language,
    counts: [usize; 7],
    /// A few faults of each kind, spelled out.
    pub examples: Vec<String>,
}

impl Tally {
    pub const HEADING: &str = "\
| Language   |     Kept | Rejected | JS number |     Lost | Disagreed | Wrong variant | Wrong path |
| ---------- | -------: | -------: | --------: | -------: | --------: | ------------: | ---------: |";

    pub fn of(language: Language, cases: &[Case], answers: &str) -> Result<Self> {
        let count = answers.lines().count();
        ensure!(count == cases.len(), "{count} answers to {} questions", cases.len());
        let mut tally = Self { language, counts: [0; 7], examples: Vec::new() };
        for (case, answer) in cases.iter().zip(answers.lines()) {
            let verdict = judge(language, case, &serde_json::from_str(answer)?)?;
            let count = &mut tally.counts[verdict as usize];
            *count += 1;
            let fault = match verdict {
                Verdict::Kept | Verdict::Rejected | Verdict::JavaScriptNumber => continue,
                Verdict::Lost => "changes",
                Verdict::Disagreed if case.valid => "rejects",
                Verdict::Disagreed => "accepts",
                Verdict::WrongVariant => "picks the wrong variant for",
                Verdict::WrongPath => "names the wrong path in",
            };
            if *count <= EXAMPLES_OF_EACH_FAULT {
                let Case { schema, definition, value, .. } = case;
                tally
                    .examples
                    .push(format!("{language} {fault} {schema} {definition} {value}\n  {answer}"));
            }
        }
        Ok(tally)
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "| {:10} |", self.language.name())?;
        let mut cells = self.counts.iter().zip([8, 8, 9, 8, 9, 13, 10]);
        cells.try_for_each(|(count, width)| write!(f, " {count:width$} |"))
    }
}

/// Checks that a library's oldest supported release answers as its newest does, apart from the
/// wording of errors.
pub fn ensure_same(library: &str, oldest: &str, newest: &str) -> Result<()> {
    let value = |answer: &str| {
        let answer: Value = serde_json::from_str(answer).ok()?;
        serde_json::from_str::<Value>(answer["json"].as_str()?).ok()
    };
    ensure!(oldest.lines().count() == newest.lines().count(), "the oldest {library} stopped early");
    for (number, (old, new)) in (1..).zip(oldest.lines().zip(newest.lines())) {
        let agree = old == new || value(old) == value(new);
        ensure!(
            agree,
            "to question {number}, the oldest {library} answers {old}, and the newest {new}"
        );
    }
    Ok(())
}

fn judge(language: Language, case: &Case, answer: &Value) -> Result<Verdict> {
    let is_javascript = language == Language::TypeScript;
    let Some(text) = answer["json"].as_str() else {
        let mut words =
            answer["error"].as_str().unwrap_or_default().split(|c: char| !c.is_alphanumeric());
        return Ok(match case.valid {
            true if is_javascript && has_unsafe_integer(&case.value) => Verdict::JavaScriptNumber,
            true => Verdict::Disagreed,
            false if case.path.iter().all(|step| words.any(|word| word == step)) => {
                Verdict::Rejected
            }
            false => Verdict::WrongPath,
        });
    };
    let encoded: Value = serde_json::from_str(text)?;
    // A TypeScript value is plain data, so it has no variant to ask about.
    let variant = case.variant.as_ref().filter(|_| !is_javascript);
    Ok(if !case.valid && !case.is_tolerated {
        Verdict::Disagreed
    } else if variant.is_some_and(|variant| answer["variant"] != *variant) {
        Verdict::WrongVariant
    } else if encoded == case.value {
        Verdict::Kept
    } else if is_javascript && as_doubles(&encoded) == as_doubles(&case.value) {
        Verdict::JavaScriptNumber
    } else {
        Verdict::Lost
    })
}

pub fn has_unsafe_integer(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.iter().any(has_unsafe_integer),
        Value::Object(entries) => entries.values().any(has_unsafe_integer),
        _ => value.as_f64().is_some_and(|number| number.abs() >= 2f64.powi(53)),
    }
}

pub fn as_doubles(value: &Value) -> Value {
    match value {
        Value::Array(items) => items.iter().map(as_doubles).collect(),
        Value::Object(entries) => entries.iter().map(|(key, it)| (key, as_doubles(it))).collect(),
        _ => value.as_f64().map_or_else(|| value.clone(), Value::from),
    }
}
