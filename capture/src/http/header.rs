//! The names of the protocol's headers, and the headers that a user adds.

use std::str::FromStr;

use hyper::header::{ACCEPT, CONTENT_TYPE, HeaderName, HeaderValue};

use crate::Error;

pub(crate) const SESSION_ID: HeaderName = HeaderName::from_static("mcp-session-id");
pub(crate) const PROTOCOL_VERSION: HeaderName = HeaderName::from_static("mcp-protocol-version");
pub(crate) const METHOD: HeaderName = HeaderName::from_static("mcp-method");
pub(crate) const NAME: HeaderName = HeaderName::from_static("mcp-name");
pub(crate) const LAST_EVENT_ID: HeaderName = HeaderName::from_static("last-event-id");
pub(crate) const PARAM_PREFIX: &str = "mcp-param-";

pub(crate) const EVENT_STREAM: &str = "text/event-stream";

/// A user's header. It has no `Debug` or `Display`, so that it cannot be printed by accident.
#[derive(Clone)]
pub struct Header {
    pub(crate) name: HeaderName,
    pub(crate) value: HeaderValue,
}

impl FromStr for Header {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let (name, value) = text.split_once(':').ok_or(Error::Header)?;
        let name = name.trim().parse().map_err(|_| Error::Header)?;
        let value = value.trim().parse().map_err(|_| Error::Header)?;
        Ok(Self { name, value })
    }
}

impl Header {
    /// Whether the transport sets this header itself. Commands adapted from `curl` carry these.
    pub(crate) fn is_reserved(&self) -> bool {
        [ACCEPT, CONTENT_TYPE, PROTOCOL_VERSION, METHOD, NAME].contains(&self.name)
    }
}

/// Whether a header or query parameter with this name is likely to hold a credential.
pub(crate) fn names_credential(name: &str) -> bool {
    const WORDS: [&str; 8] =
        ["auth", "cookie", "credential", "key", "password", "secret", "sig", "token"];
    let name = name.to_ascii_lowercase();
    WORDS.iter().any(|word| name.contains(word))
}
