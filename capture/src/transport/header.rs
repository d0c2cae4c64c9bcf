//! A user's HTTP header, treated as a secret.

use std::str::FromStr;

use ureq::http::{HeaderName, HeaderValue};

use crate::Error;

/// Shorter values are too likely to stand in a message by chance, and too short for a token.
const SHORTEST_SECRET: usize = 8;

/// It has no `Debug` or `Display`, so that it cannot be printed by accident.
#[derive(Clone)]
pub struct Header {
    pub(super) name: HeaderName,
    pub(super) value: HeaderValue,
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
    pub(super) fn is_the_transports(&self) -> bool {
        let name = self.name.as_str();
        matches!(name, "accept" | "content-type" | "mcp-protocol-version" | "mcp-method")
    }

    /// The mask keeps letters letters and digits digits, so that what was valid stays valid.
    pub(super) fn conceal(&self, mut text: String) -> String {
        if self.is_the_transports() {
            return text;
        }
        let value = String::from_utf8_lossy(self.value.as_bytes());
        // A server may quote a part alone: the token after `Bearer`, or one cookie's value.
        for secret in value.split([' ', ';', ',', '=', '"']) {
            if secret.len() >= SHORTEST_SECRET && text.contains(secret) {
                let mask = secret.replace(char::is_alphabetic, "x").replace(char::is_numeric, "9");
                text = text.replace(secret, &mask);
            }
        }
        text
    }
}
