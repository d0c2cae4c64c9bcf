//! One document in the YAML that programs write: no anchors, complex keys, directives or tabs between tokens.
//!
//! Each function returns `None` for anything else, valid or not.

use super::lines::{self, Key, byte, is_indicator, is_space, skip_spaces, starts_plain};
use super::scalars::{NextLine, after_break};
use super::types::TYPE_TAGS;
use crate::derive::Layer;
use crate::json::find_any;

/// Bounds the recursion.
const MAX_DEPTH: usize = 100;

/// Rewrites `text` from `start` on, which is in this `column` of its line.
pub(super) fn transcribe(
    text: &str,
    start: usize,
    column: usize,
    mut layer: Layer,
) -> Option<Layer> {
    let bytes = text.as_bytes();
    layer.reserve((text.len() - start) / 4 * 5);
    let mut reader = Reader {
        text,
        bytes,
        layer,
        at: start,
        column: column as isize,
        depth: 0,
        last_end: start,
    };
    if column == 0 {
        reader.move_to(NextLine::from(bytes, start))?;
    }
    if reader.column < 0 && bytes[reader.at..].starts_with(b"---") {
        reader.end_line(reader.at + 3)?;
    }
    if reader.column < 0 {
        return None;
    }
    reader.node(-1)?;
    reader.layer.text.push('\n');
    (reader.at == text.len()).then_some(reader.layer)
}

struct Reader<'a> {
    text: &'a str,
    bytes: &'a [u8],
    layer: Layer,
    /// The next token. Between the nodes of a block, it is the first on its line or follows a dash.
    at: usize,
    /// The column of such a token, or -1 at the end of the document.
    column: isize,
    depth: usize,
    /// The end of the latest node, which is also the end of any block that closes now.
    last_end: usize,
}

impl Reader<'_> {
    #[inline(always)]
    fn peek(&self) -> u8 {
        byte(self.bytes, self.at)
    }

    /// Moves to the first token from the line `next` on.
    #[inline(always)]
    fn move_to(&mut self, mut next: NextLine) -> Option<()> {
        while byte(self.bytes, next.at) == b'#' {
            next = NextLine::from(self.bytes, self.after_comment(next.at)?);
        }
        (self.at, self.column) = (next.at, next.column);
        Some(())
    }

    fn after_comment(&self, at: usize) -> Option<usize> {
        after_break(self.bytes, find_any(self.bytes, at, *b"\r\n\0"))
    }

    /// Moves to the next line's token, if at most a comment follows `from` on this one.
    #[inline(always)]
    fn end_line(&mut self, from: usize) -> Option<()> {
        let at = skip_spaces(self.bytes, from);
        let next = match byte(self.bytes, at) {
            b'#' if self.bytes[at - 1] == b' ' => self.after_comment(at),
            _ => after_break(self.bytes, at),
        };
        self.move_to(NextLine::from(self.bytes, next?))
    }

    #[inline(always)]
    fn open(&mut self, bracket: &str, length: usize) -> Option<()> {
        self.layer.push(bracket, self.at..self.at + length);
        self.depth += 1;
        (self.depth <= MAX_DEPTH).then_some(())
    }

    #[inline(always)]
    fn close(&mut self, bracket: &str) {
        self.layer.push(bracket, self.last_end..self.last_end);
        self.depth -= 1;
    }

    /// Reads a node where a block may start, inside a block with the indentation `parent`.
    fn node(&mut self, parent: isize) -> Option<()> {
        if is_indicator(self.bytes, self.at, b'-') {
            self.sequence()
        } else if let Some(key) = lines::key(self.bytes, self.at, false) {
            self.mapping(key)
        } else {
            self.leaf(parent)
        }
    }

    fn sequence(&mut self) -> Option<()> {
        let column = self.column;
        self.open("[\n", 0)?;
        loop {
            self.value(self.at, column, true)?;
            if self.column != column || !is_indicator(self.bytes, self.at, b'-') {
                self.close("]");
                return (self.column <= column).then_some(());
            }
            self.layer.text.push(',');
        }
    }

    fn mapping(&mut self, mut key: Key) -> Option<()> {
        let column = self.column;
        self.open("{\n", 0)?;
        loop {
            self.key(&key)?;
            self.value(key.colon, column, false)?;
            if self.column != column {
                self.close("}");
                return (self.column < column).then_some(());
            }
            self.layer.text.push(',');
            key = lines::key(self.bytes, self.at, false)?;
        }
    }

    #[inline(always)]
    fn key(&mut self, key: &Key) -> Option<()> {
        match &key.plain {
            Some(_) if self.peek() == b'<' => return None,
            Some(line) => self.layer.push_plain_string(self.text, self.at, line),
            None => _ = self.layer.push_quoted(self.text, self.at)?,
        }
        self.layer.text.push(':');
        Some(())
    }

    /// Reads what follows the dash or the colon at `indicator`, in a block with the indentation `column`.
    #[inline(always)]
    fn value(&mut self, indicator: usize, column: isize, is_item: bool) -> Option<()> {
        self.at = skip_spaces(self.bytes, indicator + 1);
        match self.peek() {
            b'!' => self.tagged_value(indicator, column, is_item),
            _ => self.content(indicator, column, is_item, is_item),
        }
    }

    /// Reads a value after its tag, if it has any. If it `may_be_block`, a block may start on this line.
    #[inline(always)]
    fn content(
        &mut self,
        indicator: usize,
        column: isize,
        is_item: bool,
        may_be_block: bool,
    ) -> Option<()> {
        if !matches!(self.peek(), b'#' | b'\r' | b'\n') {
            self.column = column + (self.at - indicator) as isize;
            return if may_be_block { self.node(column) } else { self.leaf(column) };
        }
        self.end_line(self.at)?;
        if self.column > column {
            self.node(column)
        } else if self.column == column && !is_item && is_indicator(self.bytes, self.at, b'-') {
            self.sequence()
        } else {
            self.last_end = indicator + 1;
            self.layer.push("null", indicator..indicator + 1);
            Some(())
        }
    }

    /// Reads a value with a tag such as `!!binary`, which does not change its type.
    fn tagged_value(&mut self, indicator: usize, column: isize, is_item: bool) -> Option<()> {
        let tag = lines::anchor_name(&self.text[self.at..]);
        let name = tag.strip_prefix("!!").filter(|it| !it.is_empty()).unwrap_or(&tag[1..]);
        let is_usual = |byte: u8| byte.is_ascii_alphanumeric() || b"/:._-".contains(&byte);
        let end = self.at + tag.len();
        self.at = skip_spaces(self.bytes, end);
        let sets_type = TYPE_TAGS.contains(&name) || tag == "!" && !b"'\"|>".contains(&self.peek());
        if sets_type || !name.bytes().all(is_usual) || !is_space(byte(self.bytes, end)) {
            return None;
        }
        let start = self.layer.text.len();
        self.content(indicator, column, is_item, false)?;
        if !self.layer.text[start..].starts_with(['{', '[']) {
            self.layer.protect(end..self.last_end);
        }
        Some(())
    }

    /// Reads a scalar or a flow collection, and moves to the next line.
    fn leaf(&mut self, parent: isize) -> Option<()> {
        match self.peek() {
            b'|' | b'>' => {
                let (end, next_line) = self.layer.push_block(self.text, self.at, parent)?;
                self.last_end = end;
                self.move_to(NextLine::from(self.bytes, next_line))
            }
            _ => match self.flow_node(parent, false)? {
                Some(next) => self.move_to(next),
                None => self.end_line(self.at),
            },
        }
    }

    /// Reads a node in flow style. Returns the next line, if it had to look at that.
    #[inline(always)]
    fn flow_node(&mut self, parent: isize, in_flow: bool) -> Option<Option<NextLine>> {
        let mut next = None;
        match self.peek() {
            b'"' | b'\'' => self.at = self.layer.push_quoted(self.text, self.at)?,
            b'{' | b'[' => self.flow_collection()?,
            _ if starts_plain(self.bytes, self.at) => {
                let line;
                (line, next) = self.layer.push_plain(self.text, self.at, parent, in_flow)?;
                self.at = line.end;
            }
            _ => return None,
        }
        self.last_end = self.at;
        Some(next)
    }

    /// As in libyaml, the lines of a flow collection need no indentation.
    fn flow_collection(&mut self) -> Option<()> {
        let is_mapping = self.peek() == b'{';
        let closer = if is_mapping { b'}' } else { b']' };
        self.open(if is_mapping { "{\n" } else { "[\n" }, 1)?;
        self.skip_flow_space(self.at + 1)?;
        while self.peek() != closer {
            if is_mapping {
                let key = lines::key(self.bytes, self.at, true)?;
                self.key(&key)?;
                self.skip_flow_space(key.colon + 1)?;
            }
            self.flow_node(-1, true)?;
            self.skip_flow_space(self.at)?;
            if self.peek() == b',' {
                self.skip_flow_space(self.at + 1)?;
                self.layer.text.extend((self.peek() != closer).then_some(','));
            } else if self.peek() != closer {
                return None;
            }
        }
        self.at += 1;
        self.last_end = self.at;
        self.close(if is_mapping { "}" } else { "]" });
        Some(())
    }

    #[inline]
    fn skip_flow_space(&mut self, from: usize) -> Option<()> {
        self.at = skip_spaces(self.bytes, from);
        if matches!(self.peek(), b'\r' | b'\n') {
            self.end_line(self.at)?;
            return (self.column >= 0).then_some(());
        }
        Some(())
    }
}
