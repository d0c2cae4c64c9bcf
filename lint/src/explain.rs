//! Puts a mismatch with the schema into words.

use mcplumb_scan::Message;
use mcplumb_scan::json::{Json, Kind};
use mcplumb_schema::{Node, Object, Schema, Shape, closest};
use serde_json::Value;

use crate::diagnostic::MessageFix;
use crate::edit;
use crate::validate::{Constraint, Mismatch, Problem};
use crate::wording::{alternatives, kind_name, quote};

pub struct Explanation {
    pub message: String,
    pub help: String,
    pub fix: Option<MessageFix>,
}

pub fn explain(schema: &Schema, message: Message<'_>, mismatch: &Mismatch<'_>) -> Explanation {
    let at = mismatch.at;
    let subject = subject(message.json(), at);
    if let Some(field) = mismatch.null_optional_field() {
        let edits = edit::remove_member(message.text(), field.object, field.key);
        return Explanation {
            message: format!("{subject} is optional, but may not be null"),
            help: "leave the field out".to_owned(),
            fix: Some(MessageFix::safe("remove the field", edits)),
        };
    }
    let (message, help) = match &mismatch.problem {
        Problem::WrongType(node) => {
            let expected = describe(schema, node);
            let is_fraction = at.kind() == Kind::Number && expected.contains("integer");
            let found = if is_fraction { "a fraction" } else { kind_name(at) };
            (format!("{subject} must be {expected}, not {found}"), how_to_retype(at, &expected))
        }
        Problem::Missing(property) => {
            let name = &property.name;
            let keys: Vec<_> = at.members().filter_map(|(key, _)| key.as_str()).collect();
            let help = match closest(name, keys.iter().map(|key| &**key)) {
                Some(typo) => format!("rename `{typo}` to `{name}`"),
                None => format!("add `{name}`: {}", describe(schema, &property.node)),
            };
            (format!("{subject} lacks `{name}`"), help)
        }
        Problem::NotAmong(allowed) => {
            let choices = alternatives(allowed.iter().map(ToString::to_string).collect());
            let names = || allowed.iter().copied().filter_map(Value::as_str);
            let near = at.as_str().filter(|typed| !typed.is_empty()).and_then(|typed| {
                closest(&typed, names()).or_else(|| names().find(|it| it.starts_with(&*typed)))
            });
            let help =
                near.map_or(format!("use {choices}"), |it| format!("did you mean \"{it}\"?"));
            (format!("{subject} may not be {}", quote(at)), help)
        }
        Problem::OutOfRange(range) => {
            (format!("{subject} is out of range"), format!("use {range}"))
        }
        Problem::TooManyItems(most) => {
            (format!("{subject} has {} items", at.len()), format!("send {most} at most"))
        }
        Problem::Violates(constraint) => {
            let (problem, help) = explain_constraint(constraint);
            (format!("{subject} {problem}"), help)
        }
        Problem::Unchecked(reason) => {
            let help = "check it with another validator, or turn this rule off".to_owned();
            (format!("{subject} was not fully checked: {reason}"), help)
        }
        Problem::NotAllowedIn(object) => {
            (format!("{} is not a field of this object", quote(at)), how_to_drop(at, object))
        }
    };
    Explanation { message, help, fix: None }
}

/// How a sentence refers to the value: "`total`", "item 2 of `values`".
fn subject(root: Json<'_>, value: Json<'_>) -> String {
    let pointer = root.pointer_to(value);
    let mut steps = pointer.rsplit('/').map(|step| {
        jsonptr::Token::from_encoded(step).map(|it| it.decoded().into_owned()).unwrap_or_default()
    });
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

/// What is wrong, to follow the name of the value, and what to do about it.
fn explain_constraint(constraint: &Constraint<'_>) -> (String, String) {
    let see = |node: &Node| format!("see `#{}` in the schema", node.pointer);
    match *constraint {
        Constraint::Size { unit, found, min, max } => {
            let plural = if found == 1 { "" } else { "s" };
            (format!("has {found} {unit}{plural}"), format!("send {}", range(min, max)))
        }
        Constraint::Pattern(pattern) => {
            ("does not match its pattern".into(), format!("use text that matches `{pattern}`"))
        }
        Constraint::Unique => ("repeats an earlier item".into(), "remove the duplicate".into()),
        Constraint::Contains(mcplumb_schema::Contains { node, min, max }) => {
            (format!("must have {} matching items", range(*min, *max)), see(node))
        }
        Constraint::PropertyName(names) => ("is not allowed as a name here".into(), see(names)),
        Constraint::Not(excluded) => ("is a value that the schema excludes".into(), see(excluded)),
        Constraint::OneOf(node) => ("matches more than one member of `oneOf`".into(), see(node)),
    }
}

fn range(min: usize, max: Option<usize>) -> String {
    match (min, max) {
        (_, None) => format!("at least {min}"),
        (0, Some(max)) => format!("at most {max}"),
        (_, Some(max)) if min == max => format!("exactly {max}"),
        (_, Some(max)) => format!("from {min} to {max}"),
    }
}
