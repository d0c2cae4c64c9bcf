//! One step of derived text.

use std::ops::Range;

use crate::escape;
use crate::json::{Parsed, find_any, find_special};
use crate::place::Fidelity;

/// Which text a range is in: a layer by its index, or the chunk's own.
pub(crate) type Source = Option<usize>;

/// An unescaped string, joined records, decoded base64, or YAML or a literal rewritten as JSON.
#[derive(Debug)]
pub(crate) struct Layer {
    pub text: String,
    pub parent: Source,
    pub fidelity: Fidelity,
    /// The text was decoded from bytes that were not all UTF-8.
    pub is_lossy: bool,
    /// The value that starts the text, if that has been parsed: its first token on the chunk's tape, and the rest.
    pub first_value: Option<(usize, Parsed)>,
    /// Pairs of corresponding offsets here and in the parent, in order. After each pair, both advance together.
    anchors: Vec<(u32, u32)>,
    /// The ranges of the parent that are [`Fidelity::YamlAnnotated`], in order and without overlaps.
    protected: Vec<Range<usize>>,
}

impl Layer {
    pub fn new(fidelity: Fidelity) -> Self {
        Self {
            text: String::new(),
            parent: None,
            fidelity,
            is_lossy: false,
            first_value: None,
            anchors: Vec::new(),
            protected: Vec::new(),
        }
    }

    /// An empty layer with the same buffers.
    #[inline]
    pub fn recycle(self) -> Self {
        let Self { mut text, mut anchors, .. } = self;
        text.clear();
        anchors.clear();
        Self { text, anchors, ..Self::new(Fidelity::Escaped) }
    }

    /// How many bytes its buffers take.
    #[inline]
    pub fn capacity(&self) -> usize {
        self.text.capacity() + self.anchors.capacity() * size_of::<(u32, u32)>()
    }

    /// Notes that the end of the text so far corresponds to `at` in the parent.
    #[inline]
    pub(super) fn anchor(&mut self, at: usize) {
        self.anchor_ahead(0, at);
    }

    /// Like [`Self::anchor`], for the end of `pending` more bytes that will be appended.
    #[inline(always)]
    pub(super) fn anchor_ahead(&mut self, pending: usize, at: usize) {
        self.anchors.push(((self.text.len() + pending) as u32, at as u32));
    }

    /// Appends part of the parent as it stands.
    #[inline(always)]
    pub fn append(&mut self, parent: &str, range: Range<usize>) {
        self.anchor(range.start);
        self.extend(parent, range);
    }

    /// Like [`Self::append`], where the text so far already leads up to `range`.
    #[inline(always)]
    pub(super) fn extend(&mut self, parent: &str, range: Range<usize>) {
        const SHORT: usize = 32;
        // A copy of a fixed size needs no call, and most runs between two escapes are short.
        if range.len() <= SHORT
            && let Some(padded) = parent.get(range.start..range.start + SHORT)
        {
            let end = self.text.len() + range.len();
            self.text.push_str(padded);
            self.text.truncate(end);
        } else {
            self.text.push_str(&parent[range]);
        }
    }

    /// Appends part of the parent that needs no escapes, in quotes.
    #[inline(always)]
    pub(super) fn push_word(&mut self, parent: &str, range: Range<usize>) {
        self.anchor(range.start);
        self.text.push('"');
        self.append(parent, range.clone());
        self.text.push('"');
        self.anchor(range.end);
    }

    /// Appends part of the parent as the content of a JSON string.
    pub(super) fn push_content(&mut self, parent: &str, Range { mut start, end }: Range<usize>) {
        loop {
            let special = find_special(&parent.as_bytes()[..end], start, []);
            self.append(parent, start..special);
            if special == end {
                return;
            }
            self.push_character(parent.as_bytes()[special].into());
            start = special + 1;
        }
    }

    /// Appends `text` as the stand-in for `origin`.
    #[inline(always)]
    pub fn push(&mut self, text: &str, origin: Range<usize>) {
        self.anchor(origin.start);
        self.text.push_str(text);
        self.anchor(origin.end);
    }

    /// Appends part of the parent, without a terminal's colour codes.
    #[inline(always)]
    pub fn copy(&mut self, parent: &str, mut range: Range<usize>) {
        let bytes = parent.as_bytes();
        // Looking a little past the end lets short lines be searched in one step.
        let padded = &bytes[..bytes.len().min(range.end + 16)];
        while let code = find_any(padded, range.start, [escape::ESC])
            && code < range.end
        {
            self.push(&parent[range.start..code], range.start..code);
            range.start = escape::colour_end(&bytes[..range.end], code);
        }
        self.append(parent, range.clone());
        self.anchor(range.end);
    }

    /// Appends one character of a JSON string's content, which came from `at`.
    pub(super) fn push_escaped(&mut self, character: char, at: usize) {
        if self
            .anchors
            .last()
            .is_none_or(|&(here, there)| there as usize + self.text.len() - here as usize != at)
        {
            self.anchor(at);
        }
        self.push_character(character);
    }

    #[inline(always)]
    fn push_character(&mut self, character: char) {
        match character {
            '"' => self.text.push_str("\\\""),
            '\\' => self.text.push_str("\\\\"),
            '\n' => self.text.push_str("\\n"),
            '\r' => self.text.push_str("\\r"),
            '\t' => self.text.push_str("\\t"),
            ..' ' => self.text.push_str(&format!("\\u{:04x}", u32::from(character))),
            _ => self.text.push(character),
        }
    }

    #[inline]
    pub fn reserve(&mut self, bytes: usize) {
        self.text.reserve(bytes);
        self.anchors.reserve(bytes / 8);
    }

    /// A copy of part of this layer, which starts at an anchor.
    pub(super) fn excerpt(&self, range: Range<usize>) -> Self {
        let first = self.anchors.partition_point(|anchor| anchor.0 as usize <= range.start) - 1;
        let end = self.anchors.partition_point(|anchor| anchor.0 as usize <= range.end);
        let shifted =
            |&(here, there): &(u32, u32)| (here.saturating_sub(range.start as u32), there);
        let anchors = self.anchors[first..end].iter().map(shifted).collect();
        Self { text: self.text[range].to_owned(), anchors, ..Self::new(self.fidelity) }
    }

    /// Appends an excerpt of a layer that has the same parent.
    pub(super) fn append_excerpt(&mut self, excerpt: &Self) {
        let shift = self.text.len() as u32;
        self.anchors.extend(excerpt.anchors.iter().map(|&(here, there)| (here + shift, there)));
        self.text.push_str(&excerpt.text);
    }

    /// Marks a range of the parent that must not be edited. It starts no earlier than the previous one.
    pub(super) fn protect(&mut self, range: Range<usize>) {
        match self.protected.last_mut() {
            Some(last) if range.start <= last.end => last.end = last.end.max(range.end),
            _ => self.protected.push(range),
        }
    }

    /// How the parent stores what starts at its offset `at`.
    pub fn fidelity_at(&self, at: usize) -> Fidelity {
        let next = self.protected.get(self.protected.partition_point(|range| range.end <= at));
        if next.is_some_and(|it| it.start <= at) { Fidelity::YamlAnnotated } else { self.fidelity }
    }

    /// Makes a layer that was derived from the text of `middle` refer to the parent of `middle`.
    pub fn rebase(&mut self, middle: &Self) {
        for (_, there) in &mut self.anchors {
            *there = middle.origin(*there as usize..*there as usize).start as u32;
        }
        self.protected.iter_mut().for_each(|range| *range = middle.origin(range.clone()));
    }

    pub fn truncate(&mut self, length: usize) {
        self.text.truncate(length);
        let before = self.anchors.partition_point(|anchor| (anchor.0 as usize) < length);
        let ends_here = self.anchors.get(before).is_some_and(|anchor| anchor.0 as usize == length);
        self.anchors.truncate(before + usize::from(ends_here));
    }

    /// The index of the last anchor up to `at`. Anchors are seldom in the cache, and spread about evenly, so the
    /// search starts where that one is likely to be.
    fn last_anchor_at(&self, at: usize) -> usize {
        let is_before = |anchor: &(u32, u32)| anchor.0 as usize <= at;
        let (anchors, mut reach) = (&self.anchors[..], 4);
        let guess = (anchors.len() as u64 * at as u64 / (self.text.len() as u64 + 1)) as usize;
        loop {
            let near = guess.saturating_sub(reach)..anchors.len().min(guess + reach);
            if (near.start == 0 || is_before(&anchors[near.start]))
                && !anchors.get(near.end).is_some_and(is_before)
            {
                return near.start + anchors[near].partition_point(is_before) - 1;
            }
            reach *= 4;
        }
    }

    /// The part of the parent that `range` came from.
    pub fn origin(&self, range: Range<usize>) -> Range<usize> {
        let offset = |index: usize| self.anchors[index].1 as usize;
        if self.fidelity == Fidelity::Encoded {
            return offset(0)..offset(1);
        }
        let project = |index: usize, at: usize| {
            // A stand-in may be longer than what it stands for.
            let next = self.anchors.get(index + 1).map_or(usize::MAX, |anchor| anchor.1 as usize);
            (offset(index) + at - self.anchors[index].0 as usize).min(next.max(offset(index)))
        };
        // Where two pieces meet, a start belongs to the later and an end to the earlier.
        let last_at_start = self.last_anchor_at(range.start);
        let start = project(last_at_start, range.start);
        // Most ranges are one token, which ends a few anchors later.
        let is_before_end = |anchor: &(u32, u32)| (anchor.0 as usize) < range.end;
        let near = last_at_start..self.anchors.len().min(last_at_start + 4);
        let first_at_end = match self.anchors[near].iter().position(|it| !is_before_end(it)) {
            Some(count @ 1..) => last_at_start + count,
            _ => self.anchors.partition_point(is_before_end),
        };
        let end = match self.anchors.get(first_at_end) {
            Some(&(here, there)) if here as usize == range.end => there as usize,
            _ => project(first_at_end - 1, range.end),
        };
        start..end.max(start)
    }
}
