//! The real pre-commit installs the hooks from a git URL, and they guard real commits.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use serde_json::json;

use super::projects::Project;
use super::{FAULTY, RULE, building, expect, git, snapshot, url};
use crate::context::Context;
use crate::toolchains::{self, python};

pub fn run(cx: &Context) -> Result<()> {
    let source = snapshot(cx)?;
    let revision = toolchains::run(git(&source).args(["rev-parse", "HEAD"]))?;
    let hooks = Hooks { source, revision, cache: cx.scratch.join("cache") };
    fixtures(&hooks, &cx.scratch.join("fixtures"))?;
    server(cx, &hooks, &Project::typescript(cx, &cx.scratch.join("typescript"))?)?;
    server(cx, &hooks, &Project::python(cx, &cx.scratch.join("python"))?)
}

struct Hooks {
    source: PathBuf,
    revision: String,
    cache: PathBuf,
}

impl Hooks {
    /// Makes `folder` a repository whose only hook is `id`.
    fn install(&self, folder: &Path, id: &str) -> Result<()> {
        fs::create_dir_all(folder)?;
        let hooks =
            json!({"repo": url(&self.source), "rev": self.revision.trim(), "hooks": [{"id": id}]});
        fs::write(folder.join(".pre-commit-config.yaml"), json!({"repos": [hooks]}).to_string())?;
        toolchains::run(git(folder).arg("init"))?;
        let mut install = building(python("pre-commit")?);
        install.arg("install").env("PRE_COMMIT_HOME", &self.cache).current_dir(folder);
        toolchains::run(&mut install).map(drop)
    }

    /// Tries to commit everything, which must end with `code` and print `text`.
    fn commit(&self, folder: &Path, code: i32, text: &str) -> Result<()> {
        toolchains::run(git(folder).args(["add", "."]))?;
        let mut commit = git(folder);
        expect(commit.args(["commit", "-m", "Try"]).env("PRE_COMMIT_HOME", &self.cache), code, text)
    }
}

fn fixtures(hooks: &Hooks, folder: &Path) -> Result<()> {
    let write = |name: &str, text: &str| fs::write(folder.join(name), text);
    let read = |name| fs::read_to_string(folder.join(name));

    // No message at all, and an excluded error, let a commit through.
    hooks.install(folder, "mcplumb")?;
    write("mcplumb.toml", r#"exclude = ["excluded.json"]"#)?;
    write("excluded.json", FAULTY)?;
    hooks.commit(folder, 0, "Passed")?;

    write("-fixture.json", FAULTY)?;
    hooks.commit(folder, 1, RULE)?;

    hooks.install(folder, "mcplumb-fix")?;
    hooks.commit(folder, 1, "files were modified by this hook")?;
    ensure!(read("-fixture.json")? == FAULTY.replace("45", "\"45\""), "the fix is not exact");
    ensure!(read("excluded.json")? == FAULTY, "an excluded file was changed");

    hooks.install(folder, "mcplumb")?;
    hooks.commit(folder, 0, "Passed")
}

fn server(cx: &Context, hooks: &Hooks, project: &Project) -> Result<()> {
    let (binary, folder) = (cx.mcplumb()?, &project.folder);
    project.init_and_check(|| Command::new(binary))?;
    hooks.install(folder, "mcplumb-check")?;
    hooks.commit(folder, 0, "Passed")?;

    // The witness is a call with the value that is gone.
    project.narrow_enum()?;
    hooks.commit(folder, 1, r#""sort": "author""#)?;
    toolchains::run(git(folder).args(["reset", "--hard"]))?;

    project.add_optional_parameter()?;
    hooks.commit(folder, 1, "the snapshot is out of date")?;
    expect(Command::new(binary).arg("snapshot").current_dir(folder), 0, "Wrote")?;
    hooks.commit(folder, 0, "Passed")
}
