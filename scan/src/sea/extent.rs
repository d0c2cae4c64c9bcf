//! Where a value ends when it cannot be parsed, judged by its brackets and its layout.

use super::{LONG_LINE, NEARBY, Sea, Step};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Extent {
    /// That of the line on which the value starts.
    indent: usize,
    depth: usize,
    in_string: bool,
    after_backslash: bool,
    /// The indentation so far, while a line has had nothing else.
    margin: Option<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum End {
    /// Just after the bracket that balances the first.
    Closed(usize),
    /// At a line that cannot belong to the value.
    Abandoned(usize),
}

impl Extent {
    pub fn new(indent: usize) -> Self {
        Self { indent, ..Self::default() }
    }

    /// Goes on through `bytes` from `from`, and returns the value's end if it is there.
    pub fn advance(&mut self, bytes: &[u8], from: usize) -> Option<End> {
        for (at, &byte) in bytes.iter().enumerate().skip(from) {
            match (byte, self.margin.take()) {
                (b'\n', _) => {
                    (self.in_string, self.after_backslash, self.margin) = (false, false, Some(0))
                }
                (b' ' | b'\t' | b'\r', Some(margin)) => self.margin = Some(margin + 1),
                (b'`', Some(_)) => return Some(End::Abandoned(at)),
                (_, Some(margin)) if margin <= self.indent && !b"\"}]".contains(&byte) => {
                    return Some(End::Abandoned(at));
                }
                _ if std::mem::take(&mut self.after_backslash) => {}
                (b'\\', _) => self.after_backslash = true,
                (b'"', _) => self.in_string = !self.in_string,
                _ if self.in_string => {}
                (b'{' | b'[', _) => self.depth += 1,
                (b'}' | b']', _) => self.depth = self.depth.saturating_sub(1),
                _ => {}
            }
            if self.depth == 0 && !self.in_string {
                return Some(End::Closed(at + 1));
            }
        }
        None
    }
}

impl Sea<'_> {
    pub(super) fn indent_at(&self, at: usize) -> usize {
        let before = &self.text.as_bytes()[self.line.start.max(at.saturating_sub(NEARBY))..at];
        let line = before.rsplit(|&byte| byte == b'\n').next().unwrap_or(before);
        line.len() - line.trim_ascii_start().len()
    }

    /// Has the rest of a value, from `at`, passed over without holding it.
    pub(super) fn start_passing(&mut self, at: usize, mut extent: Extent) -> usize {
        let next = self.text.ceil_char_boundary(at + 1);
        if extent.advance(&self.text.as_bytes()[..next], at).is_none() {
            self.state.passing = Some(extent);
        }
        next
    }

    pub(super) fn pass(&mut self, start: usize) -> Step {
        let limit = self.reach(start, LONG_LINE)?;
        let end = self
            .state
            .passing
            .as_mut()
            .and_then(|extent| extent.advance(&self.text.as_bytes()[..limit], start));
        self.state.is_mid_line = !matches!(end, Some(End::Abandoned(_)));
        let Some(End::Closed(end) | End::Abandoned(end)) = end else { return Ok(limit) };
        self.state.passing = None;
        Ok(end)
    }
}
