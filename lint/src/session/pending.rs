//! The requests of a channel that await a response.

use std::collections::hash_map::Entry;

use foldhash::HashMap;

use super::request::Request;
use crate::envelope::Id;

/// More requests than this with one id mean that the file lacks their responses.
const MAX_WITH_ONE_ID: usize = 32;

/// Both sides, and clients that share a log, may use one id at the same time.
struct SameId<'l> {
    older: Vec<Request<'l>>,
    newest: Request<'l>,
}

#[derive(Default)]
pub(crate) struct PendingRequests<'l> {
    /// By [`Id::key`].
    by_id: HashMap<u64, Box<SameId<'l>>>,
    count: usize,
}

impl<'l> PendingRequests<'l> {
    /// The requests with this id, whether as a string or as a number, the oldest first.
    pub fn with_id(&self, id: Id) -> impl DoubleEndedIterator<Item = &Request<'l>> {
        self.by_id.get(&id.key).into_iter().flat_map(|it| it.older.iter().chain([&it.newest]))
    }

    pub(super) fn with_id_mut(
        &mut self,
        id: Id,
    ) -> impl DoubleEndedIterator<Item = &mut Request<'l>> {
        let found = self.by_id.get_mut(&id.key).into_iter();
        found.flat_map(|it| it.older.iter_mut().chain([&mut it.newest]))
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &Request<'l>> {
        self.by_id.values().flat_map(|it| it.older.iter().chain([&it.newest]))
    }

    /// Returns the request that had to make room, if any.
    pub(super) fn insert(&mut self, request: Request<'l>) -> Option<Request<'l>> {
        match self.by_id.entry(request.id.key) {
            Entry::Vacant(slot) => {
                slot.insert(Box::new(SameId { older: Vec::new(), newest: request }));
            }
            Entry::Occupied(slot) => {
                let SameId { older, newest } = &mut **slot.into_mut();
                older.push(std::mem::replace(newest, request));
                if older.len() == MAX_WITH_ONE_ID {
                    return Some(older.remove(0));
                }
            }
        }
        self.count += 1;
        None
    }

    /// Removes the request with this id and the highest score, or the latest of equals.
    pub(super) fn take_best<S: Ord>(
        &mut self,
        id: Id,
        mut score: impl FnMut(&Request<'l>, bool) -> Option<S>,
    ) -> Option<Request<'l>> {
        let Entry::Occupied(mut slot) = self.by_id.entry(id.key) else { return None };
        let SameId { older, newest } = &mut **slot.get_mut();
        let is_only = older.is_empty();
        let candidates = older.iter().chain([&*newest]).enumerate();
        let (_, index) = candidates.filter_map(|(at, it)| Some((score(it, is_only)?, at))).max()?;
        self.count -= 1;
        if index < older.len() {
            return Some(older.remove(index));
        }
        Some(match older.pop() {
            Some(previous) => std::mem::replace(newest, previous),
            None => slot.remove().newest,
        })
    }

    pub(super) fn memory(&self) -> usize {
        self.by_id.capacity() * size_of::<(u64, usize)>() + self.count * size_of::<SameId<'_>>()
    }

    pub(super) fn is_empty(&self) -> bool {
        self.count == 0
    }

    pub(super) fn compact(&mut self) {
        self.by_id.shrink_to_fit();
    }
}
