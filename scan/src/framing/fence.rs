//! Code fences in Markdown.

use super::yaml;
use crate::extract::pass::Pass;
use crate::extract::scope::Scope;
use crate::extract::text::{NEARBY, Step};
use crate::limits::MAX_SIZE;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Fences {
    open: Option<Fence>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Fence {
    marker: u8,
    length: usize,
    content: Content,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Content {
    Json,
    Yaml,
    Diff,
    Unspecified,
    Code,
}

impl Fences {
    /// Reads the line at `start` if it opens or closes a fence.
    pub fn read_line(&mut self, pass: &mut Pass<'_>, start: usize) -> Step<Option<usize>> {
        let text = pass.text;
        let line = text.rest_of_line(start, NEARBY)?;
        match (self.open, Fence::on(line)) {
            (Some(open), _) if open.is_closed_by(line) => self.open = None,
            (None, Some(fence)) if !pass.line.scope.in_patch => self.open = Some(fence),
            _ => return Ok(None),
        }
        let content = text.next_line(start)?;
        let Some(fence) = self.open.filter(|fence| fence.content == Content::Yaml) else {
            return Ok(Some(content));
        };
        let mut end = content;
        while end - content < MAX_SIZE
            && !fence.is_closed_by(text.rest_of_line(end, NEARBY)?)
            && end < text.len()
        {
            end = text.next_line(end)?;
        }
        Ok(Some(if yaml::read(pass, content..end)? { end } else { content }))
    }

    pub fn apply(self, scope: &mut Scope) {
        let content = self.open.map(|fence| fence.content);
        scope.expects_json = content == Some(Content::Json);
        scope.in_patch = content == Some(Content::Diff);
        scope.is_code = !matches!(content, Some(Content::Json | Content::Unspecified));
    }
}

impl Fence {
    /// The fence on `line`, which may be in a list or a block quote.
    fn on(line: &str) -> Option<Self> {
        let line = line.trim_start_matches(|c: char| " \t>-*+.)".contains(c) || c.is_ascii_digit());
        let marker = line.bytes().next().filter(|marker| b"`~".contains(marker))?;
        let info = line.trim_start_matches(char::from(marker)).to_lowercase();
        let mut words = info.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
        // Highlighters also accept `diff-json` and `json diff`.
        let is_diff = words.clone().take(2).any(|word| ["diff", "udiff", "patch"].contains(&word));
        let content = match words.next() {
            _ if is_diff => Content::Diff,
            Some("json" | "jsonc" | "jsonl" | "ndjson") => Content::Json,
            Some("yaml" | "yml") => Content::Yaml,
            None | Some("http" | "sse" | "log") => Content::Unspecified,
            Some(_) => Content::Code,
        };
        let length = line.bytes().take_while(|&byte| byte == marker).count();
        (length >= 3 && !info.contains('`')).then_some(Self { marker, length, content })
    }

    fn is_closed_by(self, line: &str) -> bool {
        // In a diff, a fence behind `+` or `-` is part of the change.
        let is_changed = self.content == Content::Diff && line.trim_start().starts_with(['+', '-']);
        !is_changed
            && Self::on(line)
                .is_some_and(|other| other.marker == self.marker && other.length >= self.length)
    }
}
