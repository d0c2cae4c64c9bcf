//! A map of bounded size.

use std::hash::Hash;

use foldhash::HashMap;

/// A map that keeps at least its `N` most recently written entries, and at most twice as many.
pub(crate) struct Recent<K, V, const N: usize> {
    young: HashMap<K, V>,
    old: HashMap<K, V>,
    has_forgotten: bool,
}

impl<K: Hash + Eq, V, const N: usize> Recent<K, V, N> {
    pub fn get(&self, key: &K) -> Option<&V> {
        self.young.get(key).or_else(|| self.old.get(key))
    }

    pub fn remove(&mut self, key: &K) -> Option<V> {
        self.young.remove(key).or_else(|| self.old.remove(key))
    }

    pub fn get_mut(&mut self, key: &K) -> Option<&mut V> {
        self.young.get_mut(key).or_else(|| self.old.get_mut(key))
    }

    pub fn insert(&mut self, key: K, value: V) -> &mut V {
        self.old.remove(&key);
        if self.young.len() >= N && !self.young.contains_key(&key) {
            self.has_forgotten |= !self.old.is_empty();
            self.old.clear();
            std::mem::swap(&mut self.young, &mut self.old);
        }
        self.young.entry(key).insert_entry(value).into_mut()
    }

    /// The entry for `key`, which `make` creates if need be. It counts as written.
    pub fn get_or_insert_with(&mut self, key: K, make: impl FnOnce() -> V) -> &mut V {
        if self.young.contains_key(&key) {
            return self.young.get_mut(&key).expect("the key is there");
        }
        let value = self.old.remove(&key).unwrap_or_else(make);
        self.insert(key, value)
    }

    pub fn values(&self) -> impl Iterator<Item = &V> {
        self.young.values().chain(self.old.values())
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut V> {
        self.young.values_mut().chain(self.old.values_mut())
    }

    /// The bytes of the map itself, without what its values own.
    pub fn memory(&self) -> usize {
        (self.young.capacity() + self.old.capacity()) * size_of::<(K, V)>()
    }

    /// Whether a key that is absent may once have been there.
    pub fn has_forgotten(&self) -> bool {
        self.has_forgotten
    }
}

impl<K, V, const N: usize> Default for Recent<K, V, N> {
    fn default() -> Self {
        Self { young: HashMap::default(), old: HashMap::default(), has_forgotten: false }
    }
}
