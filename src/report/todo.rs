//! The list that ends the text of `mcplumb migrate`: what is left, by the side that must act and by
//! change.

use std::collections::BTreeMap;
use std::fmt::{self, Display};

use mcplumb_lint::{Finding, Safety};
use mcplumb_schema::Side;

use crate::terminal::{BOLD, DIM, counted, paint, safe};

#[derive(Default)]
pub struct Todo(BTreeMap<(Actor, Doer, String), Item>);

/// The side whose messages must change.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Actor {
    Server,
    Client,
    Unknown,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Doer {
    Write,
    UnsafeFixes,
    Person,
}

/// The findings of one change. The first speaks for all.
struct Item {
    change: String,
    action: String,
    first: String,
    count: u64,
}

impl Todo {
    pub fn add(&mut self, file: &str, finding: &Finding) {
        let Some(cause) = &finding.cause else { return };
        let (doer, action) = match &finding.fix {
            Some(fix) if fix.edits.is_err() => (Doer::Person, fix.title),
            Some(fix) if fix.safety == Safety::Safe => (Doer::Write, fix.title),
            Some(fix) => (Doer::UnsafeFixes, fix.title),
            None => (Doer::Person, finding.help.as_str()),
        };
        let actor = match finding.sender {
            Some(Side::Server) => Actor::Server,
            Some(Side::Client) => Actor::Client,
            None => Actor::Unknown,
        };
        let item = self.0.entry((actor, doer, cause.id.clone())).or_insert_with(|| Item {
            change: cause.message.clone(),
            action: action.to_owned(),
            first: format!("{file}:{}:{}", finding.line, finding.column),
            count: 0,
        });
        item.count += 1;
    }
}

impl Display for Todo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut previous = None;
        for ((actor, doer, _), Item { change, action, first, count }) in &self.0 {
            if previous.replace(actor) != Some(actor) {
                let heading = match actor {
                    Actor::Server => "To do for the server",
                    Actor::Client => "To do for the client",
                    Actor::Unknown => "To do for the sender, which the file does not show",
                };
                writeln!(f, "\n{}", paint(BOLD, heading))?;
            }
            let from = if *count == 1 { "at" } else { "from" };
            let places = format!("({} {from} {})", counted(count, "finding"), safe(first));
            let how = match doer {
                Doer::Write => "with --write",
                Doer::UnsafeFixes => "with --write --unsafe-fixes",
                Doer::Person => "by hand",
            };
            writeln!(f, "  [ ] {} {}", safe(change), paint(DIM, places))?;
            writeln!(f, "      {how}: {}", safe(action))?;
        }
        Ok(())
    }
}
