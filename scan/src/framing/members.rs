//! A JSON block that shows the members of an object without its braces.

use std::ops::Range;

use crate::derive::Layer;
use crate::extract::pass::Pass;
use crate::extract::text::Step;
use crate::json;
use crate::place::Fidelity;

pub(super) fn may_start(line: &str) -> bool {
    line.trim_start().starts_with('"') && line.contains("\":")
}

/// Scans `range` as the inside of an object, and returns whether it was one.
pub(super) fn read(pass: &mut Pass<'_>, range: Range<usize>) -> Step<bool> {
    // A whole message under a key is better read as it stands, because then it can be fixed.
    if pass.text[range.clone()].contains("\"jsonrpc\"") {
        return Ok(false);
    }
    let start = range.end - pass.text[range.clone()].trim_start().len();
    let mut layer = Layer::new(Fidelity::Escaped);
    layer.push("{\n", start..start);
    layer.copy(&pass.text, start..range.end);
    layer.push("\n}", range.end..range.end);
    let parsed = json::parse(&layer.text, &mut Vec::new());
    let is_object = parsed.is_ok_and(|parsed| parsed.end == layer.text.len());
    if is_object {
        pass.descend(layer, pass.line.scope)?;
    }
    Ok(is_object)
}
