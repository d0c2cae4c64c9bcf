//! Decodes a line into a JSON-RPC message, and writes responses.

use std::fmt;
use std::marker::PhantomData;

use serde::de::{DeserializeOwned, Error, IgnoredAny, MapAccess, Visitor};
use serde::ser::SerializeMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;

use super::decode::{self, Decode, Key, Path};
use super::types;

/// One message from a peer whose requests are `R` and whose notifications are `N`.
#[derive(Debug, Clone, PartialEq)]
pub enum Message<R, N> {
    Request { id: Id, request: R },
    Notification(N),
    /// Decode `result` as the `McpRequest::Result` of the request that had this `id`.
    Result { id: Id, result: Value },
    Error(ErrorResponse),
}

/// A successful response, with any result. Decoding one ignores any other member.
#[derive(Debug, Clone, PartialEq)]
pub struct Response<T> {
    pub id: Id,
    pub result: T,
}

/// A response that reports a failure.
#[derive(Debug, Clone, PartialEq)]
pub struct ErrorResponse {
    /// The request's `id`, unless it could not be read.
    pub id: Option<Id>,
    pub code: i64,
    pub message: String,
    pub data: Option<Value>,
}

/// Why a line is not a [`Message`]. A notification has no `id`.
#[derive(Debug, Clone, PartialEq)]
pub enum DecodeError {
    /// The line is not JSON.
    NotJson { reason: String },
    /// The JSON is not a JSON-RPC message.
    InvalidRequest { id: Option<Id>, reason: String },
    /// The JSON is a malformed response.
    InvalidResponse { id: Option<Id>, reason: String },
    /// The peer has no such request or notification.
    UnknownMethod { id: Option<Id>, method: String },
    /// The method is known, but the message does not meet its schema.
    InvalidParams { id: Option<Id>, method: String, reason: String },
}

impl<T> Response<T> {
    pub fn new(id: impl Into<Id>, result: T) -> Self {
        Self { id: id.into(), result }
    }
}

impl ErrorResponse {
    pub fn new(id: impl Into<Id>, code: i64, message: impl Into<String>) -> Self {
        Self { id: Some(id.into()), code, message: message.into(), data: None }
    }

    fn from_value(id: Option<Id>, mut error: Value) -> Option<Self> {
        let code = super::values::whole(error["code"].as_number()?)?.try_into().ok()?;
        let message = error["message"].as_str()?.to_owned();
        Some(Self { id, code, message, data: error.get_mut("data").map(Value::take) })
    }
}

impl DecodeError {
    /// The JSON-RPC error code.
    pub fn code(&self) -> i64 {
        match self {
            Self::NotJson { .. } => PARSE_ERROR,
            Self::InvalidRequest { .. } | Self::InvalidResponse { .. } => INVALID_REQUEST,
            Self::UnknownMethod { .. } => METHOD_NOT_FOUND,
            Self::InvalidParams { .. } => INVALID_PARAMS,
        }
    }

    /// What to answer. A notification or a response is never answered.
    pub fn response(&self) -> Option<ErrorResponse> {
        let id = match self {
            Self::NotJson { .. } => None,
            Self::InvalidRequest { id, .. } => id.clone(),
            Self::InvalidResponse { .. } => return None,
            Self::UnknownMethod { id, .. } | Self::InvalidParams { id, .. } => Some(id.clone()?),
        };
        Some(ErrorResponse { id, code: self.code(), message: self.to_string(), data: None })
    }
}

impl fmt::Display for DecodeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotJson { reason } => write!(f, "Parse error: {reason}"),
            Self::InvalidRequest { reason, .. } => write!(f, "Invalid request: {reason}"),
            Self::InvalidResponse { reason, .. } => write!(f, "Invalid response: {reason}"),
            Self::UnknownMethod { method, .. } => write!(f, "Method not found: {method}"),
            Self::InvalidParams { reason, .. } => write!(f, "Invalid params: {reason}"),
        }
    }
}

impl std::error::Error for DecodeError {}

impl<T: Serialize> Serialize for Response<T> {
    fn serialize<S: Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
        let mut map = output.serialize_map(Some(3))?;
        map.serialize_entry("jsonrpc", "2.0")?;
        map.serialize_entry("id", &self.id)?;
        map.serialize_entry("result", &self.result)?;
        map.end()
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Response<T> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        input.deserialize_map(ResponseVisitor(PhantomData))
    }
}

struct ResponseVisitor<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> Visitor<'de> for ResponseVisitor<T> {
    type Value = Response<T>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a response")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Response<T>, A::Error> {
        let (at, mut has_version, mut id, mut result) = (&Path::Root, false, None, None);
        while let Some(key) = entries.next_key_seed(Key(&["jsonrpc", "id", "result"]))? {
            match &*key {
                "jsonrpc" => {
                    decode::constant(&mut entries, &key, "2.0".into(), at)?;
                    has_version = true;
                }
                "id" => decode::field(&mut entries, &key, &mut id, at)?,
                "result" if result.is_none() => decode::put(&mut result, entries.next_value()?),
                "result" => return Err(Error::custom(r#"duplicate field "result""#)),
                "error" => return Err(Error::custom("expected a result, found an error")),
                _ => entries.next_value().map(|IgnoredAny| ())?,
            }
        }
        match (has_version, id, result) {
            (true, Some(id), Some(result)) => Ok(Response { id, result }),
            (false, ..) => Err(at.missing(&["jsonrpc"])),
            (_, None, _) => Err(at.missing(&["id"])),
            (_, _, None) => Err(at.missing(&["result"])),
        }
    }
}

impl Serialize for ErrorResponse {
    fn serialize<S: Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
        let mut error = serde_json::json!({"code": self.code, "message": self.message});
        if let Some(data) = &self.data {
            error["data"] = data.clone();
        }
        let mut map = output.serialize_map(None)?;
        map.serialize_entry("jsonrpc", "2.0")?;
        if self.id.is_some() || !OMITS_UNKNOWN_ID {
            map.serialize_entry("id", &self.id)?;
        }
        map.serialize_entry("error", &error)?;
        map.end()
    }
}

/// The members of a message that say what kind it is.
#[derive(Default)]
struct Envelope {
    jsonrpc: Option<Value>,
    id: Option<Value>,
    method: Option<Value>,
    result: Option<Value>,
    error: Option<Value>,
}

impl Decode for Envelope {
    const EXPECTED: &'static str = "an object";

    fn object<'de, A: MapAccess<'de>>(
        mut entries: A,
        at: &Path<'_>,
        slot: &mut Option<Self>,
    ) -> Result<(), A::Error> {
        let envelope = slot.insert(Self::default());
        while let Some(key) = entries.next_key_seed(Key(&[]))? {
            let slot = match &*key {
                "jsonrpc" => &mut envelope.jsonrpc,
                "id" => &mut envelope.id,
                "method" => &mut envelope.method,
                "result" => &mut envelope.result,
                "error" => &mut envelope.error,
                _ => {
                    entries.next_value::<IgnoredAny>()?;
                    continue;
                }
            };
            decode::field(&mut entries, &key, slot, at)?;
        }
        Ok(())
    }
}

deserialize!(Envelope);

fn decode_line<R: DeserializeOwned, N: DeserializeOwned>(
    line: &str,
    requests: &[&str],
    notifications: &[&str],
) -> Result<Message<R, N>, DecodeError> {
    let envelope: Envelope = serde_json::from_str(line).map_err(|error| {
        match serde_json::from_str::<IgnoredAny>(line) {
            Ok(_) => DecodeError::InvalidRequest { id: None, reason: error.to_string() },
            Err(error) => DecodeError::NotJson { reason: error.to_string() },
        }
    })?;
    let id = envelope.id.as_ref().and_then(|id| decode::root::<Id, _>(id).ok());
    let has_version = envelope.jsonrpc.is_some_and(|version| version == "2.0");
    if envelope.method.is_none() && (envelope.result.is_some() || envelope.error.is_some()) {
        let is_error_id = id.is_some() || envelope.id.is_none_or(|id| id.is_null());
        let response = match (id.clone(), envelope.result, envelope.error) {
            (Some(id), Some(result), None) if result.is_object() => Some(Message::Result { id, result }),
            (id, None, Some(error)) if is_error_id => ErrorResponse::from_value(id, error).map(Message::Error),
            _ => None,
        };
        let reason = r#"expected "jsonrpc": "2.0", an id, and either a result or an error"#;
        let invalid = || DecodeError::InvalidResponse { id, reason: reason.to_owned() };
        return response.filter(|_| has_version).ok_or_else(invalid);
    }
    let method = match envelope.method {
        Some(Value::String(method)) if has_version && id.is_some() == envelope.id.is_some() => method,
        _ => {
            let reason = r#"expected "jsonrpc": "2.0", a method, and any id as a string or integer"#;
            return Err(DecodeError::InvalidRequest { id, reason: reason.to_owned() });
        }
    };
    if !if id.is_some() { requests } else { notifications }.contains(&method.as_str()) {
        return Err(DecodeError::UnknownMethod { id, method });
    }
    let message = match id.clone() {
        Some(id) => serde_json::from_str(line).map(|request| Message::Request { id, request }),
        None => serde_json::from_str(line).map(Message::Notification),
    };
    message.map_err(|error| DecodeError::InvalidParams { id, method, reason: error.to_string() })
}
