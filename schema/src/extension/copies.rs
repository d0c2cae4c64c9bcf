//! Tells an extension's copies of core definitions from its own types of the same name.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::Schema;
use crate::document::definitions;
use crate::methods::SENDER_UNIONS;

/// The name in the merged schema of each definition that is the extension's own. A name that the
/// core schema uses for something else gets the prefix `Extension`.
pub(super) fn names(core: &Schema, trial: &Schema, extension: &Value) -> BTreeMap<String, String> {
    let printed = [core.to_json(), trial.to_json()];
    let tables = Tables(printed.each_ref().map(|document| &document["$defs"]));
    let clashes = |name: &str| {
        let [ours, theirs] = tables.0.map(|table| table.get(name));
        ours.zip(theirs).is_some_and(|(ours, theirs)| !tables.same([ours, theirs], 0))
    };
    let mut names = BTreeMap::new();
    for (name, _) in definitions(extension).filter(|(it, _)| !SENDER_UNIONS.contains(&it.as_str()))
    {
        // A result is found by the name of its request, so they are renamed together.
        let stem = name.strip_suffix("ResultResponse").or_else(|| name.strip_suffix("Result"));
        let mut merged = name.clone();
        if clashes(name) || stem.is_some_and(|stem| clashes(&format!("{stem}Request"))) {
            while trial.find(&merged).is_some() {
                merged.insert_str(0, "Extension");
            }
        } else if core.find(name).is_some() {
            continue;
        }
        names.insert(name.clone(), merged);
    }
    names
}

/// The printed definitions of the core schema and of the extension.
struct Tables<'a>([&'a Value; 2]);

impl<'a> Tables<'a> {
    /// How many references to follow on one path. Recursive types would have no end.
    const MAX_REFERENCES: usize = 8;

    /// Whether two schemas are the same apart from wording, order and the naming of their parts.
    fn same(&self, pair: [&'a Value; 2], references: usize) -> bool {
        let targets = pair.map(|it| it["$ref"].as_str()?.strip_prefix("#/$defs/"));
        match (targets, pair) {
            ([Some(ours), Some(theirs)], _) => ours == theirs,
            ([None, None], [Value::Object(ours), Value::Object(theirs)]) => {
                let is_wording = |key: &str, value: &Value| {
                    matches!(key, "description" | "deprecated") && !value.is_object()
                };
                let mut members =
                    ours.iter().chain(theirs).filter(|(key, it)| !is_wording(key, it));
                members.all(|(key, _)| match (ours.get(key), theirs.get(key)) {
                    (Some(ours), Some(theirs)) => self.same([ours, theirs], references),
                    _ => false,
                })
            }
            ([None, None], [Value::Array(ours), Value::Array(theirs)]) => {
                ours.len() == theirs.len()
                    && ours.iter().all(|a| theirs.iter().any(|b| self.same([a, b], references)))
            }
            ([None, None], [ours, theirs]) => ours == theirs,
            _ => {
                let resolved = [0, 1].map(|i| targets[i].map_or(pair[i], |name| &self.0[i][name]));
                references < Self::MAX_REFERENCES && self.same(resolved, references + 1)
            }
        }
    }
}
