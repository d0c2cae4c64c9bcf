//! Hides sensitive text in everything that a finding shows.

use std::ops::Range;

use mcplumb_scan::Message;
use mcplumb_scan::json::Json;

use crate::leaks::Detector;

/// Distinct secrets of one message that are also looked for out of their context.
const MAX_SECRETS: usize = 64;

/// What must not be shown of one message.
pub(crate) struct Secrets {
    /// In the chunk's text, in order.
    pub ranges: Vec<Range<usize>>,
    /// A password is known by the `password=` before it, but may recur without.
    texts: Vec<String>,
}

impl Secrets {
    /// Looks at the decoded strings, so that no escape or layer of quoting hides anything.
    pub fn of(message: Message<'_>, detector: &Detector) -> Self {
        let mut secrets = Self { ranges: Vec::new(), texts: Vec::new() };
        for token in message.json().descendants() {
            let Some(text) = token.as_str() else { continue };
            for leak in detector.find(&text) {
                secrets.ranges.push(message.place(span_of(token, &text, &leak.range)).range);
                let secret = &text[leak.range];
                if secrets.texts.len() < MAX_SECRETS && !secrets.texts.iter().any(|it| it == secret)
                {
                    secrets.texts.push(secret.to_owned());
                }
            }
        }
        secrets.ranges = merged(secrets.ranges);
        secrets
    }

    pub fn recurrences<'s>(&'s self, text: &'s str) -> impl Iterator<Item = Range<usize>> + 's {
        let matches = self.texts.iter().flat_map(|secret| text.match_indices(secret.as_str()));
        matches.map(|(start, found)| start..start + found.len())
    }

    pub fn mask(&self, text: &str, detector: &Detector) -> String {
        let text = detector.mask(text);
        hide(&text, &merged(self.recurrences(&text).collect()))
    }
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

/// What is sensitive in a line of a file, as it stands and with its JSON strings decoded.
pub(crate) fn sensitive_in_line(line: &str, detector: &Detector) -> Vec<Range<usize>> {
    let mut ranges: Vec<_> = detector.find(line).into_iter().map(|leak| leak.range).collect();
    let is_escaped =
        |at: &usize| line[..*at].bytes().rev().take_while(|it| *it == b'\\').count() % 2 == 1;
    let quotes = memchr::memchr_iter(b'"', line.as_bytes()).filter(|at| !is_escaped(at));
    let mut previous = None;
    for close in quotes {
        let Some(open) = previous.replace(close) else { continue };
        let literal = &line[open..=close];
        if literal.contains('\\')
            && let Ok(decoded) = serde_json::from_str::<String>(literal)
            && detector
                .find(&decoded)
                .iter()
                .any(|leak| !literal.contains(&decoded[leak.range.clone()]))
        {
            ranges.push(open + 1..close);
        }
    }
    merged(ranges)
}

/// Sorts ranges, and joins those that touch.
pub(crate) fn merged(mut ranges: Vec<Range<usize>>) -> Vec<Range<usize>> {
    ranges.sort_unstable_by_key(|range| range.start);
    ranges.dedup_by(|next, kept| {
        let touches = next.start <= kept.end;
        if touches {
            kept.end = kept.end.max(next.end);
        }
        touches
    });
    ranges
}

/// The parts of [`merged`] ranges that lie within `window`, counted from its start.
pub(crate) fn within(
    ranges: &[Range<usize>],
    window: Range<usize>,
) -> impl Iterator<Item = Range<usize>> {
    let Range { start, end } = window;
    let from = ranges.partition_point(|range| range.end <= start);
    let inside = ranges[from..].iter().take_while(move |range| range.start < end);
    inside.map(move |range| range.start.max(start) - start..range.end.min(end) - start)
}

/// Writes `*` for each character in the [`merged`] ranges, so that columns stay true.
pub(crate) fn hide(text: &str, ranges: &[Range<usize>]) -> String {
    let mut hidden = String::with_capacity(text.len());
    let mut copied = 0;
    for range in ranges {
        hidden.push_str(&text[copied..range.start]);
        hidden.extend(text[range.clone()].chars().map(|_| '*'));
        copied = range.end;
    }
    hidden + &text[copied..]
}
