//! What the Java and C# printers share: blocks in braces, literals and documentation markup.

mod markup;
mod source;

use std::collections::HashMap;

pub use markup::{Markup, comment_lines};
pub use source::{Braces, Source};

use crate::Error;
use crate::lower::names::Namer;
use crate::lower::{Kind, Model, Tag};
use crate::words::has_word;

/// A string literal in ASCII. Java expands `\u000a` and `\u0022` before it looks for the end of a
/// literal, so those characters take their short escapes.
pub fn string(text: &str) -> String {
    let mut literal = String::from('"');
    for unit in text.encode_utf16() {
        match u8::try_from(unit).map(char::from) {
            Ok('\n') => literal += "\\n",
            Ok('\r') => literal += "\\r",
            Ok(c @ ('"' | '\\')) => literal.extend(['\\', c]),
            Ok(c @ ' '..='~') => literal.push(c),
            _ => literal += &format!("\\u{unit:04x}"),
        }
    }
    literal + "\""
}

/// A string literal that lists the allowed strings, for an error.
pub fn one_of<'a>(values: impl Iterator<Item = &'a str>) -> String {
    const MOST_LISTED: usize = 20;
    let mut listed: Vec<_> = values.take(MOST_LISTED + 1).map(|it| format!("\"{it}\"")).collect();
    if let Some(last) = listed.get_mut(MOST_LISTED) {
        "another listed value".clone_into(last);
    }
    string(&listed.join(" or "))
}

/// A variable of the lambda at `depth`, which may not have the name of one further out.
pub fn numbered(name: &str, depth: usize) -> String {
    if depth == 0 { name.to_owned() } else { format!("{name}{depth}") }
}

/// The tags that a union knows, for an error.
pub fn known_tags(tag: &Tag) -> String {
    one_of(tag.cases.iter().map(|(value, _)| value.as_str()))
}

/// The names of the wrappers that are nested in unions, by the name of their variant. None has the
/// name of an item, which it would hide.
pub fn wrapper_names(model: &Model) -> HashMap<&str, String> {
    let mut namer = Namer::reserving(&model.items().map(|it| it.name.as_str()).collect::<Vec<_>>());
    let mut names = HashMap::new();
    for item in model.items() {
        let Kind::Union(union) = &item.kind else { continue };
        for name in union.variants.iter().map(|variant| variant.name.as_str()) {
            names.entry(name).or_insert_with(|| namer.take(&[&format!("Of{name}")]));
        }
    }
    names
}

/// `name`, if it is identifiers joined by dots and none of them is in the list `keywords`.
pub fn namespace<'a>(name: &'a str, keywords: &str) -> Result<&'a str, Error> {
    let is_valid = name.split('.').all(|part| {
        part.starts_with(|c: char| c.is_ascii_alphabetic())
            && part.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
            && !has_word(keywords, part)
    });
    if is_valid { Ok(name) } else { Err(Error::BadNamespace(name.to_owned())) }
}
