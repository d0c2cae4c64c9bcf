//! The steps of loading that need every definition.

use foldhash::HashSet;

use crate::error::DocumentError;
use crate::{DefId, Node, Object, Schema, Shape, canonical};

/// Levels of nesting and inheritance. The official schemas use fewer than 12.
pub(super) const MAX_DEPTH: usize = 64;
/// How far into two objects to look for a property that tells them apart.
const MAX_TAG_DEPTH: usize = 3;
/// A larger `oneOf` is only checked for one property that tells all its members apart.
const MAX_COMPARED_MEMBERS: usize = 200;

pub(super) fn finish(mut schema: Schema) -> Result<Schema, DocumentError> {
    let mut distances = vec![None; schema.definitions.len()];
    for definition in &schema.definitions {
        distance_to_shape(&schema, &definition.node, 0, &mut distances)?;
    }
    let exclusive = exclusive_unions(&schema);
    let mut order: Vec<_> = schema.definitions.iter().map(|it| (&it.name, it.id)).collect();
    order.sort_unstable();
    let mut sorted = vec![DefId(0); order.len()];
    order.iter().enumerate().for_each(|(index, (_, id))| sorted[id.0] = DefId(index));
    let mut open: Vec<_> = schema.definitions.iter_mut().map(|it| &mut it.node).collect();
    while let Some(node) = open.pop() {
        let is_exclusive = exclusive.contains(&std::ptr::from_ref(node));
        match &mut node.shape {
            Shape::Ref(id) => *id = sorted[id.0],
            Shape::OneOf(members) if is_exclusive => {
                node.shape = Shape::Union(std::mem::take(members))
            }
            _ => {}
        }
        open.extend(node.shape.children_mut());
    }
    schema.root = schema.root.map(|id| sorted[id.0]);
    schema.definitions.iter_mut().for_each(|it| it.id = sorted[it.id.0]);
    schema.definitions.sort_by_key(|it| it.id);
    Ok(schema)
}

pub(super) fn too_deep(pointer: &str) -> DocumentError {
    DocumentError::new(pointer, format!("references form a cycle, or nest over {MAX_DEPTH} deep"))
}

/// Refuses references, unions and conditions that lead back to themselves, which no validator
/// could finish.
fn distance_to_shape(
    schema: &Schema,
    node: &Node,
    depth: usize,
    known: &mut [Option<usize>],
) -> Result<usize, DocumentError> {
    let distance = match &node.shape {
        _ if depth > MAX_DEPTH => depth,
        Shape::Ref(id) => match known[id.0] {
            Some(distance) => distance + 1,
            None => {
                let distance =
                    distance_to_shape(schema, &schema.definition(*id).node, depth + 1, known)?;
                known[id.0] = Some(distance);
                distance + 1
            }
        },
        Shape::Union(_) | Shape::OneOf(_) | Shape::Refined(_) => {
            node.shape.children().into_iter().try_fold(0, |longest: usize, part| {
                Ok(longest.max(distance_to_shape(schema, part, depth + 1, known)? + 1))
            })?
        }
        _ => 0,
    };
    if distance > MAX_DEPTH { Err(too_deep(&node.pointer)) } else { Ok(distance) }
}

/// The `oneOf` nodes that are plain unions, because no value matches two of their members.
fn exclusive_unions(schema: &Schema) -> HashSet<*const Node> {
    let mut found = HashSet::default();
    let mut open: Vec<_> = schema.definitions.iter().map(|it| &it.node).collect();
    while let Some(node) = open.pop() {
        if let Shape::OneOf(members) = &node.shape
            && (have_distinct_tags(schema, members) || are_pairwise_disjoint(schema, members))
        {
            found.insert(std::ptr::from_ref(node));
        }
        open.extend(node.shape.children());
    }
    found
}

/// Whether the members are different constants, or objects with different ones under one key.
fn have_distinct_tags(schema: &Schema, members: &[Node]) -> bool {
    let tag = |member, key: Option<&str>| match key {
        Some(key) => {
            schema.constant(&schema.object(member)?.property(key).filter(|it| it.required)?.node)
        }
        None => schema.constant(member),
    };
    let first = schema.object(&members[0]).into_iter().flat_map(|object| &object.properties);
    first.map(|property| Some(property.name.as_str())).chain([None]).any(|key| {
        let mut seen = HashSet::default();
        members.iter().all(|member| tag(member, key).is_some_and(|it| seen.insert(canonical(it))))
    })
}

fn are_pairwise_disjoint(schema: &Schema, members: &[Node]) -> bool {
    let mut test = Disjointness {
        schema,
        steps: 50 * MAX_COMPARED_MEMBERS.pow(2).min(members.len().pow(2) + 100),
    };
    members.len() <= MAX_COMPARED_MEMBERS
        && members
            .iter()
            .enumerate()
            .all(|(index, a)| members[..index].iter().all(|b| test.holds(a, b, 0)))
}

/// A quick test that may miss: `false` only means that the two might overlap.
struct Disjointness<'a> {
    schema: &'a Schema,
    /// How many more comparisons it may make.
    steps: usize,
}

impl Disjointness<'_> {
    fn holds(&mut self, a: &Node, b: &Node, depth: usize) -> bool {
        let Some(steps) = self.steps.checked_sub(1) else { return false };
        self.steps = steps;
        let schema = self.schema;
        let (a, b) = (schema.base(a), schema.base(b));
        match ((&a.shape, b), (&b.shape, a)) {
            ((Shape::Never, _), _) | (_, (Shape::Never, _)) => true,
            ((Shape::Literals(values), other), _) | (_, (Shape::Literals(values), other)) => {
                values.iter().all(|value| schema.accepts(other, value) == Some(false))
            }
            ((Shape::Union(members) | Shape::OneOf(members), other), _)
            | (_, (Shape::Union(members) | Shape::OneOf(members), other)) => {
                members.iter().all(|member| self.holds(member, other, depth))
            }
            ((Shape::Any, _), _) | (_, (Shape::Any, _)) => false,
            ((Shape::Object(a), _), (Shape::Object(b), _)) => {
                depth < MAX_TAG_DEPTH && (self.has_tag(a, b, depth) || self.has_tag(b, a, depth))
            }
            ((a, _), (b, _)) => std::mem::discriminant(a) != std::mem::discriminant(b),
        }
    }

    /// Whether `a` requires a property whose every value `b` rejects.
    fn has_tag(&mut self, a: &Object, b: &Object, depth: usize) -> bool {
        a.properties.iter().filter(|property| property.required).any(|property| {
            let mut others = b.nodes_for(&property.name).into_iter().flatten();
            others.any(|other| self.holds(&property.node, other, depth + 1))
        })
    }
}
