//! `probe` finds nothing false in sound servers, and each fault of a faulty one.

use std::ffi::OsStr;
use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use anyhow::{Context as _, Result, ensure};

use super::{EVERYTHING, Peers};

pub fn run(peers: &Peers) -> Result<()> {
    let Peers { python, prototype, .. } = peers;
    let probe = |subject: &str, revision: &str, arguments: &[&dyn AsRef<OsStr>], rules: &[&str]| {
        let out = peers.cx.scratch.join(format!("{}.jsonl", subject.replace(' ', "-")));
        let options: [&dyn AsRef<OsStr>; 3] = [&"--timeout=60s", &"--out", &out];
        peers.report("probe", &[&options, arguments].concat())?.expect(subject, rules)?;
        let recording = fs::read_to_string(out)?;
        let last_request = recording.lines().rfind(|line| line.contains("completion/complete"));
        let is_stateless = last_request.context("nothing was completed")?.contains("2026-07-28");
        ensure!(
            is_stateless == (revision == "2026-07-28"),
            "{subject} was not probed in {revision}"
        );
        Ok(())
    };

    probe("everything on stdio", "2025-11-25", &[&"--", &"node", &EVERYTHING, &"stdio"], &[])?;
    let arguments = ["--import", "./loopback.mjs", EVERYTHING, "streamableHttp"];
    let server = Listening::start(peers.command("node").args(arguments))?;
    probe("everything on HTTP", "2025-11-25", &[&"--url", &server.url], &[])?;

    // A true warning: the SDK leaves references to the handler, which does not check them.
    let lenient = ["unknown-reference-accepted"];
    probe("Python on stdio", "2026-07-28", &[&"--", python, &"server.py", &"stdio"], &lenient)?;
    let server = Listening::start(peers.command(python).args(["server.py", "http"]))?;
    probe("Python on HTTP", "2026-07-28", &[&"--url", &server.url], &lenient)?;

    for revision in ["2026-07-28", "2025-11-25"] {
        let asked = format!("--revision={revision}");
        let rich: [&dyn AsRef<OsStr>; 5] =
            [&asked, &"--proposal=sep-2293", &"--", prototype, &"serve"];
        probe(&format!("rich prototype at {revision}"), revision, &rich, &[])?;
        let plain: [&dyn AsRef<OsStr>; 5] = [&asked, &"--", prototype, &"serve", &"--plain"];
        probe(&format!("plain prototype at {revision}"), revision, &plain, &[])?;
    }

    let faults = [
        "leaked-credential",
        "non-string-completion-value",
        "title-not-matched",
        "too-many-completion-values",
    ];
    let faulty: [&dyn AsRef<OsStr>; 4] =
        [&"--proposal=sep-2293", &"--", &"node", &"faulty-server.mjs"];
    probe("faulty TypeScript", "2025-11-25", &faulty, &faults)
}

/// An HTTP server that prints its URL once it listens, and is ended when dropped.
struct Listening {
    process: Child,
    url: String,
}

impl Listening {
    fn start(command: &mut Command) -> Result<Self> {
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
