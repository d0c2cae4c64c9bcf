//! The findings that a repository has chosen to live with for now.
//!
//! An entry is a rule and a fingerprint, so it holds no text of a message and no line number.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use mcplumb_lint::Finding;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::files;

pub const FILE_NAME: &str = "mcplumb-baseline.json";
const VERSION: u32 = 1;

/// The known findings of a repository, as `mcplumb lint --write-baseline` writes them.
#[derive(Serialize, Deserialize, JsonSchema)]
#[schemars(title = "mcplumb-baseline.json")]
pub struct File {
    /// Of this format: 1.
    version: u32,
    /// By path, from the folder of this file.
    files: BTreeMap<String, Known>,
}

/// How often each finding occurs in a file, by `RULE:FINGERPRINT`.
#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct Known(BTreeMap<String, u64>);

impl Known {
    fn key(finding: &Finding, fingerprint: u64) -> String {
        format!("{}:{fingerprint:016x}", finding.rule.name)
    }

    pub fn add(&mut self, finding: &Finding) {
        *self.0.entry(Self::key(finding, finding.fingerprint)).or_default() += 1;
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn has(&self, finding: &Finding) -> bool {
        self.entry_for(finding).is_some()
    }

    /// Uses up one entry for `finding`, so that a further copy of an old problem counts as new.
    pub fn take(&mut self, finding: &Finding) -> bool {
        let left = self.entry_for(finding).and_then(|key| self.0.get_mut(&key));
        left.map(|left| *left -= 1).is_some()
    }

    /// The key of an entry that is not used up, as this release or an earlier one wrote it.
    fn entry_for(&self, finding: &Finding) -> Option<String> {
        if self.0.is_empty() {
            return None;
        }
        let fingerprints = [&finding.fingerprint].into_iter().chain(&finding.former_fingerprints);
        let mut keys = fingerprints.map(|fingerprint| Self::key(finding, *fingerprint));
        keys.find(|key| self.0.get(key).is_some_and(|left| *left > 0))
    }

    pub fn total(&self) -> u64 {
        self.0.values().fold(0, |total, count| total.saturating_add(*count))
    }
}

pub struct Baseline {
    path: PathBuf,
    /// Absolute, and without links.
    folder: PathBuf,
    file: File,
}

impl Baseline {
    /// A baseline that does not exist yet is empty.
    pub fn open(path: &Path) -> Result<Self> {
        let failed = || format!("cannot read the baseline {}", files::shown(path));
        let folder = Path::new(".").join(path.parent().unwrap_or(path));
        let folder = folder.canonicalize().with_context(failed)?;
        let file = match path.exists() {
            true => Self::read(path).with_context(failed)?,
            false => File { version: VERSION, files: BTreeMap::new() },
        };
        Ok(Self { path: path.to_owned(), folder, file })
    }

    fn read(path: &Path) -> Result<File> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u32,
        }
        let text = files::read_text(path)?;
        let Versioned { version } = serde_json::from_str(&text)?;
        ensure!(version == VERSION, "its version, {version}, needs a newer mcplumb");
        Ok(serde_json::from_str(&text)?)
    }

    /// `file` is absolute.
    pub fn known(&self, file: &Path) -> Known {
        self.file.files.get(&self.key(file)).cloned().unwrap_or_default()
    }

    pub fn set(&mut self, file: &Path, known: Known) {
        self.file.files.insert(self.key(file), known);
    }

    /// Drops the entries of files that are gone, and returns how many findings are left.
    pub fn save(&mut self) -> Result<u64> {
        let entries = &mut self.file.files;
        // A name such as `<probe>` stands for traffic that was never saved.
        let exists = |name: &str| name.ends_with('>') || self.folder.join(name).exists();
        entries.retain(|name, known| known.total() > 0 && exists(name));
        let text = serde_json::to_string_pretty(&self.file)? + "\n";
        files::replace(&self.path, text.as_bytes())
            .with_context(|| format!("cannot write {}", files::shown(&self.path)))?;
        Ok(self.file.files.values().map(Known::total).sum())
    }

    fn key(&self, file: &Path) -> String {
        let inside = |(up, folder)| Some((up, file.strip_prefix(folder).ok()?));
        let (up, rest) = self.folder.ancestors().enumerate().find_map(inside).unwrap_or((0, file));
        "../".repeat(up) + &files::name(rest)
    }
}
