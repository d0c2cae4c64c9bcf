//! The code blocks of a document: their requests, and whether each block was checked.

use std::sync::Arc;

use mcplumb_scan::Message;
use mcplumb_scan::json::Json;
use mcplumb_schema::{Method, Revision};

use super::directive::Directives;
use crate::finding::Tally;
use crate::policy::Expectation;
use crate::source::Mark;

const NOT_MCP: &str = "a JSON block that matches no MCP message or definition";
const NOT_JSON: &str = "a JSON block that does not parse";
/// How many requests of a block are kept for the responses that follow.
const MAX_REQUESTS: usize = 64;

#[derive(Default)]
pub(super) struct Block<'l> {
    pub line: u64,
    pub is_json: bool,
    /// Its caption calls it wrong.
    pub is_counterexample: bool,
    pub directives: Directives<'l>,
    pub expectation: Option<Arc<Expectation>>,
    pub outcome: Outcome,
    pub requests: Vec<ShownRequest<'l>>,
}

/// What became of a block, from the least checked to the most.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Outcome {
    #[default]
    Unrecognised,
    Unparsable,
    /// A message in it was skipped, and counted with its own reason.
    Skipped,
    Checked,
}

pub(super) struct ShownRequest<'l> {
    id: String,
    pub method: &'l Method,
    pub revision: Option<Revision>,
    pub mark: Mark,
}

impl<'l> Block<'l> {
    pub fn add_request(
        &mut self,
        message: Message<'_>,
        id: Json<'_>,
        method: &'l Method,
        revision: Option<Revision>,
    ) {
        if self.requests.len() < MAX_REQUESTS {
            let (id, mark) = (id.raw().to_owned(), Mark::of(message, id));
            self.requests.push(ShownRequest { id, method, revision, mark });
        }
    }

    pub fn account(&self, tally: &mut Tally) {
        if !self.is_json {
            return;
        }
        tally.json_blocks += 1;
        match self.outcome {
            Outcome::Unrecognised => tally.skip_at(self.line, true, NOT_MCP),
            Outcome::Unparsable => tally.skip_at(self.line, true, NOT_JSON),
            Outcome::Skipped => {}
            Outcome::Checked => tally.checked_json_blocks += 1,
        }
    }
}

/// Removes the latest request with this id.
pub(super) fn take_request<'l>(
    requests: &mut Vec<ShownRequest<'l>>,
    id: Json<'_>,
) -> Option<ShownRequest<'l>> {
    let index = requests.iter().rposition(|request| request.id == id.raw())?;
    Some(requests.remove(index))
}

/// Whether a caption or a comment introduces an example of what not to do.
pub(super) fn introduces_counterexample(line: &str) -> bool {
    let mut words = line.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let is_negative = |word: &str| {
        ["invalid", "wrong", "incorrect", "bad"].iter().any(|it| word.eq_ignore_ascii_case(it))
    };
    line.contains(['❌', '✗']) || words.next().is_some_and(is_negative)
}
