//! The request that a `curl` command makes.

use std::ops::Range;
use std::sync::LazyLock;

use memchr::memmem::Finder;

use super::http_head;
use crate::extract::text::{LONG_LINE, Step, Text};
use crate::found::HeadFields;

/// How long a shell's prompt may be.
const MAX_PROMPT: usize = 96;

pub(super) struct Command {
    pub head: HeadFields,
    /// The range of the word `curl`.
    pub range: Range<usize>,
    pub end: usize,
}

/// A word of a shell command.
struct Word {
    /// The word without its quotes and escapes.
    text: String,
    /// Where its content ends in the source.
    end: usize,
}

/// Parses the command on the line at `start`, if there is one.
pub(super) fn parse(text: Text<'_>, start: usize) -> Step<Option<Command>> {
    static CURL: LazyLock<Finder> = LazyLock::new(|| Finder::new("curl "));
    let line = text.rest_of_line(start, MAX_PROMPT)?;
    let Some(at) = CURL.find(line.as_bytes()) else { return Ok(None) };
    let prompt = line[..at].trim_end();
    if !(prompt.is_empty() || prompt.ends_with(['$', '%', '#', '>', '❯']) && !prompt.contains('{'))
    {
        return Ok(None);
    }
    let range = start + at..start + at + "curl".len();
    let (words, end) = split(text, range.end)?;
    Ok(request(words).map(|head| Command { head, range, end }))
}

fn request(words: Vec<Word>) -> Option<HeadFields> {
    let (mut head, mut has_body) = (HeadFields::default(), false);
    let mut words = words.into_iter();
    while let Some(word) = words.next() {
        let (option, attached) = split_option(&word.text);
        let mut argument = || match attached {
            "" => words.next(),
            text => Some(Word { text: text.into(), end: word.end }),
        };
        match option {
            "X" | "--request" => head.method = argument().map(|it| it.text.to_ascii_uppercase()),
            "H" | "--header" => {
                if let Some(word) = argument()
                    && let Some(field) = http_head::header(&word.text, word.end)
                {
                    head.headers.push(field);
                }
            }
            "d" | "--json" | "--data" | "--data-raw" | "--data-binary" | "--data-ascii" => {
                has_body = argument().is_some();
            }
            "--url" => head.url = argument().map(|it| it.text),
            "" if head.url.is_none() && is_url(&word.text) => head.url = Some(word.text),
            _ => {}
        }
    }
    head.method.get_or_insert_with(|| if has_body { "POST" } else { "GET" }.into());
    head.url.is_some().then_some(head)
}

/// Splits `-sXPOST` into `X` and `POST`. The option is empty for a word that is not one.
fn split_option(word: &str) -> (&str, &str) {
    match (word.starts_with('-'), word.find(['X', 'H', 'd'])) {
        (false, _) => ("", ""),
        (true, Some(at)) if !word.starts_with("--") => (&word[at..=at], &word[at + 1..]),
        (true, _) => (word, ""),
    }
}

fn is_url(word: &str) -> bool {
    word.contains("://") || ["$", "localhost", "127."].iter().any(|start| word.starts_with(start))
}

/// Splits a command into words as a POSIX shell does, and returns them with the command's end.
fn split(text: Text<'_>, start: usize) -> Step<(Vec<Word>, usize)> {
    let limit = text.floor_char_boundary(start + LONG_LINE);
    let mut characters = text[start..limit].char_indices().map(|(at, c)| (start + at, c));
    let (mut words, mut quote, mut starts_word) = (Vec::<Word>::new(), None, true);
    while let Some((mut at, mut character)) = characters.next() {
        match (quote, character) {
            (None, '\n' | '|' | ';' | '&') => return Ok((words, at)),
            // An unclosed quote must not swallow the rest of a document.
            (_, '`') if text[..at].ends_with("\n``") => return Ok((words, at - "\n``".len())),
            (None, ' ' | '\t' | '\r') => starts_word = true,
            (None, '\'' | '"') => quote = Some(character),
            (Some(open), _) if open == character => quote = None,
            _ => {
                if character == '\\' && quote != Some('\'') {
                    let Some(next) = characters.find(|(_, next)| *next != '\r') else { break };
                    (at, character) = next;
                    if character == '\n' {
                        continue;
                    }
                }
                if std::mem::take(&mut starts_word) {
                    words.push(Word { text: String::new(), end: at });
                }
                if let Some(word) = words.last_mut() {
                    word.text.push(character);
                    word.end = at + character.len_utf8();
                }
            }
        }
    }
    Ok((words, text.reach(start, LONG_LINE)?))
}
