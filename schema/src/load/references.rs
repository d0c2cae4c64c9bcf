//! Follows `$ref` to any place in the document.

use foldhash::HashMap;
use iri_string::types::{IriAbsoluteStr, IriReferenceStr};
use percent_encoding::percent_decode_str;
use serde_json::Value;

use super::keywords::{Keywords, hint};
use super::{Loader, MAX_DEPTH, TABLES};
use crate::error::DocumentError;
use crate::{Node, Shape, pointer_to};

/// The base URI of a document that states none.
const DEFAULT_BASE: &str = "mcplumb:///";
/// A part with more nodes than this becomes a definition, so that it is not copied.
const MAX_INLINED: usize = 500;

pub(super) enum Target<'a> {
    Found(String, &'a Value),
    Missing,
    OtherDocument,
}

impl<'a> Loader<'a> {
    /// What `$ref` demands, if there is one. A reference to a definition keeps its name. Any
    /// other part of the document is inlined, unless it is large or recursive.
    pub(super) fn reference(&mut self, keywords: Keywords<'a, '_>) -> Result<Node, DocumentError> {
        let Some(reference) = keywords.read("$ref", "a string", Value::as_str)? else {
            return Ok(Node::default());
        };
        let (pointer, stated) = match self.locate(reference, keywords.at) {
            Target::Found(pointer, stated) => (pointer, stated),
            Target::OtherDocument => {
                let condition = self.unsupported(keywords, "$ref", Shape::Never);
                return Ok(Shape::Any.refined(Vec::from_iter(condition), keywords.at).at(""));
            }
            Target::Missing => {
                let names = self.entries.iter().map(|entry| entry.name.as_str());
                let hint = hint(&last_key(reference), names);
                let cause = format!("{reference:?} refers to nothing in this file{hint}");
                return Err(keywords.error("$ref", cause));
            }
        };
        let is_in_table = pointer.rsplit('/').nth(1).is_some_and(|key| TABLES.contains(&key));
        if !is_in_table && !self.by_pointer.contains_key(&pointer) {
            if !self.parts.contains_key(&pointer) && self.depth < MAX_DEPTH / 2 {
                self.parts.insert(pointer.clone(), None);
                let part = self.distant_node(stated, pointer.clone())?;
                self.parts.insert(pointer.clone(), Some(part));
            }
            let size = self.parts.get(&pointer).and_then(|part| Some(part.as_ref()?.shape.size()));
            // Loading the part has made it a definition if it refers to itself.
            if !self.by_pointer.contains_key(&pointer)
                && size.is_some_and(|size| size <= MAX_INLINED && self.may_copy(size))
            {
                return Ok(self.parts[&pointer].clone().unwrap_or_default());
            }
        }
        let known = self.by_pointer.get(&pointer).copied();
        let id = known.unwrap_or_else(|| self.define(&last_key(&pointer), &pointer, stated));
        Ok(Shape::Ref(id).at(""))
    }

    /// Where a reference that stands at the pointer `at` leads.
    pub(super) fn locate(&self, reference: &str, at: &str) -> Target<'a> {
        let (uri, fragment) = reference.split_once('#').unwrap_or((reference, ""));
        let fragment = percent_decode_str(fragment).decode_utf8_lossy();
        let find = |pointer: String| {
            let (_, found) = self.ancestors(&pointer).find(|(it, _)| it.len() == pointer.len())?;
            Some((found, pointer))
        };
        let has_ids = *self.has_ids.get_or_init(|| has_id(self.document));
        let base = self.ancestors(if has_ids { at } else { "" }).filter_map(|(_, it)| own_id(it));
        let base = base.fold(DEFAULT_BASE.to_owned(), |base, id| resolve(&base, id));
        let uri = if uri.is_empty() { base } else { resolve(&base, uri) };
        let resource = match uri.as_str() {
            DEFAULT_BASE => "",
            uri => match self.identifiers().get(uri) {
                Some(pointer) => pointer,
                None => return Target::OtherDocument,
            },
        };
        let found = if fragment.is_empty() || fragment.starts_with('/') {
            find(format!("{resource}{fragment}"))
                // Both names of the table are taken, so that one proposal fits either dialect.
                .or_else(|| {
                    let (_, name) =
                        fragment.get(1..)?.split_once('/').filter(|it| TABLES.contains(&it.0))?;
                    TABLES.iter().find_map(|table| find(format!("{resource}/{table}/{name}")))
                })
                // A schema that was pasted into another, `$schema` and all, refers to its own root.
                .or_else(|| {
                    let pasted = self.ancestors(at).filter(|(_, it)| it["$schema"].is_string());
                    pasted.filter_map(|(root, _)| find(format!("{root}{fragment}"))).last()
                })
        } else {
            self.identifiers().get(&format!("{uri}#{fragment}")).cloned().and_then(find)
        };
        found.map_or(Target::Missing, |(stated, pointer)| Target::Found(pointer, stated))
    }

    /// The document and each part of it on the way to `pointer`, with their pointers.
    pub(super) fn ancestors<'p>(
        &self,
        pointer: &'p str,
    ) -> impl Iterator<Item = (&'p str, &'a Value)> + use<'a, 'p> {
        std::iter::successors(Some(("", self.document)), move |&(done, value)| {
            let rest = &pointer[done.len()..];
            let length = rest.get(1..)?.find('/').map_or(rest.len(), |end| end + 1);
            Some((&pointer[..done.len() + length], child(value, &rest[..length])?))
        })
    }

    fn identifiers(&self) -> &HashMap<String, String> {
        self.identifiers.get_or_init(|| {
            let mut found = HashMap::default();
            collect_identifiers(self.document, "", DEFAULT_BASE, &mut found);
            found
        })
    }
}

/// Follows a pointer of one step. `Value::pointer` would copy the key twice.
fn child<'a>(value: &'a Value, step: &str) -> Option<&'a Value> {
    match (value, step.strip_prefix('/')?) {
        (Value::Object(members), key) if !key.contains('~') => members.get(key),
        _ => value.pointer(step),
    }
}

fn collect_identifiers(value: &Value, at: &str, base: &str, found: &mut HashMap<String, String>) {
    let own = own_id(value).map(|id| resolve(base, id));
    let base = own.as_deref().unwrap_or(base);
    let legacy_anchor = value["$id"].as_str().and_then(|id| id.strip_prefix('#'));
    let anchors = [value["$anchor"].as_str(), value["$dynamicAnchor"].as_str(), legacy_anchor];
    for uri in anchors.into_iter().flatten().map(|name| format!("{base}#{name}")).chain(own.clone())
    {
        found.entry(uri).or_insert_with(|| at.to_owned());
    }
    for (key, member) in value.as_object().into_iter().flatten() {
        collect_identifiers(member, &pointer_to(at, key), base, found);
    }
    for (index, item) in value.as_array().into_iter().flatten().enumerate() {
        collect_identifiers(item, &format!("{at}/{index}"), base, found);
    }
}

fn has_id(value: &Value) -> bool {
    match value {
        Value::Object(members) => members.iter().any(|(key, it)| key == "$id" || has_id(it)),
        Value::Array(items) => items.iter().any(has_id),
        _ => false,
    }
}

/// The `$id` that makes `value` a resource of its own, without a fragment.
fn own_id(value: &Value) -> Option<&str> {
    value.get("$id")?.as_str()?.split('#').next().filter(|id| !id.is_empty())
}

/// A URI that cannot be resolved stands for itself.
fn resolve(base: &str, reference: &str) -> String {
    match (IriAbsoluteStr::new(base), IriReferenceStr::new(reference)) {
        (Ok(base), Ok(reference)) => reference.resolve_against(base).to_string(),
        _ => reference.to_owned(),
    }
}

/// The last key of a pointer that can serve as a name.
fn last_key(pointer: &str) -> String {
    let is_name = |key: &&str| !key.bytes().all(|it| it.is_ascii_digit());
    let name = pointer.rsplit('/').find(is_name).unwrap_or("Root");
    jsonptr::Token::from_encoded(name).map_or_else(|_| name.into(), |it| it.decoded().into_owned())
}
