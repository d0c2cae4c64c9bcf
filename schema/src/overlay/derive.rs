//! Writes the overlay that turns one document into another.

use std::collections::HashSet;

use serde_json::{Map, Value};

use super::{Change, Overlay};
use crate::document::{definitions_mut, rewrite_references};
use crate::pointer_to;

/// The lists in which order and repetition mean nothing. Changes to them name only the items that come and go, so
/// that they also fit a revision whose list has other items.
const SETS: [&str; 4] = ["required", "enum", "anyOf", "allOf"];

/// With `skip_wording`, a description that both documents have is left as it is.
pub(crate) fn between(documents: [Value; 2], description: String, skip_wording: bool) -> Overlay {
    let [old, new] = documents.map(|mut document| {
        rewrite_references(&mut document, &|it| Some(it.with("$defs", it.name)));
        std::mem::take(definitions_mut(&mut document))
    });
    let (kept, added) = new.into_iter().partition(|(name, _)| old.contains_key(name));
    let mut comparison = Comparison { changes: Vec::new(), skip_wording };
    comparison.objects("", &old, &kept);
    Overlay { description, added, changes: comparison.changes }
}

struct Comparison {
    changes: Vec<Change>,
    skip_wording: bool,
}

impl Comparison {
    fn objects(&mut self, at: &str, old: &Map<String, Value>, new: &Map<String, Value>) {
        for key in old.keys().chain(new.keys().filter(|key| !old.contains_key(*key))) {
            if old.get(key) != new.get(key) {
                self.member(pointer_to(at, key), key, old.get(key), new.get(key));
            }
        }
    }

    fn member(&mut self, at: String, key: &str, old: Option<&Value>, new: Option<&Value>) {
        use Value::{Array, Object};
        let change = Change { at, ..Change::default() };
        match (key, old, new) {
            ("description", None | Some(Value::String(_)), None | Some(Value::String(_)))
                if self.skip_wording => {}
            (_, Some(Object(old)), Some(Object(new))) => self.objects(&change.at, old, new),
            ("properties", None, Some(Object(new))) if !new.is_empty() => {
                self.objects(&change.at, &Map::new(), new);
            }
            ("required", None, Some(Array(new))) if !new.is_empty() => self.sets(change, &[], new),
            ("required", Some(Array(old)), None) if !old.is_empty() => self.sets(change, old, &[]),
            (_, Some(Array(old)), Some(Array(new))) if SETS.contains(&key) => {
                self.sets(change, old, new);
            }
            (_, _, now) => {
                self.changes.push(Change { now: now.cloned(), delete: now.is_none(), ..change });
            }
        }
    }

    fn sets(&mut self, change: Change, old: &[Value], new: &[Value]) {
        let only_in = |these: &[Value], others: &[Value]| -> Vec<_> {
            let others: HashSet<_> = others.iter().collect();
            these.iter().filter(|item| !others.contains(item)).cloned().collect()
        };
        let (add, remove) = (only_in(new, old), only_in(old, new));
        if !(add.is_empty() && remove.is_empty()) {
            self.changes.push(Change { add, remove, ..change });
        }
    }
}
