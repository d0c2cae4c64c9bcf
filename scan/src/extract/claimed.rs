//! Lines ahead of the scan that have already been read, as part of something that began earlier.

use std::collections::VecDeque;
use std::ops::Range;

/// The ranges are in order, and each includes its line break.
#[derive(Default)]
pub(crate) struct ClaimedLines(VecDeque<Range<usize>>);

impl ClaimedLines {
    #[inline]
    pub fn claim(&mut self, lines: Range<usize>) {
        if let Some(last) = self.0.back_mut().filter(|last| last.end == lines.start) {
            last.end = lines.end;
            return;
        }
        let later = self.0.iter().rev().take_while(|other| other.start > lines.start).count();
        self.0.insert(self.0.len() - later, lines);
    }

    #[inline]
    pub fn contains(&self, line_start: usize) -> bool {
        self.0.back().is_some_and(|last| last.end > line_start)
            && self.0[self.0.partition_point(|lines| lines.end <= line_start)].start <= line_start
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The first unclaimed line from `at` on. Claims before it are forgotten.
    #[inline]
    pub fn skip(&mut self, mut at: usize) -> usize {
        while let Some(line) = self.0.pop_front_if(|line| line.start <= at) {
            at = at.max(line.end);
        }
        at
    }
}
