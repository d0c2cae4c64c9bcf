//! Passwords on command lines, where only the program's name says what a short option means.

use std::ops::Range;

use crate::assignments::{is_stand_in, without_punctuation};
use crate::text::{head, is_among, leading, runs, tail};
use crate::{Class, Leak};

/// How far after a program's name its option may stand, in bytes.
const REACH: usize = 200;

#[derive(PartialEq)]
enum Value {
    /// Only as in `-psecret`. After a space comes another argument.
    Attached,
    AttachedOrNext,
}

/// The programs, and the option that takes their password.
#[rustfmt::skip]
const OPTIONS: [(&str, &str, Value); 8] = [
    ("mysql mysqldump mysqladmin mysqlsh mysqlimport mariadb 7z 7za unrar", "-p", Value::Attached),
    ("sshpass login mongo mongosh mongodump mongorestore", "-p", Value::AttachedOrNext),
    ("sqlcmd bcp zip unzip ipmitool mosquitto", "-P", Value::AttachedOrNext),
    ("redis valkey", "-a", Value::AttachedOrNext),
    ("ldapsearch ldapadd ldapmodify ldapwhoami", "-w", Value::AttachedOrNext),
    ("keytool jarsigner", "-storepass", Value::AttachedOrNext),
    ("keytool jarsigner", "-keypass", Value::AttachedOrNext),
    ("openssl", "pass:", Value::Attached),
];

/// Also reads a command that is written as a list of quoted arguments.
pub(crate) fn find(text: &str, leaks: &mut Vec<Leak>) {
    for (programs, option, value) in &OPTIONS {
        let mut end = 0;
        for (start, _) in text.match_indices(option) {
            let before = &text[..start];
            if start >= end
                && before.ends_with([' ', '"', '\''])
                && runs_one_of(before, programs)
                && let Some(range) = password(text, start, option, value)
            {
                end = range.end;
                leaks.push(Class::Credential.at(range, "a password"));
            }
        }
    }
}

/// Whether the command that `before` ends in is that of one of `programs`.
fn runs_one_of(before: &str, programs: &str) -> bool {
    let near = tail(before, REACH);
    let command = near.rsplit(['\n', '|', ';', '&']).next().unwrap_or(near);
    let words: Vec<_> =
        runs(command, |byte| byte.is_ascii_alphanumeric()).map(|it| &command[it]).collect();
    let is_program = |word: &&str| is_among(word, programs);
    // To these programs, which may stand before or after ours, `-p` is a port or a flag.
    let is_other = |word: &&str| is_among(word, "ssh scp rsync run mkdir psql");
    let Some(program) = words.iter().rposition(is_program) else { return false };
    !words[program..].iter().any(is_other) && words[..program].last() != Some(&"name")
}

fn password(text: &str, option_start: usize, option: &str, value: &Value) -> Option<Range<usize>> {
    let mut start = option_start + option.len();
    let enclosing = text[..option_start].chars().next_back().filter(|it| *it != ' ');
    let own = enclosing.and_then(|quote| text[start..].strip_prefix(quote));
    let rest = own.unwrap_or(&text[start..]);
    let gap = leading(rest, |byte| byte == b' ' || (byte == b',' && own.is_some()));
    if (gap > 0 || own.is_some()) && (*value == Value::Attached || gap == 0) {
        return None;
    }
    start = text.len() - rest.len() + gap;
    let opening = text[start..].chars().next().filter(|it| matches!(it, '"' | '\''));
    start += usize::from(opening.is_some());
    let rest = head(&text[start..], REACH);
    let password = match opening.or(enclosing.filter(|_| gap == 0)) {
        Some(quote) => rest.split(quote).next()?,
        None => without_punctuation(rest.split([' ', '\t', '\r', '\n', '"']).next()?),
    };
    let is_port = password.split(':').all(|port| port.parse::<u16>().is_ok());
    let is_password = password.len() >= 4 && !password.starts_with('-') && !is_port;
    (is_password && !is_stand_in(password)).then_some(start..start + password.len())
}
