//! The one model that every schema is loaded into.
//!
//! It has no list of types and no dialect, and `allOf` is merged wherever the result has a shape,
//! so each consumer handles one [`Shape`] at a time. The keywords that have no shape of their own
//! are the [`Condition`]s of a [`Shape::Refined`].

use foldhash::HashSet;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Method, Number, Pattern, Revision};

/// A whole schema: its definitions, and the methods derived from them.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Schema {
    pub(crate) label: String,
    pub(crate) revision: Revision,
    pub(crate) definitions: Vec<Definition>,
    pub(crate) root: Option<DefId>,
    pub(crate) methods: Vec<Method>,
    pub(crate) extensions: Vec<crate::AppliedExtension>,
    pub(crate) is_extension: bool,
    pub(crate) renames: crate::renames::Renames,
}

/// A definition's place in the [`Schema`] that it came from.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct DefId(pub(crate) usize);

impl DefId {
    /// The index into [`Schema::definitions`].
    pub fn index(self) -> usize {
        self.0
    }
}

/// A named type.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Definition {
    pub id: DefId,
    pub name: String,
    pub node: Node,
}

/// A set of JSON values, with what the schema says about it.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Node {
    pub shape: Shape,
    pub description: Option<String>,
    /// An annotation only: nothing fills it in.
    #[serde(with = "crate::json_text")]
    pub default: Option<Value>,
    pub deprecated: bool,
    /// Where the document states this node, as a JSON Pointer. An inherited property keeps the
    /// pointer of the definition that states it.
    pub pointer: String,
}

/// What a node demands of a value.
///
/// Following references, members and conditions always ends: only the parts of an array or an
/// object can lead back to the same definition.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum Shape {
    Any,
    Never,
    Null,
    Boolean,
    Number(Number),
    String(Text),
    /// `const` (one value) or `enum`. The values may be arrays and objects. Compare them with
    /// [`crate::same_value`].
    Literals(#[serde(with = "crate::json_text")] Vec<Value>),
    Array(Array),
    Object(Object),
    /// At least one member matches: `anyOf`, a list of types, or a `oneOf` whose members are
    /// known to exclude each other.
    Union(Vec<Node>),
    /// Exactly one member matches, and the members may overlap.
    OneOf(Vec<Node>),
    Refined(Box<Refined>),
    Ref(DefId),
}

/// The constraints on a string. Lengths count Unicode code points.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Text {
    /// An annotation: it does not narrow the set.
    pub format: Option<String>,
    pub min_length: usize,
    pub max_length: Option<usize>,
    /// All of them must match. There are several only where `allOf` was merged.
    pub patterns: Vec<Pattern>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Array {
    /// What the first items hold, in a tuple. Only `min_items` makes them required.
    pub prefix: Vec<Node>,
    /// What every item after the prefix holds.
    pub items: Box<Node>,
    pub min_items: usize,
    pub max_items: Option<usize>,
    pub unique: bool,
    /// All of them must hold. There are several only where `allOf` was merged.
    pub contains: Vec<Contains>,
}

/// How many of an array's items must match a node.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Contains {
    pub node: Node,
    pub min: usize,
    pub max: Option<usize>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Object {
    /// In the order that the document states them, inherited ones first. Each node already
    /// includes what the patterns that match its name demand.
    pub properties: Vec<Property>,
    /// An undeclared key's value must match the node of every pattern that the key matches.
    pub patterns: Vec<PatternProperty>,
    /// What every other key holds: `Any` in an open object, `Never` in a closed one.
    pub additional: Box<Node>,
    /// Whether the document writes `additionalProperties: {}` or `true`, and so expects other keys.
    pub is_explicitly_open: bool,
    /// `propertyNames`, which applies to declared keys too. `None` if it allows any string.
    pub names: Option<Box<Node>>,
    pub min_properties: usize,
    pub max_properties: Option<usize>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Property {
    pub name: String,
    pub required: bool,
    pub node: Node,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct PatternProperty {
    pub pattern: Pattern,
    pub node: Node,
}

/// The values of `base` that meet every condition. A generated type is the type of `base`.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Refined {
    /// It is not itself refined, though it may refer to a definition that is.
    pub base: Node,
    pub conditions: Vec<Condition>,
}

/// A further demand on the same value.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum Condition {
    /// A part of an `allOf` that could not be merged, such as a recursive one.
    Also(Node),
    Not(Node),
    /// A branch that the document leaves out is `Any`.
    If {
        test: Box<Node>,
        then: Box<Node>,
        otherwise: Box<Node>,
    },
    /// An object that has `property` must match `then`. For `dependentRequired`, that is an
    /// object with the required names.
    Dependency {
        property: String,
        then: Node,
    },
    Unsupported(Unsupported),
}

/// A keyword that the model cannot express. A consumer must say that it does not enforce it.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Unsupported {
    pub keyword: String,
    /// The keyword's value in the document.
    #[serde(with = "crate::json_text")]
    pub value: Value,
    /// The keyword's own JSON Pointer.
    pub pointer: String,
    /// Such as "`$dynamicRef` is not supported".
    pub reason: String,
    /// Two keywords with the same fingerprint allow the same values, in any two schemas.
    pub fingerprint: u64,
    /// Some values that are known to meet the keyword. It may allow others too.
    pub known_valid: Box<Node>,
}

impl Schema {
    /// How the user spelled this schema, such as `2025-11-25+sep-2293`.
    pub fn label(&self) -> &str {
        &self.label
    }

    /// The revision whose prose goes with this schema. For a file, that is the latest release
    /// whose features it has.
    pub fn revision(&self) -> Revision {
        self.revision
    }

    /// Sorted by name.
    pub fn definitions(&self) -> &[Definition] {
        &self.definitions
    }

    pub fn definition(&self, id: DefId) -> &Definition {
        &self.definitions[id.0]
    }

    /// The type that the document itself describes, as a tool's `inputSchema` does. The
    /// protocol's schemas have only definitions.
    pub fn root(&self) -> Option<&Definition> {
        self.root.map(|id| self.definition(id))
    }

    pub fn find(&self, name: &str) -> Option<&Definition> {
        let index = self.definitions.binary_search_by(|each| each.name.as_str().cmp(name)).ok()?;
        Some(&self.definitions[index])
    }

    /// The definition that the specification calls `name`, even if this schema has renamed it.
    pub fn find_standard(&self, name: &str) -> Option<&Definition> {
        self.find(self.renames.current(name))
    }

    /// What the specification calls this schema's definition `name`.
    pub fn standard_name<'a>(&'a self, name: &'a str) -> &'a str {
        self.renames.standard(name)
    }

    /// Sorted by name.
    pub fn methods(&self) -> &[Method] {
        &self.methods
    }

    pub fn method(&self, name: &str) -> Option<&Method> {
        self.methods.iter().find(|method| method.name == name)
    }

    /// Follows references to the node that states a shape.
    pub fn resolve<'a>(&'a self, mut node: &'a Node) -> &'a Node {
        while let Shape::Ref(id) = node.shape {
            node = &self.definition(id).node;
        }
        node
    }

    /// Like [`Self::resolve`], but also looks past conditions. The result may allow more values.
    pub fn base<'a>(&'a self, node: &'a Node) -> &'a Node {
        let node = self.resolve(node);
        match &node.shape {
            Shape::Refined(refined) => self.base(&refined.base),
            _ => node,
        }
    }

    /// The object that `node` is, refers to or refines.
    pub fn object<'a>(&'a self, node: &'a Node) -> Option<&'a Object> {
        match &self.base(node).shape {
            Shape::Object(object) => Some(object),
            _ => None,
        }
    }

    /// The members of a union, with nested unions opened; any other node is its own only member.
    /// A member that is a reference stays one, so that its name is not lost. A [`Shape::OneOf`]
    /// or [`Shape::Refined`] is one member.
    pub fn members<'a>(&'a self, node: &'a Node) -> Vec<&'a Node> {
        let mut members = Vec::new();
        let mut seen = HashSet::default();
        let mut open = vec![node];
        while let Some(node) = open.pop() {
            if matches!(node.shape, Shape::Ref(id) if !seen.insert(id)) {
                continue;
            }
            match &self.resolve(node).shape {
                Shape::Union(nested) => open.extend(nested.iter().rev()),
                _ => members.push(node),
            }
        }
        members
    }

    /// The only value that `node` allows, if it has just one.
    pub fn constant<'a>(&'a self, node: &'a Node) -> Option<&'a Value> {
        match &self.resolve(node).shape {
            Shape::Literals(values) if values.len() == 1 => values.first(),
            _ => None,
        }
    }

    /// Whether `node`, or the definition that it refers to, is deprecated.
    pub fn is_deprecated(&self, node: &Node) -> bool {
        node.deprecated
            || matches!(node.shape, Shape::Ref(id) if self.is_deprecated(&self.definition(id).node))
    }

    /// Every keyword that the model cannot express, once, ordered by pointer.
    pub fn unsupported(&self) -> Vec<&Unsupported> {
        let mut found = Vec::new();
        let mut open: Vec<_> = self.definitions.iter().map(|it| &it.node).collect();
        while let Some(node) = open.pop() {
            open.extend(node.shape.children());
            if let Shape::Refined(refined) = &node.shape {
                found.extend(refined.conditions.iter().filter_map(|condition| match condition {
                    Condition::Unsupported(keyword) => Some(keyword),
                    _ => None,
                }));
            }
        }
        found.sort_by_key(|keyword| &keyword.pointer);
        found.dedup_by_key(|keyword| &keyword.pointer);
        found
    }
}

/// Any value, stated nowhere.
impl Default for Node {
    fn default() -> Self {
        Shape::Any.at("")
    }
}

/// Lists the nodes that a shape holds, by shared or by mutable reference.
macro_rules! children {
    ($shape:expr, $($borrow:tt)+) => {{
        let mut nodes = Vec::new();
        match $shape {
            Shape::Array(Array { prefix, items, contains, .. }) => {
                nodes.extend(prefix);
                nodes.push($($borrow)+ **items);
                for Contains { node, .. } in contains {
                    nodes.push(node);
                }
            }
            Shape::Object(Object { properties, patterns, additional, names, .. }) => {
                for Property { node, .. } in properties {
                    nodes.push(node);
                }
                for PatternProperty { node, .. } in patterns {
                    nodes.push(node);
                }
                nodes.push($($borrow)+ **additional);
                if let Some(names) = names {
                    nodes.push($($borrow)+ **names);
                }
            }
            Shape::Union(members) | Shape::OneOf(members) => nodes.extend(members),
            Shape::Refined(refined) => {
                nodes.push($($borrow)+ refined.base);
                for condition in $($borrow)+ refined.conditions {
                    match condition {
                        Condition::Also(node)
                        | Condition::Not(node)
                        | Condition::Dependency { then: node, .. } => nodes.push(node),
                        Condition::If { test, then, otherwise } => {
                            nodes.extend([test, then, otherwise].map(|it| $($borrow)+ **it));
                        }
                        Condition::Unsupported(_) => {}
                    }
                }
            }
            _ => {}
        }
        nodes
    }};
}

impl Shape {
    /// A node without annotations.
    pub fn at(self, pointer: impl Into<String>) -> Node {
        let pointer = pointer.into();
        Node { shape: self, description: None, default: None, deprecated: false, pointer }
    }

    /// The nodes directly inside this shape. References are not followed.
    pub fn children(&self) -> Vec<&Node> {
        children!(self, &)
    }

    pub(crate) fn children_mut(&mut self) -> Vec<&mut Node> {
        children!(self, &mut)
    }
}

impl Text {
    /// Whether every string is allowed.
    #[inline]
    pub fn is_unconstrained(&self) -> bool {
        self.min_length == 0 && self.max_length.is_none() && self.patterns.is_empty()
    }
}

impl Array {
    /// What the item at `index` holds.
    pub fn item(&self, index: usize) -> &Node {
        self.prefix.get(index).unwrap_or(&self.items)
    }

    /// Whether `items` and `max_items` say all that there is to say.
    #[inline]
    pub fn is_simple(&self) -> bool {
        self.prefix.is_empty() && self.min_items == 0 && !self.unique && self.contains.is_empty()
    }
}

impl Object {
    pub fn property(&self, name: &str) -> Option<&Property> {
        self.properties.iter().find(|property| property.name == name)
    }

    /// The nodes that the value of `key` must match. `None` if a pattern could not be run on it.
    pub fn nodes_for(&self, key: &str) -> Option<Vec<&Node>> {
        if let Some(property) = self.property(key) {
            return Some(vec![&property.node]);
        }
        let mut nodes = Vec::new();
        for PatternProperty { pattern, node } in &self.patterns {
            nodes.extend(pattern.matches(key)?.then_some(node));
        }
        Some(if nodes.is_empty() { vec![&self.additional] } else { nodes })
    }

    /// Whether only the declared properties are allowed.
    pub fn is_closed(&self) -> bool {
        matches!(self.additional.shape, Shape::Never) && self.patterns.is_empty()
    }

    /// Whether `properties` and `additional` say all that there is to say.
    #[inline]
    pub fn is_simple(&self) -> bool {
        self.patterns.is_empty()
            && self.names.is_none()
            && self.min_properties == 0
            && self.max_properties.is_none()
    }
}
