//! Turns a JSON Schema document into the model.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde_json::{Map, Value};

use crate::error::Fault;
use crate::{
    Array, DefId, Definition, Node, Number, Object, Property, Revision, Schema, Shape, closest,
    methods, pointer_to,
};

const CONSTRAINTS: [&str; 8] = [
    "properties",
    "required",
    "additionalProperties",
    "items",
    "maxItems",
    "minimum",
    "maximum",
    "format",
];
const COMBINATORS: [&str; 6] = ["type", "const", "enum", "anyOf", "allOf", "$ref"];
const ANNOTATIONS: [&str; 8] = [
    "description",
    "default",
    "title",
    "$comment",
    "examples",
    "deprecated",
    "readOnly",
    "writeOnly",
];
const TYPES: [&str; 6] = ["object", "array", "string", "number", "boolean", "null"];

/// Levels of nesting and inheritance. The official schemas use fewer than 12.
const MAX_DEPTH: usize = 64;
/// Steps of work; `allOf` over unions can multiply. The official schemas take under 5,000.
const MAX_STEPS: usize = 1_000_000;

type Keywords = Map<String, Value>;

/// A schema has so few keywords that a search is quicker than a hash.
fn get<'a>(keywords: &'a Keywords, key: &str) -> Option<&'a Value> {
    keywords.iter().find(|(each, _)| *each == key).map(|(_, value)| value)
}

pub(crate) fn definitions_key(document: &Value) -> Result<&'static str, Fault> {
    let key = ["$defs", "definitions"].into_iter().find(|key| document[key].is_object());
    key.ok_or_else(|| Fault::new("", "this is no MCP schema: it has no `$defs` or `definitions`"))
}

pub(crate) fn schema(label: &str, document: &Value) -> Result<Schema, Fault> {
    let key = definitions_key(document)?;
    let mut stated: Vec<_> = document[key].as_object().into_iter().flatten().collect();
    stated.sort_by_key(|(name, _)| *name);
    let dialect = document["$schema"].as_str().unwrap_or_default();
    let mut loader = Loader {
        document,
        table: format!("/{key}"),
        built: vec![None; stated.len()],
        stated,
        parts: BTreeMap::new(),
        ref_hides_siblings: dialect.contains("/draft-0"),
        depth: 0,
        steps: 0,
    };
    let mut heights = vec![None; loader.stated.len()];
    for index in 0..heights.len() {
        loader.build(DefId(index))?;
    }
    let nodes = loader.built.into_iter().flatten().zip(loader.stated).enumerate();
    let definitions: Vec<_> = nodes
        .map(|(index, (node, (name, _)))| Definition { id: DefId(index), name: name.clone(), node })
        .collect();
    for definition in &definitions {
        distance_to_shape(&definitions, &definition.node, 0, &mut heights)?;
    }
    let (label, revision) = (label.to_owned(), Revision::DRAFT);
    let mut schema = Schema { label, revision, definitions, methods: Vec::new() };
    schema.revision = Revision::of(&schema);
    schema.methods = methods::derive(&schema);
    Ok(schema)
}

/// Refuses references and unions that lead back to themselves, which describe no value.
fn distance_to_shape(
    definitions: &[Definition],
    node: &Node,
    depth: usize,
    known: &mut [Option<usize>],
) -> Result<usize, Fault> {
    let distance = match &node.shape {
        _ if depth > MAX_DEPTH => depth,
        Shape::Ref(DefId(index)) => match known[*index] {
            Some(distance) => distance + 1,
            None => {
                let target = &definitions[*index].node;
                let distance = distance_to_shape(definitions, target, depth + 1, known)?;
                known[*index] = Some(distance);
                distance + 1
            }
        },
        Shape::Union(members) => members.iter().try_fold(0, |longest: usize, member| {
            Ok(longest.max(distance_to_shape(definitions, member, depth + 1, known)? + 1))
        })?,
        _ => 0,
    };
    if distance > MAX_DEPTH { Err(too_deep(&node.pointer)) } else { Ok(distance) }
}

fn too_deep(pointer: &str) -> Fault {
    Fault::new(pointer, format!("references form a cycle, or nest over {MAX_DEPTH} deep"))
}

pub(crate) struct Loader<'a> {
    document: &'a Value,
    table: String,
    stated: Vec<(&'a String, &'a Value)>,
    built: Vec<Option<Node>>,
    /// What references to anything but a definition have led to, by pointer.
    parts: BTreeMap<String, Node>,
    /// Up to draft-07, keywords beside `$ref` have no effect.
    ref_hides_siblings: bool,
    depth: usize,
    steps: usize,
}

impl Loader<'_> {
    pub(crate) fn build(&mut self, DefId(index): DefId) -> Result<&Node, Fault> {
        let node = match self.built[index].take() {
            Some(node) => node,
            None => {
                let (name, stated) = self.stated[index];
                self.node(stated, pointer_to(&self.table, name))?
            }
        };
        Ok(self.built[index].insert(node))
    }

    /// Runs `step` one level down, within the limits.
    pub(crate) fn deeper<T>(
        &mut self,
        pointer: &str,
        step: impl FnOnce(&mut Self) -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        self.spend(1, pointer)?;
        if self.depth == MAX_DEPTH {
            return Err(too_deep(pointer));
        }
        self.depth += 1;
        let result = step(self);
        self.depth -= 1;
        result
    }

    pub(crate) fn spend(&mut self, steps: usize, pointer: &str) -> Result<(), Fault> {
        self.steps += steps;
        if self.steps > MAX_STEPS {
            return Err(Fault::new(pointer, format!("the schema expands past {MAX_STEPS} parts")));
        }
        Ok(())
    }

    fn node(&mut self, stated: &Value, pointer: String) -> Result<Node, Fault> {
        let keywords = match stated {
            Value::Bool(true) => return Ok(Shape::Any.at(pointer)),
            Value::Bool(false) => return Ok(Shape::Never.at(pointer)),
            Value::Object(keywords) => keywords,
            _ => return Err(Fault::new(&pointer, "a schema must be an object or a boolean")),
        };
        let shape = self.deeper(&pointer, |it| it.shape(keywords, &pointer))?;
        // An inlined part lends its annotations.
        let part = get(keywords, "$ref").and_then(local_target).and_then(|it| self.parts.get(it));
        let description = get(keywords, "description").and_then(Value::as_str).map(str::to_owned);
        let description = description.or_else(|| part?.description.clone());
        let default = get(keywords, "default").or_else(|| part?.default.as_ref()).cloned();
        Ok(Node { shape, description, default, pointer })
    }

    /// Everything that the keywords demand at once.
    fn shape(&mut self, keywords: &Keywords, at: &str) -> Result<Shape, Fault> {
        let mut shape = Shape::Any;
        if let Some(reference) = get(keywords, "$ref") {
            shape = self.reference(reference, at)?;
            if self.ref_hides_siblings {
                return Ok(shape);
            }
        }
        let known = [&COMBINATORS[..], &CONSTRAINTS, &ANNOTATIONS];
        let is_known = |key: &str| known.iter().any(|keys| keys.contains(&key));
        if let Some(key) = keywords.keys().find(|key| !is_known(key)) {
            let cause =
                format!("the keyword `{key}` is not supported{}", hint(key, known.concat()));
            return Err(Fault::new(&pointer_to(at, key), cause));
        }
        for base in self.list(keywords, "allOf", at)?.unwrap_or_default() {
            shape = self.intersect(shape, base.shape, at)?;
        }
        let typed = self.typed(keywords, at)?;
        shape = self.intersect(shape, typed, at)?;
        if let Some(members) = self.list(keywords, "anyOf", at)? {
            shape = self.intersect(shape, Shape::union(members), at)?;
        }
        let constant = get(keywords, "const").map(|value| vec![value.clone()]);
        let choices = read(keywords, "enum", at, "a list", |value| value.as_array().cloned())?;
        for values in constant.into_iter().chain(choices) {
            if values.iter().any(|value| value.is_object() || value.is_array()) {
                return Err(Fault::new(at, "`const` and `enum` are supported for scalars only"));
            }
            shape = self.intersect(shape, Shape::Literals(values), at)?;
        }
        Ok(shape)
    }

    /// A reference to a definition keeps its name. Any other part of the document is inlined.
    fn reference(&mut self, reference: &Value, at: &str) -> Result<Shape, Fault> {
        let dangling = || {
            let name = local_target(reference).and_then(definition_name).unwrap_or_default();
            let hint = hint(&name, self.stated.iter().map(|(name, _)| name.as_str()));
            let cause = format!("{reference} refers to nothing in this file{hint}");
            Fault::new(&pointer_to(at, "$ref"), cause)
        };
        let target = local_target(reference).ok_or_else(dangling)?;
        if let Some(name) = definition_name(target)
            && let Ok(index) = self.stated.binary_search_by(|(each, _)| each.as_str().cmp(&name))
        {
            return Ok(Shape::Ref(DefId(index)));
        }
        if !self.parts.contains_key(target) {
            let stated = self.document.pointer(target).ok_or_else(dangling)?;
            let part = self.node(stated, target.to_owned())?;
            self.parts.insert(target.to_owned(), part);
        }
        let shape = self.parts[target].shape.clone();
        self.spend(shape.size(), at)?;
        Ok(shape)
    }

    fn list(
        &mut self,
        keywords: &Keywords,
        key: &str,
        at: &str,
    ) -> Result<Option<Vec<Node>>, Fault> {
        let Some(members) = read(keywords, key, at, "a list", Value::as_array)? else {
            return Ok(None);
        };
        let members = members.iter().enumerate();
        let nodes = members.map(|(index, member)| self.node(member, format!("{at}/{key}/{index}")));
        nodes.collect::<Result<_, _>>().map(Some)
    }

    /// A missing keyword allows anything.
    fn child(&mut self, keywords: &Keywords, key: &str, at: &str) -> Result<Node, Fault> {
        self.node(get(keywords, key).unwrap_or(&Value::Bool(true)), pointer_to(at, key))
    }

    fn typed(&mut self, keywords: &Keywords, at: &str) -> Result<Shape, Fault> {
        let names = match get(keywords, "type") {
            Some(Value::String(name)) => return self.of_type(name, keywords, at),
            Some(_) => read(keywords, "type", at, "a name or a list of names", strings)?,
            // Without `type`, a constraint binds the values of its own type and lets others pass.
            None => {
                keywords.keys().any(|key| CONSTRAINTS.contains(&key.as_str())).then(|| TYPES.into())
            }
        };
        let Some(names) = names else { return Ok(Shape::Any) };
        let members = names.into_iter().map(|name| Ok(self.of_type(name, keywords, at)?.at(at)));
        members.collect::<Result<_, _>>().map(Shape::union)
    }

    fn of_type(&mut self, name: &str, keywords: &Keywords, at: &str) -> Result<Shape, Fault> {
        let count = |value: &Value| usize::try_from(value.as_u64()?).ok();
        Ok(match name {
            "null" => Shape::Null,
            "boolean" => Shape::Boolean,
            "integer" | "number" => Shape::Number(Number {
                integer: name == "integer",
                minimum: read(keywords, "minimum", at, "a number", Value::as_f64)?,
                maximum: read(keywords, "maximum", at, "a number", Value::as_f64)?,
            }),
            "string" => Shape::String {
                format: read(keywords, "format", at, "a string", Value::as_str)?.map(str::to_owned),
            },
            "array" => Shape::Array(Array {
                items: Box::new(self.child(keywords, "items", at)?),
                max_items: read(keywords, "maxItems", at, "a count", count)?,
            }),
            "object" => Shape::Object(self.object(keywords, at)?),
            _ => {
                let hint = hint(name, TYPES.into_iter().chain(["integer"]));
                return Err(Fault::new(
                    &pointer_to(at, "type"),
                    format!("`{name}` is no type{hint}"),
                ));
            }
        })
    }

    fn object(&mut self, keywords: &Keywords, at: &str) -> Result<Object, Fault> {
        let declared = read(keywords, "properties", at, "an object", Value::as_object)?;
        let required = read(keywords, "required", at, "a list of names", strings)?;
        let required = required.unwrap_or_default();
        let additional = Box::new(self.child(keywords, "additionalProperties", at)?);
        let mut object = Object { properties: Vec::new(), additional };
        let table = pointer_to(at, "properties");
        for (name, stated) in declared.into_iter().flatten() {
            let node = self.node(stated, pointer_to(&table, name))?;
            let required = required.contains(&name.as_str());
            object.properties.push(Property { name: name.clone(), required, node });
        }
        for name in required {
            if object.property(name).is_none() {
                let node = self.child(keywords, "additionalProperties", at)?;
                object.properties.push(Property { name: name.to_owned(), required: true, node });
            }
        }
        Ok(object)
    }
}

fn hint<'a>(typo: &str, names: impl IntoIterator<Item = &'a str>) -> String {
    closest(typo, names).map(|name| format!("; did you mean `{name}`?")).unwrap_or_default()
}

fn local_target(reference: &Value) -> Option<&str> {
    reference.as_str()?.strip_prefix('#')
}

/// Both spellings are taken, so that one proposal fits either dialect.
fn definition_name(pointer: &str) -> Option<Cow<'_, str>> {
    let name = pointer.strip_prefix("/$defs/").or_else(|| pointer.strip_prefix("/definitions/"))?;
    let unescaped = || name.replace("~1", "/").replace("~0", "~").into();
    (!name.contains('/')).then(|| if name.contains('~') { unescaped() } else { name.into() })
}

fn read<'a, T>(
    keywords: &'a Keywords,
    key: &str,
    at: &str,
    expected: &str,
    convert: impl FnOnce(&'a Value) -> Option<T>,
) -> Result<Option<T>, Fault> {
    let wrong = || Fault::new(&pointer_to(at, key), format!("`{key}` must be {expected}"));
    get(keywords, key).map(|value| convert(value).ok_or_else(wrong)).transpose()
}

fn strings(value: &Value) -> Option<Vec<&str>> {
    value.as_array()?.iter().map(Value::as_str).collect()
}
