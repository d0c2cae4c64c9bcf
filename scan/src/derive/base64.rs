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

/// How much of a body is looked at to tell its kind.
const PEEK: usize = 1 << 10;

/// Whether `spelled` starts like JSON, an event stream or compressed data, in base64.
#[inline]
pub(crate) fn may_hold_message(spelled: &str) -> bool {
    let mut start = [0; 9];
    spelled.len() >= 24
        && BASE64.decode_slice(&spelled.as_bytes()[..12], &mut start).is_ok()
        && (may_start_body(&start) || gzip::is_compressed_body(&start))
}

/// Whether `start` is that of JSON or of an event stream, or has too much white space to tell.
fn may_start_body(start: &[u8]) -> bool {
    let text = start.strip_prefix("\u{feff}".as_bytes()).unwrap_or(start);
    let shown = text.trim_ascii_start().len();
    BodyKind::of(start).may_hold_message() || shown < "event:".len() && shown < text.len()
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
    match first_bytes(encoded) {
        Some(start) if gzip::is_compressed_body(&start) => BodyKind::of(&decompress(&start, PEEK)),
        Some(start) => BodyKind::of(&start),
        None => BodyKind::Other,
    }
}

/// Whether a stored body is something other than text, either as it stands or in base64.
pub(crate) fn is_binary_body(stored: &str) -> bool {
    first_bytes(stored).map_or_else(|| is_binary(stored.as_bytes()), |bytes| is_binary(&bytes))
}

fn is_binary(bytes: &[u8]) -> bool {
    let start = &bytes[..bytes.len().min(PEEK)];
    str::from_utf8(start).is_err_and(|error| error.error_len().is_some())
        || start.iter().any(|byte| byte.is_ascii_control() && !byte.is_ascii_whitespace())
}

fn first_bytes(encoded: &str) -> Option<Vec<u8>> {
    let digits = encoded.bytes().filter(|byte| !byte.is_ascii_whitespace());
    BASE64.decode(digits.take(PEEK).collect::<Vec<_>>()).ok()
}

/// Decodes the content of a JSON string. What it decompresses is subtracted from `budget`.
pub(crate) fn decode(
    parent: &str,
    content: Range<usize>,
    budget: &mut usize,
) -> Result<Option<Layer>, Limit> {
    let Some(mut bytes) = all_bytes(&parent[content.clone()]) else { return Ok(None) };
    if gzip::is_compressed_body(&bytes) {
        if !may_start_body(&decompress(&bytes, 64)) {
            return Ok(None);
        }
        bytes = expand(&bytes, bytes.len(), budget)?;
    }
    Ok(Some(layer_of(&bytes, content)))
}

/// Like [`decode`], for a body that is said to be compressed up to this many `times`. Returns `None` unless that
/// leads to text.
pub(crate) fn decode_compressed(
    parent: &str,
    content: Range<usize>,
    times: usize,
    budget: &mut usize,
) -> Result<Option<Layer>, Limit> {
    let Some(mut bytes) = all_bytes(&parent[content.clone()]) else { return Ok(None) };
    let stored = bytes.len();
    for _ in 0..times {
        let is_empty = matches!(gzip::body_decoder(&bytes).read(&mut [0]), Ok(0));
        bytes = expand(&bytes, stored, budget)?;
        if bytes.is_empty() && !is_empty {
            break;
        } else if !is_binary(&bytes) {
            return Ok(Some(layer_of(&bytes, content)));
        }
    }
    Ok(None)
}

fn all_bytes(spelled: &str) -> Option<Vec<u8>> {
    let mut encoded = escape::unescape(spelled);
    encoded.retain(|character| !character.is_ascii_whitespace());
    BASE64.decode(encoded).ok()
}

fn layer_of(bytes: &[u8], origin: Range<usize>) -> Layer {
    let mut layer = Layer::new(Fidelity::Encoded);
    layer.is_lossy = str::from_utf8(bytes).is_err();
    layer.push(&String::from_utf8_lossy(bytes), origin);
    layer
}

/// Decompresses a body, within the limit for one that is `stored` in this many bytes.
fn expand(bytes: &[u8], stored: usize, budget: &mut usize) -> Result<Vec<u8>, Limit> {
    let limit = (BODY_ALLOWANCE + stored * MAX_EXPANSION).min(MAX_SIZE).min(*budget);
    let body = decompress(bytes, limit + 1);
    *budget -= body.len().min(limit);
    if body.len() > limit { Err(Limit::Expansion) } else { Ok(body) }
}

/// Up to `limit` bytes of a compressed body.
fn decompress(bytes: &[u8], limit: usize) -> Vec<u8> {
    let mut body = Vec::new();
    // A stream that was cut off still yields its start, in which a message shows as truncated.
    let _ = gzip::body_decoder(bytes).take(limit as u64).read_to_end(&mut body);
    body
}
