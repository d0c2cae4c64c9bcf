//! Lines ahead of the scan that have already been read, as part of something that began earlier.

use std::collections::VecDeque;
use std::ops::Range;

/// The ranges are in order, and each includes its line break.
#[derive(Default)]
pub(crate) struct ClaimedLines(VecDeque<Range<usize>>);

impl ClaimedLines {
    pub fn claim(&mut self, lines: Range<usize>) {
        let later = self.0.iter().rev().take_while(|other| other.start > lines.start).count();
        self.0.insert(self.0.len() - later, lines);
    }

    pub fn contains(&self, line_start: usize) -> bool {
        self.0.back().is_some_and(|last| last.start >= line_start)
            && self.0.binary_search_by_key(&line_start, |line| line.start).is_ok()
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The first unclaimed line from `at` on. Claims before it are forgotten.
    #[inline]
    pub fn skip(&mut self, mut at: usize) -> usize {
        while let Some(line) = self.0.pop_front_if(|line| line.start <= at) {
            if line.start == at {
                at = line.end;
            }
        }
        at
    }
}
