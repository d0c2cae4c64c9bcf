//! The JSON Schemas that servers write themselves. Nothing here fetches or reads a `$ref`.

mod cache;
mod compiled;
mod cost;
mod dialect;
mod plain;
mod structure;
mod violation;

pub(crate) use cache::SchemaCache;
pub(crate) use dialect::{UNKNOWN_DIALECT, meta_violations};
pub(crate) use structure::{
    Reference, described_values, follow, references, serialized_validator, subschemas,
};
pub(crate) use violation::Violation;
