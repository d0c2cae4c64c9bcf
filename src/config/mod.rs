//! Finds and reads the `mcplumb.toml` that governs a file.

mod accept;
pub mod calls;
pub mod clients;
pub mod file;
pub mod named;
pub mod server;

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result, anyhow};
use codespan_reporting::files::{Files, SimpleFile};
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use mcplumb_schema::Revision;

use crate::files::{self, working_folder};
use crate::terminal;
use file::{File, Override, WrongOnPurpose};

pub const FILE_NAME: &str = "mcplumb.toml";

/// One configuration file, or the defaults.
#[derive(Default)]
pub struct Config {
    /// How to name the file in a message.
    pub name: String,
    /// The folder that patterns are relative to. The defaults have none.
    pub root: Option<PathBuf>,
    /// The way from the working folder to `root`, at which the paths in the file start.
    pub base: PathBuf,
    pub file: File,
    exclude: Option<Gitignore>,
    /// One for each of `file.overrides`.
    overridden: Vec<Gitignore>,
    /// One for each of `file.wrong_on_purpose`.
    wrong: Vec<Gitignore>,
}

impl Config {
    fn load(path: &Path, root: &Path) -> Result<Self> {
        let name = files::shown(path);
        let text = files::read_text(path).with_context(|| format!("cannot read {name}"))?;
        let file: File = toml::from_str(&text).map_err(|error| {
            let start = error.span().map_or(0, |span| span.start);
            match SimpleFile::new("", &text).location((), start) {
                Ok(at) => {
                    anyhow!("{name}:{}:{}: {}", at.line_number, at.column_number, error.message())
                }
                Err(_) => anyhow!("{name}: {}", error.message()),
            }
        })?;
        terminal::apply_patterns(&file.leaks.allow, &file.leaks.extra)
            .map_err(|error| bad_pattern(&name, &error.to_string()))?;
        let compile = |patterns: &[String]| {
            let mut builder = GitignoreBuilder::new(".");
            for pattern in patterns {
                let anchored = pattern.strip_prefix('.').filter(|rest| rest.starts_with('/'));
                builder.add_line(None, anchored.unwrap_or(pattern)).context(name.clone())?;
            }
            builder.build().context(name.clone())
        };
        Ok(Self {
            root: Some(root.to_owned()),
            base: pathdiff::diff_paths(root, working_folder()?).unwrap_or_else(|| root.to_owned()),
            exclude: Some(compile(&file.exclude)?),
            overridden: (file.overrides.iter().map(|it| compile(&it.paths)))
                .collect::<Result<_>>()?,
            wrong: (file.wrong_on_purpose.iter().map(|it| compile(&it.paths)))
                .collect::<Result<_>>()?,
            name,
            file,
        })
    }

    pub fn excludes(&self, path: &Path, is_folder: bool) -> bool {
        self.exclude.as_ref().is_some_and(|patterns| self.matches(patterns, path, is_folder))
    }

    pub fn overrides(&self, path: &Path) -> impl Iterator<Item = &Override> {
        self.matching(&self.file.overrides, &self.overridden, path)
    }

    /// The revision that is set for the file at the absolute `path`.
    pub fn revision_for(&self, path: &Path) -> Option<Revision> {
        let overridden = self.overrides(path).filter_map(|it| it.revision).last();
        overridden.or(self.file.revision).map(|named| named.0)
    }

    pub fn wrong_on_purpose(&self, path: &Path) -> impl Iterator<Item = &WrongOnPurpose> {
        self.matching(&self.file.wrong_on_purpose, &self.wrong, path)
    }

    fn matching<'a, T>(
        &self,
        tables: &'a [T],
        patterns: &[Gitignore],
        path: &Path,
    ) -> impl Iterator<Item = &'a T> {
        let tables = tables.iter().zip(patterns);
        tables.filter(|(_, patterns)| self.matches(patterns, path, false)).map(|(table, _)| table)
    }

    /// `path` is absolute.
    fn matches(&self, patterns: &Gitignore, path: &Path, is_folder: bool) -> bool {
        let inside = || path.strip_prefix(self.root.as_ref()?).ok();
        !patterns.is_empty()
            && inside().is_some_and(|path| {
                patterns.matched_path_or_any_parents(path, is_folder).is_ignore()
            })
    }
}

/// Shortens regex's error, which has a heading, the pattern, carets under it, and then the cause.
fn bad_pattern(config: &str, drawing: &str) -> anyhow::Error {
    let problem = match drawing.lines().collect::<Vec<_>>()[..] {
        [_, pattern, _, cause] => format!("`{}`: {}", pattern.trim(), cause.replace("error: ", "")),
        _ => drawing.to_owned(),
    };
    anyhow!("{config}: a pattern for leaks is invalid: {problem}")
}

/// What holds for the files of one folder.
pub struct Folder {
    /// Absolute, and without links.
    pub path: PathBuf,
    pub config: Arc<Config>,
    /// The nearest baseline file, no further up than the configuration.
    pub baseline: Option<PathBuf>,
}

/// Looks at each folder once, however many files it has.
pub struct Configs {
    chosen: Option<Arc<Config>>,
    /// By every spelling that was asked for.
    folders: Mutex<HashMap<OsString, Arc<Folder>>>,
}

impl Configs {
    /// A `chosen` file governs everything, as if it were in the working folder.
    pub fn new(chosen: Option<&Path>) -> Result<Self> {
        let chosen = chosen.map(|path| Config::load(path, &working_folder()?)).transpose()?;
        Ok(Self { chosen: chosen.map(Arc::new), folders: Mutex::default() })
    }

    pub fn of_working_folder(&self) -> Result<Arc<Config>> {
        Ok(self.folder(Path::new(""))?.config.clone())
    }

    /// The folder of a file, which need not exist, and the file's absolute path.
    pub fn locate(&self, file: &Path) -> Result<(Arc<Folder>, PathBuf)> {
        let folder = self.folder(file.parent().unwrap_or(file))?;
        let path = folder.path.join(file.file_name().unwrap_or_default());
        Ok((folder, path))
    }

    fn folder(&self, spelling: &Path) -> Result<Arc<Folder>> {
        self.remembered(spelling, || {
            let path = Path::new(".").join(spelling);
            self.real_folder(&path.canonicalize().or_else(|_| std::path::absolute(path))?)
        })
    }

    fn real_folder(&self, path: &Path) -> Result<Arc<Folder>> {
        self.remembered(path, || {
            let here = |name| Some(path.join(name)).filter(|file| file.is_file());
            let config = match &self.chosen {
                Some(chosen) => chosen.clone(),
                None => match (here(FILE_NAME), path.parent()) {
                    (Some(file), _) => Arc::new(Config::load(&file, path)?),
                    (None, Some(parent)) => self.real_folder(parent)?.config.clone(),
                    (None, None) => Arc::default(),
                },
            };
            let baseline = here(crate::baseline::FILE_NAME).or_else(|| {
                let is_root = config.root.as_deref() == Some(path);
                self.real_folder(path.parent().filter(|_| !is_root)?).ok()?.baseline.clone()
            });
            Ok(Arc::new(Folder { path: path.to_owned(), config, baseline }))
        })
    }

    fn remembered(
        &self,
        path: &Path,
        find: impl FnOnce() -> Result<Arc<Folder>>,
    ) -> Result<Arc<Folder>> {
        let folders = || self.folders.lock().expect("nothing panics under this lock");
        if let Some(known) = folders().get(path.as_os_str()) {
            return Ok(known.clone());
        }
        let folder = find()?;
        folders().insert(path.into(), folder.clone());
        Ok(folder)
    }
}
