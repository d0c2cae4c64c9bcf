use std::path::PathBuf;

use anyhow::{Context, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use mcplumb_codegen::lower::Model;
use mcplumb_codegen::{Language, Options};
use mcplumb_schema::{Error, Extension, Proposal, Revision, Schema, Source};

use crate::config::Configs;
use crate::files::generated::{self, Drift};
use crate::terminal::{self, counted, safe};
use crate::{Outcome, files};

#[derive(clap::Args)]
pub struct Args {
    /// A revision (2025-11-25, draft), a schema, or a snapshot, recording or folder of tools; a path may be
    /// GITREF:path, and a schema may have +PROPOSAL or +EXTENSION
    schema: Source,

    /// The language to write
    #[arg(long, value_parser = language())]
    lang: Language,

    /// The folder to write into
    #[arg(long, value_name = "DIR")]
    out: PathBuf,

    /// Generate just these types or tools, and what they need
    #[arg(long, value_name = "TYPE,...", value_delimiter = ',')]
    only: Vec<String>,

    /// Add the types of an extension: tasks, or the extension's schema.json
    #[arg(long = "extension", value_name = "NAME|FILE")]
    extensions: Vec<Extension>,

    /// Apply a proposal: sep-2293, or an overlay file
    #[arg(long = "proposal", value_name = "NAME|FILE")]
    proposals: Vec<Proposal>,

    /// The Go or Java package, or the C# namespace [default: mcp, or Mcp in C#]
    #[arg(long, value_name = "NAME")]
    package: Option<String>,

    /// Write ordinary derived Rust types, which need no runtime and check less
    #[arg(long)]
    plain: bool,

    /// Also accept what real peers send against the schema, such as null for an optional field
    #[arg(long, conflicts_with = "plain")]
    lenient: bool,

    /// Write one set of types for every revision from this one on
    #[arg(long, value_name = "REVISION", value_parser = Revision::built_in)]
    since: Option<Revision>,

    /// Write nothing, and exit 1 if a file is missing, stale or left over
    #[arg(long)]
    check: bool,
}

fn language() -> impl TypedValueParser<Value = Language> {
    PossibleValuesParser::new(Language::ALL.map(Language::name))
        .try_map(|name| name.parse::<Language>())
}

pub fn run(args: Args) -> anyhow::Result<Outcome> {
    let language = args.lang;
    ensure!(
        args.package.is_none()
            || matches!(language, Language::Go | Language::Java | Language::CSharp),
        "--package is for Go, Java and C#; in {language}, --out gives the name"
    );
    ensure!(!args.plain || language == Language::Rust, "--plain is for Rust, not for {language}");
    let mut source = args.schema;
    source.proposals.extend(args.proposals);
    source.extensions.extend(args.extensions);
    let options = Options {
        language,
        only: args.only.iter().map(|name| name.trim().to_owned()).collect(),
        package: args.package,
        plain: args.plain,
        lenient: args.lenient,
        since: args.since,
    };
    let model = lower(&source, &options)?;
    let wanted = options.print(&model)?;
    let drift = generated::sync(&args.out, &wanted, args.check)?;
    for (path, drift) in &drift {
        let verb = match (drift, args.check) {
            (Drift::Missing, true) => "missing",
            (Drift::Stale, true) => "stale",
            (Drift::Orphaned, true) => "orphaned",
            (Drift::Missing, false) => "created",
            (Drift::Stale, false) => "updated",
            (Drift::Orphaned, false) => "removed",
        };
        terminal::print(format_args!("{verb:>8} {}\n", safe(&files::name(path))))?;
    }
    let folder = files::name(&args.out);
    if drift.is_empty() {
        let count = counted(wanted.len(), "file");
        terminal::print(format_args!("{} is up to date ({count})\n", safe(&folder)))?;
    } else if args.check {
        terminal::error(format_args!("{folder} is out of date; run this again without --check"));
    }
    for it in model.unenforced() {
        terminal::warning(format_args!(
            "the generated code does not enforce {}: {}",
            it.pointer, it.reason
        ));
    }
    if language == Language::Rust && !args.plain && model.has_patterns() {
        terminal::note(
            "the schema has patterns, so this code also needs the regex crate: `cargo add regex`",
        );
    }
    // The process is about to end, so freeing the model would only cost time.
    std::mem::forget(model);
    Ok(Outcome::problems_if(args.check && !drift.is_empty()))
}

/// The types of a server's tools if `source` lists any, and otherwise those of a protocol schema.
fn lower(source: &Source, options: &Options) -> anyhow::Result<Model> {
    let Some(listing) = mcplumb_listing::read(source)? else {
        return Ok(options.lower(&with_configured_extensions(source.clone())?)?);
    };
    let tools =
        listing.tools.with_context(|| format!("{source} does not list a server's tools"))?;
    Ok(options.lower_tools(&source.to_string(), &tools)?)
}

/// Loads a protocol schema with each of the configuration's extensions that exists in its revision.
fn with_configured_extensions(mut source: Source) -> anyhow::Result<Schema> {
    let mut schema = source.load()?;
    if schema.is_extension() || schema.methods().is_empty() {
        return Ok(schema);
    }
    let config = Configs::new(None)?.of_working_folder()?;
    for extension in &config.file.extensions {
        source.extensions.push(extension.0.relative_to(&config.base));
        match source.load() {
            Err(Error::ExtensionTooNew { .. }) => drop(source.extensions.pop()),
            extended => schema = extended?,
        }
    }
    Ok(schema)
}
