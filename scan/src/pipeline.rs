//! Takes a file through the scanner and its caller's stages, chunk by chunk.
//!
//! Each worker reads a block and scans it at once, guessing that the block before left nothing open. In its turn it
//! checks that guess, and if it was wrong scans again, with the open text carried over in front.

use std::collections::VecDeque;
use std::io::{self, Read};
use std::ops::ControlFlow;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread;

use memchr::memchr;

use crate::chunk::Chunk;
use crate::format::{self, Format};
use crate::found::Found;
use crate::options::Options;
use crate::ordered::OrderedMutex;
use crate::position::Position;
use crate::reader::{self, Block, Blocks};
use crate::scanner::{Scanned, Scanner, State};

/// Large enough to make taking turns cheap, small enough to stay in the processor's cache with its tape.
const CHUNK_SIZE: usize = 256 << 10;
/// The callers' checks recurse over messages up to the nesting limit. Untouched stack costs no memory.
const STACK_SIZE: usize = 16 << 20;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Outcome {
    /// The file is not text, and was not scanned.
    pub binary: bool,
    /// Some bytes were not UTF-8 and were read as U+FFFD, so offsets after them are not the file's.
    pub lossy: bool,
}

/// Scans a file. Each chunk goes to `follow` in file order, then to `check` on any thread, and what comes of it to
/// `deliver` in file order, which may stop the scan.
///
/// A reader that fails with [`io::ErrorKind::WouldBlock`] signals a pause: the lines so far are delivered without
/// waiting for a full chunk, and the reader is called again. It should then block until it has more.
pub fn scan<A, B: Send>(
    reader: impl Read + Send,
    options: &Options,
    follow: impl FnMut(&Chunk) -> A + Send,
    check: impl Fn(&Chunk, A) -> B + Sync,
    deliver: impl FnMut(&Chunk, B) -> ControlFlow<()> + Send,
) -> io::Result<Outcome> {
    scan_in_chunks_of(CHUNK_SIZE, reader, options, follow, check, deliver)
}

/// [`scan`], for tests and fuzzers that show that the size of chunks (at least 4) changes nothing.
#[doc(hidden)]
pub fn scan_in_chunks_of<A, B: Send>(
    size: usize,
    reader: impl Read + Send,
    options: &Options,
    follow: impl FnMut(&Chunk) -> A + Send,
    check: impl Fn(&Chunk, A) -> B + Sync,
    deliver: impl FnMut(&Chunk, B) -> ControlFlow<()> + Send,
) -> io::Result<Outcome> {
    let mut blocks = Blocks::new(reader, size)?;
    let mut head = String::new();
    reader::decode(
        blocks.head(Format::HEAD, format::mentions_message)?,
        &mut head,
        &mut Vec::new(),
    );
    let (format, is_binary) =
        (Format::detect(options.name, &head), format::is_binary(options.name, &head));
    if is_binary || head.is_empty() && blocks.leading_nuls > 0 {
        return Ok(Outcome { binary: true, lossy: false });
    }
    let position = Position { offset: blocks.leading_nuls, ..Position::default() };
    let helpers = if blocks.is_last_block()? { 0 } else { options.threads.saturating_sub(1) };
    let pipeline = Pipeline {
        scanner: Scanner::new(format, options),
        is_compressed: blocks.is_compressed,
        input: Mutex::new(Input { blocks, next_ticket: Some(0), error: None }),
        guess: Mutex::new(None),
        following: OrderedMutex::new((Progress { position, ..Progress::default() }, follow)),
        check,
        delivering: OrderedMutex::new((true, deliver)),
        is_lossy: AtomicBool::new(false),
    };
    thread::scope(|scope| {
        for _ in 0..helpers {
            // If the system has no thread to spare, the others do its share.
            let _ = thread::Builder::new()
                .stack_size(STACK_SIZE)
                .spawn_scoped(scope, || pipeline.work());
        }
        pipeline.work();
    });
    match pipeline.input.into_inner().ok().and_then(|input| input.error) {
        Some(error) => Err(error),
        None => Ok(Outcome { binary: false, lossy: pipeline.is_lossy.into_inner() }),
    }
}

struct Pipeline<'a, 'r, F, C, D> {
    scanner: Scanner<'a>,
    input: Mutex<Input<'r>>,
    is_compressed: bool,
    /// The state after the latest chunk, unless that left something open.
    guess: Mutex<Option<State>>,
    following: OrderedMutex<(Progress, F)>,
    check: C,
    /// The flag says whether the caller still wants results.
    delivering: OrderedMutex<(bool, D)>,
    is_lossy: AtomicBool,
}

struct Input<'r> {
    blocks: Blocks<'r>,
    next_ticket: Option<u64>,
    error: Option<io::Error>,
}

impl Input<'_> {
    fn next(&mut self, bytes: &mut Vec<u8>) -> Option<(u64, Block)> {
        let ticket = self.next_ticket.take()?;
        let block = self.blocks.next(bytes).map_err(|error| self.error = Some(error)).ok()?;
        self.next_ticket = (!block.is_last).then_some(ticket + 1);
        Some((ticket, block))
    }
}

impl<F, C, D, A, B> Pipeline<'_, '_, F, C, D>
where
    F: FnMut(&Chunk) -> A,
    C: Fn(&Chunk, A) -> B,
    D: FnMut(&Chunk, B) -> ControlFlow<()>,
{
    fn work(&self) {
        // A worker that panics would leave the others waiting for its turn.
        let _guard = OnPanic(|| {
            self.following.abandon();
            self.delivering.abandon();
        });
        let (mut bytes, mut chunk) = (Vec::new(), Chunk::default());
        while self.process_block(&mut bytes, &mut chunk).is_some() {
            chunk.recycle(CHUNK_SIZE * 16);
        }
    }

    fn process_block(&self, bytes: &mut Vec<u8>, chunk: &mut Chunk) -> Option<()> {
        let (ticket, block) = self.input.lock().ok()?.next(bytes)?;
        reader::decode(bytes, &mut chunk.text, &mut chunk.replacements);
        chunk.is_compressed = self.is_compressed;
        if !chunk.replacements.is_empty() {
            self.is_lossy.store(true, Relaxed);
        }
        let guess = self.guess.lock().ok()?.clone().filter(|_| block.starts_line);
        let attempt = guess.map(|state| {
            (state.clone(), self.scanner.scan(&chunk.text, &mut chunk.found, state, block.is_last))
        });
        let followed = self.following.with_lock(ticket, |(progress, follow)| {
            let is_ready = progress.settle(&self.scanner, chunk, attempt, block);
            if let Ok(mut guess) = self.guess.lock() {
                *guess = progress.carry.is_empty().then(|| progress.state.clone());
            }
            is_ready.then(|| follow(chunk))
        })?;
        let checked = followed.map(|followed| (self.check)(chunk, followed));
        self.delivering.with_lock(ticket, |(is_wanted, deliver)| {
            *is_wanted =
                *is_wanted && checked.is_none_or(|checked| deliver(chunk, checked).is_continue());
            is_wanted.then_some(())
        })?
    }
}

struct OnPanic<F: Fn()>(F);

impl<F: Fn()> Drop for OnPanic<F> {
    fn drop(&mut self) {
        if thread::panicking() {
            self.0();
        }
    }
}

/// How far the file is scanned for certain.
#[derive(Default)]
struct Progress {
    position: Position,
    /// The end of the text before `position`.
    lead_in: String,
    state: State,
    /// How many HTTP exchanges began before `position`.
    exchanges: u64,
    /// The offsets of the replacement characters from `position` on.
    replacements: VecDeque<u64>,
    /// Text from `position` on that could not be scanned without more.
    carry: String,
    /// The length that the carry had when it was last scanned, and whether it was part of one line.
    tried: (usize, bool),
}

impl Progress {
    /// Makes `chunk` the next part of the file, scanned with the right state. Returns false if there is none yet.
    fn settle(
        &mut self,
        scanner: &Scanner,
        chunk: &mut Chunk,
        mut attempt: Option<(State, Scanned)>,
        block: Block,
    ) -> bool {
        let block_offset = self.position.offset + self.carry.len() as u64;
        self.replacements.extend(chunk.replacements.drain(..).map(|at| block_offset + at));
        if !self.carry.is_empty() {
            self.carry.push_str(&chunk.text);
            // Scanning again only at twice the length keeps the work linear.
            let (length, was_one_line) = self.tried;
            if !(block.is_last
                || block.precedes_pause && length <= CHUNK_SIZE
                || self.carry.len() >= 2 * length
                || was_one_line && chunk.text.ends_with('\n'))
            {
                return false;
            }
            std::mem::swap(&mut self.carry, &mut chunk.text);
            self.carry.clear();
            attempt = None;
        }
        let reached = match attempt {
            Some((guess, reached)) if guess == self.state => reached,
            _ => scanner.scan(&chunk.text, &mut chunk.found, self.state.clone(), block.is_last),
        };
        if reached.end == 0 {
            std::mem::swap(&mut self.carry, &mut chunk.text);
        } else {
            self.carry.push_str(&chunk.text[reached.end..]);
            chunk.text.truncate(reached.end);
        }
        let length = if reached.is_full { 0 } else { self.carry.len() };
        self.tried = (length, memchr(b'\n', self.carry.as_bytes()).is_none());
        self.state = reached.state;
        chunk.start = self.position;
        chunk.lead_in = std::mem::take(&mut self.lead_in);
        self.lead_in = chunk.text_before(chunk.text.len());
        self.position = self.position.after(chunk.text.as_bytes());
        let count = self.replacements.partition_point(|&at| at < self.position.offset);
        chunk.replacements.extend(self.replacements.drain(..count));
        self.number_exchanges(&mut chunk.found);
        !chunk.text.is_empty()
    }

    /// The scanner counts exchanges within a chunk, because it cannot know how many came before.
    fn number_exchanges(&mut self, found: &mut Found) {
        if self.exchanges > 0 {
            let ids = found.entries.iter_mut().filter_map(|entry| entry.context.exchange.as_mut());
            ids.for_each(|id| *id = id.after(self.exchanges));
        }
        self.exchanges += found.exchanges;
    }
}
