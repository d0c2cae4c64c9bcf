//! The forms that a type can take.

use std::cell::OnceCell;
use std::rc::Rc;

use foldhash::HashSet;
use mcplumb_schema::{Number, Text, Unsupported, canonical, same_value};
use serde_json::Value;

/// A type's place in the table.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Ty(pub(super) usize);

/// The first entries of every table.
impl Ty {
    pub const ANY: Self = Self(0);
    pub const NEVER: Self = Self(1);
    pub const UNIQUE: Self = Self(2);
    pub const NULL: Self = Self(3);
    pub const BOOLEAN: Self = Self(4);
    pub const NUMBER: Self = Self(5);
    pub const STRING: Self = Self(6);
    pub const ARRAY: Self = Self(7);
    pub const OBJECT: Self = Self(8);
}

#[derive(Clone)]
pub(crate) enum Form<'s> {
    Any,
    Null,
    Boolean,
    Number(Rc<Number>),
    String(Rc<Text>),
    /// Scalars only. A constant array or object is a type with constant parts.
    Literals(Rc<Literals>),
    Array(Rc<Array>),
    Object(Rc<Object<'s>>),
    Union(Rc<[Ty]>),
    Ref(Ty),
    /// The values of a base type that are of every rule's type too.
    Refined(Ty, Rc<[Rule<'s>]>),
    Not(Ty),
    /// What `oneOf` demands beyond `anyOf`.
    AtMostOne(Rc<[Ty]>),
    /// Any value but an array that repeats an item.
    Unique,
    /// Any value but an array with too few or too many such items.
    Contains(Contains),
    Unsupported(&'s Unsupported),
}

/// One condition of a refined type.
#[derive(Clone, Copy)]
pub(crate) struct Rule<'s> {
    pub ty: Ty,
    /// The keyword that states it.
    pub keyword: &'s str,
    /// The property that a dependency is about.
    pub property: Option<&'s str>,
    /// Whether it may declare properties that the base does not, which senders then send.
    pub declares: bool,
}

pub(crate) struct Literals {
    pub values: Vec<Value>,
    index: OnceCell<HashSet<String>>,
}

#[derive(Clone)]
pub(crate) struct Array {
    pub prefix: Vec<Ty>,
    pub items: Ty,
    pub min_items: usize,
    pub max_items: Option<usize>,
}

#[derive(Clone, Copy)]
pub(crate) struct Contains {
    pub ty: Ty,
    pub min: usize,
    pub max: Option<usize>,
}

#[derive(Clone)]
pub(crate) struct Object<'s> {
    /// Sorted by name.
    pub fields: Vec<Field<'s>>,
    /// A string type for undeclared keys, and the type of their values.
    pub patterns: Vec<[Ty; 2]>,
    /// What a receiver accepts under any other key.
    pub others: Ty,
    /// The type of every key.
    pub names: Ty,
    pub min_fields: usize,
    pub max_fields: Option<usize>,
    /// Whether the object exists to hold keys of the sender's own choosing.
    pub is_map: bool,
    /// Whether the schema says in so many words that other keys hold any value.
    pub is_explicitly_open: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct Field<'s> {
    pub name: &'s str,
    pub required: bool,
    pub ty: Ty,
}

impl<'s> Rule<'s> {
    pub fn new(ty: Ty, keyword: &'s str) -> Self {
        Self { ty, keyword, property: None, declares: true }
    }
}

impl Form<'_> {
    pub fn literals(values: Vec<Value>) -> Self {
        Self::Literals(Literals { values, index: OnceCell::new() }.into())
    }
}

impl Literals {
    pub fn contains(&self, value: &Value) -> bool {
        const MAX_SEARCHED: usize = 16;
        if self.values.len() <= MAX_SEARCHED {
            return self.values.iter().any(|each| same_value(each, value));
        }
        let index = self.index.get_or_init(|| self.values.iter().map(canonical).collect());
        !value.is_array() && !value.is_object() && index.contains(&canonical(value))
    }
}

impl Default for Array {
    fn default() -> Self {
        Self { prefix: Vec::new(), items: Ty::ANY, min_items: 0, max_items: None }
    }
}

impl Array {
    pub fn item(&self, index: usize) -> Ty {
        self.prefix.get(index).copied().unwrap_or(self.items)
    }
}

impl Default for Object<'_> {
    fn default() -> Self {
        Self {
            fields: Vec::new(),
            patterns: Vec::new(),
            others: Ty::ANY,
            names: Ty::ANY,
            min_fields: 0,
            max_fields: None,
            is_map: false,
            is_explicitly_open: false,
        }
    }
}

impl<'s> Object<'s> {
    pub fn field(&self, name: &str) -> Option<Field<'s>> {
        let index = self.fields.binary_search_by(|field| field.name.cmp(name)).ok()?;
        Some(self.fields[index])
    }

    pub fn requires(&self, name: &str) -> bool {
        self.field(name).is_some_and(|field| field.required)
    }

    pub fn set(&mut self, field: Field<'s>) {
        match self.fields.binary_search_by(|each| each.name.cmp(field.name)) {
            Ok(index) => self.fields[index] = field,
            Err(index) => self.fields.insert(index, field),
        }
    }
}
