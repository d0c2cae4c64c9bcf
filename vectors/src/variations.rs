//! Changes one thing at a time in a node's example.
//!
//! The changes reach everything that a definition states inline. An object that it refers to has
//! vectors of its own, so there only the example appears.

use mcplumb_schema::{Array, Node, Number, Object, Shape, Text, pointer_to};
use serde_json::{Map, Value, json};

use crate::examples::{Examples, one_of_each_type};
use crate::scalars::{self, LONGEST};

/// A referenced array or map is opened only this deep, since it may hold itself.
const MAX_OPENED: usize = 3;

pub struct Variation {
    pub value: Value,
    /// The place of the change, as a JSON Pointer.
    at: String,
    /// What the value is there, such as "is missing".
    change: String,
}

impl Variation {
    fn new(value: impl Into<Value>, change: impl Into<String>) -> Self {
        Self { value: value.into(), at: String::new(), change: change.into() }
    }

    /// A scalar, which speaks for itself.
    fn scalar(value: Value) -> Self {
        Self::new(value.clone(), format!("is {value}"))
    }

    /// The same change, as the part `key` of the value that `whole` builds around it.
    fn inside(self, key: &str, whole: impl FnOnce(Value) -> Value) -> Self {
        Self { value: whole(self.value), at: pointer_to("", key) + &self.at, change: self.change }
    }

    pub fn reason(&self) -> String {
        format!("{} {}", if self.at.is_empty() { "the value" } else { &self.at }, self.change)
    }
}

pub fn of_definition(examples: &Examples, node: &Node) -> Vec<Variation> {
    // An alias is tested as thoroughly as what it names.
    Varier { examples, key: "", opened: 0 }.all(examples.schema.resolve(node))
}

#[derive(Clone, Copy)]
struct Varier<'a> {
    examples: &'a Examples<'a>,
    /// The nearest key above the node.
    key: &'a str,
    opened: usize,
}

impl Varier<'_> {
    /// The node's own variations, null, and one value of a wrong type.
    fn all(self, node: &Node) -> Vec<Variation> {
        let mut found = self.own(node);
        let kinds: Vec<_> = found.iter().map(|it| std::mem::discriminant(&it.value)).collect();
        let is_wrong = |it: &Value| {
            !it.is_null()
                && !kinds.contains(&std::mem::discriminant(it))
                && self.examples.schema.accepts(node, it) == Some(false)
        };
        let wrong = one_of_each_type().into_iter().find(is_wrong);
        found
            .extend(wrong.map(|it| {
                Variation::new(it.clone(), format!("is {it}, which has the wrong type"))
            }));
        found.push(Variation::scalar(Value::Null));
        found
    }

    fn own(self, node: &Node) -> Vec<Variation> {
        let (schema, example) = (self.examples.schema, self.examples.of(node, self.key));
        match &node.shape {
            Shape::Never | Shape::Null => Vec::new(),
            Shape::Any => {
                [json!("text"), json!({"list": [1.5, null]})].map(Variation::scalar).into()
            }
            Shape::Boolean => [true, false].map(|it| Variation::scalar(it.into())).into(),
            Shape::Number(number) => numbers(number, example),
            Shape::String(text) => strings(text, example),
            Shape::Literals(values) => {
                let other =
                    if values.iter().all(Value::is_number) { json!(12345) } else { json!("other") };
                let other =
                    Variation::new(other.clone(), format!("is {other}, which is not listed"));
                values.iter().cloned().map(Variation::scalar).chain([other]).collect()
            }
            Shape::Array(array) => self.arrays(array, example),
            Shape::Object(object) => self.objects(object, example),
            Shape::Union(members) | Shape::OneOf(members) => {
                members.iter().flat_map(|member| self.own(member)).collect()
            }
            Shape::Refined(refined) => {
                let example = example.map(|it| Variation::new(it, "meets the schema's conditions"));
                example.into_iter().chain(self.own(&refined.base)).collect()
            }
            Shape::Ref(id) => {
                let definition = schema.definition(*id);
                let is_struct = schema.object(node).is_some_and(|it| !it.properties.is_empty());
                if is_struct || self.opened >= MAX_OPENED {
                    let change = format!("is the smallest {}", definition.name);
                    return example.map(|it| Variation::new(it, change)).into_iter().collect();
                }
                Self { opened: self.opened + 1, ..self }.own(&definition.node)
            }
        }
    }

    /// For the parts of an array or a map. Those of a referenced one count double, which keeps a
    /// recursive JSON value from filling the vectors.
    fn deeper(self) -> Self {
        Self { opened: if self.opened > 0 { self.opened + 1 } else { 0 }, ..self }
    }

    fn arrays(self, array: &Array, example: Option<Value>) -> Vec<Variation> {
        let limits = [
            Some(array.min_items),
            array.min_items.checked_sub(1),
            array.max_items,
            array.max_items.map(|it| it.saturating_add(1)),
        ];
        let sized = limits.into_iter().flatten().filter_map(|length| {
            let change = match length {
                0 => "is empty".to_owned(),
                1 => "has 1 item".to_owned(),
                _ => format!("has {length} items"),
            };
            Some(Variation::new(self.examples.array(array, length, self.key)?, change))
        });
        let mut found: Vec<_> = sized.collect();
        found.extend(example.map(|it| Variation::new(it, "has only the items that it needs")));
        for index in 0..=array.prefix.len() {
            let before = self.examples.array(array, array.min_items.max(index), self.key);
            let Some(before) = before else { break };
            found.extend(self.deeper().all(array.item(index)).into_iter().map(|variation| {
                variation.inside(&index.to_string(), |item| {
                    let mut items = before.clone();
                    items.splice(index..items.len().min(index + 1), [item]);
                    items.into()
                })
            }));
        }
        let repeated = self.examples.of(&array.items, self.key).filter(|_| array.unique);
        let count = array.min_items.clamp(2, LONGEST);
        found.extend(repeated.map(|item| Variation::new(vec![item; count], "repeats an item")));
        found
    }

    fn objects(self, object: &Object, example: Option<Value>) -> Vec<Variation> {
        let Some(Value::Object(base)) = example else { return Vec::new() };
        let smallest = if base.is_empty() { "is empty" } else { "has only what is required" };
        let mut found = vec![Variation::new(base.clone(), smallest)];
        for property in &object.properties {
            let key = property.name.as_str();
            let mut lacking = base.clone();
            if lacking.shift_remove(key).is_some() {
                found.push(
                    Variation::new(Value::Null, "is missing").inside(key, |_| lacking.into()),
                );
            }
            let variations = Varier { key, ..self }.all(&property.node).into_iter();
            found.extend(variations.map(|it| it.inside(key, |value| with(&base, key, value))));
        }
        found.push(Variation::new(self.examples.full(object), "has every property"));
        for (key, node) in self.examples.other_keys(object) {
            let variations = match node.shape {
                Shape::Any | Shape::Never => vec![Variation::new("text", "is an undeclared key")],
                _ => self.deeper().all(node),
            };
            found.extend(
                variations.into_iter().map(|it| it.inside(&key, |value| with(&base, &key, value))),
            );
        }
        if object.min_properties > 0 {
            found.push(Variation::new(Map::new(), "is empty"));
        }
        found
    }
}

fn with(base: &Map<String, Value>, key: &str, value: Value) -> Value {
    let mut entries = base.clone();
    entries.insert(key.to_owned(), value);
    entries.into()
}

fn numbers(number: &Number, example: Option<Value>) -> Vec<Variation> {
    let whole = example.as_ref().and_then(Value::as_i64).map(|it| it as f64);
    let mut values: Vec<_> = example.into_iter().collect();
    values.extend(whole.filter(|_| number.integer).map(|it| json!(it)));
    values.push(json!(whole.unwrap_or(1.0) - 0.5));
    values.extend(number.minimum.iter().flat_map(|bound| scalars::around(bound, -1.0)));
    values.extend(number.maximum.iter().flat_map(|bound| scalars::around(bound, 1.0)));
    values.into_iter().map(Variation::scalar).collect()
}

fn strings(text: &Text, example: Option<Value>) -> Vec<Variation> {
    let mut found: Vec<_> = example.into_iter().map(Variation::scalar).collect();
    let limits = [
        text.min_length.checked_sub(1),
        text.max_length,
        text.max_length.map(|it| it.saturating_add(1)),
    ];
    // One character here is two UTF-16 units and four bytes, which a careless length counts.
    let sized = limits.into_iter().flatten().filter(|length| *length <= LONGEST);
    found.extend(sized.map(|length| {
        let value: String = ['🦀'].into_iter().chain(std::iter::repeat('a')).take(length).collect();
        Variation::new(value, format!("has a length of {length}"))
    }));
    for pattern in &text.patterns {
        let other = ["?", "", "a", "1"].into_iter().find(|it| pattern.matches(it) == Some(false));
        found.extend(
            other.map(|it| {
                Variation::new(it, format!("is {it:?}, which does not match the pattern"))
            }),
        );
    }
    found
}
