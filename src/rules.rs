//! The rules of all commands, by name.

use anyhow::{Result, anyhow};
use mcplumb_lint::{RULES, Rule, Severity};
use mcplumb_migrate::REJECTED_BY_TARGET;
use mcplumb_schema::closest;

pub static BREAKING_CHANGE: Rule = Rule {
    name: "breaking-change",
    severity: Severity::Error,
    what: "`mcplumb check` finds a change since the snapshot that breaks callers, or that may.",
    why: "Callers that were written against the snapshot stop working.",
    clause: "mcplumb's own, from the comparison of `mcplumb diff`",
    example: None,
};

pub static CHANGE_TO_REVIEW: Rule = Rule {
    name: "change-to-review",
    severity: Severity::Warning,
    what: "`mcplumb check` finds a change since the snapshot to something like a description, a \
           default or a hint.",
    why: "No call is refused, but a model or a user may now act differently.",
    clause: "mcplumb's own, from the comparison of `mcplumb diff`",
    example: None,
};

pub static STALE_SNAPSHOT: Rule = Rule {
    name: "stale-snapshot",
    severity: Severity::Error,
    what: "`mcplumb check` finds that the server no longer offers what its snapshot says.",
    why: "What the snapshot lacks could later be removed without anyone noticing.",
    clause: "mcplumb's own",
    example: None,
};

/// In the order of the manual.
pub fn all() -> impl Iterator<Item = &'static Rule> {
    RULES
        .iter()
        .copied()
        .chain([&BREAKING_CHANGE, &CHANGE_TO_REVIEW, &STALE_SNAPSHOT])
        .chain([&REJECTED_BY_TARGET])
}

pub fn named(name: &str) -> Result<&'static Rule> {
    all().find(|rule| rule.name == name).ok_or_else(|| {
        let names = || all().map(|rule| rule.name);
        match closest(name, names()).or_else(|| names().find(|it| it.contains(name))) {
            Some(close) => anyhow!("unknown rule `{name}`: did you mean `{close}`?"),
            None => anyhow!("unknown rule `{name}`: `mcplumb explain` lists the rules"),
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mistyped_rule_gets_a_suggestion() {
        assert_eq!(named("rejected-by-target").unwrap().name, "rejected-by-target");
        let error = named("wrong-typ").unwrap_err().to_string();
        assert_eq!(error, "unknown rule `wrong-typ`: did you mean `wrong-type`?");
    }
}
