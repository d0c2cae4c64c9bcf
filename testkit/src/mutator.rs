//! Values that are one small edit away from another. Whether they are valid is for an oracle.

use std::collections::BTreeSet;

use fastrand::Rng;
use mcplumb_schema::{Node, Schema, Shape, pointer_to};
use serde_json::{Value, json};

use crate::scalars::{UNKNOWN_KEYS, anything, one_of_each_type, pick};

/// The protocol's limit on completion values.
const LONGEST_LIST: usize = 100;

/// The same schema, seed and calls give the same values.
pub struct Mutator {
    rng: Rng,
    /// The schema's property names and string constants, to put where they may not belong.
    keys: Vec<String>,
    constants: Vec<String>,
}

impl Mutator {
    pub fn new(schema: &Schema, seed: u64) -> Self {
        let mut keys = BTreeSet::from(["label"]);
        let mut constants = BTreeSet::from(["other"]);
        let mut open: Vec<&Node> = schema.definitions().iter().map(|it| &it.node).collect();
        while let Some(node) = open.pop() {
            open.extend(node.shape.children());
            match &node.shape {
                Shape::Literals(values) => constants.extend(values.iter().flat_map(Value::as_str)),
                Shape::Object(object) => {
                    keys.extend(object.properties.iter().map(|it| it.name.as_str()))
                }
                _ => {}
            }
        }
        let owned = |words: BTreeSet<&str>| words.into_iter().map(str::to_owned).collect();
        Self { rng: Rng::with_seed(seed), keys: owned(keys), constants: owned(constants) }
    }

    /// `value` with one edit, at any depth. The result always differs from it.
    pub fn mutate(&mut self, value: &Value) -> Value {
        let places = places(value);
        let (pointer, part) = pick(&mut self.rng, &places);
        let mut replacements = self.replacements(part);
        let index = self.rng.usize(..replacements.len());
        replaced(value, pointer, replacements.swap_remove(index))
    }

    /// Every kind of edit at every place: about ten values for each part of `value`.
    pub fn mutants(&mut self, value: &Value) -> Vec<Value> {
        let mut mutants = Vec::new();
        for (pointer, part) in places(value) {
            let replacements = self.replacements(part).into_iter();
            mutants.extend(replacements.map(|new| replaced(value, &pointer, new)));
        }
        mutants
    }

    fn replacements(&mut self, part: &Value) -> Vec<Value> {
        let rng = &mut self.rng;
        let mut edits = Vec::from(one_of_each_type());
        match part {
            Value::Null | Value::Bool(_) => edits.push(false.into()),
            Value::Number(number) => {
                let number = number.as_f64().unwrap_or_default();
                edits.extend([number - 1.0, number + 1.0, number + 0.25].map(|it| json!(it)));
            }
            Value::String(text) => {
                edits.push(pick(rng, &self.constants).as_str().into());
                edits.push(text.to_uppercase().into());
            }
            Value::Array(items) => {
                edits.push(items.iter().cloned().chain([anything(rng)]).collect());
                for length in [LONGEST_LIST, LONGEST_LIST + 1] {
                    edits.push(items.iter().cycle().take(length).cloned().collect());
                }
            }
            Value::Object(members) => {
                for key in members.keys() {
                    let mut fewer = members.clone();
                    fewer.shift_remove(key);
                    edits.push(fewer.into());
                }
                for key in [pick(rng, &UNKNOWN_KEYS), pick(rng, &self.keys).as_str()] {
                    let mut more = members.clone();
                    more.insert(key.to_owned(), anything(rng));
                    edits.push(more.into());
                }
            }
        }
        edits.retain(|edit| edit != part);
        edits
    }
}

/// Each part of `value` with its pointer. Of a list's items, the first few stand for the rest.
fn places(value: &Value) -> Vec<(String, &Value)> {
    let mut places = vec![(String::new(), value)];
    let mut next = 0;
    while let Some((pointer, part)) = places.get(next).cloned() {
        if let Value::Object(members) = part {
            places.extend(members.iter().map(|(key, it)| (pointer_to(&pointer, key), it)));
        } else if let Value::Array(items) = part {
            let items = items.iter().take(3).enumerate();
            places.extend(items.map(|(index, item)| (format!("{pointer}/{index}"), item)));
        }
        next += 1;
    }
    places
}

fn replaced(value: &Value, pointer: &str, new: Value) -> Value {
    let mut value = value.clone();
    *value.pointer_mut(pointer).expect("the pointer came from this value") = new;
    value
}
