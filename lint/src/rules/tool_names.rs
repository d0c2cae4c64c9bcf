//! The names of tools.

use foldhash::HashMap;
use mcplumb_scan::json::Json;
use mcplumb_schema::method;

use super::examples::FIND_BOOK;
use crate::context::{RuleContext, RuleState, SessionContext};
use crate::diagnostic::Reporter;
use crate::envelope::hash_str;
use crate::location::{Location, TOOL};
use crate::registry::Registry;
use crate::rule::{Example, Rule, Severity};
use crate::session::Event;
use crate::source::Mark;
use crate::type_map::State;
use crate::wording::quote;

static INVALID_TOOL_NAME: Rule = Rule {
    name: "invalid-tool-name",
    severity: Severity::Warning,
    what: "A tool's name is not 1 to 128 ASCII letters, digits, `_`, `-` and `.`, or is listed \
           twice, on one page or on two.",
    why: "Clients pass the name to model APIs, which refuse others, and call a tool by its name alone.",
    clause: r#"2025-11-25 on, server/tools, "Tool Names""#,
    example: Some(Example {
        setup: &[],
        bad: r#"{"name":"Find a book","inputSchema":{"type":"object"}}"#,
        good: FIND_BOOK,
    }),
};

pub(super) fn register(registry: &mut Registry) {
    registry
        .rules(&[&INVALID_TOOL_NAME])
        .on_value(TOOL, check_format)
        .on_value(Location::result(method::LIST_TOOLS, &["tools"]), check_page)
        .on_events(&[method::LIST_TOOLS], check_across_pages);
}

fn check_format(cx: &mut RuleContext<'_, '_>, tool: Json<'_>) {
    let name = tool.get("name").filter(|_| cx.schema.profile.has_tool_name_format);
    let Some((name, text)) = name.zip(name.and_then(Json::as_str)) else { return };
    let message =
        if !text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-.".contains(&byte)) {
            "a tool's name should have only ASCII letters, digits, `_`, `-` and `.`"
        } else if !(1..=128).contains(&text.len()) {
            "a tool's name should have 1 to 128 characters"
        } else {
            return;
        };
    cx.report(
        &INVALID_TOOL_NAME,
        name,
        message,
        "keep the name plain, and put the wording in `title`",
    );
}

/// The name of each tool, with its hash.
fn names(tools: Json<'_>) -> impl Iterator<Item = (u64, Json<'_>)> {
    tools
        .items()
        .filter_map(|tool| tool.get("name"))
        .filter_map(|name| Some((hash_str(name)?, name)))
}

fn check_page(cx: &mut RuleContext<'_, '_>, tools: Json<'_>) {
    let mut seen = HashMap::default();
    for (key, name) in names(tools) {
        let first = *seen.entry(key).or_insert(name);
        if !first.same(name) {
            let first = cx.mark(first);
            report_duplicate(cx, name, first);
        }
    }
}

/// The pages so far of a listing that goes on.
#[derive(Default)]
struct OpenListing {
    names: HashMap<u64, Mark>,
    /// The hash of the cursor that continues it, and the number of changes to the tools then.
    next: Option<(u64, u32)>,
}

impl State for OpenListing {
    fn memory(&self) -> usize {
        self.names.capacity() * size_of::<(u64, Mark)>()
    }
}

fn check_across_pages(
    event: &Event<'_>,
    state: &mut RuleState<'_>,
    cx: &mut SessionContext<'_, '_>,
) {
    let Some((request, result)) = event.final_result() else { return };
    let next_cursor = result.get("nextCursor").and_then(hash_str);
    let Some(tools) = result.get("tools").filter(|_| request.target.or(next_cursor).is_some())
    else {
        return;
    };
    let (listing, changes) = (state.session.get::<OpenListing>(), cx.view.session.tools.changes);
    // A cursor that leads back to its own page is another rule's concern.
    if listing.next != request.target.map(|it| (it, changes))
        || request.target == next_cursor
        || cx.view.session.is_ambiguous
    {
        listing.names.clear();
    }
    for (first, name) in
        names(tools).filter_map(|(key, name)| Some((listing.names.get(&key)?, name)))
    {
        report_duplicate(cx, name, *first);
    }
    listing.next = next_cursor.map(|cursor| (cursor, changes));
    match next_cursor {
        Some(_) => listing.names.extend(names(tools).map(|(key, name)| (key, cx.mark(name)))),
        None => *listing = OpenListing::default(),
    }
}

fn report_duplicate(reporter: &mut Reporter<'_>, name: Json<'_>, first: Mark) {
    let message = format!("another tool is named {} too", quote(name));
    reporter
        .report(&INVALID_TOOL_NAME, name, message, "rename one of them")
        .related(Some(first), "the other tool");
}
