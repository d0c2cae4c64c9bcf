//! What only a client that knows why it asked can tell.

use crate::registry::Registry;
use crate::rule::{Rule, Severity};

static TITLE_NOT_MATCHED: Rule = Rule {
    name: "title-not-matched",
    severity: Severity::Warning,
    what: "A probed server finds a completion by the start of its value, but not of its title.",
    why: "Users see the title, so that is what they type, and the item vanishes as they do. A \
          server that documents its choice may turn this rule off.",
    clause: r#"SEP-2293, "Server Behaviour""#,
    example: None,
};

static UNKNOWN_REFERENCE_ACCEPTED: Rule = Rule {
    name: "unknown-reference-accepted",
    severity: Severity::Warning,
    what: "A probed server does not answer with -32602 when asked to complete a prompt that it \
           does not have.",
    why: "A client cannot tell a stale or mistyped name from a prompt with nothing to suggest.",
    clause: r#"from 2025-03-26, server/utilities/completion, "Error Handling""#,
    example: None,
};

static FAILED_REQUEST: Rule = Rule {
    name: "failed-request",
    severity: Severity::Warning,
    what: "A probed server fails to list what it declares, or to complete an argument that it \
           lists.",
    why: "Any client will meet the same error, and what the answer would have held is unchecked.",
    clause: "mcplumb's own, for `probe`",
    example: None,
};

static ENDLESS_LISTING: Rule = Rule {
    name: "endless-listing",
    severity: Severity::Warning,
    what: "A probed server gives a `nextCursor` that it gave before in the same listing.",
    why: "A client that reads every page never gets to the end.",
    clause: "every revision, server/utilities/pagination",
    example: None,
};

static INCOMPLETE_PROBE: Rule = Rule {
    name: "incomplete-probe",
    severity: Severity::Error,
    what: "A probe ended early: the server hung, died, flooded or refused, or a limit was reached.",
    why: "The rest of the server is unchecked. The exit code is 2, whatever this rule's level.",
    clause: "mcplumb's own, for `probe`",
    example: None,
};

pub(super) fn register(registry: &mut Registry) {
    registry.rules(&[&TITLE_NOT_MATCHED, &UNKNOWN_REFERENCE_ACCEPTED, &FAILED_REQUEST, &ENDLESS_LISTING, &INCOMPLETE_PROBE]);
}
