//! The JSON written so far, and the nodes in it that aliases and merge keys repeat.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use super::anchors::{Member, SavedNode};
use super::templates::{Usage, is_template};
use crate::derive::Layer;
use crate::limits::{Limit, MAX_ALIAS_BYTES};
use crate::place::Fidelity;

pub(crate) struct Transcribed {
    pub layer: Layer,
    /// The first alias that became a placeholder because of a limit.
    pub refused_alias: Option<(Range<usize>, Limit)>,
}

/// The index of the layer that becomes the result.
pub(super) const MAIN: usize = 0;

/// The text that a node's ranges refer to.
pub(super) enum Home {
    Layer(usize),
    /// The node is in an earlier part of the file.
    Saved(Arc<SavedNode>),
}

pub(super) struct Node {
    pub home: Home,
    pub range: Range<usize>,
    /// Its range in the YAML.
    pub origin: Range<usize>,
    pub members: Vec<Member>,
    /// The mappings and placeholders in a sequence.
    pub items: Vec<Occurrence>,
    pub is_item: bool,
}

/// A place where a node was written, itself or through an alias.
#[derive(Clone)]
pub(super) struct Occurrence {
    /// Absent for a placeholder.
    pub node: Option<Rc<Node>>,
    pub layer: usize,
    pub range: Range<usize>,
}

#[derive(Default)]
pub(super) struct Nodes {
    /// The result, and one more layer for the value of each merge key.
    pub layers: Vec<Layer>,
    /// The index of the layer that is being written.
    pub current: usize,
    /// Each node by the id of its anchor. It is absent if it was too large to keep.
    pub anchored: HashMap<usize, Option<Rc<Node>>>,
    /// How much text aliases have added.
    pub spent: usize,
    /// The ranges in the YAML that have a tag or that aliases repeat.
    pub protected: Vec<Range<usize>>,
    refused_alias: Option<(Range<usize>, Limit)>,
    /// The ranges of the result that only supply defaults to other mappings.
    templates: HashSet<Range<usize>>,
}

impl Nodes {
    pub fn layer(&mut self) -> &mut Layer {
        &mut self.layers[self.current]
    }

    /// The length of the current layer.
    pub fn end(&self) -> usize {
        self.layers[self.current].text.len()
    }

    /// Continues in a new layer, whose text starts at `at` in the YAML.
    pub fn begin_layer(&mut self, at: usize) {
        self.current = self.layers.len();
        self.layers.push_mut(Layer::new(Fidelity::Yaml)).anchor(at);
    }

    pub fn text<'a>(&'a self, node: &'a Node, range: &Range<usize>) -> &'a str {
        match &node.home {
            Home::Layer(index) => &self.layers[*index].text[range.clone()],
            Home::Saved(saved) => &saved.json[range.clone()],
        }
    }

    /// Appends a copy of part of a node. Places in the copy point at the original, which is where a problem must be
    /// fixed, or at the `alias` if the original is no longer in memory.
    pub fn copy(&mut self, node: &Node, range: Range<usize>, alias: usize) {
        match &node.home {
            Home::Layer(index) => {
                let excerpt = self.layers[*index].excerpt(range);
                self.layer().append_excerpt(&excerpt);
            }
            Home::Saved(saved) => self.layer().push(&saved.json[range], alias..alias),
        }
    }

    /// The node that an alias stands for, if it may be repeated.
    pub fn resolve(&mut self, anchor: usize, alias: &Range<usize>) -> Option<Rc<Node>> {
        let Some(node) = self.anchored.get(&anchor)?.clone() else {
            self.refused_alias.get_or_insert((alias.clone(), Limit::Anchors));
            return None;
        };
        self.protected.push(node.origin.clone());
        self.spend(node.range.len(), alias).then_some(node)
    }

    /// Takes `size` from the budget for repeated text, and returns whether there was enough.
    pub fn spend(&mut self, size: usize, alias: &Range<usize>) -> bool {
        let is_allowed = self.spent + size <= MAX_ALIAS_BYTES;
        match is_allowed {
            true => self.spent += size,
            false => _ = self.refused_alias.get_or_insert((alias.clone(), Limit::Aliases)),
        }
        is_allowed
    }

    /// Defines an anchor of an earlier part.
    pub fn restore(&mut self, anchor: usize, saved: Option<Arc<SavedNode>>) {
        let node = saved.map(|saved| Node {
            range: 0..saved.json.len(),
            origin: 0..0,
            members: saved.members.clone(),
            items: Vec::new(),
            is_item: false,
            home: Home::Saved(saved),
        });
        self.anchored.insert(anchor, node.map(Rc::new));
    }

    /// A copy of an anchored node, for later parts. A sequence gets the members of its mappings.
    pub fn save(&self, anchor: usize) -> Option<Arc<SavedNode>> {
        let node = self.anchored.get(&anchor)?.as_deref()?;
        if let Home::Saved(saved) = &node.home {
            return Some(saved.clone());
        }
        let items = node.items.iter().filter_map(|it| Some((it.node.as_deref()?, it.range.start)));
        let members = items.chain([(node, node.range.start)]).flat_map(|(mapping, start)| {
            let shift = move |at: usize| at - mapping.range.start + start - node.range.start;
            mapping.members.iter().map(move |Member { key, whole }| Member {
                key: shift(key.start)..shift(key.end),
                whole: shift(whole.start)..shift(whole.end),
            })
        });
        let json = self.text(node, &node.range).to_owned();
        Some(Arc::new(SavedNode { json, members: members.collect() }))
    }

    /// Leaves a mapping out of the result if it is only a template, and returns whether it is.
    pub fn hide_if_template(&mut self, node: &Node, usage: Option<Usage<'_>>) -> bool {
        let keys: Vec<_> =
            node.members.iter().map(|it| self.text(node, &it.key).trim_matches('"')).collect();
        let is_mapping = self.text(node, &node.range).starts_with('{');
        let is_hidden = is_mapping && is_template(&keys, usage);
        if is_hidden && let Home::Layer(layer) = node.home {
            self.hide(layer, node.range.clone());
        }
        is_hidden
    }

    pub fn hide(&mut self, layer: usize, range: Range<usize>) {
        if layer == MAIN {
            self.templates.insert(range);
        }
    }

    /// Unless the text `is_whole`, later parts may use any of its anchors.
    pub fn finish(mut self, is_whole: bool) -> Transcribed {
        let anchored = std::mem::take(&mut self.anchored).into_values().flatten();
        for node in anchored.filter(|_| !is_whole) {
            self.protected.push(node.origin.clone());
            self.hide_if_template(&node, None);
        }
        let mut layer = self.layers.swap_remove(MAIN);
        let mut templates = Vec::from_iter(self.templates);
        // A template inside another goes first.
        templates.sort_unstable_by_key(|range| range.len());
        for range in templates {
            let blank = ["null", &" ".repeat(range.len() - "null".len())].concat();
            layer.text.replace_range(range, &blank);
        }
        self.protected.sort_unstable_by_key(|range| range.start);
        self.protected.into_iter().for_each(|range| layer.protect(range));
        Transcribed { layer, refused_alias: self.refused_alias }
    }
}
