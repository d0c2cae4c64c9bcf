//! Finds a small valid value for a node.

use mcplumb_schema::{Array, Node, Object, Schema, Shape};
use serde_json::{Map, Value, json};

use crate::scalars::{self, LONGEST};

/// Definitions that require each other this deeply have no example that anyone would read.
const MAX_DEPTH: usize = 32;
const MAX_BYTES: usize = 16 * 1024;

pub struct Examples<'a> {
    pub schema: &'a Schema,
    /// By definition.
    known: Vec<Option<Value>>,
}

impl<'a> Examples<'a> {
    /// Each round builds on the examples of the last, so recursion needs no special care.
    pub fn new(schema: &'a Schema) -> Self {
        let mut examples = Self { schema, known: vec![None; schema.definitions().len()] };
        for _ in 0..MAX_DEPTH {
            let open =
                schema.definitions().iter().filter(|it| examples.known[it.id.index()].is_none());
            let found = open.filter_map(|it| Some((it.id, examples.of(&it.node, "")?)));
            let found: Vec<_> = found.filter(|(_, it)| it.to_string().len() <= MAX_BYTES).collect();
            if found.is_empty() {
                break;
            }
            found.into_iter().for_each(|(id, value)| examples.known[id.index()] = Some(value));
        }
        examples
    }

    /// A valid value of `node`, which stands under `key`.
    pub fn of(&self, node: &Node, key: &str) -> Option<Value> {
        self.candidates(node, key)
            .into_iter()
            .find(|it| self.schema.accepts(node, it) == Some(true))
    }

    fn candidates(&self, node: &Node, key: &str) -> Vec<Value> {
        match &node.shape {
            Shape::Any => one_of_each_type().into(),
            Shape::Never => Vec::new(),
            Shape::Null => vec![Value::Null],
            Shape::Boolean => vec![true.into(), false.into()],
            Shape::Number(number) => scalars::numbers(number),
            Shape::String(text) => scalars::strings(text, key),
            Shape::Literals(values) => values.clone(),
            Shape::Array(array) => self.arrays(array, key),
            Shape::Object(object) => self.objects(object),
            Shape::Union(members) | Shape::OneOf(members) => {
                members.iter().filter_map(|member| self.of(member, key)).collect()
            }
            // A condition often asks for a property that is otherwise optional.
            Shape::Refined(refined) => {
                let mut values = self.candidates(&refined.base, key);
                if let Shape::Object(object) = &refined.base.shape {
                    values.extend(self.extended(object));
                }
                values
            }
            Shape::Ref(id) => match &self.schema.resolve(node).shape {
                Shape::String(text) => scalars::strings(text, key),
                _ => self.known[id.index()].iter().cloned().collect(),
            },
        }
    }

    /// An array of `length` items, each of which is valid alone.
    pub fn array(&self, array: &Array, length: usize, key: &str) -> Option<Vec<Value>> {
        let mut items = Vec::new();
        let rest = self.of(&array.items, key);
        for index in 0..Some(length).filter(|it| *it <= LONGEST)? {
            let node = array.item(index);
            let is_new =
                |it: &Value| !items.contains(it) && self.schema.accepts(node, it) == Some(true);
            let new = array.unique.then(|| self.candidates(node, key).into_iter().find(is_new));
            let usual =
                || if index < array.prefix.len() { self.of(node, key) } else { rest.clone() };
            items.push(new.flatten().or_else(usual)?);
        }
        Some(items)
    }

    fn arrays(&self, array: &Array, key: &str) -> Vec<Value> {
        let Some(items) = self.array(array, array.min_items, key) else { return Vec::new() };
        let contained =
            array.contains.iter().flat_map(|it| vec![self.of(&it.node, key); it.min.min(LONGEST)]);
        let longer = items.iter().cloned().chain(contained.flatten()).collect();
        vec![items.into(), longer]
    }

    /// The required properties alone.
    pub fn required(&self, object: &Object) -> Option<Map<String, Value>> {
        let required = object.properties.iter().filter(|it| it.required);
        required.map(|it| Some((it.name.clone(), self.of(&it.node, &it.name)?))).collect()
    }

    /// Every declared property that has an example.
    pub fn full(&self, object: &Object) -> Map<String, Value> {
        let declared = object.properties.iter();
        declared.filter_map(|it| Some((it.name.clone(), self.of(&it.node, &it.name)?))).collect()
    }

    /// Keys that `object` does not declare, each with the node of its value.
    pub fn other_keys<'n>(&self, object: &'n Object) -> Vec<(String, &'n Node)> {
        let by_pattern = object
            .patterns
            .iter()
            .filter_map(|it| Some((scalars::matching(&it.pattern, 1)?, &it.node)));
        let named =
            object.names.iter().filter_map(|names| Some(self.of(names, "")?.as_str()?.to_owned()));
        let others = named.chain(["other".to_owned()]).map(|key| (key, &*object.additional));
        by_pattern.chain(others).filter(|(key, _)| object.property(key).is_none()).collect()
    }

    fn objects(&self, object: &Object) -> Vec<Value> {
        match self.required(object) {
            Some(required) if required.len() < object.min_properties => self.extended(object),
            required => required.into_iter().map(Value::Object).collect(),
        }
    }

    /// The required properties with one more, and then with all.
    fn extended(&self, object: &Object) -> Vec<Value> {
        let Some(required) = self.required(object) else { return Vec::new() };
        let optional = object
            .properties
            .iter()
            .filter(|it| !it.required)
            .map(|it| (it.name.clone(), &it.node));
        let with_one = optional.chain(self.other_keys(object)).filter_map(|(key, node)| {
            let (mut entries, value) = (required.clone(), self.of(node, &key)?);
            entries.insert(key, value);
            Some(entries)
        });
        with_one.chain([self.full(object)]).map(Value::Object).collect()
    }
}

pub fn one_of_each_type() -> [Value; 6] {
    [json!("text"), json!(42), json!(true), json!([]), json!({}), Value::Null]
}
