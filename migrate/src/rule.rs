//! The one rule that a migration reports.

use mcplumb_lint::{Rule, Severity};

pub static REJECTED_BY_TARGET: Rule = Rule {
    name: "rejected-by-target",
    severity: Severity::Error,
    what: "The revision given to `mcplumb migrate --to` would reject a message that is valid today.",
    why: "A fixture must change with the peer that reads it. The finding names the change that \
          causes it, and `--write` applies the mechanical steps.",
    clause: "the target's schema and changelog",
    example: None,
};
