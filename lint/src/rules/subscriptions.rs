//! The notifications that a stateless client must ask for: changes and log messages.

use foldhash::HashMap;
use mcplumb_scan::json::Json;
use mcplumb_schema::{Revision, Side, meta, method};

use super::examples::{DISCOVER, DISCOVER_RESULT};
use crate::context::{RuleState, SessionContext};
use crate::envelope::Id;
use crate::recent::Recent;
use crate::registry::Registry;
use crate::rule::{Example, Rule, Severity};
use crate::session::{Answer, Era, Event};
use crate::source::Mark;
use crate::type_map::State;
use crate::wording::quote;

const LISTEN: &str = r#"{"jsonrpc":"2.0","id":1,"method":"subscriptions/listen","params":{"notifications":{"toolsListChanged":true},"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}}}"#;
const ACKNOWLEDGED: &str = r#"{"jsonrpc":"2.0","method":"notifications/subscriptions/acknowledged","params":{"notifications":{"toolsListChanged":true},"_meta":{"io.modelcontextprotocol/subscriptionId":1}}}"#;
const CHANGED: &str = r#"{"jsonrpc":"2.0","method":"notifications/tools/list_changed","params":{"_meta":{"io.modelcontextprotocol/subscriptionId":1}}}"#;
const ACKNOWLEDGMENT: &str = r#"2026-07-28, basic/patterns/subscriptions, "Acknowledgment""#;

static UNREQUESTED_NOTIFICATION: Rule = Rule {
    name: "unrequested-notification",
    severity: Severity::Error,
    what: "From 2026-07-28 on, a server logs although no request in flight has a log level, or \
           reports a change outside an open subscription that asked for it.",
    why: "Without sessions, a client gets only the notifications that it opted into. A log message \
          below the requested level is a warning, and so is an update of a resource that is not \
          under a subscribed URI.",
    clause: r#"2026-07-28, server/utilities/logging, "Per-request log level"; basic/patterns/subscriptions"#,
    example: Some(Example {
        setup: &[DISCOVER, DISCOVER_RESULT, LISTEN, ACKNOWLEDGED],
        bad: r#"{"jsonrpc":"2.0","method":"notifications/tools/list_changed"}"#,
        good: CHANGED,
    }),
};

static UNACKNOWLEDGED_SUBSCRIPTION: Rule = Rule {
    name: "unacknowledged-subscription",
    severity: Severity::Error,
    what: "A server sends a notification on a subscription, or closes it, before acknowledging it.",
    why: "The client waits for the acknowledgment to learn that the subscription is open.",
    clause: ACKNOWLEDGMENT,
    example: Some(Example {
        setup: &[DISCOVER, DISCOVER_RESULT, LISTEN],
        bad: CHANGED,
        good: ACKNOWLEDGED,
    }),
};

static INVALID_SUBSCRIPTION_MESSAGE: Rule = Rule {
    name: "invalid-subscription-message",
    severity: Severity::Error,
    what: "An acknowledgment or a closing result names the wrong subscription, an acknowledgment \
           grants what was not requested, a subscription carries progress or a log message, or its \
           notification arrives on another HTTP stream.",
    why: "The client routes these messages by the subscription's id, and drops what it did not ask \
          for. A second acknowledgment is a warning.",
    clause: "2026-07-28, basic/patterns/subscriptions",
    example: Some(Example {
        setup: &[DISCOVER, DISCOVER_RESULT, LISTEN],
        bad: r#"{"jsonrpc":"2.0","method":"notifications/subscriptions/acknowledged","params":{"notifications":{"promptsListChanged":true},"_meta":{"io.modelcontextprotocol/subscriptionId":1}}}"#,
        good: ACKNOWLEDGED,
    }),
};

pub(super) fn register(registry: &mut Registry) {
    registry
        .rules(&[
            &UNREQUESTED_NOTIFICATION,
            &UNACKNOWLEDGED_SUBSCRIPTION,
            &INVALID_SUBSCRIPTION_MESSAGE,
        ])
        .on_any_event(check);
}

/// From the least severe to the most.
const LOG_LEVELS: [&str; 8] =
    ["debug", "info", "notice", "warning", "error", "critical", "alert", "emergency"];

/// The kinds of notification in a request or an acknowledgment.
#[derive(Default)]
struct Filter {
    kinds: Vec<String>,
    uris: Vec<String>,
}

impl Filter {
    fn of(notifications: Option<Json<'_>>) -> Self {
        let kinds = enabled(notifications).filter_map(|(key, _)| key.as_str());
        let uris =
            enabled(notifications).flat_map(|(_, value)| value.items()).filter_map(Json::as_str);
        Self { kinds: kinds.map(Into::into).collect(), uris: uris.map(Into::into).collect() }
    }

    fn has(&self, kind: &str) -> bool {
        self.kinds.iter().any(|each| each == kind)
    }
}

/// The members of a filter that ask for something.
fn enabled(notifications: Option<Json<'_>>) -> impl Iterator<Item = (Json<'_>, Json<'_>)> {
    let is_off = |value: Json<'_>| {
        matches!(value.raw(), "false" | "null")
            || (value.raw().starts_with('[') && value.is_empty())
    };
    notifications.into_iter().flat_map(Json::members).filter(move |(_, value)| !is_off(*value))
}

struct Subscription {
    request: Mark,
    requested: Filter,
    acknowledged: Option<Filter>,
    /// The missing acknowledgment has been reported.
    is_reported: bool,
    /// The message with which the server ended it.
    end: Option<Mark>,
}

#[derive(Default)]
struct OptIns {
    subscriptions: Recent<Id, Subscription, 1024>,
    /// The index in [`LOG_LEVELS`] of each request in flight that has one, by its serial number.
    log_levels: HashMap<u64, usize>,
}

impl State for OptIns {
    fn memory(&self) -> usize {
        let uris = self.subscriptions.values().flat_map(|it| &it.requested.uris);
        self.subscriptions.memory() * 2
            + uris.map(|uri| 2 * (size_of::<String>() + uri.len())).sum::<usize>()
            + self.log_levels.capacity() * size_of::<(u64, usize)>()
    }
}

fn check(event: &Event<'_>, state: &mut RuleState<'_>, cx: &mut SessionContext<'_, '_>) {
    if cx.view.session.era != Era::Stateless {
        return;
    }
    match *event {
        Event::Request(request) => {
            if request.wants_logs
                && request.name() != method::LISTEN
                && let Some(level) = cx.envelope.meta(meta::LOG_LEVEL)
            {
                state
                    .session
                    .get::<OptIns>()
                    .log_levels
                    .insert(request.serial, log_level(level).unwrap_or(0));
            }
            if request.name() == method::LISTEN {
                let requested = Filter::of(cx.envelope.param("notifications"));
                let subscription = Subscription {
                    request: request.mark,
                    requested,
                    acknowledged: None,
                    is_reported: false,
                    end: None,
                };
                state.session.get::<OptIns>().subscriptions.insert(request.id, subscription);
            }
        }
        Event::Response { request, answer } => {
            let Some(opt_ins) = state.session.find::<OptIns>() else { return };
            opt_ins.log_levels.remove(&request.serial);
            let subscription = opt_ins
                .subscriptions
                .get_mut(&request.id)
                .filter(|_| request.name() == method::LISTEN);
            if let Some(subscription) =
                subscription.filter(|_| request.generation == cx.view.session.generation)
            {
                close(subscription, request.id, answer, cx);
            }
        }
        // After a client's cancellation, notifications may still be on their way.
        Event::Cancelled(request)
            if request.name() == method::LISTEN
                && cx.view.labelled_sender == Some(Side::Server) =>
        {
            if let Some(subscription) =
                state.session.get::<OptIns>().subscriptions.get_mut(&request.id)
            {
                subscription.end = cx.envelope.method.map(|method| cx.mark(method));
            }
        }
        Event::Notification { .. } => {
            if let Some(revision) = Era::Stateless.only(cx.view.revision) {
                check_notification(event.method(), revision, state.session.get(), cx);
            }
        }
        _ => {}
    }
}

fn log_level(token: Json<'_>) -> Option<usize> {
    LOG_LEVELS.iter().position(|level| token.is_str(level))
}

fn close(
    subscription: &mut Subscription,
    id: Id,
    answer: Answer<'_>,
    cx: &mut SessionContext<'_, '_>,
) {
    subscription.end = cx.envelope.id.map(|id| cx.mark(id));
    let Answer::Result(result) = answer else { return };
    let named = result.get("_meta").and_then(|it| it.get(meta::SUBSCRIPTION_ID));
    if let Some(named) = named.filter(|named| Id::of(*named) != Some(id)) {
        let message = "this is not the id of the subscription that the response closes";
        cx.report(&INVALID_SUBSCRIPTION_MESSAGE, named, message, "echo the request's `id`")
            .fallback();
    }
    if cx.view.session.is_unbroken() {
        require_acknowledgment(subscription, result, cx);
    }
}

fn require_acknowledgment(
    subscription: &mut Subscription,
    at: Json<'_>,
    cx: &mut SessionContext<'_, '_>,
) {
    if subscription.acknowledged.is_none()
        && !std::mem::replace(&mut subscription.is_reported, true)
    {
        let help = format!("send `{}` first", method::SUBSCRIPTION_ACKNOWLEDGED);
        cx.report(
            &UNACKNOWLEDGED_SUBSCRIPTION,
            at,
            "the subscription has not been acknowledged",
            help,
        )
        .related(Some(subscription.request), "the subscription");
    }
}

fn check_notification(
    name: &str,
    revision: Revision,
    opt_ins: &mut OptIns,
    cx: &mut SessionContext<'_, '_>,
) {
    let at = cx.envelope.method.unwrap_or(cx.envelope.root);
    let named = cx.envelope.meta(meta::SUBSCRIPTION_ID);
    let kind =
        revision.profile().subscriptions().find(|(each, _)| *each == name).map(|(_, kind)| kind);
    let has_forgotten = opt_ins.subscriptions.has_forgotten();
    let subscription = named.and_then(Id::of).and_then(|id| opt_ins.subscriptions.get_mut(&id));
    let call = cx.view.stateless_call();
    // Without the start of the session, only a request that the file shows proves anything.
    let is_request_known = subscription.is_some() && cx.view.session.is_unbroken();
    if !(cx.is_proven() || is_request_known || call.is_some()) {
        return;
    }
    let listen = call.filter(|call| call.method == method::LISTEN);
    let needs_subscription = kind.is_some() || name == method::SUBSCRIPTION_ACKNOWLEDGED;
    match (name, named, subscription, kind) {
        (method::LOG_MESSAGE, None, ..) if listen.is_some() => report_on_subscription(name, at, cx),
        (_, Some(named), ..)
            if needs_subscription && call.is_some() && listen.map(|it| it.id) != Id::of(named) =>
        {
            let message = "this arrives on the stream of another request than its subscription";
            let help = "send it on the stream of `subscriptions/listen`";
            cx.report(&INVALID_SUBSCRIPTION_MESSAGE, named, message, help);
        }
        (method::LOG_MESSAGE | method::PROGRESS, Some(named), ..) => {
            report_on_subscription(name, named, cx);
        }
        (method::LOG_MESSAGE, ..) => match call {
            Some(call) => {
                let position = |name| LOG_LEVELS.iter().position(|it| *it == name).unwrap_or(0);
                let lowest = call.log_level.as_deref().map(position);
                check_log_message(lowest, "the request of this stream has not", at, cx);
            }
            None => {
                let lowest = opt_ins.log_levels.values().min().copied();
                check_log_message(lowest, "no request in flight has", at, cx);
            }
        },
        (_, Some(_), None, _) if has_forgotten => {
            cx.exceed_limit("the session has more subscriptions than can be remembered")
        }
        (method::SUBSCRIPTION_ACKNOWLEDGED, _, Some(subscription), _) => {
            acknowledge(subscription, at, cx)
        }
        (method::SUBSCRIPTION_ACKNOWLEDGED, ..) => {
            let help = format!("put the request's `id` in `{}`", meta::SUBSCRIPTION_ID);
            cx.report(
                &INVALID_SUBSCRIPTION_MESSAGE,
                named.unwrap_or(at),
                "this acknowledges no open subscription",
                help,
            )
            .fallback();
        }
        (_, _, Some(subscription), Some(kind)) => check_change(subscription, kind, at, cx),
        (_, named, None, Some(kind)) => {
            let message = match named {
                Some(_) => "no `subscriptions/listen` request has this subscription's id",
                None => "this notification names no subscription",
            };
            cx.report(&UNREQUESTED_NOTIFICATION, at, message, only_where(kind));
        }
        _ => {}
    }
}

fn report_on_subscription(name: &str, at: Json<'_>, cx: &mut SessionContext<'_, '_>) {
    let message = format!("`{name}` may not be sent on a subscription");
    let help = "send it with the request that it is about";
    cx.report(&INVALID_SUBSCRIPTION_MESSAGE, at, message, help);
}

fn only_where(kind: &str) -> String {
    format!("send it only where `{kind}` was asked for, with `{}`", meta::SUBSCRIPTION_ID)
}

/// `lowest` is the least severe level that was asked for. `nobody` starts the finding if none was.
fn check_log_message(
    lowest: Option<usize>,
    nobody: &str,
    at: Json<'_>,
    cx: &mut SessionContext<'_, '_>,
) {
    let level = cx.envelope.param("level").and_then(|token| Some((token, log_level(token)?)));
    match (lowest, level) {
        (None, _) => {
            let help = format!(
                "log only for requests that have `{}`, before their response",
                meta::LOG_LEVEL
            );
            cx.report(
                &UNREQUESTED_NOTIFICATION,
                at,
                format!("{nobody} asked for log messages"),
                help,
            );
        }
        (Some(lowest), Some((token, level))) if level < lowest => {
            let message = format!("the request asked for `{}` and above", LOG_LEVELS[lowest]);
            cx.report(
                &UNREQUESTED_NOTIFICATION,
                token,
                message,
                "drop messages below the request's level",
            )
            .warning();
        }
        _ => {}
    }
}

fn acknowledge(subscription: &mut Subscription, at: Json<'_>, cx: &mut SessionContext<'_, '_>) {
    let granted = cx.envelope.param("notifications");
    let Filter { kinds, uris } = &subscription.requested;
    let is_among = |token: &Json<'_>, names: &[String]| names.iter().any(|name| token.is_str(name));
    for (key, value) in enabled(granted) {
        let extra = match is_among(&key, kinds) {
            true => value.items().find(|uri| !is_among(uri, uris)),
            false => Some(key),
        };
        if let Some(extra) = extra {
            let message = format!("the subscription did not ask for {}", quote(extra));
            cx.report(
                &INVALID_SUBSCRIPTION_MESSAGE,
                extra,
                message,
                "acknowledge only what was requested",
            )
            .related(Some(subscription.request), "the subscription");
        }
    }
    if subscription.acknowledged.replace(Filter::of(granted)).is_some()
        && cx.view.session.is_exclusive()
    {
        let message = "the subscription has already been acknowledged";
        cx.report(&INVALID_SUBSCRIPTION_MESSAGE, at, message, "acknowledge it once").warning();
    }
}

fn check_change(
    subscription: &mut Subscription,
    kind: &str,
    at: Json<'_>,
    cx: &mut SessionContext<'_, '_>,
) {
    let request = Some(subscription.request);
    // A server may report a part of the resource that was subscribed to.
    let is_covered = |uri: &str| subscription.requested.uris.iter().any(|it| uri.starts_with(it));
    if let Some(end) = subscription.end {
        cx.report(
            &UNREQUESTED_NOTIFICATION,
            at,
            "the subscription has ended",
            "send nothing after closing it",
        )
        .related(Some(end), "it ended here");
        return;
    } else if !subscription.requested.has(kind) {
        cx.report(
            &UNREQUESTED_NOTIFICATION,
            at,
            "the subscription did not ask for this notification",
            only_where(kind),
        )
        .related(request, "the subscription");
    } else if subscription.acknowledged.as_ref().is_some_and(|granted| !granted.has(kind)) {
        let message = format!("the acknowledgment did not grant `{kind}`");
        cx.report(
            &UNREQUESTED_NOTIFICATION,
            at,
            message,
            "acknowledge every kind that will be sent",
        )
        .warning();
    } else if let Some(uri) =
        cx.envelope.param("uri").filter(|it| it.as_str().is_some_and(|it| !is_covered(&it)))
    {
        cx.report(
            &UNREQUESTED_NOTIFICATION,
            uri,
            "the subscription does not name this resource",
            only_where(kind),
        )
        .warning()
        .related(request, "the subscription");
    }
    require_acknowledgment(subscription, at, cx);
}
