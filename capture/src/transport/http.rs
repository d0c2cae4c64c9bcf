//! The Streamable HTTP transport, with the sessions and resumption of revisions before 2026-07-28.

use std::io::BufReader;
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use mcplumb_schema::Revision;
use serde_json::Value;
use ureq::http::{HeaderMap, Method, Request, Response, Uri};
use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, AsSendBody, Body, BodyReader, Proxy};

use super::sse::Events;
use super::{Header, LastWords, Transport};
use crate::process::GRACE;
use crate::{Error, MAX_MESSAGE_BYTES, Refusal};

const SESSION: &str = "mcp-session-id";
const DEFAULT_RETRY: Duration = Duration::from_millis(500);

pub(super) struct Http {
    agent: Agent,
    url: Uri,
    /// What every request carries: the user's headers, then the revision and the session.
    headers: HeaderMap,
    /// The unread response to the latest request.
    pending: Option<Pending>,
}

enum Pending {
    Message(Vec<u8>),
    Stream(Box<Events<BufReader<BodyReader<'static>>>>),
    TimedOut,
}

impl Http {
    pub fn new(url: &str, headers: &[Header]) -> Result<Self, Error> {
        let url: Uri = url.parse().map_err(|_| Error::Url)?;
        let encrypted = match (url.scheme_str(), url.host()) {
            (Some(scheme @ ("http" | "https")), Some(_)) => scheme == "https",
            _ => return Err(Error::Url),
        };
        #[allow(deprecated, reason = "its successor is a large C build, which every install pays")]
        let crypto = rustls::crypto::ring::default_provider();
        let tls = TlsConfig::builder()
            .root_certs(RootCerts::PlatformVerifier)
            .unversioned_rustls_crypto_provider(Arc::new(crypto));
        // A redirect, or a proxy outside a TLS tunnel, would show the headers to another host.
        let config = Agent::config_builder()
            .max_redirects(0)
            .proxy(Proxy::try_from_env().filter(|_| encrypted))
            .http_status_as_error(false)
            .user_agent(concat!("mcplumb/", env!("CARGO_PKG_VERSION")))
            .accept("application/json, text/event-stream")
            .tls_config(tls.build());
        let headers = headers.iter().filter(|header| !header.is_the_transports());
        let headers = headers.map(|header| (header.name.clone(), header.value.clone())).collect();
        Ok(Self { agent: config.build().into(), url, headers, pending: None })
    }

    fn exchange(
        &self,
        method: Method,
        extra_headers: &[(&str, &str)],
        body: impl AsSendBody,
        timeout: Duration,
    ) -> Result<Response<Body>, ureq::Error> {
        let mut request = Request::builder().method(method).uri(&self.url);
        for (name, value) in &self.headers {
            request = request.header(name, value);
        }
        for &(name, value) in extra_headers {
            request = request.header(name, value);
        }
        let request = self.agent.configure_request(request.body(body)?);
        self.agent.run(request.timeout_global(Some(timeout)).build())
    }

    fn post(&mut self, message: &Value, timeout: Duration) -> Result<Option<Pending>, Error> {
        let method = message["method"].as_str();
        let mut headers = vec![("content-type", "application/json")];
        headers.extend(method.map(|method| ("mcp-method", method)));
        let response = self.exchange(Method::POST, &headers, message.to_string(), timeout)?;
        let (head, body) = response.into_parts();
        let request_id = method.and(message.get("id"));

        if !head.status.is_success() {
            let body = limited(body).read_to_vec().unwrap_or_default();
            let answer: Value = serde_json::from_slice(&body).unwrap_or_default();
            let status = head.status.as_u16();
            // Any other body comes from the HTTP layer, and is no part of the conversation.
            if request_id == Some(&answer["id"]) && !matches!(status, 401 | 403 | 429) {
                return Ok(Some(Pending::Message(body)));
            }
            let seconds =
                head.headers.get("retry-after").and_then(|s| s.to_str().ok()?.parse().ok());
            let refusal = answer.get("error").map(Refusal::from);
            return Err(Error::Status {
                status,
                refusal,
                retry_after: seconds.map(Duration::from_secs),
            });
        }
        if let (Some("initialize"), Some(session)) = (method, head.headers.get(SESSION)) {
            self.headers.insert(SESSION, session.clone());
        }
        if request_id.is_none() {
            return Ok(None);
        }
        if body.mime_type().is_some_and(|mime| mime.eq_ignore_ascii_case("text/event-stream")) {
            let events = Events::new(BufReader::new(limited(body).reader()));
            return Ok(Some(Pending::Stream(Box::new(events))));
        }
        match limited(body).read_to_vec()? {
            // Most likely a web page at a wrong URL, which is nothing to lint.
            body if matches!(body.trim_ascii().first(), None | Some(b'<')) => Err(Error::NoAnswer),
            body => Ok(Some(Pending::Message(body))),
        }
    }

    fn next_message(&mut self, timeout: Duration) -> Result<Option<Vec<u8>>, Error> {
        let mut events = match self.pending.take().ok_or(Error::NoAnswer)? {
            Pending::Message(message) => return Ok(Some(message)),
            Pending::TimedOut => return Ok(None),
            Pending::Stream(events) => events,
        };
        let started = Instant::now();
        loop {
            if let Some(message) = events.next_message().map_err(ureq::Error::from)? {
                self.pending = Some(Pending::Stream(events));
                return Ok(Some(message));
            }
            // A server may hang up once it has given an event id, and expect to be polled.
            let last_id = events.last_id.as_deref().ok_or(Error::NoAnswer)?;
            let pause = events.retry.unwrap_or(DEFAULT_RETRY);
            let Some(left) = timeout.checked_sub(started.elapsed() + pause) else {
                return Ok(None);
            };
            thread::sleep(pause);
            let response = self.exchange(Method::GET, &[("last-event-id", last_id)], (), left)?;
            if !response.status().is_success() {
                return Err(Error::NoAnswer);
            }
            events.resume_on(BufReader::new(limited(response.into_body()).reader()));
        }
    }
}

impl Transport for Http {
    fn send(
        &mut self,
        message: &Value,
        revision: Option<Revision>,
        timeout: Duration,
    ) -> Result<(), Error> {
        let version = "mcp-protocol-version";
        match revision {
            Some(revision) => self
                .headers
                .insert(version, revision.name().parse().expect("a date is a valid header")),
            None => self.headers.remove(version),
        };
        // Answering the server's own request must not drop the stream that brought it.
        if let Some(pending) = on_timeout(self.post(message, timeout), Some(Pending::TimedOut))? {
            self.pending = Some(pending);
        }
        Ok(())
    }

    fn receive(&mut self, timeout: Duration) -> Result<Option<Vec<u8>>, Error> {
        on_timeout(self.next_message(timeout), None)
    }

    fn close(&mut self) -> LastWords {
        if self.headers.contains_key(SESSION) {
            // A courtesy, which the server is free to refuse.
            let _ = self.exchange(Method::DELETE, &[], (), GRACE);
            self.headers.remove(SESSION);
        }
        LastWords::default()
    }
}

fn limited(body: Body) -> ureq::BodyWithConfig<'static> {
    body.into_with_config().limit(MAX_MESSAGE_BYTES as u64)
}

/// Reports the HTTP library's limits as the stdio transport reports its own.
fn on_timeout<T>(result: Result<T, Error>, instead: T) -> Result<T, Error> {
    match result {
        Err(Error::Connection(ureq::Error::Timeout(_))) => Ok(instead),
        Err(Error::Connection(ureq::Error::BodyExceedsLimit(_))) => Err(Error::message_too_long()),
        other => other,
    }
}
