//! Remembers the work done on a schema, because servers send the same ones again and again.

use std::sync::{Arc, Mutex, PoisonError, RwLock};

use foldhash::{HashMap, HashSet};
use mcplumb_scan::json::Json;

use super::compiled::{CompiledSchema, Unusable};
use super::violation::Violation;
use crate::envelope::hash;

const MAX_SOUND: usize = 100_000;
/// Bytes of schema text. A compiled schema takes about ten times as much.
const MAX_COMPILED: usize = 1 << 20;

type Compiled = Result<Arc<CompiledSchema>, Unusable>;

#[derive(Default)]
pub(crate) struct SchemaCache {
    /// The keys of the schemas that have passed every check.
    sound: RwLock<HashSet<u64>>,
    /// By the hash of the text, with the total length of those texts.
    compiled: Mutex<(HashMap<u64, Compiled>, usize)>,
}

impl SchemaCache {
    pub fn is_sound(&self, key: u64) -> bool {
        self.sound.read().is_ok_and(|keys| keys.contains(&key))
    }

    pub fn mark_sound(&self, key: u64) {
        if let Some(mut keys) = self.sound.write().ok().filter(|keys| keys.len() < MAX_SOUND) {
            keys.insert(key);
        }
    }

    /// Where `value` does not match the schema with this text.
    pub fn violations<'a>(
        &self,
        schema: &str,
        value: Json<'a>,
    ) -> Result<Vec<Violation<'a>>, Unusable> {
        let lock = || self.compiled.lock().unwrap_or_else(PoisonError::into_inner);
        let key = hash(schema);
        let cached = lock().0.get(&key).cloned();
        let compiled = cached.unwrap_or_else(|| {
            let compiled = CompiledSchema::new(schema).map(Arc::new);
            let (by_text, length) = &mut *lock();
            if *length > MAX_COMPILED {
                (*by_text, *length) = Default::default();
            }
            *length += schema.len();
            by_text.insert(key, compiled.clone());
            compiled
        });
        compiled?.violations(value)
    }
}
