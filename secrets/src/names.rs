//! The names and labels that mark a value as a credential.

use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::packed::Searcher;

use crate::text::{is_among, labels, runs_in_blocks};

/// Each name, and each option that takes a password, contains one of these.
const FRAGMENTS: &str = "pass|pwd|pw |pw=|pw:|pw\"|secret|token|key|auth|credential|bearer|basic|\
    cookie|jwt|sess|sid=|sig=|signature|pin|otp|cvv|cvc| code|_code|scode|ycode|ncode|code=|twilio|mailgun|\\u006|\\u007|\
    -u |--user| -p|\"-p|'-p| -a |\"-a| -w |\"-w";

/// Whether `text` may have a credential without a format of its own. This is a quick first test.
pub(crate) fn appear_in(text: &str) -> bool {
    // This search uses SIMD, which most processors have. Without it, every text passes the test.
    static SEARCH: LazyLock<Option<Searcher>> =
        LazyLock::new(|| Searcher::new(FRAGMENTS.split('|')));
    memchr::memchr(b'@', text.as_bytes()).is_some()
        || SEARCH.as_ref().is_none_or(|search| search.find(text.to_ascii_lowercase()).is_some())
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Name {
    Password,
    /// Such as `api_key` or `client_secret`.
    Key,
    /// "Secret" or "token" alone, which may also be followed by the name of one.
    Secret,
    /// Names something harmless, except in a query string or a cookie.
    Parameter,
    /// Its value has only digits, as with a card's security code or a one-time code.
    Pin,
    /// Its value is a PIN or a password.
    Passcode,
    /// A service whose keys are plain hexadecimal.
    Provider,
    Bearer,
    Basic,
}

/// The words of `text` that may be the last of a sensitive name, judging by their last letters.
pub(crate) fn candidates(text: &str) -> impl Iterator<Item = Range<usize>> {
    /// Each name in [`of`] and in `structure` ends in one of these.
    const ENDINGS: &[u8] =
        b"ord swd pwd ase ode pin otp cvv cvc gun lio ass als ial ret ion ken key sid nid \
        ure sig uth rer sic kie ies ets rds eys jwt ";
    const fn slot([a, b, c]: [u8; 3]) -> usize {
        (a as usize & 31) << 7 ^ (b as usize & 31) << 4 ^ c as usize & 31
    }
    static IS_ENDING: [bool; 1 << 12] = {
        let (mut table, mut rest) = ([false; 1 << 12], ENDINGS);
        while let [a, b, c, _, later @ ..] = rest {
            (table[slot([*a, *b, *c])], rest) = (true, later);
        }
        table
    };
    runs_in_blocks(text, |byte| byte.is_ascii_alphanumeric()).filter(|word| {
        let word = &text.as_bytes()[word.clone()];
        word.last_chunk()
            .map_or_else(|| word.eq_ignore_ascii_case(b"pw"), |end| IS_ENDING[slot(*end)])
    })
}

/// `word` is the last of a name such as `DB_PASSWORD`, `apiKey` or "client secret".
pub(crate) fn of(before: &str, word: &str) -> Option<Name> {
    const SECRET_KEYS: &str = "api access secret private account master signing encryption auth \
        client app application subscription license licence admin service sharedaccess \
        twilio mailgun sendgrid datadog cloudflare algolia";
    const SECRET_CODES: &str = "pin security verification access door alarm unlock lock entry \
        recovery backup login otp mfa fa time pass";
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
        b'e' if ends_in(&["passcode"]) => Name::Passcode,
        b'e' if ending("code").is_some_and(|stem| qualified_by(stem, SECRET_CODES)) => Name::Pin,
        b'n' if is("pin") || word.ends_with("Pin") => Name::Pin,
        b'p' | b'v' | b'c' if is("otp") || is("totp") || is("cvv") || is("cvc") => Name::Pin,
        b'n' | b'o' if is("mailgun") || is("twilio") => Name::Provider,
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

/// Whether an environment variable holds a secret that can be told from ordinary text. A password
/// such as `postgres` cannot.
pub fn is_secret_variable(name: &str, value: &str) -> bool {
    const LAST_WORDS: &str = "apikey credentials key pass passwd password pat secret token";
    is_among(name.rsplit('_').next().unwrap_or(name), LAST_WORDS) && is_distinctive(value)
}

/// Whether `value` is unlikely to be an ordinary word.
pub fn is_distinctive(value: &str) -> bool {
    value.len() >= 8 && !value.bytes().all(|byte| byte.is_ascii_lowercase()) || value.len() >= 16
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_word_that_the_searches_know_is_a_candidate() {
        let sources = [include_str!("names.rs"), include_str!("structure.rs")].concat();
        for word in sources.split(|c: char| !c.is_ascii_alphabetic()).filter(|it| !it.is_empty()) {
            let is_name = ["", "api_", "pin "].iter().any(|before| {
                crate::structure::ends_name(before, word) || of(before, word).is_some()
            });
            assert!(!is_name || candidates(word).count() == 1, "{word}");
        }
    }
}
