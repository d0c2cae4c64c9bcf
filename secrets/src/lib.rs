//! Finds and masks credentials, personal data and internal names in decoded text.
//!
//! One cheap pass looks for clues, and only the searches that a clue calls for are run. Each
//! search looks a bounded distance around a candidate, so time is linear in the text.

mod assignments;
mod checksums;
mod clues;
mod email;
mod numbers;
mod phones;
mod places;
pub mod ranges;
#[cfg(test)]
mod tests;
mod text;
mod tokens;

use std::borrow::Cow;
use std::ops::Range;

use regex::Regex;

use crate::ranges::{hide, merged};

/// Ordered from the gravest down.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Class {
    Credential,
    Personal,
    Internal,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Leak {
    /// The bytes of the whole sensitive part.
    pub range: Range<usize>,
    pub class: Class,
    /// A noun phrase, such as "a GitHub token".
    pub what: &'static str,
}

impl Class {
    fn at(self, range: Range<usize>, what: &'static str) -> Leak {
        Leak { range, class: self, what }
    }
}

type Search = fn(&str, &mut Vec<Leak>);

/// Where two searches find the same text, the earlier one names it.
const SEARCHES: [(u64, Search); 11] = [
    (clues::DASHES, tokens::private_keys),
    (clues::LONG_WORD, tokens::find),
    (clues::AT, assignments::in_urls),
    (clues::ASSIGNMENT | clues::LONG_WORD | clues::DASHES | clues::KEYWORD, assignments::find),
    (clues::ASSIGNMENT, assignments::in_logins),
    (clues::AT, email::find),
    (clues::DIGITS, numbers::find),
    (clues::DIGITS, phones::find),
    (clues::DOTTED, places::dotted_names),
    (clues::ASSIGNMENT, places::ipv6_addresses),
    (clues::SLASH, places::home_folders),
];

#[derive(Debug, Clone, Default)]
pub struct Detector {
    allow: Vec<Regex>,
    extra: Vec<Regex>,
}

impl Detector {
    /// A leak in which an `allow` pattern matches is dropped. A match of `extra` is a credential.
    pub fn new(allow: &[String], extra: &[String]) -> Result<Self, regex::Error> {
        let compile = |patterns: &[String]| -> Result<_, _> {
            patterns.iter().map(|pattern| Regex::new(pattern)).collect()
        };
        Ok(Self { allow: compile(allow)?, extra: compile(extra)? })
    }

    /// The leaks in `text`, in order. Ordinary text costs no allocation.
    ///
    /// Leaks of one class never overlap. Leaks of different classes may, so that a caller that
    /// ignores one class still sees the others.
    #[inline]
    pub fn find(&self, text: &str) -> Vec<Leak> {
        match clues::of(text) {
            0 if self.extra.is_empty() => Vec::new(),
            clues => self.search(text, clues),
        }
    }

    /// Replaces each character of each leak with `*`, so that columns stay where they were.
    pub fn mask<'t>(&self, text: &'t str) -> Cow<'t, str> {
        let leaks = self.find(text);
        if leaks.is_empty() {
            return Cow::Borrowed(text);
        }
        Cow::Owned(hide(text, &merged(leaks.into_iter().map(|leak| leak.range).collect())))
    }

    /// What is sensitive in a line of a file, as it stands and with its JSON strings decoded.
    pub fn sensitive_in_line(&self, line: &str) -> Vec<Range<usize>> {
        let mut ranges: Vec<_> = self.find(line).into_iter().map(|leak| leak.range).collect();
        let is_escaped =
            |at: &usize| line[..*at].bytes().rev().take_while(|it| *it == b'\\').count() % 2 == 1;
        let quotes = memchr::memchr_iter(b'"', line.as_bytes()).filter(|at| !is_escaped(at));
        let mut previous = None;
        for close in quotes {
            let Some(open) = previous.replace(close) else { continue };
            let literal = &line[open..=close];
            if literal.contains('\\')
                && let Ok(decoded) = serde_json::from_str::<String>(literal)
                && self
                    .find(&decoded)
                    .iter()
                    .any(|leak| !literal.contains(&decoded[leak.range.clone()]))
            {
                ranges.push(open + 1..close);
            }
        }
        merged(ranges)
    }

    fn search(&self, text: &str, clues: u64) -> Vec<Leak> {
        let mut leaks = Vec::new();
        for (_, search) in SEARCHES.iter().filter(|(needs, _)| clues & needs != 0) {
            search(text, &mut leaks);
        }
        let matches = self.extra.iter().flat_map(|pattern| pattern.find_iter(text));
        let ranges = matches.map(|found| found.range()).filter(|range| !range.is_empty());
        leaks.extend(ranges.map(|range| Class::Credential.at(range, "a configured secret")));
        leaks.sort_by_key(|leak| (leak.class, leak.range.start));
        leaks.dedup_by(|next, kept| {
            let overlap = next.class == kept.class && next.range.start < kept.range.end;
            if overlap {
                kept.range.end = kept.range.end.max(next.range.end);
            }
            overlap
        });
        leaks.sort_by_key(|leak| leak.range.start);
        leaks.retain(|leak| !self.allow.iter().any(|it| it.is_match(&text[leak.range.clone()])));
        leaks
    }
}
