//! `--plain`: ordinary derived types with no runtime, written by typify.

mod polish;
mod schema;

use std::collections::HashSet;

use typify::{TypeSpace, TypeSpaceSettings};

use super::declare::holds_itself;
use crate::lower::{Case, Item, Kind, Model, Type, Union, Variant};
use crate::{Error, File};

const HEAD: &str = "\
//! Plain types for the Model Context Protocol. They need serde, serde_json and schemars.

// A program uses only some of the types, and the schema chose their names, sizes and descriptions.
#![allow(dead_code, deprecated, unreachable_pub, unused_imports)]
#![allow(missing_docs, non_camel_case_types, rustdoc::all, clippy::all)]

#[rustfmt::skip]
mod types;

pub use self::types::*;
";

/// What `types.rs` imports, beyond the names that the strict types reserve.
pub(crate) const RESERVED: &[&str] = &["Deserialize", "JsonSchema", "Serialize"];

const IMPORTS: &str = "\
use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
";

pub(crate) fn print(model: &Model) -> Result<Vec<File>, Error> {
    let mut settings = TypeSpaceSettings::default();
    settings.with_map_type("BTreeMap");
    let definitions = schema::definitions(model, &mut settings);
    let mut space = TypeSpace::new(&settings);
    space.add_ref_types(definitions).map_err(|error| Error::Typify(error.to_string()))?;
    let file = syn::parse2(space.to_stream()).map_err(|error| Error::Typify(error.to_string()))?;
    let types = format!("{IMPORTS}\n{}", polish::polish(model, file));
    let tools = super::tools::print(model).map(|text| ("tools", text));
    let root = super::root(model, HEAD, if tools.is_some() { &["tools"] } else { &[] });
    Ok([("mod", root), ("types", types)].into_iter().chain(tools).map(super::file).collect())
}

/// What `item` is only another name for. typify is given that type wherever `item` is used.
fn synonym<'a>(model: &Model, item: &'a Item) -> Option<&'a Type> {
    match &item.kind {
        Kind::Alias(target) if !holds_itself(model, item.id) => Some(target),
        Kind::Enum(cases) if !is_enumerable(cases) => Some(&Type::String),
        Kind::Union(union) if union.variants.len() == 1 => Some(&union.variants[0].ty),
        _ => None,
    }
}

/// Whether typify can tell the names of these cases apart. It panics if it cannot.
fn is_enumerable(cases: &[Case]) -> bool {
    let mut names = HashSet::new();
    cases.iter().all(|case| {
        let letters = case.value.to_lowercase().replace(|c: char| !c.is_ascii_alphanumeric(), "");
        names.insert(letters.trim_start_matches('x').to_owned())
    })
}

/// The variants of `union`, most specific first.
fn variants<'a>(model: &Model, union: &'a Union) -> Vec<&'a Variant> {
    let mut seen = HashSet::new();
    let rules = union.rules(model).into_iter().filter(|rule| rule.hint.is_none());
    // typify panics on a second null.
    let identity =
        |it: &'a Variant| Some(&it.name).filter(|_| *model.unchecked(&it.ty) != Type::Null);
    rules.map(|rule| rule.variant).filter(|variant| seen.insert(identity(variant))).collect()
}
