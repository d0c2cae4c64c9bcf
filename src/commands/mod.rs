//! One module per command, each with its `Args` and a `run`.

mod completions;
mod schema;

use crate::Outcome;

#[derive(clap::Subcommand)]
pub enum Command {
    Schema(schema::Args),
    Completions(completions::Args),
}

impl Command {
    pub fn run(self) -> anyhow::Result<Outcome> {
        match self {
            Self::Schema(args) => schema::run(args),
            Self::Completions(args) => completions::run(args),
        }
    }
}
