//! What is known of one session.

use std::sync::Arc;

use mcplumb_schema::{Revision, Side};

use super::capabilities::Capabilities;
use super::tasks::{TaskKey, Tasks};
use super::tools::Tools;
use super::used_ids::UsedIds;
use super::versions::Era;
use crate::envelope::Id;
use crate::type_map::TypeMap;

#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
pub(crate) enum Handshake {
    #[default]
    NotSeen,
    Offered,
    Answered,
    Confirmed,
}

/// Whether the file shows a session from its first message.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Start {
    #[default]
    Unknown,
    /// A stateless client needs no opening request, but its first id is 0 or 1.
    Implied,
    /// The file has the opening request and its result.
    Seen,
}

#[derive(Default)]
pub(crate) struct Session<'l> {
    /// Identifies the session within its file.
    pub key: u64,
    /// Counts the signs that a stateless client has started again. Its earlier requests may then
    /// have ended without a response.
    pub generation: u32,
    pub era: Era,
    /// As the file shows it.
    pub revision: Option<Revision>,
    pub handshake: Handshake,
    /// A hash of the server's name and version.
    pub server: Option<u64>,
    /// The server has answered a request with a result of the session's era.
    pub has_result: bool,
    /// How often messages were missing or doubled.
    pub gaps: u32,
    /// Sessions overlap without labels, so what one of them declares says nothing of the next
    /// message.
    pub is_ambiguous: bool,
    /// Clients with the same ids may be active at the same time.
    pub(super) has_several_clients: bool,
    pub tools: Tools,
    /// The tools change at a later time, which the file does not show.
    pub(super) has_untimed_change: bool,
    pub(super) start: Start,
    /// By [`Side`].
    pub(super) capabilities: [Option<Arc<Capabilities>>; 2],
    /// By [`Side`].
    pub(super) has_spoken: [bool; 2],
    pub(super) follows_notification: bool,
    /// `server/discover` awaits its response. An older server may refuse it without an id.
    pub(super) is_discovering: bool,
    /// Nothing suggests that messages came before its `server/discover`.
    pub(super) may_start_at_discovery: bool,
    pub(super) used_ids: UsedIds,
    pub(super) tasks: Tasks<'l>,
    pub(super) rule_state: TypeMap,
}

impl Session<'_> {
    pub(super) fn new(key: u64, era: Era) -> Self {
        Self { key, era, ..Self::default() }
    }

    /// Whether the file shows every message of the session so far, from both sides.
    pub fn is_proven(&self) -> bool {
        self.start != Start::Unknown && self.is_unbroken()
    }

    /// Whether no message is known to be missing since the first that the file shows.
    pub fn is_unbroken(&self) -> bool {
        self.gaps == 0 && !self.is_ambiguous
    }

    /// Whether the session is proven and has one client. Stateless clients may share a log, and
    /// their ids.
    pub fn is_exclusive(&self) -> bool {
        self.start == Start::Seen && self.is_unbroken() && !self.has_several_clients
    }

    /// What a side declared when the session opened.
    pub fn capabilities(&self, side: Side) -> Option<&Capabilities> {
        self.capabilities[side as usize].as_deref()
    }

    /// Whether a request of this sender has had the id.
    pub fn has_used(&self, id: Id, sender: Option<Side>) -> bool {
        self.used_ids.contains(id, sender)
    }

    pub fn has_anyone_used(&self, id: Id) -> bool {
        [Some(Side::Client), Some(Side::Server), None].into_iter().any(|it| self.has_used(id, it))
    }

    pub(super) fn change_tools(&mut self) {
        self.tools.clear();
        self.tools.changes = self.tools.changes.wrapping_add(1);
    }

    /// Where messages are doubled or missing, a label may not name the true requester.
    pub(super) fn task_key(&self, id: u64, requester: Option<Side>) -> Option<TaskKey> {
        self.tasks.key(id, requester.filter(|_| self.is_unbroken()))
    }

    /// Notes who answers. Stateless servers may share a log, and each has its own tools.
    pub(super) fn meet_server(&mut self, server: Option<u64>) {
        if std::mem::replace(&mut self.server, server).is_some_and(|known| Some(known) != server) {
            self.change_tools();
        }
    }

    pub(super) fn add_gap(&mut self) {
        self.gaps = self.gaps.saturating_add(1);
    }

    pub(super) fn lose_message(&mut self) {
        self.add_gap();
        self.follows_notification = false;
    }

    /// Drops all that grows with the messages, and keeps what the opening said.
    pub(super) fn forget(&mut self) {
        (self.tools, self.used_ids, self.tasks, self.rule_state) = Default::default();
        self.lose_message();
    }

    pub(super) fn memory(&self) -> usize {
        size_of::<Self>()
            + self.capabilities.iter().flatten().map(Capabilities::memory).sum::<usize>()
            + self.tools.memory()
            + self.used_ids.memory()
            + self.tasks.memory()
            + self.rule_state.memory()
    }
}
