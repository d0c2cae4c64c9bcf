//! A tool's result compared with its `outputSchema`.
//!
//! The listing may come before the call, after it, or only in another session of the same server.
//! A result whose tool is not listed yet is held until one of those turns up.

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::HashMap;
use mcplumb_scan::Context;
use mcplumb_scan::json::{Json, Kind};
use mcplumb_schema::method;

use crate::context::{MessageContext, RuleState, Services, SessionContext};
use crate::diagnostic::{Diagnostics, Site};
use crate::envelope::hash_str;
use crate::envelope::task_result;
use crate::placeholder::is_placeholder;
use crate::recent::Recent;
use crate::registry::Registry;
use crate::rule::{Example, Rule, Severity};
use crate::session::{Event, ListedTool, Request};
use crate::source::{Saved, SavedPart};
use crate::type_map::{State, TypeMap};
use crate::user_schema::Violation;

const CALL_WITH_SCHEMA: &[&str] = &[
    r#"{"jsonrpc":"2.0","id":1,"result":{"tools":[{"name":"count","inputSchema":{"type":"object"},"outputSchema":{"type":"object","properties":{"books":{"type":"integer"}}}}]}}"#,
    r#"{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"count"}}"#,
];
const GOOD: &str = r#"{"jsonrpc":"2.0","id":2,"result":{"content":[{"type":"text","text":"{\"books\":2}"}],"structuredContent":{"books":2}}}"#;
const OUTPUT_SCHEMA: &str = r#"2025-06-18 on, server/tools, "Output Schema""#;

static MISSING_STRUCTURED_CONTENT: Rule = Rule {
    name: "missing-structured-content",
    severity: Severity::Error,
    what: "A tool with an `outputSchema` succeeds without `structuredContent`.",
    why: "The schema is a promise, and clients fail the call when it is not kept.",
    clause: OUTPUT_SCHEMA,
    example: Some(Example {
        setup: CALL_WITH_SCHEMA,
        bad: r#"{"jsonrpc":"2.0","id":2,"result":{"content":[{"type":"text","text":"{\"books\":2}"}]}}"#,
        good: GOOD,
    }),
};

static MISMATCHED_STRUCTURED_CONTENT: Rule = Rule {
    name: "mismatched-structured-content",
    severity: Severity::Error,
    what: "`structuredContent` does not match the tool's `outputSchema`, and `isError` is not set.",
    why: "Clients validate it, and fail the call. A mismatch that depends on `format`, or on \
          `dependencies` after draft-07, is a warning, because only some clients enforce those. So \
          is a schema that only another session of the server has listed.",
    clause: OUTPUT_SCHEMA,
    example: Some(Example {
        setup: CALL_WITH_SCHEMA,
        bad: r#"{"jsonrpc":"2.0","id":2,"result":{"content":[{"type":"text","text":"two"}],"structuredContent":{"books":"two"}}}"#,
        good: GOOD,
    }),
};

pub(super) fn register(registry: &mut Registry) {
    registry
        .rules(&[&MISSING_STRUCTURED_CONTENT, &MISMATCHED_STRUCTURED_CONTENT])
        .on_events(&[method::CALL_TOOL], check_call)
        .on_events(&[method::LIST_TOOLS], take_listing)
        .on_end(finish);
}

/// The bytes that held results may take, and those that the tools of other sessions may take.
const MEMORY_BUDGET: usize = 6 << 20;
const NOT_LISTED: &str =
    "structured content whose tool is not listed in the file, so its outputSchema is unknown";
const LISTED_TOO_LATE: &str = "more tool results came before their listing than fit in memory";
const TOO_MANY_TOOLS: &str = "the file lists more tools than fit in memory";

/// A successful result whose tool was not listed.
struct HeldResult {
    tool: u64,
    server: Option<u64>,
    tool_changes: u32,
    /// Its `structuredContent`, or else the position of the result.
    saved: Arc<Saved>,
    context: Context,
}

impl HeldResult {
    fn memory(&self) -> usize {
        size_of::<Self>() + self.saved.memory()
    }
}

#[derive(Default)]
struct Unlisted {
    /// By session, the oldest first.
    held: BTreeMap<u64, Vec<HeldResult>>,
    held_memory: usize,
    /// The sessions and tools whose results had to be given up.
    given_up: Recent<(u64, u64), (), 16_384>,
    /// By server and tool. `None` if sessions disagree on the tool's `outputSchema`.
    listed: HashMap<(u64, u64), Option<Arc<ListedTool>>>,
    listed_memory: usize,
    /// How many results with structured content stayed unchecked.
    unchecked: u64,
}

impl State for Unlisted {}

fn check_call(event: &Event<'_>, state: &mut RuleState<'_>, cx: &mut SessionContext<'_, '_>) {
    if cx.view.revision.is_some_and(|revision| !revision.profile().has_structured_content) {
        return;
    }
    let (request, result) = match (event.final_result(), *event) {
        (Some((request, result)), _) => (Some(request), result),
        (_, Event::UnmatchedResponse { result: Some(result), .. }) if !cx.is_illustration() => {
            (None, result)
        }
        _ => return,
    };
    if result.kind() != Kind::Object
        || result.get("isError").is_some_and(|it| it.as_bool() != Some(false))
    {
        return;
    }
    let tools = &cx.view.session.tools;
    // If the tools changed during the call, no listing is sure to apply.
    let call =
        request.filter(|it| it.tool_changes == tools.changes).and_then(|it| Some((it, it.target?)));
    match call.map(|(request, name)| (request, name, tools.get(name))) {
        Some((_, _, Some(tool))) => {
            if let Some(schema) = tool.output_schema.clone() {
                let is_in_task = cx.envelope.result.is_none_or(|own| own.span() != result.span());
                cx.defer(move |cx| check_result(cx, is_in_task, &schema));
            }
        }
        Some((request, name, None)) => state.file.get::<Unlisted>().hold(request, name, result, cx),
        None if result.get("structuredContent").is_some() => cx.skip(NOT_LISTED),
        None => {}
    }
}

/// Checks the current message.
fn check_result(cx: &mut MessageContext<'_, '_>, is_in_task: bool, schema: &SavedPart) {
    let payload = cx.envelope.result.or(cx.envelope.params);
    let Some(result) = (if is_in_task { payload.and_then(task_result) } else { payload }) else {
        return;
    };
    let (message, services) = (cx.message, cx.services);
    let site = |token: Json<'_>| Site::token(message, token);
    let content = result.get("structuredContent").ok_or_else(|| site(result));
    if content.is_ok() || !cx.is_placeholder(result) {
        let target = Target { content, context: message.context(), is_own_listing: true };
        compare(target, site, schema, services, &mut cx.diagnostics);
    }
}

/// What is compared with a schema.
struct Target<'a> {
    /// The `structuredContent`, or the site of a result without one.
    content: Result<Json<'a>, Site>,
    context: Context,
    is_own_listing: bool,
}

fn compare(
    Target { content, context, is_own_listing }: Target<'_>,
    site: impl Fn(Json<'_>) -> Site,
    schema: &SavedPart,
    services: &Services,
    diagnostics: &mut Diagnostics<'_>,
) {
    let label = if is_own_listing { "the schema" } else { "the schema, in another session" };
    let content = match content {
        Ok(content) => content,
        Err(site) => {
            let message =
                "the tool has an `outputSchema`, but this result has no `structuredContent`";
            diagnostics
                .report_at(&MISSING_STRUCTURED_CONTENT, site, message, "add it, or set `isError`")
                .warning_if(!is_own_listing)
                .related(Some(schema.clone()), label);
            return;
        }
    };
    let violations = match services.user_schemas.violations(schema.text(), content) {
        Ok(violations) => violations,
        Err(unusable) => return unusable.record(site(content), diagnostics),
    };
    for Violation { at, reason, keyword, is_disputed } in violations {
        let message = format!("this does not match the tool's `outputSchema`: {reason}");
        let help = match is_disputed {
            true => {
                "correct the result or the schema: the TypeScript SDK's client enforces `format` \
                 and `dependencies`, and others do not"
            }
            false => "correct the result or the schema",
        };
        diagnostics
            .report_at(&MISMATCHED_STRUCTURED_CONTENT, site(at), message, help)
            .warning_if(is_disputed || !is_own_listing)
            .related(Some(keyword.map_or_else(|| schema.clone(), |span| schema.part(span))), label)
            .unless_placeholder(is_placeholder(at, context))
            .fallback();
    }
}

fn check_held(
    held: &HeldResult,
    tool: &ListedTool,
    is_own_listing: bool,
    services: &Services,
    diagnostics: &mut Diagnostics<'_>,
) {
    let Some(schema) = &tool.output_schema else { return };
    let document = held.saved.parse();
    let root = document.as_ref().map(|document| document.root());
    let content = root.ok_or_else(|| Site::saved(&held.saved));
    let site = |token: Json<'_>| Site::within(&held.saved, root.unwrap_or(token), token);
    compare(
        Target { content, context: held.context, is_own_listing },
        site,
        schema,
        services,
        diagnostics,
    );
}

fn take_listing(event: &Event<'_>, state: &mut RuleState<'_>, cx: &mut SessionContext<'_, '_>) {
    let (Event::Response { .. } | Event::UnmatchedResponse { .. }) = event else { return };
    let (unlisted, session) = (state.file.get::<Unlisted>(), cx.view.session);
    let tools = cx.envelope.result.and_then(|it| it.get("tools")).into_iter().flat_map(Json::items);
    for name in tools.filter_map(|tool| hash_str(tool.get("name")?)) {
        let Some(tool) = session.tools.get(name) else { continue };
        // After a change, the tools are no longer those that a new session gets.
        if let Some(server) = session.server.filter(|_| session.tools.changes == 0) {
            unlisted.remember(server, name, tool);
        }
        if unlisted.given_up.remove(&(session.key, name)).is_some() && tool.output_schema.is_some()
        {
            cx.exceed_limit(LISTED_TOO_LATE);
        }
    }
    let Some(held) = unlisted.held.get_mut(&session.key) else { return };
    held.retain(|held| {
        let tool =
            session.tools.get(held.tool).filter(|_| held.tool_changes == session.tools.changes);
        if let Some(tool) = tool {
            unlisted.held_memory -= held.memory();
            check_held(held, tool, true, cx.services, &mut cx.diagnostics);
        }
        tool.is_none()
    });
    if held.is_empty() {
        unlisted.held.remove(&session.key);
    }
}

fn finish(
    state: &mut TypeMap,
    services: &Services,
    diagnostics: &mut Diagnostics<'_>,
) -> Option<(&'static str, u64)> {
    let unlisted = state.find::<Unlisted>()?;
    while unlisted.release_oldest(services, diagnostics).is_some() {}
    Some((NOT_LISTED, unlisted.unchecked))
}

impl Unlisted {
    fn hold(
        &mut self,
        request: &Request<'_>,
        tool: u64,
        result: Json<'_>,
        cx: &mut SessionContext<'_, '_>,
    ) {
        let saved = match result.get("structuredContent") {
            Some(content) => Saved::of(cx.message, content),
            None if cx.is_placeholder(result) => return,
            None => Saved::position_of(cx.message, result),
        };
        let (session, context) = (cx.view.session, cx.message.context());
        let held = HeldResult {
            tool,
            server: session.server,
            tool_changes: request.tool_changes,
            saved,
            context,
        };
        self.held_memory += held.memory();
        self.held.entry(session.key).or_default().push(held);
        while self.held_memory > MEMORY_BUDGET
            && self.release_oldest(cx.services, &mut cx.diagnostics).is_some()
        {}
    }

    /// Stops waiting for the oldest session's own listing, and uses those of other sessions.
    fn release_oldest(
        &mut self,
        services: &Services,
        diagnostics: &mut Diagnostics<'_>,
    ) -> Option<()> {
        let (session, results) = self.held.pop_first()?;
        for held in results {
            self.held_memory -= held.memory();
            let server = held.server.filter(|_| held.tool_changes == 0);
            let is_structured = !held.saved.text.is_empty();
            match server.map(|server| self.listed.get(&(server, held.tool))) {
                Some(Some(Some(tool))) => check_held(&held, tool, false, services, diagnostics),
                Some(None) if is_structured && self.listed_memory > MEMORY_BUDGET => {
                    diagnostics.exceed_limit(TOO_MANY_TOOLS, Site::saved(&held.saved));
                }
                _ => {
                    self.unchecked += u64::from(is_structured);
                    self.given_up.insert((session, held.tool), ());
                }
            }
        }
        Some(())
    }

    fn remember(&mut self, server: u64, name: u64, tool: &Arc<ListedTool>) {
        fn schema(tool: &ListedTool) -> Option<&str> {
            tool.output_schema.as_ref().map(SavedPart::text)
        }
        match self.listed.get_mut(&(server, name)) {
            Some(known) => {
                _ = known.take_if(|it| !Arc::ptr_eq(it, tool) && schema(it) != schema(tool))
            }
            None if self.listed_memory <= MEMORY_BUDGET => {
                self.listed_memory += tool.saved.memory();
                self.listed.insert((server, name), Some(tool.clone()));
            }
            None => {}
        }
    }
}
