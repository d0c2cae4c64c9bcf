//! `--since`: one schema that describes the messages of several revisions.
//!
//! The newest revision gives the names and the descriptions. Each older one only widens it: what
//! it lacks becomes optional, and its own properties, members and definitions are added.

use std::collections::HashSet;

use mcplumb_schema::{Revision, Schema, Source, pointer_to};
use serde_json::{Value, json};

use crate::Error;
use crate::words::has_word;

/// The released revisions from `oldest` on that precede `schema`'s, newest first.
pub(crate) fn older_revisions(schema: &Schema, oldest: Revision) -> Result<Vec<Revision>, Error> {
    if oldest > schema.revision() || schema.methods().is_empty() || schema.is_extension() {
        return Err(Error::BadSince { schema: schema.label().to_owned(), since: oldest });
    }
    let older =
        Revision::RELEASED.iter().copied().filter(|it| (oldest..schema.revision()).contains(it));
    Ok(older.rev().collect())
}

/// `schema`, widened to take the messages of the `older` revisions too.
pub(crate) fn widened(schema: &Schema, older: &[Revision]) -> Result<Schema, Error> {
    let mut merged = schema.to_json();
    for revision in older {
        let old = Source::from(*revision).load()?.to_json();
        let has_envelopes = revision.profile().has_typed_envelopes;
        let mut merge = Merge { merged, old: &old, has_envelopes, seen: HashSet::new() };
        let (kept, gone): (Vec<_>, Vec<_>) =
            definitions(&old).partition(|(name, _)| merge.merged["$defs"].get(name).is_some());
        for (name, definition) in gone {
            merge.merged["$defs"][name] = definition.clone();
        }
        for (name, definition) in kept {
            merge.widen(&pointer_to("/$defs", name), definition);
        }
        merged = merge.merged;
    }
    Ok(Schema::from_document(schema.label(), &merged)?)
}

fn definitions(document: &Value) -> impl Iterator<Item = (&String, &Value)> {
    document["$defs"].as_object().into_iter().flatten()
}

struct Merge<'a> {
    merged: Value,
    old: &'a Value,
    /// Whether the old revision's messages declare `jsonrpc` and `id`. They always had them.
    has_envelopes: bool,
    seen: HashSet<(String, *const Value)>,
}

/// A member of a union, or a schema that is no union.
struct Member<'a> {
    /// The schema as it is written in its place, which may be a reference.
    stated: &'a Value,
    /// Where references lead from there.
    pointer: String,
    schema: &'a Value,
}

impl<'a> Member<'a> {
    fn all(document: &'a Value, pointer: String, stated: &'a Value) -> Vec<Self> {
        let (pointer, schema) = resolve(document, pointer, stated);
        match schema["anyOf"].as_array() {
            Some(members) => (members.iter().enumerate())
                .flat_map(|(index, it)| Self::all(document, format!("{pointer}/anyOf/{index}"), it))
                .collect(),
            None => vec![Self { stated, pointer, schema }],
        }
    }

    fn name(&self) -> Option<&'a str> {
        self.stated["$ref"].as_str()?.rsplit('/').next()
    }

    /// The JSON type, or `None` for a schema that allows anything.
    fn kind(&self) -> Option<&'a str> {
        match self.schema["type"].as_str() {
            Some("integer") => Some("number"),
            None if self.schema["const"].is_number() => Some("number"),
            None if listed(self.schema).is_some() || *self.schema == false => Some("other"),
            kind => kind,
        }
    }

    /// The constant properties that tell one object from another.
    fn tags(&self) -> Vec<(&'a String, &'a Value)> {
        let properties = self.schema["properties"].as_object().into_iter().flatten();
        let tags = properties.filter_map(|(key, it)| Some((key, it.get("const")?)));
        tags.filter(|(key, _)| *key != "jsonrpc").collect()
    }

    fn could_be(&self, other: &Self) -> bool {
        let differs = |(key, tag): &(&String, &Value)| {
            other.schema["properties"][*key].get("const").is_some_and(|it| it != *tag)
        };
        self.kind() == other.kind() && !self.tags().iter().any(differs)
    }
}

fn resolve<'a>(document: &'a Value, pointer: String, schema: &'a Value) -> (String, &'a Value) {
    let target = schema["$ref"].as_str().and_then(|reference| reference.strip_prefix('#'));
    match target.and_then(|target| Some((target, document.pointer(target)?))) {
        Some((target, schema)) => resolve(document, target.to_owned(), schema),
        None => (pointer, schema),
    }
}

fn listed(schema: &Value) -> Option<Vec<Value>> {
    schema.get("const").map(|only| vec![only.clone()]).or(schema["enum"].as_array().cloned())
}

fn required(schema: &Value) -> impl Iterator<Item = &Value> {
    schema["required"].as_array().into_iter().flatten()
}

impl<'a> Merge<'a> {
    fn at(&mut self, pointer: &str) -> &mut Value {
        self.merged.pointer_mut(pointer).expect("widening removes no place that is being widened")
    }

    /// Makes the schema at `site` accept what `old` does.
    fn widen(&mut self, site: &str, old: &'a Value) {
        let Some(stated) = self.merged.pointer(site) else { return };
        let is_same_name = stated["$ref"].is_string() && stated["$ref"] == old["$ref"];
        if is_same_name || !self.seen.insert((site.to_owned(), old)) {
            return;
        }
        let members = Member::all(&self.merged, site.to_owned(), stated);
        let old_members = Member::all(self.old, String::new(), old);
        if members.iter().any(|member| member.kind().is_none()) {
            return;
        }
        if old_members.iter().any(|member| member.kind().is_none()) {
            return self.replace(site, json!({}));
        }
        let (mut pairs, mut added) = (Vec::new(), Vec::new());
        for old in &old_members {
            match Self::counterpart(old, &members, members.len() + old_members.len() == 2) {
                Some(member) => pairs.push((member.pointer.clone(), old.schema)),
                None => added.push(old.stated.clone()),
            }
        }
        let (union, _) = resolve(&self.merged, site.to_owned(), stated);
        pairs.into_iter().for_each(|(pointer, old)| self.widen_member(&pointer, old));
        if let Some(members) = self.at(&union).get_mut("anyOf").and_then(Value::as_array_mut) {
            members.extend(added);
        } else if !added.is_empty() {
            added.insert(0, self.at(site).clone());
            self.replace(site, json!({"anyOf": added}));
        }
    }

    /// The member that is a later version of `old`.
    fn counterpart<'m>(
        old: &Member,
        members: &'m [Member],
        are_alone: bool,
    ) -> Option<&'m Member<'m>> {
        let named = members.iter().find(|it| it.name().is_some() && it.name() == old.name());
        let similar = members.iter().filter(|member| member.could_be(old)).filter(|member| {
            let is_renamed = !old.tags().is_empty() && member.tags() == old.tags();
            are_alone || old.name().is_none() || is_renamed
        });
        let shared = |member: &&Member| {
            required(member.schema).filter(|it| required(old.schema).any(|old| old == *it)).count()
        };
        named.or(similar.rev().max_by_key(shared))
    }

    fn replace(&mut self, site: &str, mut schema: Value) {
        let place = self.at(site);
        for annotation in ["description", "deprecated"] {
            if let Some(value) = place.get(annotation) {
                schema[annotation] = value.clone();
            }
        }
        *place = schema;
    }

    /// Widens a schema by an old one of the same JSON type.
    fn widen_member(&mut self, pointer: &str, old: &'a Value) {
        const MERGED: &str = "description deprecated default type properties required items \
            additionalProperties const enum";
        let schema = self.at(pointer);
        let values = listed(schema).zip(listed(old));
        let Value::Object(keywords) = schema else { return };
        // A constraint holds for all revisions only if all of them have it.
        keywords.retain(|key, value| has_word(MERGED, key) || old[key] == *value);
        keywords.retain(|key, _| key != "const" && key != "enum");
        if let Some((mut values, old_values)) = values {
            values.extend(
                old_values.into_iter().filter(|it| !values.contains(it)).collect::<Vec<_>>(),
            );
            match &values[..] {
                [only] => keywords.insert("const".to_owned(), only.clone()),
                _ => keywords.insert("enum".to_owned(), values.into()),
            };
        }
        if old["type"] == "number" {
            keywords.insert("type".to_owned(), "number".into());
        }
        for key in ["items", "additionalProperties"] {
            match old.get(key) {
                Some(old) => self.widen(&format!("{pointer}/{key}"), old),
                None => drop(self.at(pointer).as_object_mut().map(|it| it.shift_remove(key))),
            }
        }
        if old["type"] == "object" {
            self.widen_properties(pointer, old);
        }
    }

    fn widen_properties(&mut self, pointer: &str, old: &'a Value) {
        let lacks_envelope = !self.has_envelopes && old["properties"].get("method").is_some();
        let object = self.at(pointer);
        let stays = |key: &&Value| {
            required(old).any(|it| it == *key)
                || lacks_envelope && (*key == "jsonrpc" || *key == "id")
        };
        object["required"] = required(object).filter(stays).cloned().collect();
        // A JSON Schema may have any keyword in any form, which a typed field would narrow.
        let is_json_schema = object["properties"].get("$schema").is_some();
        for (key, old) in old["properties"].as_object().into_iter().flatten() {
            let object = self.at(pointer);
            if object["properties"].get(key).is_some() {
                self.widen(&pointer_to(&format!("{pointer}/properties"), key), old);
            } else if !is_json_schema {
                object["properties"][key] = old.clone();
            }
        }
    }
}
