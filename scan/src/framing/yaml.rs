//! YAML, as a whole file or in a code fence.

use std::ops::Range;

use crate::derive::yaml;
use crate::extract::pass::Pass;
use crate::extract::scope::Scope;
use crate::extract::text::Step;
use crate::found::EntryKind;
use crate::json::{ErrorKind, SyntaxError};
use crate::limits::{Limit, MAX_SIZE};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct YamlFile {
    was_tried: bool,
}

impl YamlFile {
    pub fn was_tried(self) -> bool {
        self.was_tried
    }

    /// Reads the whole file. Returns `None` if it must be scanned as plain text instead.
    pub fn read(&mut self, pass: &mut Pass<'_>, start: usize) -> Step<Option<usize>> {
        self.was_tried = true;
        let end = pass.text.reach(start, MAX_SIZE)?;
        if end == pass.text.len() {
            return Ok(read(pass, start..end)?.then_some(end));
        }
        // As plain text, the JSON in it is still found, but not messages in YAML or in `!!binary` bodies.
        if let Some(key) = ["jsonrpc:", "!!binary"].iter().find_map(|it| find(pass, start..end, it))
        {
            pass.refuse(key, Limit::Size);
        }
        Ok(None)
    }
}

/// Scans `range` as YAML, and returns whether it was YAML.
pub(super) fn read(pass: &mut Pass<'_>, range: Range<usize>) -> Step<bool> {
    let text = &pass.text.all()[..range.end];
    match yaml::transcribe(text, range.clone()) {
        Ok(document) => {
            let entries = pass.found.entries.len();
            pass.descend(document.layer, pass.line.scope)?;
            let is_relevant = pass.found.entries.len() > entries || text[range].contains("jsonrpc");
            if let Some(alias) = document.refused_alias.filter(|_| is_relevant) {
                pass.refuse(alias, Limit::Aliases);
            }
            return Ok(true);
        }
        Err(error) if find(pass, range.clone(), "jsonrpc:").is_some() => {
            let token = SyntaxError::new(text, error.at, ErrorKind::End).span;
            let in_document = pass.scope.in_document || text[range.clone()].contains("{{");
            let scope = Scope { in_document, ..pass.scope };
            pass.report(range, &scope, EntryKind::Broken { token, cause: error.cause });
        }
        Err(_) => {}
    }
    Ok(false)
}

fn find(pass: &Pass<'_>, within: Range<usize>, word: &str) -> Option<Range<usize>> {
    let start = within.start + pass.text[within].find(word)?;
    Some(start..start + word.len())
}
