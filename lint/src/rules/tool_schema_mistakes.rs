//! Valid JSON Schema that is probably not what the tool's author meant.

use std::collections::BTreeMap;

use foldhash::HashSet;
use mcplumb_scan::json::{Json, Kind};
use mcplumb_schema::{Schema, closest};

use crate::context::RuleContext;
use crate::location::TOOL;
use crate::registry::Registry;
use crate::rule::{Example, Rule, Severity};
use crate::user_schema;
use crate::wording::{quote, tool_name};

static SERIALIZED_VALIDATOR: Rule = Rule {
    name: "serialized-validator",
    severity: Severity::Warning,
    what: "A tool's schema is a zod object that was serialized as it is, not converted to JSON Schema.",
    why: "Clients ignore its unknown keywords, so the model learns nothing about the parameters.",
    clause: r#"2024-11-05 on, server/tools, "Tool""#,
    example: Some(Example {
        setup: &[],
        bad: r#"{"name":"find","inputSchema":{"type":"object","~standard":{"vendor":"zod","version":1},"def":{"type":"object","shape":{}}}}"#,
        good: r#"{"name":"find","inputSchema":{"type":"object","properties":{}}}"#,
    }),
};

static UNDECLARED_REQUIRED_PROPERTY: Rule = Rule {
    name: "undeclared-required-property",
    severity: Severity::Warning,
    what: "A tool's schema requires a property that it does not declare.",
    why: "This is usually a typo, or is left over from a rename. A model sends only what is \
          declared, so every call fails.",
    clause: r#"JSON Schema Validation 2020-12, "required""#,
    example: Some(Example {
        setup: &[],
        bad: r#"{"name":"find","inputSchema":{"type":"object","properties":{"title":{"type":"string"}},"required":["titel"]}}"#,
        good: r#"{"name":"find","inputSchema":{"type":"object","properties":{"title":{"type":"string"}},"required":["title"]}}"#,
    }),
};

static INVALID_DEFAULT: Rule = Rule {
    name: "invalid-default",
    severity: Severity::Warning,
    what: "A `default` in a tool's schema does not match the schema that it belongs to.",
    why: "Models and forms send the default back, and a server that validates then refuses the call.",
    clause: r#"JSON Schema Validation 2020-12, "default""#,
    example: Some(Example {
        setup: &[],
        bad: r#"{"name":"find","inputSchema":{"type":"object","properties":{"limit":{"type":"integer","default":"10"}}}}"#,
        good: r#"{"name":"find","inputSchema":{"type":"object","properties":{"limit":{"type":"integer","default":10}}}}"#,
    }),
};

pub(super) fn register(registry: &mut Registry) {
    let rules = [&SERIALIZED_VALIDATOR, &UNDECLARED_REQUIRED_PROPERTY, &INVALID_DEFAULT];
    registry.rules(&rules).on_value(TOOL, check);
}

fn check(cx: &mut RuleContext<'_, '_>, tool: Json<'_>) {
    let schemas = ["inputSchema", "outputSchema"].into_iter().filter_map(|key| tool.get(key));
    for schema in schemas.filter(|schema| schema.kind() == Kind::Object) {
        cx.check_once((module_path!(), schema.raw()), |cx| {
            let subschemas = user_schema::subschemas(schema);
            if let Some(validator) = user_schema::serialized_validator(&subschemas) {
                let message = format!("{} has a zod object in place of a schema", tool_name(tool));
                let help =
                    "convert it with `z.toJSONSchema()`, or give it to the SDK's `registerTool`";
                cx.report(&SERIALIZED_VALIDATOR, validator, message, help);
            } else if !schema.is_elided() && !cx.has_placeholders(schema) {
                check_required(cx, tool, schema);
                if subschemas.iter().any(|it| it.get("default").is_some()) {
                    check_defaults(cx, tool, schema);
                }
            }
        });
    }
}

fn check_required(cx: &mut RuleContext<'_, '_>, tool: Json<'_>, root: Json<'_>) {
    for value in user_schema::described_values(root) {
        let mut required =
            value.own.iter().filter_map(|it| it.get("required")).flat_map(Json::items).peekable();
        if required.peek().is_none() {
            continue;
        }
        let Some(schemas) = value.with_references(root) else { continue };
        let has_other_keys = |schema: &Json<'_>| {
            schema.get("patternProperties").is_some()
                || schema.get("additionalProperties").is_some_and(|it| !it.is_empty())
        };
        if schemas.iter().any(has_other_keys) {
            continue;
        }
        let properties =
            schemas.iter().filter_map(|it| it.get("properties")).flat_map(Json::members);
        let declared: Vec<_> = properties.filter_map(|(key, _)| key.as_str()).collect();
        // A definition without properties may be meant to be combined with one that has them.
        if declared.is_empty() && value.may_be_part {
            continue;
        }
        let lookup: HashSet<&str> = declared.iter().map(|name| &**name).collect();
        let undeclared = required.filter_map(|token| Some((token, token.as_str()?)));
        for (token, name) in
            undeclared.filter(|(_, name)| !lookup.contains(&**name)).take(MAX_PER_OBJECT)
        {
            let message =
                format!("{} requires {}, but does not declare it", tool_name(tool), quote(token));
            let help = match closest(&name, declared.iter().map(|name| &**name)) {
                Some(meant) => format!("did you mean `{meant}`?"),
                None => "add it to `properties`, or remove it from `required`".to_owned(),
            };
            cx.report(&UNDECLARED_REQUIRED_PROPERTY, token, message, help);
        }
    }
}

/// Each finding searches the declared names for a suggestion.
const MAX_PER_OBJECT: usize = 20;

fn check_defaults(cx: &mut RuleContext<'_, '_>, tool: Json<'_>, root: Json<'_>) {
    let Ok(schema) = Schema::standalone("", "", &root.to_value()) else {
        return cx.skip("a tool's schema is too complex for its defaults to be checked");
    };
    // Merging `allOf` may copy a default into several alternatives, of which one must allow it.
    let mut is_rejected = BTreeMap::new();
    let mut nodes: Vec<_> = schema.definitions().iter().map(|it| &it.node).collect();
    while let Some(node) = nodes.pop() {
        nodes.extend(node.shape.children());
        if let Some(default) = &node.default {
            *is_rejected.entry(&node.pointer).or_insert(true) &=
                schema.accepts(node, default) == Some(false);
        }
    }
    let rejected = is_rejected.into_iter().filter(|(_, is_rejected)| *is_rejected);
    for default in rejected.filter_map(|(pointer, _)| root.at(pointer)?.get("default")) {
        let message = format!("a default of {} does not match its own schema", tool_name(tool));
        let help = match default.kind() {
            Kind::Null => "remove the default, or allow null",
            _ => "give a value that the schema allows, or remove the default",
        };
        cx.report(&INVALID_DEFAULT, default, message, help);
    }
}
