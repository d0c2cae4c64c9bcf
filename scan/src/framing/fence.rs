//! Code fences in Markdown.

use super::{members, yaml};
use crate::extract::pass::Pass;
use crate::extract::scope::Scope;
use crate::extract::text::{NEARBY, Step};
use crate::found::EntryKind;
use crate::limits::MAX_SIZE;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Fences {
    open: Option<Fence>,
    /// A directive gives the type of the open block, or else of the next.
    is_typed: bool,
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
    /// JavaScript or TypeScript.
    Script,
    Unspecified,
    Code,
}

impl Fences {
    /// Reads the line at `start` if it opens or closes a fence, or is a directive.
    pub fn read_line(&mut self, pass: &mut Pass<'_>, start: usize) -> Step<Option<usize>> {
        let text = pass.text;
        let line = text.rest_of_line(start, NEARBY)?;
        let fence = match (self.open, Fence::on(line)) {
            (Some(open), _) if open.is_closed_by(line) => {
                *self = Self::default();
                return text.next_line(start).map(Some);
            }
            (None, Some(fence)) if !pass.line.scope.in_patch => fence,
            (None, _) => return Ok(self.read_directive(pass, start, line)),
            _ => return Ok(None),
        };
        self.open = Some(fence);
        self.apply(&mut pass.line.scope);
        let (scope, is_json) = (pass.line.scope, fence.content == Content::Json);
        pass.report(start..start + line.trim_end().len(), &scope, EntryKind::Block { is_json });
        let content = text.next_line(start)?;
        let has_members = is_json && members::may_start(text.rest_of_line(content, NEARBY)?);
        if fence.content != Content::Yaml && !has_members {
            return Ok(Some(content));
        }
        let mut end = content;
        while end - content < MAX_SIZE
            && !fence.is_closed_by(text.rest_of_line(end, NEARBY)?)
            && end < text.len()
        {
            end = text.next_line(end)?;
        }
        pass.line.scope.is_code = false;
        let prefix = line.split(char::from(fence.marker)).next().unwrap_or_default();
        let was_read = match has_members {
            true => members::read(pass, content..end)?,
            false => yaml::read(pass, content..end, prefix)?,
        };
        Ok(Some(if was_read { end } else { content }))
    }

    /// Reads `<!-- mcplumb: ... -->` or MDX's `{/* mcplumb: ... */}`, alone on its line.
    fn read_directive(&mut self, pass: &mut Pass<'_>, start: usize, line: &str) -> Option<usize> {
        let comment = line.trim_start_matches([' ', '\t', '>']);
        let (rest, close) = [("<!--", "-->"), ("{/*", "*/}")]
            .into_iter()
            .find_map(|(open, close)| Some((comment.strip_prefix(open)?, close)))?;
        let rest = rest.trim_start().strip_prefix("mcplumb:")?.trim_start();
        let directive = rest.split(close).next().unwrap_or(rest).trim_end();
        self.is_typed |= directive.split([' ', ',']).any(|word| word.starts_with("type="));
        let (at, scope) = (start + line.len() - rest.len(), pass.line.scope);
        pass.report(at..at + directive.len(), &scope, EntryKind::Directive);
        Some(start + line.len())
    }

    pub fn apply(self, scope: &mut Scope) {
        let content = self.open.map(|fence| fence.content);
        scope.in_block = content.is_some();
        scope.in_script = content == Some(Content::Script);
        scope.is_typed = self.is_typed && scope.in_block;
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
            Some("js" | "jsx" | "javascript" | "json5" | "ts" | "tsx" | "typescript") => {
                Content::Script
            }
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
