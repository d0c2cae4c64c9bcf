//! The state that the steps of a probe share.

use std::time::Duration;

use serde_json::Value;

use super::outcome::Outcome;
use crate::{Client, Error};

/// How long to wait for an answer that a working server may never send.
pub(super) const SHORT_TIMEOUT: Duration = Duration::from_secs(1);

pub(super) struct Walk {
    pub client: Client,
    pub outcome: Outcome,
    /// The listed tools, whose schemas say which arguments a call repeats in headers.
    pub tools: Vec<Value>,
}

/// For a request that the server may refuse in any way. The recording shows how it did.
pub(super) fn ignore_refusal<T>(result: Result<T, Error>) -> Result<Option<T>, Error> {
    match result {
        Err(
            Error::Status { .. }
            | Error::SessionEnded
            | Error::NoAnswer { .. }
            | Error::Interrupted(_)
            | Error::UnfinishedEvent,
        ) => Ok(None),
        other => other.map(Some),
    }
}
