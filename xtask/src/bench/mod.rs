//! Times the product and its peers side by side, and prints a Markdown table.

mod builds;
mod classes;
mod decode;
mod diff;
mod generate;
mod lint;
mod migrate;
mod proxy;
mod record;
mod sdks;
mod server;
mod table;

use std::path::PathBuf;

use anyhow::Result;

use crate::context::{Context, Selection};
use builds::Builds;
use table::Table;

#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    selection: Selection,
    /// Compare with this earlier mcplumb binary instead of the peers
    #[arg(long, value_name = "FILE")]
    against: Option<PathBuf>,
}

type Part = fn(&Context, &mut Table) -> Result<()>;

#[rustfmt::skip]
const PARTS: &[(&str, Part)] = &[
    ("conversations", lint::conversations),
    ("responses", lint::responses),
    ("logs", lint::logs),
    ("streams", lint::streams),
    ("shapes", lint::shapes),
    ("reports", lint::reports),
    ("server", server::run),
    ("record", record::run),
    ("proxy", proxy::run),
    ("diff", diff::run),
    ("migrate", migrate::run),
    ("gen", generate::run),
    ("vectors", generate::vectors),
    ("decode", decode::run),
    ("go", sdks::go),
    ("python", sdks::python),
    ("typescript", sdks::typescript),
    ("java", classes::java),
    ("csharp", classes::csharp),
];

pub fn run(Options { selection, against }: &Options) -> Result<()> {
    let parts = selection.choose(PARTS)?;
    let copy = |earlier| Builds::copy(&selection.context("bench", "builds")?, earlier);
    let mut table = Table::start(against.as_deref().map(copy).transpose()?);
    for (name, part) in parts {
        part(&selection.context("bench", name)?, &mut table)?;
    }
    table.finish();
    Ok(())
}
