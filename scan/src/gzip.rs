//! Decompression, bounded so that a small input cannot use up time or memory.

use std::io::{self, Read};

use flate2::read::{MultiGzDecoder, ZlibDecoder};

use crate::limits::{FILE_ALLOWANCE, MAX_EXPANSION};

pub(crate) fn is_gzip(start: &[u8]) -> bool {
    start.starts_with(&[0x1f, 0x8b, 0x08])
}

fn is_zlib(start: &[u8]) -> bool {
    matches!(start, [0x78, 0x01 | 0x5e | 0x9c | 0xda, ..])
}

pub(crate) fn is_compressed_body(start: &[u8]) -> bool {
    is_gzip(start) || is_zlib(start)
}

/// A decoder for a body in HTTP's `gzip` or `deflate` encoding, if it starts like one.
pub(crate) fn body_decoder(bytes: &[u8]) -> Option<Box<dyn Read + '_>> {
    match bytes {
        _ if is_gzip(bytes) => Some(Box::new(MultiGzDecoder::new(bytes))),
        _ if is_zlib(bytes) => Some(Box::new(ZlibDecoder::new(bytes))),
        _ => None,
    }
}

/// Reads a gzip file, and fails once it has expanded past the limit.
pub(crate) struct FileDecoder<R> {
    /// `Take` serves to count the compressed bytes.
    decoder: MultiGzDecoder<io::Take<R>>,
    produced: u64,
}

impl<R: Read> FileDecoder<R> {
    pub fn new(reader: R) -> Self {
        Self { decoder: MultiGzDecoder::new(reader.take(u64::MAX)), produced: 0 }
    }
}

impl<R: Read> Read for FileDecoder<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.decoder.read(buffer).map_err(|error| match error.kind() {
            io::ErrorKind::InvalidInput | io::ErrorKind::UnexpectedEof => {
                io::Error::new(error.kind(), format!("the gzip data is damaged: {error}"))
            }
            _ => error,
        })?;
        self.produced += count as u64;
        let consumed = u64::MAX - self.decoder.get_ref().limit();
        if self.produced > FILE_ALLOWANCE as u64 + consumed * MAX_EXPANSION as u64 {
            return Err(io::Error::other(format!(
                "it expands to more than {} MiB plus {MAX_EXPANSION} times its size; decompress it first",
                FILE_ALLOWANCE >> 20
            )));
        }
        Ok(count)
    }
}
