//! Lints one file, through the three steps that [`mcplumb_scan::scan`] runs on each chunk of it.

use std::io::{self, Read};
use std::mem;
use std::ops::ControlFlow;
use std::path::Path;

use mcplumb_scan::json::Json;
use mcplumb_scan::{Chunk, Item, Options};

use crate::conversation::Follower;
use crate::fault::{Faults, Notes};
use crate::judge::Facts;
use crate::recognize::{self, TypeFolder};
use crate::review::{Review, Reviewed};
use crate::{Finding, Linter, Tally};

/// Findings that wait for the first MCP message of their file. More are only counted.
const MAX_WAITING: usize = 1000;
/// Findings that a chunk holds until its turn. After these, the rest of it is checked in its turn.
const MAX_HELD: usize = 2000;

/// Checks one message.
pub(crate) type Judge<'j> = &'j (dyn for<'a> Fn(&'a Linter, &'a Facts<'a>, &mut Faults<'a>) + Sync);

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
    let (mut waiting, mut overflow) = (Vec::new(), 0);
    let outcome = mcplumb_scan::scan(
        reader,
        &Options { name, threads, is_bare: &is_bare },
        |chunk| (Review::new(linter, judge, follow(&mut follower, chunk)), follower.holds_mcp),
        |chunk, (mut review, holds_mcp)| {
            let mut held = Vec::new();
            let _ = review.resume(chunk, |findings| {
                held.extend(findings);
                if held.len() < MAX_HELD {
                    ControlFlow::Continue(())
                } else {
                    ControlFlow::Break(())
                }
            });
            (review, holds_mcp, held)
        },
        |chunk, (mut review, holds_mcp, held)| {
            if holds_mcp {
                waiting.drain(..).try_for_each(&mut sink)?;
                tally.skip(
                    "one of many unreadable lines before the first message",
                    mem::take(&mut overflow),
                );
            }
            let mut deliver = |findings: Vec<Reviewed>| {
                for Reviewed { finding, needs_mcp } in findings {
                    match needs_mcp && !holds_mcp {
                        false => sink(finding)?,
                        true if waiting.len() < MAX_WAITING => waiting.push(finding),
                        true => overflow += 1,
                    }
                }
                ControlFlow::Continue(())
            };
            deliver(held)?;
            review.resume(chunk, deliver)?;
            tally += review.tally;
            ControlFlow::Continue(())
        },
    )?;
    tally.skip("a binary file", outcome.binary.into());
    Ok(tally)
}

/// What the conversation says of each message, unless it belongs to another protocol.
fn follow<'l>(follower: &mut Follower<'l>, chunk: &Chunk) -> Vec<Option<(Facts<'l>, Notes)>> {
    let mut verdicts = Vec::new();
    for item in chunk.items() {
        match item {
            Item::Message(message) => {
                let mut faults = Faults::new(message, Notes::default());
                verdicts.push(follower.follow(&mut faults).map(|facts| (facts, faults.notes)));
            }
            Item::Skipped { channel, .. } => follower.lose_message(Some(channel)),
            Item::Broken { .. } | Item::Refused { .. } => follower.lose_message(None),
            Item::Noise { .. } => follower.pass_noise(),
            Item::Http(_) | Item::Stopped { .. } => {}
        }
    }
    verdicts
}
