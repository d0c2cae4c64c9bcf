//! The search inside objects and arrays.
//!
//! A rival rejects an object or an array if it rejects one slot of it. So each rival is given a
//! slot to fail on, and each slot needs one value that all of its rivals reject.

use std::borrow::Cow;

use serde_json::Value;

use super::{Found, GaveUp, Search, Step, Term};

/// A property or an item of the value being built.
#[derive(Clone)]
pub(super) struct Slot<'f, 's> {
    pub key: Cow<'s, str>,
    /// What its value must meet. Goals add to these.
    pub terms: Vec<Term>,
    pub focus: &'f [Step<'s>],
    /// Neighbours of one class start out alike, so only the first unused one is worth trying.
    pub class: Option<usize>,
    pub state: State,
}

#[derive(Clone, PartialEq)]
pub(super) enum State {
    Undecided,
    Absent,
    Present(Value),
}

/// Something that some of the slots must bring about, such as that one rival rejects the value.
pub(super) struct Goal {
    /// For each slot, the term with which it counts.
    pub terms: Vec<Term>,
    /// How many slots must count.
    pub count: usize,
    /// The slots whose absence is enough.
    pub unless_absent: Vec<usize>,
}

/// Makes the value from slots that reach every goal, if it can.
pub(super) type Finish<'a, 's> = dyn Fn(&mut Search<'s>, &[Slot<'_, 's>]) -> Found + 'a;

impl<'f, 's> Slot<'f, 's> {
    pub fn new(key: impl Into<Cow<'s, str>>, terms: Vec<Term>, class: Option<usize>) -> Self {
        Self { key: key.into(), terms, focus: &[], class, state: State::Undecided }
    }

    pub fn value(&self) -> Option<&Value> {
        match &self.state {
            State::Present(value) => Some(value),
            _ => None,
        }
    }

    fn is_like(&self, other: &Self) -> bool {
        self.class.is_some()
            && (self.class, &self.terms) == (other.class, &other.terms)
            && self.focus.len() == other.focus.len()
            && std::mem::discriminant(&self.state) == std::mem::discriminant(&other.state)
    }
}

impl<'s> Search<'s> {
    /// Gives the slot a value that meets its terms. Returns false if there is none.
    pub(super) fn fill(&mut self, slot: &mut Slot<'_, 's>) -> Result<bool, GaveUp> {
        if slot.state == State::Absent {
            return Ok(false);
        }
        let Some(value) = self.find(slot.terms.clone(), slot.focus)? else { return Ok(false) };
        slot.state = State::Present(value);
        Ok(true)
    }

    /// Fills the slots so that every goal is reached, if that can be done.
    pub(super) fn reach(
        &mut self,
        slots: &mut [Slot<'_, 's>],
        goals: &[Goal],
        finish: &Finish<'_, 's>,
    ) -> Found {
        self.spend(slots.len() * goals.len() / 16)?;
        // One goal that cannot be reached alone settles it, without any backtracking.
        for goal in goals.chunks(1).filter(|_| goals.len() > 1) {
            if self.assign(slots, goal, &|_, _| Ok(Some(Value::Null)))?.is_none() {
                return Ok(None);
            }
        }
        self.assign(slots, goals, finish)
    }

    /// Leaves the slots as they were.
    fn assign(
        &mut self,
        slots: &mut [Slot<'_, 's>],
        mut goals: &[Goal],
        finish: &Finish<'_, 's>,
    ) -> Found {
        let is_reached = |goal: &Goal| {
            goal.count == 0 || goal.unless_absent.iter().any(|it| slots[*it].state == State::Absent)
        };
        while goals.first().is_some_and(is_reached) {
            goals = &goals[1..];
        }
        let [goal, rest @ ..] = goals else { return finish(self, slots) };
        // A slot that the steps lead to shows the change, so it is tried before any other.
        let focused =
            slots.iter().position(|slot| !slot.focus.is_empty()).filter(|_| goal.count == 1);
        let ways = focused.map(Way::At).into_iter();
        let ways = ways
            .chain(goal.unless_absent.iter().map(|it| Way::Without(*it)))
            .chain([Way::Anywhere]);
        self.nested(|search| {
            search.first(ways, |search, way| match way {
                Way::At(index) => search.with_term(slots, index, goal.terms[index], |it, slots| {
                    it.assign(slots, rest, finish)
                }),
                Way::Without(index) if slots[index].state == State::Undecided => {
                    slots[index].state = State::Absent;
                    let found = search.assign(slots, rest, finish);
                    slots[index].state = State::Undecided;
                    found
                }
                Way::Without(_) => Ok(None),
                Way::Anywhere => search.place(slots, 0, goal.count, goals, finish),
            })
        })
    }

    /// Makes `count` slots from `start` on count for the first goal, and goes on to the others.
    fn place(
        &mut self,
        slots: &mut [Slot<'_, 's>],
        start: usize,
        count: usize,
        goals: &[Goal],
        finish: &Finish<'_, 's>,
    ) -> Found {
        if count == 0 {
            return self.assign(slots, &goals[1..], finish);
        }
        self.first(start..(slots.len() + 1).saturating_sub(count), |search, index| {
            if index > start && slots[index].is_like(&slots[index - 1]) {
                return Ok(None);
            }
            search.with_term(slots, index, goals[0].terms[index], |search, slots| {
                search.nested(|search| search.place(slots, index + 1, count - 1, goals, finish))
            })
        })
    }

    /// Goes on with one more term on a slot, if it can meet that.
    fn with_term<'f>(
        &mut self,
        slots: &mut [Slot<'f, 's>],
        index: usize,
        term: Term,
        next: impl FnOnce(&mut Self, &mut [Slot<'f, 's>]) -> Found,
    ) -> Found {
        let before = slots[index].state.clone();
        slots[index].terms.push(term);
        let found = match self.fill(&mut slots[index]) {
            Ok(true) => next(self, slots),
            Ok(false) => Ok(None),
            Err(reason) => Err(reason),
        };
        slots[index].terms.pop();
        slots[index].state = before;
        found
    }
}

enum Way {
    At(usize),
    Without(usize),
    Anywhere,
}
