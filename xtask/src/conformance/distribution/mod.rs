//! The ways in which mcplumb reaches its users, each tried as they would.

pub mod installs;
pub mod npm;
pub mod pre_commit;
mod projects;
pub mod workflows;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};

use crate::context::{Context, target};
use crate::toolchains;

const VERSION: &str = env!("CARGO_PKG_VERSION");
const FAULTY: &str = r#"{"completion": {"values": [{"value": 45, "title": "Forty-five"}]}}"#;
const RULE: &str = "non-string-completion-value";

/// A command whose builds share one folder, so that the dependencies compile once. They are not
/// optimised: `Context::mcplumb` tries the release profile, and here it would only cost minutes.
fn building(program: impl AsRef<Path>) -> Command {
    let mut command = Command::new(program.as_ref());
    let folder = target().join("installs");
    command.env("CARGO_TARGET_DIR", &folder).env("CARGO_BUILD_BUILD_DIR", &folder);
    // Unlike the profile's variables, these flags also override its settings for single packages.
    command.env("RUSTFLAGS", "-C opt-level=0 -C codegen-units=16");
    command.env("CARGO_PROFILE_RELEASE_LTO", "off");
    command
}

fn git(repository: &Path) -> Command {
    let mut command = building("git");
    command.current_dir(repository);
    command.args(["-c", "user.name=xtask", "-c", "user.email=xtask@example.invalid"]);
    command.args(["-c", "commit.gpgsign=false"]);
    command
}

/// A new repository whose one commit is the working tree, uncommitted changes included.
fn snapshot(cx: &Context) -> Result<PathBuf> {
    let copy = cx.scratch.join("mcplumb");
    let list = ["ls-files", "-z", "--cached", "--others", "--exclude-standard"];
    for name in toolchains::run(git(cx.root).args(list))?.split_terminator('\0') {
        let (from, to) = (cx.root.join(name), copy.join(name));
        if let Some(folder) = to.parent().filter(|_| from.is_file()) {
            fs::create_dir_all(folder)?;
            fs::copy(from, to)?;
        }
    }
    for step in [&["init"][..], &["add", "."], &["commit", "--message", "Snapshot"]] {
        toolchains::run(git(&copy).args(step))?;
    }
    Ok(copy)
}

/// Packs the binary into `folder` as the release workflow does, and returns the archive's name.
fn release_archive(cx: &Context, folder: &Path) -> Result<String> {
    let name = format!("mcplumb-{}-unknown-linux-gnu.tar.gz", std::env::consts::ARCH);
    let contents = tempfile::tempdir()?;
    fs::copy(cx.mcplumb()?, contents.path().join("mcplumb"))?;
    fs::create_dir_all(folder)?;
    let mut tar = Command::new("tar");
    toolchains::run(tar.arg("-czf").arg(folder.join(&name)).arg(".").current_dir(&contents))?;
    Ok(name)
}

fn url(repository: &Path) -> String {
    format!("file://{}", repository.display())
}

/// Runs a command that must end with `code` and print `text`.
fn expect(command: &mut Command, code: i32, text: &str) -> Result<()> {
    let output = toolchains::output(command)?;
    let printed = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    ensure!(
        output.status.code() == Some(code) && printed.contains(text),
        "{command:?} should exit with {code} and print `{text}`, but gave {}:\n{printed}",
        output.status
    );
    Ok(())
}
