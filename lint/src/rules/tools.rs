//! The definition of a tool.

use foldhash::HashSet;
use mcplumb_scan::json::{Json, Kind};
use mcplumb_schema::Revision;

use super::Case;
use crate::envelope::hash;
use crate::fault::{Faults, quote};
use crate::user_schema::{self, Reference};
use crate::{Example, Rule, Severity};

const FIND: &str = r#"{"name":"find_book","inputSchema":{"type":"object"}}"#;

pub(crate) static INVALID_TOOL_NAME: Rule = Rule {
    name: "invalid-tool-name",
    severity: Severity::Warning,
    what: "A tool's name is not 1 to 128 ASCII letters, digits, `_`, `-` and `.`, or is listed twice.",
    why: "Clients pass the name to model APIs, which refuse others, and call a tool by its name alone.",
    clause: r#"2025-11-25 on, server/tools, "Tool Names""#,
    example: Some(Example {
        setup: &[],
        bad: r#"{"name":"Find a book","inputSchema":{"type":"object"}}"#,
        good: FIND,
    }),
};

pub(crate) static INVALID_TOOL_SCHEMA: Rule = Rule {
    name: "invalid-tool-schema",
    severity: Severity::Error,
    what: "An `inputSchema` or `outputSchema` is not valid in its dialect of JSON Schema.",
    why: "A client that compiles it drops the tool, or the whole list. Without `$schema` the \
          dialect is 2020-12; before 2025-11-25 any dialect will do.",
    clause: r#"2025-11-25 on, basic, "JSON Schema Usage""#,
    example: Some(Example {
        setup: &[],
        bad: r#"{"name":"find","inputSchema":{"type":"object","properties":{"year":{"type":"int"}}}}"#,
        good: r#"{"name":"find","inputSchema":{"type":"object","properties":{"year":{"type":"integer"}}}}"#,
    }),
};

pub(crate) static DANGLING_SCHEMA_REFERENCE: Rule = Rule {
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

pub(crate) static INVALID_HEADER_ANNOTATION: Rule = Rule {
    name: "invalid-header-annotation",
    severity: Severity::Error,
    what: "An `x-mcp-header` is no valid header name, is used twice, or marks a parameter that is \
           not a string, an integer or a boolean.",
    why: "Clients on HTTP must drop such a tool from the list.",
    clause: r#"2026-07-28, server/tools, "x-mcp-header""#,
    example: Some(Example {
        setup: &[],
        bad: r#"{"name":"find","inputSchema":{"type":"object","properties":{"shelf":{"type":"string","x-mcp-header":"Book shelf"}}}}"#,
        good: r#"{"name":"find","inputSchema":{"type":"object","properties":{"shelf":{"type":"string","x-mcp-header":"Shelf"}}}}"#,
    }),
};

pub(crate) fn check_list<'a>(case: &mut Case<'a, '_>, result: Json<'a>) {
    let tools = result.get("tools").into_iter().flat_map(|tools| tools.items());
    let mut seen = HashSet::default();
    for name in tools.filter_map(|tool| tool.get("name")) {
        if name.as_str().is_some_and(|text| !seen.insert(text)) {
            let message = format!("another tool is named {} too", quote(name));
            case.faults.report(&INVALID_TOOL_NAME, name, message, "rename one of them");
        }
    }
}

pub(crate) fn check<'a>(case: &mut Case<'a, '_>, tool: Json<'a>) {
    let revision = case.standard.revision;
    if let Some(name) = tool.get("name").filter(|_| revision >= Revision::V2025_11_25) {
        check_name(name, case.faults);
    }
    let output = tool.get("outputSchema").filter(|_| revision >= Revision::V2025_06_18);
    for schema in tool.get("inputSchema").into_iter().chain(output) {
        // A server lists the same tools again and again.
        let key = hash((schema.raw(), revision, case.facts.revision.is_some()));
        if schema.kind() == Kind::Object && !case.linter.sound_schemas.contains(key) {
            let earlier = case.faults.notes.faults.len();
            check_schema(case, schema);
            if case.faults.notes.faults.len() == earlier && case.faults.notes.unchecked.is_none() {
                case.linter.sound_schemas.insert(key);
            }
        }
    }
}

fn check_name<'a>(name: Json<'a>, faults: &mut Faults<'a>) {
    let Some(text) = name.as_str() else { return };
    let message =
        if !text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-.".contains(&byte)) {
            "a tool's name should have only ASCII letters, digits, `_`, `-` and `.`"
        } else if !(1..=128).contains(&text.len()) {
            "a tool's name should have 1 to 128 characters"
        } else {
            return;
        };
    faults.report(
        &INVALID_TOOL_NAME,
        name,
        message,
        "keep the name plain, and put the wording in `title`",
    );
}

fn check_schema<'a>(case: &mut Case<'a, '_>, schema: Json<'a>) {
    let faults = &mut *case.faults;
    if schema.descendants().any(|token| faults.is_placeholder(token)) {
        return faults.could_not_check(crate::fault::PLACEHOLDER);
    }
    let has_default_dialect = case.facts.revision >= Some(Revision::V2025_11_25);
    let Some(errors) = user_schema::meta_errors(schema, has_default_dialect) else {
        return faults.could_not_check("a tool's schema is in an unknown dialect");
    };
    for (at, why) in errors {
        let message = format!("this is not valid JSON Schema: {why}");
        let fault = faults.report(&INVALID_TOOL_SCHEMA, at, message, "");
        fault.help = how_to_mend(fault.pointer.rsplit('/').next().unwrap_or_default(), at).into();
        fault.yields = true;
    }
    let subschemas = user_schema::subschemas(schema);
    for (token, reference) in user_schema::references(schema, &subschemas) {
        let message = match reference {
            Reference::Dangling => "this points to nothing in the schema",
            Reference::External => "this points outside the schema, which clients do not fetch",
        };
        let help = "define it under this schema's `$defs`, and point there";
        faults
            .report(&DANGLING_SCHEMA_REFERENCE, token, message, help)
            .soften(reference == Reference::External);
    }
    if case.facts.revision.is_none_or(|revision| revision >= Revision::V2026_07_28) {
        check_headers(&subschemas, faults);
    }
}

fn how_to_mend(keyword: &str, value: Json<'_>) -> &'static str {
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

fn check_headers<'a>(subschemas: &[Json<'a>], faults: &mut Faults<'a>) {
    let mut seen = HashSet::default();
    for parameter in subschemas {
        let Some(token) = parameter.get("x-mcp-header") else { continue };
        let name = token.as_str().unwrap_or_default().to_ascii_lowercase();
        let is_token =
            |byte: u8| byte.is_ascii_alphanumeric() || b"!#$%&'*+-.^_`|~".contains(&byte);
        let has_type = |name| parameter.get("type").is_some_and(|it| it.is_str(name));
        let (message, help) = if name.is_empty() || !name.bytes().all(is_token) {
            ("this is not a valid header name", "use letters, digits and hyphens")
        } else if !seen.insert(name) {
            ("another parameter has this header, in upper or lower case", "rename one of them")
        } else if ["number", "array", "object"].into_iter().any(has_type) {
            ("only a string, an integer or a boolean can go into a header", "remove the annotation")
        } else {
            continue;
        };
        faults.report(&INVALID_HEADER_ANNOTATION, token, message, help);
    }
}
