//! The requests of a conversation that await an answer, and those that have had one.

use std::sync::Arc;

use mcplumb_schema::{Method, Revision, Side};

use super::Recent;
use crate::envelope::Id;
use crate::rules::capabilities::{Capabilities, Capability};
use crate::rules::continuations::Earlier;
use crate::user_schema::OutputSchema;

/// What the response to a request will need to know of it.
pub(super) struct Request<'l> {
    /// Absent for a method that the protocol does not define.
    pub method: Option<&'l Method>,
    pub sender: Option<Side>,
    pub id: Id,
    pub id_is_float: bool,
    /// Of its whole text, to tell a message that is logged twice from a reused id.
    pub hash: u64,
    /// How often the conversation had restarted.
    pub session: u32,
    pub revision: Option<Revision>,
    /// What the client declared in this very request.
    pub client: Option<Capabilities>,
    pub capability: Option<Capability>,
    pub progress_token: Option<Id>,
    pub wants_task: bool,
    pub detail: Detail,
    pub earlier: Option<Earlier>,
}

pub(super) enum Detail {
    None,
    FirstPage,
    Completion(u64),
    ToolCall(Arc<OutputSchema>),
}

impl Request<'_> {
    pub fn is(&self, method: &str) -> bool {
        self.method.is_some_and(|own| own.name == method)
    }
}

#[derive(Default)]
pub(super) struct Ledger<'l> {
    /// By [`Id::key`]. Both sides, and servers that share a log, may use one id at once.
    open: Recent<u64, Vec<Request<'l>>, 8192>,
    answered: Recent<(Id, Option<Side>), (), 4096>,
}

impl<'l> Ledger<'l> {
    const MAX_WITH_ONE_ID: usize = 8;

    pub fn open(&mut self, request: Request<'l>) {
        let namesakes = self.open.entry(request.id.key);
        if namesakes.len() == Self::MAX_WITH_ONE_ID {
            namesakes.remove(0);
        }
        namesakes.reserve_exact(1);
        namesakes.push(request);
    }

    /// The open requests with this id, however it is typed; the oldest first.
    pub fn open_with(&self, id: Id) -> &[Request<'l>] {
        self.open.get(&id.key).map_or(&[], Vec::as_slice)
    }

    /// Takes the open request that `score` likes best, or the latest of equals.
    pub fn answer<S: Ord>(
        &mut self,
        id: Id,
        score: impl Fn(&Request<'l>) -> Option<S>,
    ) -> Option<Request<'l>> {
        let scored = self.open_with(id).iter().enumerate();
        let (_, index) = scored.filter_map(|(index, it)| Some((score(it)?, index))).max()?;
        let mut namesakes = self.open.remove(&id.key)?;
        let request = namesakes.remove(index);
        if !namesakes.is_empty() {
            *self.open.entry(id.key) = namesakes;
        }
        self.answered.entry((request.id, request.sender));
        Some(request)
    }

    pub fn has_answered(&self, id: Id, sender: Option<Side>) -> bool {
        self.answered.get(&(id, sender)).is_some()
    }

    pub fn has_answered_anyone(&self, id: Id) -> bool {
        [Some(Side::Client), Some(Side::Server), None]
            .into_iter()
            .any(|it| self.has_answered(id, it))
    }

    /// Whether it is certain that no request had this id.
    pub fn never_saw(&self, id: Id) -> bool {
        self.open_with(id).iter().all(|request| request.id != id)
            && !self.has_answered_anyone(id)
            && !self.answered.has_forgotten()
    }

    pub fn weight(&self) -> usize {
        self.open.weight(size_of::<Request<'_>>()) + self.answered.weight(0)
    }

    pub fn has_lost_requests(&self) -> bool {
        self.open.has_forgotten()
    }

    /// A new session may use every id again. Answers to the old one may still arrive.
    pub fn restart(&mut self) {
        self.answered = Recent::default();
    }
}
