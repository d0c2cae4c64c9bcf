//! One module per command, each with its `Args` and a `run`.

mod check;
mod completions;
mod diff;
pub mod explain;
mod generate;
mod init;
mod lint;
mod migrate;
mod probe;
mod record;
mod schema;
mod snapshot;
mod vectors;

use crate::Outcome;

#[derive(clap::Subcommand)]
pub enum Command {
    Init(init::Args),
    Check(check::Args),
    Snapshot(snapshot::Args),
    Lint(lint::Args),
    Migrate(migrate::Args),
    Explain(explain::Args),
    Probe(probe::Args),
    Record(record::Args),
    Diff(diff::Args),
    Gen(generate::Args),
    Vectors(vectors::Args),
    Schema(schema::Args),
    Completions(completions::Args),
}

impl Command {
    pub fn run(self) -> anyhow::Result<Outcome> {
        match self {
            Self::Init(args) => init::run(args),
            Self::Check(args) => check::run(args),
            Self::Snapshot(args) => snapshot::run(args),
            Self::Lint(args) => lint::run(args),
            Self::Migrate(args) => migrate::run(args),
            Self::Explain(args) => explain::run(args),
            Self::Probe(args) => probe::run(args),
            Self::Record(args) => record::run(args),
            Self::Diff(args) => diff::run(args),
            Self::Gen(args) => generate::run(args),
            Self::Vectors(args) => vectors::run(args),
            Self::Schema(args) => schema::run(args),
            Self::Completions(args) => completions::run(args),
        }
    }
}
