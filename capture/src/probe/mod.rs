//! Walks a server through everything that is free of side effects, and then the user's own calls.

mod argument;
mod calls;
mod transport;

use std::time::Duration;

pub use argument::Argument;
pub use calls::Call;
use mcplumb_schema::{Revision, Side, method, purpose};
use serde_json::{Value, json};

use crate::catalog::KINDS;
use crate::client::Request;
use crate::recording::{Content, Entry, Mark};
use crate::{Client, Endpoint, Error, Limits, Server, Target};

/// How long to wait for an answer that a working server may never send.
const SHORT_TIMEOUT: Duration = Duration::from_secs(1);

/// What a probe does.
#[derive(Debug, Clone)]
pub struct Options {
    /// The revision to speak. Without one, the latest that the server speaks is used.
    pub revision: Option<Revision>,
    pub limits: Limits,
    /// Whether to stop after the listings.
    pub listings_only: bool,
    /// Whether to declare sampling, elicitation and roots. Some servers list more tools then.
    pub declare_capabilities: bool,
    /// The tools to call, prompts to get and resources to read.
    pub calls: Vec<Call>,
}

impl Options {
    /// The options of a full probe that makes no calls.
    pub fn new(revision: Option<Revision>, limits: Limits) -> Self {
        let calls = Vec::new();
        Self { revision, limits, listings_only: false, declare_capabilities: false, calls }
    }
}

/// What a probe saw, however far it got.
#[derive(Debug, Default)]
pub struct Outcome {
    pub recording: String,
    pub server: Option<Server>,
    /// How many of each thing the server lists, by its name in the singular.
    pub listed: Vec<(&'static str, usize)>,
    pub arguments: Vec<Argument>,
    /// How many of the user's calls were answered.
    pub calls: usize,
    /// What was checked at the HTTP level, as noun phrases.
    pub transport_checks: Vec<&'static str>,
    /// What could not be checked, and what else is worth telling, as sentences.
    pub notes: Vec<String>,
    /// Why the probe ended early.
    pub failure: Option<String>,
    /// The end of the server's standard error.
    pub stderr: String,
}

/// Probes the server at `endpoint`.
///
/// Once the server is started, a failure is part of the outcome: what came before it still counts.
pub fn probe(endpoint: Endpoint, options: &Options) -> Result<Outcome, Error> {
    let mut client = Client::new(endpoint, options.limits)?;
    client.declares_capabilities = options.declare_capabilities;
    let mut walk = Walk { client, outcome: Outcome::default(), tools: Vec::new() };
    let error = walk.run(options).err();
    let Walk { client: Client { mut transport, mut transcript, notes, .. }, outcome, .. } = walk;
    let stderr = transport.close(&mut transcript);
    let failure = error.map(|error| {
        let option = if matches!(error, Error::Timeout { .. }) { " (--timeout)" } else { "" };
        transcript.mask(&format!("{error}{option}"))
    });
    if let Some(failure) = &failure {
        transcript.push(Entry::new(Side::Client, Content::Stopped(failure.clone())));
    }
    Ok(Outcome { recording: transcript.render(), notes, failure, stderr, ..outcome })
}

struct Walk {
    client: Client,
    outcome: Outcome,
    /// The listed tools, whose schemas say which arguments a call repeats in headers.
    tools: Vec<Value>,
}

impl Walk {
    fn run(&mut self, options: &Options) -> Result<(), Error> {
        let server = self.client.connect(options.revision)?;
        let name = server.name.as_deref().map(|name| self.client.transcript.mask(name));
        let result = json!({"capabilities": server.result["capabilities"]});
        self.outcome.server = Some(Server { name, result, ..server });
        if options.listings_only {
            return self.list_everything(&server).map(drop);
        }
        let completes = server.may_complete() && self.try_unknown_reference(&server)?;
        let targets = self.list_everything(&server)?;
        for target in targets.iter().filter(|_| completes) {
            self.complete_arguments(target, &server)?;
        }
        for call in &options.calls {
            self.call(call, &server)?;
        }
        self.list_undeclared(&server)?;
        if self.client.transport.is_http() {
            self.check_transport(&server)?;
        }
        Ok(())
    }

    fn list_everything(&mut self, server: &Server) -> Result<Vec<Target>, Error> {
        let (mut targets, mark) = (Vec::new(), Mark::valid(purpose::LISTING));
        for kind in KINDS.iter().filter(|kind| server.declares(kind.capability)) {
            let changed = format!("notifications/{}/list_changed", kind.capability);
            self.client.notified.remove(&changed);
            let mut items = self.client.list(kind, mark)?;
            // Some servers add entries once they know the client's capabilities.
            if self.client.notified.remove(&changed) {
                items = self.client.list(kind, mark)?;
            }
            self.outcome.listed.push((kind.noun, items.len()));
            targets.extend(kind.targets(&items));
            if kind.method == method::LIST_TOOLS {
                self.tools = items;
            }
        }
        Ok(targets)
    }

    /// Asks for the listings that the server does not declare, in case it serves them anyway.
    fn list_undeclared(&mut self, server: &Server) -> Result<(), Error> {
        let main_kinds = KINDS.iter().filter(|kind| kind.field == kind.capability);
        for kind in main_kinds.filter(|kind| !server.declares(kind.capability)) {
            let mark = Mark::invalid(purpose::UNDECLARED_LISTING);
            let mut request = self.client.prepare(kind.method, json!({}), mark);
            request.delivery.timeout = request.delivery.timeout.min(SHORT_TIMEOUT);
            match self.try_request(&request) {
                // A server need not survive what it has not declared, nor answer it.
                Err(Error::Timeout { .. } | Error::Died(_)) => {
                    let method = kind.method;
                    self.client
                        .note(format!("The server did not answer the undeclared `{method}`."));
                    break;
                }
                other => other?,
            }
        }
        Ok(())
    }

    /// Sends a request that the server may refuse in any way. The recording shows how it did.
    fn try_request(&mut self, request: &Request) -> Result<(), Error> {
        ignore_refusal(self.client.attempt(request)).map(drop)
    }
}

fn ignore_refusal<T>(result: Result<T, Error>) -> Result<Option<T>, Error> {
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
