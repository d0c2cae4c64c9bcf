//! The C# type for each type of the model, with the code that reads and writes it.

use serde_json::Value;

use crate::classes::{numbered, string};
use crate::layout::number;
use crate::lower::{Model, Number, Type};

pub fn name(model: &Model, ty: &Type) -> String {
    match model.bare(ty) {
        Type::Any => "JsonElement".to_owned(),
        Type::Never => "Never".to_owned(),
        Type::Null => "JsonNull".to_owned(),
        Type::Boolean | Type::Constant(Value::Bool(_)) => "bool".to_owned(),
        Type::Number(_) | Type::Constant(Value::Number(_)) => "JsonNumber".to_owned(),
        Type::String | Type::Constant(_) => "string".to_owned(),
        Type::Array { items, .. } => format!("IReadOnlyList<{}>", name(model, items)),
        Type::Map(values) => format!("IReadOnlyDictionary<string, {}>", name(model, values)),
        Type::Nullable(inner) => not_null(model, inner) + "?",
        Type::Checked(inner, _) => name(model, inner),
        Type::Named(id) => model.item(*id).name.clone(),
    }
}

/// A nullable type may hold another, whose own null a check refuses.
fn not_null(model: &Model, ty: &Type) -> String {
    name(model, ty).trim_end_matches('?').to_owned()
}

/// A type for `ty` whose null means that there is no value.
pub fn or_absent(model: &Model, ty: &Type) -> String {
    let name = name(model, ty);
    if model.uses_null(ty) { format!("Present<{name}>?") } else { name + "?" }
}

/// An expression that reads `ty`. Each lambda has a parameter of its own, numbered by `depth`.
pub fn read(model: &Model, ty: &Type, depth: usize) -> String {
    let input = numbered("input", depth);
    let call = |method: &str, before: &str, part: &Type| {
        let (part, reader) = (name(model, part), reader(model, part, depth));
        format!("{method}<{part}>(ref {input}, {before}{reader})")
    };
    let value = match ty {
        Type::Array { items, .. } => call("JsonInput.List", "", items),
        Type::Map(values) => call("JsonInput.Map", "", values),
        Type::Checked(inner, it) => call("Checks.Read", &format!("{}, ", string(&it.json)), inner),
        Type::Nullable(inner) => {
            let (null, value) =
                (format!("default({})", name(model, ty)), read(model, inner, depth));
            format!("{input}.TokenType == JsonTokenType.Null ? {null} : {value}")
        }
        _ => format!("{}(ref {input})", function(model, ty, "read", "JsonInput")),
    };
    constrained(ty, value)
}

fn reader(model: &Model, ty: &Type, depth: usize) -> String {
    if is_one_call(ty) {
        return function(model, ty, "read", "JsonInput");
    }
    read_lambda(depth + 1, &read(model, ty, depth + 1))
}

pub fn read_lambda(depth: usize, body: &str) -> String {
    format!("static (ref Utf8JsonReader {}) => {body}", numbered("input", depth))
}

/// An expression that writes `value`.
pub fn write(model: &Model, ty: &Type, value: &str, depth: usize) -> String {
    let (output, value) = (numbered("output", depth), constrained(ty, value.to_owned()));
    let call = |method: &str, before: &str, part: &Type| {
        let (part, writer) = (name(model, part), writer(model, part, depth));
        format!("{method}<{part}>({output}, {value}, {before}{writer})")
    };
    match ty {
        Type::Array { items, .. } => call("JsonOutput.List", "", items),
        Type::Map(values) => call("JsonOutput.Map", "", values),
        Type::Checked(inner, it) => call("Checks.Write", &format!("{}, ", string(&it.json)), inner),
        Type::Nullable(inner) => {
            let (part, writer) = (not_null(model, inner), write_lambda(model, inner, depth));
            format!("JsonOutput.Nullable<{part}>({output}, {value}, {writer})")
        }
        _ => format!("{}({output}, {value})", function(model, ty, "write", "JsonOutput")),
    }
}

pub fn writer(model: &Model, ty: &Type, depth: usize) -> String {
    if is_one_call(ty) {
        return function(model, ty, "write", "JsonOutput");
    }
    write_lambda(model, ty, depth)
}

fn write_lambda(model: &Model, ty: &Type, depth: usize) -> String {
    let [output, it] = ["output", "it"].map(|name| numbered(name, depth + 1));
    format!("static ({output}, {it}) => {}", write(model, ty, &it, depth + 1))
}

fn is_one_call(ty: &Type) -> bool {
    let has_parts =
        matches!(ty, Type::Array { .. } | Type::Map(_) | Type::Nullable(_) | Type::Checked(..));
    !has_parts && constrained(ty, String::new()).is_empty()
}

/// The function for a type that has no parts. An item's starts in lower case, unlike any type.
fn function(model: &Model, ty: &Type, verb: &str, class: &str) -> String {
    let method = match ty {
        Type::Named(id) => return format!("{verb}{}", model.item(*id).name),
        Type::Never => "Never",
        Type::Null => "Null",
        Type::Boolean | Type::Constant(Value::Bool(_)) => "Boolean",
        Type::Number(Number { integer: true, .. }) => "Integer",
        Type::Number(_) | Type::Constant(Value::Number(_)) => "Number",
        Type::String | Type::Constant(_) => "String",
        _ => "Any",
    };
    format!("{class}.{method}")
}

/// `value`, inside a call that checks the bounds or the constant of `ty`.
fn constrained(ty: &Type, value: String) -> String {
    match ty {
        Type::Number(Number { minimum, maximum, .. }) if minimum.or(*maximum).is_some() => {
            let bound =
                |it: Option<f64>, none: &str| it.map_or(none.to_owned(), |it| number(it) + "d");
            let least = bound(*minimum, "double.NegativeInfinity");
            format!(
                "Values.Between({value}, {least}, {})",
                bound(*maximum, "double.PositiveInfinity")
            )
        }
        Type::Constant(Value::Number(it)) => format!("Values.ExactNumber({value}, \"{it}\")"),
        Type::Constant(constant) => format!("Values.Exactly({value}, {})", literal(constant)),
        Type::Array { max_items: Some(most), .. } if i32::try_from(*most).is_ok() => {
            format!("Values.AtMost({value}, {most})")
        }
        _ => value,
    }
}

pub fn literal(value: &Value) -> String {
    match value {
        Value::String(text) => string(text),
        Value::Number(it) if it.is_i64() => format!("{it}L"),
        Value::Number(it) => format!("JsonNumber.FromJson(\"{it}\")"),
        other => other.to_string(),
    }
}
