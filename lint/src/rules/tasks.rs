//! The statuses and ids of tasks, in 2025-11-25 and in the tasks extension.

use mcplumb_scan::json::Json;
use mcplumb_schema::{Side, code, method};

use super::examples::{CALL_AS_TASK, INITIALIZE, INITIALIZED, TASK_CREATED, TASKS_OFFERED};
use crate::context::{RuleState, SessionContext};
use crate::envelope::hash_str;
use crate::recent::Recent;
use crate::registry::Registry;
use crate::rule::{Example, Rule, Severity};
use crate::session::{Answer, Era, Event, Request, TaskMap, final_status};
use crate::source::Mark;
use crate::type_map::State;

const LIFECYCLE: &str = r#"2025-11-25, basic/utilities/tasks, "Task Status Lifecycle"; the tasks extension, "Task Status""#;
const RELATED_TASK: &str = "io.modelcontextprotocol/related-task";
const CANCEL: &str = r#"{"jsonrpc":"2.0","id":2,"method":"tasks/cancel","params":{"taskId":"t1"}}"#;
const CANCELLED: &str = r#"{"jsonrpc":"2.0","id":2,"result":{"taskId":"t1","status":"cancelled","ttl":null,"createdAt":"2025-11-25T10:00:00Z","lastUpdatedAt":"2025-11-25T10:00:00Z"}}"#;

static REOPENED_TASK: Rule = Rule {
    name: "reopened-task",
    severity: Severity::Error,
    what: "A task that had completed, failed or been cancelled gets another status, or one whose \
           result was delivered is still running.",
    why: "The requester stops polling at such a status, and acts on it. A notification is a \
          warning, because it may have been overtaken on another stream.",
    clause: LIFECYCLE,
    example: Some(Example {
        setup: &[
            INITIALIZE,
            TASKS_OFFERED,
            INITIALIZED,
            CANCEL,
            CANCELLED,
            r#"{"jsonrpc":"2.0","id":3,"method":"tasks/get","params":{"taskId":"t1"}}"#,
        ],
        bad: r#"{"jsonrpc":"2.0","id":3,"result":{"taskId":"t1","status":"completed","ttl":null,"createdAt":"2025-11-25T10:00:00Z","lastUpdatedAt":"2025-11-25T10:00:00Z"}}"#,
        good: r#"{"jsonrpc":"2.0","id":3,"result":{"taskId":"t1","status":"cancelled","ttl":null,"createdAt":"2025-11-25T10:00:00Z","lastUpdatedAt":"2025-11-25T10:00:00Z"}}"#,
    }),
};

static INVALID_TASK_STATUS: Rule = Rule {
    name: "invalid-task-status",
    severity: Severity::Error,
    what: "`tasks/cancel` succeeds without cancelling the task, or is not refused with -32602 when \
           the task has already ended. A new task that is not `working` is a warning, and so is a \
           `completed` task whose result has `isError`.",
    why: "The requester cannot tell whether the work has stopped, or how it went. A refusal with \
          -32603 is a warning, because the receiver may have had an internal error.",
    clause: r#"2025-11-25, basic/utilities/tasks, "Task Status Lifecycle" and "Task Cancellation""#,
    example: Some(Example {
        setup: &[INITIALIZE, TASKS_OFFERED, INITIALIZED, CALL_AS_TASK, TASK_CREATED, CANCEL],
        bad: r#"{"jsonrpc":"2.0","id":2,"result":{"taskId":"t1","status":"working","ttl":null,"createdAt":"2025-11-25T10:00:00Z","lastUpdatedAt":"2025-11-25T10:00:00Z"}}"#,
        good: CANCELLED,
    }),
};

static INVALID_TASK_ID: Rule = Rule {
    name: "invalid-task-id",
    severity: Severity::Error,
    what: "A receiver gives a new task the id of an earlier one, or a result names a different task \
           than its request. The result of `tasks/result` must name its task in `_meta`, and so must \
           the result of a request that a server makes for a task.",
    why: "The id is all that ties a status or a result to its task. If a client's result names \
          no task, that is a warning, because the server can tell the task from its own request.",
    clause: r#"2025-11-25, basic/utilities/tasks, "Task ID Requirements" and "Related Task Metadata""#,
    example: Some(Example {
        setup: &[
            INITIALIZE,
            TASKS_OFFERED,
            INITIALIZED,
            CALL_AS_TASK,
            TASK_CREATED,
            r#"{"jsonrpc":"2.0","id":2,"method":"tasks/result","params":{"taskId":"t1"}}"#,
        ],
        bad: r#"{"jsonrpc":"2.0","id":2,"result":{"content":[]}}"#,
        good: r#"{"jsonrpc":"2.0","id":2,"result":{"content":[],"_meta":{"io.modelcontextprotocol/related-task":{"taskId":"t1"}}}}"#,
    }),
};

pub(super) fn register(registry: &mut Registry) {
    let methods = [
        method::CALL_TOOL,
        method::CREATE_MESSAGE,
        method::ELICIT,
        method::LIST_ROOTS,
        method::GET_TASK,
        method::GET_TASK_RESULT,
        method::LIST_TASKS,
        method::CANCEL_TASK,
        method::TASK_STATUS,
        method::TASK_CHANGED,
    ];
    registry
        .rules(&[&REOPENED_TASK, &INVALID_TASK_STATUS, &INVALID_TASK_ID])
        .on_events(&methods, check);
}

#[derive(Default)]
struct Task {
    created: Option<Mark>,
    /// The first message that gave it a final status.
    end: Option<End>,
    /// The first result of `tasks/result`, which waits for a final status.
    delivery: Option<End>,
    /// The `isError` of that result, if it is set.
    failure: Option<Mark>,
}

/// A message that shows that a task has ended.
#[derive(Clone, Copy)]
struct End {
    status: Option<&'static str>,
    serial: u64,
    mark: Mark,
}

impl Task {
    /// What had shown its end by the time of a request. A response that was already under way
    /// cannot know of it. `request` is absent for a notification.
    fn end_before(
        &self,
        request: Option<&Request<'_>>,
        cx: &SessionContext<'_, '_>,
    ) -> Option<End> {
        let asked_at = request.map_or(cx.view.serial, |request| request.serial);
        let mut ends = self.end.into_iter().chain(self.delivery);
        ends.find(|end| end.serial < asked_at && cx.is_proven())
    }
}

#[derive(Default)]
struct Tasks {
    by_key: TaskMap<Task>,
    /// The hash of the id of the task that a server's request belongs to, by its serial number.
    related: Recent<u64, u64, 1024>,
}

impl State for Tasks {
    fn memory(&self) -> usize {
        self.by_key.memory() + self.related.memory()
    }
}

impl Tasks {
    /// The task that a request names.
    fn target_of(&mut self, request: &Request<'_>) -> Option<&mut Task> {
        let key = self.by_key.key(request.target?, request.sender)?;
        Some(self.by_key.get_or_insert_with(key, Task::default))
    }
}

fn check(event: &Event<'_>, state: &mut RuleState<'_>, cx: &mut SessionContext<'_, '_>) {
    match *event {
        Event::Request(request) if request.sender == Some(Side::Server) => {
            note_related_request(request, state.session.get(), cx);
        }
        Event::Response { request, answer: Answer::Task(task) } => {
            check_creation(task, request, state.session.get(), cx);
            check_status(task, event, state.session.get(), cx);
        }
        Event::Response { request, answer: Answer::Result(result) } => match request.name() {
            // The extension only acknowledges a cancellation, and may not honour it.
            method::CANCEL_TASK if is_extension(cx) => {}
            method::GET_TASK | method::CANCEL_TASK => {
                check_id(result.get("taskId"), request.target, cx);
                check_status(result, event, state.session.get(), cx);
            }
            method::LIST_TASKS => {
                for task in result.get("tasks").into_iter().flat_map(Json::items) {
                    check_status(task, event, state.session.get(), cx);
                }
            }
            method::GET_TASK_RESULT if !is_extension(cx) => {
                check_related_task(result, request.target, Severity::Error, cx);
                check_delivery(result, request, state.session.get(), cx);
            }
            _ if request.sender == Some(Side::Server) => {
                let task = state.session.get::<Tasks>().related.remove(&request.serial);
                if task.is_some() && cx.is_proven() {
                    check_related_task(result, task, Severity::Warning, cx);
                }
            }
            _ => {}
        },
        Event::Response { request, answer: Answer::Error(error) }
            if request.name() == method::CANCEL_TASK && !is_extension(cx) =>
        {
            check_refusal(error, request, state.session.get(), cx);
        }
        Event::Notification { .. } if !cx.skip_if_untimed() => {
            if let Some(task) = cx.envelope.params {
                check_status(task, event, state.session.get(), cx);
            }
        }
        _ => {}
    }
}

fn is_extension(cx: &SessionContext<'_, '_>) -> bool {
    cx.view.revision.map(Era::of) == Some(Era::Stateless)
}

fn check_creation(
    task: Json<'_>,
    request: &Request<'_>,
    Tasks { by_key: tasks, .. }: &mut Tasks,
    cx: &mut SessionContext<'_, '_>,
) -> Option<()> {
    if let Some(status) = task.get("status").filter(|it| !it.is_str("working") && !is_extension(cx))
    {
        let (message, help) =
            ("a new task must be `working`", "report any later status through `tasks/get`");
        cx.report(&INVALID_TASK_STATUS, status, message, help).warning().fallback();
    }
    let id = task.get("taskId")?;
    let known = tasks.get_or_insert_with(tasks.key_of(task, request.sender)?, Task::default);
    let first = known.created.replace(cx.mark(id))?;
    *known = Task { created: known.created, ..Task::default() };
    if cx.is_proven() {
        cx.report(
            &INVALID_TASK_ID,
            id,
            "an earlier task has the same id",
            "give each task a new id",
        )
        .related(Some(first), "first used here");
    }
    None
}

/// `expected` is the hash of the id in the request.
fn check_id(id: Option<Json<'_>>, expected: Option<u64>, cx: &mut SessionContext<'_, '_>) {
    let differs = |id: &Json<'_>| hash_str(*id).zip(expected).is_some_and(|(a, b)| a != b);
    if let Some(id) = id.filter(differs).filter(|_| !cx.view.session.is_ambiguous) {
        cx.report(
            &INVALID_TASK_ID,
            id,
            "the request asked about another task",
            "echo the request's `taskId`",
        );
    }
}

fn check_related_task(
    result: Json<'_>,
    expected: Option<u64>,
    if_absent: Severity,
    cx: &mut SessionContext<'_, '_>,
) {
    let id = result.get("_meta").and_then(|meta| meta.get(RELATED_TASK)?.get("taskId"));
    check_id(id, expected, cx);
    if id.is_none() {
        let help = format!("add `{RELATED_TASK}` with the `taskId` to `_meta`");
        cx.report(&INVALID_TASK_ID, result, "this result does not name its task", help)
            .warning_if(if_absent == Severity::Warning);
    }
}

/// Remembers a request that the server makes for one of its tasks.
fn note_related_request(
    request: &Request<'_>,
    tasks: &mut Tasks,
    cx: &SessionContext<'_, '_>,
) -> Option<()> {
    let id = hash_str(cx.envelope.meta(RELATED_TASK)?.get("taskId")?)?;
    tasks.by_key.get(&(id, Side::Client))?;
    tasks.related.insert(request.serial, id);
    None
}

fn check_delivery(
    result: Json<'_>,
    request: &Request<'_>,
    tasks: &mut Tasks,
    cx: &mut SessionContext<'_, '_>,
) -> Option<()> {
    let known = tasks.target_of(request)?;
    // An archive has a response that blocked before the requests that were made meanwhile.
    if cx.message.context().exchange.is_none_or(|it| it.is_recorded()) {
        let end = End { status: None, serial: cx.view.serial, mark: cx.mark(result) };
        known.delivery.get_or_insert(end);
    }
    let flag = result.get("isError").filter(|it| it.as_bool() == Some(true))?;
    let is_new = known.failure.replace(cx.mark(flag)).is_none();
    let end = known.end.filter(|end| is_new && end.status == Some("completed"))?;
    report_completed_failure(flag, end.mark, "it completed here", cx);
    None
}

fn report_completed_failure(
    at: Json<'_>,
    earlier: Mark,
    label: &'static str,
    cx: &mut SessionContext<'_, '_>,
) {
    if cx.is_proven() {
        let message = "the task is `completed`, but its result has `isError`";
        cx.report(&INVALID_TASK_STATUS, at, message, "give such a task the status `failed`")
            .warning()
            .related(Some(earlier), label);
    }
}

/// Checks the error that answers `tasks/cancel`.
fn check_refusal(
    error: Json<'_>,
    request: &Request<'_>,
    tasks: &mut Tasks,
    cx: &mut SessionContext<'_, '_>,
) -> Option<()> {
    let end = tasks.target_of(request)?.end_before(Some(request), cx)?;
    let code = cx.envelope.error_code()?;
    // A receiver that cannot cancel at all does not look at the task.
    if ![code::INVALID_PARAMS, code::METHOD_NOT_FOUND].contains(&code) {
        let message = "a task that has ended must be refused with -32602";
        cx.report(&INVALID_TASK_STATUS, error.get("code")?, message, "use that code")
            .warning_if(code == code::INTERNAL_ERROR)
            .related(Some(end.mark), "it ended here")
            .fallback();
    }
    None
}

fn check_status(
    task: Json<'_>,
    event: &Event<'_>,
    Tasks { by_key: tasks, .. }: &mut Tasks,
    cx: &mut SessionContext<'_, '_>,
) -> Option<()> {
    let (request, status) = (event.request(), task.get("status")?);
    let is_cancel = request.is_some_and(|request| request.name() == method::CANCEL_TASK);
    let requester = match *event {
        Event::Notification { sender, .. } => sender.map(Side::other),
        _ => request?.sender,
    };
    let known = tasks.get_or_insert_with(tasks.key_of(task, requester)?, Task::default);
    let name = final_status(status);
    match known.end_before(request, cx) {
        Some(end) if name.is_none() || end.status.is_some_and(|it| Some(it) != name) => {
            let message = match end.status {
                Some(earlier) => format!("the task was `{earlier}`"),
                None => "the task's result was already delivered".to_owned(),
            };
            cx.report(&REOPENED_TASK, status, message, "keep a final status")
                .warning_if(request.is_none())
                .related(Some(end.mark), "it ended here")
                .fallback();
        }
        Some(end) if is_cancel => {
            cx.report(
                &INVALID_TASK_STATUS,
                status,
                "the task had already ended",
                "refuse to cancel it, with error -32602",
            )
            .related(Some(end.mark), "it ended here");
        }
        _ => {}
    }
    if is_cancel && !status.is_str("cancelled") {
        let help = "cancel the task before answering, or refuse with error -32602 if it has ended";
        cx.report(&INVALID_TASK_STATUS, status, "a cancelled task must be `cancelled`", help)
            .fallback();
    }
    if known.end.is_none() {
        known.end =
            Some(End { status: Some(name?), serial: cx.view.serial, mark: cx.mark(status) });
        let failure = known.failure.filter(|_| name == Some("completed"))?;
        report_completed_failure(status, failure, "the result", cx);
    }
    None
}
