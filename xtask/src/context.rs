//! What a part of `conformance` or `bench` is given to work with.

use std::env::{self, consts::EXE_SUFFIX};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Mutex, OnceLock};

use anyhow::{Context as _, Result, bail};

use crate::{specification, toolchains};

static BINARY: OnceLock<PathBuf> = OnceLock::new();

/// The repository's root.
pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is inside the repository")
}

/// Cargo's target folder.
pub fn target() -> PathBuf {
    root().join(env::var_os("CARGO_TARGET_DIR").unwrap_or_else(|| "target".into()))
}

fn default_shared() -> PathBuf {
    root().join("../shared")
}

#[derive(clap::Args)]
pub struct Selection {
    /// The folder of reference material [default: ../shared, from the repository's root]
    #[arg(long, value_name = "DIR")]
    shared: Option<PathBuf>,
    /// Where to fetch the official schemas from, if there is no reference material
    #[arg(long, value_name = "URL", default_value = specification::URL)]
    spec_url: String,
    /// The mcplumb binary to check [default: a new release build]
    #[arg(long, value_name = "FILE")]
    binary: Option<PathBuf>,
    /// The parts to run [default: all]
    #[arg(value_name = "PART")]
    parts: Vec<String>,
}

impl Selection {
    /// The rows of `table` that were asked for.
    pub fn choose<F: Copy>(&self, table: &[(&'static str, F)]) -> Result<Vec<(&'static str, F)>> {
        let names: Vec<_> = table.iter().map(|(name, _)| *name).collect();
        if let Some(unknown) = self.parts.iter().find(|part| !names.contains(&part.as_str())) {
            bail!("unknown part `{unknown}`: choose from {}", names.join(", "));
        }
        let wanted = |name| self.parts.is_empty() || self.parts.iter().any(|part| part == name);
        Ok(table.iter().copied().filter(|(name, _)| wanted(*name)).collect())
    }

    /// A command that runs one part of `task` on `binary`, with the same options.
    pub fn command(&self, task: &str, part: &str, binary: &Path) -> Result<Command> {
        let mut command = Command::new(env::current_exe()?);
        command.args([task, part, "--spec-url", &self.spec_url, "--binary"]).arg(binary);
        if let Some(shared) = &self.shared {
            command.arg("--shared").arg(shared);
        }
        Ok(command)
    }

    /// A context whose scratch folder is `target/TASK/PART`.
    pub fn context(&self, task: &str, part: &str) -> Result<Context> {
        let shared = self.shared.clone().unwrap_or_else(default_shared);
        let shared = shared.canonicalize().with_context(|| {
            format!("no reference material at {}: pass --shared DIR", shared.display())
        })?;
        self.context_with(shared, task, part)
    }

    /// Like [`Self::context`], but with only the official schemas if there is no reference material.
    pub fn context_or_partial(&self, task: &str, part: &str) -> Result<Context> {
        if self.shared.is_some() || default_shared().exists() {
            return self.context(task, part);
        }
        let schemas = specification::fetch(&self.spec_url, &target())?;
        Ok(Context { is_partial: true, ..self.context_with(schemas, task, part)? })
    }

    fn context_with(&self, shared: PathBuf, task: &str, part: &str) -> Result<Context> {
        let scratch = target().join(task).join(part);
        if scratch.exists() {
            fs::remove_dir_all(&scratch)?;
        }
        fs::create_dir_all(&scratch)?;
        if let Some(binary) = &self.binary {
            let binary = std::path::absolute(binary)?;
            BINARY.get_or_init(|| binary);
        }
        Ok(Context { root: root(), shared, scratch, is_partial: false, left_out: Mutex::default() })
    }
}

/// Every path is absolute.
pub struct Context {
    pub root: &'static Path,
    pub shared: PathBuf,
    /// This part's own folder: empty at the start, and left in place for inspection.
    pub scratch: PathBuf,
    /// Whether `shared` has nothing but `spec/schema`.
    is_partial: bool,
    left_out: Mutex<Vec<String>>,
}

impl Context {
    /// Whether a check that needs more than the official schemas can run. If not, it is reported
    /// as left out.
    pub fn has_shared(&self, check: &str) -> bool {
        if self.is_partial {
            self.left_out.lock().expect("nothing panics under this lock").push(check.to_owned());
        }
        !self.is_partial
    }

    /// The checks for which [`Self::has_shared`] was false.
    pub fn into_left_out(self) -> Vec<String> {
        self.left_out.into_inner().unwrap_or_default()
    }

    /// The binary given with `--binary`, or else a release build that is made on first use.
    pub fn mcplumb(&self) -> Result<&'static Path> {
        if BINARY.get().is_none() {
            let build = ["build", "--release", "--package", "mcplumb"];
            toolchains::run(Command::new(env!("CARGO")).args(build).current_dir(self.root))?;
        }
        Ok(BINARY.get_or_init(|| target().join(format!("release/mcplumb{EXE_SUFFIX}"))))
    }

    /// A command that runs one of the reference material's scripts from the repository's root.
    pub fn tool(&self, name: &str) -> Command {
        let mut command = Command::new("python3");
        command.arg(self.shared.join("tools").join(name)).current_dir(self.root);
        command
    }

    /// A file of `make-traffic` with these options. The next call overwrites it.
    pub fn traffic(&self, options: &str) -> Result<PathBuf> {
        let path = self.scratch.join("traffic.jsonl");
        let file = fs::File::create(&path)?;
        toolchains::run(self.tool("make-traffic").args(options.split(' ')).stdout(file))?;
        Ok(path)
    }
}
