//! Prints Rust.

use crate::lower::Model;
use crate::{File, MARKER};

pub(crate) const RESERVED: &[&str] = &["Self"];

pub(crate) fn print(_model: &Model) -> Vec<File> {
    vec![File::new("mod.rs", format!("// {MARKER}\n"))]
}
