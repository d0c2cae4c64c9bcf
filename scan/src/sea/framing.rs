//! Lines that frame messages rather than hold them, and lines that should not be there.

use super::{NEARBY, Scope, Sea, Step};
use crate::chunk::What;
use crate::derive::quoted::Quoting;
use crate::derive::yaml;
use crate::format::Format;
use crate::item::Limit;
use crate::json::{Fault, MAX_SIZE, SyntaxError};
use crate::labels::Labels;

/// An open code block in Markdown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Fence {
    marker: u8,
    length: usize,
    pub content: Content,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Content {
    Json,
    Yaml,
    Unspecified,
    Code,
}

impl Fence {
    /// The fence on `line`, which may be in a list or a block quote.
    fn on(line: &str) -> Option<Self> {
        let line = line.trim_start_matches(|c: char| " \t>-*+.)".contains(c) || c.is_ascii_digit());
        let marker = line.bytes().next().filter(|marker| b"`~".contains(marker))?;
        let info = line.trim_start_matches(char::from(marker));
        let language = info
            .trim_start_matches([' ', '{', '.'])
            .split(|c: char| !c.is_alphanumeric())
            .next()?;
        let content = match language.to_lowercase().as_str() {
            "json" | "jsonc" | "jsonl" | "ndjson" => Content::Json,
            "yaml" | "yml" => Content::Yaml,
            "" | "http" | "sse" | "log" => Content::Unspecified,
            _ => Content::Code,
        };
        let length = line.len() - info.len();
        (length >= 3 && !info.contains('`')).then_some(Self { marker, length, content })
    }

    fn is_closed_by(self, line: &str) -> bool {
        Self::on(line)
            .is_some_and(|other| other.marker == self.marker && other.length >= self.length)
    }
}

impl Sea<'_> {
    /// Deals with the line at `start` if it frames messages, and then returns where to go on.
    #[inline]
    pub(super) fn framing(&mut self, start: usize) -> Step<Option<usize>> {
        let Some(format) = self.format().filter(|_| !self.state.is_mid_line) else {
            return Ok(None);
        };
        if !std::mem::replace(&mut self.state.has_begun, true) && format == Format::Yaml {
            let end = self.reach(start, MAX_SIZE)?;
            if self.yaml(start..end, end < self.text.len())? {
                return Ok(Some(end));
            }
        }
        match (format, self.text.as_bytes()[start]) {
            (_, b'{') => Ok(None),
            (Format::Markdown, _) => self.fence(start),
            (Format::Snapshot, b'e') => self.snapshot(start),
            (_, b'-') => self.section(start).map(|()| None),
            (_, b'0'..=b'9') => self.partial_cri_record(start),
            _ => Ok(None),
        }
    }

    pub(super) fn next_line(&self, at: usize) -> Step {
        Ok(self.text.ceil_char_boundary(at + self.rest_of_line(at, MAX_SIZE * 2)?.len() + 1))
    }

    fn fence(&mut self, start: usize) -> Step<Option<usize>> {
        let line = self.rest_of_line(start, NEARBY)?;
        match (self.state.fence, Fence::on(line)) {
            (Some(open), _) if open.is_closed_by(line) => self.state.fence = None,
            (None, Some(fence)) => self.state.fence = Some(fence),
            _ => return Ok(None),
        }
        let content = self.next_line(start)?;
        let Some(fence) = self.state.fence.filter(|fence| fence.content == Content::Yaml) else {
            return Ok(Some(content));
        };
        let mut end = content;
        while end - content < MAX_SIZE
            && !fence.is_closed_by(self.rest_of_line(end, NEARBY)?)
            && end < self.text.len()
        {
            end = self.next_line(end)?;
        }
        Ok(Some(if self.yaml(content..end, false)? { end } else { content }))
    }

    /// Scans `range` as YAML. False if it is none, and is to be scanned as text.
    fn yaml(&mut self, range: std::ops::Range<usize>, is_too_large: bool) -> Step<bool> {
        let text = &self.text[range.clone()];
        let message_key =
            text.find("jsonrpc:").map(|at| range.start + at..range.start + at + "jsonrpc".len());
        if is_too_large {
            message_key.into_iter().for_each(|key| self.report(key, What::Refused(Limit::Size)));
            return Ok(false);
        }
        match yaml::transcribe(self.text, range.clone()) {
            Ok(layer) => return self.descend(layer, self.scope).map(|()| true),
            Err(error) if message_key.is_some() => {
                let token = SyntaxError::new(&self.text[..range.end], error.at, Fault::End).span;
                let in_document = self.scope.in_document || text.contains("{{");
                self.report(range, What::Broken { token, cause: error.cause, in_document });
            }
            Err(_) => {}
        }
        Ok(false)
    }

    /// Jest and Vitest keep each snapshot in a template literal.
    fn snapshot(&mut self, start: usize) -> Step<Option<usize>> {
        let line = self.rest_of_line(start, NEARBY)?;
        match line.find("`] = `").filter(|_| line.starts_with("exports[`")) {
            Some(at) => {
                self.quoted(start + at + "`] = `".len(), Quoting::Backslash(b'`')).map(Some)
            }
            None => Ok(None),
        }
    }

    /// A txtar archive starts each file with `-- name --`.
    fn section(&mut self, start: usize) -> Step<()> {
        let line = self.rest_of_line(start, NEARBY)?.trim_end();
        if let Some(name) = line.strip_prefix("-- ").and_then(|rest| rest.strip_suffix(" --")) {
            let mut labels = Labels::default();
            labels.read_lone_word(name.split('.').next().unwrap_or(name).as_bytes());
            self.state.section = labels.direction;
        }
        Ok(())
    }

    /// The scope of this line, before its own labels.
    #[inline]
    pub(super) fn ambient_scope(&self) -> Scope {
        let mut scope = self.scope;
        scope.labels.direction = self.state.section.or(scope.labels.direction);
        scope.depth += self.state.entered;
        match self.format() {
            Some(Format::Markdown) => {
                scope.is_code = self
                    .state
                    .fence
                    .is_none_or(|fence| matches!(fence.content, Content::Code | Content::Yaml));
            }
            Some(Format::Code) => scope.is_code = true,
            Some(Format::Log) => scope.is_logged = true,
            _ => {}
        }
        scope
    }

    /// Judges what is left of the line that ends at `end`, and returns `end`.
    #[inline]
    pub(super) fn finish_line(&mut self, end: usize) -> Step {
        let was_mid_line = std::mem::take(&mut self.state.is_mid_line);
        let is_all_json = self.line.shore == end && !self.line.has_prefix;
        if !is_all_json && !was_mid_line && self.state.entered == 0 {
            if self.found.entries.len() == self.line.entries && !self.expects_json() {
                self.field_list(end)?;
            }
            self.check_leftovers(end);
        }
        Ok(end)
    }

    fn check_leftovers(&mut self, end: usize) {
        let Some(format @ (Format::Json | Format::Stream)) = self.format() else { return };
        let rest = self.text[self.line.shore..end].trim_start_matches([' ', '\t', ',', '\x1e']);
        let follows_value = match format {
            Format::Json => self.state.has_json && !self.state.has_broken,
            _ => self.line.shore > self.line.start && !self.line.has_prefix,
        };
        if follows_value && rest.starts_with(['}', ']', '"']) {
            let error = SyntaxError::new(
                self.text,
                end - rest.len(),
                Fault::Expected("nothing after the value"),
            );
            return self.report_broken(self.line.start..end, error, false);
        }
        let line = self.text[self.line.start..end].trim_end();
        let is_remark = ["#", "//"].iter().any(|marker| line.starts_with(marker));
        let has_text =
            self.line.has_prefix || self.line.shore == self.line.start && !line.is_empty();
        if format == Format::Stream
            && has_text
            && !is_remark
            && self.found.entries.len() == self.line.entries
        {
            self.report(
                self.line.start..self.line.start + line.len(),
                What::Noise { is_recorded: false },
            );
        }
    }
}
