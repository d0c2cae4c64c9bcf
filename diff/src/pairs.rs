//! Matches each old type with the new type in its place, whatever either is called.

use std::collections::BTreeMap;

use foldhash::HashMap;

use crate::search::{Search, Step};
use crate::types::{Age, Ty, Types};
use crate::{Description, Kind, Place};

pub(crate) type PairId = usize;

/// A pair, and the index of one of its edits.
pub(crate) type EditId = (PairId, usize);

/// An old type and its successor.
pub(crate) struct Pair<'s> {
    pub types: [Ty; 2],
    /// The pair in which this one was first found.
    pub outer: Option<PairId>,
    /// What differs right here.
    pub edits: Vec<Edit<'s>>,
    /// The pairs inside, and the step to each in either schema.
    pub inside: Vec<(PairId, [Step<'s>; 2])>,
    /// Whether it has an edit in it, at any depth. [`Pairs::finish`] sets this.
    pub is_changed: bool,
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
    /// The name that what it removes has probably been given.
    pub renamed_to: Option<String>,
    /// Whether it removes a part of the protocol that had not been deprecated.
    pub is_unannounced: bool,
    /// The ways in which a sender of each age might show the edit.
    pub shown_by: Vec<(Age, Vec<Step<'s>>)>,
    /// Whether it only follows from other edits, and so is not listed unless it breaks someone.
    pub is_indirect: bool,
    /// Whether it removes a property that nothing in the new schema stands in for.
    pub is_loss: bool,
}

/// What the two schemas describe, which decides who sends and what receivers put up with.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Subject {
    Protocol,
    /// What old callers send to a new server.
    Input,
    /// What a new server returns to old callers.
    Output,
}

pub(crate) struct Pairs<'s> {
    pub search: Search<'s>,
    pub subject: Subject,
    pub all: Vec<Pair<'s>>,
    /// The descriptions that differ, by their pointers in the new schema.
    pub reworded: BTreeMap<&'s str, Description>,
    known: HashMap<[Ty; 2], PairId>,
    /// The pairs before this one have had their types compared.
    explored: usize,
}

impl<'s> Pairs<'s> {
    pub fn new(search: Search<'s>, subject: Subject) -> Self {
        let (all, reworded, known) = Default::default();
        Self { search, subject, all, reworded, known, explored: 0 }
    }

    pub fn types(&self) -> &Types<'s> {
        &self.search.types
    }

    pub fn edit_at(&self, (id, index): EditId) -> &Edit<'s> {
        &self.all[id].edits[index]
    }

    /// Pairs two types and everything inside them. `explore` finds what differs in one pair.
    pub fn pair_all(&mut self, types: [Ty; 2], explore: fn(&mut Self, PairId)) -> PairId {
        let root = self.pair(types, None);
        while self.explored < self.all.len() {
            self.explored += 1;
            if self.all[self.explored - 1].edits.is_empty() {
                explore(self, self.explored - 1);
            }
        }
        root
    }

    /// A pair whose whole difference is one edit.
    pub fn lone(&mut self, types: [Ty; 2], edit: Edit<'s>) -> PairId {
        let (edits, inside) = (vec![edit], Vec::new());
        self.all.push(Pair { types, outer: None, edits, inside, is_changed: true });
        self.all.len() - 1
    }

    fn pair(&mut self, types: [Ty; 2], outer: Option<PairId>) -> PairId {
        *self.known.entry(types).or_insert_with(|| {
            let (edits, inside) = Default::default();
            self.all.push(Pair { types, outer, edits, inside, is_changed: false });
            self.all.len() - 1
        })
    }

    pub fn link(&mut self, outer: PairId, types: [Ty; 2], steps: [Step<'s>; 2]) {
        let child = self.pair(types, Some(outer));
        self.all[outer].inside.push((child, steps));
    }

    /// Marks the pairs that have an edit in them, and tells the search that the others are equal.
    pub fn finish(&mut self) {
        let mut outer = vec![Vec::new(); self.all.len()];
        for (id, pair) in self.all.iter().enumerate() {
            pair.inside.iter().for_each(|(child, _)| outer[*child].push(id));
        }
        let mut open: Vec<_> =
            (0..outer.len()).filter(|id| !self.all[*id].edits.is_empty()).collect();
        while let Some(id) = open.pop() {
            self.all[id].is_changed = true;
            open.append(&mut outer[id]);
        }
        for pair in self.all.iter().filter(|pair| !pair.is_changed) {
            self.search.types.equate(pair.types);
        }
        self.search.forget();
    }
}

impl<'s> Edit<'s> {
    pub fn new(kind: Kind, place: Place, topic: &str, summary: impl Into<String>) -> Self {
        Self {
            kind,
            place,
            topic: topic.to_owned(),
            summary: summary.into(),
            detail: String::new(),
            renamed_to: None,
            is_unannounced: false,
            shown_by: Vec::new(),
            is_indirect: false,
            is_loss: false,
        }
    }

    /// A method that only the schema of `age` has.
    pub fn method(age: Age, name: &str, pointer: &str) -> Self {
        let (kind, summary) =
            [(Kind::MethodRemoved, "method removed"), (Kind::MethodAdded, "new method")][age];
        Self::new(kind, Place { name: name.to_owned(), pointer: pointer.to_owned() }, name, summary)
    }

    pub fn shown_by(mut self, sender: Age, steps: impl Into<Vec<Step<'s>>>) -> Self {
        self.shown_by.push((sender, steps.into()));
        self
    }

    /// Shown by a value of either schema's part that is outside the other schema's limit.
    pub fn between(self, parts: [Ty; 2], limits: [Ty; 2]) -> Self {
        (0..2).fold(self, |edit, age| {
            edit.shown_by(age, [Step::Member(parts[age]), Step::Outside(limits[1 - age])])
        })
    }

    pub fn detail(self, detail: impl Into<String>) -> Self {
        Self { detail: detail.into(), ..self }
    }
}
