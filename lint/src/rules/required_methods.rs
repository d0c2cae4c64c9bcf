//! The methods that every peer must implement.

use mcplumb_schema::{code, method};

use super::examples::{INITIALIZE, INITIALIZE_RESULT, INITIALIZED, PING, PONG, STATELESS_READ};
use crate::context::{RuleContext, RuleState, SessionContext};
use crate::registry::Registry;
use crate::rule::{Example, Rule, Severity};
use crate::session::{Answer, Era, Event, Handshake};
use crate::subject::Subject;

static NON_EMPTY_PING_RESULT: Rule = Rule {
    name: "non-empty-ping-result",
    severity: Severity::Error,
    what: "The result of `ping` has content.",
    why: "A ping must get an empty result, and a strict client takes any other for a failure.",
    clause: r#"up to 2025-11-25, basic/utilities/ping, "Behavior Requirements""#,
    example: Some(Example {
        setup: &[PING],
        bad: r#"{"jsonrpc":"2.0","id":1,"result":{"pong":true}}"#,
        good: PONG,
    }),
};

static REFUSED_PING: Rule = Rule {
    name: "refused-ping",
    severity: Severity::Error,
    what: "`ping` is answered with \"method not found\", on a revision that has it.",
    why: "It needs no capability, and a peer that checks the connection's health may close it.",
    clause: r#"up to 2025-11-25, basic/utilities/ping, "Behavior Requirements""#,
    example: Some(Example {
        setup: &[INITIALIZE, INITIALIZE_RESULT, INITIALIZED, PING],
        bad: r#"{"jsonrpc":"2.0","id":1,"error":{"code":-32601,"message":"Method not found"}}"#,
        good: PONG,
    }),
};

static REFUSED_DISCOVERY: Rule = Rule {
    name: "refused-discovery",
    severity: Severity::Error,
    what: "A server that serves requests of 2026-07-28 answers `server/discover` with \"method not \
           found\".",
    why: "Clients take that answer to mean an older server, and fall back to `initialize`.",
    clause: "2026-07-28, server/discover",
    example: Some(Example {
        setup: &[
            STATELESS_READ,
            r#"{"jsonrpc":"2.0","id":1,"result":{"resultType":"complete","messages":[]}}"#,
            r#"{"jsonrpc":"2.0","id":2,"method":"server/discover","params":{"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}}}"#,
        ],
        bad: r#"{"jsonrpc":"2.0","id":2,"error":{"code":-32601,"message":"Method not found"}}"#,
        good: r#"{"jsonrpc":"2.0","id":2,"result":{"resultType":"complete","supportedVersions":["2026-07-28"],"capabilities":{"prompts":{}},"ttlMs":0,"cacheScope":"public"}}"#,
    }),
};

pub(super) fn register(registry: &mut Registry) {
    registry.rules(&[&NON_EMPTY_PING_RESULT]).on_result(check_ping_result);
    registry
        .rules(&[&REFUSED_PING, &REFUSED_DISCOVERY])
        .on_events(&[method::PING, method::DISCOVER], check_refusal);
}

fn check_ping_result(cx: &mut RuleContext<'_, '_>) {
    let (Subject::Result(Some(method::PING)), Some(result)) = (cx.info.subject, cx.envelope.result)
    else {
        return;
    };
    let mut keys = result.members().map(|(key, _)| key);
    if let Some(key) = keys.find(|key| !key.is_str("_meta") && !key.is_str("resultType")) {
        cx.report(&NON_EMPTY_PING_RESULT, key, "a ping's result must be empty", "send `{}`");
    }
}

fn check_refusal(event: &Event<'_>, _: &mut RuleState<'_>, cx: &mut SessionContext<'_, '_>) {
    let Event::Response { request, answer: Answer::Error(error) } = *event else { return };
    if cx.envelope.error_code() != Some(code::METHOD_NOT_FOUND) {
        return;
    }
    let session = cx.view.session;
    match (request.name(), request.revision.map(Era::of)) {
        (method::PING, Some(Era::Handshake)) if session.handshake >= Handshake::Answered => {
            cx.report(
                &REFUSED_PING,
                error,
                "every peer must implement `ping`",
                "answer it with `{}`",
            );
        }
        (method::DISCOVER, _)
            if session.era == Era::Stateless && session.has_result && session.generation == 0 =>
        {
            let message = "a server without a handshake must implement `server/discover`";
            cx.report(
                &REFUSED_DISCOVERY,
                error,
                message,
                "answer it with the versions and capabilities",
            );
        }
        _ => {}
    }
}
