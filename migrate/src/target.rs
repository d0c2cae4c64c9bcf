//! The revision to migrate to, and its differences from each of the others.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use mcplumb_diff::Change;
use mcplumb_lint::schemas::RevisionSchema;
use mcplumb_schema::{Revision, Schema};

pub(crate) struct Target {
    pub schema: RevisionSchema,
    changes: Mutex<BTreeMap<Revision, Arc<[Change]>>>,
}

impl Target {
    pub fn new(schema: Schema) -> Self {
        Self {
            schema: RevisionSchema::new(schema.revision(), schema, &[]),
            changes: Mutex::default(),
        }
    }

    pub fn changes_from(&self, source: &RevisionSchema) -> Arc<[Change]> {
        let compare = || mcplumb_diff::compare(&source.schema, &self.schema.schema).changes.into();
        let mut known = self.changes.lock().unwrap_or_else(PoisonError::into_inner);
        known.entry(source.revision).or_insert_with(compare).clone()
    }
}
