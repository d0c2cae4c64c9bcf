//! Types and places in words.

use mcplumb_schema::Number;
use serde_json::Value;

use super::{Form, Part, Ty, Types};
use crate::Place;
use crate::wording::list;

const MAX_NESTING: usize = 2;

impl<'s> Types<'s> {
    /// Such as `string or array of Icon`.
    pub fn describe(&self, ty: Ty) -> String {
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
        let base = self.base(ty);
        match (&self[base].form, self[ty].name.or(self[base].name)) {
            (Form::Array(_) | Form::Object(_), Some(name)) => name.to_owned(),
            (Form::Array(array), _) if !array.prefix.is_empty() => "tuple".to_owned(),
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
            (Form::Literals(literals), _) => {
                list(literals.values.iter().map(Value::to_string), " or ")
            }
            (Form::Number(number), _) => describe_number(number),
            (Form::String(_), _) => "string".to_owned(),
            (Form::Boolean, _) => "boolean".to_owned(),
            (Form::Null, _) => "null".to_owned(),
            (Form::Union(_), _) => self.describe_at(base, depth),
            _ => "any value".to_owned(),
        }
    }

    pub fn pointer(&self, ty: Ty) -> &'s str {
        self[ty].node.map_or("", |node| &node.pointer)
    }

    pub fn place(&self, ty: Ty) -> Place {
        Place { name: self.place_name(ty), pointer: self.pointer(ty).to_owned() }
    }

    /// Such as `Tool.icons[]`.
    pub fn place_name(&self, ty: Ty) -> String {
        let Some((outer, part)) = self[ty].within else {
            return self[ty].name.unwrap_or_default().to_owned();
        };
        let outer = self.place_name(outer);
        match part {
            Part::Whole => outer,
            Part::Key(key) => format!("{outer}.{key}"),
            Part::OtherKey => outer + ".*",
            Part::Index(index) => format!("{outer}[{index}]"),
            Part::OtherItem => outer + "[]",
        }
    }

    /// The name of the nearest property that holds `ty`.
    pub fn key(&self, ty: Ty) -> Option<&'s str> {
        match self[ty].within? {
            (_, Part::Key(key)) => Some(key),
            (outer, _) => self.key(outer),
        }
    }
}

fn describe_number(number: &Number) -> String {
    let mut words = if number.integer { "integer" } else { "number" }.to_owned();
    for (bound, [inclusive, exclusive]) in
        [(&number.minimum, ["from", "above"]), (&number.maximum, ["up to", "below"])]
    {
        words.extend(bound.iter().map(|bound| {
            format!(" {} {}", if bound.exclusive { exclusive } else { inclusive }, bound.value)
        }));
    }
    words
}
