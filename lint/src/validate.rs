//! Walks a value and a schema together.
//!
//! One walk both validates and explains: in a union it picks the member that the author meant,
//! so each error gives one mismatch, on its own token.

mod constraints;

use std::collections::BTreeMap;
use std::ops::Range;

use mcplumb_scan::json::{Json, Kind};
use mcplumb_schema::{
    Contains, Decimal, DefId, Node, Number, Object, Pattern, Property, Schema, Shape, canonical,
};
use serde_json::Value;

use crate::clean::CleanValues;
use crate::envelope::hash;
use crate::typo::is_typo_of;

/// Mismatches of rules that are off count too, so this is far more than a message may report.
const MAX_MISMATCHES: usize = 100_000;

pub struct Mismatch<'a> {
    pub at: Json<'a>,
    pub problem: Problem<'a>,
    /// Set where `at` is the value of a declared property.
    pub field: Option<Field<'a>>,
}

impl<'a> Mismatch<'a> {
    /// The field, if the problem is only that it is null where it could be left out.
    pub fn null_optional_field(&self) -> Option<Field<'a>> {
        self.field.filter(|field| self.at.kind() == Kind::Null && !field.property.required)
    }
}

pub enum Problem<'a> {
    WrongType(&'a Node),
    NotAmong(Vec<&'a Value>),
    OutOfRange(&'a Number),
    TooManyItems(usize),
    /// `at` is the object.
    Missing(&'a Property),
    /// `at` is the key.
    NotAllowedIn(&'a Object),
    Violates(Constraint<'a>),
    /// The value may or may not be valid, for this reason.
    Unchecked(&'a str),
}

/// A keyword that a value breaks.
pub enum Constraint<'a> {
    /// A limit on the number of characters, items or fields.
    Size {
        unit: &'static str,
        found: usize,
        min: usize,
        max: Option<usize>,
    },
    Pattern(&'a Pattern),
    /// The value is an item that repeats an earlier one.
    Unique,
    Contains(&'a Contains),
    /// The value is a key.
    PropertyName(&'a Node),
    Not(&'a Node),
    /// Several members of this `oneOf` match.
    OneOf(&'a Node),
}

#[derive(Clone, Copy)]
pub struct Field<'a> {
    pub object: Json<'a>,
    pub key: Json<'a>,
    pub property: &'a Property,
}

/// What the schema says that a value is, for the rules that go beyond the schema.
pub enum Role<'a> {
    Definition(DefId),
    Format(&'a str),
    Meta,
    /// A value that need not be checked again if it is clean, with its key in the cache.
    Repeatable(u64),
    /// The key of an undeclared member, which spells this optional property another way.
    TypoOf(&'a str),
    /// The key of any other member that this object does not declare.
    Undeclared(&'a Object),
}

impl Role<'_> {
    /// The other roles serve the engine itself.
    pub(crate) fn is_for_rules(&self) -> bool {
        !matches!(self, Self::Definition(_) | Self::Repeatable(_))
    }
}

pub struct Walk<'a> {
    schema: &'a Schema,
    /// The values to pass over.
    pub(crate) clean: Option<&'a CleanValues>,
    pub mismatches: Vec<Mismatch<'a>>,
    pub roles: Vec<(Role<'a>, Json<'a>)>,
    /// The members that passed only because their object is open.
    pub undeclared: Vec<Range<usize>>,
    /// Whether a node, by its address, allows the value at an offset. Nested conditions ask again.
    answers: Option<BTreeMap<(usize, usize), Option<bool>>>,
}

impl<'a> Walk<'a> {
    pub fn new(schema: &'a Schema) -> Self {
        Self {
            schema,
            clean: None,
            mismatches: Vec::new(),
            roles: Vec::with_capacity(16),
            undeclared: Vec::new(),
            answers: None,
        }
    }

    pub fn definition(&mut self, id: DefId, value: Json<'a>) {
        self.roles.push((Role::Definition(id), value));
        self.value(&self.schema.definition(id).node, value);
    }

    /// Walks one member of a message, and leaves the envelope around it to its own rules.
    pub fn member(&mut self, id: DefId, name: &str, message: Json<'a>) {
        self.roles.push((Role::Definition(id), message));
        let declared = self.schema.object(&self.schema.definition(id).node);
        let Some(property) = declared.and_then(|object| object.property(name)) else { return };
        match message.members().find(|(key, _)| key.is_str(name)) {
            Some((key, value)) => self.field(Field { object: message, key, property }, value),
            None if property.required => self.mismatch(message, Problem::Missing(property)),
            None => {}
        }
    }

    /// Whether there were more mismatches than are kept.
    pub fn is_cut_short(&self) -> bool {
        self.mismatches.len() == MAX_MISMATCHES
    }

    #[cold]
    fn mismatch(&mut self, at: Json<'a>, problem: Problem<'a>) {
        if !self.is_cut_short() {
            self.mismatches.push(Mismatch { at, problem, field: None });
        }
    }

    /// Whether what was walked since there were `count` mismatches is valid. `None` if unknown.
    fn verdict_since(&self, count: usize) -> Option<bool> {
        let is_unchecked = |it: &Mismatch| matches!(it.problem, Problem::Unchecked(_));
        match &self.mismatches[count..] {
            [] => Some(true),
            found => (!found.iter().all(is_unchecked)).then_some(false),
        }
    }

    #[inline]
    fn value(&mut self, node: &'a Node, value: Json<'a>) {
        if !is_plain_string(node, value) {
            self.any_value(node, value);
        }
    }

    fn any_value(&mut self, node: &'a Node, value: Json<'a>) {
        match (&node.shape, value.kind()) {
            (Shape::Any, _) | (Shape::Null, Kind::Null) | (Shape::Boolean, Kind::Bool) => {}
            (Shape::Ref(id), _) => self.definition(*id, value),
            (Shape::Union(members), _) => self.union(node, members, value),
            (Shape::Object(object), Kind::Object) => self.object(object, value),
            (Shape::OneOf(members), _) => self.one_of(node, members, value),
            (Shape::Refined(refined), _) => self.refined(refined, value),
            (Shape::String(text), Kind::String) => {
                self.roles.extend(text.format.as_deref().map(|it| (Role::Format(it), value)));
                if !text.is_unconstrained() {
                    self.text(text, value);
                }
            }
            (Shape::Literals(allowed), _) if is_among(value, allowed) => {}
            (Shape::Literals(allowed), _) => {
                self.mismatch(value, Problem::NotAmong(allowed.iter().collect()));
            }
            (Shape::Number(range), Kind::Number) => self.number(node, range, value),
            (Shape::Array(array), Kind::Array) => {
                if let Some(most) = array.max_items.filter(|most| value.len() > *most) {
                    self.mismatch(value, Problem::TooManyItems(most));
                }
                if array.is_simple() {
                    self.items(&array.items, value);
                } else {
                    self.constrained_array(array, value);
                }
            }
            _ => self.mismatch(value, Problem::WrongType(node)),
        }
    }

    fn number(&mut self, node: &'a Node, range: &'a Number, value: Json<'a>) {
        let is_plain_integer = || !value.raw().contains(['.', 'e', 'E']);
        if range.is_unconstrained() && (!range.integer || is_plain_integer()) {
            return;
        }
        match Decimal::parse(value.raw()) {
            Some(number) if range.integer && !number.is_integer() => {
                self.mismatch(value, Problem::WrongType(node));
            }
            Some(number) if !range.allows(&number) => {
                self.mismatch(value, Problem::OutOfRange(range))
            }
            _ => {}
        }
    }

    /// A long list is mostly of one or two kinds, so a union's member is looked up once for each.
    #[inline(never)]
    fn items(&mut self, node: &'a Node, array: Json<'a>) {
        let mut by_kind = [None; Kind::Placeholder as usize + 1];
        let takes_strings = match &node.shape {
            Shape::Union(members) => members.iter().any(is_any_string),
            _ => is_any_string(node),
        };
        for item in array.items().filter(|item| !(takes_strings && item.kind() == Kind::String)) {
            let member = by_kind[item.kind() as usize].get_or_insert_with(|| match &node.shape {
                Shape::Union(members) => {
                    only_member(self.schema, members, item.kind()).unwrap_or(node)
                }
                _ => node,
            });
            self.value(member, item);
        }
    }

    #[inline(never)]
    fn object(&mut self, declared: &'a Object, object: Json<'a>) {
        // One bit for each of the first 64 properties.
        let mut present = 0_u64;
        let bit = |index: usize| 1_u64.unbounded_shl(index as u32);
        for (key, value) in object.members() {
            match declared.properties.iter().enumerate().find(|(_, it)| key.is_str(&it.name)) {
                Some((index, property)) => {
                    present |= bit(index);
                    if !is_plain_string(&property.node, value) {
                        self.field(Field { object, key, property }, value);
                    }
                }
                None if !declared.patterns.is_empty() && self.by_patterns(declared, key, value) => {
                }
                None => match declared.additional.shape {
                    Shape::Any => self.undeclared_member(declared, object, key, value),
                    Shape::Never => self.mismatch(key, Problem::NotAllowedIn(declared)),
                    _ => self.value(&declared.additional, value),
                },
            }
        }
        for (index, property) in declared.properties.iter().enumerate() {
            if property.required
                && present & bit(index) == 0
                && object.get(&property.name).is_none()
            {
                self.mismatch(object, Problem::Missing(property));
            }
        }
        if !declared.is_simple() {
            self.keys(declared, object);
        }
    }

    #[inline(never)]
    fn undeclared_member(
        &mut self,
        declared: &'a Object,
        object: Json<'a>,
        key: Json<'a>,
        value: Json<'a>,
    ) {
        self.undeclared.push(value.span());
        let Some(name) = key.as_str().filter(|_| !declared.properties.is_empty()) else { return };
        let is_meant =
            |it: &&Property| is_typo_of(&name, &it.name) && object.get(&it.name).is_none();
        match declared.properties.iter().find(is_meant) {
            // It is reported as missing.
            Some(meant) if meant.required => {}
            Some(meant) => self.roles.push((Role::TypoOf(&meant.name), key)),
            None => self.roles.push((Role::Undeclared(declared), key)),
        }
    }

    #[inline]
    fn field(&mut self, field: Field<'a>, value: Json<'a>) {
        if CleanValues::repeats(&field.property.name) && self.is_known_clean(field.property, value)
        {
            return;
        }
        let earlier = self.mismatches.len();
        self.value(&field.property.node, value);
        if let Some(own) = self.mismatches.get_mut(earlier).filter(|it| it.at.same(value)) {
            own.field = Some(field);
        }
        if value.kind() == Kind::Object && field.property.name == "_meta" {
            self.roles.push((Role::Meta, value));
        }
    }

    /// If the value is not known to be clean, notes the key under which it can become so.
    fn is_known_clean(&mut self, property: &Property, value: Json<'a>) -> bool {
        let Some(clean) = self.clean else { return false };
        let key = hash((std::ptr::from_ref(property), value.raw()));
        let is_known = clean.contains(key);
        if !is_known {
            self.roles.push((Role::Repeatable(key), value));
        }
        is_known
    }

    fn union(&mut self, union: &'a Node, members: &'a [Node], value: Json<'a>) {
        let schema = self.schema;
        if let Some(member) = only_member(schema, members, value.kind()) {
            return self.value(member, value);
        }
        // Which member fits best must not depend on what happens to be in the cache.
        let clean = self.clean.take();
        self.best_member(union, members, value);
        self.clean = clean;
    }

    #[inline(never)]
    fn best_member(&mut self, union: &'a Node, members: &'a [Node], value: Json<'a>) {
        let schema = self.schema;
        let candidates = members.iter().filter(|it| takes_kind(schema, it, value.kind()));
        let mut best: Option<(usize, &Node)> = None;
        for member in candidates.filter(|member| wrong_tag(schema, member, value).is_none()) {
            let before = (self.mismatches.len(), self.roles.len(), self.undeclared.len());
            self.value(member, value);
            if self.mismatches.len() == before.0 {
                return;
            }
            let distance = match self.verdict_since(before.0) {
                None => 0,
                _ => self.mismatches.len() - before.0 + self.undeclared.len() - before.2,
            };
            best = best.filter(|(least, _)| *least <= distance).or(Some((distance, member)));
            self.mismatches.truncate(before.0);
            self.roles.truncate(before.1);
            self.undeclared.truncate(before.2);
        }
        match best {
            Some((_, member)) => self.value(member, value),
            None => self.unknown_tag(union, members, value),
        }
    }

    #[cold]
    fn unknown_tag(&mut self, union: &'a Node, members: &'a [Node], value: Json<'a>) {
        let members = members.iter().flat_map(|member| self.schema.members(member));
        let tags: Vec<_> = members.filter_map(|it| wrong_tag(self.schema, it, value)).collect();
        let Some(&(at, _)) = tags.first() else {
            return self.mismatch(value, Problem::WrongType(union));
        };
        let mut allowed = Vec::new();
        for choice in tags.iter().filter(|(tag, _)| tag.same(at)).flat_map(|(_, it)| *it) {
            if !allowed.contains(&choice) {
                allowed.push(choice);
            }
        }
        self.mismatch(at, Problem::NotAmong(allowed));
    }
}

/// Most values are strings with no constraint, which need no call.
#[inline(always)]
fn is_plain_string(node: &Node, value: Json<'_>) -> bool {
    value.kind() == Kind::String && is_any_string(node)
}

fn is_any_string(node: &Node) -> bool {
    matches!(&node.shape, Shape::String(text) if text.format.is_none() && text.is_unconstrained())
}

/// The member that takes values of `kind`, unless there is none or a choice.
fn only_member<'a>(schema: &Schema, members: &'a [Node], kind: Kind) -> Option<&'a Node> {
    let mut takers = members.iter().filter(|member| takes_kind(schema, member, kind));
    takers.next().filter(|_| takers.next().is_none())
}

pub(crate) fn takes_kind(schema: &Schema, node: &Node, kind: Kind) -> bool {
    match (&schema.resolve(node).shape, kind) {
        (Shape::Any, _)
        | (Shape::Null, Kind::Null)
        | (Shape::Boolean, Kind::Bool)
        | (Shape::Number(_), Kind::Number)
        | (Shape::String(_), Kind::String)
        | (Shape::Array(_), Kind::Array)
        | (Shape::Object(_), Kind::Object) => true,
        (Shape::Literals(values), Kind::Array) => values.iter().any(Value::is_array),
        (Shape::Literals(values), Kind::Object) => values.iter().any(Value::is_object),
        (Shape::Literals(_), _) => true,
        (Shape::Union(members) | Shape::OneOf(members), _) => {
            members.iter().any(|it| takes_kind(schema, it, kind))
        }
        (Shape::Refined(refined), _) => takes_kind(schema, &refined.base, kind),
        _ => false,
    }
}

/// The discriminator of `value` that rules `member` out, with what `member` allows there.
fn wrong_tag<'a>(
    schema: &'a Schema,
    member: &'a Node,
    value: Json<'a>,
) -> Option<(Json<'a>, &'a [Value])> {
    schema.object(member)?.properties.iter().find_map(|property| match &property.node.shape {
        Shape::Literals(allowed) if allowed.len() == 1 || property.name == "type" => {
            let tag = value.get(&property.name)?;
            (!is_among(tag, allowed)).then_some((tag, allowed.as_slice()))
        }
        _ => None,
    })
}

pub(crate) fn is_among(value: Json<'_>, allowed: &[Value]) -> bool {
    allowed.iter().any(|literal| match literal {
        Value::String(text) => value.is_str(text),
        Value::Number(number) => {
            value.kind() == Kind::Number && Decimal::parse(value.raw()) == Some(number.into())
        }
        Value::Bool(flag) => value.as_bool() == Some(*flag),
        Value::Null => value.kind() == Kind::Null,
        _ => {
            matches!(value.kind(), Kind::Array | Kind::Object)
                && canonical_text(value) == canonical(literal)
        }
    })
}

/// Text that is equal for equal values. A number on its own keeps all of its digits.
fn canonical_text(value: Json<'_>) -> String {
    match value.kind() {
        Kind::Number => Decimal::parse(value.raw()).unwrap_or_default().to_string(),
        _ => canonical(&value.to_value()),
    }
}
