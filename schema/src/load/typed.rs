//! Loads `type`, and the keywords that belong to each type.

use foldhash::HashSet;
use serde_json::Value;

use super::keywords::{CONSTRAINTS, Keywords, hint, strings};
use super::{Loader, MAX_COPIES};
use crate::error::DocumentError;
use crate::{
    Array, Bound, Condition, Contains, Decimal, Node, Number, Object, Pattern, PatternProperty,
    Property, Shape, Text,
};

const TYPES: [&str; 6] = ["object", "array", "string", "number", "boolean", "null"];

impl<'a> Loader<'a> {
    pub(super) fn typed(&mut self, keywords: Keywords<'a, '_>) -> Result<Shape, DocumentError> {
        let names = match keywords.get("type") {
            Some(Value::String(name)) => return self.of_type(name, keywords),
            Some(_) => keywords.read("type", "a name or a list of names", strings)?,
            // Without `type`, a constraint binds the values of its own type and lets others pass.
            None => (keywords.has_any(&CONSTRAINTS) || keywords.has_any(&["format"]))
                .then(|| TYPES.into()),
        };
        let Some(names) = names else { return Ok(Shape::Any) };
        let mut seen = HashSet::default();
        let names = names.into_iter().filter(|name| seen.insert(*name));
        let members = names.map(|name| Ok(self.of_type(name, keywords)?.at(keywords.at)));
        members.collect::<Result<_, _>>().map(Shape::union)
    }

    fn of_type(&mut self, name: &str, keywords: Keywords<'a, '_>) -> Result<Shape, DocumentError> {
        match name {
            "null" => Ok(Shape::Null),
            "boolean" => Ok(Shape::Boolean),
            "integer" | "number" => number(name == "integer", keywords).map(Shape::Number),
            "string" => self.string(keywords),
            "array" => self.array(keywords),
            "object" => self.object(keywords),
            _ => {
                let hint = hint(name, TYPES.into_iter().chain(["integer"]));
                Err(keywords.error("type", format!("`{name}` is not a type{hint}")))
            }
        }
    }

    fn string(&mut self, keywords: Keywords<'a, '_>) -> Result<Shape, DocumentError> {
        let pattern = |value: &Value| Pattern::new(value.as_str()?);
        Ok(Shape::String(Text {
            format: keywords.read("format", "a string", Value::as_str)?.map(str::to_owned),
            min_length: keywords.count("minLength")?.unwrap_or(0),
            max_length: keywords.count("maxLength")?,
            patterns: Vec::from_iter(keywords.read("pattern", "a regular expression", pattern)?),
        }))
    }

    fn array(&mut self, keywords: Keywords<'a, '_>) -> Result<Shape, DocumentError> {
        let (prefix, rest) = match keywords.get("items") {
            Some(Value::Array(_)) => (self.list(keywords, "items")?, "additionalItems"),
            _ if self.legacy => (None, "items"),
            _ => (self.list(keywords, "prefixItems")?, "items"),
        };
        let mut array = Array {
            prefix: prefix.unwrap_or_default(),
            items: Box::new(self.child(keywords, rest)?),
            min_items: keywords.count("minItems")?.unwrap_or(0),
            max_items: keywords.count("maxItems")?,
            unique: keywords.read("uniqueItems", "a boolean", Value::as_bool)? == Some(true),
            contains: Vec::new(),
        };
        if let Some(node) = self.optional(keywords, "contains")? {
            let count = |key| if self.legacy { Ok(None) } else { keywords.count(key) };
            let (min, max) = (count("minContains")?.unwrap_or(1), count("maxContains")?);
            array.contains.push(Contains { node, min, max });
        }
        let mut conditions = Vec::new();
        if !self.legacy && keywords.get(rest).is_none() {
            let evaluated = Array { max_items: Some(array.prefix.len()), ..Array::default() };
            conditions.extend(self.unsupported(
                keywords,
                "unevaluatedItems",
                Shape::Array(evaluated),
            ));
        }
        Ok(Shape::Array(array).refined(conditions, keywords.at))
    }

    fn object(&mut self, keywords: Keywords<'a, '_>) -> Result<Shape, DocumentError> {
        let names = self.optional(keywords, "propertyNames")?.filter(|names| match &names.shape {
            Shape::String(text) => !text.is_unconstrained(),
            shape => !matches!(shape, Shape::Any),
        });
        let additional = Box::new(self.child(keywords, "additionalProperties")?);
        let mut object = Object {
            is_explicitly_open: matches!(additional.shape, Shape::Any)
                && keywords.get("additionalProperties").is_some(),
            additional,
            names: names.map(Box::new),
            min_properties: keywords.count("minProperties")?.unwrap_or(0),
            max_properties: keywords.count("maxProperties")?,
            ..Object::default()
        };
        for (source, stated, pointer) in keywords.entries("patternProperties")? {
            let malformed = || DocumentError::new(&pointer, "the key must be a regular expression");
            let pattern = Pattern::new(source).ok_or_else(malformed)?;
            object.patterns.push(PatternProperty { pattern, node: self.node(stated, pointer)? });
        }
        let required = keywords.read("required", "a list of names", strings)?.unwrap_or_default();
        let mut undeclared: HashSet<_> = required.iter().copied().collect();
        let mut properties = Vec::new();
        for (name, stated, pointer) in keywords.entries("properties")? {
            let mut node = self.node(stated, pointer)?;
            if let Some(matched) = self.by_patterns(&object, name, &node.pointer)? {
                node.shape = self.intersect(matched.shape, node.shape, &node.pointer)?;
            }
            properties.push(Property {
                name: name.into(),
                required: undeclared.remove(name),
                node,
            });
        }
        for name in required.into_iter().filter(|name| undeclared.remove(name)) {
            let node = self.undeclared(&object, name, keywords.at)?;
            properties.push(Property { name: name.to_owned(), required: true, node });
        }
        let mut conditions = self.dependencies(keywords)?;
        if !self.legacy && keywords.get("additionalProperties").is_none() {
            let declared = keywords.get("properties").and_then(Value::as_object);
            let declared = declared.into_iter().flatten().map(|(name, _)| name.as_str());
            if keywords.get("unevaluatedProperties").is_some() {
                let additional = Box::new(Shape::Never.at(keywords.at));
                let evaluated = Object { additional, ..with_keys(declared, false, keywords.at) };
                let evaluated = Shape::Object(evaluated);
                conditions.extend(self.unsupported(keywords, "unevaluatedProperties", evaluated));
            }
        }
        Ok(Shape::Object(Object { properties, ..object }).refined(conditions, keywords.at))
    }

    /// What `object` demands of the value of a key that it does not declare.
    pub(super) fn undeclared(
        &mut self,
        object: &Object,
        key: &str,
        at: &str,
    ) -> Result<Node, DocumentError> {
        self.by_patterns(object, key, at)?.map_or_else(|| self.copy(&object.additional), Ok)
    }

    /// What the patterns that match `key` demand of its value, if any does.
    fn by_patterns(
        &mut self,
        object: &Object,
        key: &str,
        at: &str,
    ) -> Result<Option<Node>, DocumentError> {
        let mut all: Option<Node> = None;
        for PatternProperty { pattern, node } in &object.patterns {
            let too_hard =
                || DocumentError::new(at, format!("the pattern `{pattern}` is too costly to run"));
            if pattern.matches(key).ok_or_else(too_hard)? {
                let node = self.copy(node)?;
                all = Some(self.intersect_nodes(all.unwrap_or_default(), node)?);
            }
        }
        Ok(all)
    }

    /// A copy that there is no way around.
    pub(super) fn copy(&mut self, node: &Node) -> Result<Node, DocumentError> {
        if !self.may_copy(node.shape.size() - 1) {
            let cause = format!("the schema expands past {MAX_COPIES} parts");
            return Err(DocumentError::new(&node.pointer, cause));
        }
        Ok(node.clone())
    }

    fn dependencies(
        &mut self,
        keywords: Keywords<'a, '_>,
    ) -> Result<Vec<Condition>, DocumentError> {
        let keys = ["dependencies", "dependentRequired", "dependentSchemas"];
        let mut conditions = Vec::new();
        for key in &keys[..if self.legacy { 1 } else { 3 }] {
            for (property, stated, pointer) in keywords.entries(key)? {
                let then = match strings(stated) {
                    Some(names) => Shape::Object(with_keys(names, true, &pointer)).at(pointer),
                    None => self.node(stated, pointer)?,
                };
                conditions.push(Condition::Dependency { property: property.to_owned(), then });
            }
        }
        Ok(conditions)
    }
}

/// An open object that declares `names`, with any values.
fn with_keys<'n>(names: impl IntoIterator<Item = &'n str>, required: bool, at: &str) -> Object {
    let mut seen = HashSet::default();
    let names = names.into_iter().filter(|name| seen.insert(*name));
    let property = |name: &str| Property { name: name.into(), required, node: Shape::Any.at(at) };
    Object { properties: names.map(property).collect(), ..Object::default() }
}

fn number(integer: bool, keywords: Keywords) -> Result<Number, DocumentError> {
    // Draft-04 and OpenAPI 3.0 mark a bound as exclusive with a flag beside it.
    let flag = |key| keywords.get(key).and_then(Value::as_bool);
    let bound = |key, exclusive| Ok(keywords.decimal(key)?.map(|value| Bound { value, exclusive }));
    let exclusive = |key| if flag(key).is_some() { Ok(None) } else { bound(key, true) };
    let positive = |value: &Value| {
        value.as_number().map(Decimal::from).filter(|step| *step > Decimal::default())
    };
    let stated = Number {
        integer,
        minimum: bound("minimum", flag("exclusiveMinimum") == Some(true))?,
        maximum: bound("maximum", flag("exclusiveMaximum") == Some(true))?,
        multiple_of: keywords.read("multipleOf", "a number above 0", positive)?,
    };
    let (minimum, maximum) = (exclusive("exclusiveMinimum")?, exclusive("exclusiveMaximum")?);
    Ok(stated.intersection(&Number { minimum, maximum, ..Number::default() }).unwrap_or(stated))
}
