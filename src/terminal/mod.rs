//! Standard output and error: colour, closed pipes, masked credentials, and users' text kept as text.

mod masking;
pub(crate) mod progress;

use std::borrow::Cow;
use std::fmt::{self, Display};
use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use anstream::{AutoStream, ColorChoice};
use anstyle::{AnsiColor, Style};

use masking::Masked;
pub(crate) use masking::apply_patterns;
pub use masking::{conceal, conceal_secrets_of};

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const ERROR: Style = AnsiColor::Red.on_default().bold();
pub const WARNING: Style = AnsiColor::Yellow.on_default().bold();
pub const ADDED: Style = AnsiColor::Green.on_default();
pub const REMOVED: Style = AnsiColor::Red.on_default();
pub const ACCENT: Style = AnsiColor::Cyan.on_default();

static COLOURED: AtomicBool = AtomicBool::new(false);
static CLOSED: AtomicBool = AtomicBool::new(false);

pub(crate) fn choose_colour(choice: clap::ColorChoice) {
    let choice = match choice {
        clap::ColorChoice::Auto => ColorChoice::Auto,
        clap::ColorChoice::Always => ColorChoice::Always,
        clap::ColorChoice::Never => ColorChoice::Never,
    };
    choice.write_global();
    COLOURED.store(AutoStream::choice(&io::stdout()) != ColorChoice::Never, Relaxed);
}

/// Whether standard output is in colour.
pub fn is_coloured() -> bool {
    COLOURED.load(Relaxed)
}

/// `text` in `style`, if standard output is in colour.
pub fn paint(style: Style, text: impl Display) -> impl Display {
    let style = if is_coloured() { style } else { Style::new() };
    fmt::from_fn(move |f| write!(f, "{style}{text}{style:#}"))
}

/// Buffered standard output, in which credentials are masked. Flush it at the end, or a failed
/// write goes unnoticed.
pub fn stdout() -> impl Write + Send {
    Masked::new(Stdout::new())
}

/// Prints an excerpt in which all that looks sensitive is masked already. It is searched again only
/// if the program has learned of secrets of its own.
pub fn print_excerpt(excerpt: impl io::Read) -> io::Result<()> {
    let mut out: Box<dyn Write> =
        if masking::has_own_secrets() { Box::new(stdout()) } else { Box::new(Stdout::new()) };
    io::copy(&mut io::BufReader::with_capacity(64 << 10, excerpt), &mut out)?;
    out.flush()
}

/// Masks credentials in a report that goes to a file, as [`stdout`] does.
pub fn masked(out: impl Write) -> impl Write {
    masking::Masked::new(out)
}

/// Like `print!`, which would panic on a closed pipe or a full disk.
pub fn print(text: impl Display) -> io::Result<()> {
    let mut out = stdout();
    write!(out, "{text}")?;
    out.flush()
}

/// Like [`print`], but masks nothing. It is for the program's own text, and for a document that
/// other programs read and that a mask would corrupt.
pub fn print_verbatim(text: impl Display) -> io::Result<()> {
    let mut out = Stdout::new();
    out.write_all(text.to_string().as_bytes())?;
    out.flush()
}

/// Like `eprint!`, for whole lines, in which credentials are masked.
pub fn eprint(lines: impl Display) {
    let lines = masking::for_stderr(&lines.to_string());
    let _hidden = progress::hide();
    // With standard error gone too, there is nowhere left to complain.
    let _ = anstream::stderr().write_all(lines.as_bytes());
}

/// Whether the reader of standard output has left, as `head` does. That needs no error message.
pub(crate) fn is_stdout_closed() -> bool {
    CLOSED.load(Relaxed)
}

struct Stdout(AutoStream<io::Stdout>);

impl Stdout {
    fn new() -> Self {
        let wrap = if is_coloured() { AutoStream::always } else { AutoStream::always_ansi };
        Self(wrap(io::stdout()))
    }

    fn failed(error: io::Error) -> io::Error {
        CLOSED.fetch_or(error.kind() == io::ErrorKind::BrokenPipe, Relaxed);
        io::Error::new(error.kind(), format!("cannot write to standard output: {error}"))
    }
}

impl Write for Stdout {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let _hidden = progress::hide();
        self.0.write(bytes).map_err(Self::failed)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush().map_err(Self::failed)
    }
}

/// Says on standard error, in one line, what could not be done.
pub fn error(message: impl Display) {
    say(ERROR, "error", message);
}

pub fn warning(message: impl Display) {
    say(WARNING, "warning", message);
}

pub fn note(message: impl Display) {
    say(BOLD, "note", message);
}

/// Shows the last lines of another program's output as notes, with all that is sensitive masked.
pub fn quote(label: &str, output: &str, max_lines: usize) {
    let masked = masking::excerpt(output);
    let lines: Vec<_> = masked.lines().filter(|line| !line.trim().is_empty()).collect();
    for line in &lines[lines.len().saturating_sub(max_lines)..] {
        note(format_args!("{label}: {line}"));
    }
}

fn say(style: Style, label: &str, message: impl Display) {
    eprint(format_args!("{style}{label}{style:#}: {}\n", safe(message.to_string().trim_end())));
}

/// Users' text as one inert line: characters that a terminal would obey, or that reorder or break
/// the line, are spelled out as in JSON (`\n`, `\u001b`).
pub fn safe(text: &str) -> Cow<'_, str> {
    // Each such character starts with one of these bytes. Most text is cleared eight bytes at a time.
    let is_suspect = |byte: &u8| matches!(byte, ..b' ' | 0x7f | 0xc2 | 0xd8 | 0xe2 | 0xef);
    let is_printable = |block: [u8; 8]| {
        let (bytes, ones) = (u64::from_ne_bytes(block), u64::from_ne_bytes([1; 8]));
        (bytes | bytes.wrapping_add(ones) | bytes.wrapping_sub(ones * 0x20)) & (ones * 0x80) == 0
    };
    let (blocks, rest) = text.as_bytes().as_chunks();
    let is_plain = blocks.iter().all(|it| is_printable(*it) || !it.iter().any(is_suspect))
        && !rest.iter().any(is_suspect);
    if is_plain || !text.contains(is_unsafe) {
        return text.into();
    }
    let mut shown = String::with_capacity(text.len() + 8);
    for character in text.chars() {
        match character {
            '\n' | '\r' => shown.extend(character.escape_default()),
            _ if is_unsafe(character) => shown += &format!("\\u{:04x}", u32::from(character)),
            _ => shown.push(character),
        }
    }
    shown.into()
}

fn is_unsafe(character: char) -> bool {
    let reorders = matches!(
        character,
        '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}'
    );
    // XML cannot hold these two, even escaped.
    let is_no_character = matches!(character, '\u{fffe}' | '\u{ffff}');
    (character.is_control() && character != '\t') || reorders || is_no_character
}

/// `1 file`, `2 files`, `1,200 files`.
pub fn counted(count: impl Display, noun: &str) -> String {
    let digits = grouped(count);
    let plural = if digits == "1" { "" } else { "s" };
    format!("{digits} {noun}{plural}")
}

/// A whole number with its thousands separated by commas.
pub fn grouped(count: impl Display) -> String {
    let mut digits = count.to_string();
    for at in (1..digits.len()).rev().skip(2).step_by(3) {
        digits.insert(at, ',');
    }
    digits
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn control_and_bidirectional_characters_are_spelled_out() {
        assert_eq!(safe("a\x1b[2J\n\u{9b}\u{202e}\té"), "a\\u001b[2J\\n\\u009b\\u202e\té");
    }

    #[test]
    fn counts_read_as_english() {
        let shown = [0, 1, 999, 1000, 1234567].map(|count| counted(count, "file"));
        assert_eq!(shown, ["0 files", "1 file", "999 files", "1,000 files", "1,234,567 files"]);
    }
}
