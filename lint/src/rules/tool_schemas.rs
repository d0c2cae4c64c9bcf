//! Whether a tool's `inputSchema` and `outputSchema` are usable JSON Schemas.

use mcplumb_scan::json::{Json, Kind};

use crate::context::RuleContext;
use crate::diagnostic::HAS_PLACEHOLDERS;
use crate::envelope::hash;
use crate::location::TOOL;
use crate::registry::Registry;
use crate::rule::{Example, Rule, Severity};
use crate::user_schema::{self, Reference, Violation};

static INVALID_TOOL_SCHEMA: Rule = Rule {
    name: "invalid-tool-schema",
    severity: Severity::Error,
    what: "An `inputSchema` or `outputSchema` is not valid in its dialect of JSON Schema, or \
           has a pattern that is not an ECMA-262 regular expression.",
    why: "A client that compiles it drops the tool, or the whole list. Without `$schema` the \
          dialect is 2020-12; before 2025-11-25 any dialect will do. A bad pattern in an \
          `inputSchema` is a warning, because few clients compile that schema.",
    clause: r#"2025-11-25 on, basic, "JSON Schema Usage""#,
    example: Some(Example {
        setup: &[],
        bad: r#"{"name":"find","inputSchema":{"type":"object","properties":{"year":{"type":"int"}}}}"#,
        good: r#"{"name":"find","inputSchema":{"type":"object","properties":{"year":{"type":"integer"}}}}"#,
    }),
};

static DANGLING_SCHEMA_REFERENCE: Rule = Rule {
    name: "dangling-schema-reference",
    severity: Severity::Error,
    what: "A `$ref` in a tool's schema points to nothing in that schema. One that points outside \
           is a warning, and is never fetched.",
    why: "The client has only this schema, and must not fetch others.",
    clause: r#"2026-07-28, basic, "$ref Resolution""#,
    example: Some(Example {
        setup: &[],
        bad: r##"{"name":"find","inputSchema":{"type":"object","properties":{"q":{"$ref":"#/definitions/q"}},"$defs":{"q":{}}}}"##,
        good: r##"{"name":"find","inputSchema":{"type":"object","properties":{"q":{"$ref":"#/$defs/q"}},"$defs":{"q":{}}}}"##,
    }),
};

pub(super) fn register(registry: &mut Registry) {
    registry.rules(&[&INVALID_TOOL_SCHEMA, &DANGLING_SCHEMA_REFERENCE]).on_value(TOOL, check);
}

fn check(cx: &mut RuleContext<'_, '_>, tool: Json<'_>) {
    let output = tool.get("outputSchema").filter(|_| cx.schema.profile.has_structured_content);
    let has_default_dialect = cx.info.revision.is_some() && cx.schema.profile.has_default_dialect;
    for (schema, is_input) in [(tool.get("inputSchema"), true), (output, false)] {
        let Some(schema) = schema.filter(|schema| schema.kind() == Kind::Object) else { continue };
        let (cache, key) = (&cx.services.user_schemas, hash((schema.raw(), has_default_dialect)));
        if !cache.is_sound(key) && check_schema(cx, schema, has_default_dialect, is_input) {
            cache.mark_sound(key);
        }
    }
}

/// Returns whether the schema was checked and has no problem.
fn check_schema(
    cx: &mut RuleContext<'_, '_>,
    schema: Json<'_>,
    has_default_dialect: bool,
    is_input: bool,
) -> bool {
    if cx.has_placeholders(schema) {
        cx.skip(HAS_PLACEHOLDERS);
        return false;
    }
    let subschemas = user_schema::subschemas(schema);
    let Some(violations) = user_schema::meta_violations(schema, &subschemas, has_default_dialect)
    else {
        cx.skip("a tool's schema is in an unknown dialect");
        return false;
    };
    for Violation { at, reason, .. } in &violations {
        let mut keywords = subschemas.iter().flat_map(|subschema| subschema.members());
        let keyword = keywords.find(|(_, value)| value.same(*at)).and_then(|(key, _)| key.as_str());
        let help = how_to_fix(&keyword.unwrap_or_default(), *at);
        cx.report(
            &INVALID_TOOL_SCHEMA,
            *at,
            format!("this is not valid JSON Schema: {reason}"),
            help,
        )
        .fallback();
    }
    let patterns = invalid_patterns(&subschemas);
    for pattern in &patterns {
        let message = "this is not an ECMA-262 regular expression";
        let help =
            "write it as JavaScript does, without forms such as `(?P<name>…)`, `(?i)` or `\\Z`";
        cx.report(&INVALID_TOOL_SCHEMA, *pattern, message, help).warning_if(is_input);
    }
    let references = user_schema::references(schema, &subschemas);
    for (token, reference) in &references {
        let message = match reference {
            Reference::Dangling => "this points to nothing in the schema",
            Reference::External => "this points outside the schema, which clients do not fetch",
        };
        let help = "define it under this schema's `$defs`, and point there";
        cx.report(&DANGLING_SCHEMA_REFERENCE, *token, message, help)
            .warning_if(*reference == Reference::External);
    }
    violations.is_empty() && patterns.is_empty() && references.is_empty()
}

fn invalid_patterns<'a>(subschemas: &[Json<'a>]) -> Vec<Json<'a>> {
    let mut patterns = Vec::new();
    for (keyword, value) in subschemas.iter().flat_map(|schema| schema.members()) {
        if keyword.is_str("pattern") {
            patterns.push(value);
        } else if keyword.is_str("patternProperties") {
            patterns.extend(value.members().map(|(key, _)| key));
        }
    }
    patterns.retain(|token| {
        token.as_str().is_some_and(|it| !jsonschema_regex::is_valid_ecma_regex(&it))
    });
    patterns
}

fn how_to_fix(keyword: &str, value: Json<'_>) -> &'static str {
    match (keyword, value.kind()) {
        ("type", Kind::String) => "use string, number, integer, boolean, array, object or null",
        ("required", Kind::Bool) => "list the property's name in its object's `required` instead",
        ("items", Kind::Array) => {
            "a tuple is `prefixItems` in 2020-12; or name draft-07 in `$schema`"
        }
        ("exclusiveMinimum" | "exclusiveMaximum", Kind::Bool) => "give the bound itself here",
        _ => "correct it, or name its dialect in `$schema`",
    }
}
