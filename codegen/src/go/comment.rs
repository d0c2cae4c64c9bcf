//! Turns Markdown into a doc comment that gofmt leaves alone.
//!
//! gofmt parses doc comments and prints them anew, so only forms that it prints are written here.

use crate::layout::dedented;

enum Block<'a> {
    Paragraph(Vec<&'a str>),
    List(Vec<&'a str>),
    Code(Vec<&'a str>),
}

/// The lines of the comment, each with its `//`.
pub fn lines(markdown: &str) -> Vec<String> {
    let mut comment = Vec::new();
    let mut after_indented = false;
    let blocks = blocks(markdown);
    for (index, block) in blocks.iter().enumerate() {
        // gofmt would join two indented blocks, and would unindent one that stands alone.
        let may_indent = !after_indented && index > 0;
        let (lines, indented) = match block {
            Block::Code(lines) if may_indent && !looks_like_list(lines[0]) => (code(lines), true),
            Block::List(lines) if may_indent => (list(lines), true),
            Block::Paragraph(lines) | Block::List(lines) | Block::Code(lines) => {
                (paragraph(lines, index > 0 && index + 1 < blocks.len()), false)
            }
        };
        comment.extend((index > 0).then(|| "//".to_owned()));
        comment.extend(lines);
        after_indented = indented;
    }
    comment
}

fn blocks(markdown: &str) -> Vec<Block<'_>> {
    let mut blocks = Vec::new();
    let mut lines = markdown.lines().map(str::trim);
    let mut verbatim = markdown.lines();
    let mut continues = false;
    while let (Some(line), Some(_)) = (lines.next(), verbatim.next()) {
        if is_fence(line) {
            let inside = lines.by_ref().zip(verbatim.by_ref());
            let inside = inside.take_while(|(line, _)| !is_fence(line));
            let mut code: Vec<_> =
                inside.skip_while(|(line, _)| line.is_empty()).map(|(_, whole)| whole).collect();
            while code.pop_if(|line| line.trim().is_empty()).is_some() {}
            blocks.extend((!code.is_empty()).then_some(Block::Code(code)));
        } else if !line.is_empty() {
            let is_item = bullet(line).is_some();
            match blocks.last_mut() {
                Some(Block::List(lines)) if continues || is_item => lines.push(line),
                Some(Block::Paragraph(lines)) if continues && !is_item => lines.push(line),
                _ if is_item => blocks.push(Block::List(vec![line])),
                _ => blocks.push(Block::Paragraph(vec![line])),
            }
        }
        continues = !line.is_empty() && !is_fence(line);
    }
    blocks
}

fn is_fence(line: &str) -> bool {
    line.strip_prefix("```").is_some_and(|rest| !rest.trim_start_matches('`').contains('`'))
}

/// The text of a list's item.
fn bullet(line: &str) -> Option<&str> {
    Some(line.strip_prefix(['-', '*', '+', '•'])?.strip_prefix(' ')?.trim_start())
}

/// The text of a numbered item.
fn numbered(line: &str) -> Option<&str> {
    let rest = line.strip_prefix(|c: char| c.is_ascii_digit())?;
    rest.trim_start_matches(|c: char| c.is_ascii_digit())
        .strip_prefix(['.', ')'])?
        .strip_prefix(' ')
}

fn looks_like_list(line: &str) -> bool {
    bullet(line.trim()).or(numbered(line.trim())).is_some()
}

fn code(lines: &[&str]) -> Vec<String> {
    let line = |line: &str| format!("//\t{}", inert(line)).trim_end().to_owned();
    dedented(lines).into_iter().map(line).collect()
}

fn list(lines: &[&str]) -> Vec<String> {
    let line = |line: &&str| match bullet(line).or(numbered(line).map(|_| *line)) {
        Some(item) => format!("//   - {}", prose(item)),
        None => format!("//     {}", prose(line)),
    };
    lines.iter().map(line).collect()
}

fn paragraph(lines: &[&str], is_between_others: bool) -> Vec<String> {
    let lines = lines.iter().map(|line| prose(line.trim())).filter(|line| !line.is_empty());
    let mut lines: Vec<_> = lines.collect();
    if let [only] = &mut lines[..] {
        if let Some(title) = only.strip_prefix("# ") {
            *only = format!("# {}", title.trim_start());
        } else if is_between_others
            && only.starts_with(char::is_uppercase)
            && only.ends_with(char::is_alphanumeric)
        {
            // Without a full stop, gofmt might take it for a heading.
            only.push('.');
        }
    }
    lines.into_iter().map(|line| format!("// {line}")).collect()
}

/// gofmt curls doubled quotes, and moves `[text]: url` to the comment's end.
fn prose(line: &str) -> String {
    if !["+build", "``", "''", "]: "].iter().any(|special| line.contains(special)) {
        return line.to_owned();
    }
    let mut text = inert(line);
    while text.contains("``") {
        text = text.replace("``", "`");
    }
    let text = text.replace("''", "”");
    if text.starts_with('[') { text.replace("]: ", "] : ") } else { text }
}

/// A comment that starts with `+build` is a build constraint.
fn inert(line: &str) -> String {
    line.replace("+build", "(+)build")
}
