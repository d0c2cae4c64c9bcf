//! Descriptions, with `{@link}` resolved.

use std::borrow::Cow;

use super::{Item, ItemId, Model};

/// Markdown whose only line break is `\n`, free of control and bidirectional characters.
/// Escaping it for a comment is the language's job.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Doc {
    spans: Vec<Span>,
    /// Whether the schema marks what this describes as deprecated.
    pub deprecated: bool,
}

#[derive(Debug, Clone, PartialEq)]
enum Span {
    Text(String),
    Link { target: ItemId, path: String, label: Option<String> },
}

/// A reference to an item that is part of the output.
pub struct Link<'a> {
    pub target: &'a Item,
    /// The property that is meant, such as `.sampling.tools`; empty for the item itself.
    pub path: &'a str,
    /// Markdown to show in place of the name.
    pub label: Option<&'a str>,
}

impl Doc {
    pub(super) fn parse(description: &str, find: impl Fn(&str) -> Option<ItemId>) -> Self {
        let text = printable(description);
        let mut rest = text.trim();
        let mut spans = Vec::new();
        while let Some((before, tag)) = rest.split_once("{@link")
            && let Some((inside, after)) = tag.split_once('}')
        {
            let inside =
                ["code ", "plain "].iter().find_map(|it| inside.strip_prefix(it)).unwrap_or(inside);
            spans.extend([Span::Text(before.to_owned()), link(inside.trim(), &find)]);
            rest = after;
        }
        spans.extend((!rest.is_empty()).then(|| Span::Text(rest.to_owned())));
        Self { spans, deprecated: false }
    }

    pub fn is_empty(&self) -> bool {
        self.spans.is_empty() && !self.deprecated
    }

    /// The text, with each link as `link` writes it. A link to an item left out is plain text.
    pub fn render(&self, model: &Model, mut link: impl FnMut(Link) -> String) -> String {
        let rendered = self.spans.iter().map(|span| match span {
            Span::Text(text) => text.clone(),
            Span::Link { target, path, label } => {
                let it = Link { target: model.item(*target), path, label: label.as_deref() };
                if model.has(*target) { link(it) } else { it.plain() }
            }
        });
        rendered.collect()
    }
}

impl Link<'_> {
    /// The label, or the name in backticks.
    pub fn plain(&self) -> String {
        self.label.map_or_else(|| format!("`{}{}`", self.target.name, self.path), str::to_owned)
    }
}

fn printable(text: &str) -> Cow<'_, str> {
    if text.bytes().fold(true, |all, byte| all & matches!(byte, b' '..=b'~' | b'\n')) {
        return text.into();
    }
    let shown = |c| match c {
        '\n' | '\r' | '\u{85}' | '\u{2028}' | '\u{2029}' => Some('\n'),
        c if c.is_whitespace() => Some(' '),
        '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{200b}' | '\u{feff}' => None,
        c => (!c.is_control()).then_some(c),
    };
    text.replace("\r\n", "\n").chars().filter_map(shown).collect()
}

/// The official schemas run a link's target and label together (`CallToolRequesttools/call`), so
/// the target is the longest prefix that names a definition.
fn link(inside: &str, find: impl Fn(&str) -> Option<ItemId>) -> Span {
    const LONGEST_NAME: usize = 128;
    let is_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let word = inside.find(|c| !is_word(c)).unwrap_or(inside.len());
    let glued = inside[word..].starts_with('/');
    let shortest = if glued { 1 } else { word };
    let mut prefixes = (shortest..=word.min(LONGEST_NAME)).rev();
    let Some((target, rest)) =
        prefixes.find_map(|end| Some((find(&inside[..end])?, &inside[end..])))
    else {
        return Span::Text(match inside.split_once([' ', '|']) {
            Some((url, label)) if url.contains("://") => {
                format!("[{}]({url})", label.trim_start_matches([' ', '|']))
            }
            _ => format!("`{}`", inside.replace('`', "")),
        });
    };
    let path_end = match rest.starts_with('.') {
        true => rest.find(|c| !is_word(c) && c != '.').unwrap_or(rest.len()),
        false => 0,
    };
    let (path, label) = rest.split_at(path_end);
    let label = match label.trim_start_matches([' ', '|', '\n']) {
        "" => None,
        method if glued => Some(format!("`{method}`")),
        label => Some(label.to_owned()),
    };
    Span::Link { target, path: path.to_owned(), label }
}
