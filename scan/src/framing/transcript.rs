//! HTTP exchanges as text: `curl` sessions, request files and raw captures.
//!
//! Nothing marks the end of a body in such text, so a body is taken to be one JSON value or a run of event fields,
//! directly after its head. Any other line ends it.

use super::curl;
use super::http_head::{self, ParsedHead, is_curl_note, is_progress_meter};
use crate::context::{BodyKind, Direction};
use crate::extract::candidate;
use crate::extract::pass::Pass;
use crate::extract::scope::Scope;
use crate::extract::text::{LONG_LINE, NEARBY, Step, Text};
use crate::format::Format;
use crate::found::HeadFields;

/// How many other lines may come between a request and its response.
const MAX_GAP: u8 = 8;
/// How many lines to look ahead, past what `curl -v` says about the connection.
const MAX_NOTES: usize = 128;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Transcript {
    #[default]
    Idle,
    /// Inside a `curl` command that ends at this offset. No chunk ends in this state.
    Command {
        end: usize,
    },
    RequestBody,
    AwaitingResponse {
        gap: u8,
    },
    ResponseBody,
}

impl Transcript {
    #[inline]
    pub fn is_idle(self) -> bool {
        self == Self::Idle
    }

    /// Ends the current exchange, as the end of a code fence does.
    pub fn interrupt(&mut self) {
        *self = Self::Idle;
    }

    #[inline]
    pub fn advance_to(&mut self, at: usize) {
        if matches!(*self, Self::Command { end } if at >= end) {
            *self = Self::AwaitingResponse { gap: 0 };
        }
    }

    #[inline]
    pub fn read_line(&mut self, pass: &mut Pass<'_>, start: usize) -> Step<Option<usize>> {
        let first = pass.text.as_bytes()[start];
        if self.is_idle() && matches!(first, b'{' | b'0'..=b'9' | b'\r' | b'\n') {
            return Ok(None);
        }
        self.classify(pass, start)
    }

    fn classify(&mut self, pass: &mut Pass<'_>, start: usize) -> Step<Option<usize>> {
        if matches!(self, Self::Command { .. }) {
            pass.line.scope = body_scope(pass, Direction::FromClient);
            return Ok(None);
        }
        let line = pass.text.rest_of_line(start, NEARBY / 4)?;
        let content = line.trim();
        let is_request_file = pass.settings.format == Format::Template;
        if http_head::may_start(content.as_bytes())
            && let Some(head) = http_head::parse(pass.text, start, is_request_file)?
        {
            return self.read_head(pass, head).map(Some);
        }
        if let Some(command) = curl::parse(pass.text, start)? {
            return self.read_command(pass, command).map(|()| None);
        }
        if is_progress_meter(content) {
            // While curl waits for a slow server, it leaves the meter's line unfinished.
            let line = pass.text.rest_of_line(start, LONG_LINE)?;
            pass.hold_until(start + line.len());
            return Ok(["< HTTP/", "HTTP/"].iter().find_map(|head| Some(start + line.find(head)?)));
        }
        if self.is_idle() || is_filler(content) {
            return Ok(None);
        }
        let at = start + line.len() - line.trim_start().len();
        match (*self, body_kind(content)) {
            (Self::RequestBody, BodyKind::Json) => {
                *self = Self::AwaitingResponse { gap: 0 };
                return read_json(pass, at, Direction::FromClient).map(Some);
            }
            (Self::ResponseBody, BodyKind::Json) => {
                *self = Self::Idle;
                return read_json(pass, at, Direction::FromServer).map(Some);
            }
            (Self::ResponseBody, BodyKind::Events) => {
                pass.line.scope = body_scope(pass, Direction::FromServer);
            }
            (Self::AwaitingResponse { gap }, BodyKind::Other)
                if gap < MAX_GAP && !pass.scope.in_document =>
            {
                *self = Self::AwaitingResponse { gap: gap + 1 };
            }
            _ => *self = Self::Idle,
        }
        Ok(None)
    }

    fn read_head(&mut self, pass: &mut Pass<'_>, head: ParsedHead) -> Step {
        let ParsedHead { mut fields, range, mut end, is_marked } = head;
        fields.has_all_headers = !pass.scope.in_document;
        let direction = match fields.status {
            // An interim response leaves the exchange as it is.
            Some(..200) => return Ok(end),
            Some(_) => Direction::FromServer,
            None => Direction::FromClient,
        };
        let is_awaited = matches!(self, Self::RequestBody | Self::AwaitingResponse { .. });
        if direction == Direction::FromClient || !is_awaited {
            pass.found.begin_exchange();
        }
        *self = Self::RequestBody;
        if direction == Direction::FromServer {
            if is_marked {
                end = after_copy(pass.text, end, &fields)?;
            }
            fields.body = following_body(pass.text, end, &fields)?;
            let has_body = fields.body.is_some_and(BodyKind::may_hold_message);
            *self = if has_body { Self::ResponseBody } else { Self::Idle };
        }
        let scope = body_scope(pass, direction);
        pass.report_head(range, &scope, fields);
        Ok(end)
    }

    /// Reports the request's head. The rest of the command is then scanned for its body.
    fn read_command(&mut self, pass: &mut Pass<'_>, command: curl::Command) -> Step<()> {
        let curl::Command { mut head, mut range, end } = command;
        // With `-v`, curl goes on to print the head that it really sent.
        let after = pass.text.next_line(end)?;
        let (at, line) = next_content(pass.text, after)?;
        if line.starts_with("> ")
            && let Some(sent) = http_head::parse(pass.text, at, false)?
        {
            pass.claimed.claim(at..sent.end);
            let has_all_headers = !pass.scope.in_document;
            (head, range) =
                (HeadFields { url: head.url, has_all_headers, ..sent.fields }, sent.range);
        }
        pass.found.begin_exchange();
        let scope = body_scope(pass, Direction::FromClient);
        pass.report_head(range, &scope, head);
        pass.line.scope = scope;
        pass.hold_until(end);
        *self = Self::Command { end };
        Ok(())
    }
}

fn body_scope(pass: &Pass<'_>, direction: Direction) -> Scope {
    let mut scope = pass.line.scope;
    scope.exchange = Some(pass.found.latest_exchange());
    scope.labels.direction = Some(direction);
    scope.on_wire = pass.settings.format.shows_traffic();
    scope
}

/// Reads a JSON body. It need not end with a line break, so what follows it is treated as a new line.
fn read_json(pass: &mut Pass<'_>, at: usize, direction: Direction) -> Step {
    pass.line.scope = body_scope(pass, direction);
    let next = candidate::read(pass, at)?;
    pass.hold_until(next + pass.text.rest_of_line(next, LONG_LINE)?.len());
    Ok(next)
}

/// Like [`BodyKind::of`], but a log's tag such as `[info]` is not taken for an array.
fn body_kind(line: &str) -> BodyKind {
    let is_tag = line.strip_prefix('[').is_some_and(|rest| rest.starts_with(char::is_alphanumeric));
    if is_tag { BodyKind::Other } else { BodyKind::of(line.as_bytes()) }
}

/// What the body after a response's head is, if the text shows it.
fn following_body(text: Text<'_>, from: usize, head: &HeadFields) -> Step<Option<BodyKind>> {
    let length = head.headers.get("content-length").and_then(|value| value.parse::<usize>().ok());
    if length == Some(0) || head.status == Some(204) {
        return Ok(Some(BodyKind::Empty));
    }
    let (_, line) = next_content(text, from)?;
    Ok(match body_kind(line) {
        BodyKind::Empty => None,
        // Other text is the body only if it has the stated length. It could be the next prompt.
        BodyKind::Other => {
            length.filter(|it| it.abs_diff(line.len()) <= 2).map(|_| BodyKind::Other)
        }
        kind => Some(kind),
    })
}

/// With both `-v` and `-i`, curl may print the response's head a second time, before the body.
fn after_copy(text: Text<'_>, from: usize, head: &HeadFields) -> Step {
    let copy = http_head::parse(text, next_content(text, from)?.0, false)?;
    Ok(copy.filter(|it| !it.is_marked && it.fields.status == head.status).map_or(from, |it| it.end))
}

/// The next line that is not filler, with its start.
fn next_content(text: Text<'_>, mut at: usize) -> Step<(usize, &str)> {
    for _ in 0..MAX_NOTES {
        let line = text.rest_of_line(at, NEARBY)?.trim();
        if at == text.len() || !is_filler(line) {
            return Ok((at, line));
        }
        at = text.next_line(at)?;
    }
    Ok((at, ""))
}

/// Whether a line is blank, a note of curl's, or the size of a chunk.
fn is_filler(line: &str) -> bool {
    let is_chunk_size = line.len() <= 6 && line.bytes().all(|byte| byte.is_ascii_hexdigit());
    is_chunk_size || line == ">" || line == "<" || is_curl_note(line)
}
