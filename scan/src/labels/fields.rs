//! The labels of a message, read from the fields and the text around it.

use super::phrase::{Collector, Phrase, field_value};
use super::words::{Folded, Word};
use crate::context::Direction::{self, FromClient, FromServer};
use crate::json::{Json, Kind};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Labels {
    /// The sum of the hashes of all names, so that their order does not matter.
    names: u64,
    endpoint: u64,
    pub direction: Option<Direction>,
}

impl Labels {
    pub fn channel(self) -> u64 {
        self.names ^ self.endpoint
    }

    pub fn add_name(&mut self, name: &[u8]) {
        self.names = self.names.wrapping_add(hash(name));
    }

    /// Reads the members of a record that wraps messages.
    pub fn read_record(&mut self, record: Json<'_>) {
        for (key, value) in record.members() {
            match value.kind() {
                Kind::String | Kind::Number => self.read_field(unquoted(key), unquoted(value)),
                // An HTTP exchange, whose URL holds for the response too.
                Kind::Object if key.is_str("request") => {
                    if let Some(url) = value.get("url").or_else(|| value.get("uri")) {
                        self.read_field(b"url", unquoted(url));
                    }
                }
                _ => {}
            }
        }
    }

    /// Reads the key that a message, or what holds one, is under.
    pub fn read_key(&mut self, key: Json<'_>, is_message: bool) {
        match (unquoted(key), self.endpoint != 0) {
            (b"request", true) => self.direction = Some(FromClient),
            (b"response", true) => self.direction = Some(FromServer),
            // The record's own label is about its request.
            (b"response", false) => self.direction = None,
            (word, _) if is_message => self.read_lone_word(word),
            _ => {}
        }
    }

    pub fn read_lone_word(&mut self, word: &[u8]) {
        if let Word::Side(direction) | Word::Verb(direction) | Word::Adverb(direction) =
            Word::of(word)
        {
            self.direction = Some(direction);
        }
    }

    fn read_field(&mut self, key: &[u8], value: &[u8]) {
        match &*Folded::new(key) {
            b"session" | b"sessionid" | b"mcpsessionid" | b"server" | b"servername"
            | b"serverid" | b"mcpserver" | b"upstream" | b"connection" | b"connectionid"
            | b"conn" | b"connid" | b"channel" | b"clientid" | b"pid" | b"containerid"
            | b"containername" | b"pod" => self.add_name(value),
            b"url" | b"endpoint" => self.endpoint = hash(endpoint(value)),
            // Not `source` or `target`: loggers use those for the module that logs.
            b"from" | b"sender" | b"origin" | b"src" => self.read_side(value, |side| side),
            b"to" | b"receiver" | b"dst" => self.read_side(value, Direction::opposite),
            b"dir" | b"direction" | b"flow" => self.note(Phrase::read(value, None, true)),
            b"msg" | b"event" | b"type" if value.len() < 64 => {
                self.note(Phrase::read(value, None, false))
            }
            _ => {}
        }
    }

    fn read_side(&mut self, value: &[u8], sender: impl Fn(Direction) -> Direction) {
        if let Word::Side(side) = Word::of(value) {
            self.direction = Some(sender(side));
        }
    }

    /// Reads the text before a message on its line.
    pub fn read_prefix(&mut self, prefix: &[u8]) {
        let direction = Phrase::read(prefix, Some(self), false);
        self.note(direction);
    }

    /// Reads the text after a message, where only `key=value` fields count.
    pub fn read_suffix(&mut self, suffix: &[u8]) {
        for field in suffix.split(|&byte| byte == b' ') {
            if let Some(equals) = field.iter().position(|&byte| byte == b'=') {
                self.read_field(&field[..equals], field_value(&field[equals + 1..]));
            }
        }
    }

    /// A known side takes precedence over a relative direction.
    fn note(&mut self, direction: Option<Direction>) {
        if !matches!(self.direction, Some(FromClient | FromServer)) {
            self.direction = direction.or(self.direction);
        }
    }
}

impl Collector for Labels {
    fn name(&mut self, name: &[u8]) {
        self.add_name(name);
    }

    fn field(&mut self, key: &[u8], value: &[u8]) {
        self.read_field(key, value);
    }
}

fn unquoted(value: Json<'_>) -> &[u8] {
    match value.raw().as_bytes() {
        [b'"', content @ .., b'"'] => content,
        other => other,
    }
}

/// FNV-1a, which gives the same channels in every run.
pub(crate) fn hash(bytes: &[u8]) -> u64 {
    bytes.iter().fold(0xcbf2_9ce4_8422_2325, |hash, &byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)
    })
}

/// A URL without what varies in one conversation: the query, and the old transport's two paths.
fn endpoint(url: &[u8]) -> &[u8] {
    let path = url.split(|&byte| byte == b'?').next().unwrap_or(url);
    let endings = ["/", "/sse", "/messages", "/message"];
    endings.iter().fold(path, |path, ending| path.strip_suffix(ending.as_bytes()).unwrap_or(path))
}
