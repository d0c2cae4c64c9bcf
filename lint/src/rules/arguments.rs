//! A call's arguments compared with the tool's `inputSchema`.
//!
//! Clients send invalid arguments all the time, and tests do so on purpose. They are a problem of
//! the server only if the call succeeds, so they are held until the result shows that.

use std::sync::Arc;

use foldhash::HashMap;
use mcplumb_scan::Context;
use mcplumb_scan::json::{Document, Json, Kind};
use mcplumb_schema::method;

use crate::context::{MessageContext, RuleState, SessionContext};
use crate::diagnostic::Site;
use crate::placeholder::is_placeholder;
use crate::registry::Registry;
use crate::rule::{Example, Rule, Severity};
use crate::session::{Answer, Event, ListedTool, Request};
use crate::source::{Saved, SavedPart};
use crate::type_map::State;
use crate::user_schema::Violation;
use crate::validate::Walk;

static MISMATCHED_ARGUMENTS: Rule = Rule {
    name: "mismatched-arguments",
    severity: Severity::Warning,
    what: "A tool call succeeds although its arguments do not match the listed `inputSchema`.",
    why: "Either the schema is stricter than the tool, or the server does not validate its input.",
    clause: r#"2024-11-05 on, server/tools, "Security Considerations""#,
    example: Some(Example {
        setup: &[
            r#"{"jsonrpc":"2.0","id":1,"result":{"tools":[{"name":"lend","inputSchema":{"type":"object","properties":{"days":{"type":"integer"}}}}]}}"#,
            r#"{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"lend","arguments":{"days":"three"}}}"#,
        ],
        bad: r#"{"jsonrpc":"2.0","id":2,"result":{"content":[{"type":"text","text":"Lent."}]}}"#,
        good: r#"{"jsonrpc":"2.0","id":2,"result":{"content":[{"type":"text","text":"days must be a number."}],"isError":true}}"#,
    }),
};

pub(super) fn register(registry: &mut Registry) {
    registry.rules(&[&MISMATCHED_ARGUMENTS]).on_events(&[method::CALL_TOOL], check);
}

/// A pending call whose arguments may be invalid.
struct Suspect {
    /// The arguments, or the position of the parameters that lack them.
    saved: Arc<Saved>,
    schema: SavedPart,
    context: Context,
}

#[derive(Default)]
struct Suspects {
    /// By the serial number of the request.
    calls: HashMap<u64, Suspect>,
    memory: usize,
}

impl State for Suspects {
    fn memory(&self) -> usize {
        self.memory + self.calls.capacity() * size_of::<(u64, Suspect)>()
    }
}

fn check(event: &Event<'_>, state: &mut RuleState<'_>, cx: &mut SessionContext<'_, '_>) {
    let (request, result) = match (event.final_result(), *event) {
        (Some((request, result)), _) => (request, Some(result)),
        (_, Event::Response { request, answer }) if !matches!(answer, Answer::Task(_)) => {
            (request, None)
        }
        (_, Event::Request(request)) => {
            if let Some(suspect) = suspect(request, cx) {
                let suspects = state.session.get::<Suspects>();
                suspects.memory += suspect.saved.memory();
                suspects.calls.insert(request.serial, suspect);
            }
            return;
        }
        _ => return,
    };
    let Some(suspects) = state.session.find::<Suspects>() else { return };
    let Some(suspect) = suspects.calls.remove(&request.serial) else { return };
    suspects.memory -= suspect.saved.memory();
    let is_success = |result: Json<'_>| result.get("isError").and_then(Json::as_bool) != Some(true);
    // If the tools changed during the call, no listing is sure to apply.
    if result.is_some_and(is_success) && request.tool_changes == cx.view.session.tools.changes {
        cx.defer(move |cx| report(cx, &suspect));
    }
}

/// Nearly all calls are valid, which a walk over the message shows without copying anything.
fn suspect(request: &Request<'_>, cx: &SessionContext<'_, '_>) -> Option<Suspect> {
    let tool = cx.view.session.tools.get(request.target?)?;
    let saved = match cx.envelope.param("arguments").filter(|it| it.kind() != Kind::Null) {
        Some(arguments) if arguments.kind() != Kind::Object || is_valid(tool, arguments) => {
            return None;
        }
        Some(arguments) => Saved::of(cx.message, arguments),
        None if is_valid(tool, Document::parse("{}").ok()?.root()) => return None,
        None => Saved::position_of(cx.message, cx.envelope.params.filter(|it| !it.is_elided())?),
    };
    Some(Suspect { saved, schema: tool.input_schema.clone()?, context: cx.message.context() })
}

/// It is false where the walk cannot tell.
fn is_valid(tool: &ListedTool, arguments: Json<'_>) -> bool {
    let Some((schema, root)) = tool.input_model().and_then(|it| Some((it, it.root()?))) else {
        return false;
    };
    let mut walk = Walk::new(schema);
    walk.definition(root.id, arguments);
    walk.mismatches.is_empty() && !walk.is_cut_short()
}

fn report(cx: &mut MessageContext<'_, '_>, Suspect { saved, schema, context }: &Suspect) {
    let is_absent = saved.text.is_empty();
    let Ok(document) = Document::parse(if is_absent { "{}" } else { &*saved.text }) else { return };
    let arguments = document.root();
    let violations = match cx.services.user_schemas.violations(schema.text(), arguments) {
        Ok(violations) => violations,
        Err(unusable) => return unusable.record(Site::saved(saved), &mut cx.diagnostics),
    };
    // A server need not enforce what only some validators do.
    for Violation { at, reason, keyword, .. } in violations.into_iter().filter(|it| !it.is_disputed)
    {
        let site = if is_absent { Site::saved(saved) } else { Site::within(saved, arguments, at) };
        let message = format!(
            "the call succeeded, but this does not match the tool's `inputSchema`: {reason}"
        );
        let help = "refuse such arguments, or list a schema that allows them";
        cx.diagnostics
            .report_at(&MISMATCHED_ARGUMENTS, site, message, help)
            .related(
                Some(keyword.map_or_else(|| schema.clone(), |span| schema.part(span))),
                "the schema",
            )
            .unless_placeholder(is_placeholder(at, *context));
    }
}
