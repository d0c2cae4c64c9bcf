//! Two builds of mcplumb, to check that a change has made nothing slower.

use std::env::consts::EXE_SUFFIX;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result};

use crate::context::Context;

#[derive(Clone)]
pub struct Builds {
    /// The binary that the jobs name, of which `ours` is a copy.
    pub named: PathBuf,
    pub ours: PathBuf,
    pub earlier: PathBuf,
}

impl Builds {
    pub const PEER: &str = "earlier build";
    /// A row may take a tenth longer than it did, which is 1 / 1.1 of the speed.
    pub const TARGET: f64 = 0.91;

    /// How a binary came into the page cache changes its start by a fifth, so both are copied anew.
    pub fn copy(cx: &Context, earlier: &Path) -> Result<Self> {
        let copy = |binary: &Path, name: &str| -> Result<PathBuf> {
            let copy = cx.scratch.join(format!("{name}{EXE_SUFFIX}"));
            fs::copy(binary, &copy).with_context(|| format!("cannot copy {}", binary.display()))?;
            Ok(copy)
        };
        let named = cx.mcplumb()?;
        Ok(Self {
            ours: copy(named, "ours")?,
            earlier: copy(earlier, "earlier")?,
            named: named.into(),
        })
    }
}
