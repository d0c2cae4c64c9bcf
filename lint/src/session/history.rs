//! Where the latest exchanges of a file are, so that a finding can point back to one.

use std::collections::VecDeque;

use super::request::Request;
use crate::envelope::Id;
use crate::source::Mark;

const KEPT: usize = 512;

pub(crate) struct Exchange {
    session: u64,
    id: Id,
    /// The positions of the two ids.
    pub request: Mark,
    pub response: Mark,
}

#[derive(Default)]
pub(crate) struct History(VecDeque<Exchange>);

impl History {
    pub(super) fn push(&mut self, request: &Request<'_>, response: Mark) {
        if self.0.len() == KEPT {
            self.0.pop_front();
        }
        let Request { session, id, mark, .. } = *request;
        self.0.push_back(Exchange { session, id, request: mark, response });
    }

    /// The latest exchange with this id in a session.
    pub fn find(&self, session: u64, id: Id) -> Option<&Exchange> {
        self.0.iter().rfind(|exchange| exchange.session == session && exchange.id == id)
    }
}
