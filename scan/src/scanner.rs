//! Reads text line by line, and hands each line to the framings and each bracket to the extractors.
//!
//! The text may be only part of a file. Whenever a result would depend on what lies past its end, the scan stops and
//! falls back to the last checkpoint, from which it can continue when there is more.

use crate::extract::pass::{Checkpoint, History, Pass, Settings};
use crate::extract::scope::Scope;
use crate::extract::sieve::Sieve;
use crate::extract::text::{Ending, LONG_LINE, NEARBY, Step, Stop, Text};
use crate::extract::{candidate, leftovers, oversized, printed};
use crate::format::Format;
use crate::found::{Found, Mark};
use crate::framing::Framings;
use crate::json::find_any;
use crate::options::Options;

/// Megabytes of a YAML document may have been read before it is entered, and what is derived from them takes ten
/// times as much. So they are spread over the next chunks, each of which takes this much or a quarter of them.
const FULL_YAML_CHUNK: usize = 320 << 10;

pub(crate) struct Scanner<'a>(Settings<'a>);

/// What earlier lines of a file mean for later ones.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct State {
    history: History,
    framings: Framings,
}

/// How far a text is scanned for certain, and the state at that point.
#[derive(Clone)]
pub(crate) struct Scanned {
    pub end: usize,
    pub state: State,
    /// The scan stopped to keep the chunk small, and needs no more text to go on.
    pub is_full: bool,
}

impl<'a> Scanner<'a> {
    pub fn new(format: Format, options: &Options<'a>) -> Self {
        let Options { is_bare, bare_keys, is_notable, .. } = *options;
        Self(Settings { format, is_bare, is_notable, sieve: Sieve::new(bare_keys), scan_layer })
    }

    /// Replaces `found` with what is in `text`, as far as that is certain.
    pub fn scan(&self, text: &str, found: &mut Found, state: State, is_last: bool) -> Scanned {
        found.roll_back(Mark::default());
        let text = Text::new(text, if is_last { Ending::Final } else { Ending::MoreText });
        let pass = Pass::new(&self.0, found, text, None, Scope::of_file(self.0.format));
        run(pass, Scanned { end: 0, state, is_full: false }).0
    }
}

fn scan_layer(pass: Pass<'_>, from: Checkpoint) -> (Checkpoint, Option<Stop>) {
    let state = State { history: from.history, framings: Framings::default() };
    let (reached, stop) = run(pass, Scanned { end: from.at, state, is_full: false });
    (Checkpoint { at: reached.end, history: reached.state.history }, stop)
}

fn run(mut pass: Pass<'_>, from: Scanned) -> (Scanned, Option<Stop>) {
    let (mut at, mut framings) = (from.end, from.state.framings.clone());
    pass.history = from.state.history;
    let mut safe = (from, pass.found.mark());
    let may_stop = pass.format() == Some(Format::Yaml) && pass.text.ending == Ending::MoreText;
    let full_at = if may_stop { FULL_YAML_CHUNK.max(pass.text.len() / 4) } else { usize::MAX };
    while at < pass.text.len() {
        match scan_line(&mut pass, &mut framings, at) {
            Ok(next) => at = pass.claimed.skip(next),
            Err(stop) => {
                pass.found.roll_back(safe.1);
                return (safe.0, Some(stop));
            }
        }
        framings.advance_to(at);
        // Lines in which nothing was found are cheaper to scan again than to make a checkpoint for.
        let is_due = pass.line_has_entries() || at >= pass.text.len().min(safe.0.end + NEARBY * 8);
        if is_due && pass.can_stop_at(at) {
            let state = State { history: pass.history, framings: framings.clone() };
            let is_full = at >= full_at && at < pass.text.len();
            safe = (Scanned { end: at, state, is_full }, pass.found.mark());
            if is_full {
                return (safe.0, None);
            }
        }
    }
    oversized::check_closed(&mut pass);
    (safe.0, None)
}

/// Scans a line, and any further lines that its values span. Returns the start of the next.
#[inline]
fn scan_line(pass: &mut Pass<'_>, framings: &mut Framings, start: usize) -> Step {
    pass.begin_line(start);
    if pass.history.skipping.is_some() {
        return oversized::skip(pass, start);
    }
    if let Some(format) = pass.format()
        && let Some(next) = framings.read_line(pass, format, start)?
    {
        return Ok(next);
    }
    let (bytes, mut at) = (pass.text.all().as_bytes(), start);
    let limit = start + LONG_LINE;
    loop {
        at = match bytes.get(at) {
            None => {
                pass.text.require_end()?;
                return leftovers::check(pass, at).map(|()| at);
            }
            Some(b'\n') => return leftovers::check(pass, at).map(|()| at + 1),
            _ if at >= limit || pass.history.skipping.is_some() => {
                pass.history.is_mid_line = true;
                return Ok(pass.text.ceil_char_boundary(at));
            }
            _ if pass.history.entered > 0 => candidate::step_inside(pass, at)?,
            Some(b'{' | b'[') => candidate::read(pass, at)?,
            Some(b'(') => printed::read_model(pass, at)?,
            Some(_) => find_any(&bytes[..limit.min(bytes.len())], at, *b"{[(\n"),
        };
    }
}
