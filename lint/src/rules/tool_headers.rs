//! The parameters of a tool that a client copies into HTTP headers.

use foldhash::HashSet;
use mcplumb_scan::json::Json;

use crate::context::RuleContext;
use crate::location::TOOL;
use crate::registry::Registry;
use crate::rule::{Example, Rule, Severity};
use crate::user_schema;

const KEYWORD: &str = "x-mcp-header";

/// Each type as a set of bits, in which `number` includes `integer`.
const TYPES: [(&str, u8); 7] = [
    ("array", 1),
    ("object", 1 << 1),
    ("number", 1 << 2 | 1 << 3),
    ("integer", 1 << 3),
    ("string", 1 << 4),
    ("boolean", 1 << 5),
    ("null", 1 << 6),
];
const NOT_IN_HEADER: u8 = 0b111;
const ANY_TYPE: u8 = u8::MAX;
/// How many schemas are visited for one parameter. References may be circular.
const MAX_STEPS: usize = 256;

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
        let types = allowed_types(schema, subschema, &mut { MAX_STEPS });
        let (message, help) = if name.is_empty() || !name.bytes().all(is_token) {
            ("this is not a valid header name", "use letters, digits and hyphens")
        } else if !parameters.contains(&subschema.span().start) {
            (
                "this annotation is not reached through `properties` alone",
                "move it out of `items`, `anyOf`, `$defs` and the like, or remove it",
            )
        } else if !seen.insert(name) {
            ("another parameter has this header, in upper or lower case", "rename one of them")
        } else if types != ANY_TYPE && types & NOT_IN_HEADER != 0 {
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

/// The [`TYPES`] that a schema allows, through its references and combinations.
fn allowed_types(root: Json<'_>, schema: Json<'_>, steps: &mut usize) -> u8 {
    let Some(left) = steps.checked_sub(1) else { return ANY_TYPE };
    *steps = left;
    let mut of = |schema| allowed_types(root, schema, steps);
    let named = |name: Json<'_>| TYPES.iter().find(|it| name.is_str(it.0)).map_or(0, |it| it.1);
    schema.members().fold(ANY_TYPE, |types, (keyword, value)| {
        types
            & match &*keyword.bytes() {
                b"type" => value.items().fold(named(value), |all, name| all | named(name)),
                b"anyOf" | b"oneOf" => value.items().fold(0, |all, branch| all | of(branch)),
                b"allOf" => value.items().fold(ANY_TYPE, |all, part| all & of(part)),
                b"$ref" => (value.as_str().and_then(|it| user_schema::follow(root, &it)))
                    .map_or(ANY_TYPE, &mut of),
                _ => ANY_TYPE,
            }
    })
}
