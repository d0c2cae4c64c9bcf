//! Test vectors: small valid and invalid values of every definition, each with its reason.
//!
//! A vector is a definition's smallest value with one thing changed. The schema then says whether
//! it is valid, so a vector is never mislabelled, however it was made.

mod drift;
mod examples;
mod scalars;
mod variations;

use std::collections::HashSet;

use mcplumb_schema::{Definition, Schema};
use serde_json::Value;

pub use drift::{Answer, Drift};
use examples::Examples;

#[derive(Debug, Clone, PartialEq)]
pub struct Vector {
    pub valid: bool,
    /// What the value shows, such as "/name is missing".
    pub reason: String,
    pub value: Value,
}

/// Makes the vectors of a schema's definitions.
pub struct Vectors<'a>(Examples<'a>);

impl<'a> Vectors<'a> {
    pub fn new(schema: &'a Schema) -> Self {
        Self(Examples::new(schema))
    }

    /// The valid values come first. There are none if no example of the definition could be found.
    /// A value whose validity depends on an unsupported keyword is left out.
    pub fn of(&self, definition: &Definition) -> Vec<Vector> {
        let mut seen = HashSet::new();
        let variations = variations::of_definition(&self.0, &definition.node).into_iter();
        let distinct = variations.filter(|it| seen.insert(it.value.to_string()));
        let vectors = distinct.filter_map(|variation| {
            let valid = self.0.schema.accepts(&definition.node, &variation.value)?;
            Some(Vector { valid, reason: variation.reason(), value: variation.value })
        });
        let mut vectors: Vec<_> = vectors.collect();
        vectors.sort_by_key(|vector| !vector.valid);
        vectors
    }
}
