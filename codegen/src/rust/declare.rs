//! The Rust declaration of each item: what the printer writes and the type diff compares.

use std::collections::{BTreeMap, HashSet};

use serde_json::Value;

use super::scalars::Scalars;
use crate::lower::{self, Item, ItemId, Kind, Model, Type};
use crate::words::has_word;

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
        let mut all = Self { model, items: BTreeMap::new(), scalars: Scalars::new(model) };
        for item in model.items() {
            let body = all.body(item);
            all.items.insert(&item.name, Declaration { item, body });
        }
        all
    }

    fn body(&mut self, item: &'a Item) -> Body<'a> {
        match &item.kind {
            Kind::Struct(object) => Body::Struct(self.object(item.id, object)),
            Kind::Enum(cases) => Body::Enum(cases),
            Kind::Union(union) => {
                let variants = union.variants.iter().map(|source| Variant {
                    source,
                    name: variant_name(&source.name),
                    ty: self.inside(item.id, &source.ty),
                });
                Body::Union(union, variants.collect())
            }
            Kind::Alias(it) if holds_itself(self.model, item.id) => Body::Newtype(self.spell(it)),
            Kind::Alias(target) => Body::Alias(self.spell(target)),
        }
    }

    fn object(&mut self, owner: ItemId, object: &'a lower::Struct) -> Struct<'a> {
        let (mut constants, mut fields) = (Vec::new(), Vec::new());
        for source in &object.fields {
            let value = implied(self.model, source);
            let ty = match value {
                Some(value) if value.is_string() => "String".to_owned(),
                Some(_) => "bool".to_owned(),
                None => self.inside(owner, &source.ty),
            };
            let field = Field {
                source,
                name: field_name(&source.name),
                ty: if source.required { ty } else { format!("Option<{ty}>") },
                is_argument: source.required
                    && !matches!(self.model.resolve(&source.ty), Type::Constant(_)),
            };
            match value {
                Some(value) => constants.push((field, value)),
                None => fields.push(field),
            }
        }
        let extra = (object.extra != Type::Never)
            .then(|| (object.extra_name.as_str(), self.map(&object.extra)));
        Struct { constants, fields, extra }
    }

    /// The type of a field or variant of `owner`, boxed if it would make `owner` infinitely large.
    fn inside(&mut self, owner: ItemId, ty: &Type) -> String {
        match ty {
            Type::Nullable(inner) => format!("Option<{}>", self.inside(owner, inner)),
            Type::Checked(inner, check) => {
                format!(
                    "Checked<{}, {}>",
                    self.inside(owner, inner),
                    self.scalars.constraint(check)
                )
            }
            _ if self.model.embeds(ty, owner) => format!("Box<{}>", self.spell(ty)),
            _ => self.spell(ty),
        }
    }

    fn spell(&mut self, ty: &Type) -> String {
        match ty {
            Type::Any => "Value".to_owned(),
            Type::Never => "Never".to_owned(),
            Type::Null => "()".to_owned(),
            Type::Boolean => "bool".to_owned(),
            Type::String => "String".to_owned(),
            Type::Number(number) => self.scalars.number(number),
            Type::Constant(value) => self.scalars.constant(value),
            Type::Array { items, max_items: None } => format!("Vec<{}>", self.spell(items)),
            Type::Array { items, max_items: Some(max) } => {
                format!("BoundedVec<{}, {max}>", self.spell(items))
            }
            Type::Map(values) => self.map(values),
            Type::Nullable(inner) => format!("Option<{}>", self.spell(inner)),
            Type::Checked(inner, check) => {
                format!("Checked<{}, {}>", self.spell(inner), self.scalars.constraint(check))
            }
            Type::Named(id) => self.model.item(*id).name.clone(),
        }
    }

    fn map(&mut self, values: &Type) -> String {
        match self.model.resolve(values) {
            Type::Any => "JsonObject".to_owned(),
            _ => format!("BTreeMap<String, {}>", self.spell(values)),
        }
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

/// The value of a field that goes without saying. A number does not: `-1` may arrive as `-1.0`.
fn implied<'a>(model: &'a Model, field: &'a lower::Field) -> Option<&'a Value> {
    match model.resolve(&field.ty) {
        Type::Constant(value) if field.required && !value.is_number() => Some(value),
        _ => None,
    }
}

pub(super) fn field_name(name: &str) -> String {
    const KEYWORDS: &str = "abstract as async await become box break const continue crate do dyn \
        else enum extern false final fn for gen if impl in let loop macro match mod move mut \
        override priv pub ref return self static struct super trait true try type typeof unsafe \
        unsized use virtual where while yield";
    if has_word(KEYWORDS, name) { format!("{name}_") } else { name.to_owned() }
}

pub(super) fn variant_name(name: &str) -> String {
    if matches!(name, "Self" | "ALL") { format!("{name}_") } else { name.to_owned() }
}

/// The variant of an open enumeration for the strings that it does not list.
pub(super) fn unknown_case(cases: &[lower::Case]) -> &'static str {
    if cases.iter().any(|case| case.name == "Unknown") { "Unknown_" } else { "Unknown" }
}

pub(super) fn holds_itself(model: &Model, alias: ItemId) -> bool {
    let next = |id: &ItemId| match &model.item(*id).kind {
        Kind::Alias(target) => target.mentions(),
        _ => None,
    };
    let mut seen = HashSet::new();
    std::iter::successors(next(&alias), next)
        .take_while(|id| seen.insert(*id))
        .any(|id| id == alias)
}
