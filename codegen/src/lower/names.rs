//! Identifiers made from any text.

use std::collections::{HashMap, HashSet};

use heck::{ToSnakeCase, ToUpperCamelCase};
use serde_json::Value;

/// Hands out names that differ from each other.
#[derive(Default)]
pub struct Namer {
    taken: HashSet<String>,
    /// The last number that was appended to each name.
    numbers: HashMap<String, usize>,
    fold: bool,
}

impl Namer {
    pub fn reserving(names: &[&str]) -> Self {
        Self { taken: names.iter().map(|name| (*name).to_owned()).collect(), ..Self::default() }
    }

    /// Its names still differ after a change of case convention.
    pub fn in_any_case() -> Self {
        Self { fold: true, ..Self::default() }
    }

    pub fn try_take(&mut self, name: &str) -> bool {
        self.taken.insert(match self.fold {
            true => name.replace('_', "").to_ascii_lowercase(),
            false => name.to_owned(),
        })
    }

    /// The first of `wishes` that is free, else the last with a number.
    pub fn take(&mut self, wishes: &[&str]) -> String {
        if let Some(free) = wishes.iter().find(|wish| self.try_take(wish)) {
            return (*free).to_owned();
        }
        let last = wishes.last().copied().unwrap_or_default();
        loop {
            let number = self.numbers.entry(last.to_owned()).or_insert(1);
            *number += 1;
            let name = format!("{last}{number}");
            if self.try_take(&name) {
                return name;
            }
        }
    }
}

/// `text` as ASCII words, beginning with a letter.
fn words(text: &str) -> String {
    let only_symbols = !text.chars().any(char::is_alphanumeric);
    let mut words = String::new();
    for c in text.chars() {
        match c {
            c if c.is_ascii_alphanumeric() => words.push(c),
            c if c.is_alphanumeric() || only_symbols => words += &format!(" u{:x} ", u32::from(c)),
            _ => words.push(' '),
        }
    }
    match words.trim_start().chars().next() {
        None => "empty".to_owned(),
        Some('0'..='9') => format!("n{}", words.trim_start()),
        Some(_) => words,
    }
}

pub fn snake(text: &str) -> String {
    if !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_lowercase()) {
        return text.to_owned();
    }
    words(text).to_snake_case()
}

pub fn pascal(text: &str) -> String {
    words(text).to_upper_camel_case()
}

/// Whether every language can export a type under this name.
pub(super) fn is_type_name(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_uppercase())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

/// A key without its namespace: `clientInfo` for `io.modelcontextprotocol/clientInfo`.
pub(super) fn local(key: &str) -> &str {
    match key.split_once('/') {
        Some((namespace, name)) if namespace.contains('.') && !name.is_empty() => name,
        _ => key,
    }
}

/// The name of one element of the collection `name`.
pub(super) fn element(name: &str, suffix: &str) -> String {
    let irregular = ["ss", "us", "is", "ses", "xes", "hes"].iter().any(|end| name.ends_with(end));
    match (name.strip_suffix("ies"), name.strip_suffix('s')) {
        (Some(stem), _) => format!("{stem}y"),
        (_, Some(stem)) if !irregular => stem.to_owned(),
        _ => format!("{name}{suffix}"),
    }
}

/// A name for a constant, in PascalCase.
pub fn of_constant(value: &Value) -> String {
    match value {
        Value::String(text) => pascal(text),
        Value::Array(_) => "Array".to_owned(),
        Value::Object(_) => "Object".to_owned(),
        _ => pascal(&value.to_string().replace('-', "minus ").replace('.', " point ")),
    }
}
