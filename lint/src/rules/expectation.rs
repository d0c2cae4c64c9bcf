//! Files and code blocks that should be wrong and are not. The command line checks files, and the
//! example tracker checks blocks.

use crate::registry::Registry;
use crate::rule::{Rule, Severity};

pub static UNMET_EXPECTATION: Rule = Rule {
    name: "unmet-expectation",
    severity: Severity::Error,
    what: "A file or a code block that is marked as wrong on purpose does not break the rule.",
    why: "A test that feeds this fixture to a server no longer tries what it was written to try.",
    clause: "mcplumb's own, for `[[wrong-on-purpose]]` in the configuration",
    example: None,
};

pub(super) fn register(registry: &mut Registry) {
    registry.rules(&[&UNMET_EXPECTATION]);
}
