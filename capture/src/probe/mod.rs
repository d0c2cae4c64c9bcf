//! Walks a server through everything that is free of side effects. It never calls a tool, gets a
//! prompt or reads a resource.

mod argument;

use std::ops::RangeInclusive;
use std::time::Duration;

use mcplumb_schema::Revision;
use serde_json::Map;

use crate::catalog::KINDS;
use crate::{Client, Endpoint, Error, Limits, Refusal, Reply, Server, Target};

const COMPLETE: &str = "completion/complete";

/// What a probe saw, however far it got.
#[derive(Debug, Default)]
pub struct Outcome {
    pub recording: String,
    pub server: Option<Server>,
    /// How many of each thing the server lists, by its name in the singular.
    pub listed: Vec<(&'static str, usize)>,
    pub arguments: Vec<Argument>,
    pub observations: Vec<Observation>,
    /// Why the walk ended early.
    pub failure: Option<String>,
    /// The end of the server's standard error.
    pub stderr: String,
}

/// How one argument of a prompt or template completed.
#[derive(Debug)]
pub struct Argument {
    pub target: String,
    pub name: String,
    /// The part of the recording that is about it.
    pub lines: RangeInclusive<usize>,
    /// The most values in one answer, or `None` if every request was refused.
    pub values: Option<usize>,
    /// One for each request, from the fastest to the slowest.
    pub latencies: Vec<Duration>,
}

/// A fault that shows only to a client that knows why it asked.
#[derive(Debug, Clone)]
pub struct Observation {
    pub fault: Fault,
    /// The recording's line, from 1, and the place in its message.
    pub line: usize,
    pub pointer: String,
    /// It quotes no completion, for that might be a secret.
    pub message: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Fault {
    TitleNotMatched,
    UnknownReferenceAccepted,
    FailedRequest,
    EndlessListing,
    IncompleteProbe,
}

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
}

impl Options {
    /// The options of a full probe.
    pub fn new(revision: Option<Revision>, limits: Limits) -> Self {
        Self { revision, limits, listings_only: false, declare_capabilities: false }
    }
}

/// Probes the server at `endpoint`.
///
/// Once the server is started, a failure is part of the outcome: what came before it still counts.
pub fn probe(endpoint: Endpoint, options: &Options) -> Result<Outcome, Error> {
    let mut client = Client::new(endpoint, options.limits)?;
    client.declares_capabilities = options.declare_capabilities;
    let mut walk = Walk { client, outcome: Outcome::default() };
    if let Err(error) = walk.run(options) {
        let option = if matches!(error, Error::Timeout { .. }) { " (--timeout)" } else { "" };
        let failure = walk.client.endpoint.conceal(format!("{error}{option}"));
        let message = format!("the probe stopped here: {failure}");
        walk.observe(Fault::IncompleteProbe, walk.client.request_line, "/method", message);
        walk.outcome.failure = Some(failure);
    }
    let Walk { mut client, outcome } = walk;
    Ok(Outcome { stderr: client.hang_up(), recording: client.recording, ..outcome })
}

struct Walk {
    client: Client,
    outcome: Outcome,
}

impl Walk {
    fn run(&mut self, options: &Options) -> Result<(), Error> {
        let server = self.client.connect(options.revision)?;
        let mut shown = server.clone();
        shown.name = shown.name.map(|name| self.client.endpoint.conceal(name));
        self.outcome.server = Some(shown);
        // Ahead of the listings, this is no client's mistake, even to whoever lints it later.
        let completes = !options.listings_only
            && server.may_complete()
            && self.try_unknown_reference(&server)?;
        let targets = self.list_everything(&server)?;
        for target in targets.iter().filter(|_| completes) {
            let mut earlier = Map::new();
            for name in &target.arguments {
                let choice = self.exercise(target, name, &earlier)?;
                if let Some(choice) = choice.filter(|_| server.takes_context()) {
                    earlier.insert(name.clone(), choice.into());
                }
            }
        }
        Ok(())
    }

    /// Returns whether to go on asking for completions.
    fn try_unknown_reference(&mut self, server: &Server) -> Result<bool, Error> {
        let is_prompt = server.declares("prompts") || !server.declares("resources");
        let name = if is_prompt { "mcplumb-no-such-prompt" } else { "mcplumb://no-such/{name}" };
        let unknown = Target::new(name, is_prompt, [].into_iter());
        let reply =
            self.client.call(COMPLETE, &unknown.completion_params("name", "", &Map::new()))?;
        let (pointer, answer) = match reply.outcome.map_err(|refusal| refusal.code) {
            // Declared, the method may yet work for a known reference, so that is worth a try.
            Err(Refusal::METHOD_NOT_FOUND) => return Ok(server.declares("completions")),
            Err(Refusal::INVALID_PARAMS) => return Ok(true),
            Err(code) => ("/error/code", format!("error {code}")),
            Ok(_) => ("/result", "a result".to_owned()),
        };
        // The specification names an error for prompts only, and not in its first revision.
        if is_prompt && server.revision > Revision::V2024_11_05 {
            let message = format!("completing a prompt that does not exist gave {answer}");
            self.observe(Fault::UnknownReferenceAccepted, reply.line, pointer, message);
        }
        Ok(true)
    }

    fn list_everything(&mut self, server: &Server) -> Result<Vec<Target>, Error> {
        let mut targets = Vec::new();
        for kind in KINDS.iter().filter(|kind| server.declares(kind.capability)) {
            let changed = format!("notifications/{}/list_changed", kind.capability);
            self.client.notified.remove(&changed);
            let mut listing = self.client.list(kind)?;
            // Some servers add entries once they know the client's capabilities.
            if self.client.notified.remove(&changed) {
                listing = self.client.list(kind)?;
            }
            // The linter itself reports a declared method that is not found.
            self.observe_refusal(kind.method, &listing.last, &[Refusal::METHOD_NOT_FOUND]);
            if listing.loops {
                let message =
                    format!("`{}` gave this cursor before, so it never ends", kind.method);
                self.observe(
                    Fault::EndlessListing,
                    listing.last.line,
                    "/result/nextCursor",
                    message,
                );
            }
            self.outcome.listed.push((kind.noun, listing.items));
            targets.extend(listing.targets);
        }
        Ok(targets)
    }

    /// Returns whether `reply` was a refusal with a code that is not `excused`.
    fn observe_refusal(&mut self, method: &str, reply: &Reply, excused: &[i64]) -> bool {
        let code = reply.outcome.as_ref().err().map(|refusal| refusal.code);
        let Some(code) = code.filter(|code| !excused.contains(code)) else { return false };
        let message = format!("a valid `{method}` request failed with error {code}");
        self.observe(Fault::FailedRequest, reply.line, "/error/code", message);
        true
    }

    fn observe(&mut self, fault: Fault, line: usize, pointer: &str, message: String) {
        let pointer = pointer.to_owned();
        self.outcome.observations.push(Observation { fault, line, pointer, message });
    }
}
