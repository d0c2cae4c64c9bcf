//! Breaks code into lines as Prettier and ruff do: a list stays on its line if it fits, and
//! otherwise takes a line for each item. Also spells the literals that several languages share.

use serde_json::Value;

#[derive(Clone)]
pub enum Code {
    Text(String),
    Row(Vec<Code>),
    List(List),
    /// `a | b`. It must start a line, since it breaks before each bar.
    Alternatives(Vec<Code>),
    /// A call whose only argument is an arrow function: its text up to `=>`, and the body.
    Arrow(String, Box<Code>),
    /// A word after a space, or on a line of its own if there is no room.
    Hanging(String),
    /// Two layouts of the same code: the first, unless not even its first line fits.
    Either(Box<[Code; 2]>),
}

#[derive(Clone)]
pub struct List {
    open: String,
    items: Vec<Code>,
    close: &'static str,
    /// What follows each item that has a line of its own.
    comma: &'static str,
    always_broken: bool,
}

/// `open a, b close`
pub fn list(open: impl Into<String>, items: Vec<Code>, close: &'static str) -> Code {
    Code::List(List { open: open.into(), items, close, comma: ",", always_broken: false })
}

/// A list with a line for each item, even if it would fit on one.
pub fn block(open: impl Into<String>, items: Vec<Code>, close: &'static str) -> Code {
    let always_broken = !items.is_empty();
    Code::List(List { open: open.into(), items, close, comma: ",", always_broken })
}

/// Brackets around one item, where a trailing comma would change the meaning.
pub fn enclosed(open: impl Into<String>, item: Code, close: &'static str) -> Code {
    let items = vec![item];
    Code::List(List { open: open.into(), items, close, comma: "", always_broken: false })
}

pub fn call(function: &str, arguments: Vec<Code>) -> Code {
    list(format!("{function}("), arguments, ")")
}

/// Pieces of code or text, side by side.
macro_rules! row {
    ($($part:expr),+ $(,)?) => {
        $crate::layout::Code::Row(vec![$($crate::layout::Code::from($part)),+])
    };
}
pub(crate) use row;

impl<T: Into<String>> From<T> for Code {
    fn from(text: T) -> Self {
        Self::Text(text.into())
    }
}

impl Code {
    pub fn on_one_line(&self) -> String {
        let joined = |parts: &[Self], separator| {
            parts.iter().map(Self::on_one_line).collect::<Vec<_>>().join(separator)
        };
        match self {
            Self::Text(text) => text.clone(),
            Self::Row(parts) => joined(parts, ""),
            Self::List(it) => format!("{}{}{}", it.open, joined(&it.items, ", "), it.close),
            Self::Alternatives(members) => joined(members, " | "),
            Self::Hanging(word) => format!(" {word}"),
            Self::Arrow(open, body) => format!("{open} {})", body.on_one_line()),
            Self::Either(layouts) => layouts[0].on_one_line(),
        }
    }

    /// The width on one line, unless something inside must break.
    fn width(&self) -> Option<usize> {
        let sum = |parts: &[Self], gap: usize| {
            let widths = parts.iter().map(Self::width).sum::<Option<usize>>()?;
            Some(widths + gap * parts.len().saturating_sub(1))
        };
        match self {
            Self::Text(text) => Some(text.len()),
            Self::Row(parts) => sum(parts, 0),
            Self::List(it) if it.always_broken => None,
            Self::List(it) => Some(it.open.len() + sum(&it.items, 2)? + it.close.len()),
            Self::Alternatives(members) => sum(members, 3),
            Self::Hanging(word) => Some(1 + word.len()),
            Self::Arrow(open, body) => Some(open.len() + body.width()? + 2),
            Self::Either(layouts) => layouts[0].width(),
        }
    }

    /// The width up to the first place where a line may end, with `after` added if there is none.
    pub fn head(&self, after: usize) -> usize {
        match self {
            Self::Row(parts) => parts.iter().rfold(after, |after, part| part.head(after)),
            Self::List(it) if !it.items.is_empty() => it.open.len(),
            Self::Either(layouts) => layouts[1].head(after),
            _ => self.width().unwrap_or_default() + after,
        }
    }
}

/// The text of a file.
pub struct Page {
    pub text: String,
    width: usize,
    indent: &'static str,
}

impl Page {
    /// Starts with the marker of generated files, as a comment that begins with `comment`.
    pub fn new(comment: &str, width: usize, indent: &'static str) -> Self {
        Self { text: format!("{comment} {}\n", crate::MARKER), width, indent }
    }

    pub fn blank(&mut self) {
        self.text.push('\n');
    }

    pub fn line(&mut self, depth: usize, code: impl Into<Code>) {
        self.indent(depth);
        self.write(&code.into(), depth, 0);
        self.text.truncate(self.text.trim_end_matches([' ', '\t']).len());
        self.text.push('\n');
    }

    pub fn fits(&self, depth: usize, width: usize) -> bool {
        depth * self.indent.len() + width <= self.width
    }

    fn write(&mut self, code: &Code, depth: usize, after: usize) {
        if let Code::Text(text) = code {
            return self.text += text;
        }
        let column = self.text.len() - self.text.rfind('\n').map_or(0, |at| at + 1);
        let fits = code.width().is_some_and(|width| column + width + after <= self.width);
        match code {
            Code::Row(parts) => {
                for (index, part) in parts.iter().enumerate() {
                    let rest = parts[index + 1..].iter();
                    self.write(part, depth, rest.rfold(after, |after, part| part.head(after)));
                }
            }
            Code::List(it) if !fits && !it.items.is_empty() => {
                self.text += &it.open;
                for item in &it.items {
                    self.next_line(depth + 1);
                    self.write(item, depth + 1, it.comma.len());
                    self.text += it.comma;
                }
                self.next_line(depth);
                self.text += it.close;
            }
            Code::Alternatives(members) if !fits => {
                for (index, member) in members.iter().enumerate() {
                    if index > 0 {
                        self.next_line(depth);
                        self.text += "| ";
                    }
                    self.write(member, depth, if index + 1 == members.len() { after } else { 0 });
                }
            }
            Code::Hanging(word) if !fits => {
                self.next_line(depth + 1);
                self.text += word;
            }
            Code::Arrow(open, body) if !fits => {
                self.text += open;
                self.next_line(depth + 1);
                self.write(body, depth + 1, 1);
                self.text.push(',');
                self.next_line(depth);
                self.text.push(')');
            }
            Code::Either(layouts) => {
                let overflows = column + layouts[0].head(after) > self.width;
                self.write(&layouts[usize::from(overflows)], depth, after);
            }
            _ => self.text += &code.on_one_line(),
        }
    }

    fn next_line(&mut self, depth: usize) {
        self.text.push('\n');
        self.indent(depth);
    }

    fn indent(&mut self, depth: usize) {
        self.text.extend(std::iter::repeat_n(self.indent, depth));
    }
}

/// A string literal that TypeScript, Python and Go all read as `text`. A quotation mark is written
/// by its code, or formatters would switch to single quotes.
pub fn quoted(text: &str) -> String {
    let mut literal = String::from('"');
    for c in text.chars() {
        match c {
            '\\' => literal += "\\\\",
            ' ' | '!' | '#'..='~' | '\u{10000}'.. => literal.push(c),
            _ => literal += &format!("\\u{:04x}", u32::from(c)),
        }
    }
    literal + "\""
}

pub fn number(value: f64) -> String {
    if value == 0.0 || (1e-4..1e16).contains(&value.abs()) {
        value.to_string()
    } else {
        format!("{value:e}")
    }
}

/// A scalar, as TypeScript and Go spell it.
pub fn literal(value: &Value) -> String {
    match value {
        Value::String(text) => quoted(text),
        Value::Number(it) if it.is_f64() => it.as_f64().map(number).unwrap_or_default(),
        other => other.to_string(),
    }
}

/// The lines without trailing spaces, and without the indentation that all of them share.
pub fn dedented<'a>(lines: &[&'a str]) -> Vec<&'a str> {
    let margins = lines.iter().filter_map(|line| line.trim_end().find(|c| c != ' '));
    let margin = margins.min().unwrap_or_default();
    lines.iter().map(|line| line.trim_end().get(margin..).unwrap_or_default()).collect()
}

/// The JSON text of a check, as a string literal that Prettier and ruff leave as it is.
pub fn json_literal(json: &str) -> String {
    let quote = if json.contains('"') { '\'' } else { '"' };
    format!("{quote}{}{quote}", json.replace('\\', "\\\\"))
}
