//! The headers that repeat parts of a request's body, so that a gateway can route it.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use hyper::header::{HeaderMap, HeaderValue};
use mcplumb_schema::HttpProfile;
use serde_json::Value;

use super::delivery::Overrides;
use crate::http::header::{METHOD, NAME, PARAM_PREFIX};

pub(super) fn add_routing_headers(headers: &mut HeaderMap, message: &Value, http: &HttpProfile) {
    let Some(method) = message["method"].as_str() else { return };
    headers.insert(METHOD, encode(method));
    if let Some(name) = http.name_param(method).and_then(|key| message["params"][key].as_str()) {
        headers.insert(NAME, encode(name));
    }
}

/// Returns a header for each argument that a tool's input schema marks with `x-mcp-header`.
pub(crate) fn argument_headers(schema: &Value, arguments: &Value) -> Overrides {
    let mut headers = Overrides::new();
    for (key, property) in schema["properties"].as_object().into_iter().flatten() {
        let text = match &arguments[key] {
            Value::Null | Value::Array(_) => continue,
            nested @ Value::Object(_) => {
                headers.extend(argument_headers(property, nested));
                continue;
            }
            Value::String(text) => text.clone(),
            scalar => scalar.to_string(),
        };
        let name = property["x-mcp-header"].as_str();
        let name = name.and_then(|name| format!("{PARAM_PREFIX}{name}").parse().ok());
        headers.extend(name.map(|name| (name, Some(encode(&text)))));
    }
    headers
}

fn encode(text: &str) -> HeaderValue {
    let is_plain = text.bytes().all(|byte| matches!(byte, b' '..=b'~'))
        && text.trim() == text
        && !(text.starts_with("=?base64?") && text.ends_with("?="));
    let text = if is_plain { text.into() } else { format!("=?base64?{}?=", STANDARD.encode(text)) };
    HeaderValue::try_from(text).expect("it is printable ASCII")
}
