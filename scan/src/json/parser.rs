//! One pass from text to tape, without recursion.

use super::error::{ErrorKind, SyntaxError};
use super::lexer::{self, Escapes, Failure, Trivia, byte};
use crate::limits::MAX_DEPTH;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Null,
    Bool,
    Number,
    String,
    Array,
    Object,
    /// A bare `...`, `{{id}}`, `${x}`, `<id>` or `Any<String>` where a value belongs.
    Placeholder,
}

/// A value or a key. A container is followed by everything inside it, each key just before its value.
/// Links are distances, so any subtree is a tape too.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Token {
    pub(super) start: u32,
    pub(super) end: u32,
    /// Tokens in the subtree, this one included.
    pub(super) size: u32,
    /// How far back the parent is.
    pub(super) up: u32,
    /// Position among the parent's members. The first member has no use for it, and holds their number instead.
    pub(super) ordinal: u32,
    pub(super) kind: Kind,
    pub(super) is_key: bool,
    /// A string has escapes, or a container has members left out.
    pub(super) marked: bool,
    /// False for what a syntax error cut short.
    pub(super) closed: bool,
}

impl Token {
    pub fn shifted_back(self, by: u32) -> Self {
        Self { start: self.start - by, end: self.end - by, ..self }
    }
}

#[derive(Debug)]
pub(crate) struct Parsed {
    pub end: usize,
    /// The value has placeholders or elisions.
    pub is_sketch: bool,
    /// The value has comments, trailing commas or lone surrogates.
    pub is_irregular: bool,
}

/// Appends the value at the start of `text` to `tape`. After an error the tape holds what was read, made whole.
pub(crate) fn parse(text: &str, tape: &mut Vec<Token>) -> Result<Parsed, SyntaxError> {
    let open = tape.len();
    let bytes = text.as_bytes();
    let mut parser = Parser {
        bytes,
        tape,
        at: 0,
        open,
        members: 0,
        depth: 0,
        closer: 0,
        is_sketch: false,
        is_irregular: false,
    };
    match parser.run() {
        Ok(()) => Ok(Parsed {
            end: parser.at,
            is_sketch: parser.is_sketch,
            is_irregular: parser.is_irregular,
        }),
        Err((at, kind)) => {
            parser.abandon(text.floor_char_boundary(at));
            Err(SyntaxError::new(text, at, kind))
        }
    }
}

/// Every method is inlined into [`parse`], which keeps these fields in registers.
struct Parser<'a> {
    bytes: &'a [u8],
    tape: &'a mut Vec<Token>,
    at: usize,
    /// The innermost open container: its token, how many members it has so far, and the byte that closes it.
    open: usize,
    members: u32,
    closer: u8,
    depth: usize,
    is_sketch: bool,
    is_irregular: bool,
}

impl Parser<'_> {
    #[inline(always)]
    fn run(&mut self) -> Result<(), Failure> {
        loop {
            let mut is_empty = self.value()?;
            if self.depth == 0 {
                return Ok(());
            }
            // Most values are strings, which this loop reads without leaving it.
            loop {
                while !self.has_member(is_empty)? {
                    self.close();
                    if self.depth == 0 {
                        return Ok(());
                    }
                    is_empty = false;
                }
                if self.closer == b'}' {
                    self.key()?;
                }
                if self.peek() != b'"' {
                    break;
                }
                self.string(false)?;
                is_empty = false;
            }
        }
    }

    /// Moves to the next member of the open container, or else past its closing bracket.
    #[inline(always)]
    fn has_member(&mut self, mut wants_member: bool) -> Result<bool, Failure> {
        if !wants_member && self.bytes.get(self.at..self.at + 2) == Some(b",\"") {
            self.at += 1;
            return Ok(true);
        }
        loop {
            let next = self.peek();
            if next == b',' && !wants_member {
                self.at += 1;
                wants_member = true;
                match self.peek() {
                    b'"' => return Ok(true),
                    next if next == self.closer => self.is_irregular = true,
                    _ => {}
                }
            } else if next == self.closer {
                self.at += 1;
                return Ok(false);
            } else if next == b'"' && wants_member {
                return Ok(true);
            } else if self.skip_aside() {
                wants_member |= self.tape[self.open].marked && self.peek() != b',';
            } else if wants_member {
                return Ok(true);
            } else {
                return self.expected(if self.closer == b'}' {
                    "`,` or `}`"
                } else {
                    "`,` or `]`"
                });
            }
        }
    }

    /// Skips white space, and returns the byte after it.
    #[inline(always)]
    fn peek(&mut self) -> u8 {
        match byte(self.bytes, self.at) {
            next @ b'!'.. => next,
            _ => {
                self.at = lexer::skip_space(self.bytes, self.at);
                byte(self.bytes, self.at)
            }
        }
    }

    #[inline(always)]
    fn expected<T>(&self, what: &'static str) -> Result<T, Failure> {
        Err((self.at, ErrorKind::Expected(what)))
    }

    /// Skips comments or an ellipsis between members, if any stand here.
    #[inline(always)]
    fn skip_aside(&mut self) -> bool {
        if !matches!(byte(self.bytes, self.at), b'/' | b'#' | b'.' | 0x80..) {
            return false;
        }
        self.is_irregular = true;
        let (mut end, mut trivia) = lexer::skip_trivia(self.bytes, self.at);
        if let Some(dots) = lexer::ellipsis_end(self.bytes, end) {
            let next = lexer::skip_space(self.bytes, dots);
            (end, trivia) = (next + usize::from(byte(self.bytes, next) == b','), Trivia::Elision);
        }
        let stands_alone = self.members == 0 && byte(self.bytes, end) == self.closer;
        if trivia == Trivia::Elision || stands_alone {
            self.tape[self.open].marked = true;
            self.is_sketch = true;
        }
        std::mem::replace(&mut self.at, end) != end
    }

    #[inline(always)]
    fn key(&mut self) -> Result<(), Failure> {
        if byte(self.bytes, self.at) != b'"' {
            return self.expected("a key in double quotes");
        }
        self.string(true)?;
        if self.peek() != b':' {
            self.is_irregular = true;
            self.at = lexer::skip_trivia(self.bytes, self.at).0;
            if byte(self.bytes, self.at) != b':' {
                return self.expected("`:`");
            }
        }
        self.at += 1;
        Ok(())
    }

    #[inline(always)]
    fn string(&mut self, is_key: bool) -> Result<(), Failure> {
        match lexer::plain_string_end(self.bytes, self.at) {
            Ok(end) => self.push(Kind::String, end, false, is_key),
            Err(escape) => {
                let (end, escapes) = lexer::escaped_string_end(self.bytes, escape)?;
                self.is_irregular |= escapes == Escapes::LoneSurrogate;
                self.push(Kind::String, end, true, is_key);
            }
        }
        Ok(())
    }

    /// Reads a scalar or opens a container, and returns whether it opened one.
    #[inline(always)]
    fn value(&mut self) -> Result<bool, Failure> {
        loop {
            let first = self.peek();
            let (bytes, at) = (self.bytes, self.at);
            if first == b'"' {
                self.string(false)?;
                return Ok(false);
            }
            let (kind, end) = match first {
                b'{' if byte(bytes, at + 1) == b'"'
                    || lexer::opens_object(bytes, at, self.depth) =>
                {
                    return self.enter(Kind::Object, b'}');
                }
                b'[' => return self.enter(Kind::Array, b']'),
                b'-' | b'0'..=b'9' => (Kind::Number, lexer::number_end(bytes, at)?),
                b't' if bytes[at..].starts_with(b"true") => (Kind::Bool, at + 4),
                b'f' if bytes[at..].starts_with(b"false") => (Kind::Bool, at + 5),
                b'n' if bytes[at..].starts_with(b"null") => (Kind::Null, at + 4),
                _ => match unusual_value(bytes, at)? {
                    Unusual::Placeholder(end) => {
                        self.is_sketch = true;
                        (Kind::Placeholder, end)
                    }
                    Unusual::StartsAt(start) => {
                        (self.at, self.is_irregular) = (start, true);
                        continue;
                    }
                },
            };
            self.push(kind, end, false, false);
            return Ok(false);
        }
    }

    #[inline(always)]
    fn push(&mut self, kind: Kind, end: usize, marked: bool, is_key: bool) {
        let (start, up) = (self.at as u32, (self.tape.len() - self.open) as u32);
        let ordinal = self.members;
        self.tape.push(Token {
            start,
            end: end as u32,
            size: 1,
            up,
            ordinal,
            kind,
            is_key,
            marked,
            closed: true,
        });
        self.members += u32::from(!is_key);
        self.at = end;
    }

    #[inline(always)]
    fn enter(&mut self, kind: Kind, closer: u8) -> Result<bool, Failure> {
        if self.depth == MAX_DEPTH {
            return Err((self.at, ErrorKind::TooDeep));
        }
        self.push(kind, self.at + 1, false, false);
        (self.open, self.members, self.closer) = (self.tape.len() - 1, 0, closer);
        self.depth += 1;
        Ok(true)
    }

    #[inline(always)]
    fn close(&mut self) {
        if let Some(first) = self.tape.get_mut(self.open + 1) {
            first.ordinal = self.members;
        }
        let size = (self.tape.len() - self.open) as u32;
        let token = &mut self.tape[self.open];
        (token.end, token.size) = (self.at as u32, size);
        self.members = token.ordinal + 1;
        self.open -= token.up as usize;
        self.closer = if self.tape[self.open].kind == Kind::Object { b'}' } else { b']' };
        self.depth -= 1;
    }

    /// Ends everything that is open at `end`. A placeholder stands for the value that was being read.
    #[inline(always)]
    fn abandon(&mut self, end: usize) {
        self.at = self.at.min(end);
        if self.closer != b'}' || self.tape.last().is_some_and(|last| last.is_key) {
            self.push(Kind::Placeholder, end, false, false);
            let last = self.tape.len() - 1;
            self.tape[last].closed = false;
        }
        self.at = end;
        while self.depth > 0 {
            self.tape[self.open].closed = false;
            self.close();
        }
    }
}

enum Unusual {
    Placeholder(usize),
    StartsAt(usize),
}

#[cold]
fn unusual_value(bytes: &[u8], at: usize) -> Result<Unusual, Failure> {
    let rest = &bytes[at..];
    let after_comments = lexer::skip_trivia(bytes, at).0;
    if after_comments > at {
        Ok(Unusual::StartsAt(after_comments))
    } else if let Some(end) = lexer::placeholder_end(bytes, at) {
        Ok(Unusual::Placeholder(end))
    } else if let Some(label) =
        ["Object {", "Array ["].iter().find(|label| rest.starts_with(label.as_bytes()))
    {
        // Jest before version 29 names each container.
        Ok(Unusual::StartsAt(at + label.len() - 1))
    } else if ["true", "false", "null"].iter().any(|word| word.as_bytes().starts_with(rest)) {
        Err((bytes.len(), ErrorKind::End))
    } else {
        Err((at, ErrorKind::Expected("a value")))
    }
}
