//! Tracks which parts of the schemas the checked messages exercise.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use mcplumb_scan::json::{Json, Kind};
use mcplumb_schema::{AppliedExtension, DefId, Node, Revision, Schema, Shape};

use crate::schemas::RevisionSchema;
use crate::validate::{Role, Walk, is_among, takes_kind};

/// These belong to every message, so they say nothing about a definition.
const ENVELOPE: [&str; 3] = ["jsonrpc", "id", "method"];

/// A part of a schema that an example can exercise.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Part {
    Definition(String),
    /// A path such as `Tool.annotations`.
    Field(String),
    /// The path of a union or an enumeration, and one of its members.
    Member(String, String),
}

/// The parts that were exercised, by the revision that their messages were checked against.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Coverage(pub(crate) BTreeMap<Revision, BTreeSet<Part>>);

/// What no example of one revision exercises.
pub struct Uncovered {
    pub revision: Revision,
    /// How many parts the revision has in all.
    pub total: usize,
    pub exercised: usize,
    /// The parts of a definition or field that is listed are not listed themselves.
    pub parts: Vec<Part>,
}

impl Coverage {
    pub fn merge(&mut self, other: Self) {
        for (revision, parts) in other.0 {
            self.0.entry(revision).or_default().extend(parts);
        }
    }

    pub(crate) fn record(&mut self, revision: &RevisionSchema, walk: &Walk<'_>) {
        let values = walk.roles.iter().filter_map(|(role, value)| match role {
            Role::Definition(id) => Some((*id, *value)),
            _ => None,
        });
        let mut recorder = Recorder {
            schema: &revision.schema,
            matched: values.clone().map(|(id, value)| (id, value.span().start)).collect(),
            parts: self.0.entry(revision.revision).or_default(),
        };
        for (id, value) in values {
            let definition = revision.schema.definition(id);
            recorder.parts.insert(Part::Definition(definition.name.clone()));
            recorder.visit(&definition.node, &definition.name, value);
        }
    }

    pub(crate) fn uncovered(&self, revision: &RevisionSchema) -> Uncovered {
        let (schema, none) = (&revision.schema, BTreeSet::new());
        let exercised = self.0.get(&revision.revision).unwrap_or(&none);
        let uncovered =
            Uncovered { revision: revision.revision, total: 0, exercised: 0, parts: Vec::new() };
        // An extension counts only once an example uses it.
        let is_used = |extension: &&AppliedExtension| {
            extension
                .definitions
                .iter()
                .any(|name| exercised.contains(&Part::Definition(name.clone())))
        };
        let unused: Vec<_> = schema.extensions().iter().filter(|it| !is_used(it)).collect();
        let is_unused = |id: &DefId| {
            unused.iter().any(|it| it.definitions.contains(&schema.definition(*id).name))
        };
        let open = revision.roots().filter(|id| !is_unused(id)).collect();
        let mut lister = Lister { schema, exercised, open, uncovered };
        let mut seen = HashSet::new();
        while let Some(id) = lister.open.pop() {
            if seen.insert(id) {
                let definition = schema.definition(id);
                let is_exercised = lister.count(Part::Definition(definition.name.clone()), true);
                lister.visit(&definition.node, &definition.name, is_exercised);
            }
        }
        lister.uncovered.parts.sort();
        lister.uncovered
    }
}

/// Follows a value through one definition. Those that it refers to have roles of their own.
struct Recorder<'a> {
    schema: &'a Schema,
    /// The definitions that validation chose, each with the offset of its value.
    matched: HashSet<(DefId, usize)>,
    parts: &'a mut BTreeSet<Part>,
}

impl Recorder<'_> {
    fn visit(&mut self, node: &Node, path: &str, value: Json<'_>) {
        match &node.shape {
            Shape::Object(object) => {
                for property in &object.properties {
                    if let Some(member) = value.get(&property.name) {
                        let path = format!("{path}.{}", property.name);
                        self.visit(&property.node, &path, member);
                        self.parts.insert(Part::Field(path));
                    }
                }
                let others = value.members().filter(|(key, _)| {
                    key.as_str().is_some_and(|it| object.property(&it).is_none())
                });
                others.for_each(|(_, member)| {
                    self.visit(&object.additional, &format!("{path}.*"), member)
                });
            }
            Shape::Array(array) => {
                value.items().for_each(|item| self.visit(&array.items, &format!("{path}[]"), item))
            }
            Shape::Union(members) | Shape::OneOf(members) => {
                for member in members {
                    if self.is_chosen(member, value) {
                        self.parts
                            .insert(Part::Member(path.into(), member_name(self.schema, member)));
                        self.visit(member, path, value);
                    }
                }
            }
            Shape::Literals(values) => {
                let chosen = values.iter().filter(|it| is_among(value, std::slice::from_ref(it)));
                self.parts.extend(chosen.map(|it| Part::Member(path.into(), it.to_string())));
            }
            Shape::Refined(refined) => self.visit(&refined.base, path, value),
            _ => {}
        }
    }

    fn is_chosen(&self, member: &Node, value: Json<'_>) -> bool {
        match &member.shape {
            Shape::Ref(id) => self.matched.contains(&(*id, value.span().start)),
            Shape::Literals(values) => is_among(value, values),
            _ => value.kind() != Kind::Placeholder && takes_kind(self.schema, member, value.kind()),
        }
    }
}

/// Lists the parts that messages can reach, under the same paths as the [`Recorder`].
struct Lister<'a> {
    schema: &'a Schema,
    exercised: &'a BTreeSet<Part>,
    open: Vec<DefId>,
    uncovered: Uncovered,
}

impl Lister<'_> {
    /// Returns whether the part was exercised. If not, it is listed as long as its parent was.
    fn count(&mut self, part: Part, parent_is_exercised: bool) -> bool {
        let is_exercised = self.exercised.contains(&part);
        self.uncovered.total += 1;
        self.uncovered.exercised += usize::from(is_exercised);
        if parent_is_exercised && !is_exercised {
            self.uncovered.parts.push(part);
        }
        is_exercised
    }

    fn visit(&mut self, node: &Node, path: &str, is_exercised: bool) {
        match &node.shape {
            Shape::Ref(id) => self.open.push(*id),
            Shape::Object(object) => {
                let is_message = object.property("jsonrpc").or(object.property("method")).is_some();
                for property in object
                    .properties
                    .iter()
                    .filter(|it| !(is_message && ENVELOPE.contains(&&*it.name)))
                {
                    let path = format!("{path}.{}", property.name);
                    let is_exercised = self.count(Part::Field(path.clone()), is_exercised);
                    self.visit(&property.node, &path, is_exercised);
                }
                self.visit(&object.additional, &format!("{path}.*"), is_exercised);
            }
            Shape::Array(array) => self.visit(&array.items, &format!("{path}[]"), is_exercised),
            Shape::Union(members) | Shape::OneOf(members) => {
                for member in members {
                    let part = Part::Member(path.into(), member_name(self.schema, member));
                    let is_exercised = self.count(part, is_exercised);
                    self.visit(member, path, is_exercised);
                }
            }
            Shape::Literals(values) if values.len() > 1 => {
                for value in values {
                    self.count(Part::Member(path.into(), value.to_string()), is_exercised);
                }
            }
            Shape::Refined(refined) => self.visit(&refined.base, path, is_exercised),
            _ => {}
        }
    }
}

fn member_name(schema: &Schema, member: &Node) -> String {
    match &member.shape {
        Shape::Ref(id) => &schema.definition(*id).name,
        Shape::Literals(values) => {
            return values.iter().map(ToString::to_string).collect::<Vec<_>>().join(" | ");
        }
        Shape::Null => "null",
        Shape::Boolean => "boolean",
        Shape::Number(_) => "number",
        Shape::String(_) => "string",
        Shape::Array(_) => "array",
        Shape::Object(_) => "object",
        _ => "other",
    }
    .to_owned()
}
