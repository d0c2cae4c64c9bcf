//! An opened union, indexed so that a large one costs no more to ask than a small one.

use foldhash::{HashMap, HashSet};
use mcplumb_schema::canonical;
use serde_json::Value;

use super::form::Ty;

/// What a union may be, with references followed and nested unions opened.
pub(crate) struct Members<'s> {
    pub all: Vec<Ty>,
    /// The members, and the nested unions on the way to them.
    pub parts: HashSet<Ty>,
    pub(super) has_any: bool,
    /// The property whose constant tells most members apart. Without one, they are constants.
    pub(super) tag_key: Option<&'s str>,
    pub(super) tagged: HashMap<String, Vec<Ty>>,
    pub(super) untagged: Vec<Ty>,
}

impl<'s> Members<'s> {
    /// The members that may accept a value. `tag_of` gives its constant under a key, or the
    /// value itself without a key, if that is known.
    pub fn candidates<'v>(
        &self,
        tag_of: impl FnOnce(Option<&'s str>) -> Option<&'v Value>,
    ) -> Vec<Ty> {
        match (!self.tagged.is_empty()).then(|| tag_of(self.tag_key)).flatten() {
            None => self.all.clone(),
            Some(Value::Array(_) | Value::Object(_)) => self.untagged.clone(),
            Some(tag) => {
                let tagged = self.tagged.get(&canonical(tag)).into_iter().flatten();
                tagged.chain(&self.untagged).copied().collect()
            }
        }
    }
}
