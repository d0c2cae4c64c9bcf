//! The SEP-2293 prototype: a journal server with rich completion values, and a picker for them.

mod picker;
mod server;

use std::ffi::OsString;
use std::path::PathBuf;
use std::{env, fs, io};

use anyhow::{Context, Result};
use clap::Parser;

use server::{Journal, Server};

/// Rich completion values (SEP-2293). With no command, opens the picker on the journal server
#[derive(Parser)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Serve a journal over stdio
    Serve {
        /// Send strings only, for clients that predate the proposal
        #[arg(long)]
        plain: bool,
        /// A journal to serve in place of the sample
        #[arg(long, value_name = "FILE")]
        data: Option<PathBuf>,
    },
    /// Fill in a prompt or resource template of any stdio server
    Pick {
        /// The server's program and its arguments
        #[arg(last = true, required = true)]
        command: Vec<OsString>,
    },
}

fn main() -> Result<()> {
    match Cli::parse().command {
        None => picker::run(vec![env::current_exe()?.into(), "serve".into()]),
        Some(Command::Pick { command }) => picker::run(command),
        Some(Command::Serve { plain, data }) => {
            let journal = match data {
                None => Journal::parse(include_str!("../data/journal.json"))?,
                Some(path) => (fs::read_to_string(&path).map_err(Into::into))
                    .and_then(|text| Journal::parse(&text))
                    .with_context(|| format!("cannot load {}", path.display()))?,
            };
            Ok(Server::new(journal, plain).serve(io::stdin().lock(), io::stdout().lock())?)
        }
    }
}

/// Whether `character` has no place in display text: it controls a terminal or a line's direction.
fn is_control(character: char) -> bool {
    character.is_control() || matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}
