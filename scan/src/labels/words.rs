//! The words that labels are made of.

use crate::context::Direction::{self, FromClient, FromServer, In, Out};

/// A short word in lower case and without separators, so that `sessionId` and `SESSION_ID` are one.
pub(super) struct Folded([u8; 16], usize);

impl Folded {
    pub fn new(word: &[u8]) -> Self {
        let mut folded = Self([0; 16], 0);
        for byte in
            word.iter().filter(|byte| word.len() <= 16 && !matches!(byte, b'_' | b'-' | b'.'))
        {
            folded.0[folded.1] = byte.to_ascii_lowercase();
            folded.1 += 1;
        }
        folded
    }
}

impl std::ops::Deref for Folded {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.0[..self.1]
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Word {
    Side(Direction),
    Verb(Direction),
    /// `in` or `out`, which mean a direction only on their own.
    Adverb(Direction),
    From,
    To,
    /// A log level or the like: it differs from line to line, so it names nothing.
    Varying,
    Other,
}

impl Word {
    pub fn of(word: &[u8]) -> Self {
        match &*Folded::new(word) {
            b"client" | b"editor" | b"c2s" | b"clienttoserver" | b"toserver" | b"fromclient" => {
                Self::Side(FromClient)
            }
            b"server" | b"s2c" | b"servertoclient" | b"toclient" | b"fromserver" => {
                Self::Side(FromServer)
            }
            b"read" | b"recv" | b"receive" | b"received" | b"receiving" | b"rx" | b"incoming"
            | b"inbound" | b"expect" => Self::Verb(In),
            b"write" | b"wrote" | b"writing" | b"send" | b"sent" | b"sending" | b"tx"
            | b"outgoing" | b"outbound" => Self::Verb(Out),
            b"in" => Self::Adverb(In),
            b"out" => Self::Adverb(Out),
            b"from" => Self::From,
            b"to" => Self::To,
            b"trace" | b"debug" | b"info" | b"information" | b"notice" | b"warn" | b"warning"
            | b"error" | b"fatal" | b"verbose" | b"dbg" | b"inf" | b"wrn" | b"err" | b"log"
            | b"main" | b"stdin" | b"stdout" | b"stderr" | b"request" | b"response"
            | b"notification" | b"req" | b"res" | b"resp" | b"post" | b"get" | b"sse" => {
                Self::Varying
            }
            _ => Self::Other,
        }
    }
}
