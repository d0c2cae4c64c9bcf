//! Extensions that are used without having been declared.

use mcplumb_schema::Side;

use super::examples::{DISCOVER, DISCOVER_RESULT};
use crate::context::{RuleState, SessionContext};
use crate::registry::Registry;
use crate::rule::{Example, Rule, Severity};
use crate::session::{Answer, Event, Request};
use crate::type_map::State;

static UNDECLARED_EXTENSION: Rule = Rule {
    name: "undeclared-extension",
    severity: Severity::Warning,
    what: "A side uses a method or result of an extension that its own capabilities do not list in \
           `extensions`. It is reported once for each side in a session.",
    why: "An extension is in use only when both sides declare it. A server must refuse the tasks \
          methods to a client that has not.",
    clause: r#"2026-07-28, basic/versioning, "Extension Negotiation"; the tasks extension, "Protocol Errors""#,
    example: Some(Example {
        setup: &[DISCOVER, DISCOVER_RESULT],
        bad: r#"{"jsonrpc":"2.0","id":1,"method":"tasks/get","params":{"taskId":"t1","_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}}}"#,
        good: r#"{"jsonrpc":"2.0","id":1,"method":"tasks/get","params":{"taskId":"t1","_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{"extensions":{"io.modelcontextprotocol/tasks":{}}}}}}"#,
    }),
};

pub(super) fn register(registry: &mut Registry) {
    registry.rules(&[&UNDECLARED_EXTENSION]).on_any_event(check);
}

#[derive(Default)]
struct Reported(Vec<(Side, String)>);

impl State for Reported {}

fn check(event: &Event<'_>, state: &mut RuleState<'_>, cx: &mut SessionContext<'_, '_>) {
    let (request, side) = match *event {
        // The capabilities of core methods are the common case, and have their own rules.
        Event::Request(request) if request.capability.is_none() => (request, Side::Client),
        Event::Response { request, answer: Answer::Result(_) } if request.capability.is_none() => {
            (request, Side::Server)
        }
        Event::Response { request, answer: Answer::Task(_) } => (request, Side::Server),
        _ => return,
    };
    let Some(identifier) = identifier(request, event, cx) else { return };
    let is_declared = match side {
        Side::Client => request.client.as_ref().is_none_or(|it| it.has_extension(identifier)),
        Side::Server => {
            cx.view.session.capabilities(side).is_none_or(|it| it.has_extension(identifier))
        }
    };
    if is_declared || request.sender == Some(Side::Server) {
        return;
    }
    let (Reported(reported), key) = (state.session.get(), (side, identifier.to_owned()));
    if !reported.contains(&key) {
        reported.push(key);
        let at = cx.envelope.method.or(cx.envelope.result).unwrap_or(cx.envelope.root);
        let message = format!("the {} uses `{identifier}` without having declared it", side.name());
        cx.report(&UNDECLARED_EXTENSION, at, message, "add it to `extensions` in the capabilities")
            .fallback();
    }
}

/// The identifier of the extension that defines the request or its result.
fn identifier<'a>(
    request: &Request<'_>,
    event: &Event<'_>,
    cx: &SessionContext<'a, '_>,
) -> Option<&'a str> {
    let revision = request.revision.filter(|revision| revision.profile().has_extensions)?;
    let schema = cx.services.schemas.candidates(Some(revision), None).next()?;
    match *event {
        Event::Response { answer: Answer::Task(task), .. } => {
            schema.identifier_for(schema.interim_result(task.get("resultType")?)?)
        }
        _ => schema.extension_of_method(request.name())?.identifier.as_deref(),
    }
}
