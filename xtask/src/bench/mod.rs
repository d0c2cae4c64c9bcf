//! Times the product and its peers side by side, and prints a Markdown table.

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

use anyhow::Result;

use crate::context::{Context, Selection};
use table::Table;

type Part = fn(&Context, &mut Table) -> Result<()>;

#[rustfmt::skip]
const PARTS: &[(&str, Part)] = &[
    ("conversations", lint::conversations),
    ("responses", lint::responses),
    ("logs", lint::logs),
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

pub fn run(selection: &Selection) -> Result<()> {
    let parts = selection.choose(PARTS)?;
    let mut table = Table::start();
    for (name, part) in parts {
        part(&selection.context("bench", name)?, &mut table)?;
    }
    table.finish();
    Ok(())
}
