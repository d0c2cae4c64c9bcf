//! Splits a node into the shape that its type follows, and the constraints that are left to check.

use std::borrow::Cow;

use mcplumb_schema::{Array, Bound, Node, Object, Refined, Schema, Shape};
use serde_json::{Value, json};

use super::Number;
use super::checks::both;

/// The node is no `OneOf` and is not refined, nor is any of its members a union in disguise. The
/// constraints are as [`Schema::print`] writes them.
pub(super) fn split<'n>(schema: &Schema, node: &'n Node) -> (Cow<'n, Node>, Value) {
    let reshaped = |shape| {
        Cow::Owned(Node {
            description: node.description.clone(),
            ..Shape::at(shape, &node.pointer)
        })
    };
    let without = |keywords: &[&str]| {
        let mut printed = schema.print(node);
        if let Value::Object(printed) = &mut printed {
            printed.retain(|keyword, _| keyword != "type" && !keywords.contains(&keyword.as_str()));
        }
        printed
    };
    // Conditions on listed values are decided now, so an enumeration never needs a check.
    let allowed = |mut values: Vec<Value>| {
        values.retain(|value| schema.accepts(node, value) != Some(false));
        let literals = Shape::Literals(values).at(&node.pointer);
        let (core, rest) = split(schema, &literals);
        (reshaped(core.into_owned().shape), rest)
    };
    match &node.shape {
        Shape::Refined(refined) => {
            let (core, rest) = split(schema, &refined.base);
            if let Some(values) = listed(schema, &core) {
                return allowed(values);
            }
            let alone = Refined { base: Node::default(), conditions: refined.conditions.clone() };
            let conditions = schema.print(&Shape::Refined(Box::new(alone)).at(""));
            (reshaped(core.into_owned().shape), both(rest, conditions))
        }
        Shape::Union(_)
            if nullable(node).is_some()
                || schema.members(node).iter().all(|it| is_member(schema, it)) =>
        {
            (Cow::Borrowed(node), json!({}))
        }
        Shape::Union(_) | Shape::OneOf(_) => {
            let mut members = Vec::new();
            open(schema, node, &mut members, &mut Vec::new());
            let union = reshaped(Shape::Union(members));
            listed(schema, &union).map_or_else(|| (union, schema.print(node)), allowed)
        }
        Shape::Literals(values) => match &values[..] {
            [Value::Array(_)] => (reshaped(Shape::Array(Array::default())), without(&[])),
            [Value::Object(_)] => (reshaped(Shape::Object(Object::default())), without(&[])),
            _ => (Cow::Borrowed(node), json!({})),
        },
        Shape::Number(it) if number(it).is_none() => (Cow::Borrowed(node), without(&[])),
        Shape::String(it) if !it.is_unconstrained() => (Cow::Borrowed(node), without(&[])),
        Shape::Array(it) if !it.is_simple() => {
            let (items, rest) = match it.prefix.is_empty() {
                true => ((*it.items).clone(), without(&["items"])),
                false => (common_item(schema, it).cloned().unwrap_or_default(), without(&[])),
            };
            (reshaped(Shape::Array(Array { items: Box::new(items), ..Array::default() })), rest)
        }
        Shape::Object(it) if it.patterns.is_empty() && !it.is_simple() => {
            (Cow::Borrowed(node), without(&["properties", "required", "additionalProperties"]))
        }
        Shape::Object(it) if !it.is_simple() => {
            let mut rest = without(&["required"]);
            let declared = rest.get_mut("properties").and_then(Value::as_object_mut);
            declared.into_iter().flatten().for_each(|(_, schema)| *schema = json!(true));
            let additional = match (&it.patterns[..], &it.additional.shape) {
                ([only], Shape::Never) => Box::new(only.node.clone()),
                _ => Box::default(),
            };
            let properties = it.properties.clone();
            (reshaped(Shape::Object(Object { properties, additional, ..Object::default() })), rest)
        }
        _ => (Cow::Borrowed(node), json!({})),
    }
}

/// All the values that `node` allows, if it lists them.
fn listed(schema: &Schema, node: &Node) -> Option<Vec<Value>> {
    let lists = schema.members(node).into_iter().map(|member| match &schema.base(member).shape {
        Shape::Literals(values) => Some(values.clone()),
        Shape::Never => Some(Vec::new()),
        _ => None,
    });
    Some(lists.collect::<Option<Vec<_>>>()?.concat())
}

/// The other member of a union of two, if one is null.
pub(super) fn nullable(node: &Node) -> Option<&Node> {
    match &node.shape {
        Shape::Union(members) => match &members[..] {
            [null, other] | [other, null] if matches!(null.shape, Shape::Null) => Some(other),
            _ => None,
        },
        _ => None,
    }
}

/// The number with its bounds, unless a double cannot state them exactly enough.
pub(super) fn number(number: &mcplumb_schema::Number) -> Option<Number> {
    let inclusive = |bound: &Option<Bound>, step: f64| {
        let Some(Bound { value, exclusive }) = bound else { return Some(None) };
        let is_usable = !exclusive || number.integer && value.is_integer();
        let value = value.to_f64() + if *exclusive { step } else { 0.0 };
        (is_usable && value.abs() < 2f64.powi(53)).then_some(Some(value))
    };
    let (minimum, maximum) = (inclusive(&number.minimum, 1.0)?, inclusive(&number.maximum, -1.0)?);
    number.multiple_of.is_none().then_some(Number { integer: number.integer, minimum, maximum })
}

/// What every item of a tuple holds, if they all hold the same.
fn common_item<'a>(schema: &Schema, tuple: &'a Array) -> Option<&'a Node> {
    let has_more = tuple.max_items.is_none_or(|most| most > tuple.prefix.len())
        && !matches!(tuple.items.shape, Shape::Never);
    let bare = |node: &Node| schema.print(&node.shape.clone().at(""));
    let mut items = tuple.prefix.iter().chain(has_more.then_some(&*tuple.items));
    items.next().filter(|first| items.all(|item| bare(item) == bare(first)))
}

/// Whether `node` can be a variant as it is: any conditions are on one kind of value.
fn is_member(schema: &Schema, node: &Node) -> bool {
    let is_refined = matches!(schema.resolve(node).shape, Shape::Refined(_));
    match schema.base(node).shape {
        Shape::Union(_) | Shape::OneOf(_) => false,
        Shape::Any | Shape::Never | Shape::Literals(_) => !is_refined,
        _ => true,
    }
}

/// Gathers members that accept at least what `node` does.
fn open(schema: &Schema, node: &Node, members: &mut Vec<Node>, seen: &mut Vec<*const Node>) {
    let base = schema.base(node);
    match &base.shape {
        _ if is_member(schema, node) => members.push(node.clone()),
        Shape::Union(_) | Shape::OneOf(_) if seen.contains(&std::ptr::from_ref(base)) => {}
        Shape::Union(nested) | Shape::OneOf(nested) => {
            seen.push(base);
            nested.iter().for_each(|member| open(schema, member, members, seen));
        }
        _ => members.push(base.clone()),
    }
}

/// Whether `node` allows every JSON value, as a recursive `JSONValue` does.
pub(super) fn accepts_anything(
    schema: &Schema,
    node: &Node,
    assumed: &mut Vec<*const Node>,
) -> bool {
    const DEEPEST: usize = 4;
    let node = schema.resolve(node);
    if assumed.contains(&std::ptr::from_ref(node)) {
        return true;
    }
    if assumed.len() == DEEPEST {
        return false;
    }
    assumed.push(node);
    let mut covered = [false; 6];
    for member in schema.members(node) {
        match &schema.resolve(member).shape {
            Shape::Any => covered = [true; 6],
            Shape::Null => covered[0] = true,
            Shape::Boolean => covered[1] = true,
            Shape::String(it) => covered[2] |= it.is_unconstrained(),
            Shape::Number(it) => covered[3] |= number(it) == Some(Number::ANY),
            Shape::Array(it) if it.is_simple() && it.max_items.is_none() => {
                covered[4] = covered[4] || accepts_anything(schema, &it.items, assumed);
            }
            Shape::Object(it) if it.is_simple() && it.properties.is_empty() => {
                covered[5] = covered[5] || accepts_anything(schema, &it.additional, assumed);
            }
            _ => {}
        }
    }
    assumed.pop();
    covered == [true; 6]
}
