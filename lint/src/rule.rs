//! A rule's name, level and documentation.

use std::collections::BTreeMap;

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

/// A rule's configured level, which replaces the severity of each of its findings.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Level {
    Off,
    On(Severity),
}

/// The configured levels, by the name of the rule.
pub type Levels = BTreeMap<&'static str, Level>;

#[derive(Debug)]
pub struct Rule {
    /// Names the bad pattern.
    pub name: &'static str,
    /// The default. A finding may be a warning where its revision says SHOULD, or proof is incomplete.
    pub severity: Severity,
    /// One sentence on what the rule finds.
    pub what: &'static str,
    pub why: &'static str,
    /// Where the requirement is stated, such as `2025-11-25, basic/lifecycle, "Operation"`.
    pub clause: &'static str,
    /// Absent where no short text can show the problem. The tests lint every example.
    pub example: Option<Example>,
}

/// JSON Lines that break a rule, and lines that follow it.
#[derive(Debug)]
pub struct Example {
    /// The messages that come before either; often none.
    pub setup: &'static [&'static str],
    pub bad: &'static str,
    pub good: &'static str,
}

impl Rule {
    /// A real secret may end up in an example that is wrong on purpose, so these rules still apply there.
    pub(crate) fn is_about_leaks(&self) -> bool {
        self.name.starts_with("leaked-")
    }

    /// Its configured or default severity. `None` if it is off.
    pub(crate) fn severity_in(&self, levels: &Levels) -> Option<Severity> {
        match levels.get(self.name) {
            Some(Level::Off) => None,
            Some(Level::On(severity)) => Some(*severity),
            None => Some(self.severity),
        }
    }
}

impl PartialEq for Rule {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}
