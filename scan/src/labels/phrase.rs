//! Labels in free text, such as the prefix of a log line.

use super::words::{Folded, Word};
use crate::context::Direction::{self, In, Out};

/// Receives the names and the `key=value` fields in a phrase.
pub(super) trait Collector {
    fn name(&mut self, name: &[u8]);
    fn field(&mut self, key: &[u8], value: &[u8]);
}

/// The value of a `key=value` field, given the text after the equals sign.
pub(super) fn field_value(rest: &[u8]) -> &[u8] {
    let (rest, ends): (_, &[u8]) =
        rest.strip_prefix(b"\"").map_or((rest, b" ,]}\r"), |quoted| (quoted, b"\""));
    rest.split(|byte| ends.contains(byte)).next().unwrap_or(rest)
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
        mut labels: Option<&mut dyn Collector>,
        is_direction: bool,
    ) -> Option<Direction> {
        let mut phrase = Self { previous: Word::Other, side: None, relative: None, words: 0 };
        let mut at = 0;
        while let Some(&first) = text.get(at) {
            let rest = &text[at..];
            let run =
                |belongs: fn(u8) -> bool| rest.iter().take_while(|&&byte| belongs(byte)).count();
            at += match (first, &mut labels) {
                (b'0'..=b'9', _) => run(is_in_number),
                (b'a'..=b'z' | b'A'..=b'Z', labels) => {
                    let length = run(is_in_word);
                    // In `client->server` the hyphen belongs to the arrow.
                    let (word, after) =
                        rest.split_at(length - usize::from(rest[length - 1] == b'-'));
                    match (after, labels) {
                        // A query in a URL is not a field: the reply's line would lack it.
                        ([b'=', value @ ..], Some(labels))
                            if !matches!(text[..at].last(), Some(b'?' | b'&')) =>
                        {
                            labels.field(word, field_value(value));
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
                        labels.name(name);
                    }
                    1
                }
                // `docker compose` and similar tools put the service's name first.
                (b'|', Some(labels)) => {
                    if phrase.words == 1
                        && phrase.previous != Word::Varying
                        && !text[0].is_ascii_digit()
                    {
                        labels.name(text[..at].trim_ascii_end());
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
                self.side = Some(side.opposite())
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

/// Whether a byte continues something that starts with a digit, such as a time.
pub(super) fn is_in_number(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b':' | b'-' | b'.')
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
