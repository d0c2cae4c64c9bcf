//! One line of a recording.

use std::borrow::Cow;
use std::time::SystemTime;

use mcplumb_schema::Side;
use serde::de::IgnoredAny;
use serde_json::Value;

use super::Secrets;

/// The label that keeps apart the conversations in one file.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Session(u64);

impl Session {
    pub fn new() -> Self {
        Self(fastrand::u64(..))
    }
}

/// What only the probe knows about a message.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Mark {
    /// One of [`mcplumb_schema::purpose`].
    pub purpose: Option<&'static str>,
    /// Whether the message breaks the protocol deliberately.
    pub invalid: bool,
}

impl Mark {
    pub fn valid(purpose: &'static str) -> Self {
        Self { purpose: Some(purpose), invalid: false }
    }

    pub fn invalid(purpose: &'static str) -> Self {
        Self { purpose: Some(purpose), invalid: true }
    }
}

pub(crate) enum Content<'a> {
    /// A line on stdio, an HTTP body, or the data of an event.
    Line(Cow<'a, [u8]>),
    /// The head of an HTTP request or response.
    Http(Value),
    /// Why the probe ended early.
    Stopped(String),
}

pub(crate) struct Entry<'a> {
    time: SystemTime,
    from: Side,
    pub exchange: Option<u64>,
    pub event_id: Option<String>,
    pub mark: Mark,
    pub content: Content<'a>,
}

impl<'a> Entry<'a> {
    pub fn new(from: Side, content: Content<'a>) -> Self {
        let (time, mark) = (SystemTime::now(), Mark::default());
        Self { time, from, exchange: None, event_id: None, mark, content }
    }

    pub fn in_exchange(self, exchange: u64) -> Self {
        Self { exchange: Some(exchange), ..self }
    }

    pub fn marked(self, mark: Mark) -> Self {
        Self { mark, ..self }
    }

    /// Returns the entry's line, with its line ending.
    pub fn render(&self, Session(session): Session, secrets: &Secrets) -> String {
        let (time, from) = (humantime::format_rfc3339_micros(self.time), self.from.name());
        let quoted = |text: &str| Value::from(secrets.mask(text));
        let mut line = format!(r#"{{"time":"{time}","session":"{session:016x}","from":"{from}""#);
        let mut add = |key: &str, json: &str| line.extend([",\"", key, "\":", json]);
        if let Some(exchange) = self.exchange {
            add("exchange", &exchange.to_string());
        }
        if let Some(id) = &self.event_id {
            add("eventId", &quoted(id).to_string());
        }
        if let Some(purpose) = self.mark.purpose {
            add("purpose", &Value::from(purpose).to_string());
        }
        if self.mark.invalid {
            add("invalid", "true");
        }
        match &self.content {
            Content::Http(head) => add("http", &secrets.mask(&head.to_string())),
            Content::Stopped(reason) => add("stopped", &quoted(reason).to_string()),
            Content::Line(bytes) => {
                let bytes = bytes.strip_suffix(b"\n").unwrap_or(bytes);
                let bytes = bytes.strip_suffix(b"\r").unwrap_or(bytes);
                match str::from_utf8(bytes) {
                    Ok(json) if serde_json::from_str::<IgnoredAny>(json).is_ok() => {
                        add("message", &secrets.mask(&on_one_line(json)));
                    }
                    Ok(text) => add("text", &quoted(text).to_string()),
                    Err(_) => {
                        add("lossy", "true");
                        add("text", &quoted(&String::from_utf8_lossy(bytes)).to_string());
                    }
                }
            }
        }
        line + "}\n"
    }
}

/// An HTTP body may span lines. In valid JSON, a raw line break is only spacing.
fn on_one_line(json: &str) -> Cow<'_, str> {
    match memchr::memchr2(b'\n', b'\r', json.as_bytes()) {
        Some(_) => json.replace(['\n', '\r'], " ").into(),
        None => json.into(),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn render(from: Side, line: &[u8]) -> String {
        Entry::new(from, Content::Line(line.into())).render(Session(1), &Secrets::default())
    }

    #[test]
    fn json_is_kept_byte_for_byte() {
        let line = r#"{"id": 1.50, "id":"\u0041"}"#;
        let entry = render(Side::Server, format!("{line}\r\n").as_bytes());
        let labels = r#""session":"0000000000000001","from":"server""#;
        assert!(entry.ends_with(&format!("Z\",{labels},\"message\":{line}}}\n")), "{entry}");
    }

    #[test]
    fn a_line_cannot_forge_labels() {
        let line = r#"{},"from":"client""#;
        let entry = render(Side::Server, line.as_bytes());
        let entry: Value = serde_json::from_str(&entry).unwrap();
        assert_eq!((&entry["from"], &entry["text"]), (&"server".into(), &line.into()));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn any_bytes_make_one_line_of_json(
            line in prop_oneof![any::<Vec<u8>>(), "[\\[\\]1\"\r\n ]{0,5}".prop_map(Vec::from)],
        ) {
            let entry = render(Side::Client, &line);
            prop_assert_eq!(entry.find(['\r', '\n']), Some(entry.len() - 1));
            let entry: Value = serde_json::from_str(&entry).unwrap();
            prop_assert_eq!(entry.get("message").cloned(), serde_json::from_slice(&line).ok());
            prop_assert_eq!(entry.get("lossy").is_some(), str::from_utf8(&line).is_err());
            prop_assert_ne!(entry.get("message").is_some(), entry.get("text").is_some());
        }
    }
}
