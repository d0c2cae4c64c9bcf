//! The ids that the requests of a session have had.

use std::collections::BTreeSet;
use std::ops::Range;

use mcplumb_schema::Side;

use crate::envelope::{Id, hash};

/// Senders usually count up, so a session of any length takes constant space.
#[derive(Default)]
pub(super) struct UsedIds {
    /// For the client, the server and an unknown sender: consecutive keys, and whether the ids
    /// were strings.
    runs: [(Range<u64>, bool); 3],
    /// Hashes of the other ids, each with its sender. A hash table would need three times its size
    /// while it grows.
    others: BTreeSet<u64>,
}

fn index(sender: Option<Side>) -> usize {
    sender.map_or(2, |side| side as usize)
}

impl UsedIds {
    pub fn insert(&mut self, id: Id, sender: Option<Side>) {
        let (run, is_string) = &mut self.runs[index(sender)];
        if run.end == id.key && *is_string == id.is_string {
            run.end = id.key.saturating_add(1);
        } else if run.end - run.start > 1 {
            self.others.insert(hash((id, sender)));
        } else {
            // A lone id, such as `"init"`, must not keep a run from starting.
            let lone = run.clone().map(|key| hash((Id { key, is_string: *is_string }, sender)));
            self.others.extend(lone);
            (*run, *is_string) = (id.key..id.key.saturating_add(1), id.is_string);
        }
    }

    pub fn contains(&self, id: Id, sender: Option<Side>) -> bool {
        let (run, is_string) = &self.runs[index(sender)];
        (run.contains(&id.key) && *is_string == id.is_string)
            || (!self.others.is_empty() && self.others.contains(&hash((id, sender))))
    }

    pub fn memory(&self) -> usize {
        // The nodes of the tree are about two thirds full.
        self.others.len() * 2 * size_of::<u64>()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_agrees_with_a_plain_set() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..200 {
            let (mut used, mut model) = (UsedIds::default(), foldhash::HashSet::default());
            let mut key = 0;
            for _ in 0..60 {
                key = if random.u8(..4) == 0 { random.u64(..40) } else { key + 1 };
                let id = Id { key, is_string: random.u8(..8) == 0 };
                let sender = (random.u8(..8) > 0).then_some(Side::Client);
                assert_eq!(used.contains(id, sender), !model.insert((id, sender)));
                used.insert(id, sender);
            }
        }
    }
}
