//! The search inside objects and arrays.
//!
//! A rival rejects an object or an array if it rejects one slot of it. So each rival is given a
//! slot to fail on, and each slot needs one value that all of its rivals reject.

use std::borrow::Cow;
use std::collections::BTreeSet;

use serde_json::Value;

use crate::search::{Found, GaveUp, MAX_WITNESS_VALUES, Search, Step, size};
use crate::types::{Array, Form, Object, Ty};

/// A property or an item of the value being built.
struct Slot<'f, 's> {
    key: Cow<'s, str>,
    ty: Ty,
    focus: &'f [Step<'s>],
    /// Items and a map's keys are all alike, so only the first unused one is worth trying.
    interchangeable: bool,
    state: State,
}

#[derive(Clone)]
enum State {
    Undecided,
    Absent,
    Present { value: Value, rejected_by: Vec<Ty> },
}

/// What one rival demands of one slot.
#[derive(Clone, Copy)]
struct Demand {
    ty: Ty,
    required: bool,
}

/// The depth of the backtracking is the number of rivals.
const MAX_RIVALS: usize = 256;
/// Witnesses read best in the order that messages are written.
const LEADING_KEYS: [&str; 4] = ["jsonrpc", "id", "method", "type"];

impl<'f, 's> Slot<'f, 's> {
    fn new(key: impl Into<Cow<'s, str>>, ty: Ty, interchangeable: bool) -> Self {
        Self { key: key.into(), ty, focus: &[], interchangeable, state: State::Undecided }
    }

    fn into_member(self) -> Option<(String, Value)> {
        match self.state {
            State::Present { value, .. } => Some((self.key.into_owned(), value)),
            _ => None,
        }
    }
}

impl<'s> Search<'s> {
    pub(crate) fn object(
        &mut self,
        sender: &Object<'s>,
        rivals: &[Ty],
        focus: &[Step<'s>],
    ) -> Found {
        let rivals = rivals.iter().filter_map(|rival| self.types.object(*rival));
        let rivals: Vec<_> = rivals.filter(|it| !self.types.tags_differ(sender, it)).collect();
        let declared = rivals.iter().flat_map(|rival| &rival.fields).chain(&sender.fields);
        let mut names: BTreeSet<_> = declared.map(|field| field.name).collect();
        if let Some(Step::Key(name) | Step::Without(name)) = focus.first() {
            names.insert(name);
        }
        // A free-form object keeps clear of the names that the receiver gives a meaning.
        let undeclared = if self.types.is_any(sender.others) { Ty::NEVER } else { sender.others };
        let named = |name: &&'s str| {
            Slot::new(*name, sender.field(name).map_or(undeclared, |field| field.ty), false)
        };
        let mut slots: Vec<_> = names.iter().map(named).collect();
        if sender.sends_others {
            let keys = (1..).map(|n| if n == 1 { "key".to_owned() } else { format!("key{n}") });
            let keys = keys.filter(|key| !names.contains(key.as_str())).take(rivals.len() + 1);
            slots.extend(keys.map(|key| Slot::new(key, sender.others, true)));
        }
        let is_required = |slot: &Slot| sender.field(&slot.key).is_some_and(|it| it.required);
        slots.sort_by_key(|slot| !is_required(slot));
        if let [step, rest @ ..] = focus {
            let index = slots.iter().position(|slot| match step {
                Step::Key(name) => slot.key == *name,
                Step::Without(name) => slot.key == *name && !is_required(slot),
                Step::OtherKey => slot.interchangeable,
                _ => false,
            });
            let Some(index) = index else { return Ok(None) };
            slots[..=index].rotate_right(1);
            slots[0].focus = rest;
            if let Step::Without(_) = step {
                slots[0].state = State::Absent;
            } else if !self.fill(&mut slots[0], None)? {
                return Ok(None);
            }
        }
        for slot in &mut slots {
            if is_required(slot) && !self.fill(slot, None)? {
                return Ok(None);
            }
        }
        let demands = rivals.iter().map(|rival| {
            let demand = |slot: &Slot| Demand {
                ty: rival.value_of(&slot.key),
                required: rival.field(&slot.key).is_some_and(|field| field.required),
            };
            slots.iter().map(demand).collect()
        });
        let demands: Vec<_> = demands.collect();
        if !self.defeat(&mut slots, &demands)? {
            return Ok(None);
        }
        slots.sort_by_key(|slot| LEADING_KEYS.iter().take_while(|key| **key != slot.key).count());
        Ok(Some(Value::Object(slots.into_iter().filter_map(Slot::into_member).collect())))
    }

    pub(crate) fn array(&mut self, sender: Array, rivals: &[Ty], focus: &[Step<'s>]) -> Found {
        let rivals = rivals.iter().filter_map(|rival| match self.types[*rival].form {
            Form::Array(array) => Some(array),
            _ => None,
        });
        let rivals: Vec<_> = rivals.collect();
        let (shortest, item_focus) = match focus {
            [] => (0, None),
            [Step::LongerThan(length)] => (length.saturating_add(1), None),
            [Step::Item, rest @ ..] => (1, Some(rest)),
            _ => return Ok(None),
        };
        // Each longer length defeats one more rival without a word about its items.
        let limits = rivals.iter().filter_map(|rival| rival.max_items?.checked_add(1));
        let lengths: BTreeSet<_> = limits.chain([shortest]).collect();
        let room = sender.max_items.unwrap_or(usize::MAX);
        for length in lengths.into_iter().filter(|length| (shortest..=room).contains(length)) {
            let left = rivals.iter().filter(|it| it.max_items.is_none_or(|max| length <= max));
            let count = (rivals.len() + 1).min(room);
            let demands = left.map(|it| vec![Demand { ty: it.items, required: false }; count]);
            let mut slots: Vec<_> = (0..count).map(|_| Slot::new("", sender.items, true)).collect();
            if let Some(focus) = item_focus {
                slots[0].focus = focus;
                if !self.fill(&mut slots[0], None)? {
                    return Ok(None);
                }
            }
            if !self.defeat(&mut slots, &demands.collect::<Vec<_>>())? {
                continue;
            }
            let items = slots.into_iter().filter_map(Slot::into_member).map(|(_, item)| item);
            let mut items: Vec<_> = items.collect();
            if items.len() < length {
                let Some(filler) = self.outside(sender.items, &[], &[])? else { return Ok(None) };
                if length.saturating_mul(size(&filler)) > MAX_WITNESS_VALUES {
                    return Err(GaveUp::TOO_LARGE);
                }
                items.resize(length, filler);
            }
            return Ok(Some(items.into()));
        }
        Ok(None)
    }

    /// Gives the slot a value that its rivals so far, and `rival`, reject.
    fn fill(&mut self, slot: &mut Slot<'_, 's>, rival: Option<Ty>) -> Result<bool, GaveUp> {
        let mut rejected_by = match &slot.state {
            State::Absent => return Ok(false),
            State::Undecided => Vec::new(),
            State::Present { rejected_by, .. } => rejected_by.clone(),
        };
        rejected_by.extend(rival);
        let Some(value) = self.outside(slot.ty, &rejected_by, slot.focus)? else {
            return Ok(false);
        };
        slot.state = State::Present { value, rejected_by };
        Ok(true)
    }

    /// Fills the slots so that every rival rejects one, if that can be done.
    fn defeat(
        &mut self,
        slots: &mut [Slot<'_, 's>],
        rivals: &[Vec<Demand>],
    ) -> Result<bool, GaveUp> {
        if rivals.len() > 1 {
            // One rival that covers the sender alone settles it, without any backtracking.
            for rival in rivals.chunks(1) {
                let before: Vec<_> = slots.iter().map(|slot| slot.state.clone()).collect();
                if !self.assign(slots, rival)? {
                    return Ok(false);
                }
                slots.iter_mut().zip(before).for_each(|(slot, state)| slot.state = state);
            }
        }
        if rivals.len() > MAX_RIVALS {
            return Err(GaveUp("a union has too many members that overlap"));
        }
        self.assign(slots, rivals)
    }

    fn assign(
        &mut self,
        slots: &mut [Slot<'_, 's>],
        rivals: &[Vec<Demand>],
    ) -> Result<bool, GaveUp> {
        let [demands, rest @ ..] = rivals else { return Ok(true) };
        let never_there = |slot: &Slot| matches!(slot.state, State::Absent) || slot.ty == Ty::NEVER;
        if slots.iter().zip(demands).any(|(slot, demand)| demand.required && never_there(slot)) {
            return self.assign(slots, rest);
        }
        for (index, demand) in demands.iter().enumerate() {
            if demand.required && matches!(slots[index].state, State::Undecided) {
                self.spend(1)?;
                slots[index].state = State::Absent;
                if self.assign(slots, rest)? {
                    return Ok(true);
                }
                slots[index].state = State::Undecided;
            }
        }
        for (index, demand) in demands.iter().enumerate() {
            let before = slots[index].state.clone();
            let last = slots[index].interchangeable && matches!(before, State::Undecided);
            if self.fill(&mut slots[index], Some(demand.ty))? && self.assign(slots, rest)? {
                return Ok(true);
            }
            slots[index].state = before;
            if last {
                break;
            }
        }
        Ok(false)
    }
}
