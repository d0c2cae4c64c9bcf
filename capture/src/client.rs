//! A JSON-RPC client that is bounded in time, count and memory, and keeps a recording.

use std::collections::{HashSet, VecDeque};
use std::thread;
use std::time::{Duration, Instant};

use mcplumb_schema::{Revision, code, meta, method, purpose};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::recording::{Mark, Transcript};
use crate::transport::{Delivery, Received, Transport};
use crate::{Endpoint, Error, Refusal};

const MAX_LINES_PER_ANSWER: usize = 10_000;
const MAX_RECORDING_BYTES: usize = 256 << 20;
const FIRST_BACKOFF: Duration = Duration::from_millis(250);
const MAX_BACKOFFS: u32 = 6;
/// How often to send a request again after its stream broke off or its session ended.
const MAX_REISSUES: u32 = 2;

#[derive(Debug, Clone, Copy)]
pub struct Limits {
    /// For each answer.
    pub timeout: Duration,
    pub max_requests: usize,
    /// For the whole conversation.
    pub max_time: Duration,
}

#[derive(Debug)]
pub struct Reply {
    pub outcome: Result<Value, Refusal>,
    /// Its line in the recording, from 1.
    pub line: usize,
    /// How long after the latest request it came.
    pub latency: Duration,
}

/// A request without its id, which differs for each attempt.
#[derive(Clone)]
pub(crate) struct Request {
    pub method: String,
    pub params: Value,
    pub delivery: Delivery,
}

pub struct Client {
    pub(crate) endpoint: Endpoint,
    pub(crate) limits: Limits,
    /// The revision that requests are sent in.
    pub(crate) revision: Option<Revision>,
    /// Whether the server may send requests. It may until it is known to be stateless.
    pub(crate) takes_requests: bool,
    /// Whether to declare sampling, elicitation and roots.
    pub(crate) declares_capabilities: bool,
    /// The methods of the notifications that have come, until someone removes them.
    pub(crate) notified: HashSet<String>,
    /// What happened that is legal but worth telling the user, as sentences.
    pub(crate) notes: Vec<String>,
    pub(crate) transcript: Transcript,
    pub(crate) transport: Transport,
    /// The members of a batch that have not been handled yet, each with its line.
    inbox: VecDeque<(Value, usize)>,
    requests: usize,
    started: Instant,
    requested: Instant,
}

impl Client {
    /// Starts the server, if it is a command. [`Client::connect`] comes next.
    pub fn new(endpoint: Endpoint, limits: Limits) -> Result<Self, Error> {
        let mut transcript = Transcript::new();
        Ok(Self {
            transport: Transport::open(&endpoint, &mut transcript)?,
            endpoint,
            limits,
            revision: None,
            takes_requests: true,
            declares_capabilities: false,
            notified: HashSet::new(),
            notes: Vec::new(),
            transcript,
            inbox: VecDeque::new(),
            requests: 0,
            started: Instant::now(),
            requested: Instant::now(),
        })
    }

    /// Sends a request and waits for its answer.
    pub fn call(&mut self, method: &str, params: &Value) -> Result<Reply, Error> {
        self.perform(&self.prepare(method, params.clone(), Mark::default()))
    }

    /// Sends a request without waiting, and returns its id for [`Client::poll`].
    pub fn request(&mut self, method: &str, params: &Value) -> Result<usize, Error> {
        self.issue(&self.prepare(method, params.clone(), Mark::default()))
    }

    /// Waits up to `timeout` for the answer to request `id`.
    pub fn poll(&mut self, id: usize, timeout: Duration) -> Result<Option<Reply>, Error> {
        Ok(self.await_any(&[id], timeout)?.map(|(_, reply)| reply))
    }

    /// Tells a stdio server that request `id` is no longer awaited.
    pub fn cancel(&mut self, id: usize) -> Result<(), Error> {
        self.notify(method::CANCELLED, &json!({"requestId": id}), Mark::default())
    }

    /// Builds a request in the current revision. The caller may still change it.
    pub(crate) fn prepare(&self, method: &str, mut params: Value, mark: Mark) -> Request {
        if let Some(revision) = self.revision.filter(|it| !it.profile().has_handshake) {
            params["_meta"][meta::PROTOCOL_VERSION] = revision.name().into();
            params["_meta"][meta::CLIENT_INFO] = identity();
            params["_meta"][meta::CLIENT_CAPABILITIES] = self.capabilities(revision);
        }
        Request { method: method.to_owned(), params, delivery: self.delivery(mark) }
    }

    pub(crate) fn delivery(&self, mark: Mark) -> Delivery {
        let (revision, timeout) = (self.revision, self.limits.timeout);
        Delivery { revision, timeout, mark, headers: Vec::new() }
    }

    pub(crate) fn capabilities(&self, revision: Revision) -> Value {
        let methods = [method::CREATE_MESSAGE, method::ELICIT, method::LIST_ROOTS];
        let methods = methods.into_iter().filter(|_| self.declares_capabilities);
        let paths = methods.filter_map(|it| revision.profile().capability_for(it, |_, _| false));
        paths.filter_map(|path| path.split('.').next()).map(|name| (name, json!({}))).collect()
    }

    /// Sends a request until it is answered, and recovers from what a legal server may do.
    pub(crate) fn perform(&mut self, request: &Request) -> Result<Reply, Error> {
        // The server may have run a tool whose answer was lost, and running it twice could do harm.
        let is_repeatable = request.method != method::CALL_TOOL;
        for _ in 0..MAX_REISSUES {
            match self.attempt(request) {
                Err(Error::Interrupted(_) | Error::UnfinishedEvent) if is_repeatable => {}
                Err(Error::SessionEnded) => self.renew_session()?,
                other => return other,
            }
        }
        self.attempt(request)
    }

    /// Sends a request and waits for its answer, backing off while the server limits the rate.
    pub(crate) fn attempt(&mut self, request: &Request) -> Result<Reply, Error> {
        let (method, timeout) = (&request.method, request.delivery.timeout);
        self.with_backoff(|client| {
            let id = client.issue(request)?;
            let reply = client.poll(id, timeout.saturating_sub(client.requested.elapsed()));
            let reply =
                reply.and_then(|reply| reply.ok_or_else(|| client.timed_out(method, timeout)));
            client.transport.finish_request(&mut client.transcript);
            match reply? {
                Reply { outcome: Err(refusal), line, .. } if refusal.is_rate_limit() => {
                    client.transcript.set_purpose(line, purpose::RETRIED);
                    Err(Error::Refused { method: method.clone(), refusal })
                }
                reply => Ok(reply),
            }
        })
    }

    pub(crate) fn timed_out(&self, method: &str, timeout: Duration) -> Error {
        self.transport
            .explain_silence()
            .unwrap_or(Error::Timeout { method: method.into(), timeout })
    }

    /// Sends a request without waiting, and returns its id.
    pub(crate) fn issue(&mut self, request: &Request) -> Result<usize, Error> {
        let id = self.next_id()?;
        self.transport.send(&request.with_id(id), &request.delivery, &mut self.transcript)?;
        Ok(id)
    }

    /// Counts a request against the limits, and returns its id.
    pub(crate) fn next_id(&mut self) -> Result<usize, Error> {
        if self.requests >= self.limits.max_requests {
            return Err(Error::OutOfRequests(self.limits.max_requests));
        }
        if self.started.elapsed() >= self.limits.max_time {
            return Err(Error::OutOfTime(self.limits.max_time));
        }
        self.requests += 1;
        self.requested = Instant::now();
        Ok(self.requests)
    }

    /// Waits up to `timeout` for the answer to one of `ids`, and serves the server meanwhile.
    pub(crate) fn await_any(
        &mut self,
        ids: &[usize],
        timeout: Duration,
    ) -> Result<Option<(usize, Reply)>, Error> {
        let started = Instant::now();
        for _ in 0..MAX_LINES_PER_ANSWER {
            let Some((mut message, line)) = self.inbox.pop_front() else {
                let left = timeout.saturating_sub(started.elapsed());
                let received = self.transport.receive(left, &mut self.transcript)?;
                let Some(Received { bytes, line }) = received else { return Ok(None) };
                if self.transcript.bytes() > MAX_RECORDING_BYTES {
                    let limit = MAX_RECORDING_BYTES >> 20;
                    return Err(Error::Flood(format!("over {limit} MiB in all")));
                }
                self.inbox.extend(decode(&bytes, ids)?.into_iter().map(|message| (message, line)));
                continue;
            };
            if let Some(method) = message["method"].as_str() {
                self.notified.insert(method.to_owned());
                self.answer_server(&message)?;
                continue;
            }
            // An error without an id is an answer only if no other message can have caused it.
            let is_anonymous = message["id"].is_null() && message["error"].is_object();
            let is_only_request = self.transport.is_http() || self.requests == 1;
            let answers =
                |id: &&usize| is_id(&message["id"], **id) || (is_anonymous && is_only_request);
            if let Some(&id) = ids.iter().find(answers) {
                let outcome = match &message["error"] {
                    Value::Null => Ok(message["result"].take()),
                    error => Err(error.into()),
                };
                return Ok(Some((id, Reply { outcome, line, latency: self.requested.elapsed() })));
            }
        }
        Err(Error::Flood(format!("{MAX_LINES_PER_ANSWER} lines came, and none was the answer")))
    }

    pub(crate) fn notify(&mut self, method: &str, params: &Value, mark: Mark) -> Result<(), Error> {
        let notification = json!({"jsonrpc": "2.0", "method": method, "params": params});
        self.with_backoff(|client| client.post(&notification, mark))
    }

    /// Sends a notification or a response. Over HTTP, the server may refuse either.
    fn post(&mut self, message: &Value, mark: Mark) -> Result<(), Error> {
        match self.transport.send(message, &self.delivery(mark), &mut self.transcript) {
            Err(Error::Status {
                status: status @ (400 | 402 | 404..=428 | 430..),
                retry_after: None,
                ..
            }) => {
                if !mark.invalid {
                    let what = message["method"]
                        .as_str()
                        .map_or("a response".into(), |it| format!("`{it}`"));
                    self.note(format!("The server refused {what} with HTTP status {status}."));
                }
                Ok(())
            }
            // The next request starts a new session.
            Err(Error::SessionEnded) => Ok(()),
            other => other,
        }
    }

    pub(crate) fn note(&mut self, note: String) {
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }

    fn with_backoff<T>(
        &mut self,
        attempt: impl Fn(&mut Self) -> Result<T, Error>,
    ) -> Result<T, Error> {
        for retries in 0..=MAX_BACKOFFS {
            let asked_for = match attempt(self) {
                Err(Error::Status { status: 429, retry_after, .. }) => retry_after,
                Err(Error::Status { status: 503, retry_after: Some(pause), .. }) => Some(pause),
                Err(Error::Refused { refusal, .. }) => refusal.retry_after(),
                other => return other,
            };
            let pause = asked_for.unwrap_or_default().max(FIRST_BACKOFF * (1 << retries));
            let left = self.limits.max_time.saturating_sub(self.started.elapsed());
            if retries == MAX_BACKOFFS || pause > left {
                break;
            }
            thread::sleep(pause);
        }
        Err(Error::RateLimited)
    }

    fn answer_server(&mut self, message: &Value) -> Result<(), Error> {
        let id = &message["id"];
        if !(self.takes_requests && (id.is_string() || id.is_number())) {
            return Ok(());
        }
        let (member, value) = match self.serve(message["method"].as_str().unwrap_or_default()) {
            Ok(result) => ("result", result),
            Err((code, message)) => ("error", json!({"code": code, "message": message})),
        };
        self.post(&json!({"jsonrpc": "2.0", "id": id, member: value}), Mark::default())
    }

    /// Answers a server's request. This client has no roots, and declines to sample or elicit.
    pub(crate) fn serve(&self, method: &str) -> Result<Value, (i64, &'static str)> {
        match (method, self.declares_capabilities) {
            (method::PING, _) => Ok(json!({})),
            (method::LIST_ROOTS, true) => Ok(json!({"roots": []})),
            (method::ELICIT, true) => Ok(json!({"action": "decline"})),
            (method::CREATE_MESSAGE, true) => Err((-1, "The request was declined")),
            _ => Err((code::METHOD_NOT_FOUND, "Method not found")),
        }
    }
}

impl Request {
    pub fn with_id(&self, id: usize) -> Value {
        json!({"jsonrpc": "2.0", "id": id, "method": self.method, "params": self.params})
    }
}

pub(crate) fn identity() -> Value {
    json!({"name": "mcplumb", "version": env!("CARGO_PKG_VERSION")})
}

/// Returns the messages in `bytes`. Anything else is left to the linter, unless it is awaited.
fn decode(bytes: &[u8], awaited: &[usize]) -> Result<Vec<Value>, Error> {
    #[derive(Deserialize)]
    struct Envelope {
        id: Value,
    }
    let text = String::from_utf8_lossy(bytes);
    let text = text.trim_start_matches('\u{feff}');
    match serde_json::from_str::<Value>(text) {
        Ok(Value::Array(batch)) => Ok(batch.into_iter().filter(Value::is_object).collect()),
        Ok(message) => Ok(Some(message).into_iter().filter(Value::is_object).collect()),
        // Skipping a field is more lenient than decoding it: lone surrogates, deep nesting.
        Err(error) => match serde_json::from_str(text) {
            Ok(Envelope { id }) if awaited.iter().any(|it| is_id(&id, *it)) => {
                Err(Error::Undecodable(error))
            }
            _ => Ok(Vec::new()),
        },
    }
}

/// An id that comes back with another type still counts, so that the linter gets to report it.
fn is_id(found: &Value, id: usize) -> bool {
    found.as_f64() == Some(id as f64) || found.as_str().is_some_and(|text| text.parse() == Ok(id))
}
