//! Merges `allOf`: the shape of the values that two shapes both allow.
//!
//! Where the result has no shape, or would be too large, one side becomes a condition on the other.

use serde_json::Value;

use super::{Loader, MAX_DEPTH};
use crate::error::DocumentError;
use crate::{
    Array, Condition, Decimal, DefId, Node, Object, Property, Refined, Shape, Text, same_value,
};

/// How many nodes one shape may be copied into when it is merged with each member of a union.
const MAX_DISTRIBUTED: usize = 20_000;

impl Loader<'_> {
    pub(super) fn intersect(
        &mut self,
        base: Shape,
        own: Shape,
        at: &str,
    ) -> Result<Shape, DocumentError> {
        use Shape::{Any, Boolean, Literals, Never, Null, OneOf, Ref, Union};
        match (base, own) {
            (Any, shape) | (shape, Any) => Ok(shape),
            (Never, _) | (_, Never) => Ok(Never),
            (Ref(a), Ref(b)) if a == b => Ok(Ref(a)),
            (base, own) if self.depth >= MAX_DEPTH * 3 / 4 => Ok(base.and_also(own, at)),
            pair => self.deeper(at, |it| {
                Ok(match pair {
                    (base, Ref(id)) => it.narrow_definition(id, base, at, false)?,
                    (Ref(id), own) => it.narrow_definition(id, own, at, true)?,
                    (base, Shape::Refined(own)) => {
                        it.intersect(base, own.base.shape, at)?.refined(own.conditions, at)
                    }
                    (Shape::Refined(base), own) => {
                        it.intersect(base.base.shape, own, at)?.refined(base.conditions, at)
                    }
                    (base, Union(members)) => {
                        it.narrow_each(members, Shape::union, base, at, false)?
                    }
                    (Union(members), own) => {
                        it.narrow_each(members, Shape::union, own, at, true)?
                    }
                    (base, OneOf(members)) => {
                        it.narrow_each(members, Shape::one_of, base, at, false)?
                    }
                    (OneOf(members), own) => {
                        it.narrow_each(members, Shape::one_of, own, at, true)?
                    }
                    (other, Literals(values)) | (Literals(values), other) => {
                        other.filter(values, at)
                    }
                    (Null, Null) => Null,
                    (Boolean, Boolean) => Boolean,
                    (Shape::String(a), Shape::String(b)) => Shape::String(intersect_texts(a, b)),
                    (Shape::Number(a), Shape::Number(b)) => match a.intersection(&b) {
                        Some(both) => Shape::Number(both),
                        None => Shape::Number(a).and_also(Shape::Number(b), at),
                    },
                    (Shape::Array(a), Shape::Array(b)) => Shape::Array(it.intersect_arrays(a, b)?),
                    (Shape::Object(a), Shape::Object(b))
                        if can_merge(&a, &b) && can_merge(&b, &a) =>
                    {
                        Shape::Object(it.intersect_objects(a, b, at)?)
                    }
                    (a @ Shape::Object(_), b @ Shape::Object(_)) => a.and_also(b, at),
                    _ => Never,
                })
            }),
        }
    }

    fn intersect_in_order(
        &mut self,
        one: Shape,
        other: Shape,
        at: &str,
        one_is_base: bool,
    ) -> Result<Shape, DocumentError> {
        if one_is_base { self.intersect(one, other, at) } else { self.intersect(other, one, at) }
    }

    fn narrow_definition(
        &mut self,
        id: DefId,
        other: Shape,
        at: &str,
        is_base: bool,
    ) -> Result<Shape, DocumentError> {
        let is_reachable = !self.entered.contains(&id) && self.depth < MAX_DEPTH / 2;
        let size = if is_reachable { Some(self.build(id)?.shape.size()) } else { None };
        if !size.is_some_and(|size| self.may_copy(size)) {
            return Ok(Shape::Ref(id).and_also(other, at));
        }
        let target = self.build(id)?.shape.clone();
        let both = self.inside(id, |it| it.intersect_in_order(target, other, at, is_base))?;
        // A reference that the other side does not narrow keeps its name.
        Ok(if both.same_as(&self.build(id)?.shape) { Shape::Ref(id) } else { both })
    }

    fn narrow_each(
        &mut self,
        members: Vec<Node>,
        join: fn(Vec<Node>) -> Shape,
        other: Shape,
        at: &str,
        members_are_base: bool,
    ) -> Result<Shape, DocumentError> {
        let copies = members.len() * other.size();
        if copies > MAX_DISTRIBUTED || !self.may_copy(copies) {
            return Ok(other.and_also(join(members), at));
        }
        let mut narrowed = Vec::new();
        for member in members {
            let shape =
                self.intersect_in_order(member.shape, other.clone(), at, members_are_base)?;
            narrowed.push(Node { shape, ..member });
        }
        Ok(join(narrowed))
    }

    pub(super) fn intersect_nodes(&mut self, base: Node, own: Node) -> Result<Node, DocumentError> {
        let pointer = if matches!(own.shape, Shape::Any) { base.pointer } else { own.pointer };
        Ok(Node {
            shape: self.intersect(base.shape, own.shape, &pointer)?,
            description: own.description.or(base.description),
            default: own.default.or(base.default),
            deprecated: own.deprecated || base.deprecated,
            pointer,
        })
    }

    fn intersect_arrays(&mut self, base: Array, own: Array) -> Result<Array, DocumentError> {
        let mut prefix = Vec::new();
        for index in 0..base.prefix.len().max(own.prefix.len()) {
            let (a, b) = (self.copy(base.item(index))?, self.copy(own.item(index))?);
            prefix.push(self.intersect_nodes(a, b)?);
        }
        Ok(Array {
            prefix,
            items: Box::new(self.intersect_nodes(*base.items, *own.items)?),
            min_items: base.min_items.max(own.min_items),
            max_items: least(base.max_items, own.max_items),
            unique: base.unique || own.unique,
            contains: [base.contains, own.contains].concat(),
        })
    }

    fn intersect_objects(
        &mut self,
        mut base: Object,
        mut own: Object,
        at: &str,
    ) -> Result<Object, DocumentError> {
        let mut properties = Vec::new();
        for Property { name, mut required, node } in std::mem::take(&mut base.properties) {
            let narrower = match own.properties.iter().position(|property| property.name == name) {
                Some(index) => {
                    let restated = own.properties.remove(index);
                    required |= restated.required;
                    restated.node
                }
                None => self.undeclared(&own, &name, at)?,
            };
            properties.push(Property {
                name,
                required,
                node: self.intersect_nodes(node, narrower)?,
            });
        }
        for mut property in own.properties {
            let others = self.undeclared(&base, &property.name, at)?.shape;
            property.node.shape =
                self.intersect(others, property.node.shape, &property.node.pointer)?;
            properties.push(property);
        }
        let additional = Box::new(self.intersect_nodes(*base.additional, *own.additional)?);
        Ok(Object {
            properties,
            patterns: [base.patterns, own.patterns].concat(),
            is_explicitly_open: matches!(additional.shape, Shape::Any)
                && (base.is_explicitly_open || own.is_explicitly_open),
            additional,
            names: match (base.names, own.names) {
                (Some(a), Some(b)) => Some(Box::new(self.intersect_nodes(*a, *b)?)),
                (a, b) => a.or(b),
            },
            min_properties: base.min_properties.max(own.min_properties),
            max_properties: least(base.max_properties, own.max_properties),
        })
    }
}

/// In one object, a key that matches a pattern of `a` would escape `b`'s `additionalProperties`.
fn can_merge(a: &Object, b: &Object) -> bool {
    a.patterns.is_empty() || matches!(b.additional.shape, Shape::Any)
}

fn least(a: Option<usize>, b: Option<usize>) -> Option<usize> {
    a.into_iter().chain(b).min()
}

fn intersect_texts(mut base: Text, mut own: Text) -> Text {
    own.patterns.retain(|pattern| !base.patterns.contains(pattern));
    base.patterns.append(&mut own.patterns);
    Text {
        format: own.format.or(base.format),
        min_length: base.min_length.max(own.min_length),
        max_length: least(base.max_length, own.max_length),
        patterns: base.patterns,
    }
}

impl Shape {
    pub(super) fn union(members: Vec<Node>) -> Self {
        Self::join(members, Self::Union)
    }

    pub(super) fn one_of(members: Vec<Node>) -> Self {
        Self::join(members, Self::OneOf)
    }

    fn join(mut members: Vec<Node>, several: fn(Vec<Node>) -> Self) -> Self {
        members.retain(|member| !matches!(member.shape, Self::Never));
        match members.len() {
            0 | 1 => members.pop().map_or(Self::Never, |only| only.shape),
            _ => several(members),
        }
    }

    pub(super) fn literals(values: Vec<Value>) -> Self {
        if values.is_empty() { Self::Never } else { Self::Literals(values) }
    }

    pub(super) fn refined(self, conditions: Vec<Condition>, at: &str) -> Self {
        match self {
            Self::Refined(mut refined) => {
                refined.conditions.extend(conditions);
                Self::Refined(refined)
            }
            _ if conditions.is_empty() || matches!(self, Self::Never) => self,
            _ => Self::Refined(Box::new(Refined { base: self.at(at), conditions })),
        }
    }

    fn and_also(self, other: Self, at: &str) -> Self {
        self.refined(vec![Condition::Also(other.at(at))], at)
    }

    /// The `values` that this shape, which is of one type, allows.
    fn filter(self, mut values: Vec<Value>, at: &str) -> Self {
        let is_open = |node: &Node| matches!(node.shape, Self::Any);
        let mut is_settled = true;
        values.retain(|value| {
            let allowed = match (&self, value) {
                (Self::Null, Value::Null) | (Self::Boolean, Value::Bool(_)) => Some(true),
                (Self::String(text), Value::String(value)) => text.allows(value),
                (Self::Number(number), Value::Number(it)) => {
                    Some(number.allows(&Decimal::from(it)))
                }
                (Self::Literals(own), _) => Some(own.iter().any(|each| same_value(each, value))),
                (Self::Array(it), Value::Array(_)) => {
                    (it.is_simple() && it.max_items.is_none() && is_open(&it.items)).then_some(true)
                }
                (Self::Object(it), Value::Object(_)) => {
                    (it.is_simple() && it.properties.is_empty() && is_open(&it.additional))
                        .then_some(true)
                }
                _ => Some(false),
            };
            is_settled &= allowed.is_some();
            allowed != Some(false)
        });
        if is_settled { Self::literals(values) } else { Self::literals(values).and_also(self, at) }
    }

    /// How many nodes a copy makes.
    pub(super) fn size(&self) -> usize {
        1 + self.children().into_iter().map(|child| child.shape.size()).sum::<usize>()
    }

    /// Whether both state the same constraints, annotations and the order of properties aside.
    /// It does not look into conditions, so a refined shape is the same as no other.
    fn same_as(&self, other: &Self) -> bool {
        let same = |a: &Node, b: &Node| a.shape.same_as(&b.shape);
        let same_children = || {
            let (a, b) = (self.children(), other.children());
            a.len() == b.len() && a.into_iter().zip(b).all(|(a, b)| same(a, b))
        };
        match (self, other) {
            (Self::Number(a), Self::Number(b)) => a == b,
            (Self::String(a), Self::String(b)) => a == b,
            (Self::Literals(a), Self::Literals(b)) => a == b,
            (Self::Ref(a), Self::Ref(b)) => a == b,
            (Self::Array(a), Self::Array(b)) => {
                let limits = |it: &Array| {
                    let counts: Vec<_> = it.contains.iter().map(|it| (it.min, it.max)).collect();
                    (it.min_items, it.max_items, it.unique, counts)
                };
                limits(a) == limits(b) && same_children()
            }
            (Self::Object(a), Self::Object(b)) => {
                let has_twin = |property: &Property| {
                    b.property(&property.name).is_some_and(|twin| {
                        twin.required == property.required && same(&twin.node, &property.node)
                    })
                };
                let sizes = |it: &Object| {
                    (it.properties.len(), it.patterns.len(), it.min_properties, it.max_properties)
                };
                let mut patterns = a.patterns.iter().zip(&b.patterns);
                sizes(a) == sizes(b)
                    && a.properties.iter().all(has_twin)
                    && patterns.all(|(a, b)| a.pattern == b.pattern && same(&a.node, &b.node))
                    && same(&a.additional, &b.additional)
                    && match (&a.names, &b.names) {
                        (Some(a), Some(b)) => same(a, b),
                        (a, b) => a.is_none() && b.is_none(),
                    }
            }
            (Self::Refined(_), _) => false,
            _ => std::mem::discriminant(self) == std::mem::discriminant(other) && same_children(),
        }
    }
}
