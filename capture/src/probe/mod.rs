//! Walks a server through everything that is free of side effects, and then the user's own calls.

mod argument;
mod calls;
mod listings;
mod outcome;
mod transport;
mod walk;

pub use calls::Call;
use mcplumb_schema::{Revision, Side};
pub use outcome::{Argument, Outcome};
use serde_json::json;
use walk::Walk;

use crate::recording::{Content, Entry};
use crate::{Client, Endpoint, Error, Limits, Server};

/// What a probe does.
#[derive(Debug, Clone)]
pub struct Options {
    /// The revision to speak. Without one, the latest that the server speaks is used.
    pub revision: Option<Revision>,
    /// Whether to go on in another revision if the server does not speak that one.
    pub accepts_other_revision: bool,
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
        Self {
            revision,
            accepts_other_revision: false,
            limits,
            listings_only: false,
            declare_capabilities: false,
            calls,
        }
    }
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

impl Walk {
    fn run(&mut self, options: &Options) -> Result<(), Error> {
        let server = match options.revision.filter(|_| !options.accepts_other_revision) {
            Some(revision) => self.client.connect_in(revision)?,
            None => self.client.connect(options.revision)?,
        };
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
}
