//! Folds `allOf` away: the shape of the values that two shapes both allow.

use serde_json::Value;

use crate::error::Fault;
use crate::load::Loader;
use crate::{Array, Node, Number, Object, Property, Shape};

impl Loader<'_> {
    pub(crate) fn intersect(&mut self, base: Shape, own: Shape, at: &str) -> Result<Shape, Fault> {
        use Shape::{Any, Boolean, Literals, Never, Null, Ref, Union};
        self.deeper(at, |it| {
            Ok(match (base, own) {
                (Any, shape) | (shape, Any) => shape,
                (Never, _) | (_, Never) => Never,
                (Ref(a), Ref(b)) if a == b => Ref(a),
                (base, Ref(id)) => {
                    let target = it.build(id)?.shape.clone();
                    it.spend(target.size(), at)?;
                    // A reference that the other side does not narrow keeps its name.
                    let both = it.intersect(base, target.clone(), at)?;
                    if both.same_as(&target) { Ref(id) } else { both }
                }
                (Ref(id), own) => {
                    let target = it.build(id)?.shape.clone();
                    it.spend(target.size(), at)?;
                    let both = it.intersect(target.clone(), own, at)?;
                    if both.same_as(&target) { Ref(id) } else { both }
                }
                (base, Union(members)) => it.narrow_each(members, &base, at, false)?,
                (Union(members), own) => it.narrow_each(members, &own, at, true)?,
                (other, Literals(mut values)) | (Literals(mut values), other) => {
                    values.retain(|value| other.allows_scalar(value));
                    if values.is_empty() { Never } else { Literals(values) }
                }
                (Null, Null) => Null,
                (Boolean, Boolean) => Boolean,
                (Shape::String { format: a }, Shape::String { format: b }) => {
                    Shape::String { format: b.or(a) }
                }
                (Shape::Number(a), Shape::Number(b)) => Shape::Number(Number {
                    integer: a.integer || b.integer,
                    minimum: a.minimum.into_iter().chain(b.minimum).reduce(f64::max),
                    maximum: a.maximum.into_iter().chain(b.maximum).reduce(f64::min),
                }),
                (Shape::Array(a), Shape::Array(b)) => Shape::Array(Array {
                    items: Box::new(it.intersect_nodes(*a.items, *b.items)?),
                    max_items: a.max_items.into_iter().chain(b.max_items).min(),
                }),
                (Shape::Object(a), Shape::Object(b)) => Shape::Object(it.intersect_objects(a, b)?),
                _ => Never,
            })
        })
    }

    fn narrow_each(
        &mut self,
        members: Vec<Node>,
        other: &Shape,
        at: &str,
        members_are_base: bool,
    ) -> Result<Shape, Fault> {
        let mut narrowed = Vec::new();
        for member in members {
            self.spend(other.size(), at)?;
            let shape = if members_are_base {
                self.intersect(member.shape, other.clone(), at)?
            } else {
                self.intersect(other.clone(), member.shape, at)?
            };
            narrowed.push(Node { shape, ..member });
        }
        Ok(Shape::union(narrowed))
    }

    fn intersect_nodes(&mut self, base: Node, own: Node) -> Result<Node, Fault> {
        let pointer = if matches!(own.shape, Shape::Any) { base.pointer } else { own.pointer };
        Ok(Node {
            shape: self.intersect(base.shape, own.shape, &pointer)?,
            description: own.description.or(base.description),
            default: own.default.or(base.default),
            pointer,
        })
    }

    fn intersect_objects(&mut self, base: Object, mut own: Object) -> Result<Object, Fault> {
        let mut properties = Vec::new();
        for Property { name, required, node } in base.properties {
            let restated = own.properties.iter().position(|property| property.name == name);
            let restated = restated.map(|index| own.properties.remove(index));
            let required = required || restated.as_ref().is_some_and(|it| it.required);
            let narrower = restated.map_or_else(|| (*own.additional).clone(), |it| it.node);
            self.spend(narrower.shape.size(), &narrower.pointer)?;
            properties.push(Property {
                name,
                required,
                node: self.intersect_nodes(node, narrower)?,
            });
        }
        for mut property in own.properties {
            let (others, at) = (base.additional.shape.clone(), &property.node.pointer);
            self.spend(others.size(), at)?;
            property.node.shape = self.intersect(others, property.node.shape, at)?;
            properties.push(property);
        }
        let additional = Box::new(self.intersect_nodes(*base.additional, *own.additional)?);
        Ok(Object { properties, additional })
    }
}

impl Shape {
    pub(crate) fn at(self, pointer: impl Into<String>) -> Node {
        Node { shape: self, description: None, default: None, pointer: pointer.into() }
    }

    pub(crate) fn union(mut members: Vec<Node>) -> Self {
        members.retain(|member| !matches!(member.shape, Self::Never));
        match members.len() {
            0 | 1 => members.pop().map_or(Self::Never, |only| only.shape),
            _ => Self::Union(members),
        }
    }

    fn allows_scalar(&self, value: &Value) -> bool {
        match self {
            Self::Null => value.is_null(),
            Self::Boolean => value.is_boolean(),
            Self::String { .. } => value.is_string(),
            Self::Number(number) => value.as_f64().is_some_and(|value| number.allows(value)),
            Self::Literals(values) => values
                .iter()
                .any(|each| each == value || (each.is_number() && each.as_f64() == value.as_f64())),
            _ => false,
        }
    }

    /// How many nodes a copy makes.
    pub(crate) fn size(&self) -> usize {
        1 + match self {
            Self::Array(array) => array.items.shape.size(),
            Self::Object(Object { properties, additional }) => {
                additional.shape.size()
                    + properties.iter().map(|each| each.node.shape.size()).sum::<usize>()
            }
            Self::Union(members) => members.iter().map(|member| member.shape.size()).sum(),
            _ => 0,
        }
    }

    /// Whether both state the same constraints, annotations and the order of properties aside.
    fn same_as(&self, other: &Self) -> bool {
        let same = |a: &Node, b: &Node| a.shape.same_as(&b.shape);
        match (self, other) {
            (Self::Number(a), Self::Number(b)) => a == b,
            (Self::String { format: a }, Self::String { format: b }) => a == b,
            (Self::Literals(a), Self::Literals(b)) => a == b,
            (Self::Ref(a), Self::Ref(b)) => a == b,
            (Self::Array(a), Self::Array(b)) => {
                a.max_items == b.max_items && same(&a.items, &b.items)
            }
            (Self::Union(a), Self::Union(b)) => {
                a.len() == b.len() && a.iter().zip(b).all(|(a, b)| same(a, b))
            }
            (Self::Object(a), Self::Object(b)) => {
                let has_twin = |property: &Property| {
                    b.property(&property.name).is_some_and(|twin| {
                        twin.required == property.required && same(&twin.node, &property.node)
                    })
                };
                a.properties.len() == b.properties.len()
                    && a.properties.iter().all(has_twin)
                    && same(&a.additional, &b.additional)
            }
            _ => std::mem::discriminant(self) == std::mem::discriminant(other),
        }
    }
}
