//! `${NAME}` in the settings of a server.

use std::env;

use anyhow::{Result, ensure};

enum Piece<'a> {
    Text(&'a str),
    Variable(&'a str),
}

/// Anything but `${NAME}` is text, so that a shell's own syntax survives. `$${` is a literal `${`.
fn pieces(text: &str) -> Vec<Piece<'_>> {
    let is_in_name = |character: char| character.is_ascii_alphanumeric() || character == '_';
    let (mut pieces, mut rest) = (Vec::new(), text);
    while let Some((before, after)) = rest.split_once("${") {
        let (name, tail) = after.split_at(after.find(|it| !is_in_name(it)).unwrap_or(after.len()));
        let is_name = name.starts_with(|it: char| !it.is_ascii_digit());
        rest = after;
        match (before.strip_suffix('$'), tail.strip_prefix('}')) {
            (None, Some(tail)) if is_name => {
                pieces.extend([Piece::Text(before), Piece::Variable(name)]);
                rest = tail;
            }
            (unescaped, _) => {
                pieces.extend([Piece::Text(unescaped.unwrap_or(before)), Piece::Text("${")]);
            }
        }
    }
    pieces.push(Piece::Text(rest));
    pieces
}

/// The variables that `text` refers to.
pub fn names(text: &str) -> impl Iterator<Item = &str> {
    pieces(text).into_iter().filter_map(|piece| match piece {
        Piece::Variable(name) => Some(name),
        Piece::Text(_) => None,
    })
}

pub fn expand(text: &str) -> Result<String> {
    expand_with(text, |name| {
        // CI systems pass a secret that a job may not see as an empty string.
        let value = env::var(name).unwrap_or_default();
        ensure!(!value.is_empty(), "the environment variable {name} is not set");
        Ok(value)
    })
}

/// `text` without its variables, which shows whether it holds a secret of its own.
pub fn literal_part(text: &str) -> String {
    expand_with(text, |_| Ok(String::new())).unwrap_or_default()
}

fn expand_with(text: &str, value_of: impl Fn(&str) -> Result<String>) -> Result<String> {
    let expand = |piece| match piece {
        Piece::Text(text) => Ok(text.to_owned()),
        Piece::Variable(name) => value_of(name),
    };
    pieces(text).into_iter().map(expand).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_plain_references_are_replaced() {
        let expand = |text| expand_with(text, |name| Ok(format!("<{name}>"))).unwrap();
        assert_eq!(expand("Bearer ${A_1}${b}!"), "Bearer <A_1><b>!");
        assert_eq!(expand("$${A} ${A}"), "${A} <A>");
        for text in ["$A", "${}", "${1}", "${A:-x}", "${A", "${é}"] {
            assert_eq!(expand(text), text);
        }
    }
}
