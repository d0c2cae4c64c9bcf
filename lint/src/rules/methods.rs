//! Which methods exist, and who may send them.

use mcplumb_scan::json::Json;
use mcplumb_schema::{Method, Revision, Side, closest};

use super::{HANDSHAKE, STATELESS_READ};
use crate::envelope::Envelope;
use crate::fault::{Faults, quote};
use crate::judge::{Facts, Subject};
use crate::schemas::Schemas;
use crate::{Example, Rule, Severity};

pub(crate) static MISSPELLED_METHOD: Rule = Rule {
    name: "misspelled-method",
    severity: Severity::Warning,
    what: "A method is not in the protocol, but is a slip away from one that is.",
    why: "The receiver answers \"method not found\", or ignores it. Other unknown methods are \
          taken for extensions, and counted as not checked.",
    clause: "the schema of every revision",
    example: Some(Example {
        setup: HANDSHAKE,
        bad: r#"{"jsonrpc":"2.0","id":1,"method":"tool/list"}"#,
        good: r#"{"jsonrpc":"2.0","id":1,"method":"tools/list"}"#,
    }),
};

pub(crate) static METHOD_NOT_IN_REVISION: Rule = Rule {
    name: "method-not-in-revision",
    severity: Severity::Error,
    what: "A message belongs to another revision than the one in use.",
    why: "The peer agreed to one revision, and need not know any other. Up to 2025-03-26 this is \
          a warning.",
    clause: r#"up to 2025-11-25, basic/lifecycle, "Operation"; 2026-07-28, changelog"#,
    example: Some(Example {
        setup: &[STATELESS_READ],
        bad: r#"{"jsonrpc":"2.0","id":"s1","method":"roots/list"}"#,
        good: r#"{"jsonrpc":"2.0","id":1,"result":{"resultType":"input_required","requestState":"step-1"}}"#,
    }),
};

pub(crate) static WRONG_SENDER: Rule = Rule {
    name: "wrong-sender",
    severity: Severity::Error,
    what: "A log labels a message as sent by the side that may not send its method.",
    why: "The other side has no handler for it. Labels count once the log has named both sides.",
    clause: "the schema of every revision, the `Client…` and `Server…` unions",
    example: Some(Example {
        setup: &[r#"{"from":"client","message":{"jsonrpc":"2.0","id":1,"method":"ping"}}"#],
        bad: r#"{"from":"server","message":{"jsonrpc":"2.0","id":2,"method":"tools/list"}}"#,
        good: r#"{"from":"client","message":{"jsonrpc":"2.0","id":2,"method":"tools/list"}}"#,
    }),
};

/// The method that an unknown name is a slip for.
pub(crate) fn meant_by<'s>(name: &str, schemas: &'s Schemas) -> Option<&'s str> {
    // The tasks extension has methods of its own beside those of 2025-11-25.
    let known = || {
        let methods = schemas.all().flat_map(|standard| standard.schema.methods());
        methods.map(|method| method.name.as_str()).filter(|name| !name.contains("tasks/"))
    };
    let lacks_prefix = |known: &&str| known.strip_prefix("notifications/") == Some(name);
    let is_slip =
        |known: &&str| strsim::osa_distance(&name.to_lowercase(), &known.to_lowercase()) <= 2;
    known()
        .find(lacks_prefix)
        .or_else(|| closest(name, known().filter(|it| it.contains('/'))).filter(is_slip))
}

pub(crate) fn report_misspelled<'a>(name: Json<'a>, meant: &str, faults: &mut Faults<'a>) {
    let message = format!("{} is not a method of the protocol", quote(name));
    faults.report(&MISSPELLED_METHOD, name, message, format!("did you mean `{meant}`?"));
}

pub(crate) fn check_sender<'a>(
    name: Json<'a>,
    method: &Method,
    sender: Side,
    faults: &mut Faults<'a>,
) {
    if !method.senders.contains(&sender) {
        let message = format!("a {} may not send `{}`", sender.name(), method.name);
        faults.report(
            &WRONG_SENDER,
            name,
            message,
            format!("only a {} sends it", sender.other().name()),
        );
    }
}

/// Reports a message that its revision does not have. The answer to one is not reported again.
pub(crate) fn not_in_revision<'a>(
    facts: &Facts<'_>,
    envelope: &Envelope<'a>,
    faults: &mut Faults<'a>,
) {
    let is_stateless = facts.revision >= Some(Revision::V2026_07_28);
    let (name, revision) = match (facts.subject, facts.revision) {
        (Subject::Call(name), _) if is_stateless && name.contains("tasks/") => {
            return faults.could_not_check(EXTENSION);
        }
        (Subject::Call(name) | Subject::Instance(name), Some(revision)) => (name, revision),
        _ => return faults.could_not_check("the revision has no such message"),
    };
    let help = match name {
        "sampling/createMessage" | "elicitation/create" | "roots/list" if is_stateless => {
            "put it in the `inputRequests` of a result, with no `id`"
        }
        _ if is_stateless => "it was removed; `mcplumb migrate` says what takes its place",
        _ => "agree on a revision that has it, or do without",
    };
    let message = format!("{revision} has no `{name}` message");
    let fault = faults.report(
        &METHOD_NOT_IN_REVISION,
        envelope.method.unwrap_or(envelope.root),
        message,
        help,
    );
    fault.soften(revision <= Revision::V2025_03_26);
}

pub(crate) const EXTENSION: &str = "belongs to an extension, so only its envelope was checked";
