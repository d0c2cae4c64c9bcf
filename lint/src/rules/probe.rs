//! What only a client that knows why it asked can tell. The probe marks that in its recording.

use foldhash::HashSet;
use mcplumb_scan::Item;
use mcplumb_scan::json::Kind;
use mcplumb_schema::{code, method, purpose};

use super::examples::{answer, probed};
use crate::context::{HttpContext, RuleState, Services, SessionContext};
use crate::diagnostic::{Diagnostics, Site};
use crate::envelope::{hash, hash_str};
use crate::registry::Registry;
use crate::rule::{Example, Rule, Severity};
use crate::session::http::{HttpEvent, SESSION_ID, may_hold_message};
use crate::session::{Answer, Event};
use crate::type_map::{State, TypeMap};

const OWN_CLAUSE: &str = "mcplumb's own, for `probe`";

static FAILED_REQUEST: Rule = Rule {
    name: "failed-request",
    severity: Severity::Warning,
    what: "A probed server fails to list what it declares, to complete an argument that it lists, or \
           to serve another request that it must.",
    why: "Any client will meet the same error, and what the answer would have held is unchecked.",
    clause: OWN_CLAUSE,
    example: Some(Example {
        setup: &[probed!(
            "listing",
            r#"{"jsonrpc":"2.0","id":1,"method":"tools/list","params":{}}"#
        )],
        bad: answer!(1, r#""error":{"code":-32603,"message":"No tools"}"#),
        good: answer!(1, r#""result":{"tools":[]}"#),
    }),
};

static ENDLESS_LISTING: Rule = Rule {
    name: "endless-listing",
    severity: Severity::Warning,
    what: "A probed server gives a `nextCursor` that it gave before in the same listing.",
    why: "A client that reads every page never gets to the end.",
    clause: "every revision, server/utilities/pagination",
    example: Some(Example {
        setup: &[
            probed!("listing", r#"{"jsonrpc":"2.0","id":1,"method":"tools/list","params":{}}"#),
            answer!(1, r#""result":{"tools":[],"nextCursor":"2"}"#),
            probed!(
                "listing",
                r#"{"jsonrpc":"2.0","id":2,"method":"tools/list","params":{"cursor":"2"}}"#
            ),
        ],
        bad: answer!(2, r#""result":{"tools":[],"nextCursor":"2"}"#),
        good: answer!(2, r#""result":{"tools":[]}"#),
    }),
};

static UNEXPECTED_CALL_OUTCOME: Rule = Rule {
    name: "unexpected-call-outcome",
    severity: Severity::Error,
    what: "One of the probe's `--calls` fails, or succeeds although it has `\"fails\": true`.",
    why: "The server no longer does what the list of calls expects, and the result that the call \
          was meant to produce is unchecked.",
    clause: OWN_CLAUSE,
    example: Some(Example {
        setup: &[probed!(
            "call",
            r#"{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"count"}}"#
        )],
        bad: answer!(1, r#""result":{"content":[],"isError":true}"#),
        good: answer!(1, r#""result":{"content":[]}"#),
    }),
};

static INCOMPLETE_PROBE: Rule = Rule {
    name: "incomplete-probe",
    severity: Severity::Error,
    what: "A probe ended early: the server hung, died, flooded or refused, or a limit was reached.",
    why: "The rest of the server is unchecked. The probe's exit code is 2, whatever this rule's level.",
    clause: OWN_CLAUSE,
    example: None,
};

pub(super) fn register(registry: &mut Registry) {
    let others =
        [method::COMPLETE, method::PING, method::DISCOVER, method::SET_LOG_LEVEL, method::LISTEN];
    let calls = [method::CALL_TOOL, method::GET_PROMPT, method::READ_RESOURCE];
    registry
        .rules(&[&FAILED_REQUEST])
        .on_events(&[&method::LISTINGS[..], &others].concat(), check_failure)
        .on_http(check_refusal);
    registry.rules(&[&ENDLESS_LISTING]).on_events(&method::LISTINGS, check_cursor);
    registry.rules(&[&UNEXPECTED_CALL_OUTCOME]).on_events(&calls, check_call);
    registry.rules(&[&INCOMPLETE_PROBE]).on_item(check_stop);
}

/// The method and target of the latest finding, since one is enough for each.
#[derive(Default)]
struct LatestFailure(u64);

impl State for LatestFailure {}

fn check_failure(event: &Event<'_>, state: &mut RuleState<'_>, cx: &mut SessionContext<'_, '_>) {
    let Event::Response { request, answer: Answer::Error(error) } = *event else { return };
    let Some(code) = cx.envelope.error_code() else { return };
    let is_expected = match request.purpose {
        Some(purpose::LISTING | purpose::BASIC_REQUEST) => false,
        // A server may insist on more typing, or on context.
        Some(
            purpose::COMPLETION
            | purpose::LAST_COMPLETION
            | purpose::TITLE_PREFIX
            | purpose::VALUE_PREFIX,
        ) => code == code::INVALID_PARAMS,
        _ => return,
    };
    // Other rules report a method that is not found, except for a subscription.
    let is_reported = code == code::METHOD_NOT_FOUND && request.name() != method::LISTEN;
    if is_expected || is_reported || cx.was_retried() {
        return;
    }
    let (LatestFailure(latest), key) =
        (state.session.get(), hash((request.name(), request.target)));
    if std::mem::replace(latest, key) != key {
        let message = format!("a valid `{}` request failed with error {code}", request.name());
        let help = match request.purpose {
            Some(purpose::BASIC_REQUEST) => "serve it; any client may send this",
            _ => "with nothing to offer, send an empty list",
        };
        cx.report(&FAILED_REQUEST, error.get("code").unwrap_or(error), message, help);
    }
}

/// Reports a valid request that gets an HTTP error and no response with its id.
fn check_refusal(event: HttpEvent<'_>, cx: &mut HttpContext<'_, '_>) {
    let exchange = cx.exchange;
    let has_expired = exchange.status == Some(404) && exchange.header(SESSION_ID).is_some();
    if !exchange.is_basic || exchange.is_success() || exchange.is_intercepted() || has_expired {
        return;
    }
    let site = match event {
        HttpEvent::Response(head) if !may_hold_message(head) => Site::Text(head.place()),
        HttpEvent::Message(message, error) if error.id.is_none_or(|id| id.kind() == Kind::Null) => {
            Site::token(message, error.root)
        }
        _ => return,
    };
    let message = format!("a valid `{}` request got {}", exchange.method(), exchange.status_text());
    cx.report(
        &FAILED_REQUEST,
        site,
        message,
        "serve it, also while another request is in progress",
    );
}

/// The hashes of the cursors of the current listing.
#[derive(Default)]
struct Cursors(HashSet<u64>);

impl State for Cursors {
    fn memory(&self) -> usize {
        self.0.capacity() * size_of::<u64>()
    }
}

fn check_cursor(event: &Event<'_>, state: &mut RuleState<'_>, cx: &mut SessionContext<'_, '_>) {
    let Some((request, result)) =
        event.final_result().filter(|it| it.0.purpose == Some(purpose::LISTING))
    else {
        return;
    };
    let Cursors(cursors) = state.session.get();
    if request.target.is_none() {
        cursors.clear();
    }
    if let Some(token) = result.get("nextCursor")
        && hash_str(token).is_some_and(|cursor| !cursors.insert(cursor))
    {
        let message = format!("`{}` gave this cursor before, so it never ends", request.name());
        cx.report(
            &ENDLESS_LISTING,
            token,
            message,
            "honor `cursor`, and leave `nextCursor` out of the last page",
        );
    }
}

fn check_call(event: &Event<'_>, _: &mut RuleState<'_>, cx: &mut SessionContext<'_, '_>) {
    let Event::Response { request, answer } = *event else { return };
    let (at, has_failed) = match answer {
        Answer::Error(error) if !cx.was_retried() => (error, true),
        Answer::Result(result) => result
            .get("isError")
            .filter(|it| it.raw() == "true")
            .map_or((result, false), |it| (it, true)),
        _ => return,
    };
    let (outcome, help) = match (request.purpose, has_failed) {
        (Some(purpose::CALL), true) => {
            ("failed", r#"fix the server or the call, or add `"fails": true` to the call"#)
        }
        (Some(purpose::FAILING_CALL), false) => {
            ("should have failed", r#"fix the server, or remove `"fails"` from the call"#)
        }
        _ => return,
    };
    cx.report(
        &UNEXPECTED_CALL_OUTCOME,
        at,
        format!("this `{}` request {outcome}", request.name()),
        help,
    );
}

fn check_stop(item: &Item<'_>, _: &mut TypeMap, _: &Services, diagnostics: &mut Diagnostics<'_>) {
    if let Item::Stopped { place, reason, .. } = item {
        let (site, message) =
            (Site::Text(place.clone()), format!("the probe stopped here: {reason}"));
        diagnostics.report_at(
            &INCOMPLETE_PROBE,
            site,
            message,
            "nothing after the last request was checked",
        );
    }
}
