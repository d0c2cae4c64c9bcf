//! What goes over the wire must be strict JSON in valid Unicode.

use std::ops::Range;

use mcplumb_scan::json::Flaw;

use super::examples::LIST_TOOLS;
use crate::context::MessageContext;
use crate::diagnostic::{MessageFix, Site};
use crate::edit::Edit;
use crate::registry::Registry;
use crate::rule::{Example, Rule, Severity};

const MAX_FLAWS: usize = 100;

static NON_STANDARD_JSON: Rule = Rule {
    name: "non-standard-json",
    severity: Severity::Error,
    what: "A message on a raw stream or in an HTTP body has a trailing comma or a comment, is \
           written in the syntax of Python or another language, or is serialized twice. \
           `--fix` removes a trailing comma.",
    why: "A peer's JSON parser rejects the whole message. Documents and `.json` fixtures may use \
          comments and trailing commas.",
    clause: r#"every revision, basic, "Messages"; RFC 8259"#,
    example: Some(Example {
        setup: &[LIST_TOOLS],
        bad: r#"{"jsonrpc":"2.0","id":1,"result":{"tools":[],}}"#,
        good: r#"{"jsonrpc":"2.0","id":1,"result":{"tools":[]}}"#,
    }),
};

static INVALID_UNICODE: Rule = Rule {
    name: "invalid-unicode",
    severity: Severity::Error,
    what: "A message has bytes that are not UTF-8, or an escape for half of a surrogate pair.",
    why: "Strict parsers reject the message, and model APIs reject a conversation that contains the \
          text. Invalid bytes in a log or a document are a warning, since the file may be to blame.",
    clause: r#"every revision, transports; RFC 8259, sections 8.1 and 8.2"#,
    example: Some(Example {
        setup: &[],
        bad: r#"{"jsonrpc":"2.0","id":1,"result":{"content":[{"type":"text","text":"\ud83c"}]}}"#,
        good: r#"{"jsonrpc":"2.0","id":1,"result":{"content":[{"type":"text","text":"\ud83c\udf50"}]}}"#,
    }),
};

pub(super) fn register(registry: &mut Registry) {
    registry.rules(&[&NON_STANDARD_JSON, &INVALID_UNICODE]).on_message(check);
}

fn check(cx: &mut MessageContext<'_, '_>) {
    let flaws = cx.message.flaws();
    if !flaws.is_empty() {
        report(cx, flaws);
    }
}

#[cold]
fn report(cx: &mut MessageContext<'_, '_>, flaws: Vec<(Flaw, Range<usize>)>) {
    let (context, root) = (cx.message.context(), cx.envelope.root);
    // Finding a pointer takes a pass over the message, and the first flaws show the cause.
    for (flaw, span) in flaws.into_iter().take(MAX_FLAWS) {
        let (rule, message, help) = match flaw {
            Flaw::LoneSurrogate => (
                &INVALID_UNICODE,
                "this is half of a surrogate pair",
                "shorten strings at the boundaries of characters, not of UTF-16 code units",
            ),
            Flaw::InvalidUtf8 => {
                (&INVALID_UNICODE, "these bytes are not valid UTF-8", "encode the message as UTF-8")
            }
            _ if !context.on_wire => continue,
            // Editors strip comments from a request file before they send it.
            Flaw::Comment if context.in_document => continue,
            Flaw::Comment => (&NON_STANDARD_JSON, "JSON does not allow comments", "remove it"),
            Flaw::TrailingComma => {
                (&NON_STANDARD_JSON, "JSON does not allow a trailing comma", "remove it")
            }
            Flaw::Quoted => (
                &NON_STANDARD_JSON,
                "this message is sent as a JSON string, not as an object",
                "serialize it only once",
            ),
            Flaw::Literal => (
                &NON_STANDARD_JSON,
                "this message is in the syntax of a programming language, not JSON",
                "serialize it, for example with `json.dumps` or `JSON.stringify`",
            ),
        };
        let around = root.descendants().take_while(|it| it.span().start <= span.start);
        let token = around.filter(|it| it.span().contains(&span.start)).last().unwrap_or(root);
        let fix = (flaw == Flaw::TrailingComma).then(|| {
            MessageFix::safe(
                "remove the comma",
                vec![Edit { range: span.clone(), text: String::new() }],
            )
        });
        let site = Site::Token { span, pointer: root.pointer_to(token) };
        let may_be_file = flaw == Flaw::InvalidUtf8 && !context.on_wire;
        cx.diagnostics.report_at(rule, site, message, help).warning_if(may_be_file).fix(fix);
    }
}
