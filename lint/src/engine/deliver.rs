//! The last stage: passes findings to the caller in the order of the file.

use std::mem;
use std::ops::ControlFlow;

use super::locate::Located;
use crate::finding::{Finding, Tally};

/// How many findings may wait for the first MCP message of their file. More are only counted.
const MAX_WAITING: usize = 1000;

pub(super) struct Delivery<S> {
    sink: S,
    pub tally: Tally,
    holds_mcp: bool,
    waiting: Vec<Finding>,
    overflow: u64,
    /// Each limit is reported once in a file.
    limits: Vec<&'static str>,
    is_stopped: bool,
}

impl<S: FnMut(Finding) -> ControlFlow<()>> Delivery<S> {
    pub fn new(sink: S) -> Self {
        Self {
            sink,
            tally: Tally::default(),
            holds_mcp: false,
            waiting: Vec::new(),
            overflow: 0,
            limits: Vec::new(),
            is_stopped: false,
        }
    }

    /// Releases the findings that hold only in a file with MCP messages.
    pub fn confirm_mcp(&mut self) -> ControlFlow<()> {
        self.holds_mcp = true;
        let overflow = mem::take(&mut self.overflow);
        self.tally.skip("one of many unreadable lines before the first message", overflow);
        mem::take(&mut self.waiting).into_iter().try_for_each(|finding| self.send(finding))
    }

    pub fn deliver(&mut self, findings: Vec<Located>) -> ControlFlow<()> {
        for Located { finding, needs_mcp, limit } in findings {
            if limit.is_some_and(|limit| self.limits.contains(&limit)) {
                continue;
            }
            self.limits.extend(limit);
            if !needs_mcp || self.holds_mcp {
                self.send(finding)?;
            } else if self.waiting.len() < MAX_WAITING
                // An error must not be lost among warnings.
                || self.waiting.last().is_some_and(|last| last.severity < finding.severity)
            {
                self.waiting.push(finding);
            } else {
                self.overflow += 1;
            }
        }
        ControlFlow::Continue(())
    }

    pub fn send(&mut self, finding: Finding) -> ControlFlow<()> {
        self.is_stopped = self.is_stopped || (self.sink)(finding).is_break();
        if self.is_stopped { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }
}
