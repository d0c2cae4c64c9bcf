//! Turns an HTTP response into recording entries as its body arrives.

use std::mem;
use std::time::Duration;

use hyper::StatusCode;
use hyper::header::CONTENT_TYPE;
use hyper::http::response::Parts;
use mcplumb_schema::Side;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Value, json};

use super::head::{SessionIds, recorded_headers};
use super::header::EVENT_STREAM;
use super::sse::EventParser;
use crate::MAX_MESSAGE_BYTES;
use crate::recording::{Content, Entry};

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();
const EVENT_FIELDS: [&[u8]; 5] = [b"data:", b"event:", b"id:", b"retry:", b":"];

/// What a body really is, whatever its `Content-Type` says.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Kind {
    Empty,
    Json,
    Events,
    Other,
}

impl Kind {
    fn name(self) -> &'static str {
        match self {
            Self::Empty => "empty",
            Self::Json => "json",
            Self::Events => "events",
            Self::Other => "other",
        }
    }
}

pub(crate) struct ResponseReader {
    exchange: u64,
    status: StatusCode,
    claims_events: bool,
    /// Whether the request was a JSON-RPC request, so that any JSON body is its answer.
    expects_answer: bool,
    /// The head, until enough of the body has come to tell its kind.
    head: Option<Value>,
    kind: Option<Kind>,
    /// The body so far, unless it is an event stream.
    buffer: Vec<u8>,
    events: EventParser,
    /// The `error` member of a JSON body, even of one that is not recorded.
    pub error: Option<Value>,
    /// Whether an `endpoint` event came, which opens the HTTP+SSE transport of 2024-11-05.
    pub saw_endpoint_event: bool,
    /// Whether a message exceeded the limit. The rest of the body is then ignored.
    pub overflowed: bool,
}

impl ResponseReader {
    pub fn new(exchange: u64, head: &Parts, expects_answer: bool, ids: &mut SessionIds) -> Self {
        let content_type = head.headers.get(CONTENT_TYPE).and_then(|it| it.to_str().ok());
        let media_type = content_type.and_then(|it| it.split(';').next()).unwrap_or_default();
        let headers = recorded_headers(&head.headers, ids);
        Self {
            exchange,
            status: head.status,
            claims_events: media_type.trim().eq_ignore_ascii_case(EVENT_STREAM),
            expects_answer,
            head: Some(json!({"status": head.status.as_u16(), "headers": headers})),
            kind: None,
            buffer: Vec::new(),
            events: EventParser::default(),
            error: None,
            saw_endpoint_event: false,
            overflowed: false,
        }
    }

    /// Returns the entries that `chunk` completes.
    pub fn feed(&mut self, chunk: &[u8]) -> Vec<Entry<'static>> {
        let mut entries = Vec::new();
        match self.kind {
            _ if self.overflowed => {}
            Some(Kind::Events) => self.read_events(chunk, &mut entries),
            Some(Kind::Json) => self.buffer.extend_from_slice(chunk),
            Some(Kind::Empty | Kind::Other) => {}
            None => {
                self.buffer.extend_from_slice(chunk);
                self.kind = self.sniff();
                // The JSON of an error may yet turn out to be no message.
                if self.kind.is_some_and(|kind| kind != Kind::Json || self.status.is_success()) {
                    entries.extend(self.take_head());
                }
                if self.kind == Some(Kind::Events) {
                    let start = mem::take(&mut self.buffer);
                    let start = start.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&start);
                    self.read_events(start, &mut entries);
                }
            }
        }
        self.overflowed |= self.buffer.len() + self.events.pending_bytes() > MAX_MESSAGE_BYTES;
        entries
    }

    /// Returns the last entries. `is_complete` is false if the body broke off or was abandoned.
    pub fn finish(&mut self, is_complete: bool) -> Vec<Entry<'static>> {
        let body = mem::take(&mut self.buffer);
        if is_complete && self.kind.is_none() {
            self.kind = Some(if body.trim_ascii().is_empty() { Kind::Empty } else { Kind::Other });
        }
        let is_json = self.kind == Some(Kind::Json) && !self.overflowed;
        let is_message = is_json && self.is_message(&body, is_complete);
        if is_json && !is_message {
            self.kind = Some(Kind::Other);
        }
        let mut entries = Vec::from_iter(self.take_head());
        if is_message && !self.is_gatekeeper() {
            entries.push(self.entry(Content::Line(body.into())));
        }
        entries
    }

    pub fn is_stream(&self) -> bool {
        self.kind.map_or(self.claims_events, |kind| kind == Kind::Events)
    }

    pub fn is_inside_event(&self) -> bool {
        self.events.pending_bytes() > 0
    }

    /// The id of the last complete event, and how long the server asks a client to wait.
    pub fn resumption(&self) -> (Option<&str>, Option<Duration>) {
        (self.events.last_id.as_deref(), self.events.retry)
    }

    /// Returns the kind of the body, once enough of it has come.
    fn sniff(&self) -> Option<Kind> {
        let start = self.buffer.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&self.buffer);
        let start = start.trim_ascii_start();
        let mut openings = EVENT_FIELDS.iter().chain([&BYTE_ORDER_MARK]);
        match start.first()? {
            b'{' | b'[' => Some(Kind::Json),
            _ if EVENT_FIELDS.iter().any(|field| start.starts_with(field)) => Some(Kind::Events),
            _ if openings.any(|opening| opening.starts_with(start)) => None,
            // An event stream may open with a field that clients ignore.
            first if self.claims_events && *first != b'<' => Some(Kind::Events),
            _ => Some(Kind::Other),
        }
    }

    fn take_head(&mut self) -> Option<Entry<'static>> {
        let mut head = self.head.take()?;
        if let Some(kind) = self.kind {
            head["body"] = kind.name().into();
        }
        Some(self.entry(Content::Http(head)))
    }

    fn read_events(&mut self, chunk: &[u8], entries: &mut Vec<Entry<'static>>) {
        for event in self.events.feed(chunk) {
            self.saw_endpoint_event |= event.name == b"endpoint";
            if matches!(&*event.name, b"" | b"message") && !self.is_gatekeeper() {
                let mut entry = self.entry(Content::Line(event.data.into()));
                entry.event_id = event.id;
                entries.push(entry);
            }
        }
    }

    /// Any body but an answer or a JSON-RPC message comes from the HTTP layer, and is left out.
    fn is_message(&mut self, body: &[u8], is_complete: bool) -> bool {
        #[derive(Deserialize)]
        struct Envelope {
            jsonrpc: Option<IgnoredAny>,
            error: Option<Value>,
        }
        if self.status.is_success() && self.expects_answer {
            return is_complete || serde_json::from_slice::<IgnoredAny>(body).is_ok();
        }
        let Ok(Envelope { jsonrpc, error }) = serde_json::from_slice(body) else { return false };
        self.error = error;
        jsonrpc.is_some()
    }

    /// The bodies of these statuses tend to describe the caller's credentials or account.
    fn is_gatekeeper(&self) -> bool {
        matches!(self.status.as_u16(), 401 | 403 | 429)
    }

    fn entry(&self, content: Content<'static>) -> Entry<'static> {
        Entry::new(Side::Server, content).in_exchange(self.exchange)
    }
}
