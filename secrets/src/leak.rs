//! What a search finds.

use std::ops::Range;

/// The classes are ordered from the most to the least serious.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Class {
    Credential,
    Personal,
    Internal,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Leak {
    /// The bytes of the whole sensitive part.
    pub range: Range<usize>,
    pub class: Class,
    /// A noun phrase, such as "a GitHub token".
    pub what: &'static str,
}

impl Class {
    pub(crate) fn at(self, range: Range<usize>, what: &'static str) -> Leak {
        Leak { range, class: self, what }
    }
}

impl Leak {
    pub(crate) fn shifted(self, offset: usize) -> Self {
        Self { range: offset + self.range.start..offset + self.range.end, ..self }
    }
}
