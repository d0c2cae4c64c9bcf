//! A union's choices as one flat list, for languages that interpret them at run time.

use mcplumb_schema::MethodKind;

use super::{Attempt, Kind, Method, Model, Type, Union, Variant};

/// The first rule that applies to a value, and whose variant accepts it, decides.
pub struct Rule<'a> {
    pub variant: &'a Variant,
    /// The rule applies only if the union's discriminator holds this.
    pub tag: Option<&'a str>,
    /// The rule applies only if the value has this key, which the variant does not require.
    pub hint: Option<&'a str>,
}

impl Union {
    /// The key whose string tells the variants apart.
    pub fn discriminator(&self) -> Option<&str> {
        self.choices.iter().find_map(|choice| Some(choice.tag.as_ref()?.key.as_str()))
    }

    pub fn rules<'a>(&'a self, model: &Model) -> Vec<Rule<'a>> {
        let rule = |attempt: &'a Attempt, tag| {
            let variant = &self.variants[attempt.variant];
            let field = |key| model.as_struct(&variant.ty).and_then(|object| object.field(key));
            let mut keys = attempt.keys.iter().map(String::as_str);
            Rule { variant, tag, hint: keys.find(|key| field(key).is_some_and(|it| !it.required)) }
        };
        let mut rules = Vec::new();
        for choice in &self.choices {
            if let Some(tag) = &choice.tag {
                for (value, attempts) in &tag.cases {
                    let tagged = attempts.iter().map(|it| rule(it, Some(value.as_str())));
                    rules.extend(tagged.filter(|it| model.lists_strings(&it.variant.ty, &tag.key)));
                }
            }
            rules.extend(choice.attempts.iter().map(|attempt| rule(attempt, None)));
        }
        rules
    }
}

impl Model {
    pub fn accepts_null(&self, ty: &Type) -> bool {
        match self.unchecked(ty) {
            Type::Any | Type::Null | Type::Nullable(_) => true,
            Type::Named(id) => match &self.item(*id).kind {
                Kind::Union(union) => union.variants.iter().any(|it| self.accepts_null(&it.ty)),
                _ => false,
            },
            _ => false,
        }
    }

    /// Whether `ty` is a struct whose `key` holds a constant string or an enumeration.
    fn lists_strings(&self, ty: &Type, key: &str) -> bool {
        let field = self.as_struct(ty).and_then(|object| object.field(key));
        field.is_some_and(|field| match self.resolve(&field.ty) {
            Type::Constant(value) => value.is_string(),
            Type::Named(id) => {
                matches!(self.item(*id).kind, Kind::Enum(_)) && !self.item(*id).is_open
            }
            _ => false,
        })
    }
}

impl Method {
    pub fn kind_name(&self) -> &'static str {
        match self.kind {
            MethodKind::Request => "request",
            MethodKind::Notification => "notification",
            MethodKind::InputRequest => "input-request",
        }
    }
}
