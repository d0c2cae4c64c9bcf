//! The edits of many fixes, applied to a file as it is read.
//!
//! Only the edits are kept in memory, at 16 bytes each, and equal texts are stored once.

use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, Read};
use std::ops::Range;

use crate::edit::Edit;

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();
const BUFFER_BYTES: usize = 64 << 10;
/// Fixes arrive in the order of their messages, and no message has this many.
const MAX_UNSORTED: usize = 4096;

/// The changes that fixes make to one file, which must be UTF-8.
#[derive(Debug, Default)]
pub struct Patch {
    /// Each round edits the result of the one before.
    rounds: Vec<Round>,
}

impl Patch {
    /// The number of fixes.
    pub fn len(&self) -> usize {
        self.rounds.iter().map(|round| round.fixes).sum()
    }

    pub fn is_empty(&self) -> bool {
        self.rounds.is_empty()
    }

    /// Each distinct text that a fix inserts.
    pub fn insertions(&self) -> impl Iterator<Item = &str> {
        self.rounds.iter().flat_map(|round| &round.texts).map(String::as_str)
    }

    /// Reads the fixed text, given the `original`. A byte order mark is kept.
    pub fn apply<'a>(
        &'a self,
        original: impl Read + Send + 'a,
    ) -> io::Result<impl BufRead + Send + 'a> {
        let mut original = BufReader::with_capacity(BUFFER_BYTES, original);
        // The offsets of edits do not count the mark.
        let has_mark = original.fill_buf()?.starts_with(BYTE_ORDER_MARK);
        let mark = if has_mark { BYTE_ORDER_MARK } else { &[] };
        original.consume(mark.len());
        let mut text: Box<dyn BufRead + Send> = Box::new(original);
        for round in &self.rounds {
            let edited = Edited { round, source: text, position: 0, next: 0, inserted: &[] };
            text = Box::new(BufReader::with_capacity(BUFFER_BYTES, edited));
        }
        Ok(mark.chain(text))
    }

    /// Follows bytes from the original to the fixed text.
    pub fn offsets(&self) -> Offsets<'_> {
        Offsets(self.rounds.iter().map(|round| Cursor { round, next: 0, shift: 0 }).collect())
    }

    /// Adds a round, and says whether it has any fix.
    pub(crate) fn push(&mut self, mut builder: RoundBuilder) -> bool {
        builder.settle(0);
        let has_fixes = builder.round.fixes > 0;
        self.rounds.extend(has_fixes.then_some(builder.round));
        has_fixes
    }
}

/// Edits that do not overlap, in order.
#[derive(Debug, Default)]
struct Round {
    splices: Vec<Splice>,
    texts: Vec<String>,
    fixes: usize,
}

#[derive(Debug, Clone, Copy)]
struct Splice {
    start: u64,
    removed: u32,
    /// An index into the round's texts.
    text: u32,
}

impl Splice {
    fn range(self) -> Range<u64> {
        self.start..self.start + u64::from(self.removed)
    }
}

#[derive(Default)]
pub(crate) struct RoundBuilder {
    round: Round,
    text_indexes: HashMap<String, u32>,
    unsorted: Vec<Vec<Edit>>,
}

impl RoundBuilder {
    pub fn add(&mut self, mut fix: Vec<Edit>) {
        fix.sort_by_key(|edit| edit.range.start);
        self.unsorted.extend((!fix.is_empty()).then_some(fix));
        if self.unsorted.len() >= 2 * MAX_UNSORTED {
            self.settle(MAX_UNSORTED);
        }
    }

    /// Takes all but the last `kept` fixes into the round. A fix that reaches into an earlier one
    /// is left out whole, and is found again in the next round.
    fn settle(&mut self, kept: usize) {
        let Self { round, text_indexes, unsorted } = self;
        unsorted.sort_by_key(|edits| edits[0].range.start);
        for edits in unsorted.drain(..unsorted.len() - kept) {
            let end = round.splices.last().map_or(0, |last| last.range().end);
            if (edits[0].range.start as u64) < end {
                continue;
            }
            for Edit { range, text } in edits {
                let text = *text_indexes.entry(text).or_insert_with_key(|text| {
                    round.texts.push(text.clone());
                    round.texts.len() as u32 - 1
                });
                let (start, removed) = (range.start as u64, range.len() as u32);
                round.splices.push(Splice { start, removed, text });
            }
            round.fixes += 1;
        }
    }
}

/// Reads `source` with the edits of one round.
struct Edited<'a> {
    round: &'a Round,
    source: Box<dyn BufRead + Send + 'a>,
    /// How much of the source has been read.
    position: u64,
    /// The first splice that has not been applied.
    next: usize,
    /// What is left to read of the last splice's text.
    inserted: &'a [u8],
}

impl Edited<'_> {
    fn read_piece(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let splices = &self.round.splices;
        while self.inserted.is_empty()
            && let Some(splice) = splices.get(self.next).filter(|it| it.start == self.position)
        {
            io::copy(&mut (&mut self.source).take(splice.removed.into()), &mut io::sink())?;
            self.inserted = self.round.texts[splice.text as usize].as_bytes();
            (self.position, self.next) = (splice.range().end, self.next + 1);
        }
        if !self.inserted.is_empty() {
            return self.inserted.read(buffer);
        }
        let unedited = splices.get(self.next).map_or(u64::MAX, |it| it.start - self.position);
        let count = (&mut self.source).take(unedited).read(buffer)?;
        self.position += count as u64;
        Ok(count)
    }
}

impl Read for Edited<'_> {
    /// Fills the buffer, because the scanner takes a short read for a pause in a live stream.
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut filled = 0;
        while let count @ 1.. = self.read_piece(&mut buffer[filled..])? {
            filled += count;
        }
        Ok(filled)
    }
}

/// Maps offsets in the original to offsets in the fixed text. Neither counts a byte order mark.
pub struct Offsets<'a>(Vec<Cursor<'a>>);

struct Cursor<'a> {
    round: &'a Round,
    next: usize,
    /// How many bytes the splices before `next` add.
    shift: i64,
}

impl Offsets<'_> {
    /// Returns `None` if a fix replaces the byte at `offset`. Offsets must be given in order.
    pub fn of(&mut self, offset: u64) -> Option<u64> {
        self.0.iter_mut().try_fold(offset, |offset, Cursor { round, next, shift }| {
            while let Some(splice) = round.splices.get(*next).filter(|it| it.start <= offset) {
                if splice.range().contains(&offset) {
                    return None;
                }
                *shift +=
                    round.texts[splice.text as usize].len() as i64 - i64::from(splice.removed);
                *next += 1;
            }
            offset.checked_add_signed(*shift)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    type Fix<'a> = &'a [(Range<usize>, &'a str)];

    fn patch(rounds: &[&[Fix<'_>]]) -> Patch {
        let edit = |(range, text): &(Range<usize>, &str)| Edit {
            range: range.clone(),
            text: (*text).into(),
        };
        let mut patch = Patch::default();
        for fixes in rounds {
            let mut round = RoundBuilder::default();
            fixes.iter().for_each(|fix| round.add(fix.iter().map(edit).collect()));
            patch.push(round);
        }
        patch
    }

    fn applied(patch: &Patch, text: &str) -> String {
        io::read_to_string(patch.apply(text.as_bytes()).unwrap()).unwrap()
    }

    #[test]
    fn a_fix_that_overlaps_an_earlier_one_is_left_out_whole() {
        let patch = patch(&[&[&[(2..3, "C"), (5..6, "F")], &[(1..3, "")], &[(6..6, "!")]]]);
        assert_eq!((applied(&patch, "abcdef"), patch.len()), ("adef!".into(), 2));
    }

    #[test]
    fn each_round_edits_the_result_of_the_last() {
        let patch = patch(&[&[&[(0..1, "xyz")]], &[&[(1..2, ""), (4..4, "-")]]]);
        assert_eq!(applied(&patch, "\u{feff}abc"), "\u{feff}xzb-c");
        let mut offsets = patch.offsets();
        assert_eq!([0, 1, 2].map(|offset| offsets.of(offset)), [None, Some(2), Some(4)]);
    }
}
