//! The JSON-RPC envelope of a single message.

use mcplumb_scan::json::{Json, Kind};
use mcplumb_schema::method;

use super::examples::{HANDSHAKE, PING, PONG};
use crate::context::{MessageContext, RuleState, SessionContext};
use crate::diagnostic::MessageFix;
use crate::edit;
use crate::registry::Registry;
use crate::rule::{Example, Rule, Severity};
use crate::session::Event;
use crate::type_map::State;
use crate::wording::{kind_name, quote};

static MALFORMED_ENVELOPE: Rule = Rule {
    name: "malformed-envelope",
    severity: Severity::Error,
    what: "`jsonrpc` is not \"2.0\", `method` is not a string, or a message is neither a call nor a response.",
    why: "The receiver drops the message before it looks at the content.",
    clause: r#"every revision, basic, "Messages""#,
    example: Some(Example {
        setup: &[PING],
        bad: r#"{"jsonrpc":2.0,"id":1,"result":{}}"#,
        good: PONG,
    }),
};

static RESULT_WITH_ERROR: Rule = Rule {
    name: "result-with-error",
    severity: Severity::Error,
    what: "A response has both `result` and `error`. `--fix` removes one that is null.",
    why: "Receivers disagree on which of the two counts, and strict ones reject the response.",
    clause: r#"every revision, basic, "Responses""#,
    example: Some(Example {
        setup: &[PING],
        bad: r#"{"jsonrpc":"2.0","id":1,"result":{},"error":null}"#,
        good: PONG,
    }),
};

static UNSUPPORTED_BATCH: Rule = Rule {
    name: "unsupported-batch",
    severity: Severity::Error,
    what: "Messages travel in an array outside 2025-03-26, or `initialize` does.",
    why: "Only 2025-03-26 has batches, and even there the handshake goes alone.",
    clause: r#"2025-03-26, basic, "Batching"; 2025-06-18, changelog"#,
    example: Some(Example {
        setup: HANDSHAKE,
        bad: r#"[{"jsonrpc":"2.0","id":1,"method":"ping"}]"#,
        good: PING,
    }),
};

static DUPLICATE_KEY: Rule = Rule {
    name: "duplicate-key",
    severity: Severity::Warning,
    what: "An object has the same key twice.",
    why: "Parsers keep the first, keep the last or fail, so two peers may read different messages.",
    clause: "RFC 8259, section 4",
    example: Some(Example {
        setup: &[],
        bad: r#"{"completion":{"values":["a"],"values":["b"]}}"#,
        good: r#"{"completion":{"values":["a","b"]}}"#,
    }),
};

pub(super) fn register(registry: &mut Registry) {
    registry.rules(&[&MALFORMED_ENVELOPE, &RESULT_WITH_ERROR]).on_message(check_members);
    registry.rules(&[&UNSUPPORTED_BATCH]).on_unusual_event(check_batch);
    registry.rules(&[&DUPLICATE_KEY]).on_message(check_keys);
}

fn check_members(cx: &mut MessageContext<'_, '_>) {
    if !cx.info.is_whole {
        return;
    }
    let (envelope, root) = (cx.envelope, cx.envelope.root);
    let help = r#"write `"jsonrpc": "2.0"`"#;
    match envelope.jsonrpc {
        Some(version) if version.is_str("2.0") => {}
        Some(version) => {
            _ = cx.report(&MALFORMED_ENVELOPE, version, "`jsonrpc` must be the string 2.0", help)
        }
        None => _ = cx.report(&MALFORMED_ENVELOPE, root, "the message lacks `jsonrpc`", help),
    }
    match (envelope.method, envelope.result, envelope.error) {
        (Some(method), ..) if method.kind() != Kind::String => {
            let message = format!("`method` must be a string, not {}", kind_name(method));
            cx.report(&MALFORMED_ENVELOPE, method, message, "a response has no `method`");
        }
        (Some(method), Some(_), _) | (Some(method), _, Some(_)) => {
            let help = "remove it: the `id` names the request";
            cx.report(&MALFORMED_ENVELOPE, method, "a response may not have a `method`", help);
        }
        (None, None, None) => {
            // Code may fill in the rest later.
            let is_stub = cx.message.context().in_document;
            let message = "the message has no `method`, `result` or `error`";
            cx.report(&MALFORMED_ENVELOPE, root, message, "an empty result is `\"result\": {}`")
                .warning_if(is_stub);
        }
        _ => {}
    }
    if let (Some(result), Some(error)) = (envelope.result, envelope.error) {
        report_both(cx, result, error);
    }
}

fn report_both(cx: &mut MessageContext<'_, '_>, result: Json<'_>, error: Json<'_>) {
    let root = cx.envelope.root;
    let spare =
        if result.kind() == Kind::Null && error.kind() != Kind::Null { result } else { error };
    let null_member = root.members().find(|(_, it)| it.same(spare) && it.kind() == Kind::Null);
    let fix = null_member.map(|(key, _)| {
        MessageFix::safe("remove the field", edit::remove_member(cx.message.text(), root, key))
    });
    let message = "a response may have `result` or `error`, not both";
    cx.report(&RESULT_WITH_ERROR, spare, message, "send only the one that applies").fix(fix);
}

/// The line of the latest batch that was reported, because each is reported once.
#[derive(Default)]
struct LatestBatch(u64);

impl State for LatestBatch {}

fn check_batch(event: &Event<'_>, state: &mut RuleState<'_>, cx: &mut SessionContext<'_, '_>) {
    if !cx.message.context().in_batch || cx.envelope.jsonrpc.is_none() {
        return;
    }
    let message = match (event, cx.view.revision) {
        (Event::Request(request), _) if request.name() == method::INITIALIZE => {
            "`initialize` may not be part of a batch".to_owned()
        }
        (_, Some(revision)) if !revision.profile().has_batches => {
            format!("{revision} has no batches")
        }
        _ => return,
    };
    let (root, line) = (cx.envelope.root, cx.message.place(0..1).line);
    if std::mem::replace(&mut state.file.get::<LatestBatch>().0, line) != line {
        cx.report(&UNSUPPORTED_BATCH, root, message, "send each message on its own");
    }
}

fn check_keys(cx: &mut MessageContext<'_, '_>) {
    for key in cx.envelope.root.repeated_keys() {
        let message = format!("the key {} appears twice in this object", quote(key));
        cx.report(&DUPLICATE_KEY, key, message, "keep one");
    }
}
