//! Keeps what the model cannot express, so that consumers can name it and compare it.

use std::hash::{DefaultHasher, Hash, Hasher};

use foldhash::HashSet;
use serde_json::Value;

use super::keywords::Keywords;
use super::references::Target;
use super::{Loader, TABLES};
use crate::error::DocumentError;
use crate::{Condition, Shape, Unsupported, canonical, pointer_to};

/// The keywords beside `unevaluatedProperties` or `unevaluatedItems` that can evaluate a part.
const APPLICATORS: [&str; 12] = [
    "allOf",
    "anyOf",
    "oneOf",
    "if",
    "then",
    "else",
    "dependentSchemas",
    "dependencies",
    "contains",
    "$ref",
    "$dynamicRef",
    "$recursiveRef",
];
const ANNOTATIONS: [&str; 5] = ["description", "title", "$comment", "deprecated", "examples"];

impl<'a> Loader<'a> {
    /// The condition for the keyword `key`, unless it is absent or allows everything.
    pub(super) fn unsupported(
        &self,
        keywords: Keywords<'a, '_>,
        key: &str,
        known_valid: Shape,
    ) -> Option<Condition> {
        let value = keywords.get(key)?;
        if *value == Value::Bool(true) || value.as_object().is_some_and(|it| it.is_empty()) {
            return None;
        }
        let mut fingerprint = Fingerprint::new(self);
        fingerprint.keyword(key, value, keywords.at);
        if key.starts_with("unevaluated") {
            for (key, value) in APPLICATORS.iter().filter_map(|it| Some((it, keywords.get(it)?))) {
                fingerprint.keyword(key, value, keywords.at);
            }
            // These evaluate the same parts whatever they demand of them.
            for key in ["properties", "patternProperties", "prefixItems"] {
                let stated = keywords.get(key);
                let names = stated.and_then(Value::as_object).into_iter().flatten();
                let mut names: Vec<_> = names.map(|(name, _)| name).collect();
                names.sort_unstable();
                (names, stated.and_then(Value::as_array).map(Vec::len))
                    .hash(&mut fingerprint.hasher);
            }
        }
        let reason = match key {
            "$ref" => format!("{value} refers to another document"),
            _ => format!("`{key}` is not supported"),
        };
        Some(Condition::Unsupported(Unsupported {
            keyword: key.to_owned(),
            value: value.clone(),
            pointer: pointer_to(keywords.at, key),
            reason,
            fingerprint: fingerprint.finish(),
            known_valid: Box::new(known_valid.at(keywords.at)),
        }))
    }

    /// Stands in for the schema at `at`, which could not be loaded.
    pub(super) fn malformed(&self, stated: &'a Value, at: &str, error: DocumentError) -> Shape {
        let mut fingerprint = Fingerprint::new(self);
        fingerprint.schema(stated, at);
        let keyword = error.pointer.strip_prefix(at).and_then(|rest| rest.split('/').nth(1));
        let unsupported = Unsupported {
            keyword: keyword.unwrap_or_default().to_owned(),
            value: keyword.and_then(|key| stated.get(key)).unwrap_or(stated).clone(),
            pointer: error.pointer,
            reason: error.cause,
            fingerprint: fingerprint.finish(),
            known_valid: Box::new(Shape::Never.at(at)),
        };
        Shape::Any.refined(vec![Condition::Unsupported(unsupported)], at)
    }
}

/// Hashes keywords together with everything that they refer to.
struct Fingerprint<'l, 'a> {
    loader: &'l Loader<'a>,
    hasher: DefaultHasher,
    seen: HashSet<String>,
    targets: Vec<(String, &'a Value)>,
}

impl<'l, 'a> Fingerprint<'l, 'a> {
    fn new(loader: &'l Loader<'a>) -> Self {
        let mut hasher = DefaultHasher::new();
        loader.legacy.hash(&mut hasher);
        Self { loader, hasher, seen: HashSet::default(), targets: Vec::new() }
    }

    fn finish(mut self) -> u64 {
        while let Some((pointer, target)) = self.targets.pop() {
            self.schema(target, &pointer);
        }
        self.hasher.finish()
    }

    fn schema(&mut self, stated: &'a Value, at: &str) {
        match stated {
            Value::Object(keywords) => {
                let mut keywords: Vec<_> = keywords.iter().collect();
                keywords.retain(|(key, _)| {
                    !ANNOTATIONS.contains(&key.as_str()) && !TABLES.contains(&key.as_str())
                });
                keywords.sort_by_key(|(key, _)| *key);
                keywords.len().hash(&mut self.hasher);
                keywords.into_iter().for_each(|(key, value)| self.keyword(key, value, at));
            }
            Value::Array(members) => {
                ("list", members.len()).hash(&mut self.hasher);
                for (index, member) in members.iter().enumerate() {
                    self.schema(member, &format!("{at}/{index}"));
                }
            }
            _ => canonical(stated).hash(&mut self.hasher),
        }
    }

    fn keyword(&mut self, key: &str, value: &'a Value, at: &str) {
        key.hash(&mut self.hasher);
        let inside = pointer_to(at, key);
        match (key, value) {
            ("const" | "enum" | "dependentRequired", _) => canonical(value).hash(&mut self.hasher),
            (
                "properties" | "patternProperties" | "dependentSchemas" | "dependencies",
                Value::Object(members),
            ) => {
                let mut members: Vec<_> = members.iter().collect();
                members.sort_by_key(|(name, _)| *name);
                members.len().hash(&mut self.hasher);
                for (name, member) in members {
                    name.hash(&mut self.hasher);
                    self.schema(member, &pointer_to(&inside, name));
                }
            }
            ("$ref" | "$dynamicRef" | "$recursiveRef", Value::String(reference)) => {
                reference.hash(&mut self.hasher);
                if let Target::Found(pointer, target) = self.loader.locate(reference, at) {
                    self.refer_to(pointer, target);
                }
                if key != "$ref" && self.seen.insert(key.to_owned()) {
                    self.dynamic_anchors(self.loader.document, "");
                }
            }
            _ => self.schema(value, &inside),
        }
    }

    fn refer_to(&mut self, pointer: String, target: &'a Value) {
        if self.seen.insert(pointer.clone()) {
            self.targets.push((pointer, target));
        }
    }

    /// A dynamic reference may lead to any of these.
    fn dynamic_anchors(&mut self, value: &'a Value, at: &str) {
        if value.get("$dynamicAnchor").or(value.get("$recursiveAnchor")).is_some() {
            self.refer_to(at.to_owned(), value);
        }
        for (key, member) in value.as_object().into_iter().flatten() {
            self.dynamic_anchors(member, &pointer_to(at, key));
        }
        for (index, item) in value.as_array().into_iter().flatten().enumerate() {
            self.dynamic_anchors(item, &format!("{at}/{index}"));
        }
    }
}
