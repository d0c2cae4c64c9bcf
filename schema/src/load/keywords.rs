//! Reads the keywords of one schema object.

use serde_json::{Map, Value};

use crate::error::DocumentError;
use crate::{Decimal, closest, pointer_to};

/// The keywords that constrain the values of one type and let all others pass.
pub(super) const CONSTRAINTS: [&str; 29] = [
    "properties",
    "required",
    "additionalProperties",
    "patternProperties",
    "propertyNames",
    "minProperties",
    "maxProperties",
    "dependencies",
    "dependentRequired",
    "dependentSchemas",
    "unevaluatedProperties",
    "items",
    "prefixItems",
    "additionalItems",
    "minItems",
    "maxItems",
    "uniqueItems",
    "contains",
    "minContains",
    "maxContains",
    "unevaluatedItems",
    "minimum",
    "maximum",
    "exclusiveMinimum",
    "exclusiveMaximum",
    "multipleOf",
    "minLength",
    "maxLength",
    "pattern",
];
const COMBINATORS: [&str; 9] =
    ["type", "const", "enum", "anyOf", "oneOf", "allOf", "not", "if", "$ref"];

#[derive(Clone, Copy)]
pub(super) struct Keywords<'a, 'p> {
    pub all: &'a Map<String, Value>,
    /// The pointer of the schema object.
    pub at: &'p str,
}

impl<'a, 'p> Keywords<'a, 'p> {
    pub fn of(stated: &'a Value, at: &'p str) -> Option<Self> {
        Some(Self { all: stated.as_object()?, at })
    }

    /// A schema has so few keywords that a search is quicker than a hash.
    pub fn get(self, key: &str) -> Option<&'a Value> {
        self.all.iter().find(|(each, _)| *each == key).map(|(_, value)| value)
    }

    pub fn text(self, key: &str) -> Option<&'a str> {
        self.get(key)?.as_str()
    }

    pub fn has_any(self, keys: &[&str]) -> bool {
        self.all.keys().any(|key| keys.contains(&key.as_str()))
    }

    pub fn describes_a_value(self) -> bool {
        self.has_any(&COMBINATORS) || self.has_any(&CONSTRAINTS)
    }

    pub fn read<T>(
        self,
        key: &str,
        expected: &str,
        convert: impl FnOnce(&'a Value) -> Option<T>,
    ) -> Result<Option<T>, DocumentError> {
        let wrong = || self.error(key, format!("`{key}` must be {expected}"));
        self.get(key).map(|value| convert(value).ok_or_else(wrong)).transpose()
    }

    pub fn count(self, key: &str) -> Result<Option<usize>, DocumentError> {
        // The casts saturate, and no value is that long.
        let from_float = |value: &Value| {
            value.as_f64().filter(|it| *it >= 0.0 && it.fract() == 0.0).map(|it| it as usize)
        };
        self.read(key, "a count", |value| {
            value.as_u64().map(|it| it as usize).or(from_float(value))
        })
    }

    pub fn decimal(self, key: &str) -> Result<Option<Decimal>, DocumentError> {
        self.read(key, "a number", |value| value.as_number().map(Decimal::from))
    }

    /// The members of a keyword that is an object, each with its pointer.
    pub fn entries(self, key: &str) -> Result<Vec<(&'a str, &'a Value, String)>, DocumentError> {
        let Some(members) = self.read(key, "an object", Value::as_object)? else {
            return Ok(Vec::new());
        };
        let table = pointer_to(self.at, key);
        Ok(members.iter().map(|(name, it)| (name.as_str(), it, pointer_to(&table, name))).collect())
    }

    pub fn error(self, key: &str, cause: String) -> DocumentError {
        DocumentError::new(&pointer_to(self.at, key), cause)
    }

    /// An unknown keyword is an annotation, unless it is one letter away from a constraint,
    /// which would then silently have no effect.
    pub fn check_spelling(self) -> Result<(), DocumentError> {
        for key in self.all.keys().filter(|key| *key != "description") {
            let is_near = |known: &&str| {
                // One edit leaves one end as it was.
                let ends = |text: &str| [text.bytes().next(), text.bytes().next_back()];
                let ([first, last], own) = (ends(known), ends(key));
                known.len().abs_diff(key.len()) <= 1
                    && (first == own[0] || last == own[1])
                    && strsim::osa_distance(known, key) == 1
            };
            if !CONSTRAINTS.contains(&key.as_str())
                && let Some(known) = CONSTRAINTS.into_iter().filter(|it| it.len() > 6).find(is_near)
            {
                let cause = format!("`{key}` is not a keyword; did you mean `{known}`?");
                return Err(self.error(key, cause));
            }
        }
        Ok(())
    }
}

pub(super) fn strings(value: &Value) -> Option<Vec<&str>> {
    value.as_array()?.iter().map(Value::as_str).collect()
}

pub(super) fn hint<'a>(typo: &str, names: impl IntoIterator<Item = &'a str>) -> String {
    closest(typo, names).map(|name| format!("; did you mean `{name}`?")).unwrap_or_default()
}
