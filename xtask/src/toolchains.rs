//! Runs other programs, and installs the pinned packages of each registry under `target/`.

pub mod dotnet;
pub mod java;

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use anyhow::{Result, anyhow, ensure};

use crate::context::{root, target};

/// Runs `command` to its end, whatever its exit code.
pub fn output(command: &mut Command) -> Result<Output> {
    command.output().map_err(|error| {
        let program = command.get_program().display();
        match error.kind() {
            ErrorKind::NotFound => anyhow!("`{program}` is missing: install it, or add it to PATH"),
            _ => anyhow!("cannot run `{program}`: {error}"),
        }
    })
}

/// Runs `command` and returns its standard output. A failure carries all that it printed.
pub fn run(command: &mut Command) -> Result<String> {
    let Output { status, stdout, stderr } = output(command)?;
    let (stdout, stderr) = (String::from_utf8_lossy(&stdout), String::from_utf8_lossy(&stderr));
    ensure!(status.success(), "{command:?} failed ({status})\n{stderr}{stdout}");
    Ok(stdout.into_owned())
}

/// A program from the virtual environment of `xtask/requirements.txt`, such as `python` or `ruff`.
pub fn python(program: &str) -> Result<PathBuf> {
    let venv = installed("venv", "requirements.txt", |venv| {
        run(Command::new("python3").args(["-m", "venv"]).arg(venv))?;
        let install = ["install", "--quiet", "--requirement", "requirements.txt"];
        run(Command::new(venv.join("bin/pip")).args(install).current_dir(venv))
    })?;
    Ok(venv.join("bin").join(program))
}

/// The `node_modules` folder of `xtask/package.json`. Its programs are in `.bin`.
pub fn node_modules() -> Result<PathBuf> {
    npm_install("npm", "package.json")
}

/// The `node_modules` folder of `xtask/oldest/package.json`.
pub fn oldest_node_modules() -> Result<PathBuf> {
    npm_install("npm-oldest", "oldest/package.json")
}

/// The command for esbuild, to run in `folder`.
pub fn esbuild(folder: &Path) -> Result<Command> {
    let mut command = Command::new(oldest_node_modules()?.join(".bin/esbuild"));
    command.current_dir(folder);
    Ok(command)
}

/// The minified bundle of a module in `folder` that has this text.
pub fn bundle(folder: &Path, entry: &str) -> Result<String> {
    fs::write(folder.join("entry.js"), entry)?;
    run(esbuild(folder)?.args(["entry.js", "--bundle", "--minify", "--format=esm"]))
}

/// A folder for `PYTHONPATH` that holds the packages of `xtask/oldest/requirements.txt`.
pub fn oldest_python_packages() -> Result<PathBuf> {
    installed("python-oldest", "oldest/requirements.txt", |folder| {
        let install = "install --quiet --upgrade --target . --requirement requirements.txt";
        run(Command::new(python("pip")?).args(install.split(' ')).current_dir(folder))
    })
}

fn npm_install(name: &str, manifest: &str) -> Result<PathBuf> {
    let folder = installed(name, manifest, |folder| {
        run(Command::new("npm").args(["install", "--no-audit", "--no-fund"]).current_dir(folder))
    })?;
    Ok(folder.join("node_modules"))
}

/// A program from the conda-forge packages of `xtask/conda.txt`.
pub fn conda(program: &str) -> Result<PathBuf> {
    Ok(conda_install("conda", "conda.txt")?.join("bin").join(program))
}

fn conda_install(name: &str, manifest: &str) -> Result<PathBuf> {
    let folder = installed(name, manifest, |folder| {
        let create = ["create", "--yes", "--channel", "conda-forge", "--file", manifest];
        let mut command = Command::new("micromamba");
        run(command.args(create).arg("--prefix").arg(folder.join("env")).current_dir(folder))
    })?;
    Ok(folder.join("env"))
}

/// The folder with the jars of `xtask/sdk-pom.xml`: the official Java SDK and a servlet container.
pub fn sdk_jars() -> Result<PathBuf> {
    maven_install("java-sdk", "sdk-pom.xml")
}

fn maven_install(name: &str, manifest: &str) -> Result<PathBuf> {
    let folder = installed(name, manifest, |folder| {
        let copy = ["--quiet", "--batch-mode", "clean", "dependency:copy-dependencies", "--file"];
        run(Command::new("mvn").args(copy).args(manifest.rsplit('/').next()).current_dir(folder))
    })?;
    Ok(folder.join("target/dependency"))
}

/// Calls `install` on a folder that holds a copy of the manifest, unless it did so for this text.
fn installed(
    name: &str,
    manifest: &str,
    install: impl FnOnce(&Path) -> Result<String>,
) -> Result<PathBuf> {
    let folder = target().join("toolchains").join(name);
    let wanted = fs::read(root().join("xtask").join(manifest))?;
    let stamp = folder.join("installed");
    // Two parts may need the same packages at the same time.
    fs::create_dir_all(&folder)?;
    let lock = fs::File::create(folder.join("lock"))?;
    lock.lock()?;
    if fs::read(&stamp).ok().as_ref() != Some(&wanted) {
        eprintln!("installing xtask/{manifest}");
        fs::write(folder.join(manifest.rsplit('/').next().unwrap_or(manifest)), &wanted)?;
        install(&folder)?;
        fs::write(stamp, wanted)?;
    }
    Ok(folder)
}
