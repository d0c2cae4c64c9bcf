//! The Streamable HTTP transport, with the sessions and resumption of revisions before 2026-07-28.

use std::collections::VecDeque;
use std::time::{Duration, Instant, SystemTime};

use http_body_util::BodyExt;
use hyper::body::Incoming;
use hyper::header::{self, HeaderMap, HeaderValue};
use hyper::{Method, StatusCode};
use mcplumb_schema::{Revision, Side, code, method};
use serde_json::Value;
use tokio::runtime::Runtime;
use tokio::task::JoinHandle;
use tokio::time;

use super::delivery::{Delivery, Received};
use super::routing::add_routing_headers;
use crate::http::header::{EVENT_STREAM, LAST_EVENT_ID, PROTOCOL_VERSION, SESSION_ID};
use crate::http::{ResponseReader, SessionIds, Upstream, describe, request_head, runtime};
use crate::process::GRACE;
use crate::recording::{Content, Entry, Mark, Transcript};
use crate::{Error, Header, Refusal};

const USER_AGENT: &str = concat!("mcplumb/", env!("CARGO_PKG_VERSION"));
const DEFAULT_RETRY: Duration = Duration::from_millis(500);
/// How long to keep reading a stream that has no more to say, in case it says more.
const LINGER: Duration = Duration::from_millis(100);
/// How many entries to record from such a stream.
const MAX_TRAILING_ENTRIES: usize = 100;

pub(crate) struct Http {
    upstream: Upstream,
    user_headers: HeaderMap,
    ids: SessionIds,
    exchanges: u64,
    revision: Option<Revision>,
    pub session_id: Option<HeaderValue>,
    /// The response to the latest request, or `None` if its head did not come in time.
    pending: Option<Response>,
    /// It drops to zero once the server has left a stream open, so that only one request waits.
    linger: Duration,
    runtime: Runtime,
}

/// A request whose response has not begun.
struct Sent {
    exchange: u64,
    expects_answer: bool,
    response: JoinHandle<Result<hyper::Response<Incoming>, hyper_util::client::legacy::Error>>,
}

/// A response whose body is read as it is needed.
struct Response {
    status: StatusCode,
    headers: HeaderMap,
    /// `None` once it has ended.
    body: Option<Incoming>,
    /// Why the body ended early.
    failure: Option<String>,
    reader: ResponseReader,
    messages: VecDeque<Received>,
}

/// What a request without a body was answered with.
pub(crate) struct Visit {
    pub status: StatusCode,
    pub is_legacy_sse: bool,
}

impl Http {
    pub fn new(url: &str, headers: &[Header], transcript: &mut Transcript) -> Result<Self, Error> {
        let upstream = Upstream::new(url)?;
        transcript.secrets = upstream.secrets();
        let mut user_headers = HeaderMap::new();
        for Header { name, value } in headers.iter().filter(|header| !header.is_reserved()) {
            transcript.secrets.add(value.as_bytes());
            user_headers.append(name, value.clone());
        }
        user_headers.entry(header::USER_AGENT).or_insert(HeaderValue::from_static(USER_AGENT));
        Ok(Self {
            upstream,
            user_headers,
            ids: SessionIds::default(),
            exchanges: 0,
            revision: None,
            session_id: None,
            pending: None,
            linger: LINGER,
            runtime: runtime()?,
        })
    }

    pub fn send(
        &mut self,
        message: &Value,
        delivery: &Delivery,
        transcript: &mut Transcript,
    ) -> Result<(), Error> {
        self.revision = delivery.revision;
        let started = Instant::now();
        let response = self.exchange(Method::POST, Some(message), delivery, transcript)?;
        let id = message.get("method").and(message.get("id"));
        let Some(mut response) = response else {
            let method = message["method"].as_str().unwrap_or("a response").to_owned();
            return id.map(drop).ok_or(Error::Timeout { method, timeout: delivery.timeout });
        };
        if !response.status.is_success() {
            let timeout = delivery.timeout.saturating_sub(started.elapsed());
            self.drain(&mut response, timeout, transcript);
            self.check_refusal(&response, id)?;
        } else if message["method"] == method::INITIALIZE {
            self.session_id = response.headers.get(SESSION_ID).cloned();
        }
        match id {
            Some(_) => self.pending = Some(response),
            // Answering the server's own request must not drop the stream that brought it.
            None => self.drain(&mut response, LINGER, transcript),
        }
        Ok(())
    }

    pub fn receive(
        &mut self,
        timeout: Duration,
        transcript: &mut Transcript,
    ) -> Result<Option<Received>, Error> {
        let Some(mut response) = self.pending.take() else { return Ok(None) };
        let received = self.next_message(&mut response, timeout, transcript);
        self.pending = Some(response);
        received
    }

    /// Records what else the latest response holds, such as a second answer, and closes it.
    pub fn finish_request(&mut self, transcript: &mut Transcript) {
        let Some(mut response) = self.pending.take() else { return };
        self.drain(&mut response, self.linger, transcript);
        if response.body.is_some() {
            self.linger = Duration::ZERO;
        }
    }

    pub fn explain_silence(&self) -> Option<Error> {
        let is_inside_event = self.pending.as_ref()?.reader.is_inside_event();
        is_inside_event.then_some(Error::UnfinishedEvent)
    }

    /// Sends requests at the same time, and returns whether each got a response in time.
    pub fn send_together(
        &mut self,
        messages: &[Value],
        delivery: &Delivery,
        transcript: &mut Transcript,
    ) -> Result<bool, Error> {
        let begin = |message| self.begin(Method::POST, Some(message), delivery, transcript);
        let mut is_answered = true;
        for sent in messages.iter().map(begin).collect::<Vec<_>>() {
            let Some(mut response) = self.await_head(sent, delivery.timeout, transcript)? else {
                return Ok(false);
            };
            if response.status.is_success() {
                is_answered &=
                    self.next_message(&mut response, delivery.timeout, transcript)?.is_some();
            }
            self.drain(&mut response, LINGER, transcript);
        }
        Ok(is_answered)
    }

    /// The value of `Origin` for a page that the server itself would serve.
    pub fn own_origin(&self) -> Option<HeaderValue> {
        self.upstream.origin.parse().ok()
    }

    /// Sends a request without a body, and reads the response for a moment.
    pub fn visit(
        &mut self,
        method: Method,
        delivery: &Delivery,
        transcript: &mut Transcript,
    ) -> Result<Option<Visit>, Error> {
        let response = self.exchange(method, None, delivery, transcript)?;
        Ok(response.map(|mut response| {
            self.drain(&mut response, LINGER, transcript);
            Visit { status: response.status, is_legacy_sse: response.reader.saw_endpoint_event }
        }))
    }

    pub fn close(&mut self, transcript: &mut Transcript) {
        self.finish_request(transcript);
        if self.session_id.is_some() {
            // This is a courtesy, which the server is free to refuse.
            let _ = self.visit(Method::DELETE, &self.delivery(GRACE), transcript);
            self.session_id = None;
        }
    }

    fn delivery(&self, timeout: Duration) -> Delivery {
        Delivery { revision: self.revision, timeout, mark: Mark::default(), headers: Vec::new() }
    }

    fn headers(&self, message: Option<&Value>, delivery: &Delivery) -> HeaderMap {
        let mut headers = HeaderMap::new();
        let accept = message.map_or(EVENT_STREAM, |_| "application/json, text/event-stream");
        headers.insert(header::ACCEPT, HeaderValue::from_static(accept));
        if message.is_some() {
            headers.insert(header::CONTENT_TYPE, HeaderValue::from_static("application/json"));
        }
        headers.extend(self.session_id.clone().map(|id| (SESSION_ID, id)));
        if let Some(revision) = delivery.revision {
            headers.insert(PROTOCOL_VERSION, revision.name().parse().expect("it is ASCII"));
            let profile = &revision.profile().http;
            if let Some(message) = message.filter(|_| profile.has_routing_headers) {
                add_routing_headers(&mut headers, message, profile);
            }
        }
        for (name, value) in &delivery.headers {
            headers.remove(name);
            headers.extend(value.clone().map(|value| (name.clone(), value)));
        }
        headers
    }

    /// Sends a request, and returns `None` if the head of its response does not come in time.
    fn exchange(
        &mut self,
        method: Method,
        message: Option<&Value>,
        delivery: &Delivery,
        transcript: &mut Transcript,
    ) -> Result<Option<Response>, Error> {
        let sent = self.begin(method, message, delivery, transcript);
        self.await_head(sent, delivery.timeout, transcript)
    }

    fn begin(
        &mut self,
        method: Method,
        message: Option<&Value>,
        delivery: &Delivery,
        transcript: &mut Transcript,
    ) -> Sent {
        self.exchanges += 1;
        let own_headers = self.headers(message, delivery);
        let body = message.map(Value::to_string).unwrap_or_default();
        let head = request_head(&method, &self.upstream.origin, &own_headers, &mut self.ids);
        let line = message.map(|_| Content::Line(body.clone().into_bytes().into()));
        for content in [Some(Content::Http(head)), line].into_iter().flatten() {
            let entry = Entry::new(Side::Client, content).in_exchange(self.exchanges);
            transcript.push(entry.marked(delivery.mark));
        }

        let mut headers = self.user_headers.clone();
        headers.extend(own_headers);
        Sent {
            exchange: self.exchanges,
            expects_answer: message.is_some_and(|it| it.get("method").and(it.get("id")).is_some()),
            response: self.runtime.spawn(self.upstream.send(method, headers, body.into())),
        }
    }

    fn await_head(
        &mut self,
        sent: Sent,
        timeout: Duration,
        transcript: &mut Transcript,
    ) -> Result<Option<Response>, Error> {
        let Sent { exchange, expects_answer, mut response } = sent;
        let head = self.runtime.block_on(async { time::timeout(timeout, &mut response).await });
        response.abort();
        let (head, body) = match head.map(|joined| joined.expect("sending does not panic")) {
            Ok(Ok(response)) => response.into_parts(),
            Ok(Err(error)) if error.is_connect() => {
                return Err(Error::Connection(describe(&error)));
            }
            Ok(Err(error)) => return Err(Error::Interrupted(describe(&error))),
            Err(_) => return Ok(None),
        };
        if let Some(id) = head.headers.get(SESSION_ID) {
            transcript.secrets.add(id.as_bytes());
        }
        Ok(Some(Response {
            reader: ResponseReader::new(exchange, &head, expects_answer, &mut self.ids),
            status: head.status,
            headers: head.headers,
            body: Some(body),
            failure: None,
            messages: VecDeque::new(),
        }))
    }

    /// Fails unless the body of an HTTP error is the answer to request `id`.
    fn check_refusal(&self, response: &Response, id: Option<&Value>) -> Result<(), Error> {
        let last = response.messages.back();
        let answer = last.and_then(|last| serde_json::from_slice::<Value>(&last.bytes).ok());
        let answer = answer.unwrap_or_default();
        let refusal = response.reader.error.as_ref().or(answer.get("error")).map(Refusal::from);
        let is_unknown_method =
            refusal.as_ref().is_some_and(|it| it.code == code::METHOD_NOT_FOUND);
        let status = response.status.as_u16();
        if status == 404 && self.session_id.is_some() && !is_unknown_method {
            return Err(Error::SessionEnded);
        }
        let retry_after = retry_after(&response.headers);
        if id == Some(&answer["id"]) && !(status == 503 && retry_after.is_some()) {
            return Ok(());
        }
        Err(Error::Status { status, refusal, retry_after })
    }

    fn next_message(
        &mut self,
        response: &mut Response,
        timeout: Duration,
        transcript: &mut Transcript,
    ) -> Result<Option<Received>, Error> {
        let started = Instant::now();
        let left = || timeout.saturating_sub(started.elapsed());
        let (mut last_id, mut pause) = (None, DEFAULT_RETRY);
        loop {
            if let Some(message) = response.messages.pop_front() {
                return Ok(Some(message));
            } else if response.reader.saw_endpoint_event {
                return Err(Error::LegacySse);
            } else if response.reader.overflowed {
                return Err(Error::message_too_long());
            } else if response.body.is_some() {
                if !self.read_chunk(response, left(), transcript) || left().is_zero() {
                    return Ok(response.messages.pop_front());
                }
                continue;
            }
            // A server may hang up once it has given an event id, and expect to be polled.
            let (id, retry) = response.reader.resumption();
            last_id = id.and_then(|id| HeaderValue::from_str(id).ok()).or(last_id);
            pause = retry.unwrap_or(pause);
            // A server may agree on 2024-11-05 although it uses this transport.
            let http = self.revision.map(|revision| &revision.profile().http);
            let can_resume =
                http.is_none_or(|http| http.has_resumable_streams || !http.is_streamable);
            if last_id.is_none() || !can_resume {
                return Err(response.why_no_answer());
            } else if pause >= left() {
                return Ok(None);
            }
            self.runtime.block_on(async { time::sleep(pause).await });
            let mut delivery = self.delivery(left());
            delivery.headers.push((LAST_EVENT_ID, last_id.clone()));
            match self.exchange(Method::GET, None, &delivery, transcript)? {
                Some(resumed) if resumed.status.is_success() => *response = resumed,
                Some(mut refused) => {
                    self.drain(&mut refused, LINGER, transcript);
                    return Err(response.why_no_answer());
                }
                None => return Ok(None),
            }
        }
    }

    /// Records the next part of the body. Returns false if `timeout` passes first.
    fn read_chunk(
        &self,
        response: &mut Response,
        timeout: Duration,
        transcript: &mut Transcript,
    ) -> bool {
        let Some(body) = &mut response.body else { return false };
        let Ok(frame) = self.runtime.block_on(async { time::timeout(timeout, body.frame()).await })
        else {
            return false;
        };
        let entries = match frame {
            Some(Ok(frame)) => response.reader.feed(&frame.into_data().unwrap_or_default()),
            end => {
                response.body = None;
                response.failure = end.and_then(Result::err).map(|error| describe(&error));
                response.reader.finish(response.failure.is_none())
            }
        };
        response.record(entries, transcript);
        true
    }

    /// Records the rest of the body, as far as it comes within `timeout`.
    fn drain(&self, response: &mut Response, timeout: Duration, transcript: &mut Transcript) {
        let (started, last_line) = (Instant::now(), transcript.lines() + MAX_TRAILING_ENTRIES);
        while self.read_chunk(response, timeout.saturating_sub(started.elapsed()), transcript)
            && started.elapsed() <= timeout.max(LINGER)
            && transcript.lines() < last_line
        {}
        let entries = response.reader.finish(false);
        response.record(entries, transcript);
    }
}

impl Response {
    fn record(&mut self, entries: Vec<Entry<'static>>, transcript: &mut Transcript) {
        for entry in entries {
            if let Content::Line(bytes) = &entry.content {
                let line = transcript.lines() + 1;
                self.messages.push_back(Received { bytes: bytes.to_vec(), line });
            }
            transcript.push(entry);
        }
    }

    fn why_no_answer(&self) -> Error {
        match &self.failure {
            Some(cause) => Error::Interrupted(cause.clone()),
            None if self.reader.is_inside_event() => Error::UnfinishedEvent,
            None if self.reader.is_stream() => Error::Interrupted("its event stream ended".into()),
            None => Error::NoAnswer { status: self.status.as_u16() },
        }
    }
}

/// Reads `Retry-After`, which is a number of seconds or a date.
fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let date = |name| httpdate::parse_http_date(headers.get(name)?.to_str().ok()?).ok();
    let seconds = headers.get(header::RETRY_AFTER)?.to_str().ok()?.parse().ok();
    seconds.map(Duration::from_secs).or_else(|| {
        // The server's own clock is the one that the date refers to.
        let now = date(header::DATE).unwrap_or_else(SystemTime::now);
        Some(date(header::RETRY_AFTER)?.duration_since(now).unwrap_or_default())
    })
}
