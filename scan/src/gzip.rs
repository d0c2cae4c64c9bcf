//! Decompression, bounded so that a small input cannot use up time or memory.

use std::io::{self, BufRead, BufReader, Read};

use flate2::bufread::{DeflateDecoder, GzDecoder, MultiGzDecoder, ZlibDecoder};

use crate::limits::{FILE_ALLOWANCE, MAX_EXPANSION};

pub(crate) fn is_gzip(start: &[u8]) -> bool {
    start.starts_with(&[0x1f, 0x8b, 0x08])
}

fn is_zlib(start: &[u8]) -> bool {
    matches!(*start, [method, flags, ..]
        if method & 0x8f == 8 && u16::from_be_bytes([method, flags]).is_multiple_of(31))
}

/// Whether a body starts as compressed bodies usually do. Others show only in their `Content-Encoding`.
pub(crate) fn is_compressed_body(start: &[u8]) -> bool {
    is_gzip(start) || start.starts_with(&[0x78]) && is_zlib(start)
}

/// A decoder for a body in HTTP's `gzip` or `deflate` encoding. Some servers leave out the header of the latter.
pub(crate) fn body_decoder(bytes: &[u8]) -> Box<dyn Read + '_> {
    match bytes {
        _ if is_gzip(bytes) => Box::new(MultiGzDecoder::new(bytes)),
        _ if is_zlib(bytes) => Box::new(ZlibDecoder::new(bytes)),
        _ => Box::new(DeflateDecoder::new(bytes)),
    }
}

/// Reads a gzip file, and fails once it has expanded past the limit.
pub(crate) struct FileDecoder<R> {
    /// The current member of the file, which is absent only while it is replaced. `Take` serves to count the compressed bytes.
    member: Option<GzDecoder<BufReader<io::Take<R>>>>,
    produced: u64,
}

impl<R: Read> FileDecoder<R> {
    pub fn new(reader: R) -> Self {
        let reader = BufReader::with_capacity(32 << 10, reader.take(u64::MAX));
        Self { member: Some(GzDecoder::new(reader)), produced: 0 }
    }

    /// Like `gzip`, skips the zeros with which tapes and block devices pad a member.
    fn read_members(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(member) = &mut self.member {
            let count = member.read(buffer)?;
            if count > 0 || buffer.is_empty() {
                return Ok(count);
            }
            let rest = member.get_mut().fill_buf()?;
            match (rest.len(), rest.iter().take_while(|&&byte| byte == 0).count()) {
                (0, _) => break,
                (_, 0) => {
                    self.member = self.member.take().map(|it| GzDecoder::new(it.into_inner()))
                }
                (_, zeros) => member.get_mut().consume(zeros),
            }
        }
        Ok(0)
    }
}

impl<R: Read> Read for FileDecoder<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.read_members(buffer).map_err(|error| match error.kind() {
            io::ErrorKind::InvalidInput | io::ErrorKind::UnexpectedEof => {
                io::Error::new(error.kind(), format!("the gzip data is damaged: {error}"))
            }
            _ => error,
        })?;
        self.produced += count as u64;
        let consumed =
            self.member.as_ref().map_or(0, |it| u64::MAX - it.get_ref().get_ref().limit());
        if self.produced > FILE_ALLOWANCE as u64 + consumed * MAX_EXPANSION as u64 {
            return Err(io::Error::other(format!(
                "it expands to more than {} MiB plus {MAX_EXPANSION} times its size; decompress it first",
                FILE_ALLOWANCE >> 20
            )));
        }
        Ok(count)
    }
}
