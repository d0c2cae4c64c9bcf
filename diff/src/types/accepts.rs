//! Validates as JSON Schema does. `None` means that an unsupported keyword decides.

use std::cell::Cell;

use foldhash::HashSet;
use mcplumb_schema::{Decimal, Unsupported, all, canonical, count_within, is_within};
use serde_json::Value;

use super::{Form, NEW, Object, Ty, Types};

/// Overlapping unions can take exponential time.
const MAX_STEPS: usize = 1_000_000;

impl<'s> Types<'s> {
    pub fn accepts(&self, ty: Ty, value: &Value) -> Option<bool> {
        Validation::new(self).value(ty, value)
    }

    /// An unsupported keyword that applies to a part of `value`, if there is one.
    pub fn obstacle(&self, ty: Ty, value: &Value) -> Option<&'s Unsupported> {
        let validation = Validation::new(self);
        validation.value(ty, value);
        validation.obstacle.get()
    }

    pub fn accepts_member(&self, object: &Object, key: &str, value: &Value) -> Option<bool> {
        Validation::new(self).member(object, key, value)
    }

    /// The types that the value under `key` must have. `None` if a pattern could not be run.
    pub fn value_types(&self, object: &Object, key: &str) -> Option<Vec<Ty>> {
        if object.names != Ty::ANY && !self.accepts(object.names, &key.into())? {
            return Some(vec![Ty::NEVER]);
        }
        if let Some(field) = object.field(key) {
            return Some(vec![field.ty]);
        }
        let mut found = Vec::new();
        for &[keys, values] in &object.patterns {
            found.extend(self.accepts(keys, &key.into())?.then_some(values));
        }
        Some(if found.is_empty() { vec![object.others] } else { found })
    }
}

struct Validation<'t, 's> {
    types: &'t Types<'s>,
    steps: Cell<usize>,
    obstacle: Cell<Option<&'s Unsupported>>,
}

impl<'t, 's> Validation<'t, 's> {
    fn new(types: &'t Types<'s>) -> Self {
        Self { types, steps: MAX_STEPS.into(), obstacle: None.into() }
    }

    fn value(&self, ty: Ty, value: &Value) -> Option<bool> {
        self.steps.set(self.steps.get().checked_sub(1)?);
        let is = |ty: &Ty| self.value(*ty, value);
        match (&self.types[ty].form, value) {
            (Form::Any, _) | (Form::Null, Value::Null) | (Form::Boolean, Value::Bool(_)) => {
                Some(true)
            }
            (Form::Number(number), Value::Number(it)) => Some(number.allows(&Decimal::from(it))),
            (Form::String(text), Value::String(it)) => text.allows(it),
            (Form::Literals(literals), _) => Some(literals.contains(value)),
            (Form::Array(array), Value::Array(items)) => {
                let fits = is_within(items.len(), array.min_items, array.max_items);
                let each =
                    items.iter().enumerate().map(|(index, it)| self.value(array.item(index), it));
                all([Some(fits)].into_iter().chain(each))
            }
            (Form::Object(object), Value::Object(members)) => {
                let fits = is_within(members.len(), object.min_fields, object.max_fields)
                    && object.fields.iter().all(|it| !it.required || members.contains_key(it.name));
                let each = members.iter().map(|(key, it)| self.member(object, key, it));
                all([Some(fits)].into_iter().chain(each))
            }
            (Form::Union(_), _) => {
                let tag = |key: Option<&str>| key.map_or(Some(value), |key| value.get(key));
                count_within(self.types.opened(ty).candidates(tag).iter().map(is), 1, None)
            }
            (Form::Ref(target), _) => is(target),
            (Form::Refined(base, rules), _) => {
                all([base].into_iter().chain(rules.iter().map(|rule| &rule.ty)).map(is))
            }
            (Form::Not(excluded), _) => is(excluded).map(|matches| !matches),
            (Form::AtMostOne(members), _) => count_within(members.iter().map(is), 0, Some(1)),
            (Form::Unique, Value::Array(items)) => {
                Some(items.iter().map(canonical).collect::<HashSet<_>>().len() == items.len())
            }
            (Form::Contains(contains), Value::Array(items)) => {
                let matches = items.iter().map(|item| self.value(contains.ty, item));
                count_within(matches, contains.min, contains.max)
            }
            (Form::Unique | Form::Contains(_), _) => Some(true),
            // That node refers to no definition, so either schema can read it.
            (Form::Unsupported(keyword), _) => {
                self.obstacle.set(Some(keyword));
                self.types.schemas[NEW].accepts(&keyword.known_valid, value).filter(|valid| *valid)
            }
            _ => Some(false),
        }
    }

    fn member(&self, object: &Object, key: &str, value: &Value) -> Option<bool> {
        all(self.types.value_types(object, key)?.into_iter().map(|ty| self.value(ty, value)))
    }
}
