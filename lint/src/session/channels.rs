//! Keeps the channels of a file within a memory budget.
//!
//! A log does not say when a session ends, so the channels that have been silent for longest are
//! retired first. That loses nothing unless one of them speaks again.

use foldhash::HashMap;

use super::channel::{Channel, Protocol};
use crate::recent::Recent;

/// Roughly the bytes that all channels of a file may hold together.
const MEMORY_BUDGET: usize = 20 << 20;
/// Memory is measured after this many bytes of messages.
const MEASURING_INTERVAL: usize = 256 << 10;

struct Entry<'l> {
    channel: Channel<'l>,
    /// The number of its latest message.
    last_used: u64,
    /// As last measured.
    memory: usize,
    is_compact: bool,
    /// The value of [`Channels::losses`] that it knows of.
    losses_seen: u64,
}

#[derive(Default)]
pub(super) struct Channels<'l> {
    live: HashMap<u64, Box<Entry<'l>>>,
    retired: Recent<u64, (), 400_000>,
    /// The channels that were used since they were last measured.
    changed: Vec<u64>,
    /// The number of the message at which memory was last measured.
    measured_at: u64,
    bytes_since_measuring: usize,
    memory: usize,
    /// How many messages were lost from an unknown channel. Each may be from any.
    losses: u64,
}

impl<'l> Channels<'l> {
    /// The channel of a label, for the message with this number.
    pub fn get(&mut self, label: u64, serial: u64) -> &mut Channel<'l> {
        let entry = self.live.entry(label).or_insert_with(|| {
            let mut channel = Channel::new(serial, Protocol::Unknown);
            if self.retired.remove(&label).is_some() || self.retired.has_forgotten() {
                channel.forget();
                channel.has_responses = true;
            }
            let losses_seen = self.losses;
            Box::new(Entry { channel, last_used: 0, memory: 0, is_compact: false, losses_seen })
        });
        if std::mem::replace(&mut entry.last_used, serial) <= self.measured_at {
            self.changed.push(label);
        }
        if std::mem::replace(&mut entry.losses_seen, self.losses) != self.losses {
            entry.channel.sessions_mut().for_each(|session| session.lose_message());
        }
        &mut entry.channel
    }

    pub fn lose_message_anywhere(&mut self) {
        self.losses += 1;
    }

    /// Notes that the message with this number and size is done.
    pub fn account(&mut self, serial: u64, bytes: usize) {
        self.bytes_since_measuring += bytes;
        if self.bytes_since_measuring < MEASURING_INTERVAL {
            return;
        }
        (self.bytes_since_measuring, self.measured_at) = (0, serial);
        for label in self.changed.drain(..) {
            let Some(entry) = self.live.get_mut(&label) else { continue };
            entry.measure(&mut self.memory);
            entry.is_compact = false;
        }
        if self.memory > MEMORY_BUDGET {
            self.free_memory();
        }
    }

    /// Gets well below the budget, by the means that lose least first.
    fn free_memory(&mut self) {
        const TARGET: usize = MEMORY_BUDGET / 4 * 3;
        // Most channels are no longer in the processor's cache, so each is visited only once.
        let mut by_age = Vec::with_capacity(self.live.len());
        let (mut unanswered, mut huge) = (Vec::new(), Vec::new());
        for (&label, entry) in &mut self.live {
            if !std::mem::replace(&mut entry.is_compact, true) {
                entry.channel.compact();
                entry.measure(&mut self.memory);
            }
            by_age.push((entry.last_used, label));
            // Where no response was seen, forgetting the requests is likely to lose nothing.
            unanswered.extend(entry.channel.has_only_requests().then_some(label));
            huge.extend((entry.memory > TARGET).then_some(label));
        }
        for labels in [unanswered, huge] {
            if self.memory > TARGET {
                labels.into_iter().for_each(|label| self.forget(label));
            }
        }
        by_age.sort_unstable();
        for (_, label) in by_age {
            if self.memory > TARGET
                && let Some(entry) = self.live.remove(&label)
            {
                self.memory -= entry.memory;
                self.retired.insert(label, ());
            }
        }
    }

    fn forget(&mut self, label: u64) {
        if let Some(entry) = self.live.get_mut(&label) {
            entry.channel.forget();
            entry.measure(&mut self.memory);
        }
    }
}

impl Entry<'_> {
    /// Updates its share of the `total`.
    fn measure(&mut self, total: &mut usize) {
        *total -= self.memory;
        self.memory = self.channel.memory();
        *total += self.memory;
    }
}
