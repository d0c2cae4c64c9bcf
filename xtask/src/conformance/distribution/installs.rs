//! Installs from crate archives, from a git URL and from a wheel, and uses each result.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use super::projects::Project;
use super::{FAULTY, RULE, VERSION, building, expect, snapshot, url};
use crate::context::Context;
use crate::toolchains::{self, python};

pub fn run(cx: &Context) -> Result<()> {
    let source = snapshot(cx)?;
    let from_git = ["--git", &url(&source), "mcplumb"];
    let roots = [
        install(cx, "git-locked", |cargo| cargo.args(from_git).arg("--locked"))?,
        install(cx, "git", |cargo| cargo.args(from_git))?,
        from_archives(cx, &source)?,
        from_wheel(cx, &source)?,
    ];
    // No binary may need its source any more.
    fs::remove_dir_all(&source)?;
    fs::remove_dir_all(cx.scratch.join("archives"))?;
    roots.iter().try_for_each(|root| use_elsewhere(cx, &root.join("bin/mcplumb")))
}

fn install(
    cx: &Context,
    name: &str,
    arguments: impl FnOnce(&mut Command) -> &mut Command,
) -> Result<PathBuf> {
    let root = cx.scratch.join(name);
    toolchains::run(arguments(building("cargo").args(["install", "--root"]).arg(&root)))?;
    Ok(root)
}

fn from_archives(cx: &Context, source: &Path) -> Result<PathBuf> {
    let folder = cx.scratch.join("archives");
    let manifest = fs::read_to_string(source.join("Cargo.toml"))?;
    let dependencies = manifest.lines().filter_map(|line| line.strip_suffix(".workspace = true"));
    let libraries: Vec<_> = dependencies.filter(|name| name.starts_with("mcplumb-")).collect();
    let names = || libraries.iter().copied().chain(["mcplumb"]);
    let mut package = Command::new("cargo");
    package.args(["package", "--no-verify", "--exclude-lockfile", "--target-dir"]).arg(&folder);
    toolchains::run(package.args(names().flat_map(|name| ["-p", name])).current_dir(source))?;
    for name in names() {
        // With their fixed dates, the files would look older than an earlier build.
        let unpack = ["-xzmf", &format!("package/{name}-{VERSION}.crate")];
        toolchains::run(Command::new("tar").args(unpack).current_dir(&folder))?;
    }
    // This stands in for the registry, and keeps the crates out of the workspace around them.
    let patch = |name| format!("{name} = {{ path = \"{name}-{VERSION}\" }}\n");
    let patches: String = libraries.iter().map(patch).collect();
    let workspace = "[workspace]\nresolver = \"3\"\nmembers = [\"mcplumb-*\"]\n";
    fs::write(folder.join("Cargo.toml"), format!("{workspace}[patch.crates-io]\n{patches}"))?;
    install(cx, "crates", |cargo| {
        cargo.arg("--path").arg(folder.join(format!("mcplumb-{VERSION}")))
    })
}

fn from_wheel(cx: &Context, source: &Path) -> Result<PathBuf> {
    let (wheels, venv) = (cx.scratch.join("wheels"), cx.scratch.join("wheel"));
    let build = ["build", "--release", "--locked", "--out"];
    toolchains::run(building(python("maturin")?).args(build).arg(&wheels).current_dir(source))?;
    toolchains::run(Command::new("python3").args(["-m", "venv"]).arg(&venv))?;
    let install = ["install", "mcplumb", "--no-index", "--find-links"];
    toolchains::run(Command::new(venv.join("bin/pip")).args(install).arg(&wheels))?;
    Ok(venv)
}

fn use_elsewhere(cx: &Context, binary: &Path) -> Result<()> {
    let folder = tempfile::tempdir()?;
    fs::write(folder.path().join("faulty.json"), FAULTY)?;
    let uses = [
        ("lint faulty.json", 1, RULE),
        ("diff 2026-07-28 draft", 1, "completion/complete"),
        ("gen draft --lang rust --out types", 0, ""),
        ("gen draft --lang rust --out types --check", 0, ""),
    ];
    for (line, code, text) in uses {
        let mut command = Command::new(binary);
        expect(command.args(line.split(' ')).env_clear().current_dir(&folder), code, text)?;
    }
    Project::python(cx, &folder.path().join("server"))?.init_and_check(|| Command::new(binary))?;
    println!("{} checks, lints, diffs and generates", binary.display());
    Ok(())
}
