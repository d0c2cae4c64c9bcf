//! What the aliases in one part of a file need to know about the parts before it.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use crate::limits::MAX_ALIAS_BYTES;

/// About how much memory a node takes beside its text.
const OVERHEAD: usize = 256;

/// The ranges in JSON text of a mapping's key, and of the key with its value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Member {
    pub key: Range<usize>,
    pub whole: Range<usize>,
}

/// A node that has an anchor, as JSON.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct SavedNode {
    pub json: String,
    pub members: Vec<Member>,
}

impl SavedNode {
    fn size(&self) -> usize {
        self.json.len() + size_of_val(&*self.members) + OVERHEAD
    }
}

/// It is cheap to clone, because the scanner does that at every checkpoint.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Anchors {
    table: Option<Arc<Table>>,
    /// How much text aliases have added, less the text of the file that has been read since.
    pub(super) spent: usize,
    /// The document has anchors that were not kept, so an unknown one is not an error.
    pub(super) has_dropped: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
struct Table {
    /// Each node comes with the value of `saves` when it was last defined or used.
    nodes: HashMap<Arc<str>, (usize, Arc<SavedNode>)>,
    saves: usize,
    size: usize,
}

impl Anchors {
    pub fn begin_document(&mut self) {
        (self.table, self.has_dropped) = (None, false);
    }

    /// Notes that a node with an anchor is too large to keep.
    pub fn drop_node(&mut self, name: &str) {
        self.has_dropped = true;
        if let Some(table) = self.table.as_mut().map(Arc::make_mut) {
            table.remove(name);
        }
    }

    /// Notes that `length` more bytes of the file have been read, which allows aliases to add as many.
    pub fn advance(&mut self, length: usize) {
        self.spent = self.spent.saturating_sub(length);
    }

    pub(super) fn get(&self, name: &str) -> Option<Arc<SavedNode>> {
        Some(self.table.as_ref()?.nodes.get(name)?.1.clone())
    }

    /// Keeps a node for later parts. Past the limit, those that were used least recently are dropped.
    pub(super) fn save(&mut self, name: &str, node: Arc<SavedNode>) {
        let table = Arc::make_mut(self.table.get_or_insert_default());
        table.remove(name);
        table.saves += 1;
        table.size += name.len() + node.size();
        table.nodes.insert(name.into(), (table.saves, node));
        if table.size > MAX_ALIAS_BYTES {
            self.has_dropped = true;
            let mut names: Vec<_> =
                table.nodes.iter().map(|(name, (age, _))| (*age, name.clone())).collect();
            names.sort_unstable();
            for (_, name) in names {
                if table.size > MAX_ALIAS_BYTES / 4 * 3 {
                    table.remove(&name);
                }
            }
        }
    }
}

impl Table {
    fn remove(&mut self, name: &str) {
        self.size -= self.nodes.remove(name).map_or(0, |(_, node)| name.len() + node.size());
    }
}
