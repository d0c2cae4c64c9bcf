//! Responses whose request is not in the file, and the results that say enough without one.

use mcplumb_scan::json::{Json, Kind};
use mcplumb_schema::{Revision, Side, meta, method};

use super::channel::{Channel, Protocol, Step};
use super::event::Event;
use super::state::{Handshake, Session, Start};
use super::versions::{Era, Version};
use crate::envelope::hash;
use crate::recognize::{ResultShape, task_method};
use crate::subject::{MessageInfo, Subject};

const UNKNOWN_METHOD: &str =
    "a result whose request is not in the file, and whose shape names no method";

/// `result` is absent for an error. `None` if the response belongs to another protocol.
pub(super) fn track<'l>(
    channel: &mut Channel<'l>,
    result: Option<Json<'_>>,
    step: &mut Step<'_, '_>,
) -> Option<MessageInfo<'l>> {
    let context = step.message.context();
    let follows_notification = std::mem::take(&mut channel.session.follows_notification);
    let shape = result.and_then(match channel.protocol {
        Protocol::Mcp => ResultShape::nearest,
        Protocol::Unknown => ResultShape::probably,
        Protocol::Other => ResultShape::certainly,
    });
    let method = shape.map(|shape| shape.method).or_else(|| task_method(result?));
    let is_distinctive = method.is_some() || result.is_some_and(has_result_type);
    if !is_mcp(channel, is_distinctive, result, context.standalone) {
        return None;
    }
    if let Some(result) = result {
        channel.switch_to(if has_result_type(result) { Era::Stateless } else { Era::Handshake });
    }
    let session = &mut channel.session;
    let mut info = MessageInfo::new(Subject::Result(method), step.forced.or(session.revision));
    // A handshake that is answered again in full view is a second reply, not a restart.
    let is_repeat = session.is_proven() && session.handshake == Handshake::Answered;
    match (result, method) {
        (None, _) if session.is_discovering && session.start != Start::Seen => {
            (session.revision, session.is_discovering, info.revision) = (None, false, None);
        }
        (Some(result), Some(method::INITIALIZE)) if !is_repeat => {
            channel.begin(Era::Handshake, step.serial);
            info.revision = accept_handshake(&mut channel.session, result, step);
        }
        // The log shows each response twice, as when client and server share it.
        (_, Some(method::INITIALIZE)) if context.is_logged => session.add_gap(),
        (_, Some(method::DISCOVER)) => info.revision = Era::Stateless.only(info.revision),
        (Some(result), Some(method::LIST_TOOLS)) => list_tools(session, result, true, step),
        (Some(result), None) if !ResultShape::is_empty(result) && !is_interim(result) => {
            info.skipped = Some(UNKNOWN_METHOD);
        }
        _ => {}
    }
    let event = Event::UnmatchedResponse { method, result, follows_notification };
    channel.emit(event, info.revision, step);
    Some(info)
}

/// Errors and empty results look alike in every protocol.
fn is_mcp(
    channel: &mut Channel<'_>,
    is_distinctive: bool,
    result: Option<Json<'_>>,
    is_standalone: bool,
) -> bool {
    let is_plain = || result.is_none_or(ResultShape::is_empty);
    match channel.protocol {
        _ if is_distinctive => channel.protocol = Protocol::Mcp,
        Protocol::Mcp => return !is_standalone || is_plain(),
        Protocol::Unknown if is_plain() => {}
        Protocol::Unknown | Protocol::Other => channel.protocol = Protocol::Other,
    }
    channel.protocol != Protocol::Other
}

/// Takes in the result of `initialize`, and returns the revision to check it against.
pub(super) fn accept_handshake(
    session: &mut Session<'_>,
    result: Json<'_>,
    step: &mut Step<'_, '_>,
) -> Option<Revision> {
    let version = Version::of_handshake(result, step.message.context(), step.schemas);
    let agreed = version.map(|(version, _)| version.revision());
    if session.handshake < Handshake::Answered {
        session.handshake = Handshake::Answered;
    }
    if !session.is_ambiguous {
        session.revision = agreed;
        session.server = server_key(result.get("serverInfo"));
        session.capabilities[Side::Server as usize] =
            step.shared.capabilities.get(result.get("capabilities"));
    }
    step.forced.or(agreed)
}

/// Takes in a result of `tools/list`.
pub(super) fn list_tools(
    session: &mut Session<'_>,
    result: Json<'_>,
    is_first_page: bool,
    step: &mut Step<'_, '_>,
) {
    let list = result.get("tools").filter(|it| it.kind() == Kind::Array);
    if let Some(list) = list.filter(|_| !session.is_ambiguous && !step.message.context().standalone)
    {
        session.tools.add_page(step.shared.pages.get(step.message, list), is_first_page);
    }
}

/// The server that a stateless result names.
pub(super) fn stated_server(result: Json<'_>) -> Option<u64> {
    server_key(result.get("_meta")?.get(meta::SERVER_INFO))
}

fn server_key(info: Option<Json<'_>>) -> Option<u64> {
    Some(hash((info?.get("name")?.as_str()?, info?.get("version")?.as_str()?)))
}

fn has_result_type(result: Json<'_>) -> bool {
    result
        .get("resultType")
        .is_some_and(|tag| tag.is_str("complete") || tag.is_str("input_required"))
}

/// Such a result has one type, whatever its method.
fn is_interim(result: Json<'_>) -> bool {
    ["inputRequests", "requestState", "task"].iter().any(|key| result.get(key).is_some())
}
