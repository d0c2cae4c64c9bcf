//! Hides sensitive text in everything that a finding shows.

use std::cell::RefCell;
use std::ops::Range;

use foldhash::HashSet;
use mcplumb_scan::Message;
use mcplumb_scan::json::Json;
use mcplumb_secrets::Detector;
use mcplumb_secrets::ranges::{hide, merged};

/// This many distinct secrets of one message are also looked for out of their context.
const MAX_SECRETS: usize = 64;
/// A shorter value under a sensitive name would match ordinary words elsewhere.
const SHORTEST_NAMED: usize = 4;
const MAX_CLEAN_TEXTS: usize = 256;

/// What must not be shown of one message.
#[derive(Default)]
pub(super) struct Secrets {
    /// The places of the secrets in the chunk's text, in order.
    pub ranges: Vec<Range<usize>>,
    /// The leaks in strings. A password is known by the `password=` before it, but may recur without.
    leaks: Vec<String>,
    /// The values that are secret because of the name that they stand under.
    named: Vec<String>,
}

impl Secrets {
    /// Looks at the decoded strings, so that no escape or layer of quoting hides anything.
    pub fn of(message: Message<'_>, detector: &Detector) -> Self {
        let mut secrets = Self::default();
        let mut spans = secrets.add_named(message.text(), detector);
        for token in message.json().descendants() {
            let Some(text) = token.as_str() else { continue };
            for leak in detector.find(&text) {
                spans.push(span_of(token, &text, &leak.range));
                remember(&mut secrets.leaks, &text[leak.range]);
            }
        }
        secrets.ranges = merged(spans.into_iter().map(|span| message.place(span).range).collect());
        secrets
    }

    /// The secrets of a value that was saved from an earlier message. They have no places.
    pub fn of_json(json: &str, detector: &Detector) -> Self {
        let mut secrets = Self::default();
        secrets.add_named(json, detector);
        secrets
    }

    fn add_named(&mut self, json: &str, detector: &Detector) -> Vec<Range<usize>> {
        let spans = detector.labelled_secrets(json);
        for spelled in
            spans.iter().map(|it| &json[it.clone()]).filter(|it| it.len() >= SHORTEST_NAMED)
        {
            remember(&mut self.named, spelled);
            if let Ok(decoded) = serde_json::from_str::<String>(&format!("\"{spelled}\"")) {
                remember(&mut self.named, &decoded);
            }
        }
        spans
    }

    /// Every place in `text` that repeats a secret.
    pub fn recurrences(&self, text: &str) -> Vec<Range<usize>> {
        occurrences(self.leaks.iter().chain(&self.named), text)
    }

    /// Masks the leaks in `text`. That is enough for a pointer, which has no values.
    pub fn mask_leaks(&self, text: String, masker: &Masker<'_>) -> String {
        let text = hidden(masker.maskable(&text), text);
        hidden(occurrences(&self.leaks, &text), text)
    }

    /// Masks every secret in a text that may quote the message.
    pub fn mask(&self, text: String, masker: &Masker<'_>) -> String {
        // A leak may be only a part of a named value, so both are looked for in the original.
        hidden(merged([self.recurrences(&text), masker.maskable(&text)].concat()), text)
    }
}

/// Remembers the texts that have no leak, since the findings of a file mostly repeat a few.
pub(super) struct Masker<'d> {
    detector: &'d Detector,
    clean: RefCell<HashSet<Box<str>>>,
}

impl<'d> Masker<'d> {
    pub fn new(detector: &'d Detector) -> Self {
        Self { detector, clean: RefCell::default() }
    }

    fn maskable(&self, text: &str) -> Vec<Range<usize>> {
        let mut clean = self.clean.borrow_mut();
        if clean.contains(text) {
            return Vec::new();
        }
        let ranges = self.detector.maskable(text);
        if ranges.is_empty() && clean.len() < MAX_CLEAN_TEXTS {
            clean.insert(text.into());
        }
        ranges
    }
}

fn hidden(ranges: Vec<Range<usize>>, text: String) -> String {
    if ranges.is_empty() { text } else { hide(&text, &ranges) }
}

fn remember(texts: &mut Vec<String>, secret: &str) {
    if texts.len() < MAX_SECRETS && texts.iter().all(|it| it != secret) {
        texts.push(secret.to_owned());
    }
}

fn occurrences<'s>(secrets: impl IntoIterator<Item = &'s String>, text: &str) -> Vec<Range<usize>> {
    let matches = secrets.into_iter().flat_map(|secret| text.match_indices(secret.as_str()));
    merged(matches.map(|(start, found)| start..start + found.len()).collect())
}

/// Where `part` of a string's decoded `text` is spelled: all of the string, if it has escapes.
fn span_of(token: Json<'_>, text: &str, part: &Range<usize>) -> Range<usize> {
    let inside = token.span().start + 1..token.span().end - 1;
    if inside.len() == text.len() {
        inside.start + part.start..inside.start + part.end
    } else {
        inside
    }
}
