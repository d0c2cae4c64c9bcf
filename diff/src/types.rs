//! The types of both schemas in one table, so that any two can be compared and new ones made.

use std::collections::HashSet;
use std::ops::Index;
use std::rc::Rc;

use mcplumb_schema::{DefId, Node, Schema, Shape};
use serde_json::Value;

/// Indexes every `[T; 2]` that holds something of each schema. `1 - age` is the other one.
pub(crate) type Age = usize;
pub(crate) const OLD: Age = 0;
pub(crate) const NEW: Age = 1;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Ty(usize);

impl Ty {
    pub const ANY: Self = Self(0);
    pub const NEVER: Self = Self(1);
    /// The same values as `ANY`, as a union of the six kinds.
    pub const EVERY_KIND: Self = Self(2);
}

#[derive(Clone)]
pub(crate) struct Type<'s> {
    pub form: Form<'s>,
    /// Set on the root of a definition.
    pub name: Option<&'s str>,
    /// Where a schema states this type, if one does.
    pub node: Option<&'s Node>,
    /// The type that states this one inline, and what this one adds to the name of its place.
    pub within: Option<(Ty, [&'s str; 2])>,
}

#[derive(Clone)]
pub(crate) enum Form<'s> {
    Any,
    Null,
    Boolean,
    Number(Number),
    String { format: Option<&'s str> },
    Literals(&'s [Value]),
    Array(Array),
    Object(Rc<Object<'s>>),
    Union(Vec<Ty>),
    Ref(Ty),
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Number {
    pub integer: bool,
    pub minimum: Option<f64>,
    pub maximum: Option<f64>,
}

impl Number {
    pub fn allows(&self, value: f64) -> bool {
        (!self.integer || value.fract() == 0.0)
            && self.minimum.is_none_or(|minimum| value >= minimum)
            && self.maximum.is_none_or(|maximum| value <= maximum)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Array {
    pub items: Ty,
    pub max_items: Option<usize>,
}

#[derive(Clone)]
pub(crate) struct Object<'s> {
    /// Sorted by name.
    pub fields: Vec<Field<'s>>,
    /// What a receiver accepts under any other key.
    pub others: Ty,
    /// Whether a sender writes other keys: it does in a map, and where their type is stated.
    pub sends_others: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct Field<'s> {
    pub name: &'s str,
    pub required: bool,
    pub ty: Ty,
}

impl<'s> Object<'s> {
    pub fn field(&self, name: &str) -> Option<Field<'s>> {
        let index = self.fields.binary_search_by(|field| field.name.cmp(name)).ok()?;
        Some(self.fields[index])
    }

    pub fn value_of(&self, name: &str) -> Ty {
        self.field(name).map_or(self.others, |field| field.ty)
    }

    pub fn set(&mut self, field: Field<'s>) {
        match self.fields.binary_search_by(|each| each.name.cmp(field.name)) {
            Ok(index) => self.fields[index] = field,
            Err(index) => self.fields.insert(index, field),
        }
    }
}

pub(crate) struct Types<'s> {
    pub schemas: [&'s Schema; 2],
    table: Vec<Type<'s>>,
    /// Where each schema's definitions start in the table.
    first: [usize; 2],
}

impl<'s> Index<Ty> for Types<'s> {
    type Output = Type<'s>;

    fn index(&self, ty: Ty) -> &Type<'s> {
        &self.table[ty.0]
    }
}

impl<'s> Types<'s> {
    pub fn new(schemas: [&'s Schema; 2]) -> Self {
        let mut types = Self { schemas, table: Vec::new(), first: [0; 2] };
        for form in [Form::Any, Form::Union(Vec::new()), Form::Any] {
            types.add(form);
        }
        let kinds = [
            Form::String { format: None },
            Form::Number(Number { integer: false, minimum: None, maximum: None }),
            Form::Boolean,
            Form::Null,
            Form::Array(Array { items: Ty::ANY, max_items: None }),
            Form::Object(Object { fields: Vec::new(), others: Ty::ANY, sends_others: true }.into()),
        ];
        types.table[Ty::EVERY_KIND.0].form = Form::Union(kinds.map(|it| types.add(it)).into());
        for (age, schema) in schemas.into_iter().enumerate() {
            types.first[age] = types.table.len();
            types.table.extend(schema.definitions().iter().map(|definition| Type {
                form: Form::Any,
                name: Some(&definition.name),
                node: Some(&definition.node),
                within: None,
            }));
            for definition in schema.definitions() {
                let ty = types.definition(age, definition.id);
                types.table[ty.0].form = types.form(age, ty, &definition.node);
            }
        }
        types
    }

    fn form(&mut self, age: Age, ty: Ty, node: &'s Node) -> Form<'s> {
        match &node.shape {
            Shape::Any | Shape::OneOf(_) | Shape::Refined(_) => Form::Any,
            Shape::Never => Form::Union(Vec::new()),
            Shape::Null => Form::Null,
            Shape::Boolean => Form::Boolean,
            Shape::Number(number) => Form::Number(Number {
                integer: number.integer,
                minimum: number.minimum.as_ref().map(|it| it.value.to_f64()),
                maximum: number.maximum.as_ref().map(|it| it.value.to_f64()),
            }),
            Shape::String(text) => Form::String { format: text.format.as_deref() },
            Shape::Literals(values) => Form::Literals(values),
            Shape::Array(array) => Form::Array(Array {
                items: self.stated(age, (ty, ["[]", ""]), &array.items),
                max_items: array.max_items,
            }),
            Shape::Object(object) => {
                let fields = object.properties.iter().map(|property| Field {
                    name: &property.name,
                    required: property.required,
                    ty: self.stated(age, (ty, [".", &property.name]), &property.node),
                });
                let mut fields: Vec<_> = fields.collect();
                fields.sort_by_key(|field| field.name);
                let others = &self.schemas[age].resolve(&object.additional).shape;
                let sends_others = fields.is_empty() || !matches!(others, Shape::Any);
                let others = self.stated(age, (ty, [".", "*"]), &object.additional);
                Form::Object(Object { fields, others, sends_others }.into())
            }
            Shape::Union(members) => {
                Form::Union(members.iter().map(|it| self.stated(age, (ty, [""; 2]), it)).collect())
            }
            Shape::Ref(id) => Form::Ref(self.definition(age, *id)),
        }
    }

    fn stated(&mut self, age: Age, within: (Ty, [&'s str; 2]), node: &'s Node) -> Ty {
        let ty =
            self.push(Type { form: Form::Any, name: None, node: Some(node), within: Some(within) });
        self.table[ty.0].form = self.form(age, ty, node);
        ty
    }

    fn push(&mut self, new: Type<'s>) -> Ty {
        self.table.push(new);
        Ty(self.table.len() - 1)
    }

    pub fn add(&mut self, form: Form<'s>) -> Ty {
        self.push(Type { form, name: None, node: None, within: None })
    }

    /// A type with the name and the place of `ty`, and another form.
    pub fn reshaped(&mut self, ty: Ty, form: Form<'s>) -> Ty {
        self.push(Type { form, ..self[ty] })
    }

    /// The object `ty`, with another type for one of its properties.
    pub fn with_field(&mut self, ty: Ty, name: &str, value: Ty) -> Option<Ty> {
        let mut object = Rc::unwrap_or_clone(self.object(ty)?);
        object.set(Field { ty: value, ..object.field(name)? });
        Some(self.reshaped(ty, Form::Object(object.into())))
    }

    /// An open object that declares nothing, in the place of `ty`.
    pub fn empty_object(&mut self, ty: Ty) -> Ty {
        let empty = Object { fields: Vec::new(), others: Ty::ANY, sends_others: false };
        self.reshaped(ty, Form::Object(empty.into()))
    }

    pub fn union(&mut self, members: Vec<Ty>) -> Ty {
        match members[..] {
            [] => Ty::NEVER,
            [only] => only,
            [first, ..] => {
                let within = Some((first, [""; 2]));
                self.push(Type { form: Form::Union(members), name: None, within, ..self[first] })
            }
        }
    }

    pub fn definition(&self, age: Age, id: DefId) -> Ty {
        let all = self.schemas[age].definitions();
        Ty(self.first[age] + all.partition_point(|definition| definition.id < id))
    }

    pub fn find(&self, age: Age, name: &str) -> Option<Ty> {
        Some(self.definition(age, self.schemas[age].find(name)?.id))
    }

    pub fn resolve(&self, mut ty: Ty) -> Ty {
        while let Form::Ref(target) = self[ty].form {
            ty = target;
        }
        ty
    }

    pub fn object(&self, ty: Ty) -> Option<Rc<Object<'s>>> {
        match &self[self.resolve(ty)].form {
            Form::Object(object) => Some(object.clone()),
            _ => None,
        }
    }

    /// What `ty` may be, with references followed and unions opened.
    pub fn members(&self, ty: Ty) -> Vec<Ty> {
        let ty = self.resolve(ty);
        if !matches!(self[ty].form, Form::Union(_)) {
            return vec![ty];
        }
        let (mut members, mut open, mut seen) = (Vec::new(), vec![ty], HashSet::new());
        while let Some(ty) = open.pop().map(|ty| self.resolve(ty)) {
            match &self[ty].form {
                _ if !seen.insert(ty) => {}
                Form::Union(nested) => open.extend(nested.iter().rev()),
                _ => members.push(ty),
            }
        }
        members
    }

    pub fn is_any(&self, ty: Ty) -> bool {
        self.members(ty).iter().any(|member| matches!(self[*member].form, Form::Any))
    }

    pub fn constant(&self, ty: Ty) -> Option<&'s Value> {
        match self[self.resolve(ty)].form {
            Form::Literals([only]) => Some(only),
            _ => None,
        }
    }

    /// The name of the method, if `ty` is the message of one.
    pub fn method(&self, ty: Ty) -> Option<&'s str> {
        self.constant(self.object(ty)?.field("method")?.ty)?.as_str()
    }

    /// Whether a constant that `sender` always writes is one that `receiver` rejects.
    pub fn tags_differ(&self, sender: &Object, receiver: &Object) -> bool {
        sender.fields.iter().filter(|field| field.required).any(|field| {
            let tag = self.constant(field.ty);
            tag.is_some_and(|tag| !self.accepts(receiver.value_of(field.name), tag))
        })
    }

    /// Validates as JSON Schema does.
    pub fn accepts(&self, ty: Ty, value: &Value) -> bool {
        match (&self[ty].form, value) {
            (Form::Any, _)
            | (Form::Null, Value::Null)
            | (Form::Boolean, Value::Bool(_))
            | (Form::String { .. }, Value::String(_)) => true,
            (Form::Number(number), _) => value.as_f64().is_some_and(|it| number.allows(it)),
            (Form::Literals(values), _) => values.iter().any(|each| same_scalar(each, value)),
            (Form::Array(array), Value::Array(items)) => {
                array.max_items.is_none_or(|max| items.len() <= max)
                    && items.iter().all(|item| self.accepts(array.items, item))
            }
            (Form::Object(object), Value::Object(members)) => {
                object.fields.iter().all(|it| !it.required || members.contains_key(it.name))
                    && members.iter().all(|(key, value)| self.accepts(object.value_of(key), value))
            }
            (Form::Union(_) | Form::Ref(_), _) => {
                self.members(ty).into_iter().any(|member| self.accepts(member, value))
            }
            _ => false,
        }
    }
}

/// In JSON Schema, `1` and `1.0` are one value.
fn same_scalar(a: &Value, b: &Value) -> bool {
    a == b || ((a.is_f64() || b.is_f64()) && a.as_f64() == b.as_f64())
}
