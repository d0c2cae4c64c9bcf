//! Finds which members of two unions succeed each other.

use std::cmp::Reverse;

use foldhash::{HashMap, HashSet};
use mcplumb_schema::canonical;

use crate::pairs::{Pairs, Subject};
use crate::types::{Form, NEW, OLD, Ty};

/// Members that neither names nor tags match are compared each with each, up to this many pairs.
const MAX_CANDIDATES: usize = 250_000;

impl Pairs<'_> {
    /// Takes the members that succeed each other out of both lists, the most alike first.
    pub(super) fn match_members(&mut self, members: &mut [Vec<Ty>; 2]) -> Vec<[Ty; 2]> {
        let types = &self.search.types;
        let mut matched = match_by(members, |ty| types[ty].name);
        let by_tags = match_by(members, |ty| {
            let object = types.object(ty).filter(|_| !self.is_established(ty))?;
            let tags = object
                .fields
                .iter()
                .filter_map(|it| Some((it.name, canonical(types.tag(ty, Some(it.name))?))));
            Some(tags.collect::<Vec<_>>()).filter(|tags| !tags.is_empty())
        });
        matched.extend(by_tags);
        if members[OLD].len() * members[NEW].len() > MAX_CANDIDATES {
            let mut in_order = Vec::new();
            for pair in members[OLD].iter().zip(&members[NEW]).map(|(old, new)| [*old, *new]) {
                in_order.extend(self.search.types.are_identical(pair).then_some(pair));
            }
            matched.extend(take(members, in_order));
        }
        if members[OLD].len() * members[NEW].len() <= MAX_CANDIDATES {
            let ranked = self.ranked(members);
            matched.extend(take(members, ranked));
        }
        matched
    }

    /// Whether `ty` is a definition that both versions of the protocol have. Putting it in the
    /// place of another type is an edit to that place, and not to the definition.
    fn is_established(&self, ty: Ty) -> bool {
        let types = self.types();
        self.subject == Subject::Protocol
            && types[ty].name.is_some_and(|name| {
                types.find(NEW, name) == Some(ty) && types.find(OLD, name).is_some()
            })
    }

    fn ranked(&mut self, members: &[Vec<Ty>; 2]) -> Vec<[Ty; 2]> {
        let kind = |ty: Ty| std::mem::discriminant(&self.types()[self.types().base(ty)].form);
        let count = |age: usize, like: Ty| {
            members[age].iter().filter(|ty| kind(**ty) == kind(like)).count()
        };
        let mut candidates = Vec::new();
        for &old in &members[OLD] {
            let only = count(OLD, old) == 1 && count(NEW, old) == 1;
            for &new in members[NEW].iter().filter(|new| kind(**new) == kind(old)) {
                candidates.extend(self.likeness(old, new, only).map(|score| (score, [old, new])));
            }
        }
        let is_contested = candidates.len() > 1;
        let mut ranked = Vec::new();
        for (shared, pair) in candidates {
            let is_replaced =
                self.is_established(pair[NEW]) && self.types()[pair[OLD]].name.is_some();
            let is_equal = (is_contested || is_replaced) && self.search.are_equal(pair);
            if is_equal || !is_replaced {
                ranked.push((Reverse((is_equal, shared)), pair));
            }
        }
        ranked.sort_by_key(|(rank, _)| *rank);
        ranked.into_iter().map(|(_, pair)| pair).collect()
    }

    /// How many properties two members of one kind share; `None` if they are unrelated.
    fn likeness(&self, old: Ty, new: Ty, only: bool) -> Option<isize> {
        let types = self.types();
        let [Form::Object(old), Form::Object(new)] =
            [old, new].map(|ty| &types[types.base(ty)].form)
        else {
            return Some(0);
        };
        let shared = old.fields.iter().filter(|it| new.field(it.name).is_some()).count();
        let apart = old.fields.len() + new.fields.len() - 2 * shared;
        let told_apart = || types.tags_differ(old, new) && types.tags_differ(new, old);
        (only || ((shared > 0 || apart == 0) && !told_apart()))
            .then_some(2 * shared as isize - apart as isize)
    }
}

/// Takes out the members whose key no other member of their list has, and one of the other has.
fn match_by<K: Eq + std::hash::Hash>(
    members: &mut [Vec<Ty>; 2],
    key: impl Fn(Ty) -> Option<K>,
) -> Vec<[Ty; 2]> {
    let mut groups = HashMap::<_, [Vec<Ty>; 2]>::default();
    for age in [OLD, NEW] {
        for (key, ty) in members[age].iter().filter_map(|ty| Some((key(*ty)?, *ty))) {
            groups.entry(key).or_default()[age].push(ty);
        }
    }
    let unique = groups.into_values().filter(|group| group.iter().all(|list| list.len() == 1));
    let mut pairs: Vec<_> = unique.map(|group| group.map(|list| list[0])).collect();
    pairs.sort_unstable();
    take(members, pairs)
}

/// Takes out each of `pairs` whose members no earlier one has taken.
fn take(members: &mut [Vec<Ty>; 2], mut pairs: Vec<[Ty; 2]>) -> Vec<[Ty; 2]> {
    let mut taken = HashSet::default();
    pairs.retain(|[old, new]| {
        let is_free = !taken.contains(&(OLD, *old)) && !taken.contains(&(NEW, *new));
        taken.extend([(OLD, *old), (NEW, *new)].into_iter().filter(|_| is_free));
        is_free
    });
    [OLD, NEW].into_iter().for_each(|age| members[age].retain(|ty| !taken.contains(&(age, *ty))));
    pairs
}
