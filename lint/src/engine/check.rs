//! The second stage: checks the items of one chunk, on any thread.

use std::ops::ControlFlow;

use mcplumb_scan::{Chunk, Item, Message};

use super::locate::{Detail, Located, Locator};
use super::masking::Masker;
use super::message::MessageChecker;
use super::track::{Output, TrackedChunk, TrackedItem};
use crate::diagnostic::{Diagnostic, Diagnostics, HeadReporter, Reporter, Site};
use crate::finding::Tally;
use crate::rules;
use crate::subject::MessageInfo;

/// Can pause, so that a chunk full of problems need not hold all of its findings.
pub(super) struct ChunkChecker<'l> {
    checker: MessageChecker<'l>,
    items: Vec<TrackedItem<'l>>,
    items_done: usize,
    detail: Detail,
    preceding: String,
    pub holds_mcp: bool,
    pub tally: Tally,
}

impl<'l> ChunkChecker<'l> {
    pub fn new(checker: MessageChecker<'l>, tracked: TrackedChunk<'l>, detail: Detail) -> Self {
        let TrackedChunk { items, holds_mcp, preceding } = tracked;
        let tally = Tally::new(checker.services.audit);
        Self { checker, items, items_done: 0, detail, preceding, holds_mcp, tally }
    }

    /// Goes on until the chunk ends, or `take` asks for a pause.
    pub fn resume(
        &mut self,
        chunk: &Chunk,
        mut take: impl FnMut(Vec<Located>) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let Self { checker, detail, .. } = *self;
        let detector = &checker.services.detector;
        let masker = Masker::new(detector);
        let locator = Locator { chunk, preceding: &self.preceding, detector, detail, masker };
        if self.items_done == self.items.len() {
            return ControlFlow::Continue(());
        }
        // Items and what is known of them are large, so they are used where they are.
        let mut items = chunk.items().skip(self.items_done);
        for TrackedItem { info, output } in &mut self.items[self.items_done..] {
            self.items_done += 1;
            let (output, tally) = (output.take(), &mut self.tally);
            let (message, diagnostics) = match (&items.next(), &*info) {
                (&Some(Item::Message(message)), Some(info)) => {
                    (Some(message), check_message(checker, message, info, output, tally))
                }
                (Some(item), _) => {
                    let message = if let Item::Message(it) = item { Some(*it) } else { None };
                    (message, check_other(checker, item, output, tally))
                }
                (None, _) => break,
            };
            if !diagnostics.is_empty() {
                let sender = info.as_ref().and_then(|info| info.author(&checker.services.schemas));
                take(locator.locate(diagnostics, message, sender))?;
            }
        }
        ControlFlow::Continue(())
    }
}

#[inline(always)]
fn check_message<'a>(
    checker: MessageChecker<'a>,
    message: Message<'a>,
    info: &MessageInfo<'a>,
    output: Option<Box<Output<'a>>>,
    tally: &mut Tally,
) -> Vec<Diagnostic> {
    tally.messages += 1;
    let mut reporter =
        Reporter { message, diagnostics: Diagnostics::new(&checker.registry.levels) };
    let mut deferred = Vec::new();
    if let Some(output) = output {
        (reporter.diagnostics, deferred) = (output.diagnostics, output.deferred);
    }
    checker.check(&mut reporter, info, deferred, tally.audit.as_deref_mut());
    finish(&mut reporter.diagnostics, tally)
}

/// For anything but an MCP message.
fn check_other(
    checker: MessageChecker<'_>,
    item: &Item<'_>,
    output: Option<Box<Output<'_>>>,
    tally: &mut Tally,
) -> Vec<Diagnostic> {
    let mut diagnostics =
        output.map_or_else(|| Diagnostics::new(&checker.registry.levels), |it| it.diagnostics);
    match item {
        Item::Message(message) => {
            let line = if tally.audit.is_some() { message.place(0..1).line } else { 0 };
            tally.skip_at(line, message.context().standalone, "belongs to another protocol");
        }
        Item::Skipped { place, reason, .. } => {
            tally.skip_at(place.line, diagnostics.policy.is_some(), &reason.to_string());
        }
        Item::Http(head) => {
            checker
                .analysis
                .inspect(|it| it.check_head(*head, &mut HeadReporter(&mut diagnostics)));
        }
        _ => {}
    }
    finish(&mut diagnostics, tally)
}

/// Counts what was skipped, and puts the diagnostics in order.
fn finish(diagnostics: &mut Diagnostics<'_>, tally: &mut Tally) -> Vec<Diagnostic> {
    if diagnostics.is_empty() {
        return Vec::new();
    }
    let limits = diagnostics.limits.iter().map(|(reason, _)| reason);
    diagnostics.skipped.iter().chain(limits).for_each(|reason| tally.skip(reason, 1));
    let span = |diagnostic: &Diagnostic| match &diagnostic.site {
        Site::Token { span, .. } => Some((span.start, span.end)),
        Site::Text(_) | Site::Saved { .. } => None,
    };
    diagnostics.list.sort_by_key(|diagnostic| (span(diagnostic), diagnostic.is_fallback));
    // Two definitions may cover one token, and say the same of it.
    diagnostics.list.dedup_by(|later, earlier| {
        span(later).is_some()
            && span(later) == span(earlier)
            && (later.is_fallback || later.message == earlier.message)
    });
    rules::report_limits(diagnostics);
    std::mem::take(&mut diagnostics.list)
}
