//! Which methods exist, and who may send them.

use mcplumb_schema::MethodKind;

use super::examples::{HANDSHAKE, STATELESS_READ};
use crate::context::MessageContext;
use crate::registry::Registry;
use crate::rule::{Example, Rule, Severity};
use crate::subject::Subject;
use crate::wording::quote;

pub(crate) static MISSPELLED_METHOD: Rule = Rule {
    name: "misspelled-method",
    severity: Severity::Warning,
    what: "A method is not in the protocol, but looks like a typo of a known method.",
    why: "The receiver answers \"method not found\", or ignores it. Other unknown methods are \
          taken for extensions, and counted as not checked.",
    clause: "the schema of every revision",
    example: Some(Example {
        setup: HANDSHAKE,
        bad: r#"{"jsonrpc":"2.0","id":1,"method":"tool/list"}"#,
        good: r#"{"jsonrpc":"2.0","id":1,"method":"tools/list"}"#,
    }),
};

static METHOD_NOT_IN_REVISION: Rule = Rule {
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

static WRONG_SENDER: Rule = Rule {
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

pub(super) fn register(registry: &mut Registry) {
    registry.rules(&[&MISSPELLED_METHOD, &WRONG_SENDER]).on_message(check_call);
    registry.rules(&[&METHOD_NOT_IN_REVISION]).on_unknown_message(report_unknown);
}

fn check_call(cx: &mut MessageContext<'_, '_>) {
    let Some(name) = cx.envelope.method else { return };
    match (cx.info.subject, cx.info.labelled_sender) {
        (Subject::UnknownCall { typo_of: Some(intended) }, _) => {
            let message = format!("{} is not a method of the protocol", quote(name));
            cx.report(&MISSPELLED_METHOD, name, message, format!("did you mean `{intended}`?"));
        }
        (Subject::Call(method), Some(sender)) if !method.senders.contains(&sender) => {
            let message = format!("a {} may not send `{}`", sender.name(), method.name);
            cx.report(
                &WRONG_SENDER,
                name,
                message,
                format!("only a {} sends it", sender.other().name()),
            );
        }
        _ => {}
    }
}

/// Reports a message that its revision does not have. The response to one is not reported again.
fn report_unknown(cx: &mut MessageContext<'_, '_>) {
    let (name, kind, revision) = match (cx.info.subject, cx.info.revision) {
        (Subject::Call(method), Some(revision)) => (&*method.name, Some(method.kind), revision),
        (Subject::Instance(name), Some(revision)) => (name, None, revision),
        _ => return cx.skip("the revision has no such message"),
    };
    let profile = revision.profile();
    let help = match kind {
        Some(MethodKind::InputRequest) => "put it in the `inputRequests` of a result, with no `id`",
        _ if profile.has_handshake => "agree on a revision that has it, or do without",
        _ => "it was removed; `mcplumb migrate` says what takes its place",
    };
    let at = cx.envelope.method.unwrap_or(cx.envelope.root);
    cx.report(&METHOD_NOT_IN_REVISION, at, format!("{revision} has no `{name}` message"), help)
        .warning_if(!profile.has_binding_negotiation);
}
