use std::ffi::OsString;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::process;

use anyhow::{Context, Result};
use mcplumb_capture::proxy::Proxy;
use mcplumb_capture::raise_signal_of;
use mcplumb_capture::record::record;

use crate::{Outcome, terminal};

const EXAMPLES: &str = "\
Examples:
  mcplumb record --out traffic.jsonl -- node build/index.js
  mcplumb record --out traffic.jsonl --listen 127.0.0.1:4000 --url http://localhost:3000/mcp";

const USAGE: &str = "\
mcplumb record --out <FILE> -- <COMMAND>...
       mcplumb record [--out <FILE>] --listen <ADDRESS> --url <URL>";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES, override_usage = USAGE)]
#[command(group = clap::ArgGroup::new("server").args(["url", "command"]).required(true))]
pub struct Args {
    /// The JSON Lines file to append to; only its owner may read it [default with --url:
    /// mcp-traffic.jsonl]
    #[arg(long, value_name = "FILE", required_unless_present = "url")]
    out: Option<PathBuf>,

    /// Where the proxy listens: a port on loopback, or IP:PORT; port 0 picks a free one
    #[arg(long, value_name = "ADDRESS", value_parser = address, conflicts_with = "command")]
    listen: Option<SocketAddr>,

    /// The Streamable HTTP endpoint that the proxy forwards to
    #[arg(long, requires = "listen")]
    url: Option<String>,

    /// A stdio server's program and its arguments
    #[arg(last = true)]
    command: Vec<OsString>,
}

fn address(text: &str) -> Result<SocketAddr> {
    let port = text.strip_prefix("localhost:").or(text.strip_prefix(':')).unwrap_or(text);
    let on_loopback = port.parse().map(|port: u16| ([127, 0, 0, 1], port).into());
    on_loopback
        .or(text.parse())
        .ok()
        .context("expected a port, or an address such as 127.0.0.1:4000")
}

pub fn run(args: Args) -> Result<Outcome> {
    let out = args.out.unwrap_or("mcp-traffic.jsonl".into());
    let name = out.display().to_string();
    let warn = {
        let name = name.clone();
        move |error| terminal::warning(format_args!("mcplumb cannot record to {name}: {error}"))
    };
    if let Some((address, url)) = args.listen.zip(args.url) {
        terminal::conceal_secrets_of(&url);
        let proxy = Proxy::bind(address, &url)?;
        let address = proxy.address();
        if !address.ip().is_loopback() {
            terminal::warning(format_args!("anyone who can reach {address} can use the server"));
        }
        // Standard output holds the URL alone, so that a script can read it.
        terminal::print(format!("http://{address}/mcp\n"))?;
        terminal::note(format_args!("recording that URL's traffic to {name}; Ctrl-C stops"));
        proxy.run(&out, warn);
    }
    let status = record(&args.command, &out, warn)?;
    // The client must see the server's own ending, which no `Outcome` can express.
    raise_signal_of(status);
    process::exit(status.code().unwrap_or(Outcome::Failed as i32))
}
