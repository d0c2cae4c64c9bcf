//! Validates a value against the model.
//!
//! An answer of `None` means that it depends on something that the model cannot evaluate.

use foldhash::HashSet;
use serde_json::{Map, Value};

use crate::{Array, Condition, Decimal, Node, Object, Schema, Shape, Text};

/// Overlapping unions can take exponential time.
const MAX_STEPS: usize = 2_000_000;

impl Schema {
    /// Whether `node` allows `value`. `None` if that depends on an unsupported keyword, or takes
    /// too long to find out.
    pub fn accepts(&self, node: &Node, value: &Value) -> Option<bool> {
        Validation { schema: self, steps: MAX_STEPS }.node(node, value)
    }
}

impl Text {
    /// `None` if a pattern could not be run on `value`.
    pub fn allows(&self, value: &str) -> Option<bool> {
        if !is_within(value.chars().count(), self.min_length, self.max_length) {
            return Some(false);
        }
        all(self.patterns.iter().map(|pattern| pattern.matches(value)))
    }
}

/// True if every answer is, false if any is, and otherwise unknown.
pub fn all(answers: impl IntoIterator<Item = Option<bool>>) -> Option<bool> {
    let mut result = Some(true);
    for answer in answers {
        match answer {
            Some(false) => return answer,
            Some(true) => {}
            None => result = None,
        }
    }
    result
}

/// Whether the number of true answers is within the bounds, if the unknown ones do not matter.
pub fn count_within(
    answers: impl IntoIterator<Item = Option<bool>>,
    min: usize,
    max: Option<usize>,
) -> Option<bool> {
    let (mut sure, mut possible) = (0, 0);
    for answer in answers {
        sure += usize::from(answer == Some(true));
        possible += usize::from(answer != Some(false));
        if max.map_or(sure >= min, |max| sure > max) {
            return Some(max.is_none());
        }
    }
    if possible < min || max.is_some_and(|max| max < min) {
        return Some(false);
    }
    (sure >= min && is_within(possible, min, max)).then_some(true)
}

pub fn is_within(count: usize, min: usize, max: Option<usize>) -> bool {
    count >= min && max.is_none_or(|max| count <= max)
}

/// Equality as JSON Schema defines it: `1` and `1.0` are one value, and keys have no order.
pub fn same_value(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Number(a), Value::Number(b)) => a == b || Decimal::from(a) == Decimal::from(b),
        (Value::Array(a), Value::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| same_value(a, b))
        }
        (Value::Object(a), Value::Object(b)) => {
            a.len() == b.len()
                && a.iter().all(|(key, a)| b.get(key).is_some_and(|b| same_value(a, b)))
        }
        _ => a == b,
    }
}

/// JSON text that is equal for two values exactly if they are the [`same_value`].
pub fn canonical(value: &Value) -> String {
    match value {
        Value::Number(number) => Decimal::from(number).to_string(),
        Value::Array(items) => {
            format!("[{}]", Vec::from_iter(items.iter().map(canonical)).join(","))
        }
        Value::Object(members) => {
            let member =
                |(key, it): (&String, _)| format!("{}:{}", Value::from(&**key), canonical(it));
            let mut members: Vec<_> = members.iter().map(member).collect();
            members.sort_unstable();
            format!("{{{}}}", members.join(","))
        }
        _ => value.to_string(),
    }
}

struct Validation<'a> {
    schema: &'a Schema,
    steps: usize,
}

impl Validation<'_> {
    fn node(&mut self, node: &Node, value: &Value) -> Option<bool> {
        self.steps = self.steps.checked_sub(1)?;
        match (&self.schema.resolve(node).shape, value) {
            (Shape::Any, _) | (Shape::Null, Value::Null) | (Shape::Boolean, Value::Bool(_)) => {
                Some(true)
            }
            (Shape::Number(number), Value::Number(it)) => Some(number.allows(&Decimal::from(it))),
            (Shape::String(text), Value::String(it)) => text.allows(it),
            (Shape::Literals(values), _) => Some(values.iter().any(|it| same_value(it, value))),
            (Shape::Array(array), Value::Array(items)) => self.array(array, items),
            (Shape::Object(object), Value::Object(members)) => self.object(object, members),
            (Shape::Union(members), _) => {
                count_within(members.iter().map(|member| self.node(member, value)), 1, None)
            }
            (Shape::OneOf(members), _) => {
                count_within(members.iter().map(|member| self.node(member, value)), 1, Some(1))
            }
            (Shape::Refined(refined), _) => {
                let base = self.node(&refined.base, value);
                let conditions = refined.conditions.iter().map(|it| self.condition(it, value));
                all([base].into_iter().chain(conditions))
            }
            _ => Some(false),
        }
    }

    fn condition(&mut self, condition: &Condition, value: &Value) -> Option<bool> {
        match condition {
            Condition::Also(node) => self.node(node, value),
            Condition::Not(node) => self.node(node, value).map(|matches| !matches),
            Condition::If { test, then, otherwise } => {
                let branch = if self.node(test, value)? { then } else { otherwise };
                self.node(branch, value)
            }
            Condition::Dependency { property, then } => match value.get(property) {
                Some(_) => self.node(then, value),
                None => Some(true),
            },
            Condition::Unsupported(it) => self.node(&it.known_valid, value).filter(|valid| *valid),
        }
    }

    fn array(&mut self, array: &Array, items: &[Value]) -> Option<bool> {
        let mut seen = HashSet::default();
        if !is_within(items.len(), array.min_items, array.max_items)
            || (array.unique && !items.iter().all(|item| seen.insert(canonical(item))))
        {
            return Some(false);
        }
        let each =
            all(items.iter().enumerate().map(|(index, it)| self.node(array.item(index), it)));
        let contains = array.contains.iter().map(|contains| {
            let matches = items.iter().map(|item| self.node(&contains.node, item));
            count_within(matches, contains.min, contains.max)
        });
        all([each].into_iter().chain(contains))
    }

    fn object(&mut self, object: &Object, members: &Map<String, Value>) -> Option<bool> {
        if !is_within(members.len(), object.min_properties, object.max_properties)
            || object.properties.iter().any(|it| it.required && !members.contains_key(&it.name))
        {
            return Some(false);
        }
        all(members.iter().map(|(key, value)| {
            let name = object.names.as_ref().map(|names| self.node(names, &key.as_str().into()));
            let values = object.nodes_for(key)?.into_iter().map(|node| self.node(node, value));
            all(name.into_iter().chain(values))
        }))
    }
}
