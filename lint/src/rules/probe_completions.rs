//! What the probe's completion requests show about a server.

use foldhash::HashSet;
use mcplumb_scan::json::Json;
use mcplumb_schema::{Revision, code, method, purpose};

use super::examples::{answer, probed};
use crate::context::{RuleState, SessionContext};
use crate::envelope::hash;
use crate::registry::Registry;
use crate::rule::{Example, Rule, Severity};
use crate::session::{Answer, Event};
use crate::type_map::State;

const MAX_VALUES: usize = 100;

static TITLE_NOT_MATCHED: Rule = Rule {
    name: "title-not-matched",
    severity: Severity::Warning,
    what: "A probed server finds a completion by the start of its value, but not of its title.",
    why: "Users see the title, so that is what they type, and the item vanishes as they do. A \
          server that documents its choice may turn this rule off.",
    clause: r#"SEP-2293, "Server Behaviour""#,
    example: None,
};

static UNKNOWN_REFERENCE_ACCEPTED: Rule = Rule {
    name: "unknown-reference-accepted",
    severity: Severity::Warning,
    what: "A probed server does not answer with -32602 when asked to complete a prompt that it \
           does not have.",
    why: "A client cannot tell a stale or mistyped name from a prompt with nothing to suggest.",
    clause: r#"from 2025-03-26, server/utilities/completion, "Error Handling""#,
    example: Some(Example {
        setup: &[probed!(
            "unknown-reference",
            r#"{"jsonrpc":"2.0","id":1,"method":"completion/complete","params":{"ref":{"type":"ref/prompt","name":"mcplumb-no-such-prompt"},"argument":{"name":"entry","value":""}}}"#
        )],
        bad: answer!(1, r#""result":{"completion":{"values":[]}}"#),
        good: answer!(1, r#""error":{"code":-32602,"message":"Unknown prompt"}"#),
    }),
};

static REFUSED_COMPLETIONS: Rule = Rule {
    name: "refused-completions",
    severity: Severity::Warning,
    what: "A probed server answers -32602 and never offers a value for an argument that it lists, or \
           says that its own values failed validation.",
    why: "Users get no suggestions. The usual cause is a handler that returns numbers, which the \
          SDK refuses to send and reports as the client's mistake.",
    clause: "mcplumb's own, for `probe`",
    example: Some(Example {
        setup: &[probed!(
            "last-completion",
            r#"{"jsonrpc":"2.0","id":1,"method":"completion/complete","params":{"ref":{"type":"ref/prompt","name":"review"},"argument":{"name":"entry","value":"test"}}}"#
        )],
        bad: answer!(1, r#""error":{"code":-32602,"message":"Invalid params"}"#),
        good: answer!(1, r#""result":{"completion":{"values":[]}}"#),
    }),
};

pub(super) fn register(registry: &mut Registry) {
    registry.rules(&[&TITLE_NOT_MATCHED]).on_events(&[method::COMPLETE], check_titles);
    registry.rules(&[&UNKNOWN_REFERENCE_ACCEPTED]).on_events(&[method::COMPLETE], check_reference);
    registry.rules(&[&REFUSED_COMPLETIONS]).on_events(&[method::COMPLETE], check_refusals);
}

/// The answers to the starts of one title, which precede the request for the start of its value.
#[derive(Default)]
struct TitleSearches {
    typed: String,
    searches: Vec<Search>,
    /// The argument of the latest finding, since one is enough for each.
    reported: Option<u64>,
}

impl State for TitleSearches {}

struct Search {
    typed: String,
    /// The hashes of the offered values, or `None` if the request was refused.
    values: Option<HashSet<u64>>,
    /// Whether matches may have been left out.
    is_partial: bool,
}

impl Search {
    fn new(typed: String, completion: Option<Json<'_>>) -> Self {
        let field = |name| completion?.get(name);
        let items = || field("values").into_iter().flat_map(Json::items);
        let count = items().count();
        let is_partial = field("hasMore").is_some_and(|it| it.raw() == "true")
            || field("total").and_then(Json::as_f64).is_some_and(|total| total > count as f64)
            || count >= MAX_VALUES;
        let values = completion.map(|_| items().map(|item| hash(value_of(item))).collect());
        Self { typed, values, is_partial }
    }
}

fn value_of(item: Json<'_>) -> String {
    let value = item.get("value").unwrap_or(item);
    value.as_str().map_or_else(|| value.raw().to_owned(), Into::into)
}

fn check_titles(event: &Event<'_>, state: &mut RuleState<'_>, cx: &mut SessionContext<'_, '_>) {
    let (Event::Request(request) | Event::Response { request, .. }) = *event else { return };
    let Some(why @ (purpose::TITLE_PREFIX | purpose::VALUE_PREFIX)) = request.purpose else {
        return;
    };
    let state: &mut TitleSearches = state.session.get();
    let completion = cx.envelope.result.and_then(|result| result.get("completion"));
    if let Event::Request(_) = event {
        let typed = cx.envelope.param("argument").and_then(|it| it.get("value")?.as_str());
        state.typed = typed.unwrap_or_default().into_owned();
    } else if why == purpose::TITLE_PREFIX {
        state.searches.truncate(1);
        state.searches.push(Search::new(state.typed.clone(), completion));
    } else {
        let searches = std::mem::take(&mut state.searches);
        let mut items =
            completion.and_then(|it| it.get("values")).into_iter().flat_map(Json::items);
        if state.reported != request.target
            && let Some(title) = items.find_map(|item| unmatched_title(item, &searches))
        {
            state.reported = request.target;
            let message = "typing the start of this item's value finds it, but typing the start of \
                           its title does not";
            cx.report(
                &TITLE_NOT_MATCHED,
                title,
                message,
                "match what was typed against `title` as well as `value`",
            );
        }
    }
}

/// Returns the item's title if the searches were for it, and prove that it is not matched.
fn unmatched_title<'a>(item: Json<'a>, searches: &[Search]) -> Option<Json<'a>> {
    let (title, value) = (item.get("title")?, value_of(item));
    let mut is_proven = false;
    for Search { typed, values, is_partial } in searches {
        let is_found = values.as_ref()?.contains(&hash(&value));
        // Matching on the value alone explains a match for text that the value contains.
        let is_explained = value.to_lowercase().contains(&typed.trim().to_lowercase());
        if !title.as_str()?.starts_with(typed) || (is_found && !is_explained) {
            return None;
        }
        is_proven = !is_found && !is_partial;
    }
    is_proven.then_some(title)
}

/// Whether the unknown reference was a prompt. The specification names no error for a template.
#[derive(Default)]
struct AskedForPrompt(bool);

impl State for AskedForPrompt {}

fn check_reference(event: &Event<'_>, state: &mut RuleState<'_>, cx: &mut SessionContext<'_, '_>) {
    let (Event::Request(request) | Event::Response { request, .. }) = *event else { return };
    if request.purpose != Some(purpose::UNKNOWN_REFERENCE) {
        return;
    }
    let AskedForPrompt(is_prompt) = state.session.get();
    if let Event::Request(_) = event {
        *is_prompt = cx.envelope.param("ref").is_some_and(|it| it.get("name").is_some());
        return;
    }
    let expected =
        request.revision.unwrap_or(Revision::LATEST).profile().errors.unknown_completion_prompt;
    let Some(expected) = expected.filter(|_| *is_prompt && !cx.was_retried()) else { return };
    let (at, answer) = match cx.envelope.error_code() {
        Some(code) if code == expected || code == code::METHOD_NOT_FOUND => return,
        Some(code) => (cx.envelope.root.at("/error/code"), format!("error {code}")),
        None => (cx.envelope.result, "a result".to_owned()),
    };
    let (at, message) = (
        at.unwrap_or(cx.envelope.root),
        format!("completing a prompt that does not exist gave {answer}"),
    );
    cx.report(
        &UNKNOWN_REFERENCE_ACCEPTED,
        at,
        message,
        "check `ref`, and answer with error -32602",
    );
}

/// The argument of the latest finding, since one is enough for each.
#[derive(Default)]
struct RefusedArgument(Option<u64>);

impl State for RefusedArgument {}

fn check_refusals(event: &Event<'_>, state: &mut RuleState<'_>, cx: &mut SessionContext<'_, '_>) {
    let Event::Response { request, answer: Answer::Error(error) } = *event else { return };
    let Some(why @ (purpose::COMPLETION | purpose::LAST_COMPLETION)) = request.purpose else {
        return;
    };
    let text = error.get("message").and_then(Json::as_str).unwrap_or_default();
    // Pydantic names the model that it could not build, which here is the server's own result.
    let blames_own_values = text.contains("validation error")
        && text.contains(" for Complet")
        && text.contains("values");
    let message = match why {
        _ if cx.envelope.error_code() != Some(code::INVALID_PARAMS) => return,
        _ if blames_own_values => {
            "the server refused a completion because its own values failed validation"
        }
        purpose::LAST_COMPLETION => {
            "the server refuses completion requests for an argument that it lists, and offers no value"
        }
        _ => return,
    };
    let RefusedArgument(reported) = state.session.get();
    if std::mem::replace(reported, request.target) != request.target {
        let help = "return every value as a string, and an empty list if there is nothing to offer";
        cx.report(&REFUSED_COMPLETIONS, error.get("code").unwrap_or(error), message, help);
    }
}
