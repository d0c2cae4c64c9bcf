//! The one model that every schema is loaded into.
//!
//! It has no `allOf`, no list of types and no dialect: the loader resolves those, so each
//! consumer handles one [`Shape`] at a time.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Method, Revision};

/// A whole schema: its definitions, and the methods derived from them.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Schema {
    pub(crate) label: String,
    pub(crate) revision: Revision,
    pub(crate) definitions: Vec<Definition>,
    pub(crate) methods: Vec<Method>,
}

/// A definition's place in the [`Schema`] that it came from.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct DefId(pub(crate) usize);

impl DefId {
    /// Into [`Schema::definitions`].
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
    pub default: Option<Value>,
    /// Where the document states this node, as a JSON Pointer. An inherited property keeps the
    /// pointer of the definition that states it.
    pub pointer: String,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum Shape {
    Any,
    Never,
    Null,
    Boolean,
    Number(Number),
    /// `format` is an annotation: it does not narrow the set.
    String {
        format: Option<String>,
    },
    /// `const` (one value) or `enum`. The values are scalars.
    Literals(Vec<Value>),
    Array(Array),
    Object(Object),
    /// `anyOf`, or a list of types. Members may overlap.
    Union(Vec<Node>),
    /// Following references and union members always reaches another shape.
    Ref(DefId),
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Number {
    /// As in JSON Schema, `50.0` is an integer.
    pub integer: bool,
    pub minimum: Option<f64>,
    pub maximum: Option<f64>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Array {
    pub items: Box<Node>,
    pub max_items: Option<usize>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Object {
    /// In the order that the document states them, inherited ones first.
    pub properties: Vec<Property>,
    /// What every other key holds: `Any` in an open object, `Never` in a closed one.
    pub additional: Box<Node>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Property {
    pub name: String,
    pub required: bool,
    pub node: Node,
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

    pub fn find(&self, name: &str) -> Option<&Definition> {
        let index = self.definitions.binary_search_by(|each| each.name.as_str().cmp(name)).ok()?;
        Some(&self.definitions[index])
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

    /// The object that `node` is or refers to.
    pub fn object<'a>(&'a self, node: &'a Node) -> Option<&'a Object> {
        match &self.resolve(node).shape {
            Shape::Object(object) => Some(object),
            _ => None,
        }
    }

    /// The members of a union, with nested unions opened; any other node is its own only member.
    /// A member that is a reference stays one, so that its name is not lost.
    pub fn members<'a>(&'a self, node: &'a Node) -> Vec<&'a Node> {
        let mut members = Vec::new();
        let mut seen = Vec::new();
        let mut open = vec![node];
        while let Some(node) = open.pop() {
            if let Shape::Ref(id) = node.shape {
                if seen.contains(&id) {
                    continue;
                }
                seen.push(id);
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
}

impl Number {
    pub fn allows(&self, value: f64) -> bool {
        (!self.integer || value.fract() == 0.0)
            && self.minimum.is_none_or(|minimum| value >= minimum)
            && self.maximum.is_none_or(|maximum| value <= maximum)
    }
}

impl Object {
    pub fn property(&self, name: &str) -> Option<&Property> {
        self.properties.iter().find(|property| property.name == name)
    }

    /// What the key `name` holds, whether it is declared or not.
    pub fn value_of(&self, name: &str) -> &Node {
        self.property(name).map_or(&self.additional, |property| &property.node)
    }

    pub fn is_closed(&self) -> bool {
        matches!(self.additional.shape, Shape::Never)
    }
}
