//! Pairs a response with its request, and takes in what it says about the session.

use mcplumb_scan::json::{Json, Kind};
use mcplumb_schema::{Revision, Side, code, method, purpose};

use super::channel::{Channel, Step};
use super::event::{Answer, Event};
use super::request::Request;
use super::state::{Handshake, Session, Start};
use super::tasks::{Task, TaskKey, final_status};
use super::unmatched::{self, accept_handshake, list_tools, stated_server};
use super::versions::Era;
use crate::envelope::{Id, hash_str, task_result};
use crate::recognize::{ResultShape, task_method};
use crate::source::Mark;
use crate::subject::{FROM_EXTENSION, Limit, MessageInfo, Subject};

const UNKNOWN_TASK: &str = "the result of a task whose request is not in the file";

/// `None` if the response belongs to another protocol.
pub(super) fn track<'l>(
    channel: &mut Channel<'l>,
    step: &mut Step<'_, '_>,
) -> Option<MessageInfo<'l>> {
    let response = step.envelope;
    let result = response.result.filter(|_| !response.is_error());
    let responder = channel.labelled_sender(step.message.context());
    let request = response.id.and_then(Id::of).and_then(|id| pair(channel, id, result, responder));
    // Without `jsonrpc`, only its request or its result marks it as a message.
    if request.is_none()
        && response.jsonrpc.is_none()
        && result.and_then(ResultShape::certainly).is_none()
    {
        return None;
    }
    channel.has_responses = true;
    let mut info = match request {
        Some(request) => answer(channel, &request, result, step),
        None => unmatched::track(channel, result, step)?,
    };
    let is_anonymous = response.id.is_none_or(|id| id.kind() == Kind::Null);
    info.subject = match info.subject {
        Subject::Result(method) if response.is_error() => Subject::Error(method),
        Subject::Result(None) if is_anonymous => Subject::Other,
        subject => result.map_or(Subject::Other, |_| subject),
    };
    Some(info)
}

/// Takes the pending request that the response answers. Both sides may have used its id.
fn pair<'l>(
    channel: &mut Channel<'l>,
    id: Id,
    result: Option<Json<'_>>,
    responder: Option<Side>,
) -> Option<Box<Request<'l>>> {
    let session = &channel.session;
    let [client_spoke, server_spoke] = session.has_spoken;
    let shows_no_answer = |it: &Session<'_>| {
        it.handshake == Handshake::Confirmed && !it.has_spoken[Side::Server as usize]
    };
    let is_client_only =
        shows_no_answer(session) || channel.parked.as_deref().is_some_and(shows_no_answer);
    let mut known_shape = None;
    channel.pending.take_best(id, |request, is_only| {
        // The usual case needs no look at the result: one request, and both sides in view.
        let result = result.filter(|_| !(is_only && server_spoke && session.is_proven()));
        let shape = *known_shape.get_or_insert_with(|| result.and_then(ResultShape::nearest));
        // A log of one side has its own requests, and its answers to unseen ones.
        let is_plausible = match (request.sender, responder.or(shape.map(|shape| shape.sender))) {
            (Some(sender), Some(responder)) => sender != responder,
            (Some(Side::Server), None) => client_spoke,
            (Some(Side::Client), None) => !is_client_only,
            // Only these requests of either side have results that look like no other method's.
            (None, _) if request.name() == method::PING => {
                shape.is_none() && result.and_then(task_method).is_none()
            }
            (None, _) => {
                use method::{CANCEL_TASK, GET_TASK, LIST_TASKS};
                shape.is_none() || !matches!(request.name(), GET_TASK | LIST_TASKS | CANCEL_TASK)
            }
        };
        let fits_method = match shape {
            Some(shape) => request.name() == shape.method,
            None => result.is_some() && !ResultShape::exists_for(request.name()),
        };
        let fits_era = result.is_some_and(|result| {
            result.get("resultType").is_some() == (request.era == Era::Stateless)
        });
        is_plausible.then_some((request.id == id, fits_method, fits_era))
    })
}

fn classify<'a>(
    request: &Request<'_>,
    result: Option<Json<'a>>,
    error: Option<Json<'a>>,
) -> Answer<'a> {
    let Some(result) = result else { return error.map_or(Answer::Other, Answer::Error) };
    let has_tag = request.revision.is_none_or(|it| it.profile().has_result_type);
    match has_tag.then(|| result.get("resultType")).flatten() {
        Some(tag) if tag.is_str("input_required") => Answer::InputRequired(result),
        Some(tag) if tag.is_str("task") => Answer::Task(result),
        Some(tag) if tag.kind() == Kind::String && !tag.is_str("complete") => Answer::Other,
        _ if request.wants_task => result.get("task").map_or(Answer::Result(result), Answer::Task),
        _ => Answer::Result(result),
    }
}

fn answer<'l>(
    channel: &mut Channel<'l>,
    request: &Request<'l>,
    result: Option<Json<'_>>,
    step: &mut Step<'_, '_>,
) -> MessageInfo<'l> {
    let response = step.envelope;
    let subject = request.method.map_or(Subject::Other, |it| Subject::Result(Some(&it.name)));
    let mut info = MessageInfo {
        may_be_task: request.wants_task,
        request: request.mark,
        skipped: request.method.is_none().then_some(FROM_EXTENSION),
        ..MessageInfo::new(subject, request.revision)
    };
    let is_current = enter_session(channel, request);
    let answer = classify(request, result, response.error);
    if matches!(answer, Answer::Task(_) | Answer::Other) {
        info.declared_extensions = request.client.as_ref().and_then(|it| it.extensions());
    }
    match result {
        Some(result) if is_current => succeed(channel, request, result, &mut info, step),
        Some(_) => {}
        None => fail(&mut channel.session, request, response.error_code(), &mut info),
    }
    // A request that was made before the handshake ended is answered under what it agreed.
    if result.is_some() && info.revision.is_none() {
        info.revision = Era::Handshake.only(channel.session.revision);
    }
    // Nothing is required of the answer to a request that only tests the server, except of the
    // errors that exist for such requests. The HTTP rules look at the rest.
    let is_specified = response.error_code().is_some_and(|it| code::STATELESS.contains(&it));
    if matches!(request.purpose, Some(purpose::TRANSPORT_CHECK | purpose::UNDECLARED_LISTING))
        && !is_specified
    {
        info = MessageInfo { request: info.request, ..MessageInfo::new(Subject::Other, None) };
    }
    if request.purpose != Some(purpose::TRANSPORT_CHECK) {
        channel.emit(Event::Response { request, answer }, info.revision, step);
    }
    step.shared.history.push(request, Mark::of(step.message, response.id.unwrap_or(response.root)));
    follow_task(channel, request, answer, &mut info, step);
    info
}

/// Makes the request's session the current one. False if that has been replaced.
fn enter_session(channel: &mut Channel<'_>, request: &Request<'_>) -> bool {
    channel.switch_to(request.era);
    let session = &mut channel.session;
    session.follows_notification = false;
    session.is_discovering &= request.name() != method::DISCOVER;
    if request.session == session.key {
        session.has_several_clients |= request.generation != session.generation;
        return true;
    }
    // These two may be answered while the client falls back to a handshake.
    if matches!(request.name(), method::DISCOVER | method::PING) {
        return false;
    }
    // An answer to an earlier session shows that it did not end, but runs beside this one.
    if !session.is_ambiguous {
        let handshake = session.handshake;
        *session =
            Session { handshake, is_ambiguous: true, ..Session::new(session.key, session.era) };
    }
    true
}

fn succeed(
    channel: &mut Channel<'_>,
    request: &Request<'_>,
    result: Json<'_>,
    info: &mut MessageInfo<'_>,
    step: &mut Step<'_, '_>,
) {
    let session = &mut channel.session;
    if let Some(responder) = request.sender.map(Side::other) {
        session.has_spoken[responder as usize] = true;
        // An older server may answer a stateless request as if it were of its own revision.
        let is_of_era = || request.era == Era::Handshake || result.get("resultType").is_some();
        session.has_result = session.has_result || (responder == Side::Server && is_of_era());
    }
    // A listing that was requested before a change may be from before it too.
    let has_current_tools = request.tool_changes == session.tools.changes;
    if request.era == Era::Stateless
        && (session.server.is_none()
            || matches!(request.name(), method::DISCOVER | method::LIST_TOOLS | method::CALL_TOOL))
    {
        let server = stated_server(result);
        if server.is_some() || request.name() == method::DISCOVER {
            session.meet_server(server);
        }
    }
    match request.name() {
        method::INITIALIZE => {
            session.start = Start::Seen;
            info.revision = accept_handshake(session, result, step).or(info.revision);
        }
        method::DISCOVER => {
            if session.may_start_at_discovery {
                session.start = Start::Seen;
            }
            session.capabilities[Side::Server as usize] =
                step.shared.capabilities.get(result.get("capabilities"));
        }
        method::LIST_TOOLS if has_current_tools => {
            list_tools(session, result, request.target.is_none(), step);
        }
        _ => {}
    }
}

fn fail(
    session: &mut Session<'_>,
    request: &Request<'_>,
    code: Option<i64>,
    info: &mut MessageInfo<'_>,
) {
    let is_unsupported = code == Some(code::UNSUPPORTED_PROTOCOL_VERSION);
    let is_opening = matches!(request.name(), method::DISCOVER | method::INITIALIZE);
    if (is_unsupported || is_opening) && !(session.has_result && request.session == session.key) {
        // The server does not speak the revision that it was asked in, so its error need not either.
        info.revision = Era::Stateless.only(info.revision).filter(|_| is_unsupported);
        session.revision = Era::Handshake.only(session.revision);
    }
    if request.name() == method::INITIALIZE && request.session == session.key {
        session.handshake = Handshake::NotSeen;
    }
}

/// Notes the creation, the status or the result of a task.
fn follow_task<'l>(
    channel: &mut Channel<'l>,
    request: &Request<'l>,
    answer: Answer<'_>,
    info: &mut MessageInfo<'l>,
    step: &mut Step<'_, '_>,
) {
    let revision = info.revision;
    match (answer, request.name()) {
        (Answer::Task(task), _) => {
            if let Some(key) = channel.session.tasks.key_of(task, request.sender) {
                channel
                    .session
                    .tasks
                    .insert(key, Task { request: request.clone(), has_ended: false });
            }
            observe_task(channel, task, request.sender, revision, step);
        }
        (Answer::Result(task), method::GET_TASK | method::CANCEL_TASK) => {
            observe_task(channel, task, request.sender, revision, step);
        }
        (Answer::Result(result), method::LIST_TASKS) => {
            for task in result.get("tasks").into_iter().flat_map(Json::items) {
                observe_task(channel, task, request.sender, revision, step);
            }
        }
        (Answer::Result(result), method::GET_TASK_RESULT) => {
            let tasks = &channel.session.tasks;
            let key = request.target.and_then(|id| channel.session.task_key(id, request.sender));
            match key.and_then(|key| Some((key, tasks.get(&key)?.request.clone()))) {
                Some((key, origin)) => {
                    info.subject = Subject::Result(origin.method.map(|it| it.name.as_str()));
                    channel.emit(Event::TaskResult { request: &origin, result }, revision, step);
                    end_task(channel, key, revision, step);
                }
                None if tasks.has_forgotten() => info.limit = Some(Limit::Tasks),
                None => match ResultShape::nearest(result) {
                    Some(shape) => info.subject = Subject::Result(Some(shape.method)),
                    None => info.skipped = Some(UNKNOWN_TASK),
                },
            }
        }
        _ => {}
    }
}

/// Takes in a task object.
pub(super) fn observe_task(
    channel: &mut Channel<'_>,
    task: Json<'_>,
    requester: Option<Side>,
    revision: Option<Revision>,
    step: &mut Step<'_, '_>,
) {
    if task.get("status").and_then(final_status).is_some()
        && let Some(id) = task.get("taskId").and_then(hash_str)
        && let Some(key) = channel.session.task_key(id, requester)
    {
        // In the tasks extension, a completed task carries its result.
        if let Some(result) = task_result(task)
            && let Some(known) = channel.session.tasks.get(&key).filter(|it| !it.has_ended)
            && known.request.era == Era::Stateless
        {
            let request = known.request.clone();
            channel.emit(Event::TaskResult { request: &request, result }, revision, step);
        }
        end_task(channel, key, revision, step);
    }
}

fn end_task(
    channel: &mut Channel<'_>,
    key: TaskKey,
    revision: Option<Revision>,
    step: &mut Step<'_, '_>,
) {
    if let Some(task) = channel.session.tasks.get_mut(&key).filter(|task| !task.has_ended) {
        task.has_ended = true;
        let request = task.request.clone();
        channel.emit(Event::TaskEnded(&request), revision, step);
    }
}
