//! E-mail addresses, as against the many other things that are written with `@`.

use crate::text::{head, is_among, labels, tail};
use crate::{Class, Leak};

pub(crate) const WHAT: &str = "an e-mail address";

/// The limits of RFC 5321.
const LONGEST_MAILBOX: usize = 64;
const LONGEST_DOMAIN: usize = 255;

const EXTENSIONS: &str = "png jpg jpeg gif svg webp avif ico pdf js mjs cjs jsx ts tsx css scss html \
    json yaml yml toml xml txt log csv gz tgz zip jar rb go lock snap patch service socket timer";
const ANYONE: &str = "user username name you your email someone somebody test example foo";

pub(crate) fn find(text: &str, leaks: &mut Vec<Leak>) {
    let in_domain = |c: char| is_letter_or_digit(c) || matches!(c, '.' | '-');
    let in_mailbox = |c: char| in_domain(c) || matches!(c, '_' | '+' | '%' | '\'');
    for (at, sign) in text.match_indices('@').chain(text.match_indices("%40")) {
        let rest = head(&text[at + sign.len()..], LONGEST_DOMAIN);
        let domain =
            rest[..rest.find(|c| !in_domain(c)).unwrap_or(rest.len())].trim_end_matches(['.', '-']);
        let near = tail(&text[..at], LONGEST_MAILBOX);
        let mailbox = near[near.trim_end_matches(in_mailbox).len()..]
            .trim_start_matches(|c| !is_letter_or_digit(c));
        let range = at - mailbox.len()..at + sign.len() + domain.len();
        if !mailbox.is_empty()
            && is_domain(domain)
            && !is_sample(mailbox, domain)
            && !is_login(&text[..range.start], mailbox, &text[range.end..])
        {
            leaks.push(Class::Personal.at(range, WHAT));
        }
    }
}

/// Scripts from U+2E80 up put no space between words, so they would swallow the sentence.
fn is_letter_or_digit(c: char) -> bool {
    c.is_alphanumeric() && c < '\u{2e80}'
}

/// Not a file name (`logo@2x.png`) or a version (`react@19.0.0-rc.next`).
fn is_domain(domain: &str) -> bool {
    let Some((name, top)) = domain.rsplit_once('.') else { return false };
    let is_version = name.trim_start_matches('v').split_once('.').is_some_and(|(major, rest)| {
        major.bytes().all(|byte| byte.is_ascii_digit()) && rest.starts_with(char::is_numeric)
    });
    top.len() >= 2
        && top.chars().all(char::is_alphabetic)
        && name.split('.').all(|label| !label.is_empty())
        && !is_among(top, EXTENSIONS)
        && !is_version
}

/// `user@example.com` shows a format. `alice@example.com` stands for someone, and is reported.
fn is_sample(mailbox: &str, domain: &str) -> bool {
    let name = domain.split('.').next().unwrap_or_default();
    is_among(mailbox, ANYONE) && is_among(name, "example domain yourdomain company host")
}

/// `user@host` in a URL, a git remote or an ssh command, or a handle such as `@user@host`.
fn is_login(before: &str, mailbox: &str, after: &str) -> bool {
    let near = tail(before, 2 * LONGEST_MAILBOX);
    let in_authority =
        near.rsplit_once("://").is_some_and(|(_, rest)| !rest.contains(['/', '?', ' ', '"']));
    let is_remote = after.strip_prefix(':').is_some_and(|path| path.starts_with(['/', '~']));
    in_authority
        || is_remote
        || before.ends_with('@')
        || is_among(mailbox, "git hg")
        || labels(before).next().is_some_and(|word| ["ssh", "scp", "sftp"].contains(&word))
}
