//! The picker in a real terminal, by way of tmux.

use std::ffi::OsStr;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use tempfile::TempDir;

use super::Peers;
use crate::peers::EVERYTHING;
use crate::toolchains;

const PATIENCE: Duration = Duration::from_secs(60);

pub fn run(peers: &Peers) -> Result<()> {
    let (mcplumb, prototype) = (peers.cx.mcplumb()?, &peers.prototype);
    let recorded: [&dyn AsRef<OsStr>; 8] =
        [&"pick", &"--", &mcplumb, &"record", &"--out=picker.jsonl", &"--", prototype, &"serve"];
    let terminal = Terminal::open(peers, &recorded)?;
    terminal.play(&[
        ("Choose a prompt", &["refl", "Enter"]),
        ("reflect: notebook", &["trav", "Enter"]),
        ("Night train to Vienna  travel, 2026-04-02", &["lisb"]),
        ("> lisb\n* Three days in Lisbon  travel, 2026-03-14\n\n", &["Enter"]),
        (r#""arguments":{"notebook":"travel","entry":"41"}"#, &[]),
        ("Alfama", &[]),
    ])?;
    peers.report("lint", &[&"--proposal=sep-2293", &"picker.jsonl"])?.expect("picker", &[])?;

    // With no arguments, and typed ahead of the answers, for an entry past the first hundred.
    Terminal::open(peers, &[])?.play(&[
        ("Choose a prompt", &["journal:", "Enter", "runn", "Enter", "run 109:", "Enter"]),
        (r#"{"uri":"journal://entries/running/166"}"#, &[]),
    ])?;

    // Another server, whose prompt has no completions for its arguments.
    Terminal::open(peers, &[&"pick", &"--", &"node", &EVERYTHING, &"stdio"])?.play(&[
        ("Choose a prompt", &["args-", "Enter", "Tartu", "Enter", "Enter"]),
        ("weather in Tartu", &[]),
    ])?;
    println!("picker: titles shown and values submitted, in three runs");
    Ok(())
}

/// A tmux server of our own, with the prototype in its one pane.
struct Terminal<'a> {
    peers: &'a Peers<'a>,
    folder: TempDir,
}

impl<'a> Terminal<'a> {
    fn open(peers: &'a Peers, arguments: &[&dyn AsRef<OsStr>]) -> Result<Self> {
        let terminal = Self { peers, folder: TempDir::new()? };
        // `cat` keeps the pane, and what was printed in it, once the picker has ended.
        let session =
            ["new-session", "-d", "-x", "120", "-y", "30", "sh", "-c", r#""$0" "$@"; cat"#];
        let program =
            [peers.prototype.as_os_str()].into_iter().chain(arguments.iter().map(|it| it.as_ref()));
        terminal.tmux(session.map(OsStr::new).into_iter().chain(program))?;
        Ok(terminal)
    }

    /// Each step waits for its text to be on the screen, then presses its keys.
    fn play(&self, steps: &[(&str, &[&str])]) -> Result<()> {
        for (text, keys) in steps {
            let start = Instant::now();
            loop {
                let screen = self.tmux(["capture-pane", "-p"])?;
                if screen.contains(text) {
                    break;
                }
                ensure!(start.elapsed() < PATIENCE, "the picker never showed {text:?}:\n{screen}");
                thread::sleep(Duration::from_millis(50));
            }
            for key in *keys {
                self.tmux(["send-keys", key])?;
            }
        }
        Ok(())
    }

    fn tmux(&self, arguments: impl IntoIterator<Item: AsRef<OsStr>>) -> Result<String> {
        let mut tmux = self.peers.command("tmux");
        tmux.args(["-f", "/dev/null", "-S"]).arg(self.folder.path().join("socket"));
        toolchains::run(tmux.args(arguments))
    }
}

impl Drop for Terminal<'_> {
    fn drop(&mut self) {
        let _ = self.tmux(["kill-server"]);
    }
}
