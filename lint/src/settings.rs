//! What the user has configured.

use std::path::PathBuf;

use mcplumb_schema::{Extension, Proposal, Revision, Source};

use crate::client::Client;
use crate::rule::Levels;

/// The configuration of a [`Linter`](crate::Linter).
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Settings {
    /// Overrides what the conversation shows.
    pub revision: Option<Revision>,
    /// Each applies to the revisions that it fits, and so does each extension.
    pub proposals: Vec<Proposal>,
    /// The built-in extensions apply without being listed.
    pub extensions: Vec<Extension>,
    pub spec: Option<Spec>,
    pub levels: Levels,
    /// The clients that must accept every tool.
    pub clients: Vec<Client>,
    /// The budget for the definitions of one server's tools.
    pub max_tokens: Option<usize>,
    /// Keep an account of what was checked, in each file's tally.
    pub audit: bool,
    /// Regular expressions for text that looks sensitive and is not.
    pub allowed_leaks: Vec<String>,
    /// Regular expressions for further credentials.
    pub extra_leaks: Vec<String>,
}

/// Schemas to use in place of the embedded ones.
#[derive(Debug, Clone, PartialEq)]
pub enum Spec {
    /// One schema, against which every message is checked.
    Schema(Source),
    /// A checkout of the specification, with a `schema/REVISION/schema.json` for each revision.
    Checkout(PathBuf),
}

#[derive(Debug, thiserror::Error)]
pub enum SettingsError {
    #[error(transparent)]
    Schema(#[from] mcplumb_schema::Error),
    #[error("{} holds no schema/REVISION/schema.json", .0.display())]
    NoCheckout(PathBuf),
    #[error("{0} (a revision that is not built in needs `--spec`)")]
    UnknownRevision(mcplumb_schema::Error),
    #[error("a pattern for leaks is invalid: {0}")]
    Pattern(#[from] regex::Error),
}
