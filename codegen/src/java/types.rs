//! The Java type for each type of the model, with the code that reads and writes it.

use serde_json::Value;

use crate::classes::{self, numbered};
use crate::layout::number;
use crate::lower::{Field, Model, Number, Type};

/// How a file refers to the types.
#[derive(Clone, Copy)]
pub struct Scope<'a> {
    pub model: &'a Model,
    /// `Types.` outside that class, where a simple name could be one of `java.lang`.
    pub prefix: &'a str,
}

impl Scope<'_> {
    pub fn name(self, ty: &Type) -> String {
        match self.model.bare(ty) {
            Type::Any => "JsonNode".to_owned(),
            Type::Never => "Void".to_owned(),
            Type::Null => "NullNode".to_owned(),
            Type::Boolean | Type::Constant(Value::Bool(_)) => "Boolean".to_owned(),
            Type::Number(_) | Type::Constant(Value::Number(_)) => "Number".to_owned(),
            Type::String | Type::Constant(_) => "String".to_owned(),
            Type::Array { items, .. } => format!("List<{}>", self.name(items)),
            Type::Map(values) => format!("Map<String, {}>", self.name(values)),
            Type::Nullable(inner) | Type::Checked(inner, _) => self.name(inner),
            Type::Named(id) => format!("{}{}", self.prefix, self.model.item(*id).name),
        }
    }

    /// A type for `ty` whose null means that there is no value.
    pub fn or_absent(self, ty: &Type) -> String {
        if self.model.uses_null(ty) {
            format!("Optional<{}>", self.name(ty))
        } else {
            self.name(ty)
        }
    }

    pub fn component(self, field: &Field) -> String {
        if field.required { self.name(&field.ty) } else { self.or_absent(&field.ty) }
    }

    /// An expression that reads `ty`. Each lambda has a parameter of its own, numbered by `depth`.
    pub fn read(self, ty: &Type, depth: usize) -> String {
        let input = numbered("in", depth);
        let reader = |ty| self.reader(ty, depth);
        if let Some(method) = runtime_method(ty) {
            return constrained(ty, format!("{input}.{method}()"));
        }
        match ty {
            Type::Array { items, .. } => {
                constrained(ty, format!("{input}.list({})", reader(items)))
            }
            Type::Map(values) => format!("{input}.map({})", reader(values)),
            Type::Nullable(inner) => {
                format!("{input}.isNull() ? null : {}", self.read(inner, depth))
            }
            Type::Checked(inner, check) => {
                format!("Checks.read({input}, {}, {})", string(&check.json), reader(inner))
            }
            _ => format!("read{}({input})", self.item_name(ty)),
        }
    }

    fn reader(self, ty: &Type, depth: usize) -> String {
        self.reference(ty, "JsonInput", "read").unwrap_or_else(|| {
            format!("{} -> {}", numbered("in", depth + 1), self.read(ty, depth + 1))
        })
    }

    /// An expression that writes `value`.
    pub fn write(self, ty: &Type, value: &str, depth: usize) -> String {
        let out = numbered("out", depth);
        let writer = |ty| self.writer(ty, depth);
        let value = constrained(ty, value.to_owned());
        if let Some(method) = runtime_method(ty) {
            return format!("{out}.{method}({value})");
        }
        match ty {
            Type::Array { items, .. } => format!("{out}.list({value}, {})", writer(items)),
            Type::Map(values) => format!("{out}.map({value}, {})", writer(values)),
            Type::Nullable(inner) => format!("{out}.nullable({value}, {})", writer(inner)),
            Type::Checked(inner, check) => {
                format!("Checks.write({out}, {value}, {}, {})", string(&check.json), writer(inner))
            }
            _ => format!("write{}({out}, {value})", self.item_name(ty)),
        }
    }

    pub fn writer(self, ty: &Type, depth: usize) -> String {
        self.reference(ty, "JsonOutput", "write").unwrap_or_else(|| {
            let [out, it] = ["out", "it"].map(|name| numbered(name, depth + 1));
            format!("({out}, {it}) -> {}", self.write(ty, &it, depth + 1))
        })
    }

    /// A method reference, if one method does all that `ty` needs.
    fn reference(self, ty: &Type, class: &str, verb: &str) -> Option<String> {
        match ty {
            Type::Named(_) => Some(format!("Codecs::{verb}{}", self.item_name(ty))),
            _ if !constrained(ty, String::new()).is_empty() => None,
            _ => runtime_method(ty).map(|method| format!("{class}::{method}")),
        }
    }

    fn item_name(&self, ty: &Type) -> &str {
        ty.mentions().map_or("", |id| &self.model.item(id).name)
    }
}

/// The method of both `JsonInput` and `JsonOutput` for a type that has no parts.
fn runtime_method(ty: &Type) -> Option<&'static str> {
    Some(match ty {
        Type::Any => "any",
        Type::Never => "never",
        Type::Null => "nullValue",
        Type::Boolean | Type::Constant(Value::Bool(_)) => "bool",
        Type::Number(Number { integer: true, .. }) => "integer",
        Type::Number(_) | Type::Constant(Value::Number(_)) => "number",
        Type::String | Type::Constant(_) => "string",
        _ => return None,
    })
}

/// `value`, inside a call that checks the bounds or the constant of `ty`.
fn constrained(ty: &Type, value: String) -> String {
    match ty {
        Type::Number(Number { minimum, maximum, .. }) if minimum.or(*maximum).is_some() => {
            let double = |bound| number(bound) + "d";
            let least = minimum.map_or("-Values.UNBOUNDED".to_owned(), double);
            let most = maximum.map_or("Values.UNBOUNDED".to_owned(), double);
            format!("Values.between({value}, {least}, {most})")
        }
        Type::Constant(Value::Number(it)) => format!("Values.exactNumber({value}, \"{it}\")"),
        Type::Constant(constant) => format!("Values.exactly({value}, {})", literal(constant)),
        Type::Array { max_items: Some(most), .. } if i32::try_from(*most).is_ok() => {
            format!("Values.atMost({value}, {most})")
        }
        _ => value,
    }
}

pub fn literal(value: &Value) -> String {
    match value {
        Value::String(text) => string(text),
        Value::Number(it) if it.is_i64() => format!("{it}L"),
        Value::Number(it) => format!("new java.math.BigDecimal(\"{it}\")"),
        other => other.to_string(),
    }
}

/// An expression for `text`. A class file holds at most 65,535 bytes in one constant.
pub fn string(text: &str) -> String {
    const MOST_CHARACTERS: usize = 10_000;
    let characters: Vec<_> = text.chars().collect();
    if characters.len() <= MOST_CHARACTERS {
        return classes::string(text);
    }
    let parts = characters.chunks(MOST_CHARACTERS).map(String::from_iter);
    let parts: Vec<_> = parts.map(|part| classes::string(&part)).collect();
    format!("String.join(\"\", {})", parts.join(", "))
}
