//! The type of a scalar, which follows from its tag or else from how it is spelled.

use std::borrow::Cow;

use crate::json;

/// The names of the tags that set a scalar's type. The last is the non-specific tag, which makes a string.
pub(super) const TYPE_TAGS: [&str; 6] = ["null", "bool", "int", "float", "str", "!"];

/// The JSON for a plain scalar that is not a string.
#[inline]
pub(super) fn plain_value(text: &str) -> Option<Cow<'_, str>> {
    let json = match text {
        "" | "~" | "null" | "Null" | "NULL" => "null",
        "true" | "True" | "TRUE" => "true",
        "false" | "False" | "FALSE" => "false",
        _ if !matches!(text.as_bytes()[0], b'+' | b'-' | b'.' | b'0'..=b'9') => return None,
        _ if is_short_hash(text) => return None,
        _ if json::is_number(text) => text,
        _ => return number(text).filter(|_| !is_string_in_yaml_1_1(text)).map(Cow::Owned),
    };
    Some(json.into())
}

/// The JSON for a scalar with one of the [`TYPE_TAGS`], unless it is a string.
pub(super) fn tagged_value<'a>(tag: &str, text: &'a str) -> Option<Cow<'a, str>> {
    match (tag, &*text.to_ascii_lowercase()) {
        ("null", _) => Some("null".into()),
        ("bool", "true" | "yes" | "on" | "y") => Some("true".into()),
        ("bool", "false" | "no" | "off" | "n") => Some("false".into()),
        ("int" | "float", _) => number(text).map(Cow::Owned),
        _ => None,
    }
}

/// A number of YAML 1.2's core schema, as JSON spells it.
fn number(text: &str) -> Option<String> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let radix = match unsigned.as_bytes() {
        // JSON has no such numbers, and `JSON.stringify` writes them as null.
        b".inf" | b".Inf" | b".INF" => return Some("null".into()),
        b".nan" | b".NaN" | b".NAN" => return (text == unsigned).then(|| "null".into()),
        [b'0', b'x', ..] => 16,
        [b'0', b'o', ..] => 8,
        _ => 10,
    };
    if radix != 10 {
        // go-yaml does not quote a string whose digits need more than 64 bits, such as a hash.
        let digits = Some(&unsigned[2..]).filter(|it| text == unsigned && !it.starts_with('+'))?;
        return Some(u64::from_str_radix(digits, radix).ok()?.to_string());
    }
    let (whole, rest) = split_digits(unsigned);
    let (fraction, exponent) = rest.strip_prefix('.').map_or(("", rest), split_digits);
    if whole.is_empty() && fraction.is_empty()
        || !matches!(exponent.as_bytes(), [] | [b'e' | b'E', ..])
    {
        return None;
    }
    let sign = if text.starts_with('-') { "-" } else { "" };
    let whole = Some(whole.trim_start_matches('0')).filter(|it| !it.is_empty()).unwrap_or("0");
    let point = if fraction.is_empty() { "" } else { "." };
    Some([sign, whole, point, fraction, exponent].concat()).filter(|it| json::is_number(it))
}

fn split_digits(text: &str) -> (&str, &str) {
    text.split_at(text.bytes().take_while(u8::is_ascii_digit).count())
}

/// Whether this is the likes of `1234e56`. PyYAML writes such a string without quotes, and no library spells a number so.
fn is_short_hash(text: &str) -> bool {
    const SHORTEST_GIT_HASH: usize = 7;
    text.len() >= SHORTEST_GIT_HASH
        && split_digits(text).1.strip_prefix('e').is_some_and(|it| split_digits(it).1.is_empty())
}

/// Whether PyYAML reads this number of YAML 1.2 as a string, and so writes that string without quotes.
fn is_string_in_yaml_1_1(number: &str) -> bool {
    let unsigned = number.trim_start_matches(['+', '-']);
    match unsigned.as_bytes() {
        [b'0', b'x', ..] => false,
        [b'0', b'o', ..] => true,
        [b'.', b'0'..=b'9', ..] if number != unsigned => true,
        _ => match unsigned.split_once(['e', 'E']) {
            Some((mantissa, power)) => !(mantissa.contains('.') && power.starts_with(['+', '-'])),
            None => {
                unsigned.starts_with('0') && !number.contains('.') && number.contains(['8', '9'])
            }
        },
    }
}
