//! Valid values for any node of a schema.

use std::collections::{HashMap, HashSet};

use fastrand::Rng;
use mcplumb_schema::{Array, DefId, Node, Object, Schema, Shape};
use serde_json::{Map, Value};

use crate::scalars::{self, UNKNOWN_KEYS, pick};

/// Past this many parts, the rest of a value is as small as it can be.
const MAX_PARTS: usize = 1000;
/// The same holds inside a definition that has been entered this often on the way down.
const MAX_RECURSION: usize = 3;
/// How many values in a row must show nothing new before [`Generator::cover`] stops.
const PATIENCE: usize = 40;

/// How often a part is built anew before giving up on a constraint that is met only by chance.
const ATTEMPTS: usize = 30;

/// The same schema, seed and calls give the same values.
pub struct Generator<'a> {
    schema: &'a Schema,
    rng: Rng,
    unknown_keys: bool,
    /// How deep the smallest value of each definition is. One without values has no entry.
    heights: HashMap<DefId, usize>,
    /// The choices made so far: a node, and which of its options.
    taken: HashSet<(*const Node, usize)>,
    entered: Vec<DefId>,
    parts: usize,
}

impl<'a> Generator<'a> {
    /// Objects get declared properties only, and entries where `additionalProperties` has a type.
    pub fn new(schema: &'a Schema, seed: u64) -> Self {
        let mut generator = Self {
            schema,
            rng: Rng::with_seed(seed),
            unknown_keys: false,
            heights: HashMap::new(),
            taken: HashSet::new(),
            entered: Vec::new(),
            parts: 0,
        };
        let mut settled = false;
        while !settled {
            settled = true;
            for definition in schema.definitions() {
                if let Some(height) = generator.height(&definition.node) {
                    settled &= generator.heights.insert(definition.id, height) == Some(height);
                }
            }
        }
        generator
    }

    /// Open objects also get keys that the schema does not declare.
    pub fn with_unknown_keys(self) -> Self {
        Self { unknown_keys: true, ..self }
    }

    /// `None` if `node` allows no value, or none was hit upon that meets its patterns and
    /// conditions. Choices that no earlier value made are preferred.
    pub fn value(&mut self, node: &Node) -> Option<Value> {
        self.height(node)?;
        (0..ATTEMPTS).find_map(|_| {
            self.parts = 0;
            Some(self.build(node)).filter(|value| self.schema.accepts(node, value) == Some(true))
        })
    }

    pub fn values(&mut self, node: &Node, count: usize) -> Vec<Value> {
        (0..count).map_while(|_| self.value(node)).collect()
    }

    /// Few values that between them hold every union member and constant, every optional
    /// property both present and absent, and every list both empty and filled.
    pub fn cover(&mut self, node: &Node) -> Vec<Value> {
        self.taken.clear();
        let mut values = Vec::new();
        let mut stale = 0;
        while stale < PATIENCE {
            let known = self.taken.len();
            let Some(value) = self.value(node) else { break };
            if self.taken.len() > known || values.is_empty() {
                values.push(value);
                stale = 0;
            } else {
                stale += 1;
            }
        }
        values
    }

    fn height(&self, node: &Node) -> Option<usize> {
        match &node.shape {
            Shape::Never => None,
            Shape::Number(range) => scalars::numbers(range).first().map(|_| 0),
            Shape::Literals(values) => values.first().map(|_| 0),
            Shape::Ref(id) => self.heights.get(id).copied(),
            Shape::Union(members) | Shape::OneOf(members) => {
                members.iter().filter_map(|it| self.height(it)).min()
            }
            Shape::Refined(refined) => self.height(&refined.base),
            Shape::Array(array) => {
                let required = 0..array.min_items.min(array.prefix.len() + 1);
                required
                    .into_iter()
                    .try_fold(0, |most, index| Some(most.max(self.height(array.item(index))? + 1)))
            }
            Shape::Object(object) => {
                let mut required = object.properties.iter().filter(|it| it.required);
                required.try_fold(0, |most, it| Some(most.max(self.height(&it.node)? + 1)))
            }
            _ => Some(0),
        }
    }

    fn must_end(&self) -> bool {
        let visits = |id| self.entered.iter().filter(|each| *each == id).count();
        self.parts > MAX_PARTS || self.entered.iter().any(|id| visits(id) >= MAX_RECURSION)
    }

    /// The first of `options` that was never taken at `node`, else any.
    fn choose(&mut self, node: &Node, options: usize) -> usize {
        let fresh = (0..options).find(|option| self.taken.insert((node, *option)));
        fresh.unwrap_or_else(|| self.rng.usize(..options))
    }

    /// Whether to include something optional. The options are counted from the top so as not to
    /// collide with the node's own.
    fn includes(&mut self, node: &Node) -> bool {
        if self.must_end() || self.height(node).is_none() {
            return false;
        }
        self.taken.insert((node, usize::MAX))
            || (!self.taken.insert((node, usize::MAX - 1)) && self.rng.u8(..3) > 0)
    }

    /// `node` has a height.
    fn build(&mut self, node: &Node) -> Value {
        let is_met_by_chance = match &node.shape {
            Shape::String(text) => !text.is_unconstrained(),
            Shape::Array(array) => !array.is_simple(),
            Shape::Object(object) => !object.is_simple(),
            shape => matches!(shape, Shape::OneOf(_) | Shape::Refined(_)),
        };
        let mut value = self.attempt(node);
        for _ in 0..if is_met_by_chance { ATTEMPTS } else { 0 } {
            if self.parts > MAX_PARTS || self.schema.accepts(node, &value) == Some(true) {
                break;
            }
            value = self.attempt(node);
        }
        value
    }

    fn attempt(&mut self, node: &Node) -> Value {
        self.parts += 1;
        match &node.shape {
            Shape::Never | Shape::Null => Value::Null,
            Shape::Any => scalars::anything(&mut self.rng),
            Shape::Boolean => self.rng.bool().into(),
            Shape::Number(range) => pick(&mut self.rng, &scalars::numbers(range)).clone(),
            Shape::String(text) => scalars::string(&mut self.rng, text),
            Shape::Literals(values) => values[self.choose(node, values.len())].clone(),
            Shape::Array(array) => self.array(array),
            Shape::Object(object) => self.object(object),
            Shape::Refined(refined) => self.build(&refined.base),
            Shape::Union(members) | Shape::OneOf(members) => {
                let usable = members.iter().filter(|it| self.height(it).is_some());
                let mut usable: Vec<_> = usable.collect();
                let index = if self.must_end() {
                    usable.sort_by_key(|member| self.height(member));
                    0
                } else {
                    self.choose(node, usable.len())
                };
                self.build(usable[index])
            }
            Shape::Ref(id) => {
                self.entered.push(*id);
                let value = self.build(&self.schema.definition(*id).node);
                self.entered.pop();
                value
            }
        }
    }

    fn array(&mut self, array: &Array) -> Value {
        let length = match array.max_items {
            _ if !self.includes(array.item(0)) => 0,
            Some(most) if most <= MAX_PARTS && self.rng.u8(..8) == 0 => most,
            most => self.rng.usize(1..=3).min(most.unwrap_or(usize::MAX)),
        };
        let mut items = Vec::new();
        for index in 0..length.max(array.min_items.min(MAX_PARTS)) {
            if self.height(array.item(index)).is_none() {
                break;
            }
            items.push(self.build(array.item(index)));
        }
        items.into()
    }

    fn object(&mut self, object: &Object) -> Value {
        let mut members = Map::new();
        for property in &object.properties {
            if property.required || self.includes(&property.node) {
                members.insert(property.name.clone(), self.build(&property.node));
            }
        }
        let is_map = !matches!(object.additional.shape, Shape::Any);
        if (is_map || self.unknown_keys) && self.includes(&object.additional) {
            for _ in 0..self.rng.u8(1..=2) {
                let key = *pick(&mut self.rng, &UNKNOWN_KEYS);
                if object.property(key).is_none() {
                    members.insert(key.to_owned(), self.build(&object.additional));
                }
            }
        }
        if !object.is_simple() && !self.must_end() {
            for _ in 0..self.rng.usize(..3).max(object.min_properties.min(MAX_PARTS)) {
                let key = match (&object.names, object.patterns.is_empty()) {
                    (_, false) => scalars::matching(&mut self.rng, &object.patterns[0].pattern),
                    (Some(names), _) if self.height(names).is_some() => {
                        self.build(names).as_str().unwrap_or_default().to_owned()
                    }
                    _ => format!("key{}", members.len()),
                };
                let node = object.nodes_for(&key).map(|nodes| nodes[0]);
                if let Some(node) = node.filter(|node| self.height(node).is_some()) {
                    members.insert(key, self.build(node));
                }
            }
        }
        members.into()
    }
}
