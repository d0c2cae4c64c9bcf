//! The start line and headers of an HTTP message, as on the wire or as `curl -v` prints them.

use std::ops::Range;

use crate::extract::text::{LONG_LINE, NEARBY, Step, Text};
use crate::found::{HeadFields, HeaderField, Headers};

const METHODS: [&str; 7] = ["POST", "GET", "DELETE", "OPTIONS", "HEAD", "PUT", "PATCH"];
/// Bounds the look-ahead in text that only resembles headers.
const MAX_LINES: usize = 256;

pub(super) struct ParsedHead {
    pub fields: HeadFields,
    /// The range of the method or the status code.
    pub range: Range<usize>,
    /// The start of the line after the head.
    pub end: usize,
    /// Each line starts with the `>` or `<` of `curl -v`.
    pub is_marked: bool,
}

/// Parses the head that starts on the line at `start`, if there is one. In a request file, a method and a URL
/// are enough for a request.
pub(super) fn parse(
    text: Text<'_>,
    start: usize,
    is_request_file: bool,
) -> Step<Option<ParsedHead>> {
    let line = text.rest_of_line(start, LONG_LINE)?.trim_end();
    let content = line.trim_start();
    let marker = ["> ", "< "].into_iter().find(|marker| content.starts_with(marker));
    let content = &content[marker.map_or(0, str::len)..];
    let Some((mut fields, range)) = start_line(content) else { return Ok(None) };
    let offset = start + line.len() - content.len();
    let end = read_headers(text, start, marker.map(str::trim_end), &mut fields.headers)?;
    // An access log has start lines too, but no headers.
    let is_head = is_request_file || !fields.headers.is_empty() || fields.status.is_some();
    Ok(is_head.then(|| ParsedHead {
        fields,
        range: offset + range.start..offset + range.end,
        end,
        is_marked: marker.is_some(),
    }))
}

/// Whether a line may be a start line, judging by its first bytes.
#[inline]
pub(super) fn may_start(line: &[u8]) -> bool {
    let line = line.strip_prefix(b"> ").or(line.strip_prefix(b"< ")).unwrap_or(line);
    line.starts_with(b"HTTP/") || METHODS.iter().any(|method| line.starts_with(method.as_bytes()))
}

fn start_line(line: &str) -> Option<(HeadFields, Range<usize>)> {
    let (first, rest) = line.split_once(' ')?;
    if first.starts_with("HTTP/") {
        let code = rest.split(' ').next()?;
        let status = Some(code.parse().ok().filter(|code| (100..600).contains(code))?);
        let at = first.len() + 1;
        return Some((HeadFields { status, ..HeadFields::default() }, at..at + code.len()));
    }
    let url = rest.rsplit_once(" HTTP/").map_or(rest, |(url, _)| url).trim();
    let is_url = (!url.contains(' ') || url.starts_with("{{")) && url.contains(['/', '{', ':']);
    (METHODS.contains(&first) && is_url).then(|| {
        let (method, url) = (Some(first.into()), Some(url.into()));
        (HeadFields { method, url, ..HeadFields::default() }, 0..first.len())
    })
}

/// Reads the headers after the line at `start`, and returns the start of the line after the last.
fn read_headers(text: Text<'_>, start: usize, marker: Option<&str>, headers: &mut Headers) -> Step {
    let mut previous = text.rest_of_line(start, NEARBY)?.trim();
    let mut end = text.next_line(start)?;
    let mut at = end;
    for _ in 0..MAX_LINES {
        let line = text.rest_of_line(at, LONG_LINE)?.trim_end();
        let content = line.trim_start();
        let own = marker.map_or(Some(content), |marker| content.strip_prefix(marker));
        if let Some(header) = own.and_then(|own| header(own.trim_start(), at + line.len())) {
            headers.push(header);
            end = text.next_line(at)?;
        } else {
            // `curl -iv` prints each line twice. Request files have comments, and queries over several lines.
            let is_echo = marker.is_some() && previous.get(2..) == Some(content);
            let is_aside = marker.is_none() && content.starts_with(['#', '/', '?', '&']);
            if content.starts_with("###") || !(is_echo || is_aside || is_curl_note(content)) {
                break;
            }
            if is_echo {
                end = text.next_line(at)?;
            }
        }
        (previous, at) = (content, text.next_line(at)?);
    }
    Ok(end)
}

/// Parses `Name: value`, which ends at `end` in the text.
pub(super) fn header(line: &str, end: usize) -> Option<HeaderField<'_>> {
    let (name, value) = line.split_once(':')?;
    let is_token = |byte: u8| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte);
    let value = value.trim_start();
    // A document may leave out the blank line before an event stream.
    let is_event = ["data", "event"].contains(&name);
    (!name.is_empty() && name.bytes().all(is_token) && !is_event).then(|| HeaderField {
        name,
        value,
        range: end.saturating_sub(value.len())..end,
    })
}

/// Whether `curl -v` prints such a line about the connection or its progress.
pub(super) fn is_curl_note(line: &str) -> bool {
    let is_size = line.starts_with(['{', '}']) && line.ends_with(" bytes data]");
    line.starts_with("* ") || is_size || is_progress_meter(line)
}

pub(super) fn is_progress_meter(line: &str) -> bool {
    let is_row = line.get(..64).is_some_and(|start| {
        start
            .bytes()
            .all(|byte| matches!(byte, b' ' | b'0'..=b':' | b'.' | b'-' | b'k' | b'M' | b'G'))
            && start.matches(':').count() >= 4
    });
    is_row || line.starts_with("% Total ") || line.starts_with("Dload  Upload ")
}
