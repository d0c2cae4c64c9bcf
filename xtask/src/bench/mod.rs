//! Times the product and its peers side by side.

use anyhow::Result;

use crate::context::{Context, Selection};

type Part = fn(&Context) -> Result<()>;

#[rustfmt::skip]
const PARTS: &[(&str, Part)] = &[
];

pub fn run(selection: &Selection) -> Result<()> {
    for (name, part) in selection.choose(PARTS)? {
        part(&selection.context("bench", name)?)?;
    }
    Ok(())
}
