//! The constraints that no type expresses, as JSON Schema that every runtime can interpret.
//!
//! A check uses only the keywords below, a single `type`, `enum` for `const`, portable patterns,
//! and a `$ref` that is a key of [`super::Model::definitions`]. What cannot be written that way is
//! left out, always so that the check accepts more and never less.

use std::collections::{HashMap, HashSet};

use mcplumb_schema::{Condition, DefId, Node, Schema, Shape};
use serde_json::{Map, Value, json};

use super::pattern;
use crate::words::has_word;

/// A constraint that is checked on a value's JSON form.
#[derive(Debug, Clone, PartialEq)]
pub struct Check {
    /// A name for it in PascalCase, which need not be unique.
    pub name: String,
    /// The JSON Schema, as compact ASCII text without single quotes or backticks.
    pub json: String,
}

/// A constraint of the schema that the generated code does not check.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Unenforced {
    /// Where the schema states it, as a JSON Pointer.
    pub pointer: String,
    pub reason: String,
}

const PLAIN_KEYWORDS: &str = "type enum minimum maximum exclusiveMinimum exclusiveMaximum \
    multipleOf minLength maxLength minItems maxItems uniqueItems minContains maxContains required \
    minProperties maxProperties";

const ANNOTATIONS: [&str; 4] = ["description", "default", "deprecated", "format"];

impl Check {
    pub(super) fn new(place: &str, schema: &Value) -> Self {
        // `MinLength1` says more than the name of the first place that has it.
        let words = schema.as_object().into_iter().flatten().map(|(keyword, value)| {
            let count = value.as_u64().map(|count| count.to_string());
            Some(
                super::names::pascal(keyword)
                    + &count.or(value.as_bool().map(|_| String::new()))?,
            )
        });
        let name = words.collect::<Option<String>>().filter(|name| !name.is_empty());
        Self { name: name.unwrap_or_else(|| format!("{place}Constraint")), json: ascii(schema) }
    }
}

/// JSON text that any language can put in a string literal by doubling its backslashes.
pub(super) fn ascii(value: &Value) -> String {
    let mut text = String::new();
    for c in value.to_string().chars() {
        if matches!(c, ' '..='~') && !matches!(c, '\'' | '`') {
            text.push(c);
        } else {
            text.extend(c.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")));
        }
    }
    text
}

/// Rewrites what [`Schema::print`] writes.
pub(super) struct Checks<'a> {
    schema: &'a Schema,
    /// The definition behind each `$ref`.
    targets: HashMap<Value, DefId>,
    /// The definitions that have or lead to something unenforced.
    inexact: HashSet<DefId>,
    /// The name of each definition's item.
    pub names: HashMap<DefId, String>,
    /// The definitions that the checks so far refer to.
    pub referenced: Vec<DefId>,
}

impl<'a> Checks<'a> {
    pub fn new(schema: &'a Schema) -> Self {
        let (mut targets, mut users) = (HashMap::new(), HashMap::<_, Vec<_>>::new());
        let mut open = Vec::new();
        for definition in schema.definitions() {
            let reference = schema.print(&Shape::Ref(definition.id).at(""));
            targets.insert(reference["$ref"].clone(), definition.id);
            for node in descendants(&definition.node) {
                if let Shape::Ref(id) = node.shape {
                    users.entry(id).or_default().push(definition.id);
                }
            }
            open.extend((!unenforced(&definition.node).is_empty()).then_some(definition.id));
        }
        let mut inexact = HashSet::new();
        while let Some(id) = open.pop() {
            if inexact.insert(id) {
                open.extend(users.get(&id).into_iter().flatten());
            }
        }
        Self { schema, targets, inexact, names: HashMap::new(), referenced: Vec::new() }
    }

    /// All that `node` demands.
    pub fn whole(&mut self, node: &Node) -> Value {
        self.portable(&self.schema.print(node))
    }

    pub fn portable(&mut self, printed: &Value) -> Value {
        self.rewrite(printed, &mut true)
    }

    /// Clears `exact` if the result accepts more than `printed` does.
    fn rewrite(&mut self, printed: &Value, exact: &mut bool) -> Value {
        let Value::Object(keywords) = printed else { return printed.clone() };
        let (mut kept, mut also) = (Map::new(), Vec::new());
        let mut dropped: Vec<&str> = ANNOTATIONS.to_vec();
        for (keyword, value) in keywords {
            let mut keyword = keyword.as_str();
            // Where a match can make a value invalid, a wider schema would reject valid values.
            let mut inside = true;
            let rewritten = match keyword {
                _ if dropped.contains(&keyword) => continue,
                _ if has_word(PLAIN_KEYWORDS, keyword) => Some(value.clone()),
                "const" => {
                    keyword = "enum";
                    Some(json!([value]))
                }
                "items" | "additionalProperties" | "propertyNames" | "then" | "else" => {
                    Some(self.rewrite(value, &mut inside))
                }
                "not" | "if" => Some(self.rewrite(value, &mut inside)).filter(|_| inside),
                "contains" => {
                    let items = self.rewrite(value, &mut inside);
                    dropped.extend((!inside).then_some("maxContains"));
                    Some(items)
                }
                "prefixItems" | "anyOf" => Some(self.list(value, &mut inside).into()),
                "oneOf" => {
                    let members = self.list(value, &mut inside);
                    keyword = if inside { keyword } else { "anyOf" };
                    Some(members.into())
                }
                "properties" => self.table(value, &mut inside, |key| Some(key.to_owned())),
                "patternProperties" => self.table(value, &mut inside, pattern::portable),
                "$ref" => self.targets.get(value).map(|id| {
                    inside = !self.inexact.contains(id);
                    self.referenced.push(*id);
                    self.names[id].as_str().into()
                }),
                "allOf" | "pattern" | "dependentSchemas" => {
                    also.extend(self.parts(keyword, value, exact));
                    continue;
                }
                _ => None,
            };
            *exact &= inside && rewritten.is_some();
            match (rewritten, keyword) {
                (Some(value), _) => drop(kept.insert(keyword.to_owned(), value)),
                (None, "if") => dropped.extend(["then", "else"]),
                (None, "patternProperties") => dropped.push("additionalProperties"),
                (None, _) => {}
            }
        }
        also.into_iter().fold(kept.into(), both)
    }

    /// A keyword as schemas that must all hold.
    fn parts(&mut self, keyword: &str, value: &Value, exact: &mut bool) -> Vec<Value> {
        match keyword {
            "pattern" => {
                let schema = value.as_str().and_then(pattern::as_schema);
                *exact &= schema.is_some();
                schema.into_iter().collect()
            }
            "allOf" => self.list(value, exact),
            _ => (value.as_object().into_iter().flatten())
                .map(|(key, then)| {
                    let test = json!({"type": "object", "required": [key]});
                    json!({"if": test, "then": self.rewrite(then, exact)})
                })
                .collect(),
        }
    }

    fn list(&mut self, schemas: &Value, exact: &mut bool) -> Vec<Value> {
        schemas.as_array().into_iter().flatten().map(|it| self.rewrite(it, exact)).collect()
    }

    fn table(
        &mut self,
        table: &Value,
        exact: &mut bool,
        key: fn(&str) -> Option<String>,
    ) -> Option<Value> {
        let mut rewritten = Map::new();
        for (name, schema) in table.as_object()? {
            let (key, schema) = (key(name)?, self.rewrite(schema, exact));
            let schema = rewritten.remove(&key).into_iter().fold(schema, both);
            rewritten.insert(key, schema);
        }
        Some(rewritten.into())
    }
}

/// A schema for the values that meet both.
pub(super) fn both(first: Value, second: Value) -> Value {
    // The keywords that read their neighbours cannot move next to others.
    let stands_alone = |key: &String| matches!(&**key, "pattern" | "not" | "allOf" | "oneOf");
    match (first, second) {
        (only, any) | (any, only) if any == json!({}) => only,
        (Value::Object(mut first), Value::Object(second))
            if second.keys().all(|key| stands_alone(key) && !first.contains_key(key)) =>
        {
            first.extend(second);
            first.into()
        }
        (first, second) => json!({"allOf": [first, second]}),
    }
}

/// What no check can enforce in `node`. References are not followed.
pub(super) fn unenforced(node: &Node) -> Vec<Unenforced> {
    let mut found = Vec::new();
    for node in descendants(node) {
        let patterns: Vec<_> = match &node.shape {
            Shape::String(text) => text
                .patterns
                .iter()
                .filter(|it| pattern::as_schema(it.as_str()).is_none())
                .collect(),
            Shape::Object(object) => (object.patterns.iter().map(|it| &it.pattern))
                .filter(|it| pattern::portable(it.as_str()).is_none())
                .collect(),
            Shape::Refined(refined) => {
                found.extend(refined.conditions.iter().filter_map(|condition| {
                    let Condition::Unsupported(it) = condition else { return None };
                    Some(Unenforced { pointer: it.pointer.clone(), reason: it.reason.clone() })
                }));
                continue;
            }
            _ => continue,
        };
        found.extend(patterns.into_iter().map(|pattern| Unenforced {
            pointer: node.pointer.clone(),
            reason: format!("the pattern `{pattern}` needs a feature that not every language has"),
        }));
    }
    found.sort();
    found.dedup();
    found
}

/// `node` and every node inside it. References are not followed.
pub(super) fn descendants(node: &Node) -> impl Iterator<Item = &Node> {
    let mut open = vec![node];
    std::iter::from_fn(move || open.pop().inspect(|node| open.extend(node.shape.children())))
}
