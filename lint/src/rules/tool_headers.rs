//! The parameters of a tool that a client copies into HTTP headers.

use foldhash::HashSet;
use mcplumb_scan::json::Json;

use crate::context::RuleContext;
use crate::location::TOOL;
use crate::registry::Registry;
use crate::rule::{Example, Rule, Severity};
use crate::user_schema;

const KEYWORD: &str = "x-mcp-header";

static INVALID_HEADER_ANNOTATION: Rule = Rule {
    name: "invalid-header-annotation",
    severity: Severity::Error,
    what: "An `x-mcp-header` is not a valid header name, is used twice, is not reached through \
           `properties` alone, or marks a parameter that is not a string, an integer or a boolean.",
    why: "Clients on HTTP must drop such a tool from the list.",
    clause: r#"2026-07-28, server/tools, "x-mcp-header""#,
    example: Some(Example {
        setup: &[],
        bad: r#"{"name":"find","inputSchema":{"type":"object","properties":{"shelf":{"type":"string","x-mcp-header":"Book shelf"}}}}"#,
        good: r#"{"name":"find","inputSchema":{"type":"object","properties":{"shelf":{"type":"string","x-mcp-header":"Shelf"}}}}"#,
    }),
};

pub(super) fn register(registry: &mut Registry) {
    registry.rules(&[&INVALID_HEADER_ANNOTATION]).on_value(TOOL, check);
}

fn check(cx: &mut RuleContext<'_, '_>, tool: Json<'_>) {
    let has_headers = cx.info.revision.is_none() || cx.schema.profile.http.has_routing_headers;
    let Some(schema) =
        tool.get("inputSchema").filter(|it| has_headers && it.raw().contains(KEYWORD))
    else {
        return;
    };
    let (parameters, mut seen) = (parameters(schema), HashSet::default());
    for subschema in user_schema::subschemas(schema) {
        let Some(token) = subschema.get(KEYWORD) else { continue };
        let name = token.as_str().unwrap_or_default().to_ascii_lowercase();
        let is_token =
            |byte: u8| byte.is_ascii_alphanumeric() || b"!#$%&'*+-.^_`|~".contains(&byte);
        let mut types = subschema.get("type").into_iter().flat_map(|it| it.items().chain([it]));
        let (message, help) = if name.is_empty() || !name.bytes().all(is_token) {
            ("this is not a valid header name", "use letters, digits and hyphens")
        } else if !parameters.contains(&subschema.span().start) {
            (
                "this annotation is not reached through `properties` alone",
                "move it out of `items`, `anyOf`, `$defs` and the like, or remove it",
            )
        } else if !seen.insert(name) {
            ("another parameter has this header, in upper or lower case", "rename one of them")
        } else if types.any(|it| ["number", "array", "object"].iter().any(|name| it.is_str(name))) {
            ("only a string, an integer or a boolean can go into a header", "remove the annotation")
        } else {
            continue;
        };
        cx.report(&INVALID_HEADER_ANNOTATION, token, message, help);
    }
}

/// The offsets of the schemas that a chain of `properties` leads to.
fn parameters(root: Json<'_>) -> HashSet<usize> {
    let (mut found, mut open) = (HashSet::default(), vec![root]);
    while let Some(schema) = open.pop() {
        for (_, parameter) in schema.get("properties").into_iter().flat_map(Json::members) {
            found.insert(parameter.span().start);
            open.push(parameter);
        }
    }
    found
}
