//! The JSON-RPC members of a message.

use std::hash::{BuildHasher, Hash};

use mcplumb_scan::json::{Json, Kind};

#[derive(Clone, Copy)]
pub struct Envelope<'a> {
    pub root: Json<'a>,
    pub jsonrpc: Option<Json<'a>>,
    pub id: Option<Json<'a>>,
    pub method: Option<Json<'a>>,
    pub params: Option<Json<'a>>,
    pub result: Option<Json<'a>>,
    pub error: Option<Json<'a>>,
    meta: Option<Json<'a>>,
    has_other_members: bool,
}

impl<'a> Envelope<'a> {
    #[inline(always)]
    pub fn of(root: Json<'a>) -> Self {
        let mut envelope = Self {
            root,
            jsonrpc: None,
            id: None,
            method: None,
            params: None,
            result: None,
            error: None,
            meta: None,
            has_other_members: false,
        };
        for (key, value) in root.members() {
            // These compare whole words, where a `match` would go byte by byte.
            if key.is_str("jsonrpc") {
                envelope.jsonrpc = Some(value);
            } else if key.is_str("id") {
                envelope.id = Some(value);
            } else if key.is_str("method") {
                envelope.method = Some(value);
            } else if key.is_str("params") {
                envelope.params = Some(value);
            } else if key.is_str("result") {
                envelope.result = Some(value);
            } else if key.is_str("error") {
                envelope.error = Some(value);
            } else {
                envelope.has_other_members = true;
            }
        }
        envelope.meta = envelope.param("_meta");
        envelope
    }

    /// Whether the value is a bare result or tool, and no message.
    pub fn is_absent(&self) -> bool {
        self.jsonrpc.is_none() && self.has_other_members
    }

    /// Whether the message is a response that reports an error. Some senders add `"error": null`.
    pub fn is_error(&self) -> bool {
        self.error.is_some_and(|error| error.kind() != Kind::Null || self.result.is_none())
    }

    /// The message's `result`, or the value itself if it is bare.
    pub fn result_or_bare(&self) -> Option<Json<'a>> {
        if self.is_absent() { Some(self.root) } else { self.result }
    }

    #[inline(always)]
    pub fn param(&self, name: &str) -> Option<Json<'a>> {
        self.params?.get(name)
    }

    /// A member of the request's `_meta`.
    #[inline(always)]
    pub fn meta(&self, name: &str) -> Option<Json<'a>> {
        self.meta?.get(name)
    }

    pub fn error_code(&self) -> Option<i64> {
        self.error?.get("code")?.as_f64().map(|code| code as i64)
    }
}

/// A request id or a progress token.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Id {
    /// The same for `2`, `2.0` and `"2"`, so that a retyped id still finds its request. A natural
    /// number is its own key, and any other id is hashed.
    pub key: u64,
    pub is_string: bool,
}

impl Id {
    pub fn of(value: Json<'_>) -> Option<Self> {
        let key = match value.kind() {
            Kind::String => key_of(&value.as_str()?),
            Kind::Number => match value.raw().parse::<u32>() {
                Ok(small) => small.into(),
                Err(_) if is_spelled_as_float(value) => key_of(&value.as_f64()?.to_string()),
                Err(_) => key_of(value.raw()),
            },
            _ => return None,
        };
        Some(Self { key, is_string: value.kind() == Kind::String })
    }
}

fn key_of(id: &str) -> u64 {
    const HASHED: u64 = 1 << 63;
    let is_canonical = id == "0" || !id.starts_with(['0', '+']);
    id.parse()
        .ok()
        .filter(|number| is_canonical && *number < HASHED)
        .unwrap_or_else(|| hash(id) | HASHED)
}

pub(crate) fn is_spelled_as_float(value: Json<'_>) -> bool {
    value.kind() == Kind::Number
        && value.raw().bytes().any(|byte| matches!(byte, b'.' | b'e' | b'E'))
}

/// Stands in for a text that a session must remember, in constant space.
pub(crate) fn hash(value: impl Hash) -> u64 {
    foldhash::quality::FixedState::default().hash_one(value)
}

/// The [`hash`] of a string's text.
pub(crate) fn hash_str(value: Json<'_>) -> Option<u64> {
    value.as_str().map(hash)
}

/// The result inside a completed task of the tasks extension.
pub(crate) fn task_result(task: Json<'_>) -> Option<Json<'_>> {
    let result = task.get("result").filter(|result| result.kind() == Kind::Object)?;
    task.get("status")?.is_str("completed").then_some(result)
}
