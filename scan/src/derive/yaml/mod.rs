//! YAML rewritten as JSON, one value for each document.
//!
//! `simple` reads what programs write, at many times the speed of the YAML parser. It gives up on anything else, and
//! then `general` reads the text or says what is wrong with it.

mod anchors;
mod general;
pub(crate) mod lines;
mod scalars;
mod simple;
#[cfg(test)]
mod tests;
mod writer;

use std::ops::Range;

use super::Layer;

pub(crate) use anchors::Anchors;
pub(crate) use general::{Part, YamlError, transcribe_start};
pub(crate) use writer::Transcribed;

/// Rewrites a part of `parent`. If it is only part of a document, it shares `anchors` with the other parts.
pub(crate) fn transcribe(
    parent: &str,
    part: &Part,
    anchors: &mut Anchors,
    empty: Layer,
) -> Result<Transcribed, YamlError> {
    let Range { start, end } = part.range;
    match simple::transcribe(&parent[..end], start, part.column, empty) {
        Some(layer) => Ok(Transcribed { layer, refused_alias: None }),
        None => general::transcribe(parent, part, anchors),
    }
}
