//! Values that the schema rejects.

use std::ops::Range;

use mcplumb_scan::json::{Json, Kind};
use mcplumb_schema::{Node, Object, Schema, Shape, closest};
use serde_json::Value;

use super::{Case, completion, completion_requests, results};
use crate::fault::{Fault, alternatives, kind_name, quote};
use crate::validate::{Field, Mismatch, Problem};
use crate::{Example, Rule, Safety, Severity, edit};

const CLAUSE: &str = "the schema of the message's revision";
const WHY: &str = "SDKs validate what they receive, and reject the whole message.";

pub(crate) static WRONG_TYPE: Rule = Rule {
    name: "wrong-type",
    severity: Severity::Error,
    what: "A value has another JSON type than the schema gives it.",
    why: WHY,
    clause: CLAUSE,
    example: Some(Example {
        setup: &[],
        bad: r#"{"jsonrpc":"2.0","id":1,"result":{"content":"two books"}}"#,
        good: r#"{"jsonrpc":"2.0","id":1,"result":{"content":[{"type":"text","text":"two books"}]}}"#,
    }),
};

pub(crate) static NULL_FOR_OPTIONAL_FIELD: Rule = Rule {
    name: "null-for-optional-field",
    severity: Severity::Error,
    what: "An optional field is null. `--fix` removes it.",
    why: "Optional means absent, not null. Many serializers write null for an unset field, and \
          strict receivers then reject the whole message.",
    clause: CLAUSE,
    example: Some(Example {
        setup: &[],
        bad: r#"{"tools":[{"name":"find","inputSchema":{"type":"object"}}],"nextCursor":null}"#,
        good: r#"{"tools":[{"name":"find","inputSchema":{"type":"object"}}]}"#,
    }),
};

pub(crate) static MISSING_FIELD: Rule = Rule {
    name: "missing-field",
    severity: Severity::Error,
    what: "An object lacks a field that the schema requires.",
    why: WHY,
    clause: CLAUSE,
    example: Some(Example {
        setup: &[],
        bad: r#"{"name":"find","inputSchema":{"properties":{}}}"#,
        good: r#"{"name":"find","inputSchema":{"type":"object","properties":{}}}"#,
    }),
};

pub(crate) static DISALLOWED_VALUE: Rule = Rule {
    name: "disallowed-value",
    severity: Severity::Error,
    what: "A value is not among the schema's choices or within its bounds, or a closed object has \
           a field too many.",
    why: WHY,
    clause: CLAUSE,
    example: Some(Example {
        setup: &[],
        bad: r#"{"jsonrpc":"2.0","id":1,"method":"logging/setLevel","params":{"level":"warn"}}"#,
        good: r#"{"jsonrpc":"2.0","id":1,"method":"logging/setLevel","params":{"level":"warning"}}"#,
    }),
};

pub(crate) static MISSPELLED_FIELD: Rule = Rule {
    name: "misspelled-field",
    severity: Severity::Warning,
    what: "A field differs from an optional one of the schema only in case, `_` or `-`.",
    why: "The receiver ignores it, so a failed call with `is_error` passes for a success. The usual \
          cause is a model that is written under its names in code.",
    clause: "the schema of every revision",
    example: Some(Example {
        setup: &[],
        bad: r#"{"completion":{"values":["a"],"has_more":true}}"#,
        good: r#"{"completion":{"values":["a"],"hasMore":true}}"#,
    }),
};

pub(crate) static INVALID_IN_LATER_REVISIONS: Rule = Rule {
    name: "invalid-in-later-revisions",
    severity: Severity::Warning,
    what: "A message that shows no revision passes only in those that predate its faulty field.",
    why: "An old revision ignores a field that it does not know. Every peer that knows the field \
          rejects the message. With `--revision`, this becomes an error or goes away.",
    clause: "the schema of the revision that the finding names",
    example: Some(Example {
        setup: &[],
        bad: r#"{"name":"find","title":7,"inputSchema":{"type":"object"}}"#,
        good: r#"{"name":"find","title":"Find","inputSchema":{"type":"object"}}"#,
    }),
};

/// Reports a mismatch under the most specific rule that covers it.
pub(crate) fn report<'a>(case: &mut Case<'a, '_>, mismatch: &Mismatch<'a>) {
    let (standard, facts) = (case.standard, case.facts);
    let fault = explain(case, mismatch);
    completion_requests::reclassify(facts, mismatch, fault);
    results::reclassify(mismatch, fault);
    completion::reclassify(standard, mismatch, fault);
    // The completion rules count the items themselves, as old schemas have no limit.
    let is_counted = matches!(mismatch.problem, Problem::TooManyItems(_));
    if (is_counted && completion::is_list(&fault.pointer))
        || completion::is_misnamed(mismatch, fault)
    {
        case.faults.notes.faults.pop();
    }
}

/// Reports what a later revision rejects in the members that the chosen one does not declare.
pub(crate) fn report_overlooked<'a>(
    later: &mut Case<'a, '_>,
    mismatches: &[Mismatch<'a>],
    undeclared: &[Range<usize>],
) {
    let (revision, facts) = (later.standard.revision, later.facts);
    for mismatch in mismatches {
        let start = mismatch.at.span().start;
        let next = undeclared.partition_point(|member| member.end <= start);
        if undeclared.get(next).is_some_and(|member| member.contains(&start)) {
            let fault = explain(later, mismatch);
            // A completion's `context` is nobody's private field.
            if !completion_requests::reclassify(facts, mismatch, fault) {
                fault.rule = &INVALID_IN_LATER_REVISIONS;
                fault.soften(true).message += &format!(" in {revision}");
            }
        }
    }
}

pub(crate) fn report_misspelled<'a>(case: &mut Case<'a, '_>, key: Json<'a>, meant: &str) {
    let message = format!("{} is not a field of the protocol", quote(key));
    case.faults.report(&MISSPELLED_FIELD, key, message, format!("write `{meant}`")).yields = true;
}

pub(crate) fn explain<'a, 'f>(
    case: &'f mut Case<'a, '_>,
    mismatch: &Mismatch<'a>,
) -> &'f mut Fault {
    let (at, schema, faults) = (mismatch.at, &case.standard.schema, &mut *case.faults);
    let subject = subject(faults.message.json(), at);
    if let Some(Field { object, key, property }) = mismatch.field
        && at.kind() == Kind::Null
        && !property.required
    {
        let edits = edit::remove_member(faults.message.text(), object, key);
        let message = format!("{subject} is optional, but may not be null");
        let fault = faults.report(&NULL_FOR_OPTIONAL_FIELD, at, message, "leave the field out");
        fault.remedy(Safety::Safe, "remove the field", edits);
        return fault;
    }
    match &mismatch.problem {
        Problem::WrongType(node) => {
            let expected = describe(schema, node);
            let is_fraction = at.kind() == Kind::Number && expected.contains("integer");
            let found = if is_fraction { "a fraction" } else { kind_name(at) };
            let message = format!("{subject} must be {expected}, not {found}");
            faults.report(&WRONG_TYPE, at, message, how_to_retype(at, &expected))
        }
        Problem::Missing(property) => {
            let name = &property.name;
            let keys: Vec<_> = at.members().filter_map(|(key, _)| key.as_str()).collect();
            let help = match closest(name, keys.iter().map(|key| &**key)) {
                Some(slip) => format!("rename `{slip}` to `{name}`"),
                None => format!("add `{name}`: {}", describe(schema, &property.node)),
            };
            faults.report(&MISSING_FIELD, at, format!("{subject} lacks `{name}`"), help)
        }
        Problem::NotAmong(allowed) => {
            let choices = alternatives(allowed.iter().map(ToString::to_string).collect());
            let names = || allowed.iter().copied().filter_map(Value::as_str);
            let near = at.as_str().filter(|typed| !typed.is_empty()).and_then(|typed| {
                closest(&typed, names()).or_else(|| names().find(|it| it.starts_with(&*typed)))
            });
            let help =
                near.map_or(format!("use {choices}"), |it| format!("did you mean \"{it}\"?"));
            faults.report(
                &DISALLOWED_VALUE,
                at,
                format!("{subject} may not be {}", quote(at)),
                help,
            )
        }
        Problem::OutOfRange(range) => {
            let help = format!("use {range}");
            faults.report(&DISALLOWED_VALUE, at, format!("{subject} is out of range"), help)
        }
        Problem::TooManyItems(most) => {
            let message = format!("{subject} has {} items", at.len());
            faults.report(&DISALLOWED_VALUE, at, message, format!("send {most} at most"))
        }
        Problem::Violates(constraint) => {
            let (problem, help) = constraint.explain();
            faults.report(&DISALLOWED_VALUE, at, format!("{subject} {problem}"), help)
        }
        Problem::Unchecked(reason) => {
            let message = format!("{subject} was not fully checked: {reason}");
            faults.report(&DISALLOWED_VALUE, at, message, "check it with another validator")
        }
        Problem::NotAllowedIn(object) => {
            let message = format!("{} is not a field of this object", quote(at));
            faults.report(&DISALLOWED_VALUE, at, message, how_to_drop(at, object))
        }
    }
}

/// How a sentence refers to the value: "`total`", "item 2 of `values`".
fn subject(root: Json<'_>, value: Json<'_>) -> String {
    let pointer = root.pointer_to(value);
    let mut steps = pointer.rsplit('/').map(|step| step.replace("~1", "/").replace("~0", "~"));
    match (steps.next().unwrap_or_default(), steps.next()) {
        (_, None) => "this object".to_owned(),
        (index, Some(list)) if index.parse::<usize>().is_ok() => {
            format!("item {index} of `{list}`")
        }
        (key, _) => format!("`{key}`"),
    }
}

fn describe(schema: &Schema, node: &Node) -> String {
    let describe_one = |member| match &schema.resolve(member).shape {
        Shape::Null => "null".to_owned(),
        Shape::Boolean => "a boolean".to_owned(),
        Shape::Number(number) => number.to_string(),
        Shape::String { .. } => "a string".to_owned(),
        Shape::Literals(values) => alternatives(values.iter().map(ToString::to_string).collect()),
        Shape::Array(_) => "an array".to_owned(),
        Shape::Object(_) => "an object".to_owned(),
        Shape::Never => "absent".to_owned(),
        Shape::OneOf(members) => {
            alternatives(members.iter().map(|it| describe(schema, it)).collect())
        }
        Shape::Refined(refined) => describe(schema, &refined.base),
        Shape::Any | Shape::Union(_) | Shape::Ref(_) => "any value".to_owned(),
    };
    alternatives(schema.members(node).into_iter().map(describe_one).collect())
}

fn how_to_retype(value: Json<'_>, expected: &str) -> String {
    let quoted = value.as_str().and_then(|text| serde_json::from_str::<Value>(&text).ok());
    match (value.kind(), quoted) {
        (Kind::Number | Kind::Bool, _) if expected == "a string" => "put it in quotes".to_owned(),
        (Kind::Null, _) if expected == "an array" => "send `[]` when there are none".to_owned(),
        (_, Some(Value::Object(_) | Value::Array(_))) => {
            "it is encoded twice: send the JSON itself".to_owned()
        }
        (_, Some(Value::Number(_)))
            if expected.contains("integer") || expected.contains("number") =>
        {
            "remove the quotes".to_owned()
        }
        _ => format!("send {expected}"),
    }
}

fn how_to_drop(key: Json<'_>, object: &Object) -> String {
    let names = || object.properties.iter().map(|property| property.name.as_str());
    match key.as_str().and_then(|key| closest(&key, names())) {
        Some(meant) => format!("did you mean `{meant}`?"),
        None => format!("use only {}", alternatives(names().map(|it| format!("`{it}`")).collect())),
    }
}
