//! The recorded form of an HTTP request or response head.

use std::collections::HashMap;

use hyper::Method;
use hyper::header::{self, HeaderMap, HeaderName, HeaderValue};
use serde_json::{Map, Value, json};

use super::header::{
    LAST_EVENT_ID, METHOD, NAME, PARAM_PREFIX, PROTOCOL_VERSION, SESSION_ID, names_credential,
};

/// Only these are recorded, because any other header could hold a credential.
const RECORDED: [HeaderName; 10] = [
    header::ACCEPT,
    header::ALLOW,
    header::CONTENT_TYPE,
    header::ORIGIN,
    header::RETRY_AFTER,
    LAST_EVENT_ID,
    METHOD,
    NAME,
    PROTOCOL_VERSION,
    SESSION_ID,
];

/// Numbers the session ids. A real id lets its holder join the session, so it is never recorded.
#[derive(Default)]
pub(crate) struct SessionIds(HashMap<HeaderValue, usize>);

impl SessionIds {
    /// The alias keeps a character that the protocol forbids, so that a rule can report it.
    fn alias(&mut self, id: &HeaderValue) -> String {
        if id.is_empty() {
            return String::new();
        }
        let next = self.0.len() + 1;
        let number = self.0.entry(id.clone()).or_insert(next);
        let text = String::from_utf8_lossy(id.as_bytes());
        let separator = text.chars().find(|it| !it.is_ascii_graphic()).unwrap_or('-');
        format!("session{separator}{number}")
    }
}

pub(crate) fn request_head(
    method: &Method,
    url: &str,
    headers: &HeaderMap,
    ids: &mut SessionIds,
) -> Value {
    json!({"method": method.as_str(), "url": url, "headers": recorded_headers(headers, ids)})
}

pub(super) fn recorded_headers(headers: &HeaderMap, ids: &mut SessionIds) -> Map<String, Value> {
    let is_recorded = |name: &&HeaderName| {
        let is_argument = name.as_str().starts_with(PARAM_PREFIX);
        RECORDED.contains(name) || (is_argument && !names_credential(name.as_str()))
    };
    let entry = |name: &HeaderName| {
        let values = headers.get_all(name).iter().map(|value| match name == SESSION_ID {
            true => ids.alias(value),
            false => String::from_utf8_lossy(value.as_bytes()).into_owned(),
        });
        (name.to_string(), values.collect::<Vec<_>>().join(", ").into())
    };
    headers.keys().filter(is_recorded).map(entry).collect()
}
