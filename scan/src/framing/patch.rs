//! The hunks of a patch that is part of some other text, such as a mail, a log or a document.

use crate::extract::pass::Pass;
use crate::extract::scope::Scope;
use crate::extract::text::{NEARBY, Step};
use crate::format::Format;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Hunks {
    is_open: bool,
}

impl Hunks {
    #[inline]
    pub fn read_line(&mut self, pass: &mut Pass<'_>, start: usize) -> Step<()> {
        let first = pass.text.as_bytes()[start];
        if self.is_open || matches!(first, b'@' | b'*' | b'+' | b'-' | b' ' | b'\t' | b'>') {
            self.classify(pass, start)?;
        }
        Ok(())
    }

    fn classify(&mut self, pass: &mut Pass<'_>, start: usize) -> Step<()> {
        let line = pass.text.rest_of_line(start, NEARBY)?;
        let content = line.trim_start_matches([' ', '\t', '>']);
        let is_header = ["@@ ", "@@@ ", "***************"].iter().any(|it| content.starts_with(it));
        let continues =
            line.is_empty() || line.starts_with([' ', '\t', '\r', '+', '-', '!', '\\', '*', '>']);
        self.is_open = is_header || self.is_open && continues;
        // A changed line may be quoted without its hunk. In Markdown, `- {` is a list item instead.
        let is_changed = content.strip_prefix(['+', '-']).is_some_and(|rest| {
            let is_list = pass.settings.format == Format::Markdown && rest.starts_with(' ');
            let is_yaml = pass.settings.format == Format::Yaml;
            !is_list && !is_yaml && rest.trim_start().starts_with(['{', '['])
        });
        pass.line.scope.in_patch |= is_changed;
        self.apply(&mut pass.line.scope);
        Ok(())
    }

    #[inline]
    pub fn apply(self, scope: &mut Scope) {
        scope.in_patch |= self.is_open;
    }
}
