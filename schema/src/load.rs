//! Turns a JSON Schema document into the model.

mod finish;
mod intersect;
mod keywords;
mod references;
mod typed;
mod unsupported;

use std::cell::OnceCell;

use foldhash::{HashMap, HashSet};
use serde_json::Value;

use self::finish::{MAX_DEPTH, too_deep};
use self::keywords::Keywords;
use crate::error::DocumentError;
use crate::{Condition, DefId, Definition, Node, Revision, Schema, Shape, methods, pointer_to};

const TABLES: [&str; 2] = ["$defs", "definitions"];

/// How many nodes merging and inlining may copy. The official schemas copy under 5,000.
const MAX_COPIES: usize = 500_000;

pub(crate) fn definitions_key(document: &Value) -> Result<&'static str, DocumentError> {
    let key = TABLES.into_iter().find(|key| document[key].is_object());
    key.ok_or_else(|| {
        DocumentError::new("", "this is no MCP schema: it has no `$defs` or `definitions`")
    })
}

/// Loads every definition of a document, and its root if that describes a value.
pub(crate) fn schema(label: &str, document: &Value) -> Result<Schema, DocumentError> {
    let mut loader = Loader::new(document, false);
    let has_root = Keywords::of(document, "").is_some_and(|root| root.describes_a_value());
    if !has_root {
        definitions_key(document)?;
    }
    for key in TABLES {
        for (name, stated) in document[key].as_object().into_iter().flatten() {
            loader.define(name, &pointer_to(&format!("/{key}"), name), stated);
        }
    }
    let name = document["title"].as_str().unwrap_or("Root");
    let root = has_root.then(|| loader.define(name, "", document));
    let mut schema = loader.into_schema(label, root)?;
    schema.derive_protocol();
    Ok(schema)
}

impl Schema {
    /// Works out the revision and the methods from the definitions.
    pub(crate) fn derive_protocol(&mut self) {
        self.revision = Revision::of(|name| self.find_standard(name).is_some());
        self.methods = methods::derive(self);
    }

    /// Loads a schema that describes one value, such as a tool's `inputSchema`.
    ///
    /// The document becomes the definition `name`, which is also [`Self::root`], and only the
    /// definitions that it uses are loaded. Servers publish schemas with mistakes in them, so a
    /// malformed part is listed by [`Self::unsupported`] instead of failing the whole.
    pub fn standalone(label: &str, name: &str, document: &Value) -> Result<Self, crate::Error> {
        let mut loader = Loader::new(document, true);
        let root = loader.define(name, "", document);
        loader.into_schema(label, Some(root)).map_err(|error| error.in_schema(label))
    }
}

/// A definition that is being loaded.
struct Entry<'a> {
    name: String,
    pointer: String,
    stated: &'a Value,
    node: Option<Node>,
}

struct Loader<'a> {
    document: &'a Value,
    /// Whether a malformed part becomes unsupported instead of an error.
    tolerant: bool,
    entries: Vec<Entry<'a>>,
    by_pointer: HashMap<String, DefId>,
    names: HashSet<String>,
    /// The definitions that are being built or merged. Entering one again would never end.
    entered: Vec<DefId>,
    /// The inlined targets of references, by pointer. One that is being loaded has no node yet.
    parts: HashMap<String, Option<Node>>,
    /// The pointer of each `$id` and anchor, by its absolute URI.
    identifiers: OnceCell<HashMap<String, String>>,
    /// Few documents have an `$id`, and the others need no search for each reference's base.
    has_ids: OnceCell<bool>,
    /// Whether the current part is in draft-07 or an earlier dialect.
    legacy: bool,
    depth: usize,
    copies: usize,
}

impl<'a> Loader<'a> {
    fn new(document: &'a Value, tolerant: bool) -> Self {
        Self {
            document,
            tolerant,
            entries: Vec::new(),
            by_pointer: HashMap::default(),
            names: HashSet::default(),
            entered: Vec::new(),
            parts: HashMap::default(),
            identifiers: OnceCell::new(),
            has_ids: OnceCell::new(),
            legacy: false,
            depth: 0,
            copies: 0,
        }
    }

    /// Makes the part at `pointer` a definition. A name that is taken gets a number.
    fn define(&mut self, name: &str, pointer: &str, stated: &'a Value) -> DefId {
        let (mut unique, mut number) = (name.to_owned(), 1);
        while !self.names.insert(unique.clone()) {
            number += 1;
            unique = format!("{name}{number}");
        }
        let id = DefId(self.entries.len());
        self.by_pointer.insert(pointer.to_owned(), id);
        self.entries.push(Entry { name: unique, pointer: pointer.to_owned(), stated, node: None });
        id
    }

    fn into_schema(mut self, label: &str, root: Option<DefId>) -> Result<Schema, DocumentError> {
        // Building one definition may add others.
        let mut next = 0;
        while next < self.entries.len() {
            self.build(DefId(next))?;
            next += 1;
        }
        let definitions = self.entries.into_iter().enumerate().map(|(index, entry)| Definition {
            id: DefId(index),
            name: entry.name,
            node: entry.node.unwrap_or_default(),
        });
        finish::finish(Schema {
            label: label.to_owned(),
            revision: Revision::DRAFT,
            definitions: definitions.collect(),
            root,
            methods: Vec::new(),
            extensions: Vec::new(),
            is_extension: false,
            renames: Default::default(),
        })
    }

    fn build(&mut self, id: DefId) -> Result<&Node, DocumentError> {
        let node = match self.entries[id.0].node.take() {
            Some(node) => node,
            None => {
                let Entry { stated, ref pointer, .. } = self.entries[id.0];
                let pointer = pointer.clone();
                self.inside(id, |it| it.distant_node(stated, pointer))?
            }
        };
        Ok(self.entries[id.0].node.insert(node))
    }

    fn inside<T>(&mut self, id: DefId, step: impl FnOnce(&mut Self) -> T) -> T {
        self.entered.push(id);
        let result = step(self);
        self.entered.pop();
        result
    }

    /// Runs `step` one level down, within the limit.
    fn deeper<T>(
        &mut self,
        pointer: &str,
        step: impl FnOnce(&mut Self) -> Result<T, DocumentError>,
    ) -> Result<T, DocumentError> {
        if self.depth == MAX_DEPTH {
            return Err(too_deep(pointer));
        }
        self.depth += 1;
        let result = step(self);
        self.depth -= 1;
        result
    }

    /// Counts `nodes` as copied, unless that would exceed the limit.
    fn may_copy(&mut self, nodes: usize) -> bool {
        let fits = self.copies + nodes <= MAX_COPIES;
        self.copies += if fits { nodes } else { 0 };
        fits
    }

    /// Loads a part from elsewhere in the document, in the dialect that applies there.
    fn distant_node(&mut self, stated: &'a Value, pointer: String) -> Result<Node, DocumentError> {
        let dialect = self.ancestors(&pointer).filter_map(|(_, it)| it.get("$schema")?.as_str());
        let dialect = dialect.last().unwrap_or_default();
        self.in_dialect(Some(dialect), |it| it.node(stated, pointer))
    }

    fn in_dialect<T>(&mut self, dialect: Option<&str>, step: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.legacy;
        self.legacy = dialect.map_or(outer, |uri| uri.contains("/draft-0"));
        let result = step(self);
        self.legacy = outer;
        result
    }

    fn node(&mut self, stated: &'a Value, pointer: String) -> Result<Node, DocumentError> {
        let loaded = match (stated, Keywords::of(stated, &pointer)) {
            (Value::Bool(true), _) => Ok(Node::default()),
            (Value::Bool(false), _) => Ok(Shape::Never.at("")),
            (_, Some(keywords)) => self.in_dialect(keywords.text("$schema"), |it| {
                it.deeper(&pointer, |it| it.annotated(keywords))
            }),
            (_, None) => {
                Err(DocumentError::new(&pointer, "a schema must be an object or a boolean"))
            }
        };
        match loaded {
            Ok(node) => Ok(Node { pointer, ..node }),
            Err(error) if self.tolerant => Ok(self.malformed(stated, &pointer, error).at(pointer)),
            Err(error) => Err(error),
        }
    }

    fn annotated(&mut self, keywords: Keywords<'a, '_>) -> Result<Node, DocumentError> {
        // An inlined part lends its annotations.
        let mut node = self.reference(keywords)?;
        // Up to draft-07, keywords beside `$ref` have no effect.
        if !(self.legacy && keywords.get("$ref").is_some()) {
            node.shape = self.shape(node.shape, keywords)?;
        }
        node.description = keywords.text("description").map(str::to_owned).or(node.description);
        node.default = keywords.get("default").cloned().or(node.default);
        node.deprecated |= keywords.get("deprecated") == Some(&Value::Bool(true));
        Ok(node)
    }

    /// The values of `shape` that meet all the keywords.
    fn shape(
        &mut self,
        mut shape: Shape,
        keywords: Keywords<'a, '_>,
    ) -> Result<Shape, DocumentError> {
        let at = keywords.at;
        if !self.tolerant {
            keywords.check_spelling()?;
        }
        for base in self.list(keywords, "allOf")?.unwrap_or_default() {
            shape = self.intersect(shape, base.shape, at)?;
        }
        let typed = self.typed(keywords)?;
        shape = self.intersect(shape, typed, at)?;
        if let Some(members) = self.list(keywords, "anyOf")? {
            shape = self.intersect(shape, Shape::union(members), at)?;
        }
        if let Some(members) = self.list(keywords, "oneOf")? {
            shape = self.intersect(shape, Shape::one_of(members), at)?;
        }
        let constant = keywords.get("const").map(|value| vec![value.clone()]);
        let choices = keywords.read("enum", "a list", |value| value.as_array().cloned())?;
        for values in constant.into_iter().chain(choices) {
            shape = self.intersect(shape, Shape::literals(values), at)?;
        }
        let mut conditions = Vec::new();
        match self.optional(keywords, "not")? {
            Some(Node { shape: Shape::Any, .. }) => return Ok(Shape::Never),
            Some(Node { shape: Shape::Never, .. }) | None => {}
            Some(excluded) => conditions.push(Condition::Not(excluded)),
        }
        if keywords.get("then").or(keywords.get("else")).is_some()
            && let Some(test) = self.optional(keywords, "if")?
        {
            let then = Box::new(self.child(keywords, "then")?);
            let otherwise = Box::new(self.child(keywords, "else")?);
            conditions.push(Condition::If { test: Box::new(test), then, otherwise });
        }
        for key in ["$dynamicRef", "$recursiveRef"] {
            conditions.extend(self.unsupported(keywords, key, Shape::Never));
        }
        Ok(shape.refined(conditions, at))
    }

    fn list(
        &mut self,
        keywords: Keywords<'a, '_>,
        key: &str,
    ) -> Result<Option<Vec<Node>>, DocumentError> {
        let Some(members) = keywords.read(key, "a list", Value::as_array)? else { return Ok(None) };
        let (at, members) = (keywords.at, members.iter().enumerate());
        let nodes = members.map(|(index, member)| self.node(member, format!("{at}/{key}/{index}")));
        nodes.collect::<Result<_, _>>().map(Some)
    }

    fn optional(
        &mut self,
        keywords: Keywords<'a, '_>,
        key: &str,
    ) -> Result<Option<Node>, DocumentError> {
        keywords.get(key).map(|stated| self.node(stated, pointer_to(keywords.at, key))).transpose()
    }

    /// A missing keyword allows anything.
    fn child(&mut self, keywords: Keywords<'a, '_>, key: &str) -> Result<Node, DocumentError> {
        let node = self.optional(keywords, key)?;
        Ok(node.unwrap_or_else(|| Shape::Any.at(pointer_to(keywords.at, key))))
    }
}
