//! The definitions that a user's schema has under other names than the specification.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::document::{definitions, rewrite_references};

/// The new name of each renamed definition, by its standard name.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Renames(pub BTreeMap<String, String>);

impl Renames {
    /// What the schema calls the definition with this standard name.
    pub fn current<'a>(&'a self, name: &'a str) -> &'a str {
        self.0.get(name).map_or(name, String::as_str)
    }

    /// What the specification calls the schema's definition `name`.
    pub fn standard<'a>(&'a self, name: &'a str) -> &'a str {
        self.0.iter().find(|(_, new)| *new == name).map_or(name, |(old, _)| old)
    }

    /// Renames the first step of a JSON Pointer that starts at the table of definitions.
    pub fn pointer(&self, pointer: &str) -> String {
        let name = pointer.split('/').nth(1).unwrap_or_default();
        pointer.replacen(name, self.current(name), 1)
    }

    /// Makes an overlay or an extension that uses the standard names fit the schema.
    pub fn translate(&self, addition: &mut Value) {
        if self.0.is_empty() {
            return;
        }
        let mut renames = self.clone();
        definitions(addition).for_each(|(own, _)| drop(renames.0.remove(own)));
        rewrite_references(addition, &|it| Some(it.with("$defs", renames.0.get(it.name)?)));
        let changes = addition.get_mut("changes").and_then(Value::as_array_mut);
        for change in changes.into_iter().flatten() {
            if let Some(Value::String(at)) = change.get_mut("at") {
                *at = renames.pointer(at);
            }
        }
    }
}
