//! The codes of error responses, and what they claim.

use mcplumb_schema::{CodeStatus, code};

use super::examples::STATELESS_READ;
use crate::context::RuleContext;
use crate::registry::Registry;
use crate::rule::{Example, Rule, Severity};

static RESERVED_ERROR_CODE: Rule = Rule {
    name: "reserved-error-code",
    severity: Severity::Error,
    what: "An error has a code from -32768 to -32000 that its revision does not define or has retired.",
    why: "The range belongs to JSON-RPC and MCP, which may give the code another meaning. It is an \
          error for the codes that 2026-07-28 forbids, and otherwise a warning. Until then, -32099 \
          to -32000 are free.",
    clause: r#"2026-07-28, basic, "Error Codes"; JSON-RPC 2.0, section 5.1"#,
    example: Some(Example {
        setup: &[STATELESS_READ],
        bad: r#"{"jsonrpc":"2.0","id":1,"error":{"code":-32002,"message":"Not found"}}"#,
        good: r#"{"jsonrpc":"2.0","id":1,"error":{"code":-32602,"message":"Not found"}}"#,
    }),
};

static CONTRADICTORY_VERSION_ERROR: Rule = Rule {
    name: "contradictory-version-error",
    severity: Severity::Warning,
    what: "An error refuses a protocol version, and lists that version as supported.",
    why: "The client retries with a version from the list, so it may retry forever.",
    clause: r#"2026-07-28, basic/versioning, "Protocol Version Negotiation""#,
    example: Some(Example {
        setup: &[STATELESS_READ],
        bad: r#"{"jsonrpc":"2.0","id":1,"error":{"code":-32022,"message":"Unsupported","data":{"requested":"2026-07-28","supported":["2026-07-28"]}}}"#,
        good: r#"{"jsonrpc":"2.0","id":1,"error":{"code":-32022,"message":"Unsupported","data":{"requested":"2026-07-28","supported":["2025-11-25"]}}}"#,
    }),
};

pub(super) fn register(registry: &mut Registry) {
    registry.rules(&[&RESERVED_ERROR_CODE, &CONTRADICTORY_VERSION_ERROR]).on_error(|cx| {
        check_code(cx);
        check_versions(cx);
    });
}

fn check_code(cx: &mut RuleContext<'_, '_>) -> Option<()> {
    let (token, code) = (cx.envelope.error?.get("code")?, cx.envelope.error_code()?);
    let outside = "choose a code outside -32768 to -32000";
    let (is_forbidden, help) = match cx.schema.profile.errors.status(code) {
        // A schema given with `--spec` may define more codes than the profile.
        _ if cx.schema.error_response(code).is_some() => return None,
        CodeStatus::Defined | CodeStatus::Free => return None,
        CodeStatus::Discouraged => (false, outside),
        CodeStatus::Forbidden => (true, outside),
        CodeStatus::Retired { replacement } => (true, replacement),
    };
    let message =
        format!("the code {code} is reserved, and has no meaning in {}", cx.schema.revision);
    cx.report(&RESERVED_ERROR_CODE, token, message, help).warning_if(!is_forbidden);
    None
}

fn check_versions(cx: &mut RuleContext<'_, '_>) -> Option<()> {
    let is_refusal = cx.envelope.error_code() == Some(code::UNSUPPORTED_PROTOCOL_VERSION);
    let data = cx.envelope.error?.get("data").filter(|_| is_refusal)?;
    let requested = data.get("requested")?.as_str()?;
    let listed = data.get("supported")?.items().find(|version| version.is_str(&requested))?;
    let message = "the refused version is listed as supported";
    let help = "list only the versions that a request may state in `_meta`";
    cx.report(&CONTRADICTORY_VERSION_ERROR, listed, message, help);
    None
}
