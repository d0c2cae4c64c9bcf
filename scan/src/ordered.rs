//! A mutex that is acquired in a fixed order.

use std::sync::{Condvar, Mutex};

/// A value that threads use one at a time, in the order of their tickets.
pub(crate) struct OrderedMutex<T> {
    /// The ticket whose turn it is, or `None` once the queue is abandoned.
    inner: Mutex<(Option<u64>, T)>,
    changed: Condvar,
}

impl<T> OrderedMutex<T> {
    pub fn new(value: T) -> Self {
        Self { inner: Mutex::new((Some(0), value)), changed: Condvar::new() }
    }

    /// Runs `action` after that of every earlier ticket, unless the queue is abandoned.
    pub fn with_lock<R>(&self, ticket: u64, action: impl FnOnce(&mut T) -> R) -> Option<R> {
        let is_waiting = |(turn, _): &mut (Option<u64>, T)| turn.is_some_and(|turn| turn != ticket);
        let mut inner = self.changed.wait_while(self.inner.lock().ok()?, is_waiting).ok()?;
        inner.0 = Some(inner.0? + 1);
        let result = action(&mut inner.1);
        self.changed.notify_all();
        Some(result)
    }

    pub fn abandon(&self) {
        if let Ok(mut inner) = self.inner.lock() {
            inner.0 = None;
        }
        self.changed.notify_all();
    }
}
