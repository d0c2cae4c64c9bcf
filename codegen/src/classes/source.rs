//! The text of a file in a language with braces.

use crate::{File, MARKER};

const WIDTH: usize = 100;

/// Where an opening brace goes, and with that how far a block is indented.
#[derive(Clone, Copy, PartialEq)]
pub enum Braces {
    SameLine,
    OwnLine,
}

pub struct Source {
    text: String,
    depth: usize,
    braces: Braces,
}

impl Source {
    /// Starts with the marker of generated files, and then `head`.
    pub fn new(braces: Braces, head: &str) -> Self {
        Self { text: format!("// {MARKER}\n{head}"), depth: 0, braces }
    }

    /// Opens the last block again, to add members to a hand-written class.
    pub fn reopened(mut self) -> Self {
        self.text.truncate(self.text.rfind('}').unwrap_or(self.text.len()));
        Self { depth: 1, ..self }
    }

    pub fn into_file(self, name: &str) -> File {
        File::new(name, self.text)
    }

    fn margin(&self) -> usize {
        self.depth * if self.braces == Braces::SameLine { 2 } else { 4 }
    }

    pub fn line(&mut self, code: impl AsRef<str>) {
        for line in code.as_ref().lines() {
            self.text += format!("{}{line}", " ".repeat(self.margin())).trim_end();
            self.text.push('\n');
        }
    }

    /// A blank line, unless a block has just begun.
    pub fn gap(&mut self) {
        if !self.text.ends_with("{\n") && !self.text.ends_with("\n\n") {
            self.text.push('\n');
        }
    }

    /// Takes back a blank line at the end.
    pub fn trim(&mut self) {
        self.text.truncate(self.text.trim_end().len());
        self.text.push('\n');
    }

    /// `open a, b close`, on one line if it fits, and otherwise with a line for each item.
    pub fn list(&self, open: &str, items: &[String], close: &str) -> String {
        let joined = format!("{open}{}{close}", items.join(", "));
        if items.is_empty() || !joined.contains('\n') && self.margin() + joined.len() < WIDTH - 1 {
            return joined;
        }
        let lines = format!("{}\n{}", open.trim_end(), items.join(",\n"));
        lines.replace('\n', "\n    ") + close
    }

    pub fn open(&mut self, head: impl AsRef<str>) {
        let separator = if self.braces == Braces::SameLine { ' ' } else { '\n' };
        self.line(format!("{}{separator}{{", head.as_ref()));
        self.depth += 1;
    }

    /// Ends a block and begins the next of the same statement, such as `catch`.
    pub fn reopen(&mut self, head: &str) {
        self.depth -= 1;
        let separator = if self.braces == Braces::SameLine { ' ' } else { '\n' };
        self.open(format!("}}{separator}{head}"));
    }

    pub fn close(&mut self) {
        self.close_with("");
    }

    pub fn close_with(&mut self, suffix: &str) {
        self.depth -= 1;
        self.line(format!("}}{suffix}"));
    }

    /// A block with one statement.
    pub fn block(&mut self, head: impl AsRef<str>, statement: impl AsRef<str>) {
        self.open(head);
        self.line(statement);
        self.close();
    }
}
