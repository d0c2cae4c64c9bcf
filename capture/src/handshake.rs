//! Finds the revision that a server speaks: `server/discover` first, else `initialize`.

use std::time::Duration;

use mcplumb_schema::Revision;
use serde_json::{Value, json};

use crate::{Client, Endpoint, Error, Refusal};

const DISCOVER: &str = "server/discover";
const LAST_STATEFUL: Revision = Revision::V2025_11_25;
/// Some older stdio servers ignore a method that they do not know, and never answer.
const DISCOVER_PATIENCE: Duration = Duration::from_secs(3);

/// What a server said of itself.
#[derive(Debug, Clone)]
pub struct Server {
    pub name: Option<String>,
    pub revision: Revision,
    capabilities: Value,
}

impl Server {
    fn new(revision: Revision, result: &Value, info: &Value) -> Self {
        let name = info["name"].as_str().map(str::to_owned);
        Self { name, revision, capabilities: result["capabilities"].clone() }
    }

    pub fn declares(&self, capability: &str) -> bool {
        !matches!(self.capabilities[capability], Value::Null | Value::Bool(false))
    }

    /// Whether to ask for completions. The first revision has them, but no capability for them.
    pub fn may_complete(&self) -> bool {
        self.declares("completions") || self.revision == Revision::V2024_11_05
    }

    /// Whether a completion request may carry `context`.
    pub fn takes_context(&self) -> bool {
        self.revision >= Revision::V2025_06_18
    }
}

impl Client {
    /// Opens the conversation in `wanted`, or in the latest revision that the server speaks.
    pub fn connect(&mut self, wanted: Option<Revision>) -> Result<Server, Error> {
        let Some(wanted) = wanted.map(|wanted| wanted.min(Revision::LATEST)) else {
            return self.negotiate();
        };
        let server = if is_stateful(wanted) {
            Some(self.initialize(wanted)?)
        } else {
            match self.discover(self.limits.timeout)? {
                Discovered::Stateless(server) => Some(server),
                Discovered::Stateful(_) => None,
            }
        };
        // Going on in another revision would make every message look wrong to the linter.
        server.filter(|server| server.revision == wanted).ok_or(Error::OtherRevision(wanted))
    }

    fn negotiate(&mut self) -> Result<Server, Error> {
        let patience = match self.endpoint {
            Endpoint::Command(_) => DISCOVER_PATIENCE.min(self.limits.timeout),
            Endpoint::Url { .. } => self.limits.timeout,
        };
        match self.discover(patience) {
            Err(Error::Timeout { .. }) => {}
            // Some older servers exit when the first message is not `initialize`.
            Err(Error::Died(_)) => return self.restart()?.initialize(LAST_STATEFUL),
            answered => return self.settle(answered?),
        }
        let initialized = self.initialize(LAST_STATEFUL);
        if !self.saw_late_result {
            return initialized;
        }
        // It was only slow to start, and has now been addressed in both ways. Begin afresh.
        let timeout = self.limits.timeout.saturating_add(patience);
        let discovered = self.restart()?.discover(timeout)?;
        self.settle(discovered)
    }

    fn restart(&mut self) -> Result<&mut Self, Error> {
        // The old server must be gone first: it may hold a port or a lock.
        self.hang_up();
        let declares_capabilities = self.declares_capabilities;
        *self = Self::new(self.endpoint.clone(), self.limits)?;
        self.declares_capabilities = declares_capabilities;
        Ok(self)
    }

    fn settle(&mut self, discovered: Discovered) -> Result<Server, Error> {
        match discovered {
            Discovered::Stateless(server) => Ok(server),
            Discovered::Stateful(revision) => self.initialize(revision),
        }
    }

    fn discover(&mut self, timeout: Duration) -> Result<Discovered, Error> {
        self.revision = Some(Revision::LATEST);
        let outcome = match self.call_within(timeout, DISCOVER, &json!({})) {
            Ok(reply) => reply.outcome,
            Err(error @ Error::Status { status: 300..=399 | 401, .. }) => return Err(error),
            Err(Error::Status { refusal: Some(refusal), .. }) => Err(refusal),
            Err(Error::Status { .. } | Error::NoAnswer) => Ok(Value::Null),
            Err(error) => return Err(error),
        };
        let offered = match &outcome {
            Ok(result) => &result["supportedVersions"],
            Err(refusal) if refusal.code == Refusal::UNSUPPORTED_PROTOCOL_VERSION => {
                &refusal.data["supported"]
            }
            Err(_) => &Value::Null,
        };
        let Some(offered) = offered.as_array() else {
            return Ok(Discovered::Stateful(LAST_STATEFUL));
        };
        let offered = offered.iter().filter_map(Value::as_str);
        let released = |name| Revision::named(name).filter(|found| *found <= Revision::LATEST);
        match (offered.clone().filter_map(released).max(), &outcome) {
            (None, _) => Err(Error::NoCommonRevision(offered.map(str::to_owned).collect())),
            (Some(revision), _) if is_stateful(revision) => Ok(Discovered::Stateful(revision)),
            (Some(revision), Ok(result)) => {
                let info = &result["_meta"]["io.modelcontextprotocol/serverInfo"];
                Ok(Discovered::Stateless(Server::new(revision, result, info)))
            }
            (Some(_), Err(refusal)) => {
                Err(Error::Refused { method: DISCOVER.into(), refusal: refusal.clone() })
            }
        }
    }

    fn initialize(&mut self, proposed: Revision) -> Result<Server, Error> {
        self.revision = None;
        let params = json!({"protocolVersion": proposed.name(), "capabilities": self.capabilities(proposed), "clientInfo": identity()});
        let outcome = self.call("initialize", &params)?.outcome;
        let result =
            outcome.map_err(|refusal| Error::Refused { method: "initialize".into(), refusal })?;
        // The linter reports a version that is missing or unknown; there is more to find meanwhile.
        let agreed = result["protocolVersion"].as_str().and_then(Revision::named);
        let revision = agreed.unwrap_or(proposed).min(LAST_STATEFUL);
        self.revision = Some(revision);
        self.notify("notifications/initialized", &json!({}))?;
        Ok(Server::new(revision, &result, &result["serverInfo"]))
    }
}

enum Discovered {
    Stateless(Server),
    /// The revision to propose in `initialize`.
    Stateful(Revision),
}

/// Whether conversations in `revision` open with `initialize`.
pub(crate) fn is_stateful(revision: Revision) -> bool {
    revision <= LAST_STATEFUL
}

impl Client {
    /// The `_meta` that every request carries in place of a handshake.
    pub(crate) fn request_meta(&self) -> Option<Value> {
        let revision = self.revision.filter(|revision| !is_stateful(*revision))?;
        Some(json!({
            "io.modelcontextprotocol/protocolVersion": revision.name(),
            "io.modelcontextprotocol/clientInfo": identity(),
            "io.modelcontextprotocol/clientCapabilities": self.capabilities(revision),
        }))
    }

    fn capabilities(&self, revision: Revision) -> Value {
        match revision {
            _ if !self.declares_capabilities => json!({}),
            Revision::V2024_11_05 | Revision::V2025_03_26 => json!({"sampling": {}, "roots": {}}),
            _ => json!({"sampling": {}, "elicitation": {}, "roots": {}}),
        }
    }
}

fn identity() -> Value {
    json!({"name": "mcplumb", "version": env!("CARGO_PKG_VERSION")})
}
