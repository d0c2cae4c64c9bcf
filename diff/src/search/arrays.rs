//! The search for an array.

use std::rc::Rc;

use mcplumb_schema::is_within;
use serde_json::Value;

use super::slots::{Goal, Slot};
use super::{Found, GaveUp, MAX_WITNESS_VALUES, Search, Step, Term, size, size_ranges};
use crate::types::{Array, Contains, Form, Ty};

/// The demands on an array's items as a whole.
#[derive(Clone, Default)]
pub(super) struct Items {
    pub contains: Vec<Contains>,
    /// Whether the items must all differ, or must not.
    pub unique: Option<bool>,
}

impl<'s> Search<'s> {
    pub(super) fn array(
        &mut self,
        own: &[Term],
        rivals: &[Ty],
        items: &Items,
        focus: &[Step<'s>],
    ) -> Found {
        let array = |ty: Ty| match &self.types[ty].form {
            Form::Array(array) => Some(array.clone()),
            _ => None,
        };
        let own: Vec<_> = own.iter().filter_map(|term| Some((*term, array(term.ty())?))).collect();
        let rivals: Vec<_> = rivals.iter().filter_map(|rival| array(*rival)).collect();
        let (shortest, item_focus) = match focus {
            [] => (0, focus),
            [Step::Item(index), rest @ ..] => (index + 1, rest),
            _ => return Ok(None),
        };
        let prefixes = own.iter().map(|(_, array)| array).chain(&rivals).map(|it| it.prefix.len());
        let prefix = prefixes.fold(shortest, usize::max);
        // A longer array has an item that it could do without.
        let counted = items.contains.iter().fold(0, |sum: usize, it| sum.saturating_add(it.min));
        let repeated = if items.unique == Some(false) { 2 } else { 0 };
        let enough = counted.saturating_add(prefix + rivals.len() + repeated);
        let limits = |array: &Rc<Array>| (array.min_items, array.max_items);
        let least = items.contains.iter().map(|it| it.min).chain([shortest]).map(|min| (min, None));
        let ranges = size_ranges(
            own.iter().map(|(_, it)| limits(it)).chain(least),
            rivals.iter().map(limits),
        );
        let lengths =
            ranges.into_iter().flat_map(|(least, most)| least..=most.min(enough.max(least)));
        self.first(lengths, |search, length| {
            // The items past the slots are all alike, unless they have to be counted.
            let count = if items.contains.is_empty() { length.min(enough + 1) } else { length };
            if count > MAX_WITNESS_VALUES {
                return Err(GaveUp::TOO_LARGE);
            }
            let terms =
                |index| own.iter().map(|(term, it)| term.of(it.item(index))).collect::<Vec<_>>();
            let slot = |index| Slot::new("", terms(index), (index >= prefix).then_some(0));
            let mut slots: Vec<_> = (0..count).map(slot).collect();
            if let Some(index) = shortest.checked_sub(1) {
                slots[index].focus = item_focus;
            }
            for slot in &mut slots {
                if !search.fill(slot)? {
                    return Ok(None);
                }
            }
            let goal = |terms, count| Goal { terms, count, unless_absent: Vec::new() };
            let mut goals = Vec::new();
            for rival in rivals.iter().filter(|it| is_within(length, it.min_items, it.max_items)) {
                goals.push(goal((0..count).map(|index| Term::Out(rival.item(index))).collect(), 1));
            }
            for &Contains { ty, min, max } in &items.contains {
                goals.push(goal(vec![Term::In(ty); count], min));
                goals.extend(
                    max.map(|max| goal(vec![Term::Out(ty); count], length.saturating_sub(max))),
                );
            }
            search.reach(&mut slots, &goals, &|search, slots| {
                let mut slots = slots.to_vec();
                if length > count {
                    let mut filler = slot(count);
                    search.fill(&mut filler)?;
                    if length.saturating_mul(filler.value().map_or(1, size)) > MAX_WITNESS_VALUES {
                        return Err(GaveUp::TOO_LARGE);
                    }
                    slots.resize(length, filler);
                }
                let values = slots.iter().filter_map(Slot::value).cloned().collect();
                match items.unique {
                    None => Ok(Some(Value::Array(values))),
                    Some(true) => search.all_different(&slots),
                    Some(false) => search.with_duplicate(&slots[..count], values),
                }
            })
        })
    }

    /// Gives two of the slots one value.
    fn with_duplicate(&mut self, slots: &[Slot<'_, 's>], values: Vec<Value>) -> Found {
        let pairs = (0..slots.len()).flat_map(|b| (0..b).map(move |a| (a, b)));
        self.first(pairs, |search, (a, b)| {
            let focus = if slots[a].focus.is_empty() { slots[b].focus } else { slots[a].focus };
            let found = search.find([&slots[a].terms[..], &slots[b].terms].concat(), focus)?;
            Ok(found.map(|value| {
                let mut values = values.clone();
                (values[a], values[b]) = (value.clone(), value);
                values.into()
            }))
        })
    }

    /// Gives each slot a value of its own, as a bipartite matching.
    fn all_different(&mut self, slots: &[Slot<'_, 's>]) -> Found {
        let mut values = Vec::new();
        for index in 0..slots.len() {
            let Some(value) =
                self.free_value(slots, index, &mut values, &mut vec![false; index])?
            else {
                return Ok(None);
            };
            values.push(value);
        }
        Ok(Some(values.into()))
    }

    /// A value for one slot that no other has, or that another can give up for a new one.
    fn free_value(
        &mut self,
        slots: &[Slot<'_, 's>],
        index: usize,
        values: &mut [Value],
        asked: &mut [bool],
    ) -> Found {
        let Slot { terms, focus, .. } = &slots[index];
        self.spend(values.len() / 8)?;
        let taken = self.types.exactly_these(values).into_iter().map(Term::Out);
        if let Some(value) = self.find(terms.iter().copied().chain(taken).collect(), focus)? {
            return Ok(Some(value));
        }
        // A slot with the same demands has no more choice than this one.
        let others =
            (0..values.len()).filter(|it| slots[*it].terms != *terms || slots[*it].focus != *focus);
        self.first(others, |search, other| {
            let wanted = Term::In(search.types.exactly(&values[other]));
            if asked[other] || search.find([&terms[..], &[wanted]].concat(), focus)?.is_none() {
                return Ok(None);
            }
            asked[other] = true;
            let replacement =
                search.nested(|search| search.free_value(slots, other, values, asked))?;
            Ok(replacement.map(|new| std::mem::replace(&mut values[other], new)))
        })
    }
}
