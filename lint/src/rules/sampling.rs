//! The use of tools within sampling.

use foldhash::{HashMap, HashSet};
use mcplumb_scan::json::{Json, Kind};
use mcplumb_schema::method;

use crate::context::{RuleContext, RuleState, SessionContext};
use crate::location::Location;
use crate::registry::Registry;
use crate::rule::{Example, Rule, Severity};
use crate::session::{Answer, Event};
use crate::type_map::State;

static UNBALANCED_TOOL_USE: Rule = Rule {
    name: "unbalanced-tool-use",
    severity: Severity::Error,
    what: "In a sampling request, a tool use is not answered by the next message, or a message \
           mixes tool results with other content.",
    why: "The model providers' APIs reject such a history, so the client cannot pass it on.",
    clause: r#"2025-11-25 on, client/sampling, "Tool Result Messages" and "Tool Use and Result Balance""#,
    example: Some(Example {
        setup: &[],
        bad: r#"{"method":"sampling/createMessage","params":{"maxTokens":99,"messages":[{"role":"assistant","content":{"type":"tool_use","id":"u1","name":"find","input":{}}},{"role":"user","content":{"type":"text","text":"Go on"}}]}}"#,
        good: r#"{"method":"sampling/createMessage","params":{"maxTokens":99,"messages":[{"role":"assistant","content":{"type":"tool_use","id":"u1","name":"find","input":{}}},{"role":"user","content":{"type":"tool_result","toolUseId":"u1","content":[]}}]}}"#,
    }),
};

static IGNORED_TOOL_CHOICE: Rule = Rule {
    name: "ignored-tool-choice",
    severity: Severity::Error,
    what: "A sampling result uses a tool although `toolChoice` is `none`, or ends its turn without \
           one although it is `required`.",
    why: "Servers end a tool loop with `none`, and expect a tool call to parse after `required`.",
    clause: r#"2025-11-25 on, client/sampling, "Tool Choice Modes""#,
    example: Some(Example {
        setup: &[
            r#"{"jsonrpc":"2.0","id":1,"method":"sampling/createMessage","params":{"maxTokens":99,"messages":[],"tools":[],"toolChoice":{"mode":"none"}}}"#,
        ],
        bad: r#"{"jsonrpc":"2.0","id":1,"result":{"model":"m","role":"assistant","content":{"type":"tool_use","id":"u1","name":"find","input":{}}}}"#,
        good: r#"{"jsonrpc":"2.0","id":1,"result":{"model":"m","role":"assistant","content":{"type":"text","text":"Done"}}}"#,
    }),
};

pub(super) fn register(registry: &mut Registry) {
    let messages = Location::call(method::CREATE_MESSAGE, &["params", "messages"]);
    registry.rules(&[&UNBALANCED_TOOL_USE]).on_value(messages, check_balance);
    registry.rules(&[&IGNORED_TOOL_CHOICE]).on_events(&[method::CREATE_MESSAGE], check_choice);
}

fn check_balance(cx: &mut RuleContext<'_, '_>, messages: Json<'_>) {
    if messages.is_elided() {
        return;
    }
    let following = messages.items().skip(1).map(Some).chain([None]);
    for (message, next) in messages.items().zip(following) {
        let answered: HashSet<_> = next
            .into_iter()
            .flat_map(blocks)
            .filter_map(|it| it.get("toolUseId")?.as_str())
            .collect();
        for id in blocks(message).filter(|it| is_a(*it, "tool_use")).filter_map(|it| it.get("id")) {
            if id.as_str().is_some_and(|id| !answered.contains(&id)) {
                let help = "follow it with a user message that has a `tool_result` for each use";
                cx.report(
                    &UNBALANCED_TOOL_USE,
                    id,
                    "the next message has no result for this tool use",
                    help,
                );
            }
        }
        if blocks(message).any(|block| is_a(block, "tool_result"))
            && let Some(other) = blocks(message).find(|block| !is_a(*block, "tool_result"))
        {
            let message = "a message with tool results may hold nothing else";
            cx.report(&UNBALANCED_TOOL_USE, other, message, "move this to a message of its own");
        }
    }
}

/// Whether each pending request requires a tool or forbids one, by its serial number.
#[derive(Default)]
struct Choices(HashMap<u64, bool>);

impl State for Choices {
    fn memory(&self) -> usize {
        self.0.capacity() * size_of::<(u64, bool)>()
    }
}

fn check_choice(event: &Event<'_>, state: &mut RuleState<'_>, cx: &mut SessionContext<'_, '_>) {
    let Choices(choices) = state.session.get();
    match *event {
        Event::Request(request) => {
            let mode = cx.envelope.param("toolChoice").and_then(|choice| choice.get("mode"));
            if let Some(mode) = mode.filter(|mode| mode.is_str("required") || mode.is_str("none")) {
                choices.insert(request.serial, mode.is_str("required"));
            }
        }
        Event::Response { request, answer } => {
            let (Some(is_required), Answer::Result(result)) =
                (choices.remove(&request.serial), answer)
            else {
                return;
            };
            let help = "pass `toolChoice` on to the model";
            match (blocks(result).find(|block| is_a(*block, "tool_use")), result.get("stopReason"))
            {
                (Some(block), _) if !is_required => {
                    cx.report(
                        &IGNORED_TOOL_CHOICE,
                        block,
                        "the request forbids the use of tools",
                        help,
                    );
                }
                // A model that ran out of tokens has not completed its turn.
                (None, Some(reason)) if is_required && reason.is_str("endTurn") => {
                    cx.report(
                        &IGNORED_TOOL_CHOICE,
                        reason,
                        "the request requires the use of a tool",
                        help,
                    );
                }
                _ => {}
            }
        }
        _ => {}
    }
}

/// A message's content is one block, or a list of them.
fn blocks(message: Json<'_>) -> impl Iterator<Item = Json<'_>> {
    let content = message.get("content");
    let single = content.filter(|content| content.kind() == Kind::Object);
    content.into_iter().flat_map(|content| content.items()).chain(single)
}

fn is_a(block: Json<'_>, kind: &str) -> bool {
    block.get("type").is_some_and(|tag| tag.is_str(kind))
}
