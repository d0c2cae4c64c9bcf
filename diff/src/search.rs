//! Finds a value that a sender may write and that none of a set of rival types accepts.
//!
//! The search is exhaustive, so finding nothing proves that the rivals cover the sender, even
//! where it takes several of them together.

use std::collections::HashMap;

use serde_json::Value;

use crate::scalars;
use crate::types::{Form, Ty, Types};

/// Deciding unions of objects can take exponential time.
const MAX_STEPS: usize = 200_000;
/// All questions together, so that a schema with many hard ones is still answered soon.
const MAX_TOTAL_STEPS: usize = 20_000_000;
/// Copying a value costs steps too.
const VALUES_PER_STEP: usize = 4;
const MAX_DEPTH: usize = 100;
pub(crate) const MAX_WITNESS_VALUES: usize = 20_000;

/// Why a search gave up.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct GaveUp(pub &'static str);

impl GaveUp {
    pub const TOO_LARGE: Self = Self("a witness would be too large");
}

pub(crate) type Found = Result<Option<Value>, GaveUp>;

/// A list of steps narrows a search to the values that show one change.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Step<'s> {
    /// The value is of this part of the sender's type.
    Member(Ty),
    /// The value is not of this type.
    Outside(Ty),
    /// The remaining steps are about this property,
    Key(&'s str),
    /// about a key of the sender's own choosing,
    OtherKey,
    /// or about an item.
    Item,
    Without(&'s str),
    LongerThan(usize),
}

type Question = (Ty, Vec<Ty>);

enum Answer {
    /// Values are finite, so a question that leads back to itself finds nothing that way.
    Pending {
        relied_on: bool,
    },
    Known(Found),
}

pub(crate) struct Search<'s> {
    pub types: Types<'s>,
    answers: HashMap<Question, Answer>,
    /// The questions that found nothing, in order. Each may have relied on a pending one.
    empty: Vec<Question>,
    /// Answers under the current list of steps, by how many of them are left.
    focused: HashMap<(Question, usize), Option<Value>>,
    depth: usize,
    steps: usize,
    step_limit: usize,
}

impl<'s> Search<'s> {
    pub fn new(types: Types<'s>) -> Self {
        let (answers, empty, focused) = Default::default();
        Self { types, answers, empty, focused, depth: 0, steps: 0, step_limit: 0 }
    }

    /// A value that `sender` may write, that follows `focus`, and that `receiver` rejects.
    pub fn witness(&mut self, sender: Ty, receiver: Ty, focus: &[Step<'s>]) -> Found {
        self.step_limit = (self.steps + MAX_STEPS).min(MAX_TOTAL_STEPS);
        self.focused.clear();
        self.empty.clear();
        self.outside(sender, &[receiver], focus)
    }

    /// Whether `receiver` is proven to accept all that `sender` may write.
    pub fn covers(&mut self, receiver: Ty, sender: Ty) -> bool {
        self.witness(sender, receiver, &[]) == Ok(None)
    }

    pub fn spend(&mut self, steps: usize) -> Result<(), GaveUp> {
        self.steps += steps;
        if self.steps > self.step_limit {
            return Err(GaveUp("there are too many combinations to try"));
        }
        Ok(())
    }

    pub fn outside(&mut self, sender: Ty, rivals: &[Ty], focus: &[Step<'s>]) -> Found {
        match focus {
            [Step::Member(member), rest @ ..] => return self.outside(*member, rivals, rest),
            [Step::Outside(rival), rest @ ..] => {
                return self.outside(sender, &[rivals, &[*rival]].concat(), rest);
            }
            _ => self.spend(1)?,
        }
        let mut rivals: Vec<_> = rivals.iter().flat_map(|it| self.types.members(*it)).collect();
        if rivals.iter().any(|rival| matches!(self.types[*rival].form, Form::Any)) {
            return Ok(None);
        }
        rivals.sort_unstable();
        rivals.dedup();
        let members = if self.types.is_any(sender) { Ty::EVERY_KIND } else { sender };
        for member in self.types.members(members) {
            let found = match self.types[member].form {
                Form::Array(_) | Form::Object(_) if focus.is_empty() => {
                    self.remembered((member, rivals.clone()))?
                }
                Form::Array(_) | Form::Object(_) => self.along((member, rivals.clone()), focus)?,
                _ if focus.is_empty() => scalars::outside(&self.types, member, &rivals),
                _ => None,
            };
            if let Some(value) = found {
                self.spend(size(&value) / VALUES_PER_STEP)?;
                return Ok(Some(value));
            }
        }
        Ok(None)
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
        self.answers.insert(question.clone(), Answer::Pending { relied_on: false });
        let known_before = self.empty.len();
        let found = self.composite(&question, &[]);
        let pending = self.answers.remove(&question);
        if found == Ok(None) {
            self.empty.push(question.clone());
        } else if matches!(pending, Some(Answer::Pending { relied_on: true })) {
            for doubtful in self.empty.drain(known_before..) {
                self.answers.remove(&doubtful);
            }
        }
        // The other reasons to give up depend on where and when the question is asked.
        if found.is_ok() || found == Err(GaveUp::TOO_LARGE) {
            self.answers.insert(question, Answer::Known(found.clone()));
        }
        found
    }

    fn along(&mut self, question: Question, focus: &[Step<'s>]) -> Found {
        let key = (question, focus.len());
        if let Some(answer) = self.focused.get(&key) {
            return Ok(answer.clone());
        }
        let answer = self.composite(&key.0, focus)?;
        self.focused.insert(key, answer.clone());
        Ok(answer)
    }

    fn composite(&mut self, (sender, rivals): &Question, focus: &[Step<'s>]) -> Found {
        if self.depth == MAX_DEPTH {
            return Err(GaveUp("the types nest too deeply"));
        }
        self.depth += 1;
        let found = match self.types[*sender].form.clone() {
            Form::Array(array) => self.array(array, rivals, focus),
            Form::Object(object) => self.object(&object, rivals, focus),
            _ => Ok(None),
        };
        self.depth -= 1;
        match found? {
            Some(value) if size(&value) > MAX_WITNESS_VALUES => Err(GaveUp::TOO_LARGE),
            found => Ok(found),
        }
    }
}

/// How many values `value` is made of.
pub(crate) fn size(value: &Value) -> usize {
    1 + match value {
        Value::Array(items) => items.iter().map(size).sum(),
        Value::Object(members) => members.values().map(size).sum(),
        _ => 0,
    }
}
