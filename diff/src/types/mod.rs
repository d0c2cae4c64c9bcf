//! The types of both schemas in one table, so that any two can be compared and new ones made.

mod accepts;
mod build;
mod describe;
mod equality;
mod form;
mod members;
mod union;

use std::cell::RefCell;
use std::ops::Index;
use std::rc::Rc;

use foldhash::HashMap;
use mcplumb_schema::{DefId, Node, Number, Schema};
use serde_json::Value;

pub(crate) use self::form::{Array, Contains, Field, Form, Object, Rule, Ty};
use self::union::Members;

/// Indexes every `[T; 2]` that holds something of each schema. `1 - age` is the other one.
pub(crate) type Age = usize;
pub(crate) const OLD: Age = 0;
pub(crate) const NEW: Age = 1;

#[derive(Clone)]
pub(crate) struct Type<'s> {
    pub form: Form<'s>,
    /// Set on the root of a definition.
    pub name: Option<&'s str>,
    /// Where a schema states this type, if one does.
    pub node: Option<&'s Node>,
    /// The type that states this one inline, and which part of its values this one is about.
    pub within: Option<(Ty, Part<'s>)>,
}

#[derive(Clone, Copy)]
pub(crate) enum Part<'s> {
    Whole,
    Key(&'s str),
    OtherKey,
    Index(usize),
    OtherItem,
}

pub(crate) struct Types<'s> {
    pub schemas: [&'s Schema; 2],
    table: Vec<Type<'s>>,
    /// Where each schema's definitions start in the table.
    first: [usize; 2],
    /// The types that must have one `Ty` however often they are made.
    interned: HashMap<Interned, Ty>,
    unions: RefCell<HashMap<Ty, Rc<Members<'s>>>>,
    /// Leads from a type to one that is known to allow the same values.
    equal_to: HashMap<Ty, Ty>,
}

#[derive(PartialEq, Eq, Hash)]
enum Interned {
    Constant(String),
    Intersection(Vec<Ty>),
    Pattern(String),
    Unsupported(u64),
}

impl<'s> Index<Ty> for Types<'s> {
    type Output = Type<'s>;

    fn index(&self, ty: Ty) -> &Type<'s> {
        &self.table[ty.0]
    }
}

impl<'s> Types<'s> {
    pub fn len(&self) -> usize {
        self.table.len()
    }

    fn push(&mut self, new: Type<'s>) -> Ty {
        self.table.push(new);
        Ty(self.table.len() - 1)
    }

    pub fn add(&mut self, form: Form<'s>) -> Ty {
        self.push(Type { form, name: None, node: None, within: None })
    }

    fn intern(&mut self, key: Interned, make: impl FnOnce(&mut Self) -> Form<'s>) -> Ty {
        if let Some(ty) = self.interned.get(&key) {
            return *ty;
        }
        let form = make(self);
        let ty = self.add(form);
        self.interned.insert(key, ty);
        ty
    }

    /// Changes a type wherever it is used. Its constants and members must stay as they are.
    pub fn replace(&mut self, ty: Ty, form: Form<'s>) {
        self.table[ty.0].form = form;
    }

    /// A type with the name and the place of `ty`, and another form.
    pub fn reshaped(&mut self, ty: Ty, form: Form<'s>) -> Ty {
        self.push(Type { form, ..self[ty] })
    }

    /// The object type `ty` with other properties, and the same conditions.
    pub fn with_object(&mut self, ty: Ty, object: Object<'s>) -> Ty {
        let form = match self[self.resolve(ty)].form.clone() {
            Form::Refined(base, rules) => Form::Refined(self.with_object(base, object), rules),
            _ => Form::Object(object.into()),
        };
        self.reshaped(ty, form)
    }

    /// The object type `ty`, with another type for one of its properties.
    pub fn with_field(&mut self, ty: Ty, name: &str, value: Ty) -> Option<Ty> {
        let mut object = Rc::unwrap_or_clone(self.object(ty)?);
        object.set(Field { ty: value, ..object.field(name)? });
        Some(self.with_object(ty, object))
    }

    /// An open object that declares nothing, in the place of `ty`.
    pub fn empty_object(&mut self, ty: Ty) -> Ty {
        self.reshaped(ty, Form::Object(Object::default().into()))
    }

    pub fn union(&mut self, members: Vec<Ty>) -> Ty {
        match members[..] {
            [] => Ty::NEVER,
            [only] => only,
            [first, ..] => {
                let (form, within) = (Form::Union(members.into()), Some((first, Part::Whole)));
                self.push(Type { form, name: None, within, ..self[first] })
            }
        }
    }

    pub fn intersection(&mut self, parts: Vec<Ty>) -> Ty {
        match parts[..] {
            [] => Ty::ANY,
            [only] => only,
            [first, ..] => {
                let rules = parts[1..].iter().map(|ty| Rule::new(*ty, "allOf")).collect();
                self.intern(Interned::Intersection(parts), |_| Form::Refined(first, rules))
            }
        }
    }

    pub fn definition(&self, age: Age, id: DefId) -> Ty {
        Ty(self.first[age] + id.index())
    }

    pub fn find(&self, age: Age, name: &str) -> Option<Ty> {
        Some(self.definition(age, self.schemas[age].find(name)?.id))
    }

    /// The definition that the specification calls `name`, even if the schema has renamed it.
    pub fn find_standard(&self, age: Age, name: &str) -> Option<Ty> {
        Some(self.definition(age, self.schemas[age].find_standard(name)?.id))
    }

    pub fn resolve(&self, mut ty: Ty) -> Ty {
        while let Form::Ref(target) = self[ty].form {
            ty = target;
        }
        ty
    }

    /// Like [`Self::resolve`], but also looks past conditions. The result may allow more values.
    pub fn base(&self, mut ty: Ty) -> Ty {
        while let Form::Ref(inner) | Form::Refined(inner, _) = self[ty].form {
            ty = inner;
        }
        ty
    }

    /// The object that `ty` is, refers to or refines.
    pub fn object(&self, ty: Ty) -> Option<Rc<Object<'s>>> {
        match &self[self.base(ty)].form {
            Form::Object(object) => Some(object.clone()),
            _ => None,
        }
    }

    pub fn is_scalar(&self, ty: Ty) -> bool {
        use Form::{Boolean, Literals, Null, Number, String};
        matches!(self[self.base(ty)].form, Null | Boolean | Number(_) | String(_) | Literals(_))
    }

    pub fn numbers(&self) -> Vec<(Ty, Rc<Number>)> {
        let number = |(index, it): (usize, &Type)| match &it.form {
            Form::Number(number) => Some((Ty(index), number.clone())),
            _ => None,
        };
        self.table.iter().enumerate().filter_map(number).collect()
    }

    /// The only scalar that `ty` can be, if there is one.
    pub fn constant(&self, ty: Ty) -> Option<&Value> {
        match &self[self.base(ty)].form {
            Form::Literals(literals) if literals.values.len() == 1 => literals.values.first(),
            _ => None,
        }
    }

    /// The constant that the schema gives the property `key` of the object `ty`.
    pub fn stated_constant(&self, ty: Ty, key: &str) -> Option<&'s Value> {
        let field = self.base(self.object(ty)?.field(key)?.ty);
        self.schemas[NEW].constant(self[field].node?)
    }

    /// The name of the method, if `ty` is the message of one.
    pub fn method(&self, ty: Ty) -> Option<&'s str> {
        self.stated_constant(ty, "method")?.as_str()
    }

    /// Whether a constant that `sender` always writes is one that `receiver` rejects.
    pub fn tags_differ(&self, sender: &Object, receiver: &Object) -> bool {
        sender.fields.iter().filter(|field| field.required).any(|field| {
            let tag = self.constant(field.ty);
            tag.is_some_and(|tag| self.accepts_member(receiver, field.name, tag) == Some(false))
        })
    }
}
