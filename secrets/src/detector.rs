//! Combines the searches, and applies the user's patterns.

use std::borrow::Cow;
use std::ops::Range;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use regex::Regex;

use crate::escapes::search_layers;
use crate::key_lines::KeyLines;
use crate::lookalikes::is_lookalike;
use crate::ranges::{hide, merged};
use crate::structure::{self, Values};
use crate::text::{is_base64, is_random, runs};
use crate::{
    Class, Leak, assignments, certain, clues, commands, email, long_words, names, numbers, phones,
    places, tokens,
};

type Search = fn(&str, &mut Vec<Leak>);
type Searches = [(u64, Search)];

/// Each search runs only if the text has one of its clues. Where two searches find the same text,
/// the earlier one names it.
const FORMATS: [(u64, Search); 2] =
    [(clues::DASHES, tokens::private_keys), (clues::LONG_WORD, tokens::find)];
const LABELLED: [(u64, Search); 4] = [
    (clues::AT, assignments::in_urls),
    (clues::ASSIGNMENT | clues::LONG_WORD | clues::DASHES | clues::KEYWORD, assignments::find),
    (clues::ASSIGNMENT, assignments::in_logins),
    (clues::DASHES, commands::find),
];
const OTHERS: [(u64, Search); 6] = [
    (clues::AT, email::find),
    (clues::DIGITS, numbers::find),
    (clues::DIGITS, phones::find),
    (clues::DOTTED, places::dotted_names),
    (clues::ASSIGNMENT, places::ipv6_addresses),
    (clues::SLASH, places::home_folders),
];

/// A shorter secret is not looked for away from its label, because it would match ordinary text.
const SHORTEST_KNOWN: usize = 6;

#[derive(Debug, Clone, Default)]
pub struct Detector {
    allow: Vec<Regex>,
    extra: Vec<Regex>,
    known: Vec<String>,
}

impl Detector {
    /// A leak in which an `allow` pattern matches is dropped. A match of `extra` is a credential.
    pub fn new(allow: &[String], extra: &[String]) -> Result<Self, regex::Error> {
        let mut detector = Self::default();
        detector.add_patterns(allow, extra)?;
        Ok(detector)
    }

    /// Adds to the patterns that were given to [`Self::new`].
    pub fn add_patterns(&mut self, allow: &[String], extra: &[String]) -> Result<(), regex::Error> {
        for (compiled, patterns) in [(&mut self.allow, allow), (&mut self.extra, extra)] {
            for pattern in patterns {
                if compiled.iter().all(|it| it.as_str() != pattern) {
                    compiled.push(Regex::new(pattern)?);
                }
            }
        }
        Ok(())
    }

    /// Treats `secret` as a credential wherever it occurs.
    pub fn add_secret(&mut self, secret: &str) {
        if secret.len() >= SHORTEST_KNOWN && self.known.iter().all(|it| it != secret) {
            self.known.push(secret.to_owned());
        }
    }

    /// Adds the credentials in a command line or a URL, so that they are masked without their
    /// labels too. Any random part of a URL counts.
    pub fn add_secrets_of(&mut self, text: &str) {
        let mut ranges = self.hidden(text, Values::All, &[]);
        let is_in_part = |byte: u8| !byte.is_ascii_whitespace() && !b"/?&=#:@\"".contains(&byte);
        for url in runs(text, |byte| !byte.is_ascii_whitespace()) {
            let Some(host) = text[url.clone()].find("://").map(|it| url.start + it) else {
                continue;
            };
            let parts =
                runs(&text[host..url.end], is_in_part).map(|it| host + it.start..host + it.end);
            ranges.extend(parts.filter(|part| {
                let is_uuid = text[part.clone()].split('-').map(str::len).eq([8, 4, 4, 4, 12]);
                is_uuid || is_random(&text[part.clone()])
            }));
        }
        ranges.into_iter().for_each(|range| self.add_secret(&text[range]));
    }

    /// The leaks in `text`, in order. Ordinary text costs no allocation.
    ///
    /// Leaks of one class never overlap. Leaks of different classes may, so that a caller that
    /// ignores one class still sees the others.
    #[inline]
    pub fn find(&self, text: &str) -> Vec<Leak> {
        match clues::of(text) {
            0 if !self.has_own_secrets() => Vec::new(),
            clues => {
                let mut leaks = self.search(text, clues, &LABELLED, &OTHERS);
                leaks.retain(|leak| !is_lookalike(text, leak));
                leaks
            }
        }
    }

    /// Whether [`Self::find`] may find anything in a string of this JSON text.
    pub fn may_have_leaks(&self, json: &str) -> bool {
        self.has_own_secrets() || clues::may_be_in_json(json)
    }

    /// The credentials in `text` whose format leaves no doubt, and matches of `extra`, in order.
    pub fn find_credentials(&self, text: &str) -> Vec<Leak> {
        self.finish(text, certain::find(text))
    }

    /// Whether [`Self::find_credentials`] may find anything in a string of this JSON text.
    #[inline]
    pub fn may_have_credentials(&self, json: &str) -> bool {
        self.has_own_secrets() || !certain::find(json).is_empty()
    }

    /// The credential in the value of an `Authorization` header, unless it is a stand-in.
    pub fn find_in_authorization(&self, value: &str) -> Option<Leak> {
        let found = certain::in_authorization(value).into_iter().chain(certain::find(value));
        self.finish(value, found.collect()).into_iter().next()
    }

    /// Replaces each character of each leak with `*`, so that columns stay where they were.
    pub fn mask<'t>(&self, text: &'t str) -> Cow<'t, str> {
        match &self.maskable(text)[..] {
            [] => Cow::Borrowed(text),
            ranges => Cow::Owned(hide(text, ranges)),
        }
    }

    /// What [`Self::mask`] hides: the leaks, and the harmless text that only resembles one.
    pub fn maskable(&self, text: &str) -> Vec<Range<usize>> {
        let leaks = self.search(text, clues::of(text), &LABELLED, &OTHERS);
        merged(leaks.into_iter().map(|leak| leak.range).collect())
    }

    /// What must not be shown of an excerpt of a file or a log, in order: leaks of every class,
    /// values under sensitive names and the bodies of keys, behind any layers of escapes.
    pub fn sensitive(&self, excerpt: &str) -> Vec<Range<usize>> {
        let mut ranges = self.hidden(excerpt, Values::All, &OTHERS);
        for word in long_words::find(excerpt) {
            let encoded = runs(&excerpt[word.clone()], is_base64);
            let encoded = encoded.map(|run| word.start + run.start..word.start + run.end);
            ranges.extend(encoded.filter(|run| self.encodes_secret(&excerpt[run.clone()])));
        }
        merged(ranges)
    }

    /// Writes `*` for each character that is [`Self::sensitive`], and keeps line breaks.
    pub fn mask_excerpt(&self, excerpt: &str) -> String {
        hide(excerpt, &self.sensitive(excerpt))
    }

    /// The credentials among what is [`Self::sensitive`], if any of them could have a label. Most
    /// texts are dismissed quickly.
    pub fn labelled_secrets(&self, text: &str) -> Vec<Range<usize>> {
        if names::appear_in(text) { self.hidden(text, Values::All, &[]) } else { Vec::new() }
    }

    pub(crate) fn credentials_in_report(&self, field: &str) -> Vec<Range<usize>> {
        self.hidden(field, Values::Quoted, &[])
    }

    /// Whether it has any patterns or secrets beyond those that are built in.
    pub fn has_own_secrets(&self) -> bool {
        !self.extra.is_empty() || !self.known.is_empty()
    }

    fn hidden(&self, text: &str, values: Values, others: &Searches) -> Vec<Range<usize>> {
        let search = |text: &str| {
            let has_name = names::appear_in(text);
            let labelled: &[_] = if has_name { &LABELLED } else { &[] };
            let leaks = self.search(text, clues::of(text), labelled, others);
            let mut ranges: Vec<_> = leaks.into_iter().map(|leak| leak.range).collect();
            let mut eager = KeyLines::in_text(text);
            if has_name {
                eager.extend(structure::find(text, values));
            }
            ranges.extend(eager.into_iter().filter(|range| !self.allows(&text[range.clone()])));
            ranges
        };
        merged(search_layers(text, &search, |range| range))
    }

    fn encodes_secret(&self, word: &str) -> bool {
        // In `NAME=base64`, the encoded text follows the sign.
        let encoded = word.trim_end_matches('=').rsplit('=').next().unwrap_or(word);
        let decoded =
            STANDARD_NO_PAD.decode(encoded).ok().and_then(|it| String::from_utf8(it).ok());
        decoded.is_some_and(|text| !self.hidden(&text, Values::All, &OTHERS).is_empty())
    }

    fn search(&self, text: &str, clues: u64, labelled: &Searches, others: &Searches) -> Vec<Leak> {
        let mut leaks = Vec::new();
        for (_, search) in
            FORMATS.iter().chain(labelled).chain(others).filter(|it| clues & it.0 != 0)
        {
            search(text, &mut leaks);
        }
        self.finish(text, leaks)
    }

    /// Adds the user's secrets, joins the overlapping leaks of each class, and drops allowed ones.
    fn finish(&self, text: &str, mut leaks: Vec<Leak>) -> Vec<Leak> {
        let matches = self.extra.iter().flat_map(|it| it.find_iter(text)).map(|it| it.range());
        let known = self.known.iter().flat_map(|secret| text.match_indices(secret.as_str()));
        let own = matches.chain(known.map(|(start, found)| start..start + found.len()));
        let own = own.filter(|range| !range.is_empty());
        leaks.extend(own.map(|range| Class::Credential.at(range, "a configured secret")));
        leaks.sort_by_key(|leak| (leak.class, leak.range.start));
        leaks.dedup_by(|next, kept| {
            let overlap = next.class == kept.class && next.range.start < kept.range.end;
            if overlap {
                kept.range.end = kept.range.end.max(next.range.end);
            }
            overlap
        });
        leaks.sort_by_key(|leak| leak.range.start);
        leaks.retain(|leak| !self.allows(&text[leak.range.clone()]));
        leaks
    }

    fn allows(&self, found: &str) -> bool {
        self.allow.iter().any(|pattern| pattern.is_match(found))
    }
}
