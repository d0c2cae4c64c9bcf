//! Completes each argument in the ways that a user would.

use std::time::Duration;

use mcplumb_schema::{code, method, purpose};
use serde_json::{Map, Value};

use super::outcome::Argument;
use super::walk::Walk;
use crate::recording::Mark;
use crate::{Client, Error, Server, Target};

/// What to type first. Some servers offer nothing until there is a character to match.
const OPENINGS: [&str; 4] = ["", "a", "e", "1"];
/// What to type if all of those are refused. Some servers insist on several characters.
const LONG_OPENING: &str = "test";

/// An offered completion, read leniently: the linter checks its form.
struct Item {
    value: String,
    title: Option<String>,
}

impl Item {
    fn read(item: &Value) -> Option<Self> {
        let value = match item.get("value").unwrap_or(item) {
            Value::String(text) => text.clone(),
            Value::Number(number) => number.to_string(),
            _ => return None,
        };
        let title = item["title"].as_str().filter(|title| !title.trim().is_empty());
        Some(Self { value, title: title.map(str::to_owned) })
    }
}

impl Walk {
    /// Returns whether to go on asking for completions.
    pub(super) fn try_unknown_reference(&mut self, server: &Server) -> Result<bool, Error> {
        let is_prompt = server.declares("prompts") || !server.declares("resources");
        let name = if is_prompt { "mcplumb-no-such-prompt" } else { "mcplumb://no-such/{name}" };
        let params =
            Target::new(name, is_prompt, [].into_iter()).completion_params("name", "", &Map::new());
        let request = self.client.prepare(
            method::COMPLETE,
            params,
            Mark::invalid(purpose::UNKNOWN_REFERENCE),
        );
        let refusal = match self.client.perform(&request) {
            Ok(reply) => reply.outcome.err(),
            Err(Error::Status { status: 400, refusal, .. }) => refusal,
            Err(error) => return Err(error),
        };
        // If it is declared, the method may yet work for a known reference.
        let is_missing = refusal.is_some_and(|refusal| refusal.code == code::METHOD_NOT_FOUND);
        Ok(!is_missing || server.declares("completions"))
    }

    pub(super) fn complete_arguments(
        &mut self,
        target: &Target,
        server: &Server,
    ) -> Result<(), Error> {
        let mut earlier = Map::new();
        for (index, name) in target.arguments.iter().enumerate() {
            let first_line = self.client.transcript.lines() + 1;
            let (client, latencies) = (&mut self.client, Vec::new());
            let mut exercise =
                Exercise { client, target, name, values: None, refusals: 0, latencies };
            let choice = exercise.run(&earlier, earlier.len() == index);
            let Exercise { values, mut latencies, .. } = exercise;
            if !latencies.is_empty() {
                latencies.sort();
                let [target, name] = [&target.name, name].map(|it| self.client.transcript.mask(it));
                let lines = first_line..=self.client.transcript.lines();
                self.outcome.arguments.push(Argument { target, name, lines, values, latencies });
            }
            if let Some(choice) = choice?.filter(|_| server.takes_context()) {
                earlier.insert(name.clone(), choice.into());
            }
        }
        Ok(())
    }
}

struct Exercise<'a> {
    client: &'a mut Client,
    target: &'a Target,
    name: &'a str,
    values: Option<usize>,
    refusals: usize,
    latencies: Vec<Duration>,
}

type Context = Map<String, Value>;

impl Exercise<'_> {
    /// Returns a value to choose, if the server offered any.
    fn run(&mut self, earlier: &Context, has_all_earlier: bool) -> Result<Option<String>, Error> {
        let none = Context::new();
        let (mut items, mut context) = (self.open(earlier)?, earlier);
        // A user may fill in the arguments in any order, and older clients send no context.
        if !earlier.is_empty() {
            let alone = self.ask("", &none, purpose::COMPLETION)?;
            if items.is_empty() && !alone.is_empty() {
                (items, context) = (alone, &none);
            }
        }
        if self.values.is_none() {
            // A server may insist on an earlier argument for which it has offered no value.
            let why = if has_all_earlier { purpose::LAST_COMPLETION } else { purpose::COMPLETION };
            items = self.ask(LONG_OPENING, context, why)?;
        } else if items.is_empty() && self.refusals > 0 && has_all_earlier {
            items = self.try_digits(context)?;
        }
        for item in samples(&items) {
            // A server may show only its best few without saying so. The longer prefix settles that.
            for typed in item.title.iter().flat_map(|title| prefixes(title)) {
                self.ask(&typed, context, purpose::TITLE_PREFIX)?;
            }
            self.ask(&prefixes(&item.value)[0], context, purpose::VALUE_PREFIX)?;
        }
        Ok(items.into_iter().next().map(|item| item.value))
    }

    fn open(&mut self, context: &Context) -> Result<Vec<Item>, Error> {
        for typed in OPENINGS {
            let items = self.ask(typed, context, purpose::COMPLETION)?;
            if !items.is_empty() {
                return Ok(items);
            }
        }
        Ok(Vec::new())
    }

    /// A server whose values are numbers fails just when one of them matches, and so seems to
    /// insist on a first character. A refused digit tells the two apart.
    fn try_digits(&mut self, context: &Context) -> Result<Vec<Item>, Error> {
        let refusals = self.refusals;
        for digit in 1..=9 {
            let items = self.ask(&digit.to_string(), context, purpose::LAST_COMPLETION)?;
            if !items.is_empty() || self.refusals > refusals {
                return Ok(items);
            }
        }
        Ok(Vec::new())
    }

    /// Returns the items that the server offers, which are none if it refuses.
    fn ask(
        &mut self,
        typed: &str,
        context: &Context,
        why: &'static str,
    ) -> Result<Vec<Item>, Error> {
        let params = self.target.completion_params(self.name, typed, context);
        let request = self.client.prepare(method::COMPLETE, params, Mark::valid(why));
        let reply = self.client.perform(&request)?;
        self.latencies.push(reply.latency);
        self.refusals += usize::from(reply.outcome.is_err());
        let Ok(result) = reply.outcome else { return Ok(Vec::new()) };
        let values = result["completion"]["values"].as_array().into_iter().flatten();
        let items: Vec<_> = values.filter_map(Item::read).collect();
        self.values = self.values.max(Some(items.len()));
        Ok(items)
    }
}

/// The first, middle and last of the items that have a title, else of all.
fn samples(items: &[Item]) -> Vec<&Item> {
    let titled = items.iter().any(|item| item.title.is_some());
    let pool: Vec<_> = items.iter().filter(|item| item.title.is_some() == titled).collect();
    let mut places = vec![0, pool.len() / 2, pool.len().saturating_sub(1)];
    places.dedup();
    places.into_iter().filter_map(|place| pool.get(place).copied()).collect()
}

/// Half of `text`, then all but its last character: a whole title would look like one sent back.
fn prefixes(text: &str) -> [String; 2] {
    let length = text.chars().count();
    [length.div_ceil(2), length.max(2) - 1].map(|kept| text.chars().take(kept).collect())
}
