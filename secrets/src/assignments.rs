//! Credentials that their surroundings give away: `password=…`, `Bearer …`, `scheme://user:…@`.

use std::ops::Range;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;

use crate::names::{self, Name};
use crate::text::{
    head, is_among, is_phrase, is_placeholder, is_random, labels, leading, runs, starts_with_date,
    switches, tail,
};
use crate::{Class, Leak};

pub(crate) const BEARER: &str = "a bearer token";
pub(crate) const LOGIN: &str = "a user name and password";

/// Only this many bytes of a value decide whether it is a secret.
const LONG: usize = 128;

/// Words that stand in for a secret, or describe one.
const NO_SECRETS: &str = "password passwd pass pwd token null none nil undefined true false \
    string text required optional empty hidden masked unset yes no on off env prompt";

/// What stands between a name and its value.
#[derive(Clone, Copy, PartialEq)]
enum Link {
    /// `=`, or quotes around the value: this is code, so even a plain word is the value.
    Code,
    /// A colon, "is" or a command's option, which prose may follow too.
    Label,
    Space,
}

pub(crate) fn find(text: &str, leaks: &mut Vec<Leak>) {
    let mut end = 0;
    for word in names::candidates(text) {
        if word.start >= end
            && let Some(name) = names::of(&text[..word.start], &text[word.clone()])
            && let Some(leak) = assigned(text, word, name)
        {
            end = leak.range.end;
            leaks.push(leak);
        }
    }
}

fn assigned(text: &str, word: Range<usize>, name: Name) -> Option<Leak> {
    const KEY: &str = "a secret key or token";
    let in_name = |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '-' | '.');
    let near = tail(&text[..word.start], 32);
    let before = near.trim_end_matches(in_name);
    let is_option = near[before.len()..].starts_with("--");
    // `<password>…</password>`, and not the placeholder `<password>`.
    let element = text[word.end..]
        .strip_prefix('>')
        .filter(|rest| before.ends_with('<') && head(rest, LONG).contains("</"));
    let (mut link, rest) = match element {
        Some(content) => (Link::Code, content),
        None => link(&text[word.end..], is_option)?,
    };
    let unquoted = rest.trim_start_matches('\\');
    let quote = unquoted.bytes().next().filter(|byte| b"\"'`".contains(byte));
    let rest = if quote.is_some() { &unquoted[1..] } else { rest };
    let is_listed = before.trim_end().ends_with(';');
    let is_query = before.ends_with(['?', '&', '#']) && link == Link::Code;
    let is_value = |byte: u8| match quote {
        Some(quote) => byte != quote && byte != b'\n',
        None if element.is_some() && byte == b'<' => false,
        None if is_query && b"&#".contains(&byte) => false,
        None if is_listed && byte == b';' => false,
        None => !byte.is_ascii_whitespace() && byte != b'"',
    };
    let value = |most: usize| {
        let value = &rest[..leading(head(rest, most), is_value)];
        if quote.is_some() { value.trim_end_matches('\\') } else { without_punctuation(value) }
    };
    let sample = value(LONG);
    if quote.is_some() && link == Link::Label && !sample.contains(' ') {
        link = Link::Code;
    }
    let follows = |label| labels(before).next().is_some_and(|it| it.eq_ignore_ascii_case(label));
    let is_parameter = link == Link::Code && (is_query || is_listed || follows("cookie"));
    // As in `registry/secret:tag` or an ARN.
    let is_locator = before.ends_with(['/', ':'])
        && rest.len() + 1 == text[word.end..].len()
        && link == Link::Label;
    let (is_secret, what) = match name {
        Name::Password => (is_password(sample, link), "a password"),
        Name::Key if link == Link::Code => (sample.len() >= 6 && !sample.contains(' '), KEY),
        Name::Key | Name::Secret => (is_secret(sample, link) && !is_locator, KEY),
        Name::Parameter => (is_parameter && is_random(sample), "a secret parameter"),
        Name::Bearer => {
            let link = if follows("authorization") { Link::Code } else { Link::Label };
            (is_secret(sample, link), BEARER)
        }
        Name::Basic => (login(sample).is_some(), LOGIN),
        Name::Pin => (is_pin(near, &text[word], sample, link), "a PIN or access code"),
        Name::Passcode => {
            (is_pin(near, &text[word], sample, link) || is_password(sample, link), "a passcode")
        }
        // Twilio's public ids have two capitals before their 32 digits.
        Name::Provider => (sample.len() == 32 && is_random(sample), KEY),
    };
    let start = text.len() - rest.len();
    (is_secret && !is_stand_in(sample))
        .then(|| Class::Credential.at(start..start + value(rest.len()).len(), what))
}

/// The link at the start of `text`, and what follows it.
fn link(text: &str, is_option: bool) -> Option<(Link, &str)> {
    let blank = |text: &'_ str| leading(text, |byte| matches!(byte, b' ' | b'\t'));
    let text = text.trim_start_matches(['\\', '"', '\'', ']']);
    let spaced = &text[blank(text)..];
    // This skips the subject in "PIN for the door: 1234".
    let subject = spaced.starts_with("for ").then(|| head(spaced, 40).find(": ")).flatten();
    let spaced = &spaced[subject.unwrap_or(0)..];
    let mut signs = ["==", "::", "=>", ":=", "=", ":", "is "].into_iter();
    let (sign, rest) =
        signs.find_map(|sign| Some((sign, spaced.strip_prefix(sign)?))).unwrap_or(("", spaced));
    let value = &rest[blank(rest)..];
    let link = match sign {
        "==" | "::" => return None,
        "=" | ":=" => Link::Code,
        "" if spaced.len() == text.len() => return None,
        "" if !is_option => Link::Space,
        _ => Link::Label,
    };
    Some((link, value))
}

/// Drops what belongs to the sentence or the JSON around a value.
pub(crate) fn without_punctuation(value: &str) -> &str {
    value.trim_end_matches(['.', ',', ';', ':', ')', ']', '}', '>', '\'', '`', '\\'])
}

/// A placeholder, a way to fetch the secret, or its version or date.
pub(crate) fn is_stand_in(value: &str) -> bool {
    const SOURCES: &str = "process os env secrets config settings self this arn vault";
    let (name, rest) = value.split_at(leading(value, |it| it.is_ascii_lowercase() || it == b'_'));
    let is_expression = (rest.starts_with(['.', ':']) && is_among(name, SOURCES))
        || (rest.starts_with(['(', '[']) && name.len() >= 4 && switches(rest) <= 1);
    let is_constant =
        value.contains('_') && value.bytes().all(|byte| byte.is_ascii_uppercase() || byte == b'_');
    let is_path = value.starts_with(['/', '.', '~']) && value.contains('/') && is_phrase(value);
    let numbered = value.trim_start_matches('v');
    let is_version =
        numbered.contains('.') && numbered.split('.').take(2).all(|it| it.parse::<u16>().is_ok());
    is_placeholder(value)
        || is_version
        || starts_with_date(value.split('T').next().unwrap_or(value))
        || is_among(value, NO_SECRETS)
        || is_expression
        || value.ends_with('(')
        || value.contains("://")
        || is_constant
        || is_path
}

fn is_password(value: &str, link: Link) -> bool {
    let is_number = value.bytes().all(|byte| byte.is_ascii_digit());
    let has_symbol = value.trim_end_matches('!').contains(['!', '@', '#', '$', '%', '^', '&', '*'])
        && value.contains(char::is_alphabetic);
    match link {
        Link::Code => value.len() >= 4,
        _ if value.contains(' ') => false,
        Link::Label if is_phrase(value) && value.starts_with(char::is_alphabetic) => {
            has_symbol || value.len() >= 20 || value.ends_with(|c: char| c.is_ascii_digit())
        }
        Link::Label => value.len() >= 6 && (has_symbol || is_number || is_no_word(value)),
        Link::Space => value.len() >= 8 && (has_symbol || switches(value) > 2),
    }
}

fn is_secret(value: &str, link: Link) -> bool {
    let is_wallet = value.starts_with("0x") && value.len() == 42;
    let fits = match link {
        Link::Code if value.len() >= 12 => !is_phrase(value),
        Link::Code => value.len() >= 6 && is_no_word(value),
        Link::Label => value.len() >= 8 && is_no_word(value),
        Link::Space => value.len() >= 20 && is_random(value),
    };
    fits && !is_wallet && !value.contains(' ')
}

/// Letters mixed with digits, jumbled in case, or run on for longer than words do.
fn is_no_word(value: &str) -> bool {
    let count = |test: fn(&u8) -> bool| value.bytes().filter(test).count();
    let (small, capitals) = (count(u8::is_ascii_lowercase), count(u8::is_ascii_uppercase));
    let is_mixed = count(u8::is_ascii_digit) > 0 && small + capitals > 0;
    let is_jumbled = small > 0 && capitals * 3 > value.len();
    (is_mixed || is_jumbled || switches(value) > 2 || small + capitals >= 16) && !is_phrase(value)
}

fn is_pin(before: &str, name: &str, value: &str, link: Link) -> bool {
    let is_on_card = is_among(name, "cvv cvc")
        || labels(before).next().is_some_and(|it| is_among(it, "security"));
    let is_year = value.len() == 4 && (value.starts_with("19") || value.starts_with("20"));
    // "Pin 2026 roadmap" is a command, and India's postal codes are called PIN codes.
    let is_verb = matches!(name, "pin" | "Pin") && link == Link::Space && is_year;
    let is_postal = value.len() == 6
        && (is_among(name, "pincode")
            || is_among(name, "code")
                && labels(before).next().is_some_and(|it| is_among(it, "pin")));
    (if is_on_card { 3 } else { 4 }..=10).contains(&value.len())
        && value.bytes().all(|byte| byte.is_ascii_digit())
        && !is_verb
        && !is_postal
}

/// Decodes `user:password` from base64.
pub(crate) fn login(value: &str) -> Option<String> {
    let login =
        String::from_utf8(STANDARD_NO_PAD.decode(value.trim_end_matches('=')).ok()?).ok()?;
    let is_printable = login.bytes().all(|byte| (b' '..=b'~').contains(&byte));
    (login.len() > 4 && login.contains(':') && is_printable).then_some(login)
}

/// The password, or a token in place of the user, in `scheme://user:password@host`.
pub(crate) fn in_urls(text: &str, leaks: &mut Vec<Leak>) {
    let mut pieces = text.split("://");
    let mut next = pieces.next().map_or(0, str::len);
    for piece in pieces {
        let start = next + "://".len();
        next = start + piece.len();
        let url = &piece[..leading(piece, |byte| !byte.is_ascii_whitespace() && byte != b'"')];
        let authority = &url[..leading(url, |byte| !b"/?#".contains(&byte))];
        // People leave `/`, `#` and `@` in passwords unescaped. A port is no password.
        let has_password = authority.split_once(':').is_some_and(|(user, rest)| {
            !user.contains(['[', '@']) && rest.bytes().any(|byte| !byte.is_ascii_digit())
        });
        let reach = if has_password { url.split('?').next().unwrap_or(url) } else { authority };
        let at = reach.rfind('@').or_else(|| url.rfind('@').filter(|_| has_password));
        let Some(at) = at.filter(|at| !url[*at..].starts_with("@sha256:")) else { continue };
        let (user, password) = url[..at].split_once(':').unwrap_or((&url[..at], ""));
        if user.len() >= 20 && is_random(user) {
            leaks.push(Class::Credential.at(start..start + at, "a token in a URL"));
        } else if !is_stand_in(password) {
            let range = start + user.len() + 1..start + at;
            leaks.push(Class::Credential.at(range, "a password in a URL"));
        }
    }
}

/// The password in a login that is no URL: `curl -u user:password`, `user:password@tcp(host)`
/// or `jdbc:oracle:thin:user/password@host`.
pub(crate) fn in_logins(text: &str, leaks: &mut Vec<Leak>) {
    if !["curl ", "@tcp(", "@unix(", "jdbc:"].iter().any(|mark| text.contains(mark)) {
        return;
    }
    let (is_curl, mut previous) = (text.contains("curl "), "");
    for range in runs(text, |byte| !byte.is_ascii_whitespace() && !b"\"'".contains(&byte)) {
        let word = &text[range.clone()];
        let login = ["@tcp(", "@unix("].iter().find_map(|host| Some(&word[..word.find(host)?]));
        let found = match previous {
            "-u" | "--user" if is_curl => word.find(':').map(|colon| colon + 1..word.len()),
            _ if word.contains("jdbc:oracle:") => {
                word.find('/').zip(word.rfind('@')).map(|(slash, at)| slash + 1..at)
            }
            _ => login.and_then(|login| Some(login.find(':')? + 1..login.len())),
        };
        let password = found.and_then(|it| Some((it.start, without_punctuation(word.get(it)?))));
        if let Some((at, password)) = password.filter(|(_, it)| it.len() >= 4 && !is_stand_in(it)) {
            let start = range.start + at;
            leaks.push(Class::Credential.at(start..start + password.len(), "a password"));
        }
        previous = word;
    }
}
