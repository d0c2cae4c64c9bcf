//! Exchanges that carry on from an earlier one: a retry, a later page, another look at a task.
//!
//! A stateless server's log may mix clients and lack what its replicas served, so retries and pages
//! are not judged there.

use mcplumb_scan::json::Json;

use super::{INITIALIZE, INITIALIZED, STATELESS_READ};
use crate::conversation::Recent;
use crate::envelope::{Envelope, hash};
use crate::fault::Faults;
use crate::{Example, Rule, Severity};

pub(crate) static ALTERED_REQUEST_STATE: Rule = Rule {
    name: "altered-request-state",
    severity: Severity::Error,
    what: "A retry has a `requestState` that the server did not give, or lacks one although each \
           request for input had one.",
    why: "It is all that a stateless server remembers of the first attempt. A log is exempt, \
          because another replica may have given the state.",
    clause: r#"2026-07-28, basic/patterns/mrtr, "Client Requirements""#,
    example: Some(Example {
        setup: &[
            STATELESS_READ,
            r#"{"jsonrpc":"2.0","id":1,"result":{"resultType":"input_required","requestState":"step-1"}}"#,
        ],
        bad: r#"{"jsonrpc":"2.0","id":2,"method":"prompts/get","params":{"name":"review","requestState":"step-2","_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}}}"#,
        good: r#"{"jsonrpc":"2.0","id":2,"method":"prompts/get","params":{"name":"review","requestState":"step-1","_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}}}"#,
    }),
};

pub(crate) static MIXED_CACHE_SCOPE: Rule = Rule {
    name: "mixed-cache-scope",
    severity: Severity::Error,
    what: "A page of a listing has another `cacheScope` than the page before it.",
    why: "A shared cache would give a part of a private listing to other users. A log is \
          exempt, because it may mix the listings of several clients.",
    clause: r#"2026-07-28, server/utilities/caching, "Interaction with Pagination""#,
    example: Some(Example {
        setup: &[
            r#"{"jsonrpc":"2.0","id":1,"method":"tools/list","params":{"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}}}"#,
            r#"{"jsonrpc":"2.0","id":1,"result":{"resultType":"complete","tools":[],"nextCursor":"2","ttlMs":0,"cacheScope":"private"}}"#,
            r#"{"jsonrpc":"2.0","id":2,"method":"tools/list","params":{"cursor":"2","_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}}}"#,
        ],
        bad: r#"{"jsonrpc":"2.0","id":2,"result":{"resultType":"complete","tools":[],"ttlMs":0,"cacheScope":"public"}}"#,
        good: r#"{"jsonrpc":"2.0","id":2,"result":{"resultType":"complete","tools":[],"ttlMs":0,"cacheScope":"private"}}"#,
    }),
};

pub(crate) static REOPENED_TASK: Rule = Rule {
    name: "reopened-task",
    severity: Severity::Error,
    what: "`tasks/get` gives another status for a task that had completed, failed or been cancelled.",
    why: "The requester stops polling at such a status, and acts on it.",
    clause: r#"2025-11-25, basic/utilities/tasks, "Task Status Lifecycle""#,
    example: Some(Example {
        setup: &[
            INITIALIZE,
            r#"{"jsonrpc":"2.0","id":0,"result":{"protocolVersion":"2025-11-25","capabilities":{"tasks":{"cancel":{}}},"serverInfo":{"name":"journal","version":"1.0"}}}"#,
            INITIALIZED,
            r#"{"jsonrpc":"2.0","id":1,"method":"tasks/cancel","params":{"taskId":"t1"}}"#,
            r#"{"jsonrpc":"2.0","id":1,"result":{"taskId":"t1","status":"cancelled","ttl":null,"createdAt":"2025-11-25T10:00:00Z","lastUpdatedAt":"2025-11-25T10:00:00Z"}}"#,
            r#"{"jsonrpc":"2.0","id":2,"method":"tasks/get","params":{"taskId":"t1"}}"#,
        ],
        bad: r#"{"jsonrpc":"2.0","id":2,"result":{"taskId":"t1","status":"completed","ttl":null,"createdAt":"2025-11-25T10:00:00Z","lastUpdatedAt":"2025-11-25T10:00:00Z"}}"#,
        good: r#"{"jsonrpc":"2.0","id":2,"result":{"taskId":"t1","status":"cancelled","ttl":null,"createdAt":"2025-11-25T10:00:00Z","lastUpdatedAt":"2025-11-25T10:00:00Z"}}"#,
    }),
};

const SCOPES: [&str; 2] = ["public", "private"];
const FINAL_STATUSES: [&str; 3] = ["completed", "failed", "cancelled"];

/// What an earlier result has settled for a request's result. It is looked up when the request is
/// made, because a result that is already under way cannot know of it.
#[derive(Clone, Copy)]
pub(crate) enum Earlier {
    Scope(&'static str),
    Status(&'static str),
}

#[derive(Default)]
pub(crate) struct Continuations {
    /// By the hash of a method and the cursor or task id that its request would have.
    settled: Recent<u64, Option<Earlier>, 1024>,
    /// The hash of each `requestState` that the server gave, and `None` if it asked without one.
    states: Recent<Option<u64>, (), 1024>,
    has_asked: bool,
}

impl Continuations {
    pub fn weight(&self) -> usize {
        self.settled.weight(0) + self.states.weight(0)
    }

    pub fn earlier(&self, method: &str, call: &Envelope<'_>) -> Option<Earlier> {
        let key = match method {
            "tasks/get" => "taskId",
            _ if method.ends_with("/list") => "cursor",
            _ => return None,
        };
        *self.settled.get(&hash((method, call.param(key)?.as_str()?)))?
    }

    pub fn answer<'a>(
        &mut self,
        method: &str,
        earlier: Option<Earlier>,
        result: Json<'a>,
        faults: &mut Faults<'a>,
    ) {
        if let Some(earlier) = earlier {
            earlier.check(result, faults);
        }
        let among = |key, words: &[&'static str]| {
            let token = result.get(key)?;
            words.iter().copied().find(|word| token.is_str(word))
        };
        let (next, key, settled) = match method {
            "tasks/get" | "tasks/cancel" => {
                ("tasks/get", "taskId", among("status", &FINAL_STATUSES).map(Earlier::Status))
            }
            _ if method.ends_with("/list") => {
                (method, "nextCursor", among("cacheScope", &SCOPES).map(Earlier::Scope))
            }
            _ => return,
        };
        if let Some(name) = result.get(key).and_then(Json::as_str) {
            *self.settled.entry(hash((next, name))) = settled;
        }
    }

    pub fn ask_for_input(&mut self, result: Json<'_>) {
        self.has_asked = true;
        self.states.entry(result.get("requestState").and_then(Json::as_str).map(hash));
    }

    /// Retries may overlap, so any state that the server gave will do.
    pub fn check_retry<'a>(&self, call: &Envelope<'a>, faults: &mut Faults<'a>) {
        if !self.has_asked || self.states.has_forgotten() || faults.message.context().is_logged {
            return;
        }
        let state = call.param("requestState");
        let Some(at) = state.or_else(|| call.param("inputResponses")) else { return };
        if self.states.get(&state.and_then(Json::as_str).map(hash)).is_none() {
            let message = match state {
                Some(_) => "the server gave no such `requestState`",
                None => "this retry lacks the `requestState` that the server gave",
            };
            faults
                .report(&ALTERED_REQUEST_STATE, at, message, "echo it exactly as it came")
                .yields = true;
        }
    }
}

impl Earlier {
    fn check<'a>(self, result: Json<'a>, faults: &mut Faults<'a>) {
        let (rule, key, was, subject, help) = match self {
            Self::Scope(_) if faults.message.context().is_logged => return,
            Self::Scope(was) => {
                (&MIXED_CACHE_SCOPE, "cacheScope", was, "page before", "give all pages one scope")
            }
            Self::Status(was) => (&REOPENED_TASK, "status", was, "task", "keep a final status"),
        };
        if let Some(token) = result.get(key).filter(|it| !it.is_str(was)) {
            faults.report(rule, token, format!("the {subject} was `{was}`"), help).yields = true;
        }
    }
}
