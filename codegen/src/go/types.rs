//! The Go type for each type of the model, with the expression that binds it to JSON.

use serde_json::Value;

use crate::layout::{literal, number, quoted};
use crate::lower::{Item, Kind, Model, Type};

pub struct GoType {
    pub name: String,
    /// An expression of the type `binding[T]`.
    pub bind: String,
}

impl GoType {
    pub fn of(model: &Model, ty: &Type) -> Self {
        let plain = |name: &str, bind: &str| Self { name: name.to_owned(), bind: bind.to_owned() };
        match ty {
            Type::Any => plain("any", "asAny"),
            Type::Never => plain("struct{}", "asNothing"),
            Type::Null => plain("Null", "asNull"),
            Type::Boolean => plain("bool", "asBool"),
            Type::String => plain("string", "asString"),
            Type::Number(it) => {
                let name = if it.integer { "Integer" } else { "Number" };
                let any = plain(name, &format!("as{name}"));
                if it.minimum.or(it.maximum).is_none() {
                    return any;
                }
                let least = it.minimum.map_or("-unbounded".to_owned(), number);
                let most = it.maximum.map_or("unbounded".to_owned(), number);
                any.wrapped("", &format!("between({least}, {most}, "))
            }
            Type::Constant(value @ Value::Number(_)) => {
                plain("Number", &format!("exactNumber({})", quoted(&literal(value))))
            }
            Type::Constant(value) => {
                let name = if value.is_string() { "string" } else { "bool" };
                plain(name, &format!("exactly({})", literal(value)))
            }
            Type::Array { items, max_items } => {
                let slice = Self::of(model, items).wrapped("[]", "sliceOf(");
                match max_items {
                    Some(most) => slice.wrapped("", &format!("atMost({most}, ")),
                    None => slice,
                }
            }
            Type::Map(values) => Self::of(model, values).wrapped("map[string]", "mapOf("),
            Type::Nullable(inner) => Self::of(model, inner).wrapped("*", "nullable("),
            Type::Checked(inner, it) => {
                Self::of(model, inner).wrapped("", &format!("meeting(`{}`, ", it.json))
            }
            Type::Named(id) => {
                let item = model.item(*id);
                match synonym(item) {
                    // Go 1.19 refuses an alias inside the type that it stands for.
                    Some(target) if model.is_recursive(*id) => Self::of(model, target),
                    Some(target) => plain(&item.name, &Self::of(model, target).bind),
                    None => plain(&item.name, &format!("(*{}).bind", item.name)),
                }
            }
        }
    }

    /// A type for `ty` whose nil means that there is no value.
    pub fn or_nil(model: &Model, ty: &Type) -> Self {
        match model.unchecked(ty) {
            Type::Any | Type::Array { .. } | Type::Map(_) if !is_wrapped(model, ty) => {
                Self::of(model, ty)
            }
            _ => Self::of(model, ty).pointer(),
        }
    }

    pub fn pointer(self) -> Self {
        self.wrapped("*", "pointerTo(")
    }

    fn wrapped(self, prefix: &str, call: &str) -> Self {
        Self { name: format!("{prefix}{}", self.name), bind: format!("{call}{})", self.bind) }
    }
}

/// Whether an alias for `target` is a struct around it, because a pointer or an interface type can
/// have no methods.
pub fn needs_wrapper(model: &Model, target: &Type) -> bool {
    match target {
        Type::Checked(inner, _) => matches!(model.unchecked(inner), Type::Any | Type::Nullable(_)),
        _ => matches!(target, Type::Nullable(_)),
    }
}

fn is_wrapped(model: &Model, ty: &Type) -> bool {
    match ty {
        Type::Checked(inner, _) => is_wrapped(model, inner),
        Type::Named(_) => needs_wrapper(model, model.resolve(ty)),
        _ => false,
    }
}

/// What `item` is just another name for, if it can have no methods of its own.
pub fn synonym(item: &Item) -> Option<&Type> {
    match &item.kind {
        Kind::Alias(target @ (Type::Any | Type::Named(_))) => Some(target),
        _ => None,
    }
}
