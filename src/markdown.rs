//! Keeps users' names and descriptions from becoming Markdown or HTML.

use crate::terminal::safe;

/// A code span that nothing in `text` can end.
pub fn code(text: &str) -> String {
    let longest = text.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest + 1);
    let padding = if longest > 0 || text.is_empty() { " " } else { "" };
    format!("{fence}{padding}{}{padding}{fence}", safe(text))
}

/// A sentence of ours, whose backticks mark code. Nothing else in it is markup.
pub fn inline(sentence: &str) -> String {
    markdown(spans(sentence))
}

/// Like [`inline`], for the inside of an HTML block, where Markdown is not rendered.
pub fn html(sentence: &str) -> String {
    let span = |(is_code, part)| {
        let part = safe(part).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
        if is_code { format!("<code>{part}</code>") } else { part }
    };
    spans(sentence).map(span).collect()
}

/// Text that is not ours, on one line.
pub fn prose(description: &str) -> String {
    let line = description.split_whitespace().collect::<Vec<_>>().join(" ");
    // A word diff may have cut a code span in two, and then its backticks are only text.
    let is_balanced = line.matches('`').count() % 2 == 0;
    let mut spans = Vec::new();
    for (index, part) in line.split(|character| is_balanced && character == '`').enumerate() {
        if index % 2 == 1 {
            spans.extend((!part.is_empty()).then_some((true, part)));
            continue;
        }
        for word in part.split_inclusive(' ') {
            let (word, space) = word.split_at(word.trim_end().len());
            spans.extend([(is_linkable(word), word), (false, space)]);
        }
    }
    markdown(spans)
}

/// Markdown as a cell of a table, where a pipe ends the cell even inside a code span.
pub fn cell(markdown: &str) -> String {
    markdown.replace('|', r"\|")
}

/// The parts of a sentence, and whether each must be shown as code.
fn spans(sentence: &str) -> impl Iterator<Item = (bool, &str)> {
    sentence.split('`').enumerate().map(|(index, part)| (index % 2 == 1 || is_linkable(part), part))
}

fn markdown<'a>(spans: impl IntoIterator<Item = (bool, &'a str)>) -> String {
    let mut written = String::new();
    for (is_code, part) in spans {
        written += if is_code && written.ends_with('`') { " " } else { "" };
        written += &if is_code { code(part) } else { text(part) };
    }
    written
}

/// GitHub finds mentions and links even in escaped text, but not in code.
fn is_linkable(text: &str) -> bool {
    text.contains(['@', '#', '/']) || text.contains("www.")
}

fn text(text: &str) -> String {
    let mut written = String::new();
    for character in safe(text).chars() {
        match character {
            '|' => written += "&#124;",
            '\\' | '`' | '*' | '_' | '[' | ']' | '<' | '>' | '&' | '~' | '$' => {
                written.extend(['\\', character]);
            }
            _ => written.push(character),
        }
    }
    written
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_cannot_become_markup() {
        assert_eq!(inline("`a`<b>*c*`d\n# e`"), r"`a`\<b\>\*c\*`d\n# e`");
        assert_eq!(inline("`a`@team`b`"), "`a` `@team` `b`");
        assert_eq!(code("a``b"), "``` a``b ```");
        assert_eq!(html("`</summary>` @a"), "<code>&lt;/summary&gt;</code><code> @a</code>");
    }

    #[test]
    fn a_description_cannot_become_markup() {
        let description = "Ask @team,\n\n# see `a|b` <img> `x y` [y](z) | end";
        let expected = r"Ask `@team,` `#` see `a\|b` \<img\> `x y` \[y\](z) &#124; end";
        assert_eq!(cell(&prose(description)), expected);
        assert_eq!(prose("cut `a b"), r"cut \`a b");
    }
}
