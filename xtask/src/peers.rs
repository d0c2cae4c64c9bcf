//! Runs the programs in `xtask/peers`, which use the official SDKs.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use anyhow::{Context as _, Result};

use crate::context::Context;
use crate::toolchains;

/// The official reference server, from the scratch folder.
pub const EVERYTHING: &str = "node_modules/@modelcontextprotocol/server-everything/dist/index.js";

/// Copies these programs into the scratch folder, where Node finds its packages beside them.
pub fn copy(cx: &Context, names: &[&str]) -> Result<()> {
    for name in names {
        fs::copy(cx.root.join("xtask/peers").join(name), cx.scratch.join(name))?;
    }
    let (modules, link) = (toolchains::node_modules()?, cx.scratch.join("node_modules"));
    toolchains::run(Command::new("ln").arg("-s").arg(modules).arg(link)).map(drop)
}

/// Starts the reference server on Streamable HTTP. It needs a copy of `loopback.mjs`.
pub fn start_everything(cx: &Context) -> Result<Listening> {
    let arguments = ["--import", "./loopback.mjs", EVERYTHING, "streamableHttp"];
    Listening::start(Command::new("node").args(arguments).current_dir(&cx.scratch))
}

/// An HTTP server that prints its URL once it listens, and is ended when dropped.
pub struct Listening {
    process: Child,
    pub url: String,
}

impl Listening {
    pub fn start(command: &mut Command) -> Result<Self> {
        let process = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        let mut server = Self { process, url: String::new() };
        let stdout = server.process.stdout.as_mut().context("no output")?;
        let mut lines = BufReader::new(stdout).lines().map_while(Result::ok);
        let url = lines.find(|line| line.starts_with("http://127.0.0.1:"));
        server.url = url.with_context(|| format!("{command:?} ended without listening"))?;
        Ok(server)
    }
}

impl Drop for Listening {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
