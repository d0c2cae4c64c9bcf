//! The statuses and ids of tasks, in 2025-11-25 and in the tasks extension.

use mcplumb_scan::json::Json;
use mcplumb_schema::method;

use super::examples::{CALL_AS_TASK, INITIALIZE, INITIALIZED, TASK_CREATED, TASKS_OFFERED};
use crate::context::{RuleState, SessionContext};
use crate::envelope::hash_str;
use crate::recent::Recent;
use crate::registry::Registry;
use crate::rule::{Example, Rule, Severity};
use crate::session::{Answer, Era, Event, Request, final_status};
use crate::source::Mark;
use crate::type_map::State;

const LIFECYCLE: &str = r#"2025-11-25, basic/utilities/tasks, "Task Status Lifecycle"; the tasks extension, "Task Status""#;
const RELATED_TASK: &str = "io.modelcontextprotocol/related-task";
const CANCEL: &str = r#"{"jsonrpc":"2.0","id":2,"method":"tasks/cancel","params":{"taskId":"t1"}}"#;
const CANCELLED: &str = r#"{"jsonrpc":"2.0","id":2,"result":{"taskId":"t1","status":"cancelled","ttl":null,"createdAt":"2025-11-25T10:00:00Z","lastUpdatedAt":"2025-11-25T10:00:00Z"}}"#;

static REOPENED_TASK: Rule = Rule {
    name: "reopened-task",
    severity: Severity::Error,
    what: "A task that had completed, failed or been cancelled gets another status.",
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
    what: "`tasks/cancel` succeeds without cancelling the task, or for a task that had ended. A new \
           task that is not `working` is a warning.",
    why: "The requester cannot tell whether the work has stopped. A task that has ended must be \
          refused with -32602.",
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
    what: "A new task has the id of an earlier one, or a result names another task than its \
           request. The result of `tasks/result` must name its task in `_meta`.",
    why: "The id is all that ties a status or a result to its task.",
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
    end: Option<End>,
}

/// The message that first gave a task a final status.
#[derive(Clone, Copy)]
struct End {
    status: &'static str,
    serial: u64,
    mark: Mark,
}

/// By the hash of the task's id.
#[derive(Default)]
struct Tasks(Recent<u64, Task, 4096>);

impl State for Tasks {
    fn memory(&self) -> usize {
        self.0.memory()
    }
}

fn check(event: &Event<'_>, state: &mut RuleState<'_>, cx: &mut SessionContext<'_, '_>) {
    match *event {
        Event::Response { request, answer: Answer::Task(task) } => {
            check_creation(task, state.session.get(), cx);
            check_status(task, Some(request), state.session.get(), cx);
        }
        Event::Response { request, answer: Answer::Result(result) } => match request.name() {
            // The extension only acknowledges a cancellation, and may not honour it.
            method::CANCEL_TASK if is_extension(cx) => {}
            method::GET_TASK | method::CANCEL_TASK => {
                check_id(result.get("taskId"), request, cx);
                check_status(result, Some(request), state.session.get(), cx);
            }
            method::LIST_TASKS => {
                for task in result.get("tasks").into_iter().flat_map(Json::items) {
                    check_status(task, Some(request), state.session.get(), cx);
                }
            }
            method::GET_TASK_RESULT if !is_extension(cx) => check_related_task(result, request, cx),
            _ => {}
        },
        Event::Notification { .. } if !cx.skip_if_untimed() => {
            if let Some(task) = cx.envelope.params {
                check_status(task, None, state.session.get(), cx);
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
    Tasks(tasks): &mut Tasks,
    cx: &mut SessionContext<'_, '_>,
) -> Option<()> {
    if let Some(status) = task.get("status").filter(|it| !it.is_str("working") && !is_extension(cx))
    {
        let (message, help) =
            ("a new task must be `working`", "report any later status through `tasks/get`");
        cx.report(&INVALID_TASK_STATUS, status, message, help).warning().fallback();
    }
    let id = task.get("taskId")?;
    let known = tasks.get_or_insert_with(hash_str(id)?, Task::default);
    let first = known.created.replace(cx.mark(id))?;
    known.end = None;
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

fn check_id(id: Option<Json<'_>>, request: &Request<'_>, cx: &mut SessionContext<'_, '_>) {
    let differs = |id: &Json<'_>| hash_str(*id).zip(request.target).is_some_and(|(a, b)| a != b);
    if let Some(id) = id.filter(differs).filter(|_| !cx.view.session.is_ambiguous) {
        cx.report(
            &INVALID_TASK_ID,
            id,
            "the request asked about another task",
            "echo the request's `taskId`",
        );
    }
}

fn check_related_task(result: Json<'_>, request: &Request<'_>, cx: &mut SessionContext<'_, '_>) {
    let id = result.get("_meta").and_then(|meta| meta.get(RELATED_TASK)?.get("taskId"));
    check_id(id, request, cx);
    if id.is_none() {
        let help = format!("add `{RELATED_TASK}` with the `taskId` to `_meta`");
        cx.report(&INVALID_TASK_ID, result, "this result does not name its task", help);
    }
}

/// `request` is absent for a notification.
fn check_status(
    task: Json<'_>,
    request: Option<&Request<'_>>,
    Tasks(tasks): &mut Tasks,
    cx: &mut SessionContext<'_, '_>,
) -> Option<()> {
    let (key, status) = (hash_str(task.get("taskId")?)?, task.get("status")?);
    let known = tasks.get_or_insert_with(key, Task::default);
    // A response that was already under way cannot know of the end.
    let asked_at = request.map_or(cx.view.serial, |request| request.serial);
    let end = known.end.filter(|end| end.serial < asked_at && cx.is_proven());
    let is_cancel = request.is_some_and(|request| request.name() == method::CANCEL_TASK);
    match end {
        Some(end) if !status.is_str(end.status) => {
            let message = format!("the task was `{}`", end.status);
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
    let end = End { status: final_status(status)?, serial: cx.view.serial, mark: cx.mark(status) };
    known.end.get_or_insert(end);
    None
}
