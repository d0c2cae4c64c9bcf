//! Two pieces of work at once.

use std::panic::resume_unwind;
use std::thread;

/// Runs `one` on this thread and `other` on a new one.
pub fn join<A, B: Send>(one: impl FnOnce() -> A, other: impl FnOnce() -> B + Send) -> (A, B) {
    thread::scope(|scope| {
        let other = scope.spawn(other);
        (one(), other.join().unwrap_or_else(|panic| resume_unwind(panic)))
    })
}
