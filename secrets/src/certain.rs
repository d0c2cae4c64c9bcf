//! The credentials that are nearly never false alarms, and so can be looked for in any text.

use std::ops::Range;

use crate::text::{head, is_base64, is_placeholder, is_random, runs, switches, tail};
use crate::{Class, Leak, assignments, escapes, long_words, tokens};

/// A longer word in base64 is a file, in which any short prefix turns up by chance.
const LONGEST_WORD: usize = 512;

/// These formats are not secret on their own, or are shared with harmless identifiers.
const DOUBTFUL_FORMATS: [&str; 4] =
    [tokens::PASSWORD_HASH, tokens::META, tokens::MAILGUN, tokens::TWILIO];

/// `text` may still have its escapes. The same credential may be found more than once.
pub(crate) fn find(text: &str) -> Vec<Leak> {
    let mut leaks = Vec::new();
    let mut has_long_word = false;
    for range in long_words::find(text) {
        has_long_word = true;
        let (before, word) = (&text[..range.start], &text[range.clone()]);
        let found = match is_file(word) {
            true => tokens::at_start(word).into_iter().filter(|it| is_live(word, it)).collect(),
            false if is_escaped_script(word) => continue,
            false => in_pieces(word),
        };
        let found = found.into_iter().chain(after_scheme(before, word));
        leaks.extend(found.map(|leak| leak.shifted(range.start)));
    }
    if has_long_word && memchr::memmem::find(text.as_bytes(), b"PRIVATE KEY").is_some() {
        let mut keys = Vec::new();
        tokens::private_keys(text, &mut keys);
        leaks.extend(keys.into_iter().filter(|key| has_body(&text[key.range.clone()])));
    }
    leaks
}

fn is_file(word: &str) -> bool {
    // The margins leave room for the start of a `data:` URL, and for punctuation.
    let middle = || &word.as_bytes()[64..word.len() - 8];
    word.len() > LONGEST_WORD
        && !word.starts_with("eyJ")
        && middle().iter().fold(true, |all, byte| all & is_base64(*byte))
}

/// Whether `word` is text in a script without spaces, written as `\u6771\u4eac`.
fn is_escaped_script(word: &str) -> bool {
    let is_escape =
        |piece: &[u8]| piece.len() < 12 && !matches!(piece, [b'u', b'0', b'0', b'2'..=b'7', ..]);
    word.as_bytes().split(|byte| *byte == b'\\').all(is_escape)
}

/// Decoding takes memory, so a huge word is searched in pieces that overlap.
fn in_pieces(word: &str) -> Vec<Leak> {
    const STEP: usize = 1 << 20;
    const OVERLAP: usize = 16 << 10;
    let in_piece = |start: usize| {
        let piece = head(&word[start..], STEP + OVERLAP);
        let leaks = escapes::search_layers(piece, &in_word, |leak| &mut leak.range);
        leaks.into_iter().map(move |leak| leak.shifted(start))
    };
    (0..word.len()).step_by(STEP).flat_map(in_piece).collect()
}

fn in_word(word: &str) -> Vec<Leak> {
    let mut leaks = Vec::new();
    if word.contains('@') {
        assignments::in_urls(word, &mut leaks);
        leaks.retain(|leak| is_generated_password(&word[leak.range.clone()]));
    }
    tokens::find(word, &mut leaks);
    leaks.retain(|leak| is_live(word, leak));
    leaks
}

fn is_live(word: &str, leak: &Leak) -> bool {
    let (before, token) = (&word[..leak.range.start], &word[leak.range.clone()]);
    let is_harmless = match leak.what {
        // A presigned URL names its key, and is made to be handed out. `ASIA…` may be a word.
        tokens::AWS => {
            ["Credential=", "AccessKeyId="].iter().any(|name| before.ends_with(name))
                || (!token.starts_with("AKIA") && switches(token) == 0)
        }
        // The example on jwt.io has the subject 1234567890, and an unsigned token proves nothing.
        tokens::WEB_TOKEN => token.contains(".eyJzdWIiOiIxMjM0NTY3ODkw") || !is_signed(token),
        what => DOUBTFUL_FORMATS.contains(&what),
    };
    !is_harmless && !is_sample(token)
}

fn is_signed(token: &str) -> bool {
    token.split('.').skip(2).any(|part| part.len() >= 20)
}

/// The credential in an `Authorization` header, unless a person made it up.
pub(crate) fn in_authorization(value: &str) -> Option<Leak> {
    let (scheme, token) = value.trim_end().rsplit_once(' ').unwrap_or(("", value.trim_end()));
    let (what, is_live) = match assignments::login(token) {
        Some(login) => {
            let password = login.split_once(':').map_or("", |it| it.1);
            // Some services take a key in place of the user's name.
            (assignments::LOGIN, is_generated_password(password) || is_random(&login))
        }
        None if token.starts_with("eyJ") => return None,
        None => (assignments::BEARER, token.len() >= 16 && switches(token) * 6 >= token.len()),
    };
    let start = value.trim_end().len() - token.len();
    (is_live && !scheme.trim().contains(' ') && !is_sample(token))
        .then(|| Class::Credential.at(start..start + token.len(), what))
}

/// The token that follows `Bearer`, or the login that follows `Basic`.
fn after_scheme(before: &str, word: &str) -> Option<Leak> {
    let scheme = tail(before.strip_suffix(' ')?, "bearer".len()).to_ascii_lowercase();
    if scheme != "bearer" && !scheme.ends_with("basic") {
        return None;
    }
    let in_token = |byte: u8| is_base64(byte) || b"-_.~".contains(&byte);
    let token = word[runs(word, in_token).next().filter(|it| it.start == 0)?].trim_end_matches('.');
    let what = match scheme.as_str() {
        "bearer" if is_random(token) && !token.starts_with("eyJ") => assignments::BEARER,
        "bearer" => return None,
        _ if has_generated_password(token) => assignments::LOGIN,
        _ => return None,
    };
    (!is_sample(token)).then(|| Class::Credential.at(0..token.len(), what))
}

fn has_generated_password(encoded: &str) -> bool {
    assignments::login(encoded)
        .is_some_and(|login| login.split_once(':').is_some_and(|it| is_generated_password(it.1)))
}

/// Documentation is full of passwords such as `secret123`, but has few random ones.
fn is_generated_password(password: &str) -> bool {
    let is_leet = ["w0rd", "s3cr", "cr3t", "p4ss"].iter().any(|it| has_word(password, it));
    password.len() >= 10 && switches(password) >= 3 && !is_leet && !is_sample(password)
}

fn has_body(key: &str) -> bool {
    let is_line = |run: Range<usize>| run.len() >= 40 && is_random(&key[run]);
    runs(key, is_base64).any(is_line)
}

/// Whether a person typed `token` to show what one looks like.
fn is_sample(token: &str) -> bool {
    const MARKS: [&str; 10] = [
        "example", "sample", "dummy", "fake", "mock", "abcdef", "abc123", "123456", "a1b2c3",
        "deadbeef",
    ];
    // A long token contains short words by chance.
    let is_marked =
        MARKS.iter().any(|it| (it.len() > 5 || token.len() < 64) && has_word(token, it));
    let mut distinct = token.as_bytes().to_vec();
    distinct.sort_unstable();
    distinct.dedup();
    let is_padded = token.len() < 100
        && token.as_bytes().chunk_by(|a, b| a == b).any(|repeated| repeated.len() >= 8);
    is_marked || is_padded || distinct.len() < 6 || is_placeholder(token)
}

fn has_word(text: &str, word: &str) -> bool {
    text.as_bytes().windows(word.len()).any(|it| it.eq_ignore_ascii_case(word.as_bytes()))
}
