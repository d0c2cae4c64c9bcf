//! Bodies in base64, as HAR files, cassettes and proxies store them.

use std::ops::Range;

use ::base64::Engine;
use ::base64::engine::general_purpose::STANDARD as BASE64;

use super::Layer;
use crate::item::Fidelity;

/// Whether `spelled` starts like JSON or an event stream in base64.
pub(crate) fn may_hold_message(spelled: &str) -> bool {
    let mut start = [0; 9];
    spelled.len() >= 24
        && BASE64.decode_slice(&spelled.as_bytes()[..12], &mut start).is_ok()
        && ["{", "[", "event:", "data:", "id:", "retry:", ":"]
            .iter()
            .any(|text| start.starts_with(text.as_bytes()))
}

/// The text in the content of a JSON string.
pub(crate) fn decode(parent: &str, content: Range<usize>) -> Option<Layer> {
    let mut encoded = crate::escape::unescape(&parent[content.clone()]);
    encoded.retain(|character| !character.is_ascii_whitespace());
    let mut layer = Layer::new(Fidelity::Encoded);
    layer.push(&String::from_utf8_lossy(&BASE64.decode(encoded).ok()?), content);
    Some(layer)
}
