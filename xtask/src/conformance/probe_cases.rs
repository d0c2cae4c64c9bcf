//! The shared cases of HTTP servers with one quirk each. Linting a probe's saved recording must
//! give the probe's findings again.

use std::fs;
use std::process::Command;

use anyhow::{Result, ensure};
use serde_json::Value;

use crate::context::Context;
use crate::toolchains;

pub fn run(cx: &Context) -> Result<()> {
    let mut cases = cx.tool("check-probe-cases");
    cases.arg(cx.root.join("xtask/peers/save-probe.sh"));
    print!("{}", toolchains::run(cases.env("MCPLUMB", cx.mcplumb()?).env("SAVED", &cx.scratch))?);

    let mut recordings = 0;
    for entry in fs::read_dir(&cx.scratch)? {
        let path = entry?.path();
        if path.extension().is_some_and(|extension| extension == "jsonl") {
            let mut lint = Command::new(cx.mcplumb()?);
            lint.args(["lint", "--format", "json"]).arg(&path).current_dir(cx.root);
            let linted: Value = serde_json::from_slice(&toolchains::output(&mut lint)?.stdout)?;
            let probed: Value = serde_json::from_slice(&fs::read(path.with_extension("report"))?)?;
            let [linted, probed] = [&linted, &probed].map(|report| &report["findings"]);
            ensure!(linted == probed, "the probe found {probed:#}, but lint found {linted:#}");
            recordings += 1;
        }
    }
    ensure!(recordings > 0, "no recording was saved");
    println!("{recordings} saved recordings give their probes' findings again");
    Ok(())
}
