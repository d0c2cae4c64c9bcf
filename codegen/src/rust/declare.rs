//! The Rust declaration of each item: what the printer writes and the type diff compares.

use std::collections::BTreeMap;

use serde_json::Value;

use super::layout::Layout;
use super::scalars::Scalars;
use crate::lower::{self, Item, ItemId, Kind, Model, Type};

pub(super) struct Declarations<'a> {
    pub model: &'a Model,
    /// By name.
    pub items: BTreeMap<&'a str, Declaration<'a>>,
    pub scalars: Scalars,
}

pub(super) struct Declaration<'a> {
    pub item: &'a Item,
    pub body: Body<'a>,
}

pub(super) enum Body<'a> {
    Struct(Struct<'a>),
    Enum(&'a [lower::Case]),
    Union(&'a lower::Union, Vec<Variant<'a>>),
    Alias(String),
    /// An alias that holds itself.
    Newtype(String),
}

pub(super) struct Struct<'a> {
    /// Required strings and booleans with one possible value, which need no field.
    pub constants: Vec<(Field<'a>, &'a Value)>,
    pub fields: Vec<Field<'a>>,
    /// The name and type of the field for undeclared keys.
    pub extra: Option<(&'a str, String)>,
}

pub(super) struct Field<'a> {
    pub source: &'a lower::Field,
    pub name: String,
    /// Within `Option` if the field is optional.
    pub ty: String,
    /// Whether the constructor takes it.
    pub is_argument: bool,
}

pub(super) struct Variant<'a> {
    pub source: &'a lower::Variant,
    pub name: String,
    pub ty: String,
}

impl<'a> Declarations<'a> {
    pub fn of(model: &'a Model) -> Self {
        let mut scalars = Scalars::new(model);
        let layout = Layout::of(model, &mut scalars);
        let declare = |item: &'a Item| {
            let slots = layout.slots(item.id);
            let body =
                match &item.kind {
                    Kind::Struct(object) => Body::Struct(Struct::new(model, object, slots)),
                    Kind::Enum(cases) => Body::Enum(cases),
                    Kind::Union(union) => {
                        let variants = union.variants.iter().zip(slots).map(|(source, ty)| {
                            Variant { source, name: variant_name(&source.name), ty }
                        });
                        Body::Union(union, variants.collect())
                    }
                    Kind::Alias(_) if holds_itself(model, item.id) => Body::Newtype(slots.concat()),
                    Kind::Alias(_) => Body::Alias(slots.concat()),
                };
            (item.name.as_str(), Declaration { item, body })
        };
        Self { model, items: model.items().map(declare).collect(), scalars }
    }

    /// `ty` with its aliases expanded, so that the same Rust type has the same text.
    pub fn canonical(&self, ty: &str) -> String {
        let expanded = ty.split_inclusive(['<', '>', ',', ' ']).map(|piece| {
            let name = piece.trim_end_matches(['<', '>', ',', ' ']);
            match self.items.get(name).map(|declaration| &declaration.body) {
                Some(Body::Alias(target)) => self.canonical(target) + &piece[name.len()..],
                _ => piece.to_owned(),
            }
        });
        expanded.collect()
    }
}

impl<'a> Struct<'a> {
    fn new(model: &'a Model, object: &'a lower::Struct, slots: Vec<String>) -> Self {
        let mut slots = slots.into_iter();
        let (mut constants, mut fields) = (Vec::new(), Vec::new());
        for (source, ty) in object.fields.iter().zip(&mut slots) {
            let field = Field {
                source,
                name: field_name(&source.name),
                ty: if source.required { ty } else { format!("Option<{ty}>") },
                is_argument: source.required
                    && !matches!(model.resolve(&source.ty), Type::Constant(_)),
            };
            match implied(model, source) {
                Some(value) => constants.push((field, value)),
                None => fields.push(field),
            }
        }
        Self { constants, fields, extra: slots.next().map(|ty| (object.extra_name.as_str(), ty)) }
    }
}

/// The value of a field that goes without saying. A number does not: `-1` may arrive as `-1.0`.
pub(super) fn implied<'a>(model: &'a Model, field: &'a lower::Field) -> Option<&'a Value> {
    match model.resolve(&field.ty) {
        Type::Constant(value) if field.required && !value.is_number() => Some(value),
        _ => None,
    }
}

fn field_name(name: &str) -> String {
    const KEYWORDS: &str = "abstract as async await become box break const continue crate do dyn \
        else enum extern false final fn for gen if impl in let loop macro match mod move mut \
        override priv pub ref return self static struct super trait true try type typeof unsafe \
        unsized use virtual where while yield";
    if KEYWORDS.split(' ').any(|keyword| keyword == name) {
        format!("{name}_")
    } else {
        name.to_owned()
    }
}

pub(super) fn variant_name(name: &str) -> String {
    if matches!(name, "Self" | "ALL") { format!("{name}_") } else { name.to_owned() }
}

fn holds_itself(model: &Model, alias: ItemId) -> bool {
    let next = |id: &ItemId| match &model.item(*id).kind {
        Kind::Alias(target) => target.mentions(),
        _ => None,
    };
    std::iter::successors(next(&alias), next).take(model.items().count()).any(|id| id == alias)
}
