//! Text that could not be read as a message.

use mcplumb_scan::Item;
use mcplumb_scan::json::Json;

use super::LIST_TOOLS;
use crate::fault::Faults;
use crate::locate::Locator;
use crate::recognize::mentions_mcp;
use crate::review::Reviewed;
use crate::{Example, Linter, Rule, Severity};

const NO_TOOLS: &str = r#"{"jsonrpc":"2.0","id":1,"result":{"tools":[]}}"#;

pub(crate) static BROKEN_JSON: Rule = Rule {
    name: "broken-json",
    severity: Severity::Error,
    what: "JSON does not parse, in a file that holds MCP messages.",
    why: "No peer can read it, and nothing else about it could be checked. A message that a logger \
          has cut short is skipped instead.",
    clause: r#"every revision, basic, "Messages""#,
    example: Some(Example {
        setup: &[LIST_TOOLS],
        bad: r#"{"jsonrpc":"2.0","id":1 "result":{"tools":[]}}"#,
        good: NO_TOOLS,
    }),
};

pub(crate) static NON_JSON_ON_STREAM: Rule = Rule {
    name: "non-json-on-stream",
    severity: Severity::Error,
    what: "Other text or a log record stands among bare messages, or one of them is spread over lines.",
    why: "On stdio, anything but a message on standard output breaks the client. Outside a \
          recording this is a warning, because the file may have standard error mixed in.",
    clause: r#"every revision, transports, "stdio""#,
    example: Some(Example {
        setup: &[LIST_TOOLS],
        bad: concat!("Server ready\n", r#"{"jsonrpc":"2.0","id":1,"result":{"tools":[]}}"#),
        good: NO_TOOLS,
    }),
};

pub(crate) static LIMIT_EXCEEDED: Rule = Rule {
    name: "limit-exceeded",
    severity: Severity::Error,
    what: "A value is larger or nests deeper than mcplumb reads.",
    why: "It was not checked, so the run cannot pass as clean. The rest of the file is checked.",
    clause: "none: this is a limit of the tool",
    example: None,
};

/// The finding for an item that is no message. `next` is the index of the message after it.
pub(crate) fn check(
    linter: &Linter,
    item: Item<'_>,
    next: usize,
    locator: &mut Locator<'_>,
) -> Option<Reviewed> {
    match item {
        Item::Message(_) | Item::Skipped { .. } | Item::Http(_) | Item::Stopped { .. } => None,
        Item::Broken { place, cause, text, in_document } => {
            let needs_mcp = !mentions_mcp(text, &linter.schemas);
            // A page about MCP shows other JSON too, and not always whole.
            if in_document && needs_mcp {
                return None;
            }
            let message = linter.mask(&format!("this is not valid JSON: {cause}"));
            let help = "mend it, so that the rest can be checked";
            let finding = locator.finding(&BROKEN_JSON, next, &place, message, help.into());
            Some(Reviewed { finding, needs_mcp })
        }
        Item::Noise { place, is_recorded, .. } => {
            let message = "this line is not a message".into();
            let help = "on stdio, write everything but messages to standard error";
            let mut finding =
                locator.finding(&NON_JSON_ON_STREAM, next, &place, message, help.into());
            if !is_recorded {
                finding.severity = Severity::Warning;
            }
            Some(Reviewed { finding, needs_mcp: !is_recorded })
        }
        Item::Refused { place, limit } => {
            let message = format!("this was not checked: it is {limit}");
            let help = "split it, or exclude the file";
            let finding = locator.finding(&LIMIT_EXCEEDED, next, &place, message, help.into());
            Some(Reviewed { finding, needs_mcp: false })
        }
    }
}

pub(crate) fn report_unframed<'a>(message: Json<'a>, faults: &mut Faults<'a>) {
    let help = "on stdio, write each message as one line, and other text to standard error";
    let why = "this message is not one line of its own";
    faults.report(&NON_JSON_ON_STREAM, message, why, help).soften(true);
}
