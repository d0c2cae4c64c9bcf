//! What only a client that knows why it asked can tell. `mcplumb probe` finds these faults, and
//! hands them in as [`Remark`]s.

use crate::fault::Faults;
use crate::{Rule, Severity};

pub static TITLE_NOT_MATCHED: Rule = Rule {
    name: "title-not-matched",
    severity: Severity::Warning,
    what: "A probed server finds a completion by the start of its value, but not of its title.",
    why: "Users see the title, so that is what they type, and the item vanishes as they do. A \
          server that documents its choice may turn this rule off.",
    clause: r#"SEP-2293, "Server Behaviour""#,
    example: None,
};

pub static UNKNOWN_REFERENCE_ACCEPTED: Rule = Rule {
    name: "unknown-reference-accepted",
    severity: Severity::Warning,
    what: "A probed server does not answer with -32602 when asked to complete a prompt that it \
           does not have.",
    why: "A client cannot tell a stale or mistyped name from a prompt with nothing to suggest.",
    clause: r#"from 2025-03-26, server/utilities/completion, "Error Handling""#,
    example: None,
};

pub static FAILED_REQUEST: Rule = Rule {
    name: "failed-request",
    severity: Severity::Warning,
    what: "A probed server fails to list what it declares, or to complete an argument that it \
           lists.",
    why: "Any client will meet the same error, and what the answer would have held is unchecked.",
    clause: "mcplumb's own, for `probe`",
    example: None,
};

pub static ENDLESS_LISTING: Rule = Rule {
    name: "endless-listing",
    severity: Severity::Warning,
    what: "A probed server gives a `nextCursor` that it gave before in the same listing.",
    why: "A client that reads every page never gets to the end.",
    clause: "every revision, server/utilities/pagination",
    example: None,
};

pub static INCOMPLETE_PROBE: Rule = Rule {
    name: "incomplete-probe",
    severity: Severity::Error,
    what: "A probe ended early: the server hung, died, flooded or refused, or a limit was reached.",
    why: "The rest of the server is unchecked. The exit code is 2, whatever this rule's level.",
    clause: "mcplumb's own, for `probe`",
    example: None,
};

/// A fault that was found outside the linter, in a file with a message on each line.
#[derive(Debug)]
pub struct Remark {
    pub rule: &'static Rule,
    /// From 1.
    pub line: u64,
    /// Within that line's message. If there is no such value, the remark is on the whole message.
    pub pointer: String,
    pub message: String,
    pub help: &'static str,
}

/// Adds those of `remarks`, in the order of their lines, that are about this message.
pub(crate) fn adopt(remarks: &[Remark], faults: &mut Faults<'_>) {
    let json = faults.message.json();
    let line = faults.message.place(json.span()).line;
    let later = &remarks[remarks.partition_point(|remark| remark.line < line)..];
    for remark in later.iter().take_while(|remark| remark.line == line) {
        let token = json.at(&remark.pointer).unwrap_or(json);
        faults.report(remark.rule, token, remark.message.clone(), remark.help);
    }
}
