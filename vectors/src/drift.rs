//! Compares what a program did with a vector to what the schema asks for.

use mcplumb_schema::{pointer_to, same_value};
use serde_json::Value;

use crate::Vector;

/// What a program made of a value.
#[derive(Debug, Clone, PartialEq)]
pub enum Answer {
    /// It decoded the value, and encoded it again as this.
    Encoded(Value),
    /// It refused the value, with this message.
    Rejected(String),
}

/// How a program departs from the schema. Each place is a JSON Pointer.
#[derive(Debug, Clone, PartialEq)]
pub enum Drift {
    /// It refused a valid value, with this message.
    Rejects(String),
    /// It accepted an invalid value.
    Accepts,
    /// It dropped or changed this part of a valid value.
    Loses(String),
    /// It kept a valid value, but added a key here.
    Adds(String),
}

impl Vector {
    pub fn drift(&self, answer: Answer) -> Option<Drift> {
        match answer {
            Answer::Rejected(message) => self.valid.then_some(Drift::Rejects(message)),
            Answer::Encoded(_) if !self.valid => Some(Drift::Accepts),
            Answer::Encoded(encoded) => missing(&self.value, &encoded, "")
                .map(Drift::Loses)
                .or_else(|| missing(&encoded, &self.value, "").map(Drift::Adds)),
        }
    }
}

/// The first part of `value` that `other` lacks or has differently. Numbers compare by value.
fn missing(value: &Value, other: &Value, at: &str) -> Option<String> {
    match (value, other) {
        (Value::Object(entries), Value::Object(others)) => {
            entries.iter().find_map(|(key, value)| {
                let at = pointer_to(at, key);
                others.get(key).map_or(Some(at.clone()), |other| missing(value, other, &at))
            })
        }
        (Value::Array(items), Value::Array(others)) if items.len() == others.len() => {
            let mut pairs = items.iter().zip(others).enumerate();
            pairs.find_map(|(index, (item, other))| missing(item, other, &format!("{at}/{index}")))
        }
        _ => (!same_value(value, other)).then(|| at.to_owned()),
    }
}
