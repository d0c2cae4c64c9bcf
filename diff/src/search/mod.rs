//! Finds a value that is of some types and not of others.
//!
//! The search is exhaustive, so finding nothing proves that there is no such value. It assumes
//! whatever suits it about an unsupported keyword, so a value that it finds must be validated.

mod arrays;
mod automata;
mod branches;
mod numbers;
mod objects;
mod samples;
mod slots;
mod strings;

use std::borrow::Cow;
use std::collections::VecDeque;

use foldhash::HashMap;
use serde_json::Value;

pub(crate) use self::automata::Automata;
use crate::types::{Ty, Types};

/// Deciding unions of objects can take exponential time.
const MAX_STEPS: usize = 200_000;
/// A large schema needs more steps without being any harder.
const STEPS_PER_TYPE: usize = 20;
/// All questions together may take as long as this many hard ones.
const MAX_HARD_QUESTIONS: usize = 100;
/// Copying a value costs steps too.
const VALUES_PER_STEP: usize = 4;
/// Questions below this many others wait until the stack has unwound.
const MAX_STACKED: usize = 24;
/// Nested calls of all kinds, so that the stack cannot overflow.
const MAX_CALLS: usize = 600;
const MAX_WITNESS_DEPTH: usize = 100;
const MAX_WITNESS_VALUES: usize = 20_000;

/// Why a search gave up.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct GaveUp(pub Cow<'static, str>);

impl GaveUp {
    const TOO_LARGE: Self = Self::new("a witness would be too large");
    const TOO_DEEP: Self = Self::new("the types nest too deeply");
    const TOO_HARD: Self = Self::new("there are too many combinations to try");

    pub const fn new(reason: &'static str) -> Self {
        Self(Cow::Borrowed(reason))
    }

    /// Why a value that the search found could not be validated against `both` types.
    pub fn unconfirmed(types: &Types, both: [Ty; 2], witness: &Value) -> Self {
        match both.into_iter().find_map(|ty| types.obstacle(ty, witness)) {
            Some(keyword) => Self(format!("{} (at `#{}`)", keyword.reason, keyword.pointer).into()),
            None => Self::new("the schemas did not confirm the witness"),
        }
    }
}

pub(crate) type Found = Result<Option<Value>, GaveUp>;

/// One demand on a value.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Term {
    /// A sender may write it as this type, so its objects have only declared properties.
    Sent(Ty),
    In(Ty),
    Out(Ty),
}

impl Term {
    fn ty(self) -> Ty {
        let (Self::Sent(ty) | Self::In(ty) | Self::Out(ty)) = self;
        ty
    }

    /// The same demand, about another type.
    fn of(self, ty: Ty) -> Self {
        match self {
            Self::Sent(_) => Self::Sent(ty),
            Self::In(_) => Self::In(ty),
            Self::Out(_) => Self::Out(ty),
        }
    }

    fn is_met(self, types: &Types, value: &Value) -> Option<bool> {
        types.accepts(self.ty(), value).map(|accepted| accepted != matches!(self, Self::Out(_)))
    }
}

/// A list of steps narrows a search to the values that show one change.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Step<'s> {
    /// The value is of this part of the sender's type.
    Member(Ty),
    /// The value is not of this type.
    Outside(Ty),
    /// The remaining steps are about this property,
    Key(&'s str),
    /// about a key of this type that the sender chooses,
    OtherKey(Ty),
    /// or about the item at this index.
    Item(usize),
    Without(&'s str),
}

/// Sorted terms, all of which a value must meet.
type Question = Vec<Term>;

enum Answer {
    /// Values are finite, so a question that leads back to itself finds nothing that way.
    Pending {
        relied_on: bool,
    },
    Known(Found),
}

pub(crate) struct Search<'s> {
    pub types: Types<'s>,
    pub automata: Automata,
    answers: HashMap<Question, Answer>,
    /// The questions that found nothing, in order. Each may rely on a pending or postponed one.
    provisional: Vec<Question>,
    /// The questions that are taken to find nothing until they have been asked.
    postponed: VecDeque<Question>,
    /// Answers under the current list of steps, by how many of them are left.
    focused: HashMap<(Question, usize), Option<Value>>,
    stacked: usize,
    calls: usize,
    steps: usize,
    steps_per_question: usize,
    step_limit: usize,
}

impl<'s> Search<'s> {
    pub fn new(types: Types<'s>, automata: Automata) -> Self {
        let (answers, provisional, postponed, focused) = Default::default();
        Self {
            steps_per_question: MAX_STEPS + STEPS_PER_TYPE * types.len(),
            types,
            automata,
            answers,
            provisional,
            postponed,
            focused,
            stacked: 0,
            calls: 0,
            steps: 0,
            step_limit: 0,
        }
    }

    /// A value that `sender` may write, that follows `focus`, and that `receiver` rejects.
    pub fn witness(&mut self, sender: Ty, receiver: Ty, focus: &[Step<'s>]) -> Found {
        self.ask(vec![Term::Sent(sender), Term::Out(receiver)], focus)
    }

    /// Whether `receiver` is proven to accept all that `sender` may write.
    pub fn covers(&mut self, receiver: Ty, sender: Ty) -> bool {
        self.witness(sender, receiver, &[]) == Ok(None)
    }

    /// Whether both are proven to allow the same values, undeclared properties included.
    pub fn are_equal(&mut self, [a, b]: [Ty; 2]) -> bool {
        let equal = self.types.are_identical([a, b])
            || [[a, b], [b, a]]
                .iter()
                .all(|it| self.ask(vec![Term::In(it[0]), Term::Out(it[1])], &[]) == Ok(None));
        if equal {
            self.types.equate([a, b]);
        }
        equal
    }

    /// Drops all answers, since types have changed.
    pub fn forget(&mut self) {
        self.answers.clear();
    }

    fn ask(&mut self, terms: Vec<Term>, focus: &[Step<'s>]) -> Found {
        let total = self.steps_per_question * MAX_HARD_QUESTIONS;
        self.step_limit = (self.steps + self.steps_per_question).min(total);
        self.focused.clear();
        self.find(terms, focus)
    }

    fn spend(&mut self, steps: usize) -> Result<(), GaveUp> {
        self.steps += steps;
        if self.steps > self.step_limit { Err(GaveUp::TOO_HARD) } else { Ok(()) }
    }

    /// Runs a step that may recurse, within the limits.
    fn nested(&mut self, step: impl FnOnce(&mut Self) -> Found) -> Found {
        self.spend(1)?;
        if self.calls == MAX_CALLS {
            return Err(GaveUp::TOO_DEEP);
        }
        self.calls += 1;
        let found = step(self);
        self.calls -= 1;
        found
    }

    /// The first value that any option gives. One that gives up does not stop the others.
    fn first<T>(
        &mut self,
        options: impl IntoIterator<Item = T>,
        mut attempt: impl FnMut(&mut Self, T) -> Found,
    ) -> Found {
        let mut result = Ok(None);
        for option in options {
            self.spend(1)?;
            match attempt(self, option) {
                Ok(None) => {}
                Ok(found) => return Ok(found),
                Err(reason) => result = result.and(Err(reason)),
            }
        }
        result
    }

    fn find(&mut self, mut terms: Vec<Term>, mut focus: &[Step<'s>]) -> Found {
        while let [step, rest @ ..] = focus {
            match *step {
                Step::Member(member) => terms.push(Term::Sent(member)),
                Step::Outside(rival) => terms.push(Term::Out(rival)),
                _ => break,
            }
            focus = rest;
        }
        terms.iter_mut().for_each(|term| *term = term.of(self.types.resolve(term.ty())));
        terms.sort_unstable();
        terms.dedup();
        let found = match focus {
            _ if self.is_contradictory(&terms) => None,
            [] if self.stacked == 0 => self.settle(terms)?,
            [] => self.remembered(terms)?,
            _ => self.along(terms, focus)?,
        };
        self.spend(1 + found.as_ref().map_or(0, size) / VALUES_PER_STEP)?;
        Ok(found)
    }

    /// Whether the terms are plainly at odds, which is the case wherever nothing has changed.
    fn is_contradictory(&self, terms: &[Term]) -> bool {
        let (inside, outside) =
            terms.split_at(terms.partition_point(|it| !matches!(it, Term::Out(_))));
        outside.iter().any(|rival| {
            let class = self.types.class(rival.ty());
            self.types.is_any(rival.ty())
                || inside.iter().any(|it| self.types.class(it.ty()) == class)
        })
    }

    /// Answers a question for good, by also asking all those that it postpones.
    fn settle(&mut self, question: Question) -> Found {
        loop {
            let found = self.remembered(question.clone());
            let mut holds = true;
            while holds
                && found == Ok(None)
                && let Some(postponed) = self.postponed.pop_front()
            {
                self.answers.remove(&postponed);
                let answer = self.remembered(postponed.clone());
                holds = answer == Ok(None);
                if !holds && self.steps <= self.step_limit {
                    self.answers.insert(postponed, Answer::Known(answer));
                }
            }
            if !holds || !self.postponed.is_empty() {
                self.retract(0);
            }
            self.postponed.clear();
            self.provisional.clear();
            if holds {
                return found;
            }
            self.spend(1)?;
        }
    }

    /// Forgets that the provisional questions from `start` on found nothing.
    fn retract(&mut self, start: usize) {
        for question in self.provisional.drain(start..) {
            if matches!(self.answers.get(&question), Some(Answer::Known(Ok(None)))) {
                self.answers.remove(&question);
            }
        }
    }

    fn remembered(&mut self, question: Question) -> Found {
        match self.answers.get_mut(&question) {
            Some(Answer::Known(answer)) => return answer.clone(),
            Some(Answer::Pending { relied_on }) => {
                *relied_on = true;
                return Ok(None);
            }
            None => {}
        }
        let found = if self.stacked == MAX_STACKED {
            self.postponed.push_back(question.clone());
            Ok(None)
        } else {
            self.answers.insert(question.clone(), Answer::Pending { relied_on: false });
            let known_before = self.provisional.len();
            self.stacked += 1;
            let found = self.build(&question, &[]);
            self.stacked -= 1;
            let pending = self.answers.remove(&question);
            if found != Ok(None) && matches!(pending, Some(Answer::Pending { relied_on: true })) {
                self.retract(known_before);
            }
            found
        };
        if found == Ok(None) {
            self.provisional.push(question.clone());
        }
        // These two reasons to give up depend on where and when the question is asked.
        if found != Err(GaveUp::TOO_HARD) && found != Err(GaveUp::TOO_DEEP) {
            self.answers.insert(question, Answer::Known(found.clone()));
        }
        found
    }

    fn along(&mut self, question: Question, focus: &[Step<'s>]) -> Found {
        let key = (question, focus.len());
        if let Some(answer) = self.focused.get(&key) {
            return Ok(answer.clone());
        }
        let is_descent = |step: &&Step| !matches!(step, Step::Member(_) | Step::Outside(_));
        if focus.iter().filter(is_descent).count() > MAX_WITNESS_DEPTH {
            return Err(GaveUp::TOO_DEEP);
        }
        let answer = self.build(&key.0, focus)?;
        self.focused.insert(key, answer.clone());
        Ok(answer)
    }

    fn build(&mut self, terms: &[Term], focus: &[Step<'s>]) -> Found {
        match self.explore(Default::default(), terms, focus)? {
            Some(value)
                if size(&value) > MAX_WITNESS_VALUES || depth(&value) > MAX_WITNESS_DEPTH =>
            {
                Err(GaveUp::TOO_LARGE)
            }
            found => Ok(found),
        }
    }
}

/// How many values `value` is made of. A long string counts as several.
pub(crate) fn size(value: &Value) -> usize {
    const BYTES_PER_VALUE: usize = 256;
    1 + match value {
        Value::Array(items) => items.iter().map(size).sum(),
        Value::Object(members) => members.values().map(size).sum(),
        Value::String(text) => text.len() / BYTES_PER_VALUE,
        _ => 0,
    }
}

fn depth(value: &Value) -> usize {
    match value {
        Value::Array(items) => 1 + items.iter().map(depth).max().unwrap_or(0),
        Value::Object(members) => 1 + members.values().map(depth).max().unwrap_or(0),
        _ => 0,
    }
}

/// Cuts the sizes that all of `own` allow into ranges, in each of which every one of the `rivals`'
/// limits allows all sizes or none. Both ends are inclusive.
fn size_ranges(
    own: impl IntoIterator<Item = (usize, Option<usize>)>,
    rivals: impl IntoIterator<Item = (usize, Option<usize>)>,
) -> Vec<(usize, usize)> {
    let (least, most) = own.into_iter().fold((0, usize::MAX), |(least, most), (min, max)| {
        (least.max(min), most.min(max.unwrap_or(usize::MAX)))
    });
    let cuts =
        rivals.into_iter().flat_map(|(min, max)| [Some(min), max.and_then(|it| it.checked_add(1))]);
    let mut starts: Vec<_> =
        cuts.flatten().chain([least]).filter(|it| (least..=most).contains(it)).collect();
    starts.sort_unstable();
    starts.dedup();
    let ends = starts.iter().skip(1).map(|next| next - 1).chain([most]);
    starts.iter().copied().zip(ends).collect()
}
