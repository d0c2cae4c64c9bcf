//! The real pre-commit installs the hooks from a git URL, and they guard real commits.

use std::fs;

use anyhow::{Result, ensure};
use serde_json::json;

use super::{FAULTY, RULE, building, expect, git, snapshot, url};
use crate::context::Context;
use crate::toolchains::{self, python};

pub fn run(cx: &Context) -> Result<()> {
    let source = snapshot(cx)?;
    let revision = toolchains::run(git(&source).args(["rev-parse", "HEAD"]))?;
    let repository = cx.scratch.join("server");
    fs::create_dir(&repository)?;
    let write = |name: &str, text: &str| fs::write(repository.join(name), text);
    let choose_hook = |id: &str| {
        let hooks = json!({"repo": url(&source), "rev": revision.trim(), "hooks": [{"id": id}]});
        write(".pre-commit-config.yaml", &json!({"repos": [hooks]}).to_string())
    };
    let home = ("PRE_COMMIT_HOME", cx.scratch.join("cache"));
    let commit = |code, text| {
        toolchains::run(git(&repository).args(["add", "."]))?;
        expect(git(&repository).args(["commit", "-m", "Try"]).envs([home.clone()]), code, text)
    };
    toolchains::run(git(&repository).arg("init"))?;
    let mut install = building(python("pre-commit")?);
    toolchains::run(install.arg("install").envs([home.clone()]).current_dir(&repository))?;

    // No message at all, and an excluded fault, let a commit through.
    choose_hook("mcplumb")?;
    write("mcplumb.toml", r#"exclude = ["excluded.json"]"#)?;
    write("excluded.json", FAULTY)?;
    commit(0, "Passed")?;

    write("fixture.json", FAULTY)?;
    commit(1, RULE)?;

    choose_hook("mcplumb-fix")?;
    commit(1, "files were modified by this hook")?;
    let read = |name| fs::read_to_string(repository.join(name));
    ensure!(read("fixture.json")? == FAULTY.replace("45", "\"45\""), "the fix is not exact");
    ensure!(read("excluded.json")? == FAULTY, "an excluded file was changed");

    choose_hook("mcplumb")?;
    commit(0, "Passed")
}
