//! The use of tools within a sampling request.

use mcplumb_scan::json::{Json, Kind};

use super::Case;
use crate::{Example, Rule, Severity};

pub(crate) static UNBALANCED_TOOL_USE: Rule = Rule {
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

pub(crate) fn check<'a>(case: &mut Case<'a, '_>, request: Json<'a>) {
    let Some(messages) = request.at("/params/messages").filter(|it| !it.is_elided()) else {
        return;
    };
    let following = messages.items().skip(1).map(Some).chain([None]);
    for (message, next) in messages.items().zip(following) {
        let answered: foldhash::HashSet<_> = next
            .into_iter()
            .flat_map(blocks)
            .filter_map(|it| it.get("toolUseId")?.as_str())
            .collect();
        for id in blocks(message).filter(|it| is_a(*it, "tool_use")).filter_map(|it| it.get("id")) {
            if id.as_str().is_some_and(|id| !answered.contains(&id)) {
                let help = "follow it with a user message that has a `tool_result` for each use";
                case.faults.report(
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
            case.faults.report(
                &UNBALANCED_TOOL_USE,
                other,
                message,
                "move this to a message of its own",
            );
        }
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
