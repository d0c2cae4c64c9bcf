//! Small textual formats that both the session tracker and the rules need.

use iri_string::template::UriTemplateString;

pub(crate) fn starts_with_date(text: &str) -> bool {
    let fits =
        |(byte, pattern): (u8, u8)| byte == pattern || (pattern == b'0' && byte.is_ascii_digit());
    text.len() >= 10 && text.bytes().zip(*b"0000-00-00").all(fits)
}

/// The names of the variables of an RFC 6570 template. `None` if it is not valid.
pub(crate) fn template_variables(template: &str) -> Option<Vec<String>> {
    // The parser mishandles non-ASCII text. Like `~`, such a character is valid only as a literal.
    let to_ascii = |character: char| match character {
        '\u{80}'..='\u{9f}' => ' ',
        '\u{a0}'.. => '~',
        ascii => ascii,
    };
    let ascii: String = template.chars().map(to_ascii).collect();
    let template = UriTemplateString::try_from(ascii).ok()?;
    Some(template.variables().map(|variable| variable.as_str().to_owned()).collect())
}
