//! The requests of a channel that await a response.

use std::collections::BTreeMap;
use std::collections::hash_map::Entry;

use foldhash::HashMap;

use super::request::Request;
use crate::envelope::Id;

/// More requests than this with one id mean that the file lacks their responses.
const MAX_WITH_ONE_ID: usize = 32;

#[derive(Default)]
pub(crate) struct PendingRequests<'l> {
    /// The newest request of each [`Id::key`].
    newest: HashMap<u64, Box<Request<'l>>>,
    /// The others, oldest first. Both sides, and clients that share a log, may use one id at once.
    older: BTreeMap<u64, Vec<Request<'l>>>,
    count: usize,
}

impl<'l> PendingRequests<'l> {
    /// The requests with this id, whether as a string or as a number, the oldest first.
    pub fn with_id(&self, id: Id) -> impl DoubleEndedIterator<Item = &Request<'l>> {
        let newest = self.newest.get(&id.key).map(|it| &**it);
        self.older.get(&id.key).map_or(&[][..], Vec::as_slice).iter().chain(newest)
    }

    pub(super) fn with_id_mut(&mut self, id: Id) -> impl Iterator<Item = &mut Request<'l>> {
        let newest = self.newest.get_mut(&id.key).map(|it| &mut **it);
        self.older.get_mut(&id.key).into_iter().flatten().chain(newest)
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &Request<'l>> {
        self.older.values().flatten().chain(self.newest.values().map(|it| &**it))
    }

    /// Returns the request that had to make room, if any.
    pub(super) fn insert(&mut self, request: Box<Request<'l>>) -> Option<Request<'l>> {
        let key = request.id.key;
        if let Some(previous) = self.newest.insert(key, request) {
            let older = self.older.entry(key).or_default();
            older.push(*previous);
            if older.len() == MAX_WITH_ONE_ID {
                return Some(older.remove(0));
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
    ) -> Option<Box<Request<'l>>> {
        let Entry::Occupied(mut newest) = self.newest.entry(id.key) else { return None };
        let Some(older) = self.older.get_mut(&id.key) else {
            score(newest.get(), true)?;
            self.count -= 1;
            return Some(newest.remove());
        };
        let candidates = older.iter().chain([&**newest.get()]).enumerate();
        let (_, index) = candidates.filter_map(|(at, it)| Some((score(it, false)?, at))).max()?;
        let removed = Box::new(older.remove(index.min(older.len() - 1)));
        let taken = if index > older.len() { newest.insert(removed) } else { removed };
        if older.is_empty() {
            self.older.remove(&id.key);
        }
        self.count -= 1;
        Some(taken)
    }

    pub(super) fn memory(&self) -> usize {
        self.newest.capacity() * size_of::<(u64, usize)>() + self.count * size_of::<Request<'_>>()
    }

    pub(super) fn is_empty(&self) -> bool {
        self.count == 0
    }

    pub(super) fn compact(&mut self) {
        self.newest.shrink_to_fit();
    }
}
