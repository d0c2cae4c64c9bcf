//! What `--verbose` lists. It goes to standard error, so that it works with every format.

use std::fmt::Write;

use mcplumb_lint::Tally;

use crate::terminal::{self, safe};

pub(super) fn list(file: &str, tally: &Tally) {
    let entries = tally.audit.iter().flat_map(|audit| audit.entries());
    let mut text = String::new();
    for entry in entries {
        let others = if entry.count > 1 {
            format!(" (and {} more)", entry.count - 1)
        } else {
            String::new()
        };
        let _ =
            writeln!(text, "{}:{}: {}{others}", safe(file), entry.line, safe(entry.description));
    }
    match (text.is_empty(), tally.is_binary) {
        (false, _) => terminal::eprint(text),
        (true, true) => skipped(file, "a binary file"),
        (true, false) => skipped(file, "no MCP message in it"),
    }
}

pub(super) fn skipped(path: &str, reason: &str) {
    terminal::eprint(format_args!("{}: skipped: {reason}\n", safe(path)));
}
