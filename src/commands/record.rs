use std::ffi::OsString;
use std::path::PathBuf;
use std::process;

use mcplumb_capture::raise_signal_of;
use mcplumb_capture::record::record;

use crate::{Outcome, terminal};

/// Stand between a client and a stdio server, and record what they say
///
/// Put this in front of the server's command in the client's configuration. Bytes, standard error,
/// signals and the exit code pass through unchanged. If the file cannot be written, the
/// conversation carries on unrecorded.
#[derive(clap::Args)]
pub struct Args {
    /// The JSON Lines file to append to; only its owner may read it
    #[arg(long, value_name = "FILE")]
    out: PathBuf,

    /// The server's program and its arguments
    #[arg(last = true, required = true)]
    command: Vec<OsString>,
}

pub fn run(args: Args) -> anyhow::Result<Outcome> {
    let name = args.out.display().to_string();
    let warn =
        move |error| terminal::warning(format_args!("mcplumb cannot record to {name}: {error}"));
    let status = record(&args.command, &args.out, warn)?;
    // The client must see the server's own ending, which no `Outcome` can express.
    raise_signal_of(status);
    process::exit(status.code().unwrap_or(Outcome::Failed as i32))
}
