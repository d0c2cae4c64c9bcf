//! Notifications that must refer to something that the peer asked for.

use mcplumb_scan::json::Json;
use mcplumb_schema::Side;

use super::{HANDSHAKE, INITIALIZE, INITIALIZE_RESULT, INITIALIZED, PING};
use crate::conversation::Recent;
use crate::envelope::{Envelope, Id};
use crate::fault::Faults;
use crate::{Example, Rule, Severity};

const CALL: &str = r#"{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"find","_meta":{"progressToken":"p1"}}}"#;
const PROGRESS: &str = r#"{"jsonrpc":"2.0","method":"notifications/progress","params":{"progressToken":"p1","progress":1}}"#;
const SUBSCRIPTION_ID: &str = "io.modelcontextprotocol/subscriptionId";

pub(crate) static INVALID_PROGRESS_TOKEN: Rule = Rule {
    name: "invalid-progress-token",
    severity: Severity::Error,
    what: "Progress is reported for a token that no request in flight has, or two requests in \
           flight share a token.",
    why: "The requester cannot tell what the progress belongs to, and some clients end the session.",
    clause: r#"every revision, progress, "Behavior Requirements""#,
    example: Some(Example { setup: HANDSHAKE, bad: PROGRESS, good: CALL }),
};

pub(crate) static STALLED_PROGRESS: Rule = Rule {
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

pub(crate) static INVALID_CANCELLATION: Rule = Rule {
    name: "invalid-cancellation",
    severity: Severity::Error,
    what: "A cancellation names `initialize`, or an id that no request had.",
    why: "The request that was meant runs on. Cancelling one that has just ended is fine.",
    clause: r#"every revision, cancellation, "Behavior Requirements""#,
    example: Some(Example {
        setup: &[INITIALIZE, INITIALIZE_RESULT, INITIALIZED, PING],
        bad: r#"{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":9}}"#,
        good: r#"{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":1}}"#,
    }),
};

pub(crate) static UNREQUESTED_NOTIFICATION: Rule = Rule {
    name: "unrequested-notification",
    severity: Severity::Error,
    what: "From 2026-07-28 on, a server logs although no request set a log level, or reports a \
           change outside a subscription that asked for it.",
    why: "Without sessions, a client gets only the notifications that it opted into.",
    clause: r#"2026-07-28, server/utilities/logging, "Per-request log level"; basic/patterns/subscriptions"#,
    example: Some(Example {
        setup: &[
            r#"{"jsonrpc":"2.0","id":0,"method":"server/discover","params":{"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}}}"#,
            r#"{"jsonrpc":"2.0","id":0,"result":{"resultType":"complete","supportedVersions":["2026-07-28"],"capabilities":{"tools":{"listChanged":true}},"ttlMs":0,"cacheScope":"public"}}"#,
            r#"{"jsonrpc":"2.0","id":1,"method":"subscriptions/listen","params":{"notifications":{"toolsListChanged":true},"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}}}"#,
        ],
        bad: r#"{"jsonrpc":"2.0","method":"notifications/tools/list_changed"}"#,
        good: r#"{"jsonrpc":"2.0","method":"notifications/tools/list_changed","params":{"_meta":{"io.modelcontextprotocol/subscriptionId":1}}}"#,
    }),
};

#[derive(Default)]
struct Token {
    /// By [`Side`], and last for an unknown sender: both sides may use the same token at once.
    in_flight: [usize; 3],
    last: Option<f64>,
}

impl Token {
    fn of(&mut self, sender: Option<Side>) -> &mut usize {
        &mut self.in_flight[sender.map_or(2, |side| side as usize)]
    }
}

/// The progress tokens of a conversation.
#[derive(Default)]
pub(crate) struct Progress {
    tokens: Recent<Id, Token, 4096>,
}

impl Progress {
    pub fn weight(&self) -> usize {
        self.tokens.weight(0)
    }

    /// `is_proven` says that no message of the conversation is missing.
    pub fn open<'a>(
        &mut self,
        token: Json<'a>,
        sender: Option<Side>,
        is_proven: bool,
        faults: &mut Faults<'a>,
    ) -> Option<Id> {
        let id = Id::of(token)?;
        let state = self.tokens.entry(id);
        state.last = None;
        *state.of(sender) += 1;
        if is_proven && sender.is_some() && *state.of(sender) > 1 {
            let message = "a request that is still in flight has the same token";
            faults.report(
                &INVALID_PROGRESS_TOKEN,
                token,
                message,
                "use the request's id as its token",
            );
        }
        Some(id)
    }

    pub fn close(&mut self, token: Id, sender: Option<Side>) {
        let in_flight = self.tokens.entry(token).of(sender);
        *in_flight = in_flight.saturating_sub(1);
    }

    pub fn advance<'a>(&mut self, call: &Envelope<'a>, faults: &mut Faults<'a>) -> Option<()> {
        let token = call.param("progressToken")?;
        let id = Id::of(token)?;
        let (message, help) =
            match self.tokens.get(&id).map(|state| state.in_flight.iter().sum::<usize>()) {
                None if self.tokens.has_forgotten() => return None,
                None => (
                    "no request has this token",
                    "report progress only when `_meta` has a `progressToken`, and echo it",
                ),
                Some(0) => (
                    "the request with this token has ended",
                    "send all progress before the response",
                ),
                Some(1) => {
                    let progress = call.param("progress")?;
                    let last = self.tokens.entry(id).last.replace(progress.as_f64()?)?;
                    if progress.as_f64()? <= last {
                        let message = format!("progress was {last} already");
                        faults.report(
                            &STALLED_PROGRESS,
                            progress,
                            message,
                            "notify only when it has grown",
                        );
                    }
                    return None;
                }
                Some(_) => return None,
            };
        faults.report(&INVALID_PROGRESS_TOKEN, token, message, help);
        None
    }
}

pub(crate) fn report_cancellation<'a>(id: Json<'a>, is_handshake: bool, faults: &mut Faults<'a>) {
    let (message, help) = match is_handshake {
        true => ("`initialize` may not be cancelled", "close the connection instead"),
        false => ("no request has this id", "give the id exactly as the request had it"),
    };
    faults.report(&INVALID_CANCELLATION, id, message, help);
}

/// Each notification of a change, and the member of a subscription's filter that asks for it.
const FILTERS: [(&str, &str); 4] = [
    ("notifications/tools/list_changed", "toolsListChanged"),
    ("notifications/prompts/list_changed", "promptsListChanged"),
    ("notifications/resources/list_changed", "resourcesListChanged"),
    ("notifications/resources/updated", "resourceSubscriptions"),
];

/// What a stateless client has opted into.
#[derive(Default)]
pub(crate) struct OptIns {
    logs: bool,
    subscriptions: Recent<Id, [bool; FILTERS.len()], 1024>,
}

impl OptIns {
    pub fn weight(&self) -> usize {
        self.subscriptions.weight(0)
    }

    pub fn request(&mut self, method: &str, call: &Envelope<'_>) {
        self.logs = self.logs || call.meta("io.modelcontextprotocol/logLevel").is_some();
        if method == "subscriptions/listen"
            && let Some((id, filter)) = call.id.and_then(Id::of).zip(call.param("notifications"))
        {
            let asks = |(_, key)| filter.get(key).is_some_and(|it| it.as_bool() != Some(false));
            *self.subscriptions.entry(id) = FILTERS.map(asks);
        }
    }

    pub fn check<'a>(&self, method: &str, call: &Envelope<'a>, faults: &mut Faults<'a>) {
        let at = call.method.unwrap_or(call.root);
        if method == "notifications/message" && !self.logs {
            let help = "log only for requests that have `io.modelcontextprotocol/logLevel`";
            faults.report(
                &UNREQUESTED_NOTIFICATION,
                at,
                "no request has asked for log messages",
                help,
            );
        }
        let Some(index) = FILTERS.iter().position(|(each, _)| *each == method) else { return };
        let message =
            match call.meta(SUBSCRIPTION_ID).and_then(Id::of).map(|id| self.subscriptions.get(&id))
            {
                Some(Some(asked)) if asked[index] => return,
                Some(None) if self.subscriptions.has_forgotten() => return,
                Some(Some(_)) => "the subscription did not ask for this notification",
                Some(None) => "no `subscriptions/listen` request has this subscription's id",
                None => "this notification names no subscription",
            };
        let help = format!(
            "send it only where `{}` was asked for, with `{SUBSCRIPTION_ID}`",
            FILTERS[index].1
        );
        faults.report(&UNREQUESTED_NOTIFICATION, at, message, help);
    }
}
