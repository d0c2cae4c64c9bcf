//! Turns bytes, in any Unicode encoding and compressed or not, into blocks of whole lines.

use std::io::{self, Cursor, Read};

use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};
use memchr::{memchr, memrchr};

use crate::gzip;

/// How many times its usual size a block may have.
const MAX_STRETCH: usize = 4;

pub(crate) struct Blocks<'r> {
    reader: DecodeReaderBytes<Box<dyn Read + Send + 'r>, Vec<u8>>,
    /// Bytes that were read but not yet handed out.
    ahead: Vec<u8>,
    size: usize,
    pub is_compressed: bool,
    /// How many NULs were dropped from the start.
    pub leading_nuls: u64,
    is_exhausted: bool,
    /// The reader has nothing more for now, and the lines in `ahead` should not wait for it.
    is_paused: bool,
    is_mid_line: bool,
    has_cr_line_ends: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct Block {
    pub starts_line: bool,
    pub is_last: bool,
    /// The next block may be a long time coming.
    pub precedes_pause: bool,
}

impl<'r> Blocks<'r> {
    pub fn new(mut reader: impl Read + Send + 'r, size: usize) -> io::Result<Self> {
        let mut magic = Vec::with_capacity(4);
        while fill(&mut reader, &mut magic, 4)? == Filled::Paused {}
        let is_compressed = gzip::is_gzip(&magic);
        let reader = Cursor::new(magic).chain(reader);
        let reader: Box<dyn Read + Send> =
            if is_compressed { Box::new(gzip::FileDecoder::new(reader)) } else { Box::new(reader) };
        let reader =
            DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(reader);
        Ok(Self {
            reader,
            ahead: Vec::with_capacity(4 << 10),
            size,
            is_compressed,
            leading_nuls: 0,
            is_exhausted: false,
            is_paused: false,
            is_mid_line: false,
            has_cr_line_ends: false,
        })
    }

    /// The first `length` bytes, or fewer if the reader pauses after a line that `is_enough`.
    ///
    /// NULs at the start are dropped: a log has them if it was truncated while its writer had it open. If lone CRs
    /// end the lines, every CR is read as LF, which changes no offset.
    pub fn head(&mut self, length: usize, is_enough: fn(&str) -> bool) -> io::Result<&[u8]> {
        loop {
            self.read_ahead(length)?;
            let nuls = self.ahead.iter().take_while(|&&byte| byte == 0).count();
            self.ahead.drain(..nuls);
            self.leading_nuls += nuls as u64;
            if self.is_paused {
                let lines = &self.ahead[..memrchr(b'\n', &self.ahead).unwrap_or(0)];
                self.is_paused = String::from_utf8_lossy(lines).lines().any(is_enough);
            }
            if self.is_paused || self.is_exhausted || self.ahead.len() == length {
                break;
            }
        }
        self.has_cr_line_ends =
            !self.ahead.contains(&b'\n') && self.ahead.trim_ascii_end().contains(&b'\r');
        self.convert_line_ends(0);
        Ok(&self.ahead)
    }

    fn convert_line_ends(&mut self, from: usize) {
        if self.has_cr_line_ends {
            let returns = self.ahead[from..].iter_mut().filter(|byte| **byte == b'\r');
            returns.for_each(|byte| *byte = b'\n');
        }
    }

    /// Reads until `length` bytes are held, or the reader ends or pauses.
    fn read_ahead(&mut self, length: usize) -> io::Result<()> {
        if !self.is_exhausted && !self.is_paused {
            let held = self.ahead.len();
            let filled = fill(&mut self.reader, &mut self.ahead, length)?;
            self.is_exhausted = filled == Filled::Ended;
            self.is_paused = filled == Filled::Paused;
            self.convert_line_ends(held);
        }
        Ok(())
    }

    /// Like [`Self::read_ahead`], but a pause counts only once a whole line is held.
    fn read_line_ahead(&mut self, length: usize) -> io::Result<()> {
        let mut searched = 0;
        self.read_ahead(length)?;
        while self.is_paused && memchr(b'\n', &self.ahead[searched..]).is_none() {
            (self.is_paused, searched) = (false, self.ahead.len());
            self.read_ahead(length)?;
        }
        Ok(())
    }

    pub fn is_last_block(&mut self) -> io::Result<bool> {
        self.read_ahead(self.size + 1)?;
        Ok(self.is_exhausted && self.ahead.len() <= self.size)
    }

    /// Replaces `bytes` with the next block. It ends with a line, or else between two characters.
    pub fn next(&mut self, bytes: &mut Vec<u8>) -> io::Result<Block> {
        // The block is read into the caller's buffer, which is in the cache of the caller's core.
        if self.ahead.len() < self.size {
            bytes.clone_from(&self.ahead);
            std::mem::swap(bytes, &mut self.ahead);
        }
        let end = self.end_of_block()?;
        let is_last = self.is_exhausted && end == self.ahead.len();
        let block =
            Block { starts_line: !self.is_mid_line, is_last, precedes_pause: self.is_paused };
        bytes.clear();
        bytes.extend_from_slice(&self.ahead[end..]);
        self.ahead.truncate(end);
        std::mem::swap(bytes, &mut self.ahead);
        self.is_mid_line = bytes.last() != Some(&b'\n');
        Ok(block)
    }

    /// A long line stretches its block, because a part of a line would have to be scanned twice.
    fn end_of_block(&mut self) -> io::Result<usize> {
        let mut end = 0;
        for _ in 0..MAX_STRETCH {
            let start = end;
            self.read_line_ahead(start + self.size + 1)?;
            end = self.ahead.len().min(start + self.size);
            if self.is_exhausted && end == self.ahead.len() {
                return Ok(end);
            } else if let Some(newline) = memrchr(b'\n', &self.ahead[start..end]) {
                return Ok(start + newline + 1);
            }
        }
        let starts_character = |&at: &usize| self.ahead[at] & 0xc0 != 0x80;
        Ok((1..=end).rev().take(4).find(starts_character).unwrap_or(end))
    }
}

#[derive(PartialEq)]
enum Filled {
    Full,
    Ended,
    Paused,
}

/// Reads until `buffer` has `length` bytes, or the reader ends or pauses.
fn fill(reader: &mut impl Read, buffer: &mut Vec<u8>, length: usize) -> io::Result<Filled> {
    let missing = length.saturating_sub(buffer.len());
    match reader.take(missing as u64).read_to_end(buffer) {
        Ok(count) if count < missing => Ok(Filled::Ended),
        Ok(_) => Ok(Filled::Full),
        Err(error) if error.kind() == io::ErrorKind::WouldBlock => Ok(Filled::Paused),
        Err(error) => Err(error),
    }
}

/// Replaces `text` with `bytes`, and `replacements` with the offsets at which U+FFFD stands for invalid bytes.
pub(crate) fn decode(bytes: &[u8], text: &mut String, replacements: &mut Vec<u64>) {
    text.clear();
    replacements.clear();
    if let Ok(valid) = simdutf8::basic::from_utf8(bytes) {
        return text.push_str(valid);
    }
    for part in bytes.utf8_chunks() {
        text.push_str(part.valid());
        if !part.invalid().is_empty() {
            replacements.push(text.len() as u64);
            text.push(char::REPLACEMENT_CHARACTER);
        }
    }
}
