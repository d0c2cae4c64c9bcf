//! `probe` finds nothing false in sound servers, and each fault of a faulty one.

use std::ffi::OsStr;
use std::fs;

use anyhow::{Context as _, Result, ensure};

use super::Peers;
use crate::peers::{EVERYTHING, start_everything};

pub fn run(peers: &Peers) -> Result<()> {
    let Peers { prototype, .. } = peers;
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
    let server = start_everything(peers.cx)?;
    // Both are true: it serves any origin, and answers 400 for a session that has ended.
    let lax = ["foreign-origin-accepted", "wrong-session-status"];
    probe("everything on HTTP", "2025-11-25", &[&"--url", &server.url], &lax)?;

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
