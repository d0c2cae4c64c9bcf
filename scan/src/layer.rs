//! Text derived from other text, with the way back.

use std::ops::Range;

use crate::item::Fidelity;

/// Which text a range is in: a layer by its index, or the chunk's own.
pub(crate) type Source = Option<usize>;

/// An unescaped string, joined records, decoded base64 or transcribed YAML.
#[derive(Debug)]
pub(crate) struct Layer {
    pub text: String,
    pub parent: Source,
    pub fidelity: Fidelity,
    /// Offsets here and in the parent that correspond, in order. From each one on, both advance together.
    anchors: Vec<(u32, u32)>,
}

impl Layer {
    pub fn new(parent: Source, fidelity: Fidelity) -> Self {
        Self { text: String::new(), parent, fidelity, anchors: Vec::new() }
    }

    /// Notes that the end of the text so far corresponds to `at` in the parent.
    #[inline]
    pub fn anchor(&mut self, at: usize) {
        self.anchors.push((self.text.len() as u32, at as u32));
    }

    /// The part of the parent that `range` came from.
    pub fn origin(&self, range: Range<usize>) -> Range<usize> {
        let offset = |index: usize| self.anchors[index].1 as usize;
        if self.fidelity == Fidelity::Encoded {
            return offset(0)..offset(self.anchors.len() - 1);
        }
        let project = |index: usize, at: usize| offset(index) + at - self.anchors[index].0 as usize;
        // Where two pieces meet, a start belongs to the later and an end to the earlier.
        let last_at_start =
            self.anchors.partition_point(|anchor| anchor.0 as usize <= range.start) - 1;
        let start = project(last_at_start, range.start);
        let first_at_end = self.anchors.partition_point(|anchor| (anchor.0 as usize) < range.end);
        let end = match self.anchors.get(first_at_end) {
            Some(&(here, there)) if here as usize == range.end => there as usize,
            _ => project(first_at_end - 1, range.end),
        };
        start..end.max(start)
    }
}
