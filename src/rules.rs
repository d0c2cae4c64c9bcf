//! The rules of all commands, by name.

use anyhow::{Result, anyhow};
use mcplumb_lint::{RULES, Rule};
use mcplumb_migrate::REJECTED_BY_TARGET;
use mcplumb_schema::closest;

/// In the order of the manual.
pub fn all() -> impl Iterator<Item = &'static Rule> {
    RULES.iter().copied().chain([&REJECTED_BY_TARGET])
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
