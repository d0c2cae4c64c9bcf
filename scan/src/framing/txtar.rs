//! A txtar archive starts each of its files with `-- name --`.

use crate::context::Direction;
use crate::extract::pass::Pass;
use crate::extract::scope::Scope;
use crate::extract::text::{NEARBY, Step};
use crate::labels::Labels;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Sections {
    /// The side that the current file is named after.
    direction: Option<Direction>,
}

impl Sections {
    pub fn read_line(&mut self, pass: &Pass<'_>, start: usize) -> Step<()> {
        let line = pass.text.rest_of_line(start, NEARBY)?.trim_end();
        if let Some(name) = line.strip_prefix("-- ").and_then(|rest| rest.strip_suffix(" --")) {
            let mut labels = Labels::default();
            labels.read_lone_word(name.split('.').next().unwrap_or(name).as_bytes());
            self.direction = labels.direction;
        }
        Ok(())
    }

    #[inline]
    pub fn apply(self, scope: &mut Scope) {
        scope.labels.direction = self.direction;
        scope.is_keyed = self.direction.is_some();
    }
}
