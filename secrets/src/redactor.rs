//! Masks the credentials in a program's output, and keeps JSON, XML and colours intact.

use std::borrow::Cow;
use std::ops::Range;

use crate::key_lines::{self, KeyLines};
use crate::ranges::{hide, merged};
use crate::text::{is_base64, runs};
use crate::{Detector, escapes, long_words, names, tokens};

/// The syntax of the output. A mask never crosses from one of its fields into the next.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Syntax {
    Text,
    Json,
    Xml,
}

/// Masks one stream of output, whose first characters tell its syntax.
#[derive(Debug, Default)]
pub struct Redactor {
    syntax: Option<Syntax>,
    key_lines: KeyLines,
}

impl Redactor {
    /// For a stream that is never JSON or XML.
    pub fn for_text() -> Self {
        Self { syntax: Some(Syntax::Text), ..Self::default() }
    }

    /// Masks the next whole lines of the stream. Each character of a credential becomes `*`.
    pub fn redact<'t>(&mut self, lines: &'t str, detector: &Detector) -> Cow<'t, str> {
        let syntax = *self.syntax.get_or_insert_with(|| Syntax::of(lines));
        let needs_search =
            |text: &str| detector.has_own_secrets() || names::appear_in(text) || has_token(text);
        if !self.key_lines.is_inside() && !needs_search(lines) {
            return lines.into();
        }
        let (mut found, mut start) = (Vec::new(), 0);
        for line in lines.split_inclusive('\n') {
            let mut add = |offset: usize, range: Range<usize>| {
                found.push(start + offset + range.start..start + offset + range.end);
            };
            if syntax == Syntax::Text
                && let Some(range) = self.key_lines.next(line)
            {
                add(0, range);
            }
            if needs_search(line) {
                for field in syntax.fields(line) {
                    for range in detector.credentials_in_report(&line[field.clone()]) {
                        add(field.start, range);
                    }
                }
            }
            start += line.len();
        }
        if found.is_empty() { lines.into() } else { hide(lines, &merged(found)).into() }
    }
}

impl Syntax {
    fn of(output: &str) -> Self {
        match output.as_bytes() {
            [b'{' | b'[', b'"' | b'\n' | b'{', ..] => Self::Json,
            [b'<', b'?', ..] => Self::Xml,
            _ => Self::Text,
        }
    }

    /// The parts of `line` between its delimiters.
    fn fields(self, line: &str) -> Vec<Range<usize>> {
        let bytes = line.as_bytes();
        let (mut fields, mut start, mut at) = (Vec::new(), 0, 0);
        while at < bytes.len() {
            let delimiter = match (self, &bytes[at..]) {
                (Self::Json, [b'\\', _, ..]) => {
                    at += 2;
                    continue;
                }
                (Self::Json, [b'"', ..]) | (Self::Xml, [b'"' | b'<' | b'>', ..]) => 1,
                (Self::Text, [0x1b, rest @ ..]) => {
                    1 + rest.iter().take(16).position(|byte| *byte == b'm').map_or(0, |end| end + 1)
                }
                // This is a line break in an annotation for GitHub.
                (Self::Text, [b'%', b'0', b'A', ..]) if line.starts_with("::") => 3,
                _ => 0,
            };
            if delimiter > 0 {
                fields.push(start..at);
                start = at + delimiter;
            }
            at += delimiter.max(1);
        }
        fields.push(start..bytes.len());
        match self {
            // Only every second part is a string, and a masked number would not be JSON.
            Self::Json => fields.into_iter().skip(1).step_by(2).collect(),
            _ => fields,
        }
    }
}

fn has_token(text: &str) -> bool {
    let search = |word: &str| {
        let mut leaks = Vec::new();
        tokens::find(word, &mut leaks);
        leaks
    };
    long_words::find(text).map(|range| &text[range]).any(|word| {
        runs(word, is_base64).any(|run| key_lines::is_full_line(&word[run]))
            || !escapes::search_layers(word, &search, |leak| &mut leak.range).is_empty()
    })
}
