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
          `inputSchema` is a warning, because few clients compile that schema. So is a needless \
          escape in an `outputSchema`, which only some clients refuse.",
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
        cx.skip(user_schema::UNKNOWN_DIALECT);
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
    let mut has_bad_pattern = false;
    for pattern in patterns(&subschemas) {
        has_bad_pattern |= check_pattern(cx, pattern, is_input);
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
    violations.is_empty() && !has_bad_pattern && references.is_empty()
}

fn patterns<'a>(subschemas: &[Json<'a>]) -> Vec<Json<'a>> {
    let mut patterns = Vec::new();
    for (keyword, value) in subschemas.iter().flat_map(|schema| schema.members()) {
        if keyword.is_str("pattern") {
            patterns.push(value);
        } else if keyword.is_str("patternProperties") {
            patterns.extend(value.members().map(|(key, _)| key));
        }
    }
    patterns
}

/// Returns whether the pattern is reported.
fn check_pattern(cx: &mut RuleContext<'_, '_>, token: Json<'_>, is_input: bool) -> bool {
    let Some(pattern) = token.as_str() else { return false };
    // This allows needless escapes, which only the `u` flag forbids.
    let is_valid = jsonschema_regex::is_valid_ecma_regex(&pattern);
    let refusal = || regress::Regex::with_flags(&pattern, "u").err();
    let (message, help) = if !is_valid {
        let cause = refusal().map_or_else(String::new, |error| {
            format!(": {}", error.text.trim_end_matches('.').to_lowercase())
        });
        (
            format!("this is not an ECMA-262 regular expression{cause}"),
            r"write it as JavaScript does with the `u` flag, without forms such as `(?P<name>…)`, `(?i)`, `\Z` or `[\w-.]`",
        )
    } else if !is_input && refusal().is_some() {
        (
            "the TypeScript SDK cannot compile this pattern, because it sets the `u` flag"
                .to_owned(),
            r"remove needless escapes such as `\_`, and check the names in `\p{…}`",
        )
    } else {
        return false;
    };
    cx.report(&INVALID_TOOL_SCHEMA, token, message, help).warning_if(is_input || is_valid);
    true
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
