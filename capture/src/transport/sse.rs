//! Reads server-sent events as they arrive.

use std::io::{self, BufRead};
use std::mem;
use std::time::Duration;

pub(super) struct Events<R> {
    stream: R,
    at_start: bool,
    after_carriage_return: bool,
    /// Where to resume, and how soon, if the server closes the connection early.
    pub last_id: Option<String>,
    pub retry: Option<Duration>,
}

impl<R: BufRead> Events<R> {
    pub fn new(stream: R) -> Self {
        Self { stream, at_start: true, after_carriage_return: false, last_id: None, retry: None }
    }

    pub fn resume_on(&mut self, stream: R) {
        *self = Self { last_id: self.last_id.take(), retry: self.retry, ..Self::new(stream) };
    }

    /// The data of the next `message` event that has any.
    pub fn next_message(&mut self) -> io::Result<Option<Vec<u8>>> {
        let (mut data, mut is_message) = (Vec::new(), true);
        while let Some(line) = self.next_line()? {
            if line.is_empty() {
                if is_message && !data.trim_ascii().is_empty() {
                    return Ok(Some(data));
                }
                (data, is_message) = (Vec::new(), true);
            }
            let mut parts = line.splitn(2, |&byte| byte == b':');
            let (field, value) = (parts.next().unwrap_or(&[]), parts.next().unwrap_or(&[]));
            let value = value.strip_prefix(b" ").unwrap_or(value);
            let text = || String::from_utf8_lossy(value);
            match field {
                b"data" => data.extend(value.iter().chain(b"\n")),
                b"event" => is_message = matches!(value, b"" | b"message"),
                b"id" => self.last_id = Some(text().into_owned()).filter(|id| !id.is_empty()),
                b"retry" => self.retry = text().parse().map(Duration::from_millis).ok(),
                _ => {}
            }
        }
        Ok(None)
    }

    /// Lines end in CR, LF or both. Looking past a CR for its LF could block.
    fn next_line(&mut self) -> io::Result<Option<Vec<u8>>> {
        let mut line = Vec::new();
        loop {
            let buffer = self.stream.fill_buf()?;
            let Some(&first) = buffer.first() else { return Ok(None) };
            if mem::take(&mut self.after_carriage_return) && first == b'\n' {
                self.stream.consume(1);
                continue;
            }
            let end = memchr::memchr2(b'\r', b'\n', buffer);
            let length = end.unwrap_or(buffer.len());
            line.extend_from_slice(&buffer[..length]);
            self.after_carriage_return = buffer.get(length) == Some(&b'\r');
            self.stream.consume(length + usize::from(end.is_some()));
            if end.is_some() {
                if mem::take(&mut self.at_start) && line.starts_with("\u{feff}".as_bytes()) {
                    line.drain(..3);
                }
                return Ok(Some(line));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn line_ends_and_chunk_sizes_change_nothing() {
        let stream = "\u{feff}data: 1\n\nid: 7\nretry: 5\ndata:\n\n: alive\nevent: ping\ndata: x\n\n\
                      event: message\ndata:[2,\ndata: 3]\n\ndata: cut off";
        for line_end in ["\n", "\r\n", "\r"] {
            for chunk in 1..20 {
                let stream = stream.replace('\n', line_end);
                let mut events =
                    Events::new(io::BufReader::with_capacity(chunk, stream.as_bytes()));
                let messages: Vec<_> =
                    std::iter::from_fn(|| events.next_message().unwrap()).collect();
                assert_eq!(messages, [&b"1\n"[..], b"[2,\n3]\n"]);
                assert_eq!(events.last_id.as_deref(), Some("7"));
                assert_eq!(events.retry, Some(Duration::from_millis(5)));
            }
        }
    }
}
