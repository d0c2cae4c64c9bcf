//! What a request or notification does to its channel.

use mcplumb_scan::json::Kind;
use mcplumb_scan::{Context, Direction};
use mcplumb_schema::{Method, MethodKind, Revision, Side, meta, method, purpose};

use super::capabilities::capability_for;
use super::channel::{Channel, Protocol, Step};
use super::event::Event;
use super::exchange::Exchange;
use super::request::{Request, target_of};
use super::responses::observe_task;
use super::state::{Handshake, Start};
use super::versions::Era;
use crate::envelope::{Envelope, Id, hash, is_spelled_as_float};
use crate::recognize::is_mcp_call;
use crate::source::Mark;
use crate::subject::{FROM_EXTENSION, MessageInfo, Subject};

/// What a call's `method` is.
#[derive(Clone, Copy)]
pub(super) enum Callee<'l> {
    Known(&'l Method),
    TypoOf(&'l str),
    Unknown,
}

/// `stated` is the revision that the call itself shows. `None` if it belongs to another protocol.
pub(super) fn track<'l>(
    channel: &mut Channel<'l>,
    callee: Callee<'l>,
    stated: Option<Revision>,
    step: &mut Step<'_, '_>,
) -> Option<MessageInfo<'l>> {
    let (call, context) = (step.envelope, step.message.context());
    if !is_mcp(channel, callee, call, context) {
        return None;
    }
    let (method, subject) = match callee {
        Callee::Known(method) => (Some(method), Subject::Call(method)),
        Callee::TypoOf(name) => (None, Subject::UnknownCall { typo_of: Some(name) }),
        Callee::Unknown => (None, Subject::UnknownCall { typo_of: None }),
    };
    let name = method.map_or("", |method| method.name.as_str());
    let revision = enter_session(channel, name, stated, step);
    let sender = sender_of(channel, method, context);
    // An input request is no message of its own, so that alone is reported.
    let is_message = method.is_some_and(|method| method.kind != MethodKind::InputRequest);
    let capability =
        revision.filter(|_| is_message).and_then(|it| capability_for(name, call.params, it));

    channel.session.follows_notification = call.id.is_none();
    match call.id.and_then(|token| Some((token, Id::of(token)?))) {
        Some((token, id)) => {
            if channel.session.has_untimed_change {
                channel.session.change_tools();
            }
            let session = &channel.session;
            let request = Box::new(Request {
                method,
                sender,
                id,
                id_is_float: is_spelled_as_float(token),
                mark: Mark::of(step.message, token),
                serial: step.serial,
                session: session.key,
                generation: session.generation,
                era: session.era,
                revision,
                client: step.shared.capabilities.get(call.meta(meta::CLIENT_CAPABILITIES)),
                capability,
                target: target_of(name, call),
                progress_token: call.meta(meta::PROGRESS_TOKEN).and_then(Id::of),
                wants_task: call.param("task").is_some_and(|task| task.kind() != Kind::Null),
                wants_logs: call.meta(meta::LOG_LEVEL).is_some(),
                is_cancelled: false,
                is_refused: false,
                purpose: step.message.annotations().purpose.as_deref().and_then(purpose::named),
                tool_changes: session.tools.changes,
                text_hash: hash(call.root.raw()),
            });
            open(channel, request, step);
        }
        None => {
            let lacks_id = method.is_some_and(|method| method.kind != MethodKind::Notification);
            if lacks_id {
                // Its response, if there is one, cannot be paired with it.
                channel.session.lose_message();
            }
            let capability = capability.filter(|_| !lacks_id);
            channel.emit(Event::Notification { method, sender, capability }, revision, step);
        }
    }
    notify(channel, name, sender, revision, step);
    Some(MessageInfo {
        sender,
        labelled_sender: channel.trusted_sender(context),
        skipped: matches!(callee, Callee::Unknown).then_some(FROM_EXTENSION),
        ..MessageInfo::new(subject, revision)
    })
}

fn is_mcp(
    channel: &mut Channel<'_>,
    callee: Callee<'_>,
    call: &Envelope<'_>,
    context: Context,
) -> bool {
    let (certain, likely) = match callee {
        Callee::Known(known) => {
            let is_positional = || call.params.is_some_and(|it| it.kind() == Kind::Array);
            (is_mcp_call(&known.name, call), known.name == method::PING && !is_positional())
        }
        Callee::TypoOf(name) => (None, !name.starts_with("notifications/")),
        Callee::Unknown if call.meta(meta::PROGRESS_TOKEN).is_some() => (Some(true), false),
        Callee::Unknown if context.standalone => (Some(false), false),
        Callee::Unknown => (None, false),
    };
    channel.protocol = match (certain, channel.protocol) {
        (Some(true), _) => Protocol::Mcp,
        (None, Protocol::Unknown) if likely => return true,
        (Some(false), _) | (None, Protocol::Unknown) => Protocol::Other,
        (None, known) => known,
    };
    channel.protocol == Protocol::Mcp
}

/// Makes the call's session the current one, and returns the revision to check the call against.
fn enter_session(
    channel: &mut Channel<'_>,
    name: &str,
    stated: Option<Revision>,
    step: &mut Step<'_, '_>,
) -> Option<Revision> {
    let call = step.envelope;
    if name == method::INITIALIZE {
        // Over HTTP, only a session id would keep the earlier client apart.
        let is_shared = step.message.context().exchange.is_some()
            && channel.session.handshake == Handshake::Confirmed;
        channel.begin(Era::Handshake, step.serial);
        channel.session.has_several_clients = is_shared;
        // Nothing that was forgotten concerns a new session.
        channel.has_forgotten &= channel.parked.is_some();
        channel.session.handshake = Handshake::Offered;
        channel.session.capabilities[Side::Client as usize] =
            step.shared.capabilities.get(call.param("capabilities"));
        return step.forced.or(stated);
    }
    match stated {
        Some(revision) => enter_stateless(channel, name, revision, step),
        None if channel.parked.is_some() => channel.switch_to(era_of(channel, name, call)),
        None => {}
    }
    let session = &mut channel.session;
    if name == method::DISCOVER {
        session.is_discovering = true;
        // A client may probe for a stateless server whatever it goes on to use.
        return Era::Stateless.only(step.forced).or(stated).or(Some(Revision::LATEST));
    }
    let is_subscribed = || call.meta(meta::SUBSCRIPTION_ID).is_some();
    let is_undecided = stated.is_none()
        && match session.era {
            // Until it has given a result, the server may turn out to be of the other era.
            Era::Stateless => {
                !session.has_result
                    && (session.is_discovering || name == method::PING)
                    && !is_subscribed()
            }
            // A log of the server's side does not show the stateless requests beside a session.
            Era::Handshake => !session.is_proven() && is_subscribed(),
        };
    step.forced.or(session.revision.filter(|_| !is_undecided))
}

fn enter_stateless(channel: &mut Channel<'_>, name: &str, revision: Revision, step: &Step<'_, '_>) {
    channel.switch_to(Era::Stateless);
    let is_discovery = name == method::DISCOVER;
    let id = step.envelope.id.and_then(Id::of);
    // A log that starts late may have a repeated discovery, whose id has been counted up.
    let may_be_first = channel.session.key == step.serial
        || channel.session.start != Start::Unknown
        || id.is_some_and(|id| id.is_string || id.key <= 1);
    if channel.session.era == Era::Handshake
        && (is_discovery || channel.session.handshake != Handshake::NotSeen)
    {
        channel.begin(Era::Stateless, step.serial);
    }
    let session = &mut channel.session;
    if is_discovery && !session.is_unbroken() {
        // What was missing before need not keep the rest of the file from being checked.
        channel.begin(Era::Stateless, step.serial);
    } else if is_discovery && id.is_some_and(|id| session.has_used(id, Some(Side::Client))) {
        session.generation += 1;
    } else if !is_discovery
        && session.has_spoken == [false; 2]
        && id.is_some_and(|id| id.key <= 1 && !id.is_string)
    {
        session.start = Start::Implied;
    }
    let session = &mut channel.session;
    (session.era, session.revision) = (Era::Stateless, Some(revision));
    session.may_start_at_discovery |= is_discovery && may_be_first;
}

/// The era of a call that states no version, on a channel that has both.
fn era_of(channel: &Channel<'_>, name: &str, call: &Envelope<'_>) -> Era {
    let id_at = |key| call.param(key).and_then(Id::of);
    let era_of_pending = match name {
        _ if call.meta(meta::SUBSCRIPTION_ID).is_some() => Some(Era::Stateless),
        method::CANCELLED => id_at("requestId")
            .and_then(|id| channel.pending.with_id(id).next_back())
            .map(|it| it.era),
        method::PROGRESS => {
            let token = id_at("progressToken");
            let holders = channel.pending.iter().filter(|it| it.progress_token == token);
            holders.max_by_key(|it| it.serial).map(|it| it.era)
        }
        method::LOG_MESSAGE => channel.pending.iter().find(|it| it.wants_logs).map(|it| it.era),
        _ => None,
    };
    era_of_pending.unwrap_or(Era::Handshake)
}

fn sender_of(channel: &mut Channel<'_>, method: Option<&Method>, context: Context) -> Option<Side> {
    let labelled = channel.labelled_sender(context);
    let Some(&[only]) = method.map(|it| it.senders.as_slice()) else { return labelled };
    channel.session.has_spoken[only as usize] = true;
    // A proxy logs each message twice, and a label that never changes names the program that logs.
    if labelled == Some(only.other()) && channel.trusted_sender(context).is_none() {
        channel.session.add_gap();
    }
    match context.direction {
        Some(Direction::In) => channel.inbound = Some(only),
        Some(Direction::Out) => channel.inbound = Some(only.other()),
        _ => {}
    }
    Some(only)
}

fn open<'l>(channel: &mut Channel<'l>, request: Box<Request<'l>>, step: &mut Step<'_, '_>) {
    let is_copy = |other: &Request<'_>| {
        (other.session, other.generation, other.text_hash)
            == (request.session, request.generation, request.text_hash)
            && !(other.is_cancelled || other.is_refused)
    };
    let is_id_taken = channel.pending.with_id(request.id).next().is_some();
    if is_id_taken && channel.pending.with_id(request.id).any(is_copy) {
        channel.session.add_gap();
    }
    channel.emit(Event::Request(&request), request.revision, step);
    if is_id_taken {
        // A second attempt takes the place of the one that was refused.
        channel.pending.take_best(request.id, |earlier, _| earlier.is_refused.then_some(()));
    }

    let session = &mut channel.session;
    // A client that goes on without `notifications/initialized` has ended the handshake too.
    if session.handshake == Handshake::Answered
        && request.sender == Some(Side::Client)
        && request.name() != method::PING
    {
        session.handshake = Handshake::Confirmed;
    }
    // A long log of one side need not be remembered any further. A response would fail the run anyway.
    if channel.has_forgotten && !channel.has_responses {
        return;
    }
    session.used_ids.insert(request.id, request.sender);
    if channel.pending.insert(request).is_some_and(|dropped| {
        dropped.session == session.key && dropped.generation == session.generation
    }) {
        session.add_gap();
    }
}

fn notify(
    channel: &mut Channel<'_>,
    name: &str,
    sender: Option<Side>,
    revision: Option<Revision>,
    step: &mut Step<'_, '_>,
) {
    let session = &mut channel.session;
    let is_untimed = || step.exchange.is_some_and(Exchange::is_untimed);
    match name {
        method::INITIALIZED => session.handshake = Handshake::Confirmed,
        method::TOOLS_CHANGED => {
            session.has_untimed_change |= is_untimed();
            session.change_tools();
        }
        method::CANCELLED => cancel(channel, revision, step),
        method::TASK_STATUS | method::TASK_CHANGED if !is_untimed() => {
            if let Some(task) = step.envelope.params {
                observe_task(channel, task, sender.map(Side::other), revision, step);
            }
        }
        _ => {}
    }
}

fn cancel(channel: &mut Channel<'_>, revision: Option<Revision>, step: &mut Step<'_, '_>) {
    let Some(id) = step.envelope.param("requestId").and_then(Id::of) else { return };
    let (sender, session) = (channel.labelled_sender(step.message.context()), channel.session.key);
    // Without a label, the requests of both sides that have this id may be meant.
    let is_meant = |request: &&mut Request<'_>| {
        let is_own = sender.zip(request.sender).is_none_or(|(a, b)| a == b);
        request.id == id
            && request.session == session
            && !request.is_cancelled
            && (is_own || request.name() == method::LISTEN)
    };
    let mut cancelled = Vec::new();
    for request in channel.pending.with_id_mut(id).filter(is_meant) {
        request.is_cancelled = true;
        cancelled.push(request.clone());
    }
    for request in &cancelled {
        channel.emit(Event::Cancelled(request), revision, step);
    }
}
