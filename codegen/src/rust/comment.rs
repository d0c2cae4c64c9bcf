//! Descriptions as doc comments, none of which rustdoc would run as a test.

use crate::lower::{Doc, Link, Model};

/// The comment's lines, each after `indent`, and `#[deprecated]` if it applies.
pub(super) fn comment(model: &Model, doc: &Doc, indent: &str) -> String {
    let link = |link: Link| match (link.label, link.path) {
        (None, "") => format!("[`{}`]", link.target.name),
        _ => format!("[{}]({})", link.plain(), link.target.name),
    };
    let lines = inert(&doc.render(model, link));
    let lines = lines.iter().map(|line| format!("{indent}/// {line}").trim_end().to_owned() + "\n");
    lines.chain(doc.deprecated.then(|| format!("{indent}#[deprecated]\n"))).collect()
}

/// Fenced blocks become `text` blocks, and nothing else can start a code block or HTML.
fn inert(markdown: &str) -> Vec<String> {
    let longest_run = markdown.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(if longest_run > 3 { longest_run + 1 } else { 3 });
    let mut lines = Vec::new();
    let mut open: Option<&str> = None;
    for line in markdown.lines() {
        let found = fence_of(line);
        lines.push(match (open, found) {
            (None, Some(found)) => {
                open = Some(found);
                format!("{fence}text")
            }
            (Some(opening), Some(found)) if found.starts_with(opening) && line.trim() == found => {
                open = None;
                fence.clone()
            }
            // Three backticks inside a block of tildes would end ours.
            (Some(_), _) if line.trim_start().starts_with(&fence) => format!("\\{}", line.trim()),
            (Some(_), _) => line.to_owned(),
            (None, None) => prose(line),
        });
    }
    lines.extend(open.map(|_| fence));
    lines
}

fn fence_of(line: &str) -> Option<&str> {
    let line = line.trim_start();
    let mark = line.chars().next().filter(|c| matches!(c, '`' | '~'))?;
    let (fence, info) = line.split_at(line.len() - line.trim_start_matches(mark).len());
    (fence.len() >= 3 && !info.contains('`')).then_some(fence)
}

fn prose(line: &str) -> String {
    let indent = if line.starts_with("  ") { "  " } else { "" };
    let words = line.split_whitespace().collect::<Vec<_>>().join(" ");
    let words = words.replace("```", "\\`\\`\\`").replace("~~~", "\\~\\~\\~");
    let pieces = words.split('`').enumerate().map(|(index, piece)| match index % 2 {
        0 => piece.replace('<', "&lt;"),
        _ => piece.to_owned(),
    });
    format!("{indent}{}", pieces.collect::<Vec<_>>().join("`"))
}

#[cfg(test)]
mod tests {
    use super::inert;

    #[test]
    fn nothing_is_left_for_rustdoc_to_run() {
        let cases = [
            ("```rust\n  a();\n```\nafter", "```text\n  a();\n```\nafter"),
            ("~~~\n```\nnever closed", "```text\n\\```\nnever closed\n```"),
            ("````\n```\n````", "`````text\n```\n`````"),
            ("text\n\n    a();\n>      b();", "text\n\n  a();\n> b();"),
            ("- ```\n<div> `<b>`", "- \\`\\`\\`\n&lt;div> `<b>`"),
        ];
        for (markdown, expected) in cases {
            assert_eq!(inert(markdown).join("\n"), expected);
        }
    }
}
