//! What a server must change to speak the target, from the recording of a probe.
//!
//! A migration finds what is wrong with the messages that the server sent. This adds what the
//! server has declared or done that the target replaces, and leaves out the probe's own messages.

use mcplumb_lint::diagnostic::{HeadReporter, Reporter};
use mcplumb_lint::schemas::Schemas;
use mcplumb_lint::subject::{MessageInfo, Subject};
use mcplumb_lint::{Analysis, Cause};
use mcplumb_scan::json::Json;
use mcplumb_scan::{Direction, Head};
use mcplumb_schema::{Profile, Revision, method};

use crate::migration::Migration;
use crate::rule::REJECTED_BY_TARGET;

/// One thing that a server's author must do.
#[derive(Debug)]
pub struct Task {
    id: &'static str,
    /// The ends of the ids of a migration's causes that this task also settles.
    causes: &'static [&'static str],
    pub title: &'static str,
    pub action: &'static str,
    pub clause: &'static str,
}

static DISCOVERY: Task = Task {
    id: "discovery-required",
    causes: &[],
    title: "Offer the new revision in `server/discover`",
    action: "Return `supportedVersions` and the capabilities that `initialize` returns today, with the \
             server's name and version in `_meta`. Keep `initialize` only for older clients.",
    clause: "server/discover",
};

static STATELESSNESS: Task = Task {
    id: "handshake-removed",
    causes: &[],
    title: "Serve each request without a handshake",
    action: "Read the version and the client's capabilities from each request's `_meta`. Answer -32602 \
             if they are missing, and -32022 for a version that the server does not support.",
    clause: r#"basic, "Statelessness"; basic/versioning"#,
};

static RESULT_TYPE: Task = Task {
    id: "result-type",
    causes: &[".resultType"],
    title: "Add `resultType` to every result",
    action: r#"Set it to "complete"."#,
    clause: r#"basic, "ResultType""#,
};

static CACHING: Task = Task {
    id: "caching",
    causes: &[".ttlMs", ".cacheScope"],
    title: "Add `ttlMs` and `cacheScope` to listings and resource reads",
    action: r#"0 and "private" are always safe, and let nothing be cached."#,
    clause: r#"server/utilities/caching, "Cacheable Results""#,
};

static INPUT_REQUESTS: Task = Task {
    id: "input-requests",
    causes: &[
        ":roots/list",
        ":sampling/createMessage",
        ":elicitation/create",
        ":notifications/elicitation/complete",
    ],
    title: "Send no requests to the client",
    action: "Ask for roots, sampling or elicitation in a result's `inputRequests`, and continue when the \
             client retries with `inputResponses`.",
    clause: "basic/patterns/mrtr",
};

static SUBSCRIPTIONS: Task = Task {
    id: "subscriptions-required",
    causes: &["/list_changed", ":notifications/resources/updated"],
    title: "Send change notifications through `subscriptions/listen`",
    action: "Acknowledge the request, then send only the kinds that it asks for, each with its \
             subscription id. This replaces `resources/subscribe` and, over HTTP, the GET stream.",
    clause: "basic/patterns/subscriptions",
};

static LOGGING: Task = Task {
    id: "log-level-per-request",
    causes: &[":notifications/message", ":logging/setLevel"],
    title: "Log only for the requests that ask for it",
    action: "Read `io.modelcontextprotocol/logLevel` from each request's `_meta`. This replaces \
             `logging/setLevel`.",
    clause: r#"server/utilities/logging, "Per-request log level""#,
};

static TASKS: Task = Task {
    id: "tasks-moved",
    causes: &[":CreateTaskResult", ":notifications/tasks/status"],
    title: "Move tasks to the tasks extension",
    action: "Declare `io.modelcontextprotocol/tasks` under `extensions`, or answer every call with its \
             final result.",
    clause: r#"changelog, "Major changes""#,
};

static SESSIONS: Task = Task {
    id: "sessions-removed",
    causes: &[],
    title: "Stop relying on `Mcp-Session-Id`",
    action: "Issue and require none. Keep state between calls under a handle that the client passes as \
             an argument, and give every client the same listings.",
    clause: r#"basic/transports/streamable-http, "Earlier Streamable HTTP Revisions""#,
};

static HTTP_VALIDATION: Task = Task {
    id: "headers-required",
    causes: &[],
    title: "Validate the request headers, and use the new statuses",
    action: "Answer 400 and -32020 if `MCP-Protocol-Version`, `Mcp-Method` or `Mcp-Name` differs from the \
             body, 400 with -32021 and -32022, and 404 and -32601 for an unknown method.",
    clause: r#"basic/transports/streamable-http, "Server Validation""#,
};

/// In the order in which to do them.
static CHECKLIST: [&Task; 10] = [
    &DISCOVERY,
    &STATELESSNESS,
    &RESULT_TYPE,
    &CACHING,
    &INPUT_REQUESTS,
    &SUBSCRIPTIONS,
    &LOGGING,
    &TASKS,
    &SESSIONS,
    &HTTP_VALIDATION,
];

impl Task {
    fn cause(&self) -> Cause {
        Cause { id: self.id.to_owned(), message: self.title.to_owned() }
    }
}

/// An [`Analysis`] of the server's side of a recording.
pub struct Readiness<'m> {
    migration: &'m Migration,
    target: &'static Profile,
    /// Whether the target has the HTTP transport without sessions, and the server does not.
    needs_new_transport: bool,
}

impl<'m> Readiness<'m> {
    /// `spoken` is the revision that the server speaks today.
    pub fn new(migration: &'m Migration, spoken: Revision) -> Self {
        let target = migration.revision().profile();
        let needs_new_transport =
            target.http.has_routing_headers && !spoken.profile().http.has_routing_headers;
        Self { migration, target, needs_new_transport }
    }

    /// The task that settles a finding's cause, with its position in the checklist. A change that
    /// only a schema states has none.
    pub fn task_for(&self, cause: &Cause) -> Option<(usize, &'static Task)> {
        let settles = |task: &Task| {
            task.id == cause.id || task.causes.iter().any(|it| cause.id.ends_with(it))
        };
        let tasks = CHECKLIST.into_iter().enumerate();
        tasks.filter(|_| !self.target.has_handshake).find(|(_, task)| settles(task))
    }

    fn check_handshake(result: Json<'_>, reporter: &mut Reporter<'_>) {
        let declared =
            |pointer: &&str| result.at(pointer).filter(|it| !matches!(it.raw(), "null" | "false"));
        let evidence: [(&Task, &[&str]); 5] = [
            (&DISCOVERY, &["/serverInfo", ""]),
            (&STATELESSNESS, &["/protocolVersion", ""]),
            (
                &SUBSCRIPTIONS,
                &[
                    "/capabilities/tools/listChanged",
                    "/capabilities/prompts/listChanged",
                    "/capabilities/resources/listChanged",
                    "/capabilities/resources/subscribe",
                ],
            ),
            (&LOGGING, &["/capabilities/logging"]),
            (&TASKS, &["/capabilities/tasks"]),
        ];
        for (task, pointers) in evidence {
            if let Some(at) = pointers.iter().find_map(declared) {
                reporter
                    .report(&REJECTED_BY_TARGET, at, task.title, task.action)
                    .cause(task.cause());
            }
        }
    }
}

impl Analysis for Readiness<'_> {
    fn check(&self, schemas: &Schemas, info: &MessageInfo<'_>, reporter: &mut Reporter<'_>) {
        let (message, is_stateless) = (reporter.message, !self.target.has_handshake);
        match info.subject {
            _ if message.context().direction == Some(Direction::FromClient) => {}
            // These answer the probe's search for a revision, and its check that the server is there.
            Subject::Error(Some(method::DISCOVER)) | Subject::Result(Some(method::PING)) => {}
            Subject::Result(Some(method::INITIALIZE)) if is_stateless => {
                message.json().get("result").inspect(|it| Self::check_handshake(*it, reporter));
            }
            _ => self.migration.check(schemas, info, reporter),
        }
    }

    fn check_head(&self, head: Head<'_>, reporter: &mut HeadReporter<'_, '_>) {
        if !self.needs_new_transport || head.status() != Some(200) {
            return;
        }
        let session = head.header("mcp-session-id").map(|it| (&SESSIONS, it.place()));
        for (task, place) in session.into_iter().chain([(&HTTP_VALIDATION, head.place())]) {
            reporter
                .report(&REJECTED_BY_TARGET, place, task.title, task.action)
                .cause(task.cause());
        }
    }
}
