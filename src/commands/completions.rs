use clap::CommandFactory;
use clap_complete::Shell;

use crate::{Cli, Outcome, terminal};

const EXAMPLES: &str = "\
Examples:
  mcplumb completions bash > ~/.local/share/bash-completion/completions/mcplumb
  mcplumb completions zsh > ~/.zfunc/_mcplumb
  mcplumb completions fish > ~/.config/fish/completions/mcplumb.fish";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    shell: Shell,
}

pub fn run(args: Args) -> anyhow::Result<Outcome> {
    // `generate` panics when it cannot write, so it gets a buffer.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "mcplumb", &mut script);
    terminal::print_verbatim(String::from_utf8(script)?)?;
    Ok(Outcome::Clean)
}
