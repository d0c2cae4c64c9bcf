//! The one rule that the command line raises, from its configuration.

use crate::registry::Registry;
use crate::rule::{Rule, Severity};

pub static UNMET_EXPECTATION: Rule = Rule {
    name: "unmet-expectation",
    severity: Severity::Error,
    what: "A file that mcplumb.toml marks as wrong on purpose does not break the rule.",
    why: "A test that feeds this fixture to a server no longer tries what it was written to try.",
    clause: "mcplumb's own, for `[[wrong-on-purpose]]` in the configuration",
    example: None,
};

pub(super) fn register(registry: &mut Registry) {
    registry.rules(&[&UNMET_EXPECTATION]);
}
