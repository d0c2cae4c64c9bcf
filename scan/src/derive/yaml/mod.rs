//! YAML rewritten as JSON, one value for each document.
//!
//! `simple` reads what programs write, at many times the speed of the YAML parser. It gives up on anything else, and
//! then `general` reads the text or says what is wrong with it.

mod anchors;
mod general;
pub(crate) mod lines;
mod nodes;
mod scalars;
mod simple;
mod spelling;
mod templates;
#[cfg(test)]
mod tests;
mod types;
mod writer;

use std::ops::Range;

use super::Layer;
use crate::place::Fidelity;

pub(crate) use anchors::Anchors;
pub(crate) use general::{Part, YamlError, transcribe_start};
pub(crate) use nodes::Transcribed;

/// Rewrites a part of `parent`. If it is only part of a document, it shares `anchors` with the other parts.
pub(crate) fn transcribe(
    parent: &str,
    part: &Part<'_>,
    anchors: &mut Anchors,
    empty: Layer,
) -> Result<Transcribed, YamlError> {
    let Range { start, end } = part.range;
    let mut transcribed = match simple::transcribe(&parent[..end], start, part.column, empty) {
        Some(layer) => Transcribed { layer, refused_alias: None },
        None => general::transcribe(parent, part, anchors)?,
    };
    // The part may be inside an anchored node that was too large to keep.
    if anchors.has_dropped {
        transcribed.layer.fidelity = Fidelity::YamlAnnotated;
    }
    Ok(transcribed)
}
