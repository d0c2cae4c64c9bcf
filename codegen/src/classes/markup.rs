//! A description as the markup of Javadoc or of C#'s XML comments.

use crate::layout::dedented;
use crate::lower::{Doc, Model};

/// The opening and closing tags of a language.
pub struct Markup {
    pub paragraph: [&'static str; 2],
    pub code: [&'static str; 2],
    pub code_block: [&'static str; 2],
    /// Stands around the name of a type.
    pub link: [&'static str; 2],
}

/// A description has no control characters, so these can mark where a link starts and ends.
const LINK: [char; 2] = ['\u{1}', '\u{2}'];

/// The lines of a comment. They are ASCII, and nothing in them can end it or start a tag.
pub fn comment_lines(model: &Model, doc: &Doc, markup: &Markup) -> Vec<String> {
    let text = doc.render(model, |link| {
        if model.erased(link.target.id).is_some() {
            return link.plain();
        }
        let target = format!("{}{}{}{}", LINK[0], link.target.name, LINK[1], link.path);
        link.label.map_or_else(|| target.clone(), |label| format!("{label} ({target})"))
    });
    let lines: Vec<_> = text.lines().collect();
    let mut comment = Vec::new();
    for (index, part) in lines.split(|line| line.trim_start().starts_with("```")).enumerate() {
        if index % 2 == 1 {
            let code = dedented(part).into_iter().map(|line| escaped(&line.replace(LINK, "")));
            let [open, close] = markup.code_block.map(str::to_owned);
            if part.iter().any(|line| !line.trim().is_empty()) {
                comment.extend([open].into_iter().chain(code).chain([close]));
            }
            continue;
        }
        let continues = |_: &&str, next: &&str| !is_list_item(next);
        let blocks = part.split(|line| line.trim().is_empty());
        for paragraph in blocks.flat_map(|block| block.chunk_by(continues)) {
            let text = paragraph.iter().map(|line| line.trim()).collect::<Vec<_>>().join("\n");
            let [open, close] = if comment.is_empty() { ["", ""] } else { markup.paragraph };
            let marked = format!("{open}{}{close}", inline(&text, markup));
            comment.extend(marked.lines().map(str::to_owned));
        }
    }
    comment
}

fn is_list_item(line: &str) -> bool {
    ["- ", "* "].iter().any(|bullet| line.trim_start().starts_with(bullet))
}

/// Marks code spans and links.
fn inline(text: &str, markup: &Markup) -> String {
    let spans: Vec<_> = text.split('`').collect();
    let marked = spans.iter().enumerate().map(|(index, span)| {
        let span = escaped(span).replace(LINK[0], markup.link[0]).replace(LINK[1], markup.link[1]);
        match (index % 2 == 1, index + 1 < spans.len()) {
            (true, true) if span.trim().is_empty() => format!("`{span}`"),
            (true, true) => format!("{}{span}{}", markup.code[0], markup.code[1]),
            (true, false) => format!("`{span}"),
            (false, _) => span,
        }
    });
    marked.collect()
}

fn escaped(text: &str) -> String {
    let mut escaped = String::new();
    for c in text.chars() {
        match c {
            '&' => escaped += "&amp;",
            '<' => escaped += "&lt;",
            '>' => escaped += "&gt;",
            '/' if escaped.ends_with('*') => escaped += "&#47;",
            // XML has no such characters.
            '\u{fffe}' | '\u{ffff}' => {}
            // Java expands a backslash and `u` even in a comment, and `@` starts a tag.
            '\\' | '@' | '\u{7f}'.. => escaped += &format!("&#{};", u32::from(c)),
            _ => escaped.push(c),
        }
    }
    escaped
}
