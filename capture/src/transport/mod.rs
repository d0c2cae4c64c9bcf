//! Carries messages to and from a server and records them, without checking them.

mod delivery;
mod http;
mod routing;
mod stdio;

use std::time::Duration;

pub(crate) use delivery::{Delivery, Received};
pub(crate) use http::Http;
pub(crate) use routing::argument_headers;
use serde_json::Value;
use stdio::Stdio;

use crate::recording::Transcript;
use crate::{Error, Header, Program};

/// Where a server is.
#[derive(Clone)]
pub enum Endpoint {
    /// A program that is spoken to over stdio.
    Command(Program),
    /// A Streamable HTTP endpoint.
    Url { url: String, headers: Vec<Header> },
}

pub(crate) enum Transport {
    Stdio(Stdio),
    Http(Box<Http>),
}

impl Transport {
    pub fn open(endpoint: &Endpoint, transcript: &mut Transcript) -> Result<Self, Error> {
        Ok(match endpoint {
            Endpoint::Command(program) => Self::Stdio(Stdio::start(program)?),
            Endpoint::Url { url, headers } => {
                Self::Http(Http::new(url, headers, transcript)?.into())
            }
        })
    }

    pub fn is_http(&self) -> bool {
        matches!(self, Self::Http(_))
    }

    pub fn send(
        &mut self,
        message: &Value,
        delivery: &Delivery,
        transcript: &mut Transcript,
    ) -> Result<(), Error> {
        match self {
            Self::Stdio(stdio) => {
                stdio.send(message, delivery.mark, transcript);
                Ok(())
            }
            Self::Http(http) => http.send(message, delivery, transcript),
        }
    }

    /// Returns the server's next message, or `None` if `timeout` passes first.
    pub fn receive(
        &mut self,
        timeout: Duration,
        transcript: &mut Transcript,
    ) -> Result<Option<Received>, Error> {
        match self {
            Self::Stdio(stdio) => stdio.receive(timeout, transcript),
            Self::Http(http) => http.receive(timeout, transcript),
        }
    }

    /// Ends the latest request, whose answer has come or is no longer awaited.
    pub fn finish_request(&mut self, transcript: &mut Transcript) {
        if let Self::Http(http) = self {
            http.finish_request(transcript);
        }
    }

    /// Returns why an answer that the server did write has not arrived, if that can be told.
    pub fn explain_silence(&self) -> Option<Error> {
        match self {
            Self::Stdio(stdio) => stdio.explain_silence(),
            Self::Http(http) => http.explain_silence(),
        }
    }

    /// Ends the conversation, and returns the end of the server's standard error.
    pub fn close(&mut self, transcript: &mut Transcript) -> String {
        match self {
            Self::Stdio(stdio) => stdio.close(transcript),
            Self::Http(http) => {
                http.close(transcript);
                String::new()
            }
        }
    }
}
