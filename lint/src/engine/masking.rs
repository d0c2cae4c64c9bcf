//! Hides sensitive text in everything that a finding shows.

use std::ops::Range;

use mcplumb_scan::Message;
use mcplumb_scan::json::Json;
use mcplumb_secrets::Detector;
use mcplumb_secrets::ranges::{hide, merged};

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
