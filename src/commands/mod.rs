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

// Only the chosen command's options are built. A doc comment on any `Args` would replace its text here.
#[derive(clap::Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Set up `mcplumb check` for a server
    ///
    /// Starts the server once, adds it to mcplumb.toml in the working folder, and saves what it offers
    /// to mcp-snapshot.json. If the server does not answer, nothing is written.
    Init(init::Args),

    /// Lint the files, probe the configured server, and compare it with its snapshot
    ///
    /// This runs the command in mcplumb.toml, which `mcplumb init` writes.
    Check(check::Args),

    /// Save what the configured server offers to mcp-snapshot.json
    ///
    /// The snapshot holds the tools, prompts, resource templates, capabilities and instructions. It is
    /// sorted, the same on every run, and free of credentials, so that it can be committed.
    Snapshot(snapshot::Args),

    /// Check the MCP messages in fixtures, logs and documents
    ///
    /// Messages are found in JSON, JSON Lines, YAML, Markdown, HAR, server-sent events and most log
    /// formats. Each is paired with its request and checked against the revision that its conversation shows.
    Lint(lint::Args),

    /// Find what another revision would reject in fixtures and logs, and update them
    ///
    /// Each finding names the change that causes it, and the report ends with a to-do list. Messages
    /// are found as by `mcplumb lint`; --revision and --spec say what they follow today.
    Migrate(migrate::Args),

    /// Explain a rule, or list all rules
    Explain(explain::Args),

    /// Check a running server: list what it offers, complete every argument, and lint the traffic
    ///
    /// Over HTTP, the probe also sends a few harmless, deliberately wrong requests. Without --calls, it
    /// never calls a tool, gets a prompt or reads a resource.
    Probe(probe::Args),

    /// Record the traffic between a client and a server
    ///
    /// For a stdio server, put this in front of its command in the client's configuration. Bytes,
    /// standard error, signals and the exit code pass through unchanged. For a Streamable HTTP server,
    /// this is a reverse proxy that runs until it is interrupted. If the file cannot be written, the
    /// conversation carries on unrecorded.
    Record(record::Args),

    /// Show who is broken by a change to a server's tools or to the protocol's schema
    ///
    /// Each break comes with a witness: a value that one version may send and the other rejects.
    Diff(diff::Args),

    /// Generate typed code from a schema or from a server's tools
    ///
    /// Writes the files into one folder, and removes those that an earlier run left there. A file that
    /// mcplumb did not write is never overwritten or deleted.
    Gen(generate::Args),

    /// Write test vectors for a schema, or check an SDK's types against them
    ///
    /// The vectors are small valid and invalid values of every definition, each with its reason.
    Vectors(vectors::Args),

    /// Print a schema as JSON Schema, or write a proposal from an edited one
    ///
    /// Known errata are corrected, proposals and extensions are applied, and `allOf` is merged.
    /// Definitions keep their official names.
    Schema(schema::Args),

    /// Generate shell completions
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
