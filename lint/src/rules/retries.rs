//! The retry of a request whose result asked for more input.
//!
//! A stateless server's log may mix clients and lack what its replicas served, so a retry that
//! matches no earlier result is not reported there.

use mcplumb_scan::json::Json;
use mcplumb_schema::method;

use super::examples::STATELESS_READ;
use crate::context::{RuleState, SessionContext};
use crate::envelope::Id;
use crate::recent::Recent;
use crate::recognize::ResultShape;
use crate::registry::Registry;
use crate::rule::{Example, Rule, Severity};
use crate::session::{Answer, Event, Request};
use crate::source::Mark;
use crate::type_map::State;

const CLAUSE: &str = r#"2026-07-28, basic/patterns/mrtr, "Client Requirements""#;
const ASKS_AGAIN: &str =
    r#"{"jsonrpc":"2.0","id":1,"result":{"resultType":"input_required","requestState":"step-1"}}"#;
const RETRY: &str = r#"{"jsonrpc":"2.0","id":2,"method":"prompts/get","params":{"name":"review","requestState":"step-1","_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}}}"#;

static ALTERED_REQUEST_STATE: Rule = Rule {
    name: "altered-request-state",
    severity: Severity::Error,
    what: "A retry has a `requestState` that the server did not give for that request, or lacks \
           the one that it gave.",
    why: "It is all that a stateless server remembers of the first attempt. A log is exempt, \
          because another replica may have given the state.",
    clause: CLAUSE,
    example: Some(Example {
        setup: &[STATELESS_READ, ASKS_AGAIN],
        bad: r#"{"jsonrpc":"2.0","id":2,"method":"prompts/get","params":{"name":"review","requestState":"step-2","_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}}}"#,
        good: RETRY,
    }),
};

static RETRY_WITH_SAME_ID: Rule = Rule {
    name: "retry-with-same-id",
    severity: Severity::Error,
    what: "A retry has the id of the request that it repeats.",
    why: "The two are independent requests, and a proxy or cache may take one for the other.",
    clause: CLAUSE,
    example: Some(Example {
        setup: &[STATELESS_READ, ASKS_AGAIN],
        bad: r#"{"jsonrpc":"2.0","id":1,"method":"prompts/get","params":{"name":"review","requestState":"step-1","_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}}}"#,
        good: RETRY,
    }),
};

static MISSING_INPUT_RESPONSE: Rule = Rule {
    name: "missing-input-response",
    severity: Severity::Warning,
    what: "A retry does not answer one of the server's `inputRequests`, or answers it with the \
           result of another method.",
    why: "The client must gather every input before it retries. This is a warning because the \
          server can recover by asking again.",
    clause: CLAUSE,
    example: Some(Example {
        setup: &[
            r#"{"jsonrpc":"2.0","id":1,"method":"prompts/get","params":{"name":"review","_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{"roots":{}}}}}"#,
            r#"{"jsonrpc":"2.0","id":1,"result":{"resultType":"input_required","requestState":"step-1","inputRequests":{"folders":{"method":"roots/list"}}}}"#,
        ],
        bad: RETRY,
        good: r#"{"jsonrpc":"2.0","id":2,"method":"prompts/get","params":{"name":"review","requestState":"step-1","inputResponses":{"folders":{"roots":[]}},"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}}}"#,
    }),
};

pub(super) fn register(registry: &mut Registry) {
    registry
        .rules(&[&ALTERED_REQUEST_STATE, &RETRY_WITH_SAME_ID, &MISSING_INPUT_RESPONSE])
        .on_events(&[method::CALL_TOOL, method::GET_PROMPT, method::READ_RESOURCE], check);
}

/// A result that asked for input.
struct Asked {
    /// The id of its request, if it is certain which request that is.
    id: Option<Id>,
    request: Mark,
    inputs: Vec<Input>,
    /// How many such results await a retry. With several, a retry may be for any of them.
    open: u32,
}

/// A member of `inputRequests`.
struct Input {
    key: String,
    method: Option<String>,
    mark: Mark,
}

/// By the key of the retry that each calls for.
#[derive(Default)]
struct Retries(Recent<u64, Asked, 4096>);

impl State for Retries {
    fn memory(&self) -> usize {
        self.0.memory() * 2
    }
}

fn check(event: &Event<'_>, state: &mut RuleState<'_>, cx: &mut SessionContext<'_, '_>) {
    match *event {
        Event::Response { request, answer: Answer::InputRequired(result) } => {
            let Retries(retries) = state.session.get();
            let key = request.retry_key(result.get("requestState"));
            let keys = result.get("inputRequests").into_iter().flat_map(Json::members);
            let inputs = keys.filter_map(|(key, input)| {
                let method = input.get("method").and_then(Json::as_str).map(Into::into);
                Some(Input { key: key.as_str()?.into(), method, mark: cx.mark(key) })
            });
            let open = retries.get(&key).map_or(0, |asked| asked.open).saturating_add(1);
            retries.insert(
                key,
                Asked {
                    id: Some(request.id),
                    request: request.mark,
                    inputs: inputs.collect(),
                    open,
                },
            );
        }
        Event::Request(request) if cx.is_proven() => {
            if let Some(retries) = state.session.find() {
                check_retry(request, retries, cx);
            }
        }
        _ => {}
    }
}

fn check_retry(
    request: &Request<'_>,
    Retries(retries): &mut Retries,
    cx: &mut SessionContext<'_, '_>,
) -> Option<()> {
    let (state, responses) =
        (cx.envelope.param("requestState"), cx.envelope.param("inputResponses"));
    let at = state.or(responses)?;
    let has_forgotten = retries.has_forgotten();
    let Some(asked) = retries.get_mut(&request.retry_key(state)) else {
        let message = match state {
            _ if cx.is_in_log() => return None,
            _ if has_forgotten => {
                cx.exceed_limit("the session has more requests for input than can be remembered");
                return None;
            }
            Some(_) => "the server gave no such `requestState` for this request",
            None => "this retry lacks the `requestState` that the server gave",
        };
        cx.report(&ALTERED_REQUEST_STATE, at, message, "echo it exactly as it came").fallback();
        return None;
    };
    // Two open results with one key leave it unclear which is meant, until both are settled.
    let is_only = asked.open == 1;
    asked.open = asked.open.saturating_sub(1);
    if !is_only {
        asked.inputs.clear();
        asked.id = None;
        return None;
    }
    if asked.id == Some(request.id) {
        let message = "this retry has the id of its first attempt";
        let id = cx.envelope.id?;
        cx.report(&RETRY_WITH_SAME_ID, id, message, "give the retry a new id")
            .related(Some(asked.request), "the first attempt");
    }
    for Input { key, method, mark } in &asked.inputs {
        let (at, message, help) = match responses.and_then(|it| it.get(key)) {
            None => (
                responses.unwrap_or(at),
                format!("this retry does not answer the input request `{key}`"),
                "add it to `inputResponses`",
            ),
            Some(answer) => match ResultShape::nearest(answer).zip(method.as_deref()) {
                Some((shape, asked)) if shape.method != asked && ResultShape::exists_for(asked) => {
                    (
                        answer,
                        format!(
                            "this is a result of `{}`, but `{asked}` was requested",
                            shape.method
                        ),
                        "put each answer under the key of its request",
                    )
                }
                _ => continue,
            },
        };
        cx.report(&MISSING_INPUT_RESPONSE, at, message, help)
            .related(Some(*mark), "requested here");
    }
    None
}
