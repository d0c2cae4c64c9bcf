//! The arguments that every command which checks messages shares.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use mcplumb_lint::Spec;
use mcplumb_schema::{Extension, Proposal, Revision};

use crate::config::clients::Clients;
use crate::config::named::Name;

#[derive(clap::Args)]
pub struct Paths {
    /// Files, folders, or - for standard input [default: the working folder]
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,

    /// Treat standard input as this file, for its format and its settings
    #[arg(long, value_name = "PATH")]
    pub stdin_filename: Option<PathBuf>,

    /// In folders, also check what .gitignore lists
    #[arg(long)]
    pub no_ignore: bool,
}

#[derive(Clone, clap::Args)]
pub struct Options {
    /// Check every message against this revision, whatever its conversation shows
    #[arg(long, value_name = "REV")]
    pub revision: Option<Revision>,

    /// Apply a proposal to every revision that it fits: sep-2293, or an overlay file
    #[arg(long = "proposal", value_name = "NAME|FILE")]
    pub proposals: Vec<Proposal>,

    /// Also check the messages of an extension, given its schema.json; tasks is built in
    #[arg(long = "extension", value_name = "NAME|FILE")]
    pub extensions: Vec<Extension>,

    /// Report what this client refuses as errors: claude, openai, openai-strict, gemini, vscode,
    /// cursor, bedrock or all
    #[arg(long = "client", value_name = "NAME", value_delimiter = ',', value_parser = Clients::parse)]
    pub clients: Vec<Clients>,

    /// Report a list of tools whose definitions have more estimated tokens than this
    #[arg(long, value_name = "N")]
    pub max_tokens: Option<usize>,

    /// Use a schema.json (a file or GITREF:path), or a checkout of the specification, in place of
    /// the built-in schemas
    #[arg(long, value_name = "SCHEMA_OR_CHECKOUT", value_parser = spec)]
    pub spec: Option<Spec>,

    /// Use this configuration for every file, in place of the nearest mcplumb.toml
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,

    /// How many threads to use; the output is the same [default: one for each core]
    #[arg(long, value_name = "N")]
    pub threads: Option<NonZeroUsize>,
}

fn spec(spelling: &str) -> Result<Spec, mcplumb_schema::Error> {
    // A folder beside us that is called `draft` does not hide that revision.
    if Revision::named(spelling).is_none() && Path::new(spelling).is_dir() {
        return Ok(Spec::Checkout(spelling.into()));
    }
    spelling.parse().map(Spec::Schema)
}
