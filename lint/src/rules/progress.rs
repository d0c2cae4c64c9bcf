//! Progress tokens, which last as long as their request or its task.

use foldhash::HashMap;
use mcplumb_schema::{Side, meta, method};

use super::examples::{HANDSHAKE, INITIALIZE, INITIALIZE_RESULT, INITIALIZED};
use crate::context::{RuleState, SessionContext};
use crate::envelope::Id;
use crate::recent::Recent;
use crate::registry::Registry;
use crate::rule::{Example, Rule, Severity};
use crate::session::http::is_stored;
use crate::session::{Answer, Era, Event, Request};
use crate::source::Mark;
use crate::type_map::State;

const CALL: &str = r#"{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"find","_meta":{"progressToken":"p1"}}}"#;
const PROGRESS: &str = r#"{"jsonrpc":"2.0","method":"notifications/progress","params":{"progressToken":"p1","progress":1}}"#;

static INVALID_PROGRESS_TOKEN: Rule = Rule {
    name: "invalid-progress-token",
    severity: Severity::Error,
    what: "Progress is reported for a token that no request in flight has, or two requests in \
           flight share a token. From 2026-07-28 on, it must be on its own request's HTTP stream.",
    why: "The requester cannot tell what the progress belongs to, and some clients end the session.",
    clause: r#"every revision, progress, "Behavior Requirements""#,
    example: Some(Example { setup: HANDSHAKE, bad: PROGRESS, good: CALL }),
};

static STALLED_PROGRESS: Rule = Rule {
    name: "stalled-progress",
    severity: Severity::Error,
    what: "`progress` does not increase from one notification to the next.",
    why: "Each notification must report more than the last, even if the total is unknown.",
    clause: r#"every revision, progress, "Progress Flow""#,
    example: Some(Example {
        setup: &[INITIALIZE, INITIALIZE_RESULT, INITIALIZED, CALL, PROGRESS],
        bad: r#"{"jsonrpc":"2.0","method":"notifications/progress","params":{"progressToken":"p1","progress":0}}"#,
        good: r#"{"jsonrpc":"2.0","method":"notifications/progress","params":{"progressToken":"p1","progress":2}}"#,
    }),
};

pub(super) fn register(registry: &mut Registry) {
    registry
        .rules(&[&INVALID_PROGRESS_TOKEN, &STALLED_PROGRESS])
        .on_any_event(follow_requests)
        .on_events(&[method::PROGRESS], check_notification);
}

/// More requests than this with one token mean that the file lacks their responses.
const MAX_HOLDERS: usize = 32;

/// A request that may still get progress.
struct Holder {
    id: Id,
    serial: u64,
    sender: Option<Side>,
    generation: u32,
    mark: Mark,
    /// It may end without a sign in the file, as when it is cancelled or has become a task.
    may_have_ended: bool,
}

#[derive(Default)]
struct Token {
    holders: Vec<Holder>,
    latest: Option<(f64, Mark)>,
}

#[derive(Default)]
struct Tokens {
    active: HashMap<Id, Token>,
    /// The message that ended each of the latest tokens.
    ended: Recent<Id, Mark, 8>,
}

impl State for Tokens {
    fn memory(&self) -> usize {
        self.active.capacity() * (size_of::<(Id, Token)>() + size_of::<Holder>())
            + self.ended.memory()
    }
}

fn follow_requests(event: &Event<'_>, state: &mut RuleState<'_>, cx: &mut SessionContext<'_, '_>) {
    let Some((request, id)) = event.request().and_then(|it| Some((it, it.progress_token?))) else {
        return;
    };
    let tokens = state.session.get::<Tokens>();
    match event {
        Event::Request(_) => open(tokens.active.entry(id).or_default(), request, cx),
        Event::Cancelled(_) | Event::Response { answer: Answer::Task(_), .. } => {
            let holders = tokens.active.get_mut(&id).into_iter().flat_map(|it| &mut it.holders);
            holders
                .filter(|it| it.serial == request.serial)
                .for_each(|it| it.may_have_ended = true);
        }
        Event::Response { .. } | Event::TaskEnded(_) => {
            let Some(token) = tokens.active.get_mut(&id) else { return };
            let is_superseded = |it: &Holder| {
                it.serial < request.serial
                    && (it.may_have_ended || it.generation != request.generation)
            };
            token.holders.retain(|it| it.serial != request.serial && !is_superseded(it));
            if token.holders.is_empty() {
                tokens.active.remove(&id);
                tokens.ended.insert(id, cx.mark(cx.envelope.id.unwrap_or(cx.envelope.root)));
            }
        }
        _ => {}
    }
}

fn open(token: &mut Token, request: &Request<'_>, cx: &mut SessionContext<'_, '_>) {
    let Some(at) = cx.envelope.meta(meta::PROGRESS_TOKEN) else { return };
    let Request { id, serial, sender, generation, era, .. } = *request;
    for holder in &mut token.holders {
        let mut pending = cx.view.pending.with_id(holder.id);
        holder.may_have_ended |= pending.any(|it| it.serial == holder.serial && it.is_refused);
    }
    // A stateless client cancels by closing the stream. A stored exchange hides when that happened,
    // and when the client answered a request in it.
    let context = cx.message.context();
    let may_have_ended = is_stored(context) || era == Era::Stateless && context.exchange.is_some();
    let is_rival =
        |it: &&Holder| !it.may_have_ended && (it.sender, it.generation) == (sender, generation);
    if let Some(rival) = token.holders.iter().rfind(is_rival)
        && sender.is_some()
        && cx.view.session.is_exclusive()
    {
        let message = "a request that is still in flight has the same token";
        cx.report(&INVALID_PROGRESS_TOKEN, at, message, "use the request's id as its token")
            .related(Some(rival.mark), "first used here");
    }
    if token.holders.len() == MAX_HOLDERS {
        token.holders.remove(0);
    }
    token.holders.reserve_exact(1);
    token.holders.push(Holder {
        id,
        serial,
        sender,
        generation,
        mark: cx.mark(at),
        may_have_ended,
    });
    token.latest = None;
}

fn check_notification(
    event: &Event<'_>,
    state: &mut RuleState<'_>,
    cx: &mut SessionContext<'_, '_>,
) {
    let Event::Notification { .. } = event else { return };
    let call = cx.view.stateless_call();
    if let Some((call, at)) = call.zip(cx.envelope.param("progressToken"))
        && Id::of(at) != call.progress_token
    {
        let message = "the request on whose stream this arrives does not have this token";
        cx.report(
            &INVALID_PROGRESS_TOKEN,
            at,
            message,
            "send progress on its own request's stream",
        );
    } else if (cx.is_proven() || call.is_some() && cx.view.session.is_unbroken())
        && !cx.skip_if_untimed()
    {
        advance(state.session.get(), cx);
    }
}

fn advance(tokens: &mut Tokens, cx: &mut SessionContext<'_, '_>) -> Option<()> {
    let at = cx.envelope.param("progressToken")?;
    let id = Id::of(at)?;
    let Some(token) = tokens.active.get_mut(&id) else {
        // Another client's request may have had the same token, and ended first.
        let call = cx.view.stateless_call();
        if call.is_some_and(|call| cx.view.pending.with_id(call.id).next().is_some()) {
            return None;
        }
        let end = tokens.ended.get(&id).copied();
        let (message, help) = match end {
            Some(_) => {
                ("the request with this token has ended", "send all progress before the response")
            }
            None => (
                "no request in flight has this token",
                "report progress only when `_meta` has a `progressToken`, and echo it",
            ),
        };
        cx.report(&INVALID_PROGRESS_TOKEN, at, message, help).related(end, "it ended here");
        return None;
    };
    // With several holders, the notifications of two requests may alternate.
    let progress = cx.envelope.param("progress").filter(|_| token.holders.len() == 1)?;
    let (before, mark) = token.latest.replace((progress.as_f64()?, cx.mark(progress)))?;
    if progress.as_f64()? <= before {
        let message = format!("progress was already {before}");
        cx.report(&STALLED_PROGRESS, progress, message, "notify only when it has grown")
            .related(Some(mark), "the previous value");
    }
    None
}
