//! Goes through the items of one chunk, and gives the findings of each.

use std::ops::ControlFlow;

use mcplumb_scan::{Chunk, Item, Message};

use crate::fault::{Faults, MAX_FAULTS, Notes, PLACEHOLDER};
use crate::judge::Facts;
use crate::locate::Locator;
use crate::rules::input;
use crate::run::Judge;
use crate::{Finding, Linter, Tally};

pub(crate) struct Reviewed {
    pub finding: Finding,
    /// It is a fault only in a file that holds MCP messages.
    pub needs_mcp: bool,
}

/// Can pause, so that a chunk full of faults need not hold them all.
pub(crate) struct Review<'l> {
    linter: &'l Linter,
    judge: Judge<'l>,
    /// For each message that is left, unless it belongs to another protocol.
    verdicts: std::vec::IntoIter<Option<(Facts<'l>, Notes)>>,
    /// Absent when all are done.
    next_item: Option<usize>,
    pub tally: Tally,
}

impl<'l> Review<'l> {
    pub fn new(
        linter: &'l Linter,
        judge: Judge<'l>,
        verdicts: Vec<Option<(Facts<'l>, Notes)>>,
    ) -> Self {
        let verdicts = verdicts.into_iter();
        Self { linter, judge, verdicts, next_item: Some(0), tally: Tally::default() }
    }

    /// Goes on until the chunk ends, or `take` asks for a pause.
    pub fn resume(
        &mut self,
        chunk: &Chunk,
        mut take: impl FnMut(Vec<Reviewed>) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let Some(next_item) = self.next_item else { return ControlFlow::Continue(()) };
        let as_message =
            |item| if let Item::Message(message) = item { Some(message) } else { None };
        let messages: Vec<_> = chunk.items().filter_map(as_message).collect();
        let mut locator = Locator::new(chunk, &messages, &self.linter.detector);
        for (position, item) in chunk.items().enumerate().skip(next_item) {
            let index = messages.len() - self.verdicts.len();
            let findings = match item {
                Item::Message(message) => self.message(message, index, &mut locator),
                Item::Skipped { reason, .. } => {
                    self.tally.skip(&reason.to_string(), 1);
                    continue;
                }
                unreadable => {
                    input::check(self.linter, unreadable, index, &mut locator).into_iter().collect()
                }
            };
            if !findings.is_empty() {
                self.next_item = Some(position + 1);
                take(findings)?;
            }
        }
        self.next_item = None;
        ControlFlow::Continue(())
    }

    fn message(
        &mut self,
        message: Message<'_>,
        index: usize,
        locator: &mut Locator<'_>,
    ) -> Vec<Reviewed> {
        let Some((facts, notes)) = self.verdicts.next().flatten() else {
            self.tally.skip("belongs to another protocol", 1);
            return Vec::new();
        };
        let mut faults = Faults::new(message, notes);
        (self.judge)(self.linter, &facts, &mut faults);
        let Notes { mut faults, mut unchecked } = faults.notes;
        if faults.len() > MAX_FAULTS {
            faults.truncate(MAX_FAULTS);
            unchecked = Some("has more faults than one message may report");
        }
        if faults.extract_if(.., |fault| fault.on_placeholder).count() > 0 {
            unchecked = Some(PLACEHOLDER);
        }
        self.tally.messages += 1;
        if let Some(reason) = unchecked {
            self.tally.skip(reason, 1);
        }
        // Two definitions may cover one token, and say the same of it.
        faults.sort_by_key(|fault| fault.span.start);
        faults.dedup_by(|a, b| a.span == b.span && (a.yields || a.message == b.message));
        let locate = |fault| Reviewed { finding: locator.fault(index, fault), needs_mcp: false };
        faults.into_iter().map(locate).collect()
    }
}
