//! Completes one argument in the ways that a user would.

use std::time::Duration;

use serde_json::{Map, Value};

use super::{Argument, COMPLETE, Fault, Walk};
use crate::{Error, Refusal, Target};

/// What to type first. Some servers offer nothing until there is a character to match.
const OPENINGS: [&str; 4] = ["", "a", "e", "1"];
const MAX_VALUES: usize = 100;

/// One answer, read leniently: the linter judges its form.
#[derive(Default)]
struct Offer {
    line: usize,
    items: Vec<Item>,
    /// Whether matches may have been left out.
    partial: bool,
}

struct Item {
    index: usize,
    value: String,
    title: Option<String>,
}

impl Offer {
    fn read(line: usize, completion: &Value) -> Self {
        let values = completion["values"].as_array().map_or(&[][..], Vec::as_slice);
        let item = |(index, item): (usize, &Value)| {
            let value = match item.get("value").unwrap_or(item) {
                Value::String(text) => text.clone(),
                Value::Number(number) => number.to_string(),
                _ => return None,
            };
            Some(Item { index, value, title: item["title"].as_str().map(str::to_owned) })
        };
        let partial = completion["hasMore"] == true
            || completion["total"].as_f64().is_some_and(|total| total > values.len() as f64)
            || values.len() >= MAX_VALUES;
        Self { line, items: values.iter().enumerate().filter_map(item).collect(), partial }
    }

    fn has(&self, wanted: &Item) -> bool {
        self.items.iter().any(|item| item.value == wanted.value)
    }

    /// The first, middle and last of the items that have a title, else of all.
    fn samples(&self) -> Vec<&Item> {
        let titled = self.items.iter().any(|item| item.title.is_some());
        let pool: Vec<_> =
            self.items.iter().filter(|item| item.title.is_some() == titled).collect();
        let mut places = vec![0, pool.len() / 2, pool.len().saturating_sub(1)];
        places.dedup();
        places.into_iter().filter_map(|place| pool.get(place).copied()).collect()
    }
}

impl Walk {
    /// Returns a value to choose for `name`, if the server offered any.
    pub(super) fn exercise(
        &mut self,
        target: &Target,
        name: &str,
        earlier: &Map<String, Value>,
    ) -> Result<Option<String>, Error> {
        let first_line = self.client.lines + 1;
        let mut exercise =
            Exercise { walk: self, target, name, values: None, latencies: vec![], failed: false };
        let choice = exercise.run(earlier);
        let Exercise { values, mut latencies, .. } = exercise;
        if !latencies.is_empty() {
            latencies.sort();
            let [target, name] =
                [&target.name, name].map(|it| self.client.endpoint.conceal(it.into()));
            let lines = first_line..=self.client.lines;
            self.outcome.arguments.push(Argument { target, name, lines, values, latencies });
        }
        choice
    }
}

struct Exercise<'a> {
    walk: &'a mut Walk,
    target: &'a Target,
    name: &'a str,
    values: Option<usize>,
    latencies: Vec<Duration>,
    failed: bool,
}

impl Exercise<'_> {
    fn run(&mut self, earlier: &Map<String, Value>) -> Result<Option<String>, Error> {
        let none = Map::new();
        let mut found = (self.open(earlier)?, earlier);
        // A user may fill in the arguments in any order, and older clients send no context.
        if !earlier.is_empty() {
            let alone = self.ask("", &none)?.unwrap_or_default();
            if found.0.items.is_empty() {
                found = (alone, &none);
            }
        }
        let (offer, context) = found;
        for item in offer.samples() {
            if self.matches_value_but_not_title(item, context)? {
                let pointer = format!("/result/completion/values/{}/title", item.index);
                let message = "typing the start of this item's value finds it, but typing the \
                               start of its title does not";
                self.walk.observe(Fault::TitleNotMatched, offer.line, &pointer, message.into());
                break;
            }
        }
        Ok(offer.items.into_iter().next().map(|item| item.value))
    }

    fn open(&mut self, context: &Map<String, Value>) -> Result<Offer, Error> {
        for typed in OPENINGS {
            if let Some(offer) = self.ask(typed, context)?.filter(|offer| !offer.items.is_empty()) {
                return Ok(offer);
            }
        }
        Ok(Offer::default())
    }

    fn matches_value_but_not_title(
        &mut self,
        item: &Item,
        context: &Map<String, Value>,
    ) -> Result<bool, Error> {
        let by_value = self.ask(&prefixes(&item.value)[0], context)?;
        let Some(title) = item.title.as_deref().filter(|title| !title.trim().is_empty()) else {
            return Ok(false);
        };
        // A server may show only its best few without saying so; the longer prefix settles that.
        let mut conclusive = false;
        for typed in prefixes(title) {
            match self.ask(&typed, context)? {
                Some(offer) if !offer.has(item) => conclusive = !offer.partial,
                Some(_) if is_within(&typed, &item.value) => conclusive = false,
                _ => return Ok(false),
            }
        }
        Ok(conclusive && by_value.is_some_and(|offer| offer.has(item)))
    }

    /// The server's offer, or `None` if it refused.
    fn ask(&mut self, typed: &str, context: &Map<String, Value>) -> Result<Option<Offer>, Error> {
        let params = self.target.completion_params(self.name, typed, context);
        let reply = self.walk.client.call(COMPLETE, &params)?;
        self.latencies.push(reply.latency);
        // A server may insist on more typing, or on context. One failure an argument is enough.
        let excused = [Refusal::INVALID_PARAMS, Refusal::METHOD_NOT_FOUND];
        self.failed = self.failed || self.walk.observe_refusal(COMPLETE, &reply, &excused);
        let offer = reply.outcome.ok().map(|result| Offer::read(reply.line, &result["completion"]));
        self.values = self.values.max(offer.as_ref().map(|offer| offer.items.len()));
        Ok(offer)
    }
}

/// Half of `text`, then all but its last character: a whole title would look like one sent back.
fn prefixes(text: &str) -> [String; 2] {
    let length = text.chars().count();
    [length.div_ceil(2), length.max(2) - 1].map(|kept| text.chars().take(kept).collect())
}

/// Whether matching on `value` alone would explain a match for `typed`.
fn is_within(typed: &str, value: &str) -> bool {
    value.to_lowercase().contains(&typed.trim().to_lowercase())
}
