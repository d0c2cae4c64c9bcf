//! One small server on each official SDK, probed on stdio and on HTTP. Every expected finding has
//! been compared with the specification, and is explained where it is named.

use std::ffi::OsStr;
use std::process::Command;

use anyhow::{Result, ensure};

use super::Peers;
use crate::peers::Listening;
use crate::toolchains;

/// The SDK leaves a completion's reference to the handler, which does not check it.
const ANY_REFERENCE: &str = "unknown-reference-accepted";
/// The SDK validates `Origin` only when it is told to, and the server keeps the default.
const ANY_ORIGIN: &str = "foreign-origin-accepted";
/// The SDK serves a request whatever its `MCP-Protocol-Version` header says.
const ANY_VERSION: &str = "unsupported-version-accepted";
/// The SDK uses one event id for every event of a session.
const SAME_EVENT_ID: &str = "reused-event-id";

const STATEFUL: Option<&str> = Some("--revision=2025-11-25");

pub fn run(peers: &Peers) -> Result<()> {
    let typescript = [OsStr::new("node"), "server.mjs".as_ref()];
    let python = [peers.python.as_os_str(), "server.py".as_ref()];
    for revision in [None, STATEFUL] {
        for transport in ["stdio", "http"] {
            probe(peers, "TypeScript", &typescript, transport, revision, &[])?;
            probe(peers, "Python", &python, transport, revision, &[ANY_REFERENCE])?;
        }
    }

    let go = peers.cx.scratch.join("atlas");
    let sources = peers.cx.root.join("xtask/peers");
    let unformatted = toolchains::run(Command::new("gofmt").arg("-l").arg(sources.join("go")))?;
    ensure!(unformatted.is_empty(), "run gofmt on {unformatted}");
    toolchains::run(Command::new("go").arg("vet").current_dir(sources.join("go")))?;
    toolchains::run(
        Command::new("go").args(["build", "-o"]).arg(&go).current_dir(sources.join("go")),
    )?;
    probe(peers, "Go", &[go.as_ref()], "stdio", None, &[ANY_REFERENCE])?;
    for transport in ["http", "stateless"] {
        probe(peers, "Go", &[go.as_ref()], transport, None, &[ANY_ORIGIN, ANY_REFERENCE])?;
    }

    let jars = format!("{}/*", toolchains::sdk_jars()?.display());
    let javac = ["-Xlint:all,-path,-classfile", "-Werror", "-d", ".", "-cp", &jars];
    toolchains::run(peers.command("javac").args(javac).arg(sources.join("java/Atlas.java")))?;
    let class_path = format!(".:{jars}");
    let java = ["java", "-cp", &class_path, "Atlas"].map(OsStr::new);
    probe(peers, "Java", &java, "stdio", None, &[])?;
    probe(peers, "Java", &java, "http", None, &[ANY_ORIGIN, SAME_EVENT_ID, ANY_VERSION])
}

fn probe(
    peers: &Peers,
    sdk: &str,
    words: &[&OsStr],
    transport: &str,
    revision: Option<&str>,
    expected: &[&str],
) -> Result<()> {
    let subject = format!("{sdk} on {transport}{}", revision.map_or("", |_| ", stateful"));
    let out = format!("--out={}.jsonl", subject.replace([' ', ','], "-"));
    let mut arguments: Vec<&dyn AsRef<OsStr>> = vec![&"--timeout=60s", &"--calls=calls.json", &out];
    arguments.extend(revision.as_ref().map(|it| it as &dyn AsRef<OsStr>));
    let server;
    if transport == "stdio" {
        arguments.push(&"--");
        arguments.extend(words.iter().map(|it| it as &dyn AsRef<OsStr>));
        arguments.push(&"stdio");
    } else {
        server = Listening::start(peers.command(words[0]).args(&words[1..]).arg(transport))?;
        arguments.extend([&"--url" as &dyn AsRef<OsStr>, &server.url]);
    }
    peers.report("probe", &arguments)?.expect(&subject, expected)
}
