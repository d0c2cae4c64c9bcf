//! What `--coverage` reports.

use mcplumb_lint::{Part, Uncovered};
use schemars::JsonSchema;
use serde::Serialize;

/// What no message of one revision exercises. The parts of something that is listed are left out.
#[derive(Serialize, JsonSchema)]
pub struct RevisionCoverage {
    revision: String,
    /// How many definitions, fields and union members a message can reach.
    total: usize,
    exercised: usize,
    definitions: Vec<String>,
    /// Paths such as `Tool.annotations`.
    fields: Vec<String>,
    /// Members of unions and enumerations, such as `ContentBlock: AudioContent`.
    members: Vec<String>,
}

impl From<Uncovered> for RevisionCoverage {
    fn from(Uncovered { revision, total, exercised, parts }: Uncovered) -> Self {
        let (mut definitions, mut fields, mut members) = (Vec::new(), Vec::new(), Vec::new());
        for part in parts {
            match part {
                Part::Definition(name) => definitions.push(name),
                Part::Field(path) => fields.push(path),
                Part::Member(path, member) => members.push(format!("{path}: {member}")),
            }
        }
        Self { revision: revision.to_string(), total, exercised, definitions, fields, members }
    }
}

impl RevisionCoverage {
    pub(super) fn lines(&self) -> Vec<String> {
        let Self { revision, total, exercised, .. } = self;
        let mut lines = vec![format!(
            "Coverage of {revision}: {exercised} of {total} definitions, fields and union members."
        )];
        let groups = [
            ("Definitions", &self.definitions),
            ("Fields", &self.fields),
            ("Union members", &self.members),
        ];
        for (title, names) in groups.into_iter().filter(|(_, names)| !names.is_empty()) {
            lines.push(format!("  {title} without an example:"));
            lines.extend(names.iter().map(|name| format!("    {name}")));
        }
        lines
    }
}
