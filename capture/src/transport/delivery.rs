//! What every transport is given to send, and what it hands back.

use std::time::Duration;

use hyper::header::{HeaderName, HeaderValue};
use mcplumb_schema::Revision;

use crate::recording::Mark;

/// Headers to set, or with `None` to leave out, in place of the usual ones.
pub(crate) type Overrides = Vec<(HeaderName, Option<HeaderValue>)>;

/// How to send a message.
#[derive(Clone)]
pub(crate) struct Delivery {
    /// It is unknown during `initialize`.
    pub revision: Option<Revision>,
    pub timeout: Duration,
    pub mark: Mark,
    pub headers: Overrides,
}

/// A line, body or event from the server.
pub(crate) struct Received {
    pub bytes: Vec<u8>,
    /// Its line in the recording.
    pub line: usize,
}
