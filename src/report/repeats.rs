//! Folds a problem that recurs throughout a file into its first finding.

use std::collections::HashMap;

use mcplumb_lint::Finding;

/// A problem that a file has this often is reported once.
const MIN_REPEATS: u64 = 5;
/// Past this many different problems, the rest of a file's findings are not folded.
const MAX_PROBLEMS: usize = 200;

/// The findings of one file, held until it is known which of them recur.
#[derive(Default)]
pub(super) struct FileFindings {
    /// Each finding with the index of its problem.
    held: Vec<(Finding, usize)>,
    counts: Vec<u64>,
    indices: HashMap<(&'static str, String, String), usize>,
}

impl FileFindings {
    /// Returns false if the finding is of a new problem and there is no room for it.
    pub fn add(&mut self, finding: &Finding) -> bool {
        let key = (finding.rule.name, finding.pointer_pattern(), finding.help.clone());
        let next = self.counts.len();
        if next == MAX_PROBLEMS && !self.indices.contains_key(&key) {
            return false;
        }
        let index = *self.indices.entry(key).or_insert(next);
        self.counts.resize(next.max(index + 1), 0);
        self.counts[index] += 1;
        if self.counts[index] < MIN_REPEATS {
            self.held.push((finding.clone(), index));
        }
        true
    }

    /// The findings to show, in order, each with the number of findings that it stands for.
    pub fn into_folded(mut self) -> impl Iterator<Item = (Finding, u64)> {
        self.held.into_iter().filter_map(move |(finding, index)| match self.counts[index] {
            0 => None,
            1..MIN_REPEATS => Some((finding, 1)),
            _ => Some((finding, std::mem::take(&mut self.counts[index]))),
        })
    }
}
