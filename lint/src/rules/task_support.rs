//! Whether a request of 2025-11-25 may, or must, run as a task.

use std::sync::Arc;

use mcplumb_scan::json::Json;
use mcplumb_schema::{Side, method};

use super::examples::{
    CALL_AS_TASK, HANDSHAKE, INITIALIZE, INITIALIZED, TASK_CREATED, TASKS_OFFERED,
};
use crate::context::{RuleState, SessionContext};
use crate::diagnostic::Site;
use crate::envelope::hash_str;
use crate::recent::Recent;
use crate::registry::Registry;
use crate::rule::{Example, Rule, Severity};
use crate::session::{Answer, Event, Request, TaskSupport};
use crate::source::Saved;
use crate::type_map::State;

static UNSUPPORTED_TASK_REQUEST: Rule = Rule {
    name: "unsupported-task-request",
    severity: Severity::Error,
    what: "A request asks for a task that the receiver's capabilities or the tool's `taskSupport` do \
           not allow, or calls a tool that requires a task without one.",
    why: "The receiver refuses the request, or ignores `task` and keeps the requester waiting. For \
          a request to a client, this is a warning.",
    clause: r#"2025-11-25, basic/utilities/tasks, "Capability Negotiation" and "Tool-Level Negotiation""#,
    example: Some(Example {
        setup: HANDSHAKE,
        bad: CALL_AS_TASK,
        good: r#"{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"count"}}"#,
    }),
};

static UNEXPECTED_TASK_RESPONSE: Rule = Rule {
    name: "unexpected-task-response",
    severity: Severity::Error,
    what: "A receiver that supports tasks for a request answers it directly, or one that does not \
           creates a task. Running a tool that requires a task without one is reported too.",
    why: "The requester expects the kind of response that the capabilities promise, and rejects the \
          other.",
    clause: r#"2025-11-25, basic/utilities/tasks, "Task Support and Handling" and "Result Retrieval""#,
    example: Some(Example {
        setup: &[INITIALIZE, TASKS_OFFERED, INITIALIZED, CALL_AS_TASK],
        bad: r#"{"jsonrpc":"2.0","id":1,"result":{"content":[]}}"#,
        good: TASK_CREATED,
    }),
};

pub(super) fn register(registry: &mut Registry) {
    registry
        .rules(&[&UNSUPPORTED_TASK_REQUEST, &UNEXPECTED_TASK_RESPONSE])
        .on_events(&[method::CALL_TOOL, method::CREATE_MESSAGE, method::ELICIT], check)
        .on_events(&[method::LIST_TOOLS], take_listing);
}

/// The first call of each tool that was not listed, by the hash of its name and whether the call
/// asked for a task. Each has the number of changes to the tools before it.
#[derive(Default)]
struct UnlistedCalls(Recent<(u64, bool), (u32, Arc<Saved>), 1024>);

impl State for UnlistedCalls {
    fn memory(&self) -> usize {
        // A saved position takes about three times as much as its entry.
        self.0.memory() * 4
    }
}

/// What the receiver of a request has said about running it as a task.
enum Support {
    /// It lacks this capability.
    Undeclared(String),
    /// It has the capability. For a tool that is listed, this is the tool's own setting.
    Declared(Option<TaskSupport>),
}

/// `None` if the file does not show it, or nothing about the request has to do with tasks.
fn support(request: &Request<'_>, cx: &SessionContext<'_, '_>) -> Option<Support> {
    let session = cx.view.session;
    let declared = session.capabilities(request.sender?.other())?;
    if !request.wants_task && !declared.has("tasks") {
        return None;
    }
    cx.services
        .schemas
        .candidates(Some(request.revision?), None)
        .next()?
        .schema
        .method(method::GET_TASK_RESULT)?;
    let capability = format!("tasks.requests.{}", request.name().replace('/', "."));
    if !declared.has(&capability) {
        return Some(Support::Undeclared(capability));
    }
    let tool = request.target.filter(|_| request.tool_changes == session.tools.changes);
    Some(Support::Declared(tool.and_then(|name| session.tools.get(name)).map(|it| it.task_support)))
}

fn check(event: &Event<'_>, state: &mut RuleState<'_>, cx: &mut SessionContext<'_, '_>) {
    match *event {
        Event::Request(request) => check_request(request, state, cx),
        Event::Response { request, answer } => check_response(request, answer, cx),
        _ => None,
    };
}

fn check_request(
    request: &Request<'_>,
    state: &mut RuleState<'_>,
    cx: &mut SessionContext<'_, '_>,
) -> Option<()> {
    let receiver = request.sender?.other();
    let support = support(request, cx)?;
    let at = || cx.envelope.param("task").or(cx.envelope.param("name"));
    let (message, help) = match support {
        Support::Undeclared(capability) if request.wants_task => {
            (format!("the {} has not declared `{capability}`", receiver.name()), "leave `task` out")
        }
        Support::Undeclared(_) => return None,
        Support::Declared(Some(tool)) => conflict(tool, request.wants_task)?,
        Support::Declared(None) => {
            let key = (request.target?, request.wants_task);
            let UnlistedCalls(calls) = state.session.get();
            if calls.get(&key).is_none_or(|(changes, _)| *changes != request.tool_changes) {
                calls.insert(key, (request.tool_changes, Saved::position_of(cx.message, at()?)));
            }
            return None;
        }
    };
    let at = at()?;
    cx.report(&UNSUPPORTED_TASK_REQUEST, at, message, help).warning_if(receiver == Side::Client);
    None
}

/// The message and the help for a call that the tool's setting does not allow.
fn conflict(tool: TaskSupport, wants_task: bool) -> Option<(String, &'static str)> {
    let (problem, help) = match (tool, wants_task) {
        (TaskSupport::Forbidden, true) => ("does not allow a task", "leave `task` out"),
        (TaskSupport::Required, false) => ("requires a task", "add `task` to the parameters"),
        _ => return None,
    };
    Some((format!("the tool's `execution.taskSupport` {problem}"), help))
}

/// Checks the calls that came before the listing of their tool.
fn take_listing(event: &Event<'_>, state: &mut RuleState<'_>, cx: &mut SessionContext<'_, '_>) {
    let Some(UnlistedCalls(calls)) = state.session.find() else { return };
    let Some((_, result)) = event.final_result() else { return };
    let tools = &cx.view.session.tools;
    let listed = result.get("tools").into_iter().flat_map(Json::items);
    for name in listed.filter_map(|tool| tool.get("name")) {
        for wants_task in [false, true] {
            if let Some(key) = hash_str(name)
                && let Some(tool) = tools.get(key)
                && let Some((changes, call)) = calls.remove(&(key, wants_task))
                && changes == tools.changes
                && cx.view.session.is_unbroken()
                && let Some((message, help)) = conflict(tool.task_support, wants_task)
            {
                let listing = cx.mark(name);
                cx.diagnostics
                    .report_at(&UNSUPPORTED_TASK_REQUEST, Site::saved(&call), message, help)
                    .related(Some(listing), "the tool is listed here");
            }
        }
    }
}

fn check_response(
    request: &Request<'_>,
    answer: Answer<'_>,
    cx: &mut SessionContext<'_, '_>,
) -> Option<()> {
    let (at, message, help) = match (answer, support(request, cx)?) {
        (Answer::Task(task), Support::Undeclared(capability)) => (
            task,
            format!("this creates a task without `{capability}`"),
            "declare the capability, or ignore `task` in the request",
        ),
        // SDKs report a refusal to run the tool like this.
        (Answer::Result(result), _)
            if result.get("isError").is_some_and(|it| it.as_bool() == Some(true)) =>
        {
            return None;
        }
        (Answer::Result(result), Support::Declared(tool))
            if request.wants_task && tool != Some(TaskSupport::Forbidden) =>
        {
            (
                result,
                "the request asked for a task, but this is its final result".to_owned(),
                "answer with a `task`, and give the result through `tasks/result`",
            )
        }
        (Answer::Result(result), Support::Declared(Some(TaskSupport::Required))) => (
            result,
            "the tool requires a task, but ran without one".to_owned(),
            "refuse the call with error -32601",
        ),
        _ => return None,
    };
    cx.report(&UNEXPECTED_TASK_RESPONSE, at, message, help);
    None
}
