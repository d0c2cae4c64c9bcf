//! The JSON-RPC members of a message.

use std::hash::{BuildHasher, Hash};

use mcplumb_scan::json::{Json, Kind};

#[derive(Clone, Copy)]
pub(crate) struct Envelope<'a> {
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
            match &*key.bytes() {
                b"jsonrpc" => envelope.jsonrpc = Some(value),
                b"id" => envelope.id = Some(value),
                b"method" => envelope.method = Some(value),
                b"params" => envelope.params = Some(value),
                b"result" => envelope.result = Some(value),
                b"error" => envelope.error = Some(value),
                _ => envelope.has_other_members = true,
            }
        }
        envelope.meta = envelope.param("_meta");
        envelope
    }

    /// Whether the value is a bare result or tool, and no message.
    pub fn is_absent(&self) -> bool {
        self.jsonrpc.is_none() && self.has_other_members
    }

    /// The message's `result`, or the value itself if it is bare.
    pub fn result_or_bare(&self) -> Option<Json<'a>> {
        if self.is_absent() { Some(self.root) } else { self.result }
    }

    pub fn param(&self, name: &str) -> Option<Json<'a>> {
        self.params?.get(name)
    }

    /// A member of the request's `_meta`.
    pub fn meta(&self, name: &str) -> Option<Json<'a>> {
        self.meta?.get(name)
    }

    pub fn error_code(&self) -> Option<i64> {
        self.error?.get("code")?.as_f64().map(|code| code as i64)
    }
}

pub(crate) const PROTOCOL_VERSION: &str = "io.modelcontextprotocol/protocolVersion";
pub(crate) const CLIENT_CAPABILITIES: &str = "io.modelcontextprotocol/clientCapabilities";
pub(crate) const CLIENT_INFO: &str = "io.modelcontextprotocol/clientInfo";

pub(crate) const PARSE_ERROR: i64 = -32700;
pub(crate) const INVALID_REQUEST: i64 = -32600;
pub(crate) const METHOD_NOT_FOUND: i64 = -32601;
pub(crate) const UNSUPPORTED_VERSION: i64 = -32022;

/// A request id or a progress token.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Id {
    /// The same for `2`, `2.0` and `"2"`, so that a retyped id still finds its request.
    pub key: u64,
    pub is_string: bool,
}

impl Id {
    pub fn of(value: Json<'_>) -> Option<Self> {
        let key = match value.kind() {
            Kind::String => hash(&*value.as_str()?),
            Kind::Number if is_spelled_as_float(value) => {
                hash(value.as_f64()?.to_string().as_str())
            }
            Kind::Number => hash(value.raw()),
            _ => return None,
        };
        Some(Self { key, is_string: value.kind() == Kind::String })
    }
}

pub(crate) fn is_spelled_as_float(value: Json<'_>) -> bool {
    value.kind() == Kind::Number
        && value.raw().bytes().any(|byte| matches!(byte, b'.' | b'e' | b'E'))
}

/// Stands in for a text that a conversation must remember, in constant space.
pub(crate) fn hash(value: impl Hash) -> u64 {
    foldhash::quality::FixedState::default().hash_one(value)
}
