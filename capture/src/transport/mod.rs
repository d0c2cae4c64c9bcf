//! Carries messages to and from a server, without judging them.

mod header;
mod http;
mod sse;
mod stdio;

use std::time::Duration;

pub use header::Header;
use mcplumb_schema::Revision;
use serde_json::Value;

use crate::{Error, Program};

/// Where a server is.
#[derive(Clone)]
pub enum Endpoint {
    /// A program and its arguments, spoken to over stdio.
    Command(Program),
    /// A Streamable HTTP endpoint.
    Url { url: String, headers: Vec<Header> },
}

impl Endpoint {
    pub(crate) fn open(&self) -> Result<Box<dyn Transport>, Error> {
        Ok(match self {
            Self::Command(program) => Box::new(stdio::Stdio::start(program)?),
            Self::Url { url, headers } => Box::new(http::Http::new(url, headers)?),
        })
    }

    /// Masks the headers' values in `text`, for a server may quote them back.
    pub(crate) fn conceal(&self, text: String) -> String {
        match self {
            Self::Command(_) => text,
            Self::Url { headers, .. } => headers.iter().fold(text, |text, each| each.conceal(text)),
        }
    }
}

pub(crate) trait Transport {
    /// Sends a message of `revision`, which is unknown during `initialize`.
    fn send(
        &mut self,
        message: &Value,
        revision: Option<Revision>,
        timeout: Duration,
    ) -> Result<(), Error>;

    /// The server's next message, or `None` if `timeout` passes first.
    fn receive(&mut self, timeout: Duration) -> Result<Option<Vec<u8>>, Error>;

    /// Ends the conversation.
    fn close(&mut self) -> LastWords;
}

#[derive(Default)]
pub(crate) struct LastWords {
    /// What the server wrote after its last answer.
    pub messages: Vec<Vec<u8>>,
    /// The end of its standard error.
    pub stderr: String,
}
