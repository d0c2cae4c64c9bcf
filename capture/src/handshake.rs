//! Finds the revision that a server speaks: `server/discover` first, else `initialize`.

use std::time::{Duration, Instant};

use hyper::Method;
use mcplumb_schema::{Revision, code, meta, method, purpose};
use serde_json::{Value, json};

use crate::client::{Request, identity};
use crate::process::GRACE;
use crate::recording::Mark;
use crate::transport::Transport;
use crate::{Client, Error, Refusal};

/// How long a stdio server may be silent before it is asked whether it is there.
const DISCOVER_PATIENCE: Duration = Duration::from_secs(3);

/// What a server said about itself.
#[derive(Debug, Clone)]
pub struct Server {
    pub name: Option<String>,
    pub revision: Revision,
    /// The result of `initialize` or `server/discover`.
    pub(crate) result: Value,
}

impl Server {
    fn new(revision: Revision, result: Value) -> Self {
        let info = result.get("serverInfo").unwrap_or(&result["_meta"][meta::SERVER_INFO]);
        Self { name: info["name"].as_str().map(str::to_owned), revision, result }
    }

    pub fn declares(&self, capability: &str) -> bool {
        !matches!(self.result["capabilities"][capability], Value::Null | Value::Bool(false))
    }

    /// Whether to ask for completions. The first revision has them, but no capability for them.
    pub fn may_complete(&self) -> bool {
        let capability = self.revision.profile().capability_for(method::COMPLETE, |_, _| false);
        capability.is_none_or(|capability| self.declares(capability))
    }

    /// Whether a completion request may carry `context`.
    pub fn takes_context(&self) -> bool {
        self.revision.profile().has_completion_context
    }
}

enum Discovered {
    Stateless(Server),
    /// The revision to propose in `initialize`.
    Stateful(Revision),
}

impl Client {
    /// Opens the conversation in `preferred` if the server speaks it, or else in the latest
    /// revision that it does.
    pub fn connect(&mut self, preferred: Option<Revision>) -> Result<Server, Error> {
        let discovered = match preferred.filter(|revision| revision.profile().has_handshake) {
            Some(revision) => Ok(Discovered::Stateful(revision)),
            None => self.discover(Revision::LATEST),
        };
        self.settle(discovered)
    }

    /// Opens the conversation in `wanted`, or fails. In another revision, every message would look
    /// wrong to a linter that expects that one.
    pub(crate) fn connect_in(&mut self, wanted: Revision) -> Result<Server, Error> {
        let wanted = wanted.on_wire();
        let discovered = match wanted.profile().has_handshake {
            true => Ok(Discovered::Stateful(wanted)),
            false => self.discover(wanted).and_then(|discovered| match discovered {
                Discovered::Stateful(_) => Err(Error::OtherRevision(wanted)),
                stateless => Ok(stateless),
            }),
        };
        let server = self.settle(discovered)?;
        (server.revision == wanted).then_some(server).ok_or(Error::OtherRevision(wanted))
    }

    fn settle(&mut self, discovered: Result<Discovered, Error>) -> Result<Server, Error> {
        let server = discovered.and_then(|discovered| match discovered {
            Discovered::Stateless(server) => Ok(server),
            Discovered::Stateful(revision) => self.initialize(revision),
        });
        let server = server.map_err(|error| self.find_wrong_transport(&error).unwrap_or(error))?;
        self.takes_requests = server.revision.profile().has_handshake;
        Ok(server)
    }

    fn discover(&mut self, newest: Revision) -> Result<Discovered, Error> {
        self.revision = Some(newest);
        let request = self.prepare(method::DISCOVER, json!({}), Mark::default());
        let answer = match self.transport.is_http() {
            true => self.discover_over_http(&request)?,
            false => self.discover_over_stdio(&request)?,
        };
        let offered = match &answer {
            Some(Ok(result)) if result["supportedVersions"].is_array() => {
                &result["supportedVersions"]
            }
            Some(Err(refusal)) if code::STATELESS.contains(&refusal.code) => {
                &refusal.data["supported"]
            }
            _ => return Ok(Discovered::Stateful(last_stateful())),
        };
        let offered = offered.as_array().into_iter().flatten().filter_map(Value::as_str);
        let offered: Vec<_> = offered.map(str::to_owned).collect();
        let known = offered.iter().filter_map(|name| Revision::from_name(name));
        let known = known.filter(|revision| revision.is_built_in() || *revision == newest);
        match (known.filter(|revision| *revision <= newest).max(), answer) {
            (Some(revision), _) if revision.profile().has_handshake => {
                Ok(Discovered::Stateful(revision))
            }
            (Some(revision), Some(Ok(result))) => {
                self.revision = Some(revision);
                Ok(Discovered::Stateless(Server::new(revision, result)))
            }
            (common, Some(Err(refusal))) if common.is_some() || offered.is_empty() => {
                Err(Error::Refused { method: method::DISCOVER.into(), refusal })
            }
            _ => Err(Error::NoCommonRevision(offered)),
        }
    }

    /// Returns `None` for a response that holds no JSON-RPC answer.
    fn discover_over_http(&mut self, request: &Request) -> Result<Option<Answer>, Error> {
        let answer = match self.perform(request) {
            Ok(reply) => Some(reply.outcome),
            Err(error @ Error::Status { status: 300..=399 | 401, .. }) => return Err(error),
            Err(Error::Status { refusal, .. }) => refusal.map(Err),
            Err(Error::NoAnswer { .. } | Error::Interrupted(_) | Error::Timeout { .. }) => None,
            Err(error) => return Err(error),
        };
        Ok(answer)
    }

    /// Returns `None` if the server ignores the request or exits, as some older ones do.
    fn discover_over_stdio(&mut self, request: &Request) -> Result<Option<Answer>, Error> {
        match self.await_discovery(request) {
            Err(Error::Died(_)) => {
                // The old server must be gone first, because it may hold a port or a lock.
                self.transport.close(&mut self.transcript);
                self.transcript.start_session();
                self.transport = Transport::open(&self.endpoint, &mut self.transcript)?;
                self.note(
                    "The server exited on `server/discover`, so it was started again.".into(),
                );
                Ok(None)
            }
            answer => answer,
        }
    }

    fn await_discovery(&mut self, request: &Request) -> Result<Option<Answer>, Error> {
        let (started, timeout) = (Instant::now(), self.limits.timeout);
        let discover = self.issue(request)?;
        let mut reply = self.poll(discover, DISCOVER_PATIENCE.min(timeout))?;
        if reply.is_none() && timeout > DISCOVER_PATIENCE {
            // A server that is still starting answers both requests, and one that ignores unknown
            // methods answers only this. Unlike `initialize`, it commits the server to nothing.
            let ping =
                self.prepare(method::PING, json!({}), Mark::invalid(purpose::TRANSPORT_CHECK));
            let ping = self.issue(&ping)?;
            let first = self.await_any(&[discover, ping], timeout - DISCOVER_PATIENCE)?;
            let seconds = started.elapsed().as_secs_f64();
            reply = match first {
                Some((id, reply)) if id == discover => Some(reply),
                Some(_) => self.poll(discover, GRACE / 4)?,
                None => None,
            };
            if reply.is_some() {
                self.note(format!("The server took {seconds:.1} s to start."));
            }
        }
        if reply.is_none() {
            self.transport.explain_silence().map_or(Ok(()), Err)?;
            self.note("The server did not answer `server/discover`, which delays clients.".into());
        }
        Ok(reply.map(|reply| reply.outcome))
    }

    /// Builds an `initialize` request. Over HTTP, that starts a new session.
    pub(crate) fn prepare_initialize(&mut self, proposed: Revision, mark: Mark) -> Request {
        if let Transport::Http(http) = &mut self.transport {
            http.session_id = None;
            self.transcript.start_session();
        }
        self.revision = None;
        let params = json!({
            "protocolVersion": proposed.name(),
            "capabilities": self.capabilities(proposed),
            "clientInfo": identity(),
        });
        self.prepare(method::INITIALIZE, params, mark)
    }

    fn initialize(&mut self, proposed: Revision) -> Result<Server, Error> {
        let request = self.prepare_initialize(proposed, Mark::default());
        let result = (self.perform(&request)?.outcome)
            .map_err(|refusal| Error::Refused { method: request.method, refusal })?;
        // The linter reports a version that is missing or unknown; there is more to find meanwhile.
        let agreed = result["protocolVersion"].as_str().and_then(Revision::named);
        let revision = agreed.unwrap_or(proposed).min(last_stateful());
        self.revision = Some(revision);
        self.notify(method::INITIALIZED, &json!({}), Mark::default())?;
        Ok(Server::new(revision, result))
    }

    /// Starts a new session in place of one that the server has ended.
    pub(crate) fn renew_session(&mut self) -> Result<(), Error> {
        let revision = self.revision.ok_or(Error::SessionEnded)?;
        self.note("The server ended a session, so a new one was started.".into());
        self.initialize(revision).map(drop)
    }

    /// After a failed handshake, checks whether the server speaks a transport that is not MCP's.
    fn find_wrong_transport(&mut self, error: &Error) -> Option<Error> {
        let request =
            self.prepare(method::PING, json!({}), Mark::invalid(purpose::TRANSPORT_CHECK));
        let transcript = &mut self.transcript;
        match (&mut self.transport, error) {
            (
                Transport::Http(http),
                Error::Status { status: 400 | 404 | 405, .. } | Error::NoAnswer { .. },
            ) => {
                let visit = http.visit(Method::GET, &request.delivery, transcript).ok()??;
                visit.is_legacy_sse.then_some(Error::LegacySse)
            }
            (Transport::Stdio(stdio), Error::Timeout { timeout, .. }) => {
                stdio.send_framed(&request.with_id(0));
                let received = stdio.receive(GRACE.min(*timeout), transcript);
                received.err().filter(|error| matches!(error, Error::Framing))
            }
            _ => None,
        }
    }
}

type Answer = Result<Value, Refusal>;

/// The latest revision that opens with `initialize`.
fn last_stateful() -> Revision {
    let stateful = Revision::RELEASED.iter().filter(|revision| revision.profile().has_handshake);
    *stateful.max().expect("the first revisions have a handshake")
}
