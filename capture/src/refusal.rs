//! A server's error response.

use std::fmt;
use std::time::Duration;

use mcplumb_schema::code;
use serde_json::Value;

/// A JSON-RPC error.
#[derive(Debug, Clone)]
pub struct Refusal {
    pub code: i64,
    pub message: String,
    pub data: Box<Value>,
}

impl Refusal {
    /// The protocol asks servers to limit rates but gives that no code, so the wording must tell.
    pub(crate) fn is_rate_limit(&self) -> bool {
        // These two tend to quote the request, which may be about anything.
        if matches!(self.code, code::INVALID_PARAMS | code::METHOD_NOT_FOUND) {
            return false;
        }
        let words = self.message.to_lowercase().replace(['-', '_', ' '], "");
        let phrases = ["ratelimit", "toomanyrequests", "throttl"];
        self.code.unsigned_abs() == 429 || phrases.iter().any(|phrase| words.contains(phrase))
    }

    pub(crate) fn retry_after(&self) -> Option<Duration> {
        let seconds = self.data["retryAfterMs"].as_f64().map(|milliseconds| milliseconds / 1000.0);
        Duration::try_from_secs_f64(seconds.or(self.data["retryAfter"].as_f64())?).ok()
    }
}

impl From<&Value> for Refusal {
    fn from(error: &Value) -> Self {
        Self {
            code: error["code"].as_i64().unwrap_or_default(),
            message: error["message"].as_str().unwrap_or_default().to_owned(),
            data: Box::new(error["data"].clone()),
        }
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "error {}: {:?}", self.code, self.message)
    }
}
