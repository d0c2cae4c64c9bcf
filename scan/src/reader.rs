//! From bytes in any Unicode encoding to blocks of whole lines.

use std::io::{self, Read};

use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};
use memchr::memrchr;

pub(crate) struct Blocks<R> {
    reader: DecodeReaderBytes<R, Vec<u8>>,
    /// Read, but not yet handed out.
    ahead: Vec<u8>,
    size: usize,
    is_exhausted: bool,
    is_mid_line: bool,
    has_cr_line_ends: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct Block {
    pub starts_line: bool,
    pub is_last: bool,
}

impl<R: Read> Blocks<R> {
    pub fn new(reader: R, size: usize) -> Self {
        let reader =
            DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(reader);
        Self {
            reader,
            ahead: Vec::with_capacity(4 << 10),
            size,
            is_exhausted: false,
            is_mid_line: false,
            has_cr_line_ends: false,
        }
    }

    /// The first `length` bytes. If a lone CR ends their lines, every CR is read as LF, which moves no offset.
    pub fn head(&mut self, length: usize) -> io::Result<&[u8]> {
        let head = self.peek(length)?;
        self.has_cr_line_ends = !head.contains(&b'\n') && head.trim_ascii_end().contains(&b'\r');
        self.mend_line_ends(0);
        self.peek(length)
    }

    fn mend_line_ends(&mut self, from: usize) {
        if self.has_cr_line_ends {
            self.ahead[from..]
                .iter_mut()
                .filter(|byte| **byte == b'\r')
                .for_each(|byte| *byte = b'\n');
        }
    }

    /// The next `length` bytes, or all that remain, without handing them out.
    fn peek(&mut self, length: usize) -> io::Result<&[u8]> {
        let (held, missing) = (self.ahead.len(), length.saturating_sub(self.ahead.len()));
        if !self.is_exhausted {
            self.is_exhausted =
                (&mut self.reader).take(missing as u64).read_to_end(&mut self.ahead)? < missing;
            self.mend_line_ends(held);
        }
        Ok(&self.ahead[..length.min(self.ahead.len())])
    }

    pub fn is_last_block(&mut self) -> io::Result<bool> {
        Ok(self.peek(self.size + 1)?.len() <= self.size)
    }

    /// Replaces `bytes` with the next block. It ends with a line, or else between two characters.
    pub fn next(&mut self, bytes: &mut Vec<u8>) -> io::Result<Block> {
        let block = Block { starts_line: !self.is_mid_line, is_last: self.is_last_block()? };
        let starts_character = |&at: &usize| self.ahead[at] & 0xc0 != 0x80;
        let end = if block.is_last {
            self.ahead.len()
        } else if let Some(newline) = memrchr(b'\n', &self.ahead[..self.size]) {
            newline + 1
        } else {
            (1..=self.size).rev().take(4).find(starts_character).unwrap_or(self.size)
        };
        bytes.clear();
        bytes.extend_from_slice(&self.ahead[end..]);
        self.ahead.truncate(end);
        std::mem::swap(bytes, &mut self.ahead);
        self.is_mid_line = bytes.last() != Some(&b'\n');
        Ok(block)
    }
}

/// Replaces `text` with `bytes`, and says whether they were valid UTF-8.
pub(crate) fn decode(bytes: &[u8], text: &mut String) -> bool {
    text.clear();
    let valid = simdutf8::basic::from_utf8(bytes);
    text.push_str(&valid.map_or_else(|_| String::from_utf8_lossy(bytes), Into::into));
    valid.is_ok()
}
