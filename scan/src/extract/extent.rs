//! Estimates where a value that cannot be parsed ends, from its brackets and its indentation.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Extent {
    /// The indentation of the line on which the value starts.
    indent: usize,
    depth: usize,
    in_string: bool,
    after_backslash: bool,
    /// The indentation so far, while a line has had nothing else.
    margin: Option<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum End {
    /// Just after the bracket that balances the first.
    Closed(usize),
    /// At a line that cannot belong to the value.
    Abandoned(usize),
}

impl Extent {
    pub fn new(indent: usize) -> Self {
        Self { indent, ..Self::default() }
    }

    /// Continues through `bytes` from `from`, and returns the value's end if it is there.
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
