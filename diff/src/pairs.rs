//! Matches each old type with the new type in its place, whatever either is called.

use std::collections::{BTreeMap, HashMap, HashSet};

use crate::search::{Search, Step};
use crate::types::{Age, Form, NEW, OLD, Object, Ty, Types};
use crate::{Description, Kind, Place};

pub(crate) type PairId = usize;

/// An old type and its successor.
pub(crate) struct Pair<'s> {
    pub types: [Ty; 2],
    /// What differs right here.
    pub edits: Vec<Edit<'s>>,
    /// The pairs inside, and the step to each in either schema.
    pub inside: Vec<(PairId, [Step<'s>; 2])>,
}

/// One difference in one place.
pub(crate) struct Edit<'s> {
    pub kind: Kind,
    pub place: Place,
    /// Edits of one kind, with the same topic and summary, have one cause.
    pub topic: String,
    pub summary: String,
    /// Tells this edit from others of its kind in its place.
    pub detail: String,
    /// The ways in which a sender of each age might show the edit.
    pub shown_by: Vec<(Age, Vec<Step<'s>>)>,
}

pub(crate) struct Pairs<'s> {
    pub search: Search<'s>,
    pub all: Vec<Pair<'s>>,
    /// The descriptions that differ, by their pointers in the new schema.
    pub reworded: BTreeMap<&'s str, Description>,
    known: HashMap<[Ty; 2], PairId>,
    unexplored: Vec<PairId>,
}

impl<'s> Pairs<'s> {
    pub fn new(types: Types<'s>) -> Self {
        let (all, reworded, known, unexplored) = Default::default();
        Self { search: Search::new(types), all, reworded, known, unexplored }
    }

    pub fn types(&self) -> &Types<'s> {
        &self.search.types
    }

    /// Pairs two types and everything inside them.
    pub fn root(&mut self, types: [Ty; 2]) -> PairId {
        let root = self.pair(types);
        while let Some(id) = self.unexplored.pop() {
            self.explore(id);
        }
        root
    }

    /// A pair whose whole difference is one edit.
    pub fn lone(&mut self, types: [Ty; 2], edit: Edit<'s>) -> PairId {
        self.all.push(Pair { types, edits: vec![edit], inside: Vec::new() });
        self.all.len() - 1
    }

    fn pair(&mut self, types: [Ty; 2]) -> PairId {
        *self.known.entry(types).or_insert_with(|| {
            self.unexplored.push(self.all.len());
            self.all.push(Pair { types, edits: Vec::new(), inside: Vec::new() });
            self.all.len() - 1
        })
    }

    pub fn link(&mut self, parent: PairId, types: [Ty; 2], steps: [Step<'s>; 2]) {
        let child = self.pair(types);
        self.all[parent].inside.push((child, steps));
    }

    /// The pairs that have an edit in them, at any depth.
    pub fn changed(&self) -> Vec<bool> {
        let mut parents = vec![Vec::new(); self.all.len()];
        for (id, pair) in self.all.iter().enumerate() {
            pair.inside.iter().for_each(|(child, _)| parents[*child].push(id));
        }
        let mut changed = vec![false; self.all.len()];
        let mut open: Vec<_> =
            (0..changed.len()).filter(|id| !self.all[*id].edits.is_empty()).collect();
        while let Some(id) = open.pop() {
            if !std::mem::replace(&mut changed[id], true) {
                open.append(&mut parents[id]);
            }
        }
        changed
    }

    fn explore(&mut self, id: PairId) {
        let types = self.all[id].types;
        self.compare_annotations(id);
        match types.map(|ty| self.types()[ty].form.clone()) {
            [Form::Ref(old), Form::Ref(new)] if self.is_one_definition([old, new]) => {
                self.link(id, [old, new], [old, new].map(Step::Member));
            }
            [Form::Object(old), Form::Object(new)] => self.compare_objects(id, [&old, &new]),
            [Form::Array(old), Form::Array(new)] => self.compare_arrays(id, [old, new]),
            _ => self.compare_members(id),
        }
    }

    /// Whether the two are one definition, under the same name or renamed.
    fn is_one_definition(&self, definitions: [Ty; 2]) -> bool {
        let [old, new] = definitions.map(|ty| self.types()[ty].name.unwrap_or_default());
        old == new
            || (self.types().find(NEW, old).is_none() && self.types().find(OLD, new).is_none())
    }

    /// Takes the objects and arrays that succeed each other out of both lists, likest first.
    pub fn match_members(&mut self, members: &mut [Vec<Ty>; 2]) -> Vec<[Ty; 2]> {
        let count = |age: Age, like: Ty| {
            let kind = |ty: Ty| std::mem::discriminant(&self.types()[ty].form);
            members[age].iter().filter(|ty| kind(**ty) == kind(like)).count()
        };
        let mut candidates = Vec::new();
        for &old in &members[OLD] {
            let only = count(OLD, old) == 1 && count(NEW, old) == 1;
            for &new in &members[NEW] {
                candidates.extend(self.likeness(old, new, only).map(|score| (score, [old, new])));
            }
        }
        let contested = candidates.len() > 1;
        let mut ranked = Vec::new();
        for ((named_alike, shared), [old, new]) in candidates {
            let by_meaning = contested && !named_alike;
            let equal = by_meaning && self.search.covers(old, new) && self.search.covers(new, old);
            ranked.push((std::cmp::Reverse((named_alike, equal, shared)), [old, new]));
        }
        ranked.sort_by_key(|(rank, _)| *rank);
        let mut taken = HashSet::new();
        let mut matched = Vec::new();
        for (_, pair) in ranked {
            if !pair.iter().any(|ty| taken.contains(ty)) {
                taken.extend(pair);
                matched.push(pair);
            }
        }
        members.iter_mut().for_each(|list| list.retain(|ty| !taken.contains(ty)));
        matched
    }

    /// Whether both have one name, and how many properties they share; `None` if unrelated.
    fn likeness(&self, old: Ty, new: Ty, only: bool) -> Option<(bool, isize)> {
        let types = self.types();
        let named_alike = types[old].name.is_some() && types[old].name == types[new].name;
        match (&types[old].form, &types[new].form) {
            (Form::Array(_), Form::Array(_)) => Some((named_alike, 0)),
            (Form::Object(old), Form::Object(new)) => {
                let shared = old.fields.iter().filter(|it| new.field(it.name).is_some()).count();
                let apart = old.fields.len() + new.fields.len() - 2 * shared;
                let related = || (shared > 0 || apart == 0) && !self.told_apart(old, new);
                (named_alike || only || related())
                    .then_some((named_alike, 2 * shared as isize - apart as isize))
            }
            _ => None,
        }
    }

    fn told_apart(&self, old: &Object, new: &Object) -> bool {
        self.types().tags_differ(old, new) && self.types().tags_differ(new, old)
    }
}
