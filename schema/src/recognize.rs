//! Recognizes the standard definitions that a user's schema has renamed.
//!
//! A renamed definition is one with a new name that has the method or the place of a missing one in
//! a built-in revision, or else most of its properties.

use std::collections::BTreeSet;

use foldhash::HashSet;
use serde_json::Value;

use crate::document::definitions;
use crate::renames::Renames;
use crate::{
    DefId, Definition, Error, Method, Node, Revision, Schema, Shape, embedded, method, prebuilt,
};

/// Compares a document with the built-in revision that explains most of its names.
pub(crate) fn renames(
    label: &str,
    document: &Value,
    built_in: impl Fn(Revision) -> Result<Schema, Error>,
) -> Result<Renames, Error> {
    let is_protocol = definitions(document).any(|(_, it)| {
        let name = &it["properties"]["method"];
        name["const"] == method::CALL_TOOL || name["enum"][0] == method::CALL_TOOL
    });
    if !is_protocol {
        return Ok(Renames::default());
    }
    let names: HashSet<_> = definitions(document).map(|(name, _)| name.as_str()).collect();
    let apparent = Revision::of(|name| names.contains(name));
    if prebuilt::definition_names(apparent).all(|name| names.contains(name)) {
        return Ok(Renames::default());
    }
    // A document that does not load is reported later, once its proposals have had their turn.
    let Ok(schema) = Schema::from_document(label, document) else { return Ok(Renames::default()) };
    let mut candidates = Vec::new();
    for revision in embedded::revisions() {
        let standard = built_in(*revision)?;
        let renames = Matcher::run(&standard, &schema);
        let kept = standard.definitions().iter().filter(|it| names.contains(&*it.name)).count();
        let unexplained = standard.definitions().len() + names.len() - 2 * (kept + renames.0.len());
        candidates.push(((unexplained, renames.0.len()), renames));
    }
    Ok(candidates.into_iter().min_by_key(|(rank, _)| *rank).unwrap_or_default().1)
}

struct Matcher<'s> {
    standard: &'s Schema,
    schema: &'s Schema,
    /// The definitions that only the standard has, and that have no partner yet.
    missing: BTreeSet<DefId>,
    /// The same for the user's schema.
    new: BTreeSet<DefId>,
    renames: Renames,
}

impl<'s> Matcher<'s> {
    fn run(standard: &'s Schema, schema: &'s Schema) -> Renames {
        let only_in = |own: &Schema, other: &Schema| {
            let lone = own.definitions().iter().filter(|it| other.find(&it.name).is_none());
            lone.map(|it| it.id).collect()
        };
        let (missing, new) = (only_in(standard, schema), only_in(schema, standard));
        let mut matcher = Self { standard, schema, missing, new, renames: Renames::default() };
        for old in standard.definitions() {
            if let Some(same) = schema.find(&old.name) {
                matcher.match_places(&old.node, &same.node);
            }
        }
        matcher.match_methods();
        matcher.match_properties();
        matcher.renames
    }

    fn pair(&mut self, old: DefId, new: DefId) {
        if self.new.contains(&new) && self.missing.remove(&old) {
            self.new.remove(&new);
            let (old, new) = (self.standard.definition(old), self.schema.definition(new));
            self.renames.0.insert(old.name.clone(), new.name.clone());
            self.match_places(&old.node, &new.node);
        }
    }

    fn match_methods(&mut self) {
        let (standard, schema) = (self.standard, self.schema);
        for (name, message) in schema.messages() {
            for (_, old) in standard.messages().filter(|(each, _)| *each == name) {
                self.pair(old.id, message.id);
            }
            // Among several stated results, only the name tells the final one.
            let is_certain = |it: &&Method| !it.is_result_assumed && it.interim_results.is_empty();
            let named = schema.named_after(message, "Result").map(|it| it.id);
            if let Some(new) = named.or_else(|| schema.method(name).filter(is_certain)?.result) {
                let old = standard.method(name).and_then(|it| it.result);
                old.into_iter().for_each(|old| self.pair(old, new));
                // The result of a new method replaces no other, however alike they are.
                self.new.remove(&new);
            }
        }
    }

    /// Pairs the definitions that two nodes refer to at the same path.
    fn match_places(&mut self, old: &'s Node, new: &'s Node) {
        match (&old.shape, &new.shape) {
            (Shape::Ref(old), Shape::Ref(new)) => self.pair(*old, *new),
            (Shape::Array(old), Shape::Array(new)) => self.match_places(&old.items, &new.items),
            (Shape::Object(old), Shape::Object(new)) => {
                for property in &old.properties {
                    if let Some(same) = new.property(&property.name) {
                        self.match_places(&property.node, &same.node);
                    }
                }
                self.match_places(&old.additional, &new.additional);
            }
            _ => {}
        }
    }

    /// Pairs the rest by their properties, the most alike first.
    fn match_properties(&mut self) {
        let outlines = |schema: &'s Schema, ids: &BTreeSet<DefId>| -> Vec<_> {
            ids.iter().map(|id| (*id, Outline::of(schema, schema.definition(*id)))).collect()
        };
        let (missing, new) =
            (outlines(self.standard, &self.missing), outlines(self.schema, &self.new));
        let mut pairs = Vec::new();
        for (old, standard) in &missing {
            pairs.extend(
                new.iter().filter_map(|(new, it)| Some((standard.likeness(it)?, *old, *new))),
            );
        }
        pairs.sort_by(|a, b| b.0.total_cmp(&a.0));
        pairs.into_iter().for_each(|(_, old, new)| self.pair(old, new));
    }
}

/// A property's name, with its value if that is constant.
type Trait<'s> = (&'s str, Option<&'s str>);

/// The properties of an object, or of all the members of a union.
struct Outline<'s> {
    traits: BTreeSet<Trait<'s>>,
    /// Those that an object requires.
    required: BTreeSet<Trait<'s>>,
    is_union: bool,
}

impl<'s> Outline<'s> {
    fn of(schema: &'s Schema, definition: &'s Definition) -> Self {
        let members = schema.members(&definition.node);
        let is_union = members.len() > 1;
        let mut outline = Self { traits: BTreeSet::new(), required: BTreeSet::new(), is_union };
        let objects = members.into_iter().filter_map(|member| schema.object(member));
        for property in objects.flat_map(|object| &object.properties) {
            // The errata change this constant, and the document may not have them yet.
            let constant =
                schema.constant(&property.node).filter(|_| property.name != "resultType");
            let entry = (property.name.as_str(), constant.and_then(Value::as_str));
            outline.traits.insert(entry);
            outline.required.extend((property.required && !is_union).then_some(entry));
        }
        outline
    }

    /// The share of the traits that both have, if `other` may be a later version of this.
    fn likeness(&self, other: &Self) -> Option<f64> {
        let shared = self.traits.intersection(&other.traits).count();
        let all = self.traits.len() + other.traits.len() - shared;
        let is_alike = self.is_union == other.is_union && self.required.is_subset(&other.traits);
        (is_alike && shared * 2 > all).then(|| shared as f64 / all as f64)
    }
}
