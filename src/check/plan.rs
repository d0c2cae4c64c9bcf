//! Turns arguments and configuration into a list of jobs, before anything is checked or printed.

use std::collections::hash_map::{Entry as Slot, HashMap};
use std::collections::{BTreeSet, HashSet};
use std::ffi::OsString;
use std::io::{self, Read};
use std::path::Path;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use anyhow::{Context, Result};
use mcplumb_lint::rules::UNMET_EXPECTATION;
use mcplumb_lint::{Level, Linter, Settings, SettingsError, Severity, Spec};
use mcplumb_migrate::REJECTED_BY_TARGET;
use mcplumb_schema::{Revision, Source, Unsupported};

use super::job::{Target, is_expected};
use super::{Input, Job, Options, Paths, parallel};
use crate::baseline::{Baseline, Known};
use crate::config::file::Override;
use crate::config::{Config, Configs};
use crate::files::walk::{Entry, walk};
use crate::{files, terminal};

const EXCLUDED: &str = "excluded by the configuration";
/// A file below this size is checked in less time than a second thread could save.
const TINY_BYTES: u64 = 256 << 10;

pub struct Plan {
    pub jobs: Vec<Job>,
    /// The paths that were left out, each with the reason.
    pub(super) skipped: Vec<(String, &'static str)>,
    audit: bool,
    /// Each with the cause.
    pub(super) unreadable: Vec<(String, String)>,
    pub(super) heeded_gitignore: bool,
    options: Options,
    configs: Arc<Configs>,
    /// Files with the same settings share a linter, and so the schemas that it has loaded.
    linters: Vec<(Settings, Arc<Linter>)>,
    seen: HashSet<OsString>,
}

impl Plan {
    pub fn new(options: Options) -> Result<Self> {
        Ok(Self {
            jobs: Vec::new(),
            skipped: Vec::new(),
            audit: false,
            unreadable: Vec::new(),
            heeded_gitignore: false,
            configs: Arc::new(Configs::new(options.config.as_deref())?),
            options,
            linters: Vec::new(),
            seen: HashSet::new(),
        })
    }

    /// Adds files, folders and `-`, or the working folder if there are none.
    pub fn add_paths(&mut self, arguments: &Paths) -> Result<()> {
        let Paths { paths, stdin_filename, no_ignore } = arguments;
        if paths.is_empty() {
            return self.add_folder(Path::new("."), !no_ignore);
        }
        for path in paths {
            if path == Path::new("-") {
                self.add(stdin_filename.as_deref().unwrap_or(Path::new("<stdin>")), Input::Stdin)?;
                continue;
            }
            match path.symlink_metadata() {
                Ok(found) if found.is_file() => self.add(path, Input::File)?,
                Ok(_) if path.is_dir() => self.add_folder(path, !no_ignore)?,
                Ok(_) => self.add_link(path)?,
                Err(error) => self.unreadable.push((files::name(path), error.to_string())),
            }
        }
        Ok(())
    }

    fn add_folder(&mut self, root: &Path, heed_gitignore: bool) -> Result<()> {
        self.heeded_gitignore = heed_gitignore;
        let excluded = Arc::new(Mutex::new(BTreeSet::new()));
        let (configs, noted) = (self.configs.clone(), excluded.clone());
        // A configuration that cannot be read is reported with the first file that it governs.
        let enter = move |folder: &Path| {
            let found = configs.locate(folder);
            let is_out = found.is_ok_and(|(parent, path)| parent.config.excludes(&path, true));
            if is_out && let Ok(mut noted) = noted.lock() {
                noted.insert(folder.to_owned());
            }
            !is_out
        };
        let (first, mut links) = (self.jobs.len(), Vec::new());
        for entry in walk(root, heed_gitignore, enter) {
            match entry {
                Entry::File(path) => self.add(&path, Input::File)?,
                Entry::Link(path) => links.push(path),
                Entry::Skipped(path, reason) => self.skip(&path, reason),
                Entry::Unreadable(path, cause) => self.unreadable.push((files::name(&path), cause)),
            }
        }
        let excluded = excluded.lock().unwrap_or_else(PoisonError::into_inner);
        excluded.iter().for_each(|folder| self.skip(folder, EXCLUDED));
        // Links come last, so that a file is checked under its own name if that is here too.
        links.iter().try_for_each(|link| self.add_link(link))?;
        self.jobs[first..].iter_mut().for_each(|job| job.is_named = false);
        Ok(())
    }

    fn add_link(&mut self, link: &Path) -> Result<()> {
        let target = link.canonicalize().ok().filter(|_| link.is_symlink());
        if target.is_some_and(|target| self.seen.contains(target.as_os_str())) {
            return Ok(());
        }
        self.add(link, Input::File)
    }

    /// Adds one input, which `path` names and chooses the configuration for.
    pub fn add(&mut self, path: &Path, input: Input) -> Result<()> {
        let (folder, location) = self.configs.locate(path)?;
        let config = folder.config.clone();
        if !self.seen.insert(location.clone().into()) {
            return Ok(());
        }
        if !matches!(input, Input::Bytes(_)) && config.excludes(&location, false) {
            self.skip(path, EXCLUDED);
            return Ok(());
        }
        let overrides: Vec<_> = config.overrides(&location).collect();
        let marked = config.wrong_on_purpose(&location).last();
        let expected: Option<Vec<_>> =
            marked.map(|it| it.rules.iter().map(|rule| rule.0).collect());
        let mut settings = self.settings(&config, &overrides);
        if let Some(expected) = &expected {
            // A rule that is off must still run, to show that the file breaks it.
            let must_run = |rule| rule != UNMET_EXPECTATION.name && is_expected(rule, expected);
            settings.levels.retain(|rule, level| *level != Level::Off || !must_run(*rule));
        }
        let job = Job {
            path: path.to_owned(),
            name: files::name(path),
            linter: self.linter(settings).map_err(|error| match error.downcast_ref() {
                Some(SettingsError::UnknownRevision(_)) if self.options.revision.is_none() => {
                    error.context(config.name.clone())
                }
                _ => error,
            })?,
            input,
            is_named: true,
            expected,
            known: Known::default(),
            target: None,
            unfixable: OnceLock::new(),
            only_counts: false,
            location: location.clone(),
            folder,
        };
        self.jobs.push(job);
        Ok(())
    }

    /// Has each file whose migration finds no error linted against `target` as well. A stream cannot
    /// be read again, and is left out.
    pub fn confirm_against(&mut self, target: &Source) -> Result<()> {
        for (settings, today) in self.linters.clone() {
            if today.severity(&REJECTED_BY_TARGET) != Some(Severity::Error) {
                continue;
            }
            let spec = Some(Spec::Schema(target.clone()));
            let linter =
                self.linter(Settings { revision: None, proposals: Vec::new(), spec, ..settings })?;
            for job in self.jobs.iter_mut().filter(|job| Arc::ptr_eq(&job.linter, &today)) {
                if matches!(job.input, Input::File) && job.path.is_file() {
                    job.target =
                        Some(Target { linter: linter.clone(), errors_before: OnceLock::new() });
                }
            }
        }
        Ok(())
    }

    /// The revision that the arguments or the configuration set for `path`.
    pub fn revision_for(&self, path: &Path) -> Result<Option<Revision>> {
        let (folder, location) = self.configs.locate(path)?;
        Ok(self.options.revision.or(folder.config.revision_for(&location)))
    }

    fn settings(&self, config: &Config, overrides: &[&Override]) -> Settings {
        let Options { revision, proposals, extensions, spec, .. } = &self.options;
        let latest = || overrides.iter().rev();
        let configured = latest().find_map(|it| it.revision).or(config.file.revision);
        let proposed = latest().find_map(|it| it.proposals.as_ref());
        let proposed = proposed.unwrap_or(&config.file.proposals);
        let proposed = proposed.iter().map(|named| named.0.relative_to(&config.base));
        let levels = config.file.rules.iter().chain(overrides.iter().flat_map(|it| &it.rules));
        let extended = config.file.extensions.iter().map(|named| named.0.relative_to(&config.base));
        let clients = config.file.clients.iter().map(|named| &named.0).chain(&self.options.clients);
        Settings {
            clients: clients.flat_map(|clients| clients.0).copied().collect(),
            max_tokens: self.options.max_tokens.or(config.file.max_tokens),
            levels: levels.map(|(rule, level)| (rule.0, (*level).into())).collect(),
            revision: revision.or(configured.map(|named| named.0)),
            proposals: proposed.chain(proposals.iter().cloned()).collect(),
            extensions: extended.chain(extensions.iter().cloned()).collect(),
            spec: spec.clone(),
            audit: self.audit,
            allowed_leaks: config.file.leaks.allow.clone(),
            extra_leaks: config.file.leaks.extra.clone(),
        }
    }

    fn linter(&mut self, settings: Settings) -> Result<Arc<Linter>> {
        if let Some((_, linter)) = self.linters.iter().find(|(known, _)| *known == settings) {
            return Ok(linter.clone());
        }
        let linter = Arc::new(Linter::new(&settings)?);
        let mut seen = HashSet::new();
        for (schema, keyword) in linter.unsupported().filter(|(_, it)| seen.insert(&it.pointer)) {
            let Unsupported { pointer, reason, .. } = keyword;
            terminal::note(format_args!("{schema}#{pointer} is not enforced: {reason}"));
        }
        self.linters.push((settings, linter.clone()));
        Ok(linter)
    }

    fn skip(&mut self, path: &Path, reason: &'static str) {
        self.skipped.push((files::name(path), reason));
    }

    /// Makes the jobs that are added from now on keep an account of what they check.
    pub fn enable_audit(&mut self) {
        self.audit = true;
    }

    /// Gives each job what the `chosen` baseline, or else its nearest, knows of it.
    pub fn apply_baselines(&mut self, chosen: Option<&Path>) -> Result<()> {
        let mut baselines = HashMap::new();
        for job in &mut self.jobs {
            let Some(path) = chosen.or(job.folder.baseline.as_deref()) else { continue };
            let baseline = match baselines.entry(path.to_owned()) {
                Slot::Occupied(open) => open.into_mut(),
                Slot::Vacant(slot) => slot.insert(Baseline::open(path)?),
            };
            job.known = baseline.known(&job.location);
        }
        Ok(())
    }

    /// Lets standard input be read more than once.
    pub(super) fn keep_stdin(&mut self) -> Result<()> {
        for job in self.jobs.iter_mut().filter(|job| matches!(job.input, Input::Stdin)) {
            let mut bytes = Vec::new();
            io::stdin().read_to_end(&mut bytes).context("cannot read standard input")?;
            job.input = Input::Bytes(bytes);
        }
        Ok(())
    }

    pub(super) fn threads(&self) -> usize {
        match &self.jobs[..] {
            [only] if only.is_file_below(TINY_BYTES) => 1,
            _ => parallel::prepare(self.options.threads),
        }
    }
}
