use mcplumb_listing::Cost;
use mcplumb_scan::json::Json;

use super::listing_total::{self, ListingTotal};
use crate::context::Services;
use crate::diagnostic::Reporter;
use crate::registry::Registry;
use crate::rule::{Rule, Severity};
use crate::wording::tool_name;

static RULE: Rule = Rule {
    name: "over-token-budget",
    severity: Severity::Error,
    what: "A server's tools have more estimated tokens than `max-tokens` allows.",
    why: "Clients send every definition to the model with every request.",
    clause: "`max-tokens` in the configuration, or `--max-tokens`",
    example: None,
};

pub(super) fn register(registry: &mut Registry) {
    listing_total::register::<Tokens>(registry.rules(&[&RULE]));
}

struct Tokens;

fn tokens(tool: Json<'_>) -> usize {
    Cost::of(&tool.to_value()).tokens
}

impl ListingTotal for Tokens {
    fn limit(_: &Reporter<'_>, services: &Services) -> Option<usize> {
        services.max_tokens
    }

    fn measure(tools: Json<'_>) -> usize {
        tools.items().map(tokens).sum()
    }

    fn report(reporter: &mut Reporter<'_>, tools: Json<'_>, total: usize, limit: usize) {
        let message = format!("the tools have about {total} tokens, and the budget is {limit}");
        let largest = tools.items().map(|tool| (tool, tokens(tool))).max_by_key(|(_, size)| *size);
        let hint = largest
            .map(|(tool, size)| format!("; the largest here is {}, with {size}", tool_name(tool)));
        let help = format!("shorten them, or raise `max-tokens`{}", hint.unwrap_or_default());
        reporter.report(&RULE, tools, message, help);
    }
}
