//! Finds the keys that an object has twice.

use std::collections::HashSet;

use super::parser::Kind;
use super::value::Json;

/// Up to this many keys, comparing each pair is quicker than hashing.
const FEW_KEYS: usize = 12;

impl Json<'_> {
    /// Every key, here or below, that its object already has, in the order of the text.
    #[inline]
    pub fn repeated_keys(self) -> Vec<Self> {
        let mut repeated = Vec::new();
        self.collect_repeated_keys(&mut repeated);
        if repeated.len() > 1 {
            repeated.sort_by_key(|key| key.span().start);
        }
        repeated
    }

    fn collect_repeated_keys(self, repeated: &mut Vec<Self>) {
        if self.kind() != Kind::Object {
            let nested = self.items().filter(|item| item.may_have_two_keys());
            return nested.for_each(|item| item.collect_repeated_keys(repeated));
        }
        let (mut sieve, mut may_repeat) = (Sieve::default(), false);
        for (key, value) in self.members() {
            may_repeat |= !key.verbatim().is_some_and(|key| sieve.insert(key));
            if value.may_have_two_keys() {
                value.collect_repeated_keys(repeated);
            }
        }
        if may_repeat {
            self.compare_keys(repeated);
        }
    }

    #[inline(never)]
    fn compare_keys(self, repeated: &mut Vec<Self>) {
        let keys = self.members().map(|(key, _)| key);
        if self.len() <= FEW_KEYS {
            let is_first = |key: &Self| {
                let first = keys.clone().find(|other| other.bytes() == key.bytes());
                first.is_some_and(|first| first.same(*key))
            };
            repeated.extend(keys.clone().filter(|key| !is_first(key)));
        } else {
            let mut seen = HashSet::with_capacity(self.len());
            repeated.extend(keys.filter(|key| !seen.insert(key.bytes())));
        }
    }
}

/// Clears most objects in one pass: keys that differ in length or at their ends are different.
/// It is a Bloom filter that fits in two registers.
#[derive(Default)]
struct Sieve(u64, u64);

impl Sieve {
    /// Returns whether the key is certainly new.
    #[inline(always)]
    fn insert(&mut self, key: &[u8]) -> bool {
        let (Some(first), Some(last)) = (key.first(), key.last()) else { return false };
        let length = key.len() as u8;
        let by_start = 1 << (first.wrapping_add(length.wrapping_mul(9)) % 64);
        let by_end = 1 << (last.wrapping_add(length.wrapping_mul(5)) % 64);
        let unseen = by_start & !self.0 | by_end & !self.1;
        *self = Self(self.0 | by_start, self.1 | by_end);
        unseen != 0
    }
}
