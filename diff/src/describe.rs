//! Types and places in words.

use serde_json::Value;

use crate::Place;
use crate::types::{Form, Ty, Types};

const MAX_LISTED: usize = 6;
const MAX_NESTING: usize = 2;

impl<'s> Types<'s> {
    /// Such as `string or array of Icon`.
    pub(crate) fn describe(&self, ty: Ty) -> String {
        self.describe_at(ty, 0)
    }

    fn describe_at(&self, ty: Ty, depth: usize) -> String {
        let members = self.members(ty);
        if members.is_empty() {
            return "nothing".to_owned();
        }
        list(members.into_iter().map(|member| self.describe_member(member, depth)), " or ")
    }

    fn describe_member(&self, ty: Ty, depth: usize) -> String {
        match (&self[ty].form, self[ty].name) {
            (Form::Array(_) | Form::Object(_), Some(name)) => name.to_owned(),
            (Form::Array(array), _) if depth < MAX_NESTING => {
                let name = self[self.resolve(array.items)].name.map(str::to_owned);
                let items = name.unwrap_or_else(|| self.describe_at(array.items, depth + 1));
                format!("array of {items}")
            }
            (Form::Array(_), _) => "array".to_owned(),
            (Form::Object(object), _) => {
                let mut fields = object.fields.iter();
                match fields.find_map(|field| Some((field.name, self.constant(field.ty)?))) {
                    Some((name, tag)) => format!("object with {name} {tag}"),
                    None => "object".to_owned(),
                }
            }
            (Form::Literals(values), _) => list(values.iter().map(Value::to_string), " or "),
            (Form::Number(number), _) => {
                let mut words = if number.integer { "integer" } else { "number" }.to_owned();
                words.extend(number.minimum.map(|bound| format!(" from {bound}")));
                words.extend(number.maximum.map(|bound| format!(" up to {bound}")));
                words
            }
            (Form::String { .. }, _) => "string".to_owned(),
            (Form::Boolean, _) => "boolean".to_owned(),
            (Form::Null, _) => "null".to_owned(),
            (Form::Any | Form::Union(_) | Form::Ref(_), _) => "any value".to_owned(),
        }
    }

    pub(crate) fn pointer(&self, ty: Ty) -> &'s str {
        self[ty].node.map_or("", |node| &node.pointer)
    }

    pub(crate) fn place(&self, ty: Ty) -> Place {
        Place { name: self.place_name(ty), pointer: self.pointer(ty).to_owned() }
    }

    /// Such as `Tool.icons[]`.
    pub(crate) fn place_name(&self, ty: Ty) -> String {
        match self[ty].within {
            Some((outer, step)) => self.place_name(outer) + step[0] + step[1],
            None => self[ty].name.unwrap_or_default().to_owned(),
        }
    }
}

/// Joins the first few items, and counts the rest.
pub(crate) fn list(items: impl ExactSizeIterator<Item = String>, separator: &str) -> String {
    let rest = items.len().saturating_sub(MAX_LISTED);
    let mut shown: Vec<_> = items.take(MAX_LISTED).collect();
    shown.extend((rest > 0).then(|| format!("{rest} more")));
    shown.join(separator)
}
