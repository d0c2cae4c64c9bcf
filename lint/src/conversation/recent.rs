use std::hash::Hash;

use foldhash::HashMap;

/// A map that keeps at least its `N` most recently written entries, and at most twice as many.
/// It is what bounds memory on a log of any length.
pub(crate) struct Recent<K, V, const N: usize> {
    young: HashMap<K, V>,
    old: HashMap<K, V>,
    has_forgotten: bool,
}

impl<K: Hash + Eq, V: Default, const N: usize> Recent<K, V, N> {
    pub fn get(&self, key: &K) -> Option<&V> {
        self.young.get(key).or_else(|| self.old.get(key))
    }

    pub fn remove(&mut self, key: &K) -> Option<V> {
        self.young.remove(key).or_else(|| self.old.remove(key))
    }

    /// The entry for `key`, made if need be.
    pub fn entry(&mut self, key: K) -> &mut V {
        if self.young.len() >= N && !self.young.contains_key(&key) {
            let kept = self.old.remove_entry(&key);
            self.has_forgotten |= !self.old.is_empty();
            self.old.clear();
            std::mem::swap(&mut self.young, &mut self.old);
            self.young.extend(kept);
        }
        self.young.entry(key).or_insert_with_key(|key| self.old.remove(key).unwrap_or_default())
    }

    pub fn values(&self) -> impl Iterator<Item = &V> {
        self.young.values().chain(self.old.values())
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut V> {
        self.young.values_mut().chain(self.old.values_mut())
    }

    /// Roughly its bytes, if each value holds `held` more.
    pub fn weight(&self, held: usize) -> usize {
        let Self { young, old, .. } = self;
        (young.capacity() + old.capacity()) * size_of::<(K, V)>() + (young.len() + old.len()) * held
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
