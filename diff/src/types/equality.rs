//! Which types are known to allow the same values. A search never has to look inside those.

use foldhash::HashSet;
use mcplumb_schema::same_value;

use super::{Form, Ty, Types};

impl Types<'_> {
    /// The same for all types that are known to be equal.
    pub fn class(&self, ty: Ty) -> Ty {
        let mut ty = self.resolve(ty);
        while let Some(next) = self.equal_to.get(&ty) {
            ty = *next;
        }
        ty
    }

    pub fn equate(&mut self, pair: [Ty; 2]) {
        let [a, b] = pair.map(|ty| self.class(ty));
        if a != b {
            self.equal_to.insert(a.max(b), a.min(b));
        }
    }

    /// Whether two types are written alike, names and annotations aside. That is remembered.
    pub fn are_identical(&mut self, pair: [Ty; 2]) -> bool {
        let (mut open, mut assumed) = (vec![pair], HashSet::default());
        while let Some(pair) = open.pop() {
            let [a, b] = pair.map(|ty| self.resolve(ty));
            if self.class(a) == self.class(b) || !assumed.insert([a, b]) {
                continue;
            }
            let (a, b) = (&self[a].form, &self[b].form);
            let inside = [a, b].map(parts);
            if !have_same_limits(a, b) || inside[0].len() != inside[1].len() {
                return false;
            }
            open.extend(inside[0].iter().zip(&inside[1]).map(|(a, b)| [*a, *b]));
        }
        assumed.into_iter().for_each(|pair| self.equate(pair));
        true
    }
}

fn have_same_limits(a: &Form, b: &Form) -> bool {
    match (a, b) {
        (Form::Number(a), Form::Number(b)) => a == b,
        (Form::String(a), Form::String(b)) => {
            (a.min_length, a.max_length, &a.patterns) == (b.min_length, b.max_length, &b.patterns)
        }
        (Form::Literals(a), Form::Literals(b)) => {
            a.values.len() == b.values.len()
                && a.values.iter().zip(&b.values).all(|(a, b)| same_value(a, b))
        }
        (Form::Array(a), Form::Array(b)) => {
            (a.min_items, a.max_items) == (b.min_items, b.max_items)
        }
        (Form::Object(a), Form::Object(b)) => {
            (a.min_fields, a.max_fields) == (b.min_fields, b.max_fields)
                && (a.fields.iter().map(|it| (it.name, it.required)))
                    .eq(b.fields.iter().map(|it| (it.name, it.required)))
        }
        (Form::Contains(a), Form::Contains(b)) => (a.min, a.max) == (b.min, b.max),
        // Those with one fingerprint are one type already.
        (Form::Unsupported(_), _) => false,
        _ => std::mem::discriminant(a) == std::mem::discriminant(b),
    }
}

fn parts(form: &Form) -> Vec<Ty> {
    match form {
        Form::Array(array) => array.prefix.iter().copied().chain([array.items]).collect(),
        Form::Object(object) => {
            let (fields, patterns) = (object.fields.iter(), object.patterns.iter().flatten());
            fields
                .map(|it| it.ty)
                .chain(patterns.copied())
                .chain([object.others, object.names])
                .collect()
        }
        Form::Union(members) | Form::AtMostOne(members) => members.to_vec(),
        Form::Refined(base, rules) => rules.iter().map(|rule| rule.ty).chain([*base]).collect(),
        Form::Not(inner) => vec![*inner],
        Form::Contains(contains) => vec![contains.ty],
        _ => Vec::new(),
    }
}
