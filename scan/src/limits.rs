//! The scanner's limits, and the reasons why a message may go unchecked.

use std::fmt;

/// The most bytes that one message may take.
pub const MAX_SIZE: usize = 64 << 20;
/// The most objects and arrays that may be open at once.
pub const MAX_DEPTH: usize = 256;
/// How many times text may be wrapped in strings, base64 and the like.
pub(crate) const MAX_LAYERS: u8 = 8;
/// How many bytes YAML aliases may add to a file.
pub(crate) const MAX_ALIAS_BYTES: usize = 4 << 20;
/// Compressed data may expand by this factor, on top of a fixed allowance.
pub(crate) const MAX_EXPANSION: usize = 100;
/// The allowance for one compressed body.
pub(crate) const BODY_ALLOWANCE: usize = 1 << 20;
/// The allowance for a compressed file. It also bounds all the compressed bodies of one JSON or YAML value.
pub(crate) const FILE_ALLOWANCE: usize = 256 << 20;

/// Why a message was skipped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Skip {
    Truncated,
    NotJson,
    TooWrapped,
    UnknownEncoding,
}

impl Skip {
    /// Whether the input has the whole message, and only a limit of the scanner kept it from being read.
    pub fn is_limit(self) -> bool {
        match self {
            Self::Truncated | Self::NotJson => false,
            Self::TooWrapped | Self::UnknownEncoding => true,
        }
    }
}

impl fmt::Display for Skip {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Truncated => "truncated by the log",
            Self::NotJson => "written as code or pseudo-code, not as JSON",
            Self::TooWrapped => "inside too many layers of quoting or encoding",
            Self::UnknownEncoding => "compressed, and not readable as gzip or deflate",
        })
    }
}

/// The limit that caused a value to be refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Limit {
    Size,
    Depth,
    Aliases,
    Anchors,
    Expansion,
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Size => write!(f, "larger than the size limit of {} MiB", MAX_SIZE >> 20),
            Self::Depth => write!(f, "nested deeper than the limit of {MAX_DEPTH} levels"),
            Self::Aliases => {
                write!(
                    f,
                    "past the limit of {} MiB that YAML aliases may add",
                    MAX_ALIAS_BYTES >> 20
                )
            }
            Self::Anchors => write!(
                f,
                "an alias to a node that was not kept; a large YAML document keeps {} MiB of \
                 anchored nodes, and none over 1 MiB",
                MAX_ALIAS_BYTES >> 20
            ),
            Self::Expansion => f.write_str("compressed, and expands past the decompression limit"),
        }
    }
}
