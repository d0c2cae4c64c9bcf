//! Work on all cores, with the results in their order.

use std::num::NonZeroUsize;
use std::sync::mpsc::sync_channel;
use std::thread;

/// Handing over results one at a time would cost more than checking a small file.
const MAX_BATCH: usize = 16;
/// How many batches a thread may be ahead of the consumer.
const BACKLOG: usize = 2;
/// That of a main thread, so that how deeply a message may nest does not depend on the thread.
const STACK_BYTES: usize = 8 << 20;
/// More would only cost memory.
const MAX_THREADS: usize = 64;

/// Readies the process for several threads, and returns how many to use.
pub fn prepare(chosen: Option<NonZeroUsize>) -> usize {
    // The allocator's huge pages make a short run quicker, but would cost each thread 5 MB.
    #[cfg(target_os = "linux")]
    let _ = rustix::thread::disable_transparent_huge_pages(true);
    let threads = chosen.or_else(|| thread::available_parallelism().ok());
    threads.map_or(1, NonZeroUsize::get).min(MAX_THREADS)
}

/// Calls `work` for each item on `threads` threads, and `consume` on this one. Stops at an error.
pub fn in_order<'a, T: Sync, R: Send>(
    items: &'a [T],
    threads: usize,
    work: impl Fn(&'a T) -> R + Sync,
    mut consume: impl FnMut(&'a T, R) -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    let threads = threads.min(items.len());
    if threads <= 1 {
        return items.iter().try_for_each(|item| consume(item, work(item)));
    }
    let batches = || items.chunks((items.len() / threads / 8).clamp(1, MAX_BATCH));
    thread::scope(|scope| {
        let mut results = Vec::new();
        for turn in 0..threads {
            let (sender, receiver) = sync_channel::<Vec<R>>(BACKLOG);
            let (mut mine, work) = (batches().skip(turn).step_by(threads), &work);
            thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, move || {
                mine.all(|batch| sender.send(batch.iter().map(work).collect()).is_ok())
            })?;
            results.push(receiver);
        }
        for (batch, results) in batches().zip(results.iter().cycle()) {
            batch.iter().zip(results.recv()?).try_for_each(|(item, it)| consume(item, it))?;
        }
        Ok(())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn results_keep_their_order_and_an_error_stops_the_work() {
        let items: Vec<u32> = (0..1000).collect();
        for threads in [1, 2, 3, 7] {
            let mut seen = Vec::new();
            let consume = |item: &u32, doubled| {
                anyhow::ensure!(*item < 700);
                seen.push(doubled);
                Ok(())
            };
            assert!(in_order(&items, threads, |item| item * 2, consume).is_err());
            assert!(seen.into_iter().eq((0..1400).step_by(2)));
        }
    }
}
