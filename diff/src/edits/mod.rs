//! Names what differs between an old type and its successor.
//!
//! Every difference in the values that two types allow gives an edit, in their pair or in one
//! inside it. The search relies on that: it takes a pair without edits to be equal.

mod conditions;
mod limits;
mod matching;
mod objects;
mod unions;

use std::fmt::Display;

use crate::pairs::{Edit, Pair, PairId, Pairs, Subject};
use crate::search::Step;
use crate::types::{Form, NEW, OLD, Ty};
use crate::wording::{abridged, short_name};
use crate::{Description, Kind};

impl<'s> Pairs<'s> {
    /// Pairs two types and everything inside them.
    pub fn root(&mut self, types: [Ty; 2]) -> PairId {
        self.pair_all(types, Self::explore)
    }

    fn explore(&mut self, id: PairId) {
        self.compare_annotations(id);
        self.compare(id, self.all[id].types);
    }

    /// Compares the pair's types, or what is left of them without their conditions.
    fn compare(&mut self, id: PairId, types: [Ty; 2]) {
        match types.map(|ty| self.types()[ty].form.clone()) {
            [Form::Ref(old), Form::Ref(new)] if self.is_one_definition([old, new]) => {
                self.link(id, [old, new], [old, new].map(Step::Member));
            }
            [Form::Object(old), Form::Object(new)] => self.compare_objects(id, types, [&old, &new]),
            [Form::Array(old), Form::Array(new)] => self.compare_arrays(id, types, [&old, &new]),
            _ if self.has_conditions(types) => {
                let bases = self.compare_conditions(id, types);
                self.compare(id, bases);
            }
            _ => self.compare_members(id, types),
        }
    }

    /// Whether the two are one definition, under the same name or renamed.
    fn is_one_definition(&self, definitions: [Ty; 2]) -> bool {
        let [old, new] = definitions.map(|ty| self.types()[ty].name.unwrap_or_default());
        old == new
            || (self.types().find(NEW, old).is_none() && self.types().find(OLD, new).is_none())
    }

    /// An edit to the pair's own type.
    fn edit(&self, id: PairId, kind: Kind, summary: impl Into<String>) -> Edit<'s> {
        let (types, [old, new]) = (self.types(), self.all[id].types);
        let place = types.place(new);
        let name = [new, old].into_iter().find_map(|ty| types[types.resolve(ty)].name);
        let topic = name.or(place.name.rsplit('.').next()).unwrap_or_default().to_owned();
        Edit::new(kind, place, &topic, summary)
    }

    /// An edit that sets, moves or drops one keyword's value.
    fn setting<T: Display>(
        &self,
        id: PairId,
        kind: Kind,
        of: &str,
        to: [Option<T>; 2],
    ) -> Edit<'s> {
        let [old, new] = to.map(|value| value.map(|it| it.to_string()));
        let summary = match [&old, &new].map(|value| value.as_deref().map(abridged)) {
            [Some(old), Some(new)] => format!("{of} is now `{new}`, was `{old}`"),
            [Some(old), None] => format!("{of} is no longer set, was `{old}`"),
            [None, new] => format!("{of} is now `{}`, was not set", new.unwrap_or_default()),
        };
        self.edit(id, kind, summary).detail(new.map_or("none".to_owned(), |it| short_name(&it)))
    }

    fn record(&mut self, id: PairId, edit: Edit<'s>) {
        self.all[id].edits.push(edit);
    }

    /// Whether removing the old type `ty` would skip the deprecation that the protocol asks for.
    pub fn is_unannounced(&self, ty: Ty) -> bool {
        let types = self.types();
        self.subject == Subject::Protocol
            && !types[ty].node.is_some_and(|node| types.schemas[OLD].is_deprecated(node))
    }

    fn compare_annotations(&mut self, id: PairId) {
        let (types, Pair { types: pair, outer, .. }) = (&self.search.types, &self.all[id]);
        // A type that has been wrapped in a union was compared with that union already.
        if outer.is_some_and(|outer| (0..2).any(|age| self.all[outer].types[age] == pair[age])) {
            return;
        }
        let [Some(old), Some(new)] = pair.map(|ty| types[ty].node) else { return };
        // Extracting, inlining or wrapping a type may take its annotations along.
        let nodes = pair.map(|ty| {
            let member = match &types[ty].form {
                Form::Union(members) => members.first().copied(),
                _ => None,
            };
            let holders = [ty].into_iter().chain(member).flat_map(|ty| [ty, types.resolve(ty)]);
            holders.filter_map(|ty| types[ty].node)
        });
        let described = nodes.clone().map(|mut it| it.find_map(|node| node.description.as_ref()));
        if old.description != new.description && described[OLD] != described[NEW] {
            self.reworded.entry(&new.pointer).or_insert_with(|| {
                let [old, new] = described.map(|text| text.cloned().unwrap_or_default());
                Description { place: types.place(self.all[id].types[NEW]), old, new }
            });
        }
        let defaults = nodes.map(|mut it| it.find_map(|node| node.default.as_ref()));
        if new.deprecated && !types.schemas[OLD].is_deprecated(old) {
            self.record(id, self.edit(id, Kind::Deprecated, "now deprecated"));
        }
        let differ = |both: [Option<_>; 2]| {
            let [old, new] = both.map(|value| value.map(mcplumb_schema::canonical));
            old != new
        };
        if differ([old.default.as_ref(), new.default.as_ref()]) && differ(defaults) {
            self.record(id, self.setting(id, Kind::DefaultChanged, "default", defaults));
        }
    }
}
