//! Parses server-sent events as their bytes arrive.

use std::mem;
use std::time::Duration;

#[derive(Debug, Default, PartialEq)]
pub(super) struct Event {
    /// The `event` field, which is empty by default.
    pub name: Vec<u8>,
    pub id: Option<String>,
    pub data: Vec<u8>,
}

#[derive(Default)]
pub(super) struct EventParser {
    line: Vec<u8>,
    event: Event,
    after_carriage_return: bool,
    /// Where to resume, and how soon, if the server closes the connection early.
    pub last_id: Option<String>,
    pub retry: Option<Duration>,
}

impl EventParser {
    /// Returns the events that `chunk` completes. Lines end in CR, LF or both.
    pub fn feed(&mut self, mut chunk: &[u8]) -> Vec<Event> {
        let mut events = Vec::new();
        while !chunk.is_empty() {
            if mem::take(&mut self.after_carriage_return) && chunk[0] == b'\n' {
                chunk = &chunk[1..];
            }
            let Some(end) = memchr::memchr2(b'\r', b'\n', chunk) else { break };
            self.line.extend_from_slice(&chunk[..end]);
            self.after_carriage_return = chunk[end] == b'\r';
            chunk = &chunk[end + 1..];
            events.extend(self.end_line());
        }
        self.line.extend_from_slice(chunk);
        events
    }

    /// The size of the unfinished event.
    pub fn pending_bytes(&self) -> usize {
        self.line.len() + self.event.data.len()
    }

    fn end_line(&mut self) -> Option<Event> {
        let line = mem::take(&mut self.line);
        if line.is_empty() {
            let event = mem::take(&mut self.event);
            // An id counts only once its event is complete, or resuming would skip that event.
            if let Some(id) = &event.id {
                self.last_id = Some(id.clone()).filter(|id| !id.is_empty());
            }
            return (!event.data.trim_ascii().is_empty()).then_some(event);
        }
        let mut parts = line.splitn(2, |&byte| byte == b':');
        let (field, value) = (parts.next().unwrap_or(&[]), parts.next().unwrap_or(&[]));
        let value = value.strip_prefix(b" ").unwrap_or(value);
        let text = || String::from_utf8_lossy(value);
        match field {
            b"data" => self.event.data.extend(value.iter().chain(b"\n")),
            b"event" => self.event.name = value.to_vec(),
            b"id" => self.event.id = Some(text().into_owned()),
            b"retry" => self.retry = text().parse().map(Duration::from_millis).ok().or(self.retry),
            _ => {}
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn line_endings_and_chunk_sizes_change_nothing() {
        let stream = "data: 1\n\nid: 7\nretry: 5\ndata:\n\n: alive\n\n\
                      event: message\ndata:[2,\ndata: 3]\n\nid: 8\ndata: cut off";
        for line_ending in ["\n", "\r\n", "\r"] {
            for size in 1..20 {
                let (stream, mut parser) =
                    (stream.replace('\n', line_ending), EventParser::default());
                let events = stream.as_bytes().chunks(size).flat_map(|chunk| parser.feed(chunk));
                let data: Vec<_> = events.map(|event| event.data).collect();
                assert_eq!(data, [&b"1\n"[..], b"[2,\n3]\n"]);
                assert_eq!(parser.last_id.as_deref(), Some("7"));
                assert_eq!(parser.retry, Some(Duration::from_millis(5)));
                assert_eq!(parser.pending_bytes(), "data: cut off".len());
            }
        }
    }
}
