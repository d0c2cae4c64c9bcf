//! Names a kind of value by a method and a path, whatever a schema calls its definition.

use mcplumb_scan::json::Json;
use mcplumb_schema::{DefId, Node, Schema, Shape, method};

/// The step of a path that stands for each item of an array.
pub const EACH: &str = "*";

/// A tool, as a listing has it.
pub const TOOL: Location = Location::result(method::LIST_TOOLS, &["tools", EACH]);
/// The list of values of a completion.
pub const COMPLETION_VALUES: Location =
    Location::result(method::COMPLETE, &["completion", "values"]);

/// One place where a kind of value occurs.
///
/// It also matches wherever else the schema uses the same type. For example, [`TOOL`] matches the
/// tools of a sampling request, and a file that holds one tool.
#[derive(Debug, Clone, Copy)]
pub struct Location {
    method: &'static str,
    in_result: bool,
    path: &'static [&'static str],
    /// Selects the member of a union that has this `type`.
    tag: Option<&'static str>,
}

impl Location {
    /// The path starts at the request or notification itself.
    pub const fn call(method: &'static str, path: &'static [&'static str]) -> Self {
        Self { method, in_result: false, path, tag: None }
    }

    /// The path starts at the `result` of the response.
    pub const fn result(method: &'static str, path: &'static [&'static str]) -> Self {
        Self { method, in_result: true, path, tag: None }
    }

    pub const fn tagged(self, tag: &'static str) -> Self {
        Self { tag: Some(tag), ..self }
    }

    /// Where `schema` puts these values. There are several anchors if the path crosses a union.
    pub fn anchors(self, schema: &Schema) -> Vec<Anchor> {
        let method = schema.method(self.method);
        let root =
            method.and_then(|it| if self.in_result { it.result } else { Some(it.definition) });
        let mut anchors = Vec::new();
        if let Some(definition) = root {
            let start = Position { definition, start: 0, depth: 0 };
            self.descend(schema, &schema.definition(definition).node, start, &mut anchors);
        }
        anchors
    }

    fn descend(self, schema: &Schema, node: &Node, at: Position, anchors: &mut Vec<Anchor>) {
        for member in schema.members(node) {
            // The last name in a chain of aliases is the one that all of them share.
            let (mut at, mut member) = (at, member);
            while let Shape::Ref(definition) = member.shape {
                at = Position { definition, start: at.depth, ..at };
                member = &schema.definition(definition).node;
            }
            let property = |name| Some(&schema.object(member)?.property(name)?.node);
            let next = match (self.path.get(at.depth).copied(), &member.shape) {
                (Some(EACH), Shape::Array(array)) => Some(&*array.items),
                (Some(name), _) => property(name),
                (None, _) => {
                    let tag = property("type").and_then(|it| schema.constant(it)?.as_str());
                    let path = &self.path[at.start..];
                    let anchor = Anchor { definition: at.definition, path, tag: self.tag };
                    if (self.tag.is_none() || self.tag == tag) && !anchors.contains(&anchor) {
                        anchors.push(anchor);
                    }
                    None
                }
            };
            if let Some(next) = next {
                self.descend(schema, next, Position { depth: at.depth + 1, ..at }, anchors);
            }
        }
    }
}

/// How far along a path a search is, and where on it the innermost definition starts.
#[derive(Clone, Copy)]
struct Position {
    definition: DefId,
    start: usize,
    depth: usize,
}

/// A [`Location`] in one schema: a definition, and the rest of the path from there.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Anchor {
    pub definition: DefId,
    pub path: &'static [&'static str],
    tag: Option<&'static str>,
}

impl Anchor {
    /// Calls `visit` on each value at the end of the path, given a value of the definition.
    #[inline]
    pub fn visit<'a>(&self, mut value: Json<'a>, visit: &mut impl FnMut(Json<'a>)) {
        for (index, &step) in self.path.iter().enumerate() {
            if step == EACH {
                return Self { path: &self.path[index + 1..], ..*self }.visit_items(value, visit);
            }
            let Some(member) = value.get(step) else { return };
            value = member;
        }
        if self.tag.is_none_or(|tag| value.get("type").is_some_and(|it| it.is_str(tag))) {
            visit(value);
        }
    }

    #[inline(never)]
    fn visit_items<'a>(&self, array: Json<'a>, visit: &mut impl FnMut(Json<'a>)) {
        array.items().for_each(|item| self.visit(item, visit));
    }
}
