//! Features that are used but not declared, or declared but not there.

use mcplumb_scan::json::Json;
use mcplumb_schema::{Revision, Side, code, method, purpose};

use super::examples::{COMPLETE, HANDSHAKE, INITIALIZE, INITIALIZE_RESULT, INITIALIZED};
use crate::context::{RuleState, SessionContext};
use crate::registry::Registry;
use crate::rule::{Example, Rule, Severity};
use crate::session::{Answer, Event, Request, capability_for};
use crate::type_map::State;

const LIST_RESOURCES: &str = r#"{"jsonrpc":"2.0","id":1,"method":"resources/list"}"#;

static UNDECLARED_CAPABILITY: Rule = Rule {
    name: "undeclared-capability",
    severity: Severity::Error,
    what: "A side provides a feature, such as completions, that it has not declared. It is \
           reported once in a conversation.",
    why: "A peer that follows the protocol never uses the feature. A notification without its \
          `listChanged` or `subscribe` flag is a warning.",
    clause: r#"every revision, "Capabilities" in each feature's chapter"#,
    example: Some(Example {
        setup: &[INITIALIZE, INITIALIZE_RESULT, INITIALIZED, LIST_RESOURCES],
        bad: r#"{"jsonrpc":"2.0","id":1,"result":{"resources":[]}}"#,
        good: r#"{"jsonrpc":"2.0","id":1,"error":{"code":-32601,"message":"Method not found"}}"#,
    }),
};

static REQUEST_WITHOUT_CAPABILITY: Rule = Rule {
    name: "request-without-capability",
    severity: Severity::Error,
    what: "A side asks for a feature that its peer has not declared. It is reported once in a \
           conversation.",
    why: "The peer will refuse. This is a warning up to 2025-03-26, and for a client from \
          2026-07-28 on, which may ask without looking first.",
    clause: r#"up to 2025-11-25, basic/lifecycle, "Operation"; 2026-07-28, basic/patterns/mrtr"#,
    example: Some(Example { setup: HANDSHAKE, bad: LIST_RESOURCES, good: COMPLETE }),
};

static UNIMPLEMENTED_CAPABILITY: Rule = Rule {
    name: "unimplemented-capability",
    severity: Severity::Warning,
    what: "A side declares a feature, and answers one of its methods with \"method not found\".",
    why: "Peers trust the declaration, and show the user an error each time that they use it.",
    clause: r#"every revision, "Capabilities" in each feature's chapter"#,
    example: Some(Example {
        setup: &[INITIALIZE, INITIALIZE_RESULT, INITIALIZED, COMPLETE],
        bad: r#"{"jsonrpc":"2.0","id":1,"error":{"code":-32601,"message":"Method not found"}}"#,
        good: r#"{"jsonrpc":"2.0","id":1,"result":{"completion":{"values":[]}}}"#,
    }),
};

pub(super) fn register(registry: &mut Registry) {
    registry
        .rules(&[&UNDECLARED_CAPABILITY, &REQUEST_WITHOUT_CAPABILITY, &UNIMPLEMENTED_CAPABILITY])
        .on_any_event(check);
}

/// The capabilities that have been reported in a session.
#[derive(Default)]
struct Reported {
    requested: Vec<&'static str>,
    provided: Vec<&'static str>,
}

impl State for Reported {}

/// Adds the capability, and returns whether it is new.
fn insert(reported: &mut Vec<&'static str>, capability: &'static str) -> bool {
    let is_new = !reported.contains(&capability);
    reported.extend(is_new.then_some(capability));
    is_new
}

fn check(event: &Event<'_>, state: &mut RuleState<'_>, cx: &mut SessionContext<'_, '_>) {
    let (provider, capability) = match *event {
        Event::Request(request) | Event::Response { request, .. } => {
            (request.sender.map(Side::other), request.capability)
        }
        Event::Notification { sender, capability, .. } => (sender, capability),
        _ => return,
    };
    if let Event::Response { request, answer: Answer::InputRequired(result) } = *event {
        check_input_requests(request, result, state, cx);
    }
    let Some(capability) = capability else { return };
    let Some(provider) = provider else { return check_unlabelled(event, capability, state, cx) };
    let Some(declared) = cx.view.session.capabilities(provider) else { return };
    let at = cx.envelope.method.or(cx.envelope.result).unwrap_or(cx.envelope.root);
    match (*event, declared.has(capability)) {
        (Event::Response { request, answer: Answer::Error(error) }, is_declared) => {
            // For `tools/call`, this code also refuses an unknown tool or a wrong use of tasks.
            let is_unknown = cx.envelope.error_code() == Some(code::METHOD_NOT_FOUND)
                && request.name() != method::CALL_TOOL;
            if is_declared && is_unknown {
                let message = format!(
                    "the {} declared `{capability}`, but does not know this method",
                    provider.name()
                );
                cx.report(
                    &UNIMPLEMENTED_CAPABILITY,
                    error,
                    message,
                    "add a handler, or drop the capability",
                );
            }
        }
        (_, true) => {}
        // SDKs answer a listing that the server does not have with an empty list.
        (Event::Response { request, .. }, _)
            if request.purpose == Some(purpose::UNDECLARED_LISTING)
                && at.get(capability).is_none_or(|list| list.items().next().is_none()) => {}
        (Event::Request(request), _) => {
            if let Some(revision) = request.revision {
                report_request(Some(provider), capability, revision, at, state.session.get(), cx);
            }
        }
        _ => report_undeclared(provider, capability, at, state.session.get(), cx),
    }
}

/// A request that either side may send needs no label if neither has the capability.
#[cold]
fn check_unlabelled(
    event: &Event<'_>,
    capability: &'static str,
    state: &mut RuleState<'_>,
    cx: &mut SessionContext<'_, '_>,
) {
    let lacks = |side| cx.view.session.capabilities(side).is_some_and(|it| !it.has(capability));
    if let Event::Request(request) = event
        && let Some((revision, at)) = request.revision.zip(cx.envelope.method)
        && lacks(Side::Client)
        && lacks(Side::Server)
    {
        report_request(None, capability, revision, at, state.session.get(), cx);
    }
}

fn check_input_requests(
    request: &Request<'_>,
    result: Json<'_>,
    state: &mut RuleState<'_>,
    cx: &mut SessionContext<'_, '_>,
) {
    let Some((client, revision)) = request.client.as_ref().zip(request.revision) else { return };
    for (_, input) in result.get("inputRequests").into_iter().flat_map(Json::members) {
        if let Some(at) = input.get("method")
            && let Some(needed) =
                at.as_str().and_then(|name| capability_for(&name, input.get("params"), revision))
            && !client.has(needed)
        {
            report_request(Some(Side::Client), needed, revision, at, state.session.get(), cx);
        }
    }
}

fn report_request(
    provider: Option<Side>,
    capability: &'static str,
    revision: Revision,
    at: Json<'_>,
    reported: &mut Reported,
    cx: &mut SessionContext<'_, '_>,
) {
    if insert(&mut reported.requested, capability) {
        let message = match provider {
            Some(side) => format!("the {} has not declared `{capability}`", side.name()),
            None => format!("neither side has declared `{capability}`"),
        };
        let profile = revision.profile();
        let may_try = !profile.has_handshake && provider == Some(Side::Server);
        cx.report(
            &REQUEST_WITHOUT_CAPABILITY,
            at,
            message,
            "look at the peer's capabilities before asking",
        )
        .warning_if(may_try || !profile.has_binding_negotiation);
    }
}

fn report_undeclared(
    provider: Side,
    capability: &'static str,
    at: Json<'_>,
    reported: &mut Reported,
    cx: &mut SessionContext<'_, '_>,
) {
    // A client that obliges a server is not the one to blame.
    let was_asked = provider == Side::Client
        && reported.requested.contains(&capability)
        && cx.diagnostics.is_enabled(&REQUEST_WITHOUT_CAPABILITY);
    if !was_asked && insert(&mut reported.provided, capability) {
        let side = provider.name();
        let message = format!("the {side} provides `{capability}` without having declared it");
        let help = format!("add `{capability}` to the {side}'s `capabilities`");
        cx.report(&UNDECLARED_CAPABILITY, at, message, help).warning_if(capability.contains('.'));
    }
}
