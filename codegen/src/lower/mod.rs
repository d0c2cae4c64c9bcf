//! The language-neutral form of a schema: everything that needs a name has one, and every union
//! knows how to pick its member.

mod build;
mod checks;
mod choice;
mod classes;
mod doc;
mod graph;
mod input;
mod lenient;
pub mod names;
mod pattern;
mod protocol;
mod rules;
mod split;

use std::collections::BTreeMap;

use mcplumb_schema::{MethodKind, Side};
use serde_json::Value;

pub use checks::{Check, Unenforced};
pub use choice::{Attempt, Choice, JsonKind, Tag};
pub use doc::{Doc, Link};
pub use input::{Settings, lower, lower_tools};
pub use protocol::{RESULT_TYPE, Rpc};
pub use rules::Rule;

#[derive(Debug)]
pub struct Model {
    /// What the code that decodes whole messages needs, if the output has all of the protocol.
    pub rpc: Option<Rpc>,
    /// Whether the types accept more than the schema. Then `definitions` has every item's schema.
    pub lenient: bool,
    /// Sorted by name.
    pub methods: Vec<Method>,
    /// Sorted by name. A protocol schema has `None`.
    pub tools: Option<Vec<Tool>>,
    /// The JSON Schemas that checks refer to, by the name of their item.
    pub definitions: BTreeMap<String, String>,
    label: String,
    /// Indexed by [`ItemId`]; `--only` removes nothing here.
    all: Vec<Item>,
    /// The items to print, sorted by name.
    selected: Vec<ItemId>,
    cycles: graph::Cycles,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ItemId(usize);

/// A named type: a definition, or an object, enumeration or union that the schema states inline.
#[derive(Debug)]
pub struct Item {
    pub id: ItemId,
    /// Unique, ASCII, starts with a capital, and is none of the language's reserved names.
    pub name: String,
    /// The definition's name as the schema spells it. An inline type has none.
    pub schema_name: Option<String>,
    pub doc: Doc,
    pub kind: Kind,
    /// Only a struct or a union has one.
    pub check: Option<Check>,
    /// Whether an enumeration also takes the strings that it does not list.
    pub is_open: bool,
    /// What is not checked in this definition and the types inside it.
    pub unenforced: Vec<Unenforced>,
}

#[derive(Debug)]
pub enum Kind {
    Struct(Struct),
    /// Two or more strings. Literals of other kinds make a union of constants.
    Enum(Vec<Case>),
    Union(Union),
    Alias(Type),
}

#[derive(Debug, Clone, PartialEq)]
pub enum Type {
    /// Any JSON value, null included.
    Any,
    Never,
    Null,
    Boolean,
    Number(Number),
    String,
    /// One string, number or boolean.
    Constant(Value),
    Array {
        items: Box<Type>,
        max_items: Option<usize>,
    },
    /// An object that declares no property.
    Map(Box<Type>),
    /// This or null. Whether a field may be absent is [`Field::required`].
    Nullable(Box<Type>),
    Named(ItemId),
    /// The values of a type that pass a check. That type is no constant or enumeration.
    Checked(Box<Type>, Check),
}

/// A number with inclusive bounds. As in JSON Schema, `50.0` is an integer.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Number {
    pub integer: bool,
    pub minimum: Option<f64>,
    pub maximum: Option<f64>,
}

impl Number {
    pub const ANY: Self = Self { integer: false, minimum: None, maximum: None };
}

#[derive(Debug)]
pub struct Struct {
    pub fields: Vec<Field>,
    /// What undeclared keys hold: `Any` in an open object, `Never` in a closed one.
    pub extra: Type,
    /// A name for the undeclared keys that no field has.
    pub extra_name: String,
    /// Whether undeclared keys are what the object is for, as in `_meta`. In other open objects
    /// they survive decoding, but one that a programmer writes is most likely a typo.
    pub extensible: bool,
    /// Whether this stands for the objects that are none of a union's other members. Its only field,
    /// if it has one, is the union's tag.
    pub is_unknown: bool,
}

#[derive(Debug)]
pub struct Field {
    /// The key on the wire.
    pub key: String,
    /// In snake_case, and unique in any other case too. It may be a keyword.
    pub name: String,
    pub required: bool,
    pub ty: Type,
    /// The string to send if the programmer gives none, and to read if the key is absent.
    pub fallback: Option<&'static str>,
    /// Whether null reads as an absent key, and is kept among the undeclared keys to be written back.
    pub keeps_null: bool,
    pub doc: Doc,
}

#[derive(Debug)]
pub struct Case {
    /// In PascalCase.
    pub name: String,
    pub value: String,
}

/// Nested unions are opened, so no variant is a union or nullable.
#[derive(Debug)]
pub struct Union {
    /// In the schema's order.
    pub variants: Vec<Variant>,
    /// One for each kind of JSON value that some variant accepts.
    pub choices: Vec<Choice>,
}

#[derive(Debug)]
pub struct Variant {
    /// In PascalCase. A member that refers to a definition has that definition's name.
    pub name: String,
    pub ty: Type,
    pub doc: Doc,
}

#[derive(Debug)]
pub struct Method {
    pub name: String,
    pub kind: MethodKind,
    pub senders: Vec<Side>,
    /// The type of the request or notification.
    pub message: ItemId,
    /// If not, the message is written inline, and `message` is its sender's union.
    pub has_own_type: bool,
    /// The type of the message's `params`, if it declares any; `Any` if it has several forms.
    pub params: Option<Type>,
    pub params_required: bool,
    /// A notification has none.
    pub result: Option<ItemId>,
    /// What may answer in place of `result`.
    pub interim_results: Vec<ItemId>,
}

#[derive(Debug)]
pub struct Tool {
    /// The name on the wire.
    pub name: String,
    /// The name in PascalCase, unique among the tools.
    pub variant: String,
    /// A name that no item has, for a type that stands for the tool.
    pub marker: String,
    pub arguments: ItemId,
    /// The type of `structuredContent`, if the tool has an `outputSchema`.
    pub result: Option<ItemId>,
    pub doc: Doc,
}

impl Model {
    /// Derives everything that follows from the items. Call it again after changing them.
    fn settle(&mut self) {
        self.selected = self.all.iter().map(|item| item.id).collect();
        self.selected.sort_by_key(|id| &self.all[id.0].name);
        self.cycles = graph::Cycles::of(&self.all);
        for index in 0..self.all.len() {
            let Kind::Union(union) = &self.all[index].kind else { continue };
            let choices = choice::choices(self, &union.variants);
            if let Kind::Union(union) = &mut self.all[index].kind {
                union.choices = choices;
            }
        }
    }

    /// The items to print, sorted by name.
    pub fn items(&self) -> impl Iterator<Item = &Item> + Clone {
        self.selected.iter().map(|id| self.item(*id))
    }

    pub fn item(&self, id: ItemId) -> &Item {
        &self.all[id.0]
    }

    /// Follows aliases, to a type that is unnamed or names a struct, enumeration or union.
    pub fn resolve<'a>(&'a self, mut ty: &'a Type) -> &'a Type {
        while let Type::Named(id) = ty
            && let Kind::Alias(target) = &self.item(*id).kind
        {
            ty = target;
        }
        ty
    }

    /// Like [`Self::resolve`], but also looks past checks.
    pub fn unchecked<'a>(&'a self, ty: &'a Type) -> &'a Type {
        match self.resolve(ty) {
            Type::Checked(inner, _) => self.unchecked(inner),
            other => other,
        }
    }

    /// Every check in the items to print.
    pub fn checks(&self) -> impl Iterator<Item = &Check> {
        self.items().flat_map(|item| {
            let layers = item.parts().into_iter().flat_map(Type::layers);
            item.check.iter().chain(layers.filter_map(|ty| match ty {
                Type::Checked(_, check) => Some(check),
                _ => None,
            }))
        })
    }

    /// Whether the output needs the code that interprets checks.
    pub fn has_checks(&self) -> bool {
        self.lenient || self.checks().next().is_some()
    }

    /// Whether that code needs regular expressions.
    pub fn has_patterns(&self) -> bool {
        let mut schemas = self.checks().map(|check| &check.json).chain(self.definitions.values());
        self.has_checks()
            && schemas
                .any(|it| it.contains(r#""pattern":""#) || it.contains(r#""patternProperties":"#))
    }

    /// What the items to print do not enforce.
    pub fn unenforced(&self) -> Vec<&Unenforced> {
        let mut found: Vec<_> = self.items().flat_map(|item| &item.unenforced).collect();
        found.sort();
        found.dedup();
        found
    }

    /// The struct that `ty` names, directly or through aliases and checks.
    pub fn as_struct<'a>(&'a self, ty: &'a Type) -> Option<&'a Struct> {
        let Type::Named(id) = self.unchecked(ty) else { return None };
        match &self.item(*id).kind {
            Kind::Struct(object) => Some(object),
            _ => None,
        }
    }
}

impl Item {
    fn new(id: ItemId, name: String, schema_name: Option<String>, kind: Kind) -> Self {
        Self {
            id,
            name,
            schema_name,
            doc: Doc::default(),
            kind,
            check: None,
            is_open: false,
            unenforced: Vec::new(),
        }
    }

    /// The types that this item is made of.
    pub fn parts(&self) -> Vec<&Type> {
        match &self.kind {
            Kind::Struct(it) => it.fields.iter().map(|it| &it.ty).chain([&it.extra]).collect(),
            Kind::Enum(_) => Vec::new(),
            Kind::Union(union) => union.variants.iter().map(|variant| &variant.ty).collect(),
            Kind::Alias(target) => vec![target],
        }
    }
}

impl Type {
    fn with(self, check: Option<Check>) -> Self {
        match check {
            Some(check) => Self::Checked(Box::new(self), check),
            None => self,
        }
    }

    /// This type, and those inside its arrays, maps, nullables and checks.
    fn layers(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |ty| match ty {
            Self::Array { items: inner, .. }
            | Self::Map(inner)
            | Self::Nullable(inner)
            | Self::Checked(inner, _) => Some(inner),
            _ => None,
        })
    }

    /// The item that this type names, through any arrays, maps, nullables and checks.
    pub fn mentions(&self) -> Option<ItemId> {
        match self.layers().last() {
            Some(Self::Named(id)) => Some(*id),
            _ => None,
        }
    }
}

impl Union {
    /// Whether no variant is an array or an object, so that values can be compared and hashed.
    pub fn is_scalar(&self) -> bool {
        !self.choices.iter().any(|choice| matches!(choice.kind, JsonKind::Array | JsonKind::Object))
    }
}

impl Struct {
    pub fn field(&self, key: &str) -> Option<&Field> {
        self.fields.iter().find(|field| field.key == key)
    }
}
