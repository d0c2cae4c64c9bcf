//! The JSON-RPC envelope of a single message.

use mcplumb_scan::json::{Json, Kind};

use super::{HANDSHAKE, PING, PONG};
use crate::envelope::Envelope;
use crate::fault::{Faults, kind_name, quote};
use crate::{Example, Rule, Safety, Severity, edit};

pub(crate) static MALFORMED_ENVELOPE: Rule = Rule {
    name: "malformed-envelope",
    severity: Severity::Error,
    what: "`jsonrpc` is not \"2.0\", `method` is no string, or a message is neither a call nor a response.",
    why: "The receiver drops the message before it looks at the content.",
    clause: r#"every revision, basic, "Messages""#,
    example: Some(Example {
        setup: &[PING],
        bad: r#"{"jsonrpc":2.0,"id":1,"result":{}}"#,
        good: PONG,
    }),
};

pub(crate) static RESULT_WITH_ERROR: Rule = Rule {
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

pub(crate) static UNSUPPORTED_BATCH: Rule = Rule {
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

pub(crate) static DUPLICATE_KEY: Rule = Rule {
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

pub(crate) fn check<'a>(envelope: &Envelope<'a>, faults: &mut Faults<'a>) {
    let root = envelope.root;
    let version_help = r#"write `"jsonrpc": "2.0"`"#;
    match envelope.jsonrpc {
        Some(version) if !version.is_str("2.0") => {
            faults.report(
                &MALFORMED_ENVELOPE,
                version,
                "`jsonrpc` must be the string 2.0",
                version_help,
            );
        }
        None => {
            faults.report(&MALFORMED_ENVELOPE, root, "the message lacks `jsonrpc`", version_help);
        }
        _ => {}
    }
    match (envelope.method, envelope.result, envelope.error) {
        (Some(method), ..) if method.kind() != Kind::String => {
            let message = format!("`method` must be a string, not {}", kind_name(method));
            faults.report(&MALFORMED_ENVELOPE, method, message, "a response has no `method`");
        }
        (Some(method), Some(_), _) | (Some(method), _, Some(_)) => {
            let message = "a response may not have a `method`";
            faults.report(
                &MALFORMED_ENVELOPE,
                method,
                message,
                "remove it: the `id` names the request",
            );
        }
        (None, None, None) => {
            // Code may fill in the rest later.
            let is_stub = faults.message.context().in_document;
            let message = "the message has no `method`, `result` or `error`";
            faults
                .report(&MALFORMED_ENVELOPE, root, message, "an empty result is `\"result\": {}`")
                .soften(is_stub);
        }
        (None, Some(result), Some(error)) => report_both(root, result, error, faults),
        _ => {}
    }
}

fn report_both<'a>(root: Json<'a>, result: Json<'a>, error: Json<'a>, faults: &mut Faults<'a>) {
    let spare =
        if result.kind() == Kind::Null && error.kind() != Kind::Null { result } else { error };
    let text = faults.message.text();
    let message = "a response may have `result` or `error`, not both";
    let fault = faults.report(&RESULT_WITH_ERROR, spare, message, "send only the one that applies");
    if let Some((key, _)) = root.members().find(|(_, it)| it.same(spare) && it.kind() == Kind::Null)
    {
        fault.remedy(Safety::Safe, "remove the field", edit::remove_member(text, root, key));
    }
}

pub(crate) fn report_batch<'a>(first: Json<'a>, why: String, faults: &mut Faults<'a>) {
    faults.report(&UNSUPPORTED_BATCH, first, why, "send each message on its own");
}

pub(crate) fn duplicate_keys<'a>(root: Json<'a>, faults: &mut Faults<'a>) {
    for key in root.repeated_keys() {
        let message = format!("the key {} stands twice in this object", quote(key));
        faults.report(&DUPLICATE_KEY, key, message, "keep one");
    }
}
