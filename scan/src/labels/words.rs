//! Labels in free text.

use super::{Labels, field_value, opposite};
use crate::item::Direction::{self, FromClient, FromServer, In, Out};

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

/// Finds a direction in words: `from client`, `editor -> server`, `Received`, `<--`.
pub(super) struct Phrase {
    previous: Word,
    side: Option<Direction>,
    relative: Option<Direction>,
    words: usize,
}

impl Phrase {
    /// Names and fields go to `labels`. In a field that `is_direction`, even `in` and `out` count.
    pub fn read(
        text: &[u8],
        mut labels: Option<&mut Labels>,
        is_direction: bool,
    ) -> Option<Direction> {
        let mut phrase = Self { previous: Word::Other, side: None, relative: None, words: 0 };
        let mut at = 0;
        while let Some(&first) = text.get(at) {
            let rest = &text[at..];
            let run =
                |belongs: fn(u8) -> bool| rest.iter().take_while(|&&byte| belongs(byte)).count();
            at += match (first, &mut labels) {
                (b'0'..=b'9', _) => {
                    run(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b':' | b'-' | b'.'))
                }
                (b'a'..=b'z' | b'A'..=b'Z', labels) => {
                    let length = run(is_in_word);
                    // In `client->server` the hyphen belongs to the arrow.
                    let (word, after) =
                        rest.split_at(length - usize::from(rest[length - 1] == b'-'));
                    match (after, labels) {
                        // A query in a URL is no field: the reply's line would lack it.
                        ([b'=', value @ ..], Some(labels))
                            if !matches!(text[..at].last(), Some(b'?' | b'&')) =>
                        {
                            labels.read_field(word, field_value(value));
                        }
                        _ => phrase.word(Word::of(word)),
                    }
                    word.len()
                }
                (b'-' | b'<' | b'>', _) => {
                    phrase.arrow(&rest[..run(|byte| matches!(byte, b'-' | b'<' | b'>'))])
                }
                (0xe2, _) if rest.starts_with("→".as_bytes()) => phrase.arrow(b"->"),
                (0xe2, _) if rest.starts_with("←".as_bytes()) => phrase.arrow(b"<-"),
                (crate::escape::ESC, _) => crate::escape::colour_end(rest, 0),
                (b'[', Some(labels)) => {
                    let follows_word = text[..at].last().is_some_and(u8::is_ascii_alphanumeric);
                    if let Some(name) = bracketed_name(&rest[1..], follows_word) {
                        labels.add_name(name);
                    }
                    1
                }
                // `docker compose` and its like put the service's name first.
                (b'|', Some(labels)) => {
                    if phrase.words == 1
                        && phrase.previous != Word::Varying
                        && !text[0].is_ascii_digit()
                    {
                        labels.add_name(text[..at].trim_ascii_end());
                    }
                    phrase.words += 1;
                    phrase.previous = Word::Other;
                    1
                }
                _ => 1,
            };
        }
        let last = match phrase.previous {
            Word::Adverb(direction) => Some(direction),
            Word::Side(side) if phrase.words == 1 && (is_direction || labels.is_some()) => {
                Some(side)
            }
            _ => None,
        };
        phrase.side.or(phrase.relative).or(last)
    }

    fn word(&mut self, word: Word) {
        match (self.previous, word) {
            (Word::From, Word::Side(side)) | (Word::Side(side), Word::Verb(Out)) => {
                self.side = Some(side)
            }
            (Word::To, Word::Side(side)) | (Word::Side(side), Word::Verb(In)) => {
                self.side = Some(opposite(side))
            }
            (_, Word::Verb(direction)) => self.relative = Some(direction),
            _ => {}
        }
        self.words += usize::from(word != Word::Varying);
        self.previous = word;
    }

    fn arrow(&mut self, arrow: &[u8]) -> usize {
        let (verb, preposition) = match (arrow.first(), arrow.last()) {
            (Some(b'-' | b'>'), Some(b'>')) => (Out, Word::To),
            (Some(b'<'), Some(b'-' | b'<')) => (In, Word::From),
            _ => return arrow.len(),
        };
        if arrow.len() > 1 || self.words == 0 {
            self.word(Word::Verb(verb));
            self.previous = preposition;
        }
        arrow.len()
    }
}

fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'-')
}

/// What starts `rest`, up to `]`, if it names a server or a process, and not a time, a level, a thread or a direction.
fn bracketed_name(rest: &[u8], follows_word: bool) -> Option<&[u8]> {
    let name = rest[..rest.iter().take(64).position(|&byte| byte == b']')?].trim_ascii();
    if name.first()?.is_ascii_digit() {
        return (follows_word && name.iter().all(u8::is_ascii_digit)).then_some(name);
    }
    let is_plain =
        name.iter().all(|&byte| is_in_word(byte) || matches!(byte, b' ' | b'/' | b'@' | 0x80..));
    let is_thread = |part: &[u8]| {
        matches!(&*Folded::new(part), b"thread" | b"mainthread" | b"worker" | b"exec" | b"pool")
    };
    let is_name = is_plain
        && Word::of(name) == Word::Other
        && !name.split(|&byte| byte == b'-').any(is_thread);
    is_name.then_some(name)
}
