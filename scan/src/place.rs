//! Where something is in the original file.

use std::ops::Range;

/// A range of the original file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    /// The range in the text of its chunk.
    pub range: Range<usize>,
    /// The offset of `range.start` in the decoded file, not counting a byte order mark.
    pub offset: u64,
    /// Counted from 1.
    pub line: u64,
    /// Counted from 1, in characters.
    pub column: u32,
    pub fidelity: Fidelity,
}

/// How the file stores a message, from the most direct form to the least.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fidelity {
    /// The file contains exactly these bytes of JSON.
    #[default]
    Verbatim,
    Yaml,
    /// In YAML that has a tag or that an alias repeats, so that an edit would change more than this value.
    YamlAnnotated,
    /// Inside a string, split over records, or printed as a Python or JavaScript literal.
    Escaped,
    /// On the lines of a patch, which must keep matching the files that it applies to.
    Patch,
    /// In a gzip file, so that a place refers to the decompressed text.
    Compressed,
    /// In base64, so that a place covers all of the encoded text.
    Encoded,
}

impl Fidelity {
    /// Why JSON cannot simply be written at such a place, if it cannot.
    pub fn obstacle(self) -> Option<&'static str> {
        match self {
            Self::Verbatim => None,
            Self::Yaml => Some("the file is YAML"),
            Self::YamlAnnotated => Some("the value has a YAML tag, or an alias repeats it"),
            Self::Escaped => Some("the message is escaped, or split over records"),
            Self::Patch => Some("the message is part of a patch"),
            Self::Compressed => Some("the file is compressed"),
            Self::Encoded => Some("the message is in base64"),
        }
    }
}
