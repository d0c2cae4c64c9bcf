//! What is remembered of a request until it is answered.

use std::sync::Arc;

use mcplumb_scan::json::Json;
use mcplumb_schema::{Method, Revision, Side, method};

use super::capabilities::Capabilities;
use super::versions::Era;
use crate::envelope::{Envelope, Id, hash, hash_str};
use crate::source::Mark;

#[derive(Clone)]
pub(crate) struct Request<'l> {
    /// Absent for a method that the protocol does not define.
    pub method: Option<&'l Method>,
    pub sender: Option<Side>,
    pub id: Id,
    pub id_is_float: bool,
    /// The position of its id.
    pub mark: Mark,
    /// The number of the message in its file, which identifies the request.
    pub serial: u64,
    /// The [key](super::Session::key) of its session.
    pub session: u64,
    /// The session's [generation](super::Session::generation) at the time.
    pub generation: u32,
    pub era: Era,
    pub revision: Option<Revision>,
    /// What the client declared in this very request.
    pub client: Option<Arc<Capabilities>>,
    /// The capability that the receiver needs for it.
    pub capability: Option<&'static str>,
    /// A hash of what it names: a tool, prompt, resource, task, cursor or completed argument.
    pub target: Option<u64>,
    pub progress_token: Option<Id>,
    pub wants_task: bool,
    /// It has a log level of its own.
    pub wants_logs: bool,
    pub is_cancelled: bool,
    /// An HTTP status has ended it, so the client may send it again.
    pub is_refused: bool,
    /// Why the probe sent it, as one of [`mcplumb_schema::purpose`].
    pub purpose: Option<&'static str>,
    /// How often the list of tools had changed.
    pub tool_changes: u32,
    /// A hash of its whole text, which tells a message that is logged twice from a reused id.
    pub(super) text_hash: u64,
}

impl<'l> Request<'l> {
    /// Empty for a method that the protocol does not define.
    pub fn name(&self) -> &'l str {
        self.method.map_or("", |method| &method.name)
    }

    /// Ties a result that asks for input to the retry of its request. `state` is the
    /// `requestState` of either.
    pub fn retry_key(&self, state: Option<Json<'_>>) -> u64 {
        hash((self.name(), self.target, state.and_then(hash_str)))
    }
}

pub(super) fn target_of(name: &str, call: &Envelope<'_>) -> Option<u64> {
    let key = match name {
        method::COMPLETE => {
            let reference = call.param("ref")?;
            let owner = reference.get("name").or_else(|| reference.get("uri"))?;
            return Some(argument_key(
                &owner.as_str()?,
                &call.param("argument")?.get("name")?.as_str()?,
            ));
        }
        method::CALL_TOOL | method::GET_PROMPT => "name",
        method::READ_RESOURCE => "uri",
        method::GET_TASK | method::GET_TASK_RESULT | method::CANCEL_TASK => "taskId",
        _ => "cursor",
    };
    hash_str(call.param(key)?)
}

/// Identifies an argument of a prompt or a template.
pub(crate) fn argument_key(owner: &str, argument: &str) -> u64 {
    hash((owner, argument))
}
