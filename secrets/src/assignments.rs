//! Credentials that their surroundings give away: `password=…`, `Bearer …`, `scheme://user:…@`.

use std::ops::Range;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;

use crate::text::{
    head, is_among, is_phrase, is_placeholder, labels, leading, runs, starts_with_date, switches,
    tail,
};
use crate::{Class, Leak};

/// A value is judged by this many bytes at most.
const LONG: usize = 128;

/// Words that stand in for a secret, or describe one.
const NO_SECRETS: &str = "password passwd pass pwd token null none nil undefined true false \
    string text required optional empty hidden masked unset yes no on off env prompt";

#[derive(Clone, Copy, PartialEq)]
enum Name {
    Password,
    /// Such as `api_key` or `client_secret`.
    Key,
    /// "Secret" or "token" alone, which may also be followed by the name of one.
    Secret,
    /// Names something harmless, except in a query string or a cookie.
    Parameter,
    Bearer,
    Basic,
}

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
    for word in runs(text, |byte| byte.is_ascii_alphanumeric()) {
        if word.start >= end
            && let Some(name) = name(&text[..word.start], &text[word.clone()])
            && let Some(leak) = assigned(text, word, name)
        {
            end = leak.range.end;
            leaks.push(leak);
        }
    }
}

/// `word` is the last of a name such as `DB_PASSWORD`, `apiKey` or "client secret".
fn name(before: &str, word: &str) -> Option<Name> {
    const SECRET_KEYS: &str = "api access secret private account master signing encryption auth \
        client app application subscription license licence admin service sharedaccess";
    const PUBLIC_TOKENS: &str = "page next nextpage prev continuation sync cursor progress resume \
        idempotency cancellation design eos bos pad";
    let ending = |end: &str| {
        let (stem, last) = word.split_at(word.len().checked_sub(end.len())?);
        last.eq_ignore_ascii_case(end).then_some(stem)
    };
    // The word before the last, which may be the end of a longer one in camel case.
    let qualified_by = |stem: &str, list: &str| {
        let stem = if stem.is_empty() { labels(before).next().unwrap_or_default() } else { stem };
        let hump = stem.rfind(|c: char| c.is_ascii_uppercase()).unwrap_or(0);
        is_among(stem, list) || is_among(&stem[hump..], list)
    };
    let ends_in = |ends: &[&str]| ends.iter().any(|end| ending(end).is_some());
    let is = |other: &str| word.eq_ignore_ascii_case(other);
    // The last letter dismisses most words at once.
    Some(match word.bytes().next_back()?.to_ascii_lowercase() {
        b'd' | b'e' if ends_in(&["password", "passwd", "pwd", "passphrase"]) => Name::Password,
        b'w' if is("pw") => Name::Password,
        b's' if is("pass") && before.ends_with('_') => Name::Password,
        b's' | b'l' if is("pass") || ends_in(&["credentials", "credential"]) => Name::Secret,
        b't' if qualified_by(ending("secret")?, SECRET_KEYS) => Name::Key,
        b't' => Name::Secret,
        b'n' if is("authorization") => Name::Secret,
        b'n' if is("session") => Name::Parameter,
        b'n' if qualified_by(ending("token")?, SECRET_KEYS) => Name::Key,
        b'n' if !qualified_by(ending("token")?, PUBLIC_TOKENS) => Name::Secret,
        b'y' if qualified_by(ending("key")?, SECRET_KEYS) => Name::Key,
        b'y' => Name::Parameter,
        b'd' if is("sid") || ends_in(&["sessionid", "sessid"]) => Name::Parameter,
        b'e' | b'g' | b'h' if is("signature") || is("code") || is("sig") || is("auth") => {
            Name::Parameter
        }
        b'r' if is("bearer") => Name::Bearer,
        b'c' if is("basic") => Name::Basic,
        _ => return None,
    })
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
            (is_secret(sample, link), "a bearer token")
        }
        Name::Basic => (is_login(sample), "a user name and password"),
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
fn without_punctuation(value: &str) -> &str {
    value.trim_end_matches(['.', ',', ';', ':', ')', ']', '}', '>', '\'', '`', '\\'])
}

/// A placeholder, a way to fetch the secret, or its version or date.
fn is_stand_in(value: &str) -> bool {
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

/// Random, and no UUID.
fn is_random(value: &str) -> bool {
    let is_uuid = value.split('-').map(str::len).eq([8, 4, 4, 4, 12]);
    let has_digit = value.bytes().any(|byte| byte.is_ascii_digit());
    value.len() >= 16 && switches(value) * if has_digit { 6 } else { 4 } >= value.len() && !is_uuid
}

/// `user:password` in base64.
fn is_login(value: &str) -> bool {
    STANDARD_NO_PAD.decode(value.trim_end_matches('=')).is_ok_and(|login| {
        login.len() > 4
            && login.contains(&b':')
            && login.iter().all(|it| (b' '..=b'~').contains(it))
    })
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
