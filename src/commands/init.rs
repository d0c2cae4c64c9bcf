use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use mcplumb_capture::end_servers_on_signal;
use toml::Value;

use crate::config::server::{self, Settings};
use crate::config::{Config, Configs, FILE_NAME};
use crate::probe::LimitArgs;
use crate::report::offers;
use crate::server::{Redactor, Server, snapshot, variables};
use crate::{Outcome, files, terminal};

const EXAMPLES: &str = "\
Examples:
  mcplumb init -- node build/index.js
  mcplumb init -- uv run server.py
  mcplumb init --url http://localhost:3000/mcp --header 'Authorization: Bearer ${API_TOKEN}'
  mcplumb init --name billing -- go run ./cmd/billing

${NAME} in single quotes is saved as it is, and read from the environment on every run.";

/// The folders that TypeScript projects usually compile into.
const OUTPUT_FOLDERS: [&str; 4] = ["build", "dist", "lib", "out"];

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[command(override_usage = "mcplumb init [OPTIONS] (--url <URL> | -- <COMMAND>...)")]
#[command(group = clap::ArgGroup::new("server").args(["url", "command"]).required(true))]
pub struct Args {
    /// A Streamable HTTP endpoint
    #[arg(long)]
    url: Option<String>,

    /// Send this header to the URL; its value must come from a ${VARIABLE}
    #[arg(long = "header", short = 'H', value_name = "NAME: VALUE", conflicts_with = "command")]
    headers: Vec<String>,

    /// Write [servers.NAME] instead of [server], in a repository with several servers
    #[arg(long, value_parser = server::name)]
    name: Option<String>,

    #[command(flatten)]
    limits: LimitArgs,

    /// A stdio server's program and its arguments
    #[arg(last = true)]
    command: Vec<String>,
}

pub fn run(args: Args) -> Result<Outcome> {
    let folder = files::working_folder()?;
    let path = folder.join(FILE_NAME);
    let nearest = Configs::new(None)?.of_working_folder()?;
    let is_here = nearest.root.as_ref() == Some(&folder);
    let config = if is_here { nearest.clone() } else { Arc::default() };
    let mut server = Server::new(args.name.clone(), settings(&args, &config)?, config.clone())?;
    let header = server.table();
    let exists = match &args.name {
        Some(name) => config.file.servers.contains_key(name),
        None => config.file.server.is_some(),
    };
    ensure!(
        !exists,
        "{FILE_NAME} already has {header}; edit it there, or add another server with --name"
    );

    end_servers_on_signal()?;
    let live = server.list(&args.limits)?;
    server.settings.build = build_command(&server.settings.command);
    let old = if is_here { files::read_text(&path)? } else { String::new() };
    let new = appended(&old, &table(&header, &server.settings));
    toml::from_str::<toml::Table>(&new).map_err(|error| {
        anyhow::anyhow!("cannot add {header} to {FILE_NAME}: {}", error.message())
    })?;

    // An earlier snapshot is the record of what callers rely on.
    let (snapshot, counts) = (files::shown(&server.snapshot()), offers::counts(&live));
    let saved = if server.snapshot().exists() {
        format!("Kept the existing {snapshot}; `mcplumb snapshot` updates it.")
    } else {
        snapshot::write(&server.snapshot(), &live)?;
        format!("Wrote {snapshot}: {counts}.")
    };
    files::replace(&path, new.as_bytes()).with_context(|| format!("cannot write {FILE_NAME}"))?;

    let mut text = offers::cost_table(&live, usize::MAX);
    text += &format!("{saved}\nAdded {header} to {FILE_NAME}.\n");
    if !server.settings.build.is_empty() {
        text += &format!("It runs `{}` before each check.\n", server.settings.build.join(" "));
    }
    terminal::print(text + "\nCommit both files, and run `mcplumb check` after each change.\n")?;
    if !is_here && nearest.root.is_some() {
        terminal::warning(format_args!("{} no longer applies to this folder", nearest.name));
    }
    Ok(Outcome::Clean)
}

/// The configuration is committed, so no secret may get into it.
fn settings(args: &Args, config: &Config) -> Result<Settings> {
    let mut settings = Settings {
        command: args.command.clone(),
        url: args.url.clone(),
        timeout: args.limits.timeout,
        ..Settings::default()
    };
    for header in &args.headers {
        let (name, value) = header.split_once(':').context("a header must be `NAME: VALUE`")?;
        ensure!(
            variables::names(value).next().is_some(),
            "the value of a header would be saved in {FILE_NAME}; take it from an environment \
             variable instead, in single quotes: --header 'Authorization: Bearer ${{API_TOKEN}}'"
        );
        settings.headers.insert(name.trim().to_owned(), value.trim().to_owned());
    }
    let redactor = Redactor::new(config, &settings)?;
    let texts =
        [args.command.join(" ")].into_iter().chain(args.url.clone()).chain(args.headers.clone());
    if texts.map(|text| variables::literal_part(&text)).any(|text| redactor.finds_secret(&text)) {
        bail!(
            "an argument holds a credential, which would be saved in {FILE_NAME}; put it in an \
             environment variable, and write '${{NAME}}' in its place, in single quotes"
        );
    }
    Ok(settings)
}

/// A check of yesterday's compiled output would pass whatever the source says.
fn build_command(command: &[String]) -> Vec<String> {
    let is_compiled = |word: &String| {
        let path = Path::new(word.trim_start_matches("./"));
        path.is_file() && OUTPUT_FOLDERS.iter().any(|folder| path.starts_with(folder))
    };
    let has_script = || {
        let package = files::read_text(Path::new("package.json")).unwrap_or_default();
        serde_json::from_str(&package)
            .is_ok_and(|it: serde_json::Value| it["scripts"]["build"].is_string())
    };
    let needs_build =
        command.iter().any(is_compiled) && Path::new("tsconfig.json").is_file() && has_script();
    if needs_build { ["npm", "run", "build"].map(str::to_owned).into() } else { Vec::new() }
}

fn table(header: &str, settings: &Settings) -> String {
    let Settings { command, build, url, headers, timeout, .. } = settings;
    let keys = [
        ("build", (!build.is_empty()).then(|| Value::from(build.clone()))),
        ("command", (!command.is_empty()).then(|| Value::from(command.clone()))),
        ("url", url.clone().map(Value::from)),
        ("headers", (!headers.is_empty()).then(|| Value::from(headers.clone()))),
        ("timeout", timeout.map(|time| humantime::format_duration(time).to_string().into())),
    ];
    let lines = keys.into_iter().filter_map(|(key, value)| Some(format!("{key} = {}\n", value?)));
    format!("{header}\n{}", lines.collect::<String>())
}

/// Adds a table after a blank line, with the line ends that the file already has.
fn appended(text: &str, table: &str) -> String {
    let line_end = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let text = text.trim_end();
    let gap = if text.is_empty() { String::new() } else { line_end.repeat(2) };
    format!("{text}{gap}{}", table.replace('\n', line_end))
}
