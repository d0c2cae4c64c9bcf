//! The second stage: checks the items of one chunk, on any thread.

use std::ops::ControlFlow;

use mcplumb_scan::{Chunk, Item};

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
    /// The items that are left.
    items: std::vec::IntoIter<TrackedItem<'l>>,
    items_done: usize,
    detail: Detail,
    preceding: String,
    pub holds_mcp: bool,
    pub tally: Tally,
}

impl<'l> ChunkChecker<'l> {
    pub fn new(checker: MessageChecker<'l>, tracked: TrackedChunk<'l>, detail: Detail) -> Self {
        let TrackedChunk { items, holds_mcp, preceding } = tracked;
        let (items, tally) = (items.into_iter(), Tally::new(checker.services.audit));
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
        if self.items.len() == 0 {
            return ControlFlow::Continue(());
        }
        for (item, tracked) in chunk.items().skip(self.items_done).zip(&mut self.items) {
            self.items_done += 1;
            let message = if let Item::Message(message) = item { Some(message) } else { None };
            let TrackedItem { info, output } = tracked;
            let diagnostics = check(checker, item, info.as_ref(), output, &mut self.tally);
            if !diagnostics.is_empty() {
                let sender = info.and_then(|info| info.author(&checker.services.schemas));
                take(locator.locate(diagnostics, message, sender))?;
            }
        }
        ControlFlow::Continue(())
    }
}

fn check(
    checker: MessageChecker<'_>,
    item: Item<'_>,
    info: Option<&MessageInfo<'_>>,
    output: Option<Box<Output<'_>>>,
    tally: &mut Tally,
) -> Vec<Diagnostic> {
    let Output { mut diagnostics, deferred } = output.map_or_else(
        || Output { diagnostics: Diagnostics::new(&checker.registry.levels), deferred: Vec::new() },
        |output| *output,
    );
    match (item, info) {
        (Item::Message(message), Some(info)) => {
            tally.messages += 1;
            let mut reporter = Reporter { message, diagnostics };
            checker.check(&mut reporter, info, deferred, tally.audit.as_deref_mut());
            return finish(&mut reporter.diagnostics, tally);
        }
        (Item::Message(message), None) => {
            let line = if tally.audit.is_some() { message.place(0..1).line } else { 0 };
            tally.skip_at(line, message.context().standalone, "belongs to another protocol");
        }
        (Item::Skipped { place, reason, .. }, _) => {
            tally.skip_at(place.line, diagnostics.policy.is_some(), &reason.to_string());
        }
        (Item::Http(head), _) => {
            checker.analysis.inspect(|it| it.check_head(head, &mut HeadReporter(&mut diagnostics)));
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
