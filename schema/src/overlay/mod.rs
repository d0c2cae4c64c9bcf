//! Overlays: edits to a schema's document, made before it becomes a model.

mod derive;

use std::collections::HashSet;

use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Map, Value, json};

pub(crate) use self::derive::between;
use crate::closest;
use crate::document::{definitions_mut, rewrite_references, table_key};

/// A proposal: definitions to add or replace, and changes to the others.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Overlay {
    #[serde(default)]
    description: String,
    #[serde(default, rename = "$defs")]
    added: Map<String, Value>,
    #[serde(default)]
    changes: Vec<Change>,
}

/// An edit of one keyword, property or definition.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Change {
    #[serde(skip_serializing)]
    why: Option<String>,
    /// A JSON Pointer that starts at the table of definitions.
    at: String,
    /// The value that must be there, where `null` stands for none.
    #[serde(skip_serializing, deserialize_with = "present")]
    was: Option<Value>,
    /// The value to put there.
    #[serde(skip_serializing_if = "Option::is_none", deserialize_with = "present")]
    now: Option<Value>,
    /// Whether to delete what is there.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    delete: bool,
    /// Items to add to the list that is there.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    add: Vec<Value>,
    /// Items to remove from the list that is there.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    remove: Vec<Value>,
}

/// Keeps a stated `null` apart from a missing key.
fn present<'de, D: Deserializer<'de>>(value: D) -> Result<Option<Value>, D::Error> {
    Value::deserialize(value).map(Some)
}

impl Overlay {
    pub(crate) fn parse(mut stated: Value, target: &Value) -> Result<Self, String> {
        // One overlay fits both dialects, whichever name each gives the table of definitions.
        let table = table_key(target);
        rewrite_references(&mut stated, &|it| Some(it.with(table, it.name)));
        Self::deserialize(stated).map_err(|error| format!("not a valid overlay: {error}"))
    }

    pub(crate) fn apply(self, document: &mut Value) -> Result<(), String> {
        definitions_mut(document).extend(self.added);
        self.changes.iter().try_for_each(|change| change.apply(document))
    }
}

impl Change {
    /// Adds members to the union that is the definition `name`.
    pub(crate) fn add_members(name: &str, members: Vec<Value>) -> Self {
        Self { at: format!("/{name}/anyOf"), add: members, ..Self::default() }
    }

    /// Leaves the document as it was if the change does not fit.
    pub(crate) fn apply(&self, document: &mut Value) -> Result<(), String> {
        self.edit(document).map_err(|cause| format!("cannot change `{}`: {cause}", self.at))
    }

    fn edit(&self, document: &mut Value) -> Result<(), String> {
        let edits_list = !(self.add.is_empty() && self.remove.is_empty());
        if [self.now.is_some(), self.delete, edits_list].into_iter().filter(|it| *it).count() != 1 {
            return Err("a change needs either `now`, `delete`, or `add` and `remove`".to_owned());
        }
        let (parent, key) = self.at.rsplit_once('/').ok_or("`at` must start with a slash")?;
        let key = key.replace("~1", "/").replace("~0", "~");
        let table = table_key(document);
        let table = &mut document[table];
        let found = table.pointer(&self.at);
        if self.was.as_ref().is_some_and(|was| was != found.unwrap_or(&Value::Null)) {
            return Err("the schema has a value other than `was` there".to_owned());
        }
        if found.is_none() && (self.delete || !self.remove.is_empty()) {
            return Err(missing(table, &self.at));
        }
        // An object that declares no property yet has no table for one.
        if let Some(object) = parent.strip_suffix("/properties")
            && let Some(Value::Object(keywords)) = table.pointer_mut(object)
        {
            keywords.entry("properties").or_insert_with(|| json!({}));
        }
        let Some(Value::Object(owner)) = table.pointer_mut(parent) else {
            return Err(missing(table, parent));
        };
        match &self.now {
            Some(value) => drop(owner.insert(key, value.clone())),
            None if self.delete => drop(owner.shift_remove(&key)),
            None => self.edit_list(owner, key)?,
        }
        Ok(())
    }

    fn edit_list(&self, owner: &mut Map<String, Value>, key: String) -> Result<(), String> {
        // A union of one member is written as that member.
        if key == "anyOf" && !owner.contains_key(&key) {
            let description = owner.shift_remove("description");
            let member = std::mem::take(owner);
            owner.extend(description.map(|text| ("description".to_owned(), text)));
            owner.insert(key.clone(), json!([member]));
        }
        let list = owner.entry(key).or_insert_with(|| json!([]));
        let items = list.as_array_mut().ok_or("it is not a list")?;
        let mut present: HashSet<_> = items.iter().cloned().collect();
        if let Some(item) = self.remove.iter().find(|item| !present.contains(item)) {
            return Err(format!("the list does not contain {item}"));
        }
        self.remove.iter().for_each(|item| _ = present.remove(item));
        items.retain(|item| present.contains(item));
        items.extend(self.add.iter().filter(|item| present.insert((*item).clone())).cloned());
        Ok(())
    }
}

/// Says which part of `pointer` is the first that leads nowhere.
fn missing(table: &Value, pointer: &str) -> String {
    let mut ends = pointer.match_indices('/').map(|(end, _)| end).chain([pointer.len()]);
    let Some(end) = ends.find(|end| table.pointer(&pointer[..*end]).is_none()) else {
        return format!("`{pointer}` is not an object");
    };
    let (parent, key) = pointer[..end].rsplit_once('/').unwrap_or_default();
    let siblings = table.pointer(parent).and_then(Value::as_object).into_iter().flatten();
    let hint = closest(key, siblings.map(|(key, _)| key.as_str()));
    let hint = hint.map(|name| format!("; did you mean `{name}`?")).unwrap_or_default();
    format!("the schema has no `{}`{hint}", &pointer[..end])
}
