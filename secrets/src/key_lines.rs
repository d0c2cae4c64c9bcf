//! The body of a private key, when it is seen a line at a time or without its first line.

use std::ops::Range;

use crate::text::{is_base64, switches};

/// The widths at which OpenSSL, OpenSSH and MIME wrap base64.
const WIDTHS: [usize; 3] = [64, 70, 76];

const BEGIN: &str = "-----BEGIN ";

/// Remembers whether the lines so far have ended inside a key.
#[derive(Debug, Default)]
pub(crate) struct KeyLines {
    is_inside: bool,
}

impl KeyLines {
    pub fn in_text(text: &str) -> Vec<Range<usize>> {
        let (mut state, mut end) = (Self::default(), 0);
        let in_line = |line: &str| {
            let start = end;
            end += line.len();
            state.next(line).map(|range| start + range.start..start + range.end)
        };
        text.split_inclusive('\n').filter_map(in_line).collect()
    }

    pub fn is_inside(&self) -> bool {
        self.is_inside
    }

    /// The part of the next line that belongs to a key. A log's prefix may come before it.
    pub fn next(&mut self, line: &str) -> Option<Range<usize>> {
        if line.contains(BEGIN)
            && let Some((_, last)) = line.rsplit_once(BEGIN)
        {
            self.is_inside = last.contains("PRIVATE KEY") && !last.contains("-----END ");
            return None;
        }
        let content = line.trim_end().trim_end_matches("\\n\"").trim_end_matches(['"', '\'', ',']);
        let length = content.bytes().rev().take_while(|byte| is_base64(*byte)).count();
        let range = content.len() - length..content.len();
        let (before, word) = (&content[..range.start], &content[range.clone()]);
        let is_whole_word = before.is_empty() || before.ends_with([' ', '\t', '"', '\'']);
        // An encrypted key has headers and a blank line before its body.
        if self.is_inside
            && (before.contains("Proc-Type:")
                || before.contains("DEK-Info:")
                || line.trim().is_empty())
        {
            return None;
        }
        let is_body =
            is_whole_word && (is_full_line(word) || (self.is_inside && is_last_line(word)));
        self.is_inside = is_body;
        is_body.then_some(range)
    }
}

/// A checksum of the same length is in one case.
pub(crate) fn is_full_line(word: &str) -> bool {
    WIDTHS.contains(&word.len())
        && word.contains(char::is_uppercase)
        && word.contains(char::is_lowercase)
        && switches(word) >= 12
}

fn is_last_line(word: &str) -> bool {
    word.len() >= 16 || word.ends_with('=') || (word.len() >= 4 && switches(word) > 0)
}
