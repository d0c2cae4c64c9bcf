//! The handshake, and the versions that peers state.

use mcplumb_scan::json::Json;
use mcplumb_schema::{MethodKind, Revision, Side, method};

use super::examples::{INITIALIZE, INITIALIZE_RESULT, INITIALIZED, PING};
use crate::context::{MessageContext, RuleState, SessionContext};
use crate::registry::Registry;
use crate::rule::{Example, Rule, Severity};
use crate::session::{Event, Handshake, Version};
use crate::subject::Subject;
use crate::wording::quote;

static UNKNOWN_PROTOCOL_VERSION: Rule = Rule {
    name: "unknown-protocol-version",
    severity: Severity::Warning,
    what: "A `protocolVersion` names no revision that mcplumb knows, or one that has no handshake.",
    why: "Peers refuse a version that they do not know. The finding names the revision that \
          the conversation is checked against. A client may offer a later date than the server knows.",
    clause: r#"up to 2025-11-25, basic/lifecycle, "Version Negotiation"; 2026-07-28, basic/versioning"#,
    example: Some(Example {
        setup: &[INITIALIZE],
        bad: r#"{"jsonrpc":"2.0","id":0,"result":{"protocolVersion":"1.0","capabilities":{},"serverInfo":{"name":"journal","version":"1.0"}}}"#,
        good: INITIALIZE_RESULT,
    }),
};

static MISSING_INITIALIZED: Rule = Rule {
    name: "missing-initialized",
    severity: Severity::Warning,
    what: "A client goes on from `initialize` to other requests without `notifications/initialized`.",
    why: "Some servers refuse requests until it arrives. This is a warning because a fixture may \
          leave it out for brevity.",
    clause: r#"up to 2025-11-25, basic/lifecycle, "Initialization""#,
    example: Some(Example {
        setup: &[INITIALIZE, INITIALIZE_RESULT],
        bad: r#"{"jsonrpc":"2.0","id":1,"method":"tools/list"}"#,
        good: INITIALIZED,
    }),
};

static PREMATURE_REQUEST: Rule = Rule {
    name: "premature-request",
    severity: Severity::Warning,
    what: "A server sends a request other than `ping` before `notifications/initialized`.",
    why: "The client may not be ready, and then refuses the request or never answers.",
    clause: r#"up to 2025-11-25, basic/lifecycle, "Initialization""#,
    example: Some(Example {
        setup: &[
            r#"{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{"roots":{}},"clientInfo":{"name":"editor","version":"1.0"}}}"#,
            INITIALIZE_RESULT,
        ],
        bad: r#"{"jsonrpc":"2.0","id":1,"method":"roots/list"}"#,
        good: PING,
    }),
};

pub(super) fn register(registry: &mut Registry) {
    registry.rules(&[&UNKNOWN_PROTOCOL_VERSION]).on_message(check_version);
    registry.rules(&[&MISSING_INITIALIZED, &PREMATURE_REQUEST]).on_any_event(check_order);
}

fn check_version(cx: &mut MessageContext<'_, '_>) {
    let context = cx.message.context();
    let stated = match (cx.info.subject, cx.envelope.result) {
        (Subject::Call(_) | Subject::UnknownCall { .. }, _) => Version::of_call(
            cx.info.method().unwrap_or_default(),
            cx.envelope,
            context,
            &cx.services.schemas,
        ),
        (Subject::Result(Some(method::INITIALIZE)), Some(result)) => {
            Version::of_handshake(result, context, &cx.services.schemas)
        }
        _ => None,
    };
    if let Some((Version::Unknown { nearest }, token)) = stated {
        report_unknown(cx, token, nearest);
    }
}

fn report_unknown(cx: &mut MessageContext<'_, '_>, version: Json<'_>, nearest: Revision) {
    let (problem, help) = match version
        .as_str()
        .and_then(|text| cx.services.schemas.revision_named(&text))
    {
        Some(_) => ("has no handshake", format!("answer `initialize` with {nearest} or earlier")),
        None => {
            ("is not a known revision", "correct it, or pass its schema with `--spec`".to_owned())
        }
    };
    let used = cx.services.schemas.forced.unwrap_or(nearest);
    let message = format!("{} {problem}, so {used} is used instead", quote(version));
    cx.report(&UNKNOWN_PROTOCOL_VERSION, version, message, help).fallback();
}

fn check_order(event: &Event<'_>, _: &mut RuleState<'_>, cx: &mut SessionContext<'_, '_>) {
    let session = cx.view.session;
    let (Event::Request(request), Handshake::Answered) = (event, session.handshake) else { return };
    let must_wait =
        request.method.is_some_and(|it| it.kind == MethodKind::Request && it.name != method::PING);
    let Some(at) = cx.envelope.method.filter(|_| must_wait && session.is_exclusive()) else {
        return;
    };
    let (rule, message, help) = match request.sender {
        Some(Side::Client) => (
            &MISSING_INITIALIZED,
            "the client has not sent `notifications/initialized`",
            "send it right after the result of `initialize`",
        ),
        Some(Side::Server) => (
            &PREMATURE_REQUEST,
            "the client has not sent `notifications/initialized` yet",
            "wait for it before asking",
        ),
        None => return,
    };
    cx.report(rule, at, message, help);
}
