//! Decides, for one message and one age of sender, which edits break the receiver.

use std::collections::VecDeque;

use foldhash::{HashMap, HashSet};
use serde_json::Value;

use crate::Kind;
use crate::pairs::{Edit, EditId, PairId, Pairs};
use crate::search::{Found, GaveUp, Step};
use crate::types::{Age, NEW, Ty};

/// A union may hide an edit on one path to it and not on another, so several are tried.
const MAX_PATHS: usize = 32;

/// An edit with a value that shows it, or with the reason why that is not known.
pub(crate) type Blamed = (EditId, Result<Value, GaveUp>);

/// The changed pairs inside one message, nearest first.
pub(crate) struct Scope {
    root: PairId,
    pairs: Vec<PairId>,
    /// The last link on the shortest path to each pair: its outer pair, and the index in that.
    links: HashMap<PairId, (PairId, usize)>,
    /// Whether some changed pairs were left to scopes of their own.
    is_partial: bool,
}

impl Scope {
    pub fn new(pairs: &Pairs, root: PairId, is_left_out: impl Fn(PairId) -> bool) -> Self {
        let mut scope =
            Self { root, pairs: Vec::new(), links: HashMap::default(), is_partial: false };
        scope.pairs.extend(pairs.all[root].is_changed.then_some(root));
        let mut next = 0;
        while let Some(&id) = scope.pairs.get(next) {
            for (index, &(child, _)) in pairs.all[id].inside.iter().enumerate() {
                if !pairs.all[child].is_changed || child == root || scope.links.contains_key(&child)
                {
                    continue;
                }
                if is_left_out(child) {
                    scope.is_partial = true;
                } else {
                    scope.links.insert(child, (id, index));
                    scope.pairs.push(child);
                }
            }
            next += 1;
        }
        scope
    }

    pub fn edits(&self, pairs: &Pairs) -> Vec<EditId> {
        let of = |&id: &PairId| (0..pairs.all[id].edits.len()).map(move |index| (id, index));
        self.pairs.iter().flat_map(of).collect()
    }
}

pub(crate) struct Blame<'a, 's> {
    pub pairs: &'a mut Pairs<'s>,
    pub scope: &'a Scope,
    pub sender: Age,
    /// All that the receiver takes in this message's place.
    pub accepted: Ty,
}

impl<'s> Blame<'_, 's> {
    /// The edits that are not proven harmless. The whole message decides whether there is a
    /// break; the edits only explain it.
    pub fn run(&mut self) -> Vec<Blamed> {
        if self.scope.pairs.is_empty() {
            return Vec::new();
        }
        let (mut blamed, mut hidden) = (Vec::new(), Vec::new());
        for edit in self.scope.edits(self.pairs) {
            let ways = self.ways_to_show(edit);
            if ways.is_empty() {
                continue;
            }
            match self.show(&self.shortest_path(edit.0), &ways).transpose() {
                Some(found) => blamed.push((edit, found)),
                None => hidden.push((edit, ways)),
            }
        }
        let is_shown = |blamed: &[Blamed]| blamed.iter().any(|(_, found)| found.is_ok());
        if is_shown(&blamed) {
            return self.on_other_paths(blamed, hidden);
        }
        let Some(whole) = self.search(&[]).transpose() else { return Vec::new() };
        blamed = self.on_other_paths(blamed, hidden);
        let is_explained = is_shown(&blamed) || (whole.is_err() && !blamed.is_empty());
        if !is_explained && !self.scope.is_partial {
            let types = self.pairs.all[self.scope.root].types;
            let place = self.pairs.types().place(types[NEW]);
            let summary = "changed in a way that no single edit accounts for";
            let edit = Edit::new(Kind::MessageChanged, place.clone(), &place.name, summary);
            blamed.push(((self.pairs.lone(types, edit), 0), whole));
        }
        blamed
    }

    fn search(&mut self, focus: &[Step<'s>]) -> Found {
        let sent = self.pairs.all[self.scope.root].types[self.sender];
        self.pairs.search.witness(sent, self.accepted, focus)
    }

    /// The ways that may show an edit, as far as its own pair can tell.
    fn ways_to_show(&mut self, edit: EditId) -> Vec<Vec<Step<'s>>> {
        let (sender, types) = (self.sender, self.pairs.all[edit.0].types);
        let own = self.pairs.edit_at(edit).shown_by.iter().filter(|(age, _)| *age == sender);
        let mut ways: Vec<_> = own.map(|(_, steps)| steps.clone()).collect();
        ways.retain(|way| {
            self.pairs.search.witness(types[sender], types[1 - sender], way) != Ok(None)
        });
        ways
    }

    fn show(&mut self, path: &[Step<'s>], ways: &[Vec<Step<'s>>]) -> Found {
        let mut result = Ok(None);
        for way in ways {
            match self.search(&[path, way].concat()) {
                Ok(None) => {}
                Ok(found) => return Ok(found),
                Err(reason) => result = Err(reason),
            }
        }
        result
    }

    /// The fault must lie on the path, and not merely somewhere in the same message.
    fn steps(&self, (outer, index): (PairId, usize)) -> [Step<'s>; 2] {
        let (child, steps) = self.pairs.all[outer].inside[index];
        [steps[self.sender], Step::Outside(self.pairs.all[child].types[1 - self.sender])]
    }

    fn shortest_path(&self, id: PairId) -> Vec<Step<'s>> {
        let links = &self.scope.links;
        let inward: Vec<_> =
            std::iter::successors(links.get(&id), |(outer, _)| links.get(outer)).collect();
        inward.into_iter().rev().flat_map(|link| self.steps(*link)).collect()
    }

    /// Looks for a witness of each edit that its shortest path hides.
    fn on_other_paths(
        &mut self,
        mut blamed: Vec<Blamed>,
        hidden: Vec<(EditId, Vec<Vec<Step<'s>>>)>,
    ) -> Vec<Blamed> {
        let mut outer = HashMap::<_, Vec<_>>::default();
        for &id in self.scope.pairs.iter().filter(|_| !hidden.is_empty()) {
            for (index, (child, _)) in self.pairs.all[id].inside.iter().enumerate() {
                outer.entry(*child).or_default().push((id, index));
            }
        }
        for (edit, ways) in hidden {
            blamed
                .extend(self.outward(edit.0, &ways, &outer).transpose().map(|found| (edit, found)));
        }
        blamed
    }

    /// Follows an edit outward from its pair, on every path on which it still shows.
    fn outward(
        &mut self,
        start: PairId,
        ways: &[Vec<Step<'s>>],
        outer: &HashMap<PairId, Vec<(PairId, usize)>>,
    ) -> Found {
        let mut result = Ok(None);
        let mut visits = HashMap::<_, usize>::default();
        let mut paths: VecDeque<_> =
            ways.iter().map(|way| (start, HashSet::default(), way.clone())).collect();
        while let Some((id, mut trail, steps)) = paths.pop_front() {
            trail.insert(id);
            for &link in outer.get(&id).into_iter().flatten().filter(|(it, _)| !trail.contains(it))
            {
                let (steps, types) =
                    ([&self.steps(link)[..], &steps].concat(), self.pairs.all[link.0].types);
                let is_root = link.0 == self.scope.root;
                let accepted = if is_root { self.accepted } else { types[1 - self.sender] };
                match self.pairs.search.witness(types[self.sender], accepted, &steps) {
                    Ok(None) => {}
                    Err(reason) => result = Err(reason),
                    found if is_root => return found,
                    _ => {
                        let count = visits.entry(link.0).or_default();
                        *count += 1;
                        if *count > MAX_PATHS {
                            result = Err(GaveUp::new("too many paths lead to this change"));
                        } else {
                            paths.push_back((link.0, trail.clone(), steps));
                        }
                    }
                }
            }
        }
        result
    }
}
