//! What `mcplumb.toml` may say. The comments on these types are the text of its JSON Schema.

use std::collections::BTreeMap;

use mcplumb_diff::Acceptance;
use mcplumb_schema::{Extension, Proposal, Revision};
use schemars::JsonSchema;
use serde::Deserialize;

use super::clients::Clients;
pub use super::named::{Named, RuleName};
use super::{accept, server};

/// The settings of mcplumb for the files in this folder and below.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
#[schemars(title = "mcplumb.toml")]
pub struct File {
    /// The revision to check every message against, whatever its conversation shows.
    pub revision: Option<Named<Revision>>,
    /// Proposals to apply to every revision that they fit: built-in names, or overlay files.
    pub proposals: Vec<Named<Proposal>>,
    /// Extensions for `lint` and `gen`: built-in names, or the files of their schemas.
    pub extensions: Vec<Named<Extension>>,
    /// Files that are never checked, even when named, as patterns like those of .gitignore.
    pub exclude: Vec<String>,
    /// The level of each rule that should not have its own.
    pub rules: Levels,
    /// The clients that must accept every tool.
    pub clients: Vec<Named<Clients>>,
    /// The budget for all of a server's tool definitions, in estimated tokens.
    pub max_tokens: Option<usize>,
    pub leaks: Leaks,
    /// Settings for some of the files. If several apply, the last match wins.
    pub overrides: Vec<Override>,
    /// Fixtures that must break a rule. The finding is neither reported nor fixed, and its absence is an error.
    pub wrong_on_purpose: Vec<WrongOnPurpose>,
    pub diff: Diff,
    /// The server that `mcplumb check` and `mcplumb snapshot` run.
    pub server: Option<server::Settings>,
    /// Further servers, by name.
    pub servers: BTreeMap<String, server::Settings>,
}

/// The settings of `mcplumb diff`.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Diff {
    /// Breaks that are intended. They are reported apart, and do not fail the run.
    #[serde(deserialize_with = "accept::deserialize")]
    #[schemars(with = "Vec<accept::Table>")]
    pub accept: Vec<Acceptance>,
}

/// By the name of the rule.
pub type Levels = BTreeMap<Named<RuleName>, Level>;

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Off,
    Warning,
    Error,
}

impl From<Level> for mcplumb_lint::Level {
    fn from(level: Level) -> Self {
        match level {
            Level::Off => Self::Off,
            Level::Warning => Self::On(mcplumb_lint::Severity::Warning),
            Level::Error => Self::On(mcplumb_lint::Severity::Error),
        }
    }
}

/// What counts as sensitive.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Leaks {
    /// Regular expressions for text that looks sensitive and is not.
    pub allow: Vec<String>,
    /// Regular expressions for further credentials.
    pub extra: Vec<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Override {
    /// Patterns like those of .gitignore.
    pub paths: Vec<String>,
    pub revision: Option<Named<Revision>>,
    /// Replaces the list at the top of the file.
    pub proposals: Option<Vec<Named<Proposal>>>,
    #[serde(default)]
    pub rules: Levels,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct WrongOnPurpose {
    /// Patterns like those of .gitignore.
    pub paths: Vec<String>,
    /// Each file must break one of these rules, and other rules still apply. By default, any but the leaks.
    #[serde(default)]
    pub rules: Vec<Named<RuleName>>,
}
