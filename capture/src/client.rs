//! A JSON-RPC client that is bounded in time, count and memory, and keeps a recording.

use std::collections::HashSet;
use std::time::{Duration, Instant};
use std::{fmt, thread};

use mcplumb_schema::{Revision, Side};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::recording::Session;
use crate::transport::Transport;
use crate::{Endpoint, Error, handshake};

const MAX_LINES_PER_ANSWER: usize = 10_000;
const MAX_RECORDING_BYTES: usize = 256 << 20;
const FIRST_BACKOFF: Duration = Duration::from_millis(250);
const MAX_RETRIES: u32 = 6;

#[derive(Debug, Clone, Copy)]
pub struct Limits {
    /// For each answer.
    pub timeout: Duration,
    pub max_requests: usize,
    /// For the whole conversation.
    pub max_time: Duration,
}

/// A JSON-RPC error.
#[derive(Debug, Clone)]
pub struct Refusal {
    pub code: i64,
    pub message: String,
    pub data: Box<Value>,
}

impl Refusal {
    pub const METHOD_NOT_FOUND: i64 = -32601;
    pub const INVALID_PARAMS: i64 = -32602;
    pub const UNSUPPORTED_PROTOCOL_VERSION: i64 = -32022;

    /// The protocol asks servers to limit rates but gives that no code, so the wording must tell.
    fn is_rate_limit(&self) -> bool {
        // These two tend to quote the request, which may be about anything.
        if matches!(self.code, Self::INVALID_PARAMS | Self::METHOD_NOT_FOUND) {
            return false;
        }
        let words = self.message.to_lowercase().replace(['-', '_', ' '], "");
        let phrases = ["ratelimit", "toomanyrequests", "throttl"];
        self.code.unsigned_abs() == 429 || phrases.iter().any(|phrase| words.contains(phrase))
    }

    fn retry_after(&self) -> Option<Duration> {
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

#[derive(Debug)]
pub struct Reply {
    pub outcome: Result<Value, Refusal>,
    /// Its line in the recording, from 1.
    pub line: usize,
    /// How long after the latest request it came.
    pub latency: Duration,
}

pub struct Client {
    pub(crate) endpoint: Endpoint,
    pub(crate) limits: Limits,
    /// The revision that requests are sent in.
    pub(crate) revision: Option<Revision>,
    /// Whether a result came for a request that was no longer awaited.
    pub(crate) saw_late_result: bool,
    /// Whether to declare sampling, elicitation and roots.
    pub(crate) declares_capabilities: bool,
    /// The methods of the notifications that have come, until someone removes them.
    pub(crate) notified: HashSet<String>,
    pub(crate) requests: usize,
    /// The recording's line that holds the latest request.
    pub(crate) request_line: usize,
    pub(crate) recording: String,
    pub(crate) lines: usize,
    transport: Box<dyn Transport>,
    session: Session,
    started: Instant,
    requested: Instant,
}

impl Client {
    /// Starts the server, if it is a command. [`Client::connect`] comes next.
    pub fn new(endpoint: Endpoint, limits: Limits) -> Result<Self, Error> {
        Ok(Self {
            transport: endpoint.open()?,
            endpoint,
            limits,
            revision: None,
            saw_late_result: false,
            declares_capabilities: false,
            notified: HashSet::new(),
            requests: 0,
            request_line: 0,
            session: Session::new(),
            recording: String::new(),
            lines: 0,
            started: Instant::now(),
            requested: Instant::now(),
        })
    }

    /// Sends a request and waits for its answer, backing off while the server limits the rate.
    pub fn call(&mut self, method: &str, params: &Value) -> Result<Reply, Error> {
        self.call_within(self.limits.timeout, method, params)
    }

    pub(crate) fn call_within(
        &mut self,
        timeout: Duration,
        method: &str,
        params: &Value,
    ) -> Result<Reply, Error> {
        self.with_backoff(|client| {
            let id = client.request(method, params)?;
            let reply = client.poll(id, timeout.saturating_sub(client.requested.elapsed()))?;
            match reply.ok_or_else(|| Error::Timeout { method: method.to_owned(), timeout })? {
                Reply { outcome: Err(refusal), .. } if refusal.is_rate_limit() => {
                    Err(Error::Refused { method: method.to_owned(), refusal })
                }
                reply => Ok(reply),
            }
        })
    }

    /// Sends a request without waiting, and returns its id for [`Client::poll`].
    pub fn request(&mut self, method: &str, params: &Value) -> Result<usize, Error> {
        if self.requests >= self.limits.max_requests {
            return Err(Error::OutOfRequests(self.limits.max_requests));
        }
        if self.started.elapsed() >= self.limits.max_time {
            return Err(Error::OutOfTime(self.limits.max_time));
        }
        self.requests += 1;
        let (id, mut params) = (self.requests, params.clone());
        if let Some(meta) = self.request_meta() {
            params["_meta"] = meta;
        }
        (self.requested, self.request_line) = (Instant::now(), self.lines + 1);
        self.send(&json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params}))?;
        Ok(id)
    }

    /// Waits up to `timeout` for the answer to request `id`.
    pub fn poll(&mut self, id: usize, timeout: Duration) -> Result<Option<Reply>, Error> {
        let started = Instant::now();
        for _ in 0..MAX_LINES_PER_ANSWER {
            let left = timeout.saturating_sub(started.elapsed());
            let Some(line) = self.transport.receive(left)? else { return Ok(None) };
            let latency = self.requested.elapsed();
            self.write_down(Side::Server, &line);
            if self.recording.len() > MAX_RECORDING_BYTES {
                return Err(Error::Flood(format!("over {} MiB in all", MAX_RECORDING_BYTES >> 20)));
            }
            let Some(mut message) = decode(&line, id)? else { continue };
            if let Some(method) = message["method"].as_str() {
                self.notified.insert(method.to_owned());
                self.answer_server(&message)?;
            } else if is_id(&message["id"], id) {
                let outcome = match &message["error"] {
                    Value::Null => Ok(message["result"].take()),
                    error => Err(error.into()),
                };
                return Ok(Some(Reply { outcome, line: self.lines, latency }));
            } else {
                self.saw_late_result |= message["id"].is_u64() && message["result"].is_object();
            }
        }
        Err(Error::Flood(format!("{MAX_LINES_PER_ANSWER} lines came, and none was the answer")))
    }

    /// Tells a stdio server that request `id` is no longer awaited.
    pub fn cancel(&mut self, id: usize) -> Result<(), Error> {
        self.notify("notifications/cancelled", &json!({"requestId": id}))
    }

    pub(crate) fn notify(&mut self, method: &str, params: &Value) -> Result<(), Error> {
        let notification = json!({"jsonrpc": "2.0", "method": method, "params": params});
        self.with_backoff(|client| client.send(&notification))
    }

    /// Ends the conversation, and returns the end of the server's standard error.
    pub(crate) fn hang_up(&mut self) -> String {
        let last_words = self.transport.close();
        for line in &last_words.messages {
            self.write_down(Side::Server, line);
        }
        last_words.stderr
    }

    fn with_backoff<T>(
        &mut self,
        attempt: impl Fn(&mut Self) -> Result<T, Error>,
    ) -> Result<T, Error> {
        for retries in 0..=MAX_RETRIES {
            let asked_for = match attempt(self) {
                Err(Error::Status { status: 429, retry_after, .. }) => retry_after,
                Err(Error::Refused { refusal, .. }) => refusal.retry_after(),
                other => return other,
            };
            let pause = asked_for.unwrap_or_default().max(FIRST_BACKOFF * (1 << retries));
            let left = self.limits.max_time.saturating_sub(self.started.elapsed());
            if retries == MAX_RETRIES || pause > left {
                break;
            }
            thread::sleep(pause);
        }
        Err(Error::RateLimited)
    }

    /// Answers a server's request. This client has no roots, and declines to sample or elicit.
    fn answer_server(&mut self, message: &Value) -> Result<(), Error> {
        let id = &message["id"];
        let takes_requests = self.revision.is_none_or(handshake::is_stateful);
        if !(takes_requests && (id.is_string() || id.is_number())) {
            return Ok(());
        }
        let error = |code, message| ("error", json!({"code": code, "message": message}));
        let (member, value) = match (message["method"].as_str(), self.declares_capabilities) {
            (Some("ping"), _) => ("result", json!({})),
            (Some("roots/list"), true) => ("result", json!({"roots": []})),
            (Some("elicitation/create"), true) => ("result", json!({"action": "decline"})),
            (Some("sampling/createMessage"), true) => error(-1, "The request was declined"),
            _ => error(Refusal::METHOD_NOT_FOUND, "Method not found"),
        };
        self.send(&json!({"jsonrpc": "2.0", "id": id, member: value}))
    }

    fn send(&mut self, message: &Value) -> Result<(), Error> {
        self.write_down(Side::Client, message.to_string().as_bytes());
        self.transport.send(message, self.revision, self.limits.timeout)
    }

    fn write_down(&mut self, from: Side, line: &[u8]) {
        self.recording += &self.endpoint.conceal(self.session.entry(from, line));
        self.lines += 1;
    }
}

/// The object on `line`. Anything else is left to the linter, unless it is the awaited answer.
fn decode(line: &[u8], awaited: usize) -> Result<Option<Value>, Error> {
    #[derive(Deserialize)]
    struct Envelope {
        id: Value,
    }
    let line = String::from_utf8_lossy(line);
    let line = line.trim_start_matches('\u{feff}');
    match serde_json::from_str::<Value>(line) {
        Ok(message) => Ok(Some(message).filter(Value::is_object)),
        // Skipping a field is more lenient than decoding it: lone surrogates, deep nesting.
        Err(error) => match serde_json::from_str(line) {
            Ok(Envelope { id }) if is_id(&id, awaited) => Err(Error::Undecodable(error)),
            _ => Ok(None),
        },
    }
}

/// An id that comes back with another type still counts, so that the linter gets to report it.
fn is_id(found: &Value, id: usize) -> bool {
    found.as_f64() == Some(id as f64) || found.as_str().is_some_and(|text| text.parse() == Ok(id))
}
