//! Lints one file: the three steps that [`mcplumb_scan::scan`] runs on each chunk of it.

use std::io::{self, Read};
use std::ops::ControlFlow;
use std::path::Path;

use mcplumb_scan::json::Json;
use mcplumb_scan::{Chunk, Item, Options};

use crate::conversation::Follower;
use crate::fault::{Faults, Notes};
use crate::judge::Facts;
use crate::locate::Locator;
use crate::recognize::{self, TypeFolder};
use crate::rules::input::{BROKEN_JSON, LIMIT_EXCEEDED, NON_JSON_ON_STREAM};
use crate::{Finding, Linter, Tally};

pub(crate) const PLACEHOLDER: &str = "has placeholders, so only the rest was checked";
const FOREIGN: &str = "belongs to another protocol";

/// Findings that wait for the first MCP message of their file. More are only counted.
const MAX_WAITING: usize = 1000;

/// Checks one message.
pub(crate) type Judge<'j> = &'j (dyn for<'a> Fn(&'a Linter, &'a Facts<'a>, &mut Faults<'a>) + Sync);

struct Followed<'l> {
    /// For each message, unless it belongs to another protocol.
    messages: Vec<Option<(Facts<'l>, Notes)>>,
    holds_mcp: bool,
}

#[derive(Default)]
struct Checked {
    /// Each with whether it is a fault only in a file that holds MCP messages.
    findings: Vec<(Finding, bool)>,
    tally: Tally,
    holds_mcp: bool,
}

pub(crate) fn run(
    linter: &Linter,
    judge: Judge<'_>,
    keeps_openings: bool,
    reader: impl Read + Send,
    name: &Path,
    threads: usize,
    mut sink: impl FnMut(Finding) -> ControlFlow<()> + Send,
) -> io::Result<Tally> {
    let folder = TypeFolder::of(name, &linter.schemas);
    let is_bare =
        |value: Json<'_>, depth| recognize::is_bare(&linter.schemas, folder.as_ref(), value, depth);
    let mut follower = Follower::new(&linter.schemas, folder.as_ref());
    follower.keeps_openings = keeps_openings;
    let mut tally = Tally::default();
    let mut waiting = Vec::new();
    let outcome = mcplumb_scan::scan(
        reader,
        &Options { name, threads, is_bare: &is_bare },
        |chunk| follow(&mut follower, chunk),
        |chunk, followed| check(linter, judge, chunk, followed),
        |checked: Checked| {
            tally += checked.tally;
            if checked.holds_mcp {
                waiting.drain(..).try_for_each(&mut sink)?;
            }
            for (finding, needs_mcp) in checked.findings {
                match needs_mcp && !checked.holds_mcp {
                    false => sink(finding)?,
                    true if waiting.len() < MAX_WAITING => waiting.push(finding),
                    true => {}
                }
            }
            ControlFlow::Continue(())
        },
    )?;
    if outcome.binary {
        tally.skip("a binary file", 1);
    }
    Ok(tally)
}

fn follow<'l>(follower: &mut Follower<'l>, chunk: &Chunk) -> Followed<'l> {
    let mut messages = Vec::new();
    for item in chunk.items() {
        match item {
            Item::Message(message) => {
                let mut faults = Faults::new(message, Notes::default());
                messages.push(follower.follow(&mut faults).map(|facts| (facts, faults.notes)));
            }
            Item::Skipped { channel, .. } => follower.lose_message(Some(channel)),
            Item::Broken { .. } | Item::Refused { .. } => follower.lose_message(None),
            Item::Noise(_) => follower.pass_noise(),
        }
    }
    Followed { messages, holds_mcp: follower.holds_mcp }
}

fn check(linter: &Linter, judge: Judge<'_>, chunk: &Chunk, followed: Followed<'_>) -> Checked {
    let as_message = |item| if let Item::Message(message) = item { Some(message) } else { None };
    let messages: Vec<_> = chunk.items().filter_map(as_message).collect();
    let mut locator = Locator::new(chunk, &messages, &linter.detector);
    let mut checked = Checked { holds_mcp: followed.holds_mcp, ..Checked::default() };
    let mut verdicts = followed.messages.into_iter();
    let mut index = 0;
    for item in chunk.items() {
        let (rule, place, message, help, needs_mcp) = match item {
            Item::Message(message) => {
                match verdicts.next().flatten() {
                    Some((facts, notes)) => {
                        let mut faults = Faults::new(message, notes);
                        judge(linter, &facts, &mut faults);
                        checked.add(faults.notes, index, &mut locator);
                    }
                    None => checked.tally.skip(FOREIGN, 1),
                }
                index += 1;
                continue;
            }
            Item::Skipped { reason, .. } => {
                checked.tally.skip(&reason.to_string(), 1);
                continue;
            }
            Item::Broken { place, cause, text, in_document } => {
                let is_mcp = recognize::mentions_mcp(text, &linter.schemas);
                // A page about MCP shows other JSON too, and not always whole.
                if in_document && !is_mcp {
                    continue;
                }
                let message = linter.mask(&format!("this is not valid JSON: {cause}"));
                (&BROKEN_JSON, place, message, "mend it, so that the rest can be checked", !is_mcp)
            }
            Item::Noise(place) => {
                let help = "on stdio, write everything but messages to standard error";
                (&NON_JSON_ON_STREAM, place, "this line is not a message".to_owned(), help, true)
            }
            Item::Refused { place, limit } => {
                let help = "split it, or exclude the file";
                (
                    &LIMIT_EXCEEDED,
                    place,
                    format!("this was not checked: it is {limit}"),
                    help,
                    false,
                )
            }
        };
        let finding = locator.finding(rule, index, &place, message, help.to_owned());
        checked.findings.push((finding, needs_mcp));
    }
    checked
}

impl Checked {
    fn add(&mut self, notes: Notes, index: usize, locator: &mut Locator<'_>) {
        let Notes { mut faults, mut unchecked } = notes;
        self.tally.messages += 1;
        if faults.extract_if(.., |fault| fault.on_placeholder).count() > 0 {
            unchecked = Some(PLACEHOLDER);
        }
        if let Some(reason) = unchecked {
            self.tally.skip(reason, 1);
        }
        // Two definitions may cover one token, and say the same of it.
        faults.sort_by_key(|fault| fault.span.start);
        faults.dedup_by(|a, b| a.span == b.span && (a.yields || a.message == b.message));
        self.findings.extend(faults.into_iter().map(|fault| (locator.fault(index, fault), false)));
    }
}
