//! Packs the npm tarballs, installs them without a registry, and runs `npx mcplumb` on a server.

use std::fs;
use std::process::Command;

use anyhow::Result;

use super::projects::Project;
use super::{FAULTY, RULE, VERSION, expect, release_archive};
use crate::context::Context;
use crate::toolchains::{self, node_modules};

const SCRIPTS: [&str; 2] = ["npm/pack.js", "npm/bin/mcplumb.js"];

pub fn run(cx: &Context) -> Result<()> {
    check_sources(cx)?;
    let (archives, tarballs) = (cx.scratch.join("archives"), cx.scratch.join("tarballs"));
    release_archive(cx, &archives)?;
    let mut pack = Command::new("node");
    toolchains::run(pack.arg(cx.root.join(SCRIPTS[0])).arg(VERSION).args([&archives, &tarballs]))?;

    let outside = tempfile::tempdir()?;
    let npm = |program| {
        let mut command = Command::new(program);
        command.arg("--offline").arg("--prefix").arg(outside.path()).current_dir(&outside);
        command
    };
    let npx = || {
        let mut command = npm("npx");
        command.args(["--no", "--", "mcplumb"]);
        command
    };
    let launcher = tarballs.join(format!("mcplumb-{VERSION}.tgz"));
    toolchains::run(npm("npm").args(["install", "--omit=optional"]).arg(launcher))?;
    expect(npx().arg("--version"), 2, "is not installed")?;

    let all =
        fs::read_dir(&tarballs)?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    toolchains::run(npm("npm").arg("install").args(all))?;
    fs::write(outside.path().join("faulty.json"), FAULTY)?;
    expect(npx().args(["lint", "faulty.json"]), 1, RULE)?;
    Project::typescript(cx, &outside.path().join("server"))?.init_and_check(npx)
}

fn check_sources(cx: &Context) -> Result<()> {
    let modules = node_modules()?;
    let tool = |name| {
        let mut command = Command::new(modules.join(".bin").join(name));
        command.current_dir(cx.root);
        command
    };
    let strict = "--strict --noEmit --allowJs --checkJs --skipLibCheck --types node \
                  --module nodenext --target es2022 --typeRoots";
    toolchains::run(tool("tsc").args(strict.split(' ')).arg(modules.join("@types")).args(SCRIPTS))?;
    toolchains::run(tool("prettier").args(["--check", "npm", "xtask/peers/library.ts"])).map(drop)
}
