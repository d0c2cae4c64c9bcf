//! Text that could not be read as a message.

use mcplumb_scan::Item;

use super::examples::LIST_TOOLS;
use crate::context::{MessageContext, Services};
use crate::diagnostic::{Diagnostics, Site};
use crate::recognize::mentions_mcp;
use crate::registry::Registry;
use crate::rule::{Example, Rule, Severity};
use crate::type_map::TypeMap;

const NO_TOOLS: &str = r#"{"jsonrpc":"2.0","id":1,"result":{"tools":[]}}"#;

static BROKEN_JSON: Rule = Rule {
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

static NON_JSON_ON_STREAM: Rule = Rule {
    name: "non-json-on-stream",
    severity: Severity::Error,
    what: "Other text or a log record appears among bare messages, or one of them is spread over lines.",
    why: "On stdio, anything but a message on standard output breaks the client. Outside a \
          recording this is a warning, because the file may have standard error mixed in.",
    clause: r#"every revision, transports, "stdio""#,
    example: Some(Example {
        setup: &[LIST_TOOLS],
        bad: concat!("Server ready\n", r#"{"jsonrpc":"2.0","id":1,"result":{"tools":[]}}"#),
        good: NO_TOOLS,
    }),
};

pub(super) fn register(registry: &mut Registry) {
    registry.rules(&[&BROKEN_JSON]).on_item(check_broken);
    registry.rules(&[&NON_JSON_ON_STREAM]).on_item(check_noise).on_message(check_framing);
}

fn check_broken(
    item: &Item<'_>,
    _: &mut TypeMap,
    services: &Services,
    diagnostics: &mut Diagnostics<'_>,
) {
    let Item::Broken { place, cause, text, in_document, is_yaml } = item else { return };
    let is_mcp = mentions_mcp(text, &services.schemas);
    // A page about MCP shows other JSON too, and not always whole.
    let is_specification = diagnostics.policy.as_ref().is_some_and(|it| it.page_revision.is_some());
    if is_mcp || !in_document || is_specification {
        let language = if *is_yaml { "YAML" } else { "JSON" };
        let (message, help) = (
            format!("this is not valid {language}: {cause}"),
            "fix it, so that the rest can be checked",
        );
        diagnostics
            .report_at(&BROKEN_JSON, Site::Text(place.clone()), message, help)
            .warning_if(!is_mcp && *in_document)
            .needs_mcp_if(!is_mcp && !in_document);
    }
}

fn check_noise(item: &Item<'_>, _: &mut TypeMap, _: &Services, diagnostics: &mut Diagnostics<'_>) {
    let Item::Noise { place, is_recorded, text, is_lossy, .. } = item else { return };
    let is_frame_header =
        text.get(..15).is_some_and(|it| it.eq_ignore_ascii_case("content-length:"));
    let (message, help) = if *is_lossy {
        (
            "this line has bytes that are not UTF-8",
            "encode every message as UTF-8, whatever the locale",
        )
    } else if is_frame_header {
        ("MCP has no `Content-Length` framing", "on stdio, write each message as one line of JSON")
    } else {
        ("this line is not a message", "on stdio, write everything but messages to standard error")
    };
    diagnostics
        .report_at(&NON_JSON_ON_STREAM, Site::Text(place.clone()), message, help)
        .warning_if(!is_recorded)
        .needs_mcp_if(!is_recorded);
}

fn check_framing(cx: &mut MessageContext<'_, '_>) {
    if cx.message.context().breaks_stream {
        let (root, message) = (cx.envelope.root, "this message is not on one line of its own");
        let help = "on stdio, write each message as one line, and other text to standard error";
        cx.report(&NON_JSON_ON_STREAM, root, message, help).warning();
    }
}
