//! Bodies in base64, compressed or not, as HAR files, cassettes and proxies store them.

use std::io::Read;
use std::ops::Range;

use ::base64::Engine;
use ::base64::engine::general_purpose::STANDARD as BASE64;

use super::layer::Layer;
use crate::context::BodyKind;
use crate::limits::{BODY_ALLOWANCE, Limit, MAX_EXPANSION, MAX_SIZE};
use crate::place::Fidelity;
use crate::{escape, gzip};

/// Whether `spelled` starts like JSON, an event stream or compressed data, in base64.
#[inline]
pub(crate) fn may_hold_message(spelled: &str) -> bool {
    let mut start = [0; 9];
    spelled.len() >= 24
        && BASE64.decode_slice(&spelled.as_bytes()[..12], &mut start).is_ok()
        && (BodyKind::of(&start).may_hold_message() || gzip::is_compressed_body(&start))
}

/// The first two digits of everything that [`may_hold_message`] accepts.
pub(crate) fn openings() -> impl Iterator<Item = [u8; 2]> {
    // JSON, the fields of an event, white space, a byte order mark, gzip and zlib.
    let first_bytes = b"{[deir: \t\r\n\x0c\xef\x1f\x78";
    first_bytes.iter().flat_map(|&first| {
        (0..16).map(move |high| {
            let mut digits = [0; 4];
            let _ = BASE64.encode_slice([first, high << 4], &mut digits);
            [digits[0], digits[1]]
        })
    })
}

/// What the body that `encoded` stands for starts like.
pub(crate) fn body_kind(encoded: &str) -> BodyKind {
    let Some(start) = first_bytes(encoded) else { return BodyKind::Other };
    BodyKind::of(&decompress(&start, 64).unwrap_or(start))
}

/// Whether `encoded` is base64 for something other than text.
pub(crate) fn is_binary(encoded: &str) -> bool {
    first_bytes(encoded).is_some_and(|bytes| {
        str::from_utf8(&bytes).is_err_and(|error| error.error_len().is_some())
            || bytes.iter().any(|byte| byte.is_ascii_control() && !byte.is_ascii_whitespace())
    })
}

fn first_bytes(encoded: &str) -> Option<Vec<u8>> {
    let digits = encoded.bytes().filter(|byte| !byte.is_ascii_whitespace());
    BASE64.decode(digits.take(1 << 10).collect::<Vec<_>>()).ok()
}

/// Decodes the content of a JSON string. What it decompresses is subtracted from `budget`.
pub(crate) fn decode(
    parent: &str,
    content: Range<usize>,
    budget: &mut usize,
) -> Result<Option<Layer>, Limit> {
    let mut encoded = escape::unescape(&parent[content.clone()]);
    encoded.retain(|character| !character.is_ascii_whitespace());
    let Ok(mut bytes) = BASE64.decode(encoded) else { return Ok(None) };
    if gzip::is_compressed_body(&bytes) {
        let is_relevant = |start: Vec<u8>| BodyKind::of(&start).may_hold_message();
        if !decompress(&bytes, 64).is_some_and(is_relevant) {
            return Ok(None);
        }
        let limit = (BODY_ALLOWANCE + bytes.len() * MAX_EXPANSION).min(MAX_SIZE).min(*budget);
        bytes = decompress(&bytes, limit + 1).unwrap_or_default();
        *budget -= bytes.len().min(limit);
        if bytes.len() > limit {
            return Err(Limit::Expansion);
        }
    }
    let mut layer = Layer::new(Fidelity::Encoded);
    layer.is_lossy = str::from_utf8(&bytes).is_err();
    layer.push(&String::from_utf8_lossy(&bytes), content);
    Ok(Some(layer))
}

/// Up to `limit` bytes of a compressed body.
fn decompress(bytes: &[u8], limit: usize) -> Option<Vec<u8>> {
    let mut body = Vec::new();
    // A stream that was cut off still yields its start, in which a message shows as truncated.
    let _ = gzip::body_decoder(bytes)?.take(limit as u64).read_to_end(&mut body);
    Some(body)
}
