//! The servers of a configuration: choosing them, starting them, and keeping their snapshots.

mod comparison;
mod redact;
pub mod snapshot;
pub mod variables;

use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail, ensure};
use mcplumb_capture::probe::{self, Call, Options};
use mcplumb_capture::{Endpoint, Program};
use mcplumb_listing::{Kind, Listing};
use mcplumb_schema::{Revision, closest};

use crate::config::server::Settings;
use crate::config::{self, Config};
use crate::probe::{LimitArgs, conceal_secrets};
use crate::{check, files, terminal};
pub use comparison::Comparison;
pub use redact::Redactor;
use variables::expand;

/// How much of a failed build's output is shown.
const BUILD_LINES_SHOWN: usize = 40;

#[derive(clap::Args)]
pub struct Selection {
    /// Use only the server of this [servers.NAME] table
    #[arg(long = "server", value_name = "NAME")]
    pub names: Vec<String>,
}

/// Every server of a configuration.
pub fn all(config: &Arc<Config>) -> Result<Vec<Server>> {
    let unnamed = config.file.server.iter().map(|settings| (None, settings));
    let named = config.file.servers.iter().map(|(name, settings)| (Some(name.clone()), settings));
    let mut servers = Vec::<Server>::new();
    for (name, settings) in unnamed.chain(named) {
        let server = Server::new(name, settings.clone(), config.clone())?;
        if let Some(other) = servers.iter().find(|it| it.snapshot() == server.snapshot()) {
            bail!(
                "{}: {} and {} have the same `snapshot`",
                config.name,
                other.table(),
                server.table()
            );
        }
        servers.push(server);
    }
    Ok(servers)
}

impl Selection {
    pub fn servers(&self, config: &Arc<Config>) -> Result<Vec<Server>> {
        let (file, mut servers) = (&config.file, all(config)?);
        ensure!(
            !servers.is_empty(),
            "no server is configured; run `mcplumb init -- COMMAND` or `mcplumb init --url URL`"
        );
        if let Some(name) = self.names.iter().find(|name| !file.servers.contains_key(*name)) {
            let hint = closest(name, file.servers.keys().map(String::as_str));
            let hint = hint.map(|known| format!("; did you mean `{known}`?")).unwrap_or_default();
            bail!("{} has no [servers.{name}]{hint}", config.name);
        }
        let is_named = |it: &Server| it.name.as_ref().is_some_and(|it| self.names.contains(it));
        servers.retain(|server| self.names.is_empty() || is_named(server));
        Ok(servers)
    }
}

pub struct Server {
    /// The server of `[server]` has no name.
    pub name: Option<String>,
    pub settings: Settings,
    config: Arc<Config>,
    /// The folder of the configuration, which commands run in and paths are relative to.
    root: PathBuf,
}

impl Server {
    pub fn new(name: Option<String>, settings: Settings, config: Arc<Config>) -> Result<Self> {
        let root = config.root.clone().map_or_else(files::working_folder, Ok)?;
        let server = Self { name, settings, config, root };
        let is_named_well = server.name.as_deref().map(config::server::name).transpose();
        if let Err(problem) = is_named_well.and(server.settings.validate()) {
            bail!("{}: {}: {problem}", server.config.name, server.table());
        }
        Ok(server)
    }

    /// The header of its table in the configuration.
    pub fn table(&self) -> String {
        self.name.as_ref().map_or("[server]".to_owned(), |name| format!("[servers.{name}]"))
    }

    /// How to name it in a sentence.
    pub fn label(&self) -> String {
        self.name.as_ref().map_or("the server".to_owned(), |name| format!("the server `{name}`"))
    }

    /// The name that reports give to the traffic of its probe.
    pub fn traffic_name(&self) -> PathBuf {
        self.name.as_ref().map_or("<probe>".into(), |name| format!("<probe of {name}>").into())
    }

    pub fn snapshot(&self) -> PathBuf {
        self.root.join(match (&self.settings.snapshot, &self.name) {
            (Some(path), _) => path.clone(),
            (None, Some(name)) => format!("mcp-snapshot.{name}.json").into(),
            (None, None) => "mcp-snapshot.json".into(),
        })
    }

    /// Runs the `build` command if there is one, and returns how to reach the server.
    pub fn prepare(&self) -> Result<Endpoint> {
        let endpoint = self.endpoint().with_context(|| format!("cannot reach {}", self.label()))?;
        conceal_secrets(&endpoint);
        self.build().with_context(|| format!("cannot build {}", self.label()))?;
        Ok(endpoint)
    }

    fn endpoint(&self) -> Result<Endpoint> {
        let Some(url) = &self.settings.url else {
            return Ok(Endpoint::Command(self.program(&self.settings.command)?));
        };
        let headers = self.settings.headers.iter().map(|(name, value)| {
            let header = format!("{name}: {}", expand(value)?).parse();
            header.with_context(|| format!("the header `{name}`"))
        });
        Ok(Endpoint::Url { url: expand(url)?, headers: headers.collect::<Result<_>>()? })
    }

    fn program(&self, words: &[String]) -> Result<Program> {
        let env =
            self.settings.env.iter().map(|(name, value)| Ok((name.into(), expand(value)?.into())));
        Ok(Program {
            words: words.iter().map(|word| Ok(expand(word)?.into())).collect::<Result<_>>()?,
            directory: Some(self.root.clone()),
            env: env.collect::<Result<_>>()?,
        })
    }

    fn build(&self) -> Result<()> {
        let Program { words, env, .. } = self.program(&self.settings.build)?;
        let Some((program, arguments)) = words.split_first() else { return Ok(()) };
        let shown = self.settings.build.join(" ");
        let mut command = Command::new(program);
        command.args(arguments).envs(env).current_dir(&self.root).stdin(Stdio::null());
        let output = command.output().with_context(|| format!("cannot run `{shown}`"))?;
        if !output.status.success() {
            let printed = [output.stdout, output.stderr].concat();
            terminal::quote("build output", &String::from_utf8_lossy(&printed), BUILD_LINES_SHOWN);
            bail!("`{shown}` failed ({})", output.status);
        }
        Ok(())
    }

    /// The options of the command line, with what this server's table adds to them.
    pub fn lint_options(&self, given: &check::Options) -> check::Options {
        let mut options = given.clone();
        options.clients.extend(self.settings.clients.iter().map(|named| named.0));
        options.max_tokens = given.max_tokens.or(self.settings.max_tokens);
        options
    }

    /// The options of a probe that sees all that the server offers to any client.
    pub fn probe_options(&self, revision: Option<Revision>, limits: &LimitArgs) -> Options {
        let limits = limits.limits_with(self.settings.timeout);
        Options { declare_capabilities: true, ..Options::new(revision, limits) }
    }

    /// The calls that the configuration lists for a full probe.
    pub fn calls(&self) -> Result<Vec<Call>> {
        let calls = self.settings.calls.load(&self.root);
        calls.with_context(|| format!("{}: `calls` of {}", self.config.name, self.table()))
    }

    /// Starts the server, and asks only what it offers.
    pub fn list(&self, limits: &LimitArgs) -> Result<Listing> {
        let revision = self.config.revision_for(&self.root.join(self.traffic_name()));
        let options = Options { listings_only: true, ..self.probe_options(revision, limits) };
        let seen = probe::probe(self.prepare()?, &options)?;
        if let Some(failure) = &seen.failure {
            terminal::quote("server's stderr", &seen.stderr, usize::MAX);
            return Err(anyhow!("{failure}").context(format!("cannot probe {}", self.label())));
        }
        self.listing_in(&seen.recording)
    }

    /// What the recording of a finished probe shows, as its snapshot would hold it.
    pub fn listing_in(&self, recording: &str) -> Result<Listing> {
        let label = self.label();
        let mut listing = Listing::parse(&label, recording)?;
        if let Some(kind) = Kind::ALL.into_iter().find(|kind| listing.entries(*kind).is_none()) {
            bail!("{label} did not answer `{}` with a list of {}s", kind.method(), kind.noun());
        }
        Redactor::new(&self.config, &self.settings)?.apply(&mut listing, &self.root);
        let canonical = Listing::parse(&label, &listing.to_snapshot())?;
        Ok(Listing { version: listing.version, ..canonical })
    }
}
