//! The manual's ways to record a test suite: the proxy, and the recipes for in-memory transports.

use std::fs;

use anyhow::{Context as _, Result, ensure};

use super::Peers;
use crate::context::Context;
use crate::peers::{Listening, start_everything};
use crate::toolchains;

/// Saves the recipes from the manual, so that what is tested is what users copy.
pub fn extract_recipes(cx: &Context) -> Result<()> {
    let manual = fs::read_to_string(cx.root.join("docs/capture.md"))?;
    for (language, name) in [("ts", "recorded.mts"), ("python", "recorded.py")] {
        let block = manual.split_once(&format!("```{language}\n"));
        let code = block.and_then(|(_, rest)| rest.split("```").next());
        fs::write(cx.scratch.join(name), code.with_context(|| format!("no {language} recipe"))?)?;
    }
    Ok(())
}

pub fn run(peers: &Peers) -> Result<()> {
    toolchains::run(peers.command("node").arg("in-memory.mjs"))?;
    toolchains::run(peers.command(&peers.python).arg("in_memory.py"))?;
    for recording in ["typescript.jsonl", "python.jsonl"] {
        let report = peers.report("lint", &[&recording])?;
        ensure!(report.messages >= 6, "{recording} has only {} messages", report.messages);
        report.expect(&format!("in-memory {recording}"), &[])?;
    }

    let slow_tool = ["trigger-long-running-operation", r#"{"duration":1,"steps":4}"#];
    through_proxy(peers, "stateful", &start_everything(peers.cx)?, &slow_tool)?;
    let stateless = Listening::start(peers.command("node").args(["server.mjs", "http"]))?;
    through_proxy(peers, "stateless", &stateless, &["count"])
}

fn through_proxy(peers: &Peers, name: &str, server: &Listening, call: &[&str]) -> Result<()> {
    let (out, token) = (format!("proxy-{name}.jsonl"), "made-up-token");
    let record = ["record", "--out", &out, "--listen", "0", "--url", &server.url];
    let proxy = Listening::start(peers.command(peers.cx.mcplumb()?).args(record))?;
    let mut client = peers.command("node");
    toolchains::run(
        client.args(["progress-client.mjs", &proxy.url]).args(call).env("TOKEN", token),
    )?;

    let recording = fs::read_to_string(peers.cx.scratch.join(&out))?;
    ensure!(recording.contains("notifications/progress"), "{out} has no progress");
    ensure!(!recording.contains(token), "{out} has the client's token");
    peers.report("lint", &[&out])?.expect(&format!("{name} client through the proxy"), &[])
}
