//! The official clients against the prototype, through `record`. The table of released clients in
//! `docs/completion.md` rests on this.

use std::ffi::OsStr;

use anyhow::{Result, ensure};

use super::Peers;
use crate::toolchains;

pub fn run(peers: &Peers) -> Result<()> {
    let clients: [(&str, &OsStr, &[&str]); 3] = [
        ("typescript-1", "node".as_ref(), &["client.mjs", "sdk"]),
        ("typescript-2", "node".as_ref(), &["client.mjs", "client"]),
        ("python", peers.python.as_ref(), &["client.py"]),
    ];
    // Each client prints one line for a list of entries, and one for a mixed list of tags.
    let modes: [(&str, &[&str], &str, &[&str]); 2] = [
        ("plain", &["--plain"], "53 41\nfav food\n", &[]),
        ("rich", &[], "rejected\nrejected\n", &["rich-value-without-proposal"]),
    ];
    for (client, program, arguments) in clients {
        for (mode, options, expected, rules) in modes {
            let out = format!("{client}-{mode}.jsonl");
            let mut command = peers.command(program);
            command.args(arguments).arg(peers.cx.mcplumb()?).args(["record", "--out", &out, "--"]);
            let printed =
                toolchains::run(command.arg(&peers.prototype).arg("serve").args(options))?;
            ensure!(printed == expected, "{client} on {mode} values printed {printed:?}");
            peers.report("lint", &[&out])?.expect(&format!("{client} client, {mode}"), rules)?;
        }
    }
    Ok(())
}
