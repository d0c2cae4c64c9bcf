//! Telephone numbers in any grouping, after a country code or a word such as "phone". National
//! numbers that only their layout gives away are in [`super::numbers`].

use std::ops::Range;

use crate::text::{
    is_among, labels, plain_separator, runs_in_blocks, stands_alone, starts_with_date,
};
use crate::{Class, Leak};

pub(crate) const WHAT: &str = "a phone number";

/// The limit of ITU-T E.164.
const MOST_DIGITS: usize = 15;

pub(crate) const LABELS: &str = "tel telephone phone ph mobile mob cell fax whatsapp sms call hotline \
    telefon teléfono téléphone tél handy";

pub(crate) fn find(text: &str, leaks: &mut Vec<Leak>) {
    let mut end = 0;
    for group in runs_in_blocks(text, |byte| byte.is_ascii_digit()) {
        if group.start >= end
            && let Some(range) = number_at(text, group.start)
        {
            end = range.end;
            leaks.push(Class::Personal.at(range, WHAT));
        }
    }
}

fn number_at(text: &str, first_digit: usize) -> Option<Range<usize>> {
    let (before, rest) = text.split_at(first_digit);
    let plus = before.strip_suffix('+');
    let before = plus.unwrap_or(before);
    // Without a plus, a number starts a word and follows no other number.
    let is_first = match before.as_bytes() {
        [.., b'0'..=b'9', b' ' | b'.' | b':' | b'/'] | [.., b'-' | b'_'] => false,
        [.., last] => !last.is_ascii_alphanumeric(),
        [] => true,
    };
    if plus.is_none() && !is_first {
        return None;
    }
    // Country codes 1 and 7 have numbers of one length.
    let is_fixed = plus.is_some() && rest.starts_with(['1', '7']);
    let (number, digits) = groups(rest, if is_fixed { 11 } else { MOST_DIGITS });
    let opens = number.contains(')') && !number.contains('(');
    let before = before.strip_suffix('(').filter(|_| opens).unwrap_or(before);
    let range = before.len()..first_digit + number.len();
    if digits < 7 || number.ends_with("000 000") || !stands_alone(text, &range) {
        return None;
    }
    let is_fraction =
        number.matches('.').count() == 1 && !(is_fixed && number[1..].starts_with('.'));
    let is_international = match number.strip_prefix("00") {
        _ if plus.is_some() => digits >= 10 + usize::from(is_fixed) && !number.starts_with('0'),
        Some(rest) => digits >= 12 && !rest.starts_with('0') && rest.matches(' ').count() >= 2,
        None => false,
    };
    let is_labelled = || {
        let mut labels =
            labels(before).filter(|word| !is_among(word, "no nr number me us at on is"));
        labels.next().is_some_and(|word| is_among(word, LABELS)) && is_local(number, digits)
    };
    let found = (is_international || is_labelled()) && !is_fraction && !starts_with_date(number);
    found.then_some(range)
}

/// The whole groups of digits at the start of `text`, up to `most` digits, and their count.
fn groups(text: &str, most: usize) -> (&str, usize) {
    let (mut digits, mut gap) = (0, 0);
    let mut whole = ("", 0);
    for (at, c) in text.char_indices() {
        match plain_separator(c) {
            '0'..='9' if digits < most => {
                (digits, gap) = (digits + 1, 0);
                if !text[at + 1..].starts_with(|next: char| next.is_ascii_digit()) {
                    whole = (&text[..=at], digits);
                }
            }
            // Two in a row only beside a bracket, and never a sentence's full stop.
            '(' | ')' if gap < 2 => gap += 1,
            ' ' | '-' | '.' | '/' if gap == 0 || text[..at].ends_with(')') => gap += 1,
            _ => break,
        }
    }
    whole
}

/// Not a version, a Unix time or a short count.
fn is_local(number: &str, digits: usize) -> bool {
    let is_bare = number.len() == digits;
    let is_time = is_bare && number.starts_with('1') && matches!(digits, 10 | 13);
    let is_version = number.contains('.') && number.split('.').any(|part| part.len() == 1);
    !is_time && !is_version && (digits >= 9 || !is_bare)
}
