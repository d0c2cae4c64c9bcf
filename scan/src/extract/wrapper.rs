//! Messages inside a JSON value that is not itself a message.

use std::ops::Range;

use super::archive::StoredExchange;
use super::pass::Pass;
use super::recording::RecordedEntry;
use super::scope::Scope;
use super::text::{NEARBY, Step};
use super::{strings, test_case};
use crate::context::Direction;
use crate::envelope::{has_only_envelope_keys, is_message, starts_like_message};
use crate::format::Format;
use crate::found::EntryKind;
use crate::json::{Json, Kind};

/// Keys that only a log record has.
const LOG_KEYS: [&str; 4] = ["level", "levelname", "severity", "msg"];
const TIME_KEYS: [&str; 4] = ["time", "timestamp", "@timestamp", "ts"];

/// Searches `value`, which starts at `start`.
pub(super) fn read(
    pass: &mut Pass<'_>,
    start: usize,
    value: Json<'_>,
    mut scope: Scope,
) -> Step<()> {
    let is_indented =
        value.raw().bytes().skip(1).find(|&byte| byte != b' ').is_some_and(|byte| byte < b' ');
    let is_record =
        !is_indented && pass.history.entered == 0 && !is_whole_file(pass, start, value)?;
    // Loggers put brackets around a single value, as in `Received [{...}]`.
    scope.in_batch = value.kind() == Kind::Array
        && (is_record || scope.exchange.is_some() || scope.is_logged && pass.format().is_none())
        && !(pass.line.has_prefix && value.len() == 1);
    let is_example = !is_record && !scope.is_logged && pass.history.entered == 0;
    let is_fixture = !is_record && !scope.is_logged;
    let entries = pass.found.entries.len();
    let mut search = Search { pass, start, is_record, is_fixture };
    // A line of a recording needs no search.
    if let Some(entry) = RecordedEntry::of(value).filter(|_| is_record && !scope.in_document) {
        search.recorded(value, &entry, scope.inside(value))?;
    } else if may_hold_message(search.pass, value, &scope) {
        search.value(value, scope, is_example)?;
    }
    if pass.format() == Some(Format::Stream)
        && pass.found.entries.len() == entries
        && !pass.line.has_prefix
        && value.is_closed()
        && has_any(value, LOG_KEYS)
    {
        pass.report(start..start + value.raw().len(), &scope, EntryKind::Noise);
    }
    Ok(())
}

/// Most JSON holds no message. Ruling that out is much quicker than a search, which reads all labels on its way.
#[inline]
fn may_hold_message(pass: &Pass<'_>, value: Json<'_>, scope: &Scope) -> bool {
    let is_wanted = |object: Json<'_>| {
        is_message(object)
            || StoredExchange::parts(object).is_some()
            || object.get("session").is_some() && object.get("from").is_some()
            || pass.is_bare(object, scope.depth + usize::from(!object.same(value)))
    };
    pass.line.scope.in_block || pass.settings.sieve.is_worth_searching(value, is_wanted)
}

/// A log record never counts as the whole file, so the first line of a live log need not wait for the second.
fn is_whole_file(pass: &Pass<'_>, start: usize, value: Json<'_>) -> Step<bool> {
    if pass.format().is_none() || pass.history.has_json || pass.line.has_prefix {
        return Ok(false);
    }
    if has_any(value, LOG_KEYS) || has_any(value, TIME_KEYS) || value.get("session").is_some() {
        return Ok(false);
    }
    let end = start + value.raw().len();
    Ok(pass.text[end..pass.text.reach(end, NEARBY)?].trim_ascii().is_empty())
}

fn has_any(record: Json<'_>, keys: [&str; 4]) -> bool {
    keys.iter().any(|key| record.get(key).is_some())
}

/// The search through one outermost value.
struct Search<'p, 'a> {
    pass: &'p mut Pass<'a>,
    /// The offset that spans count from.
    start: usize,
    /// The value is a record on one line, whose strings the next records may continue.
    is_record: bool,
    /// The value may have been written by hand.
    is_fixture: bool,
}

impl Search<'_, '_> {
    /// `is_example` holds as long as the path here led through unlabelled objects only, as in a file of named examples.
    fn value(&mut self, value: Json<'_>, mut scope: Scope, is_example: bool) -> Step<()> {
        let range = self.start + value.span().start..self.start + value.span().end;
        match value.kind() {
            Kind::String => {
                scope.standalone |= is_example;
                strings::read_member(self.pass, range, scope, self.is_record)
            }
            Kind::Array => {
                scope.depth += 1;
                value.items().try_for_each(|item| self.value(item, scope, false))
            }
            Kind::Object if !value.is_closed() && starts_like_message(value) => Ok(()),
            Kind::Object => {
                let is_message = is_message(value);
                if is_message || value.is_closed() && self.pass.is_bare(value, scope.depth) {
                    scope.standalone |= is_example && value.span().start > 0;
                    self.lift(range, value, &scope, !is_message && !has_only_envelope_keys(value));
                    Ok(())
                } else {
                    self.object(value, scope, is_example)
                }
            }
            _ => Ok(()),
        }
    }

    fn object(&mut self, record: Json<'_>, mut scope: Scope, mut is_example: bool) -> Step<()> {
        scope = scope.inside(record);
        if let Some(entry) = RecordedEntry::of(record) {
            return self.recorded(record, &entry, scope);
        }
        scope.expects_failure |= self.is_fixture && test_case::expects_failure(record);
        is_example &= scope.labels == Default::default();
        let Some((request, response)) = StoredExchange::parts(record) else {
            return self.members(record.members(), scope, is_example);
        };
        if is_example {
            // A request and its response under one key are a conversation of their own.
            scope.labels.add_name(&record.span().start.to_le_bytes());
        }
        let Some(exchange) = StoredExchange::new(self.start, request, response) else {
            return self.members(record.members(), scope, false);
        };
        self.exchange(&exchange, scope)?;
        let others = record.members().filter(|(_, it)| !it.same(request) && !it.same(response));
        self.members(others, scope, false)
    }

    fn recorded(&mut self, record: Json<'_>, entry: &RecordedEntry<'_>, scope: Scope) -> Step<()> {
        let before = self.pass.found.entries.len();
        let scope = Scope { exchange: entry.exchange(), ..scope };
        if !entry.report_unless_message(self.pass, self.start, &scope) {
            let message = record.members().filter(|(key, _)| key.is_str("message"));
            self.members(message, Scope { on_wire: true, ..scope }, false)?;
        }
        entry.annotate(&mut self.pass.found.entries[before..]);
        Ok(())
    }

    fn exchange(&mut self, exchange: &StoredExchange<'_>, mut scope: Scope) -> Step<()> {
        scope.exchange = Some(self.pass.found.begin_exchange());
        scope.in_archive = !scope.in_document;
        scope.labels.direction = Some(Direction::FromClient);
        let has_head = exchange.report_request(self.pass, &scope);
        let before = self.pass.found.entries.len();
        // What has an HTTP method is not a message itself.
        let search = if has_head { Self::object } else { Self::value };
        search(self, exchange.request, scope, false)?;
        let has_messages = self.pass.found.entries.len() > before;
        scope.labels.direction = Some(Direction::FromServer);
        exchange.report_response(self.pass, &scope, has_messages)?;
        self.value(exchange.response, scope, false)
    }

    fn members<'j>(
        &mut self,
        members: impl Iterator<Item = (Json<'j>, Json<'j>)>,
        scope: Scope,
        is_example: bool,
    ) -> Step<()> {
        for (key, value) in members {
            let may_hold_message = match value.kind() {
                Kind::String => value.raw().len() > 2,
                _ => !value.is_empty(),
            };
            if may_hold_message {
                let mut scope = scope;
                if value.kind() != Kind::String {
                    scope.labels.read_key(key, value.kind() == Kind::Array || is_message(value));
                }
                let is_body =
                    || ["message", "payload", "body", "data"].iter().any(|name| key.is_str(name));
                scope.in_batch = value.kind() == Kind::Array && is_body();
                scope.is_keyed =
                    self.is_fixture && scope.exchange.is_none() && value.kind() != Kind::Array;
                self.value(value, scope, is_example && scope.labels.direction.is_none())?;
            }
        }
        Ok(())
    }

    /// Copies a message from its wrapper's tape, so that its spans count from its own start.
    fn lift(&mut self, range: Range<usize>, message: Json<'_>, scope: &Scope, bare: bool) {
        let tape = &mut self.pass.found.tape;
        let (root, shift) = (tape.len(), message.span().start as u32);
        tape.extend(message.tokens().iter().map(|token| token.shifted_back(shift)));
        self.pass.report_message(range, root, scope, bare);
    }
}
