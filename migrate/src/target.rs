//! The revision to migrate to, and its differences from each of the others.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, PoisonError, RwLock};

use mcplumb_diff::Change;
use mcplumb_lint::schemas::RevisionSchema;
use mcplumb_schema::{Revision, Schema};

pub(crate) struct Target {
    pub schema: RevisionSchema,
    changes: Mutex<BTreeMap<Revision, Arc<Changes>>>,
    /// The capabilities of the latest handshake, and how a request states them.
    capabilities: RwLock<(String, String)>,
}

/// The changes from one revision to the target.
pub(crate) struct Changes {
    pub all: Vec<Change>,
    /// The start of each place's name up to its first step, with the index of its change, in order.
    by_definition: Vec<(String, usize)>,
}

impl Changes {
    fn new(all: Vec<Change>) -> Self {
        let places = all.iter().enumerate().flat_map(|(index, change)| {
            change.places.iter().map(move |place| (first_step(&place.name).to_owned(), index))
        });
        Self { by_definition: places.collect::<BTreeSet<_>>().into_iter().collect(), all }
    }

    /// The changes that may have a place in one of these definitions, in order.
    pub fn within<'d>(&self, definitions: impl Iterator<Item = &'d str>) -> Vec<&Change> {
        let mut indices = Vec::new();
        for name in definitions.map(first_step) {
            let later =
                &self.by_definition[self.by_definition.partition_point(|it| *it.0 < *name)..];
            indices.extend(later.iter().take_while(|it| it.0 == name).map(|it| it.1));
        }
        indices.sort_unstable();
        indices.dedup();
        indices.into_iter().map(|index| &self.all[index]).collect()
    }
}

fn first_step(name: &str) -> &str {
    &name[..name.bytes().position(|byte| matches!(byte, b'.' | b'[')).unwrap_or(name.len())]
}

impl Target {
    pub fn new(schema: Schema) -> Self {
        Self {
            schema: RevisionSchema::new(schema.revision(), schema, &[]),
            changes: Mutex::default(),
            capabilities: RwLock::default(),
        }
    }

    /// Every request of a session states the same capabilities, so they are worked out once.
    pub fn stated_capabilities(&self, offered: &str, work_out: impl FnOnce() -> String) -> String {
        if let Ok(latest) = self.capabilities.read()
            && latest.0 == offered
        {
            return latest.1.clone();
        }
        let stated = work_out();
        if let Ok(mut latest) = self.capabilities.write() {
            *latest = (offered.to_owned(), stated.clone());
        }
        stated
    }

    pub fn changes_from(&self, source: &RevisionSchema) -> Arc<Changes> {
        let compare = || {
            Changes::new(mcplumb_diff::compare(&source.schema, &self.schema.schema).changes).into()
        };
        let mut known = self.changes.lock().unwrap_or_else(PoisonError::into_inner);
        known.entry(source.revision).or_insert_with(compare).clone()
    }
}
