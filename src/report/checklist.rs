//! The text of `mcplumb migrate` for a running server: each thing to change, once.

use std::collections::BTreeMap;
use std::fmt::{self, Display};

use mcplumb_lint::{Finding, MaskedSnippet};
use mcplumb_migrate::Readiness;

use crate::terminal::{BOLD, DIM, counted, paint, safe};

const WIDTH: usize = 100;
const INDENT: &str = "      ";
/// How many characters of an example are shown before its token, and from its token on.
const EXAMPLE_REACH: (usize, usize) = (30, 55);

pub struct Checklist<'a> {
    readiness: &'a Readiness<'a>,
    target: &'a str,
    /// By position, and then by the id of the change.
    items: BTreeMap<(usize, String), Item>,
}

struct Item {
    title: String,
    action: String,
    clause: &'static str,
    example: Option<String>,
}

impl<'a> Checklist<'a> {
    pub fn new(readiness: &'a Readiness<'a>, target: &'a str) -> Self {
        Self { readiness, target, items: BTreeMap::new() }
    }

    /// Returns whether the finding is the first of its item.
    pub fn add(&mut self, finding: &Finding) -> bool {
        let (id, change) = finding
            .cause
            .as_ref()
            .map_or((finding.rule.name, &finding.message), |it| (&it.id, &it.message));
        let (key, title, action, clause) =
            match finding.cause.as_ref().and_then(|it| self.readiness.task_for(it)) {
                Some((position, task)) => {
                    ((position, String::new()), task.title, task.action, task.clause)
                }
                None => {
                    ((usize::MAX, id.to_owned()), change.as_str(), finding.help.as_str(), "schema")
                }
            };
        let count = self.items.len();
        self.items.entry(key).or_insert_with(|| {
            let example = finding.snippet.as_ref().map(|it| shorten(&it.masked()));
            Item { title: title.to_owned(), action: action.to_owned(), clause, example }
        });
        self.items.len() > count
    }

    pub fn is_empty(&self) -> bool {
        self.items.is_empty()
    }
}

fn shorten(MaskedSnippet { text, token }: &MaskedSnippet) -> String {
    // The key before a value says more than what precedes that key.
    let before = &text[..token.start];
    let key = before.trim_end_matches(['"', ':', ' ']).rfind('"');
    let start = key.filter(|key| before.len() - key <= EXAMPLE_REACH.0).unwrap_or(token.start);
    let shown: String = text[token.clone()].chars().take(EXAMPLE_REACH.1).collect();
    let end = match &text[token.start + shown.len()..] {
        _ if shown.len() < token.len() => "…",
        rest if before.ends_with('"') && rest.starts_with('"') => "\"",
        _ => "",
    };
    format!("{}{shown}{end}", &before[start..])
}

impl Display for Checklist<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let target = self.target;
        if self.is_empty() {
            return writeln!(
                f,
                "Nothing that it sent must change for {target}, except the version."
            );
        }
        writeln!(f, "To speak {target}, it needs {}:", counted(self.items.len(), "change"))?;
        for Item { title, action, clause, example } in self.items.values() {
            writeln!(f, "\n  [ ] {}", paint(BOLD, safe(title)))?;
            for line in wrap(&safe(action)) {
                writeln!(f, "{INDENT}{line}")?;
            }
            if let Some(example) = example {
                writeln!(f, "{INDENT}{} {}", paint(DIM, "today:"), safe(example))?;
            }
            writeln!(f, "{INDENT}{} {target}, {clause}", paint(DIM, "spec:"))?;
        }
        Ok(())
    }
}

fn wrap(text: &str) -> Vec<String> {
    let mut lines = Vec::<String>::new();
    for word in text.split(' ') {
        match lines.last_mut().filter(|line| INDENT.len() + line.len() + word.len() < WIDTH) {
            Some(line) => line.extend([" ", word]),
            None => lines.push(word.to_owned()),
        }
    }
    lines
}
