//! What a rule is. The rules themselves, with their documentation, are in [`crate::rules`].

use mcplumb_schema::closest;

use crate::RULES;

/// The specification's MUST is an error, and its SHOULD a warning.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Severity {
    Warning,
    Error,
}

impl Severity {
    pub fn name(self) -> &'static str {
        match self {
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }
}

#[derive(Debug)]
pub struct Rule {
    /// Names the bad pattern.
    pub name: &'static str,
    /// A finding is milder than this where its revision says SHOULD, or proof is incomplete.
    pub severity: Severity,
    /// One sentence on what the rule finds.
    pub what: &'static str,
    pub why: &'static str,
    /// Where the requirement stands, such as `2025-11-25, basic/lifecycle, "Operation"`.
    pub clause: &'static str,
    /// Absent where no short text can show the fault. The tests lint every example.
    pub example: Option<Example>,
}

/// JSON Lines that break a rule, and lines that mend it.
#[derive(Debug)]
pub struct Example {
    /// The messages that come before either; often none.
    pub setup: &'static [&'static str],
    pub bad: &'static str,
    pub good: &'static str,
}

#[derive(Debug, thiserror::Error)]
#[error("unknown rule `{name}`: {hint}")]
pub struct UnknownRule {
    name: String,
    hint: String,
}

impl Rule {
    pub fn named(name: &str) -> Result<&'static Self, UnknownRule> {
        RULES.iter().copied().find(|rule| rule.name == name).ok_or_else(|| {
            let names = || RULES.iter().map(|rule| rule.name);
            let hint = match closest(name, names()).or_else(|| names().find(|it| it.contains(name)))
            {
                Some(close) => format!("did you mean `{close}`?"),
                None => "`mcplumb explain` lists the rules".to_owned(),
            };
            UnknownRule { name: name.to_owned(), hint }
        })
    }
}

impl PartialEq for Rule {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}
