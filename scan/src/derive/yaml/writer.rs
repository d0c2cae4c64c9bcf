//! Writes the YAML parser's events as JSON, with aliases and merge keys expanded.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::Arc;

use saphyr_parser::{Event, ScalarStyle};

use super::anchors::{Member, SavedNode};
use super::scalars::{typed_value, yaml_escape};
use crate::derive::Layer;
use crate::escape;
use crate::limits::MAX_ALIAS_BYTES;
use crate::place::Fidelity;

pub(crate) struct Transcribed {
    pub layer: Layer,
    /// The first alias that became a placeholder because of [`MAX_ALIAS_BYTES`].
    pub refused_alias: Option<Range<usize>>,
}

#[derive(Default)]
struct Container {
    is_mapping: bool,
    /// The id of its anchor, or 0.
    anchor: usize,
    start: usize,
    /// How many keys and values it has so far, not counting merges.
    nodes: usize,
    members: Vec<Member>,
    /// The latest key was `<<`.
    expects_merge: bool,
    /// The mappings to merge in: the anchor's id for an alias, and 0 for anything else.
    merges: Vec<(usize, Range<usize>)>,
}

impl Container {
    /// Notes that the latest key or value of a mapping ends at `end`.
    fn note_end(&mut self, end: usize) {
        if let Some(member) = self.members.last_mut() {
            member.whole.end = end;
            if self.nodes % 2 == 1 {
                member.key.end = end;
            }
        }
    }
}

/// A node that has an anchor.
struct Anchored {
    /// Its range in the layer, or else in the saved node.
    range: Range<usize>,
    members: Vec<Member>,
    /// Present if the node is in an earlier part of the file.
    saved: Option<Arc<SavedNode>>,
}

impl Anchored {
    fn text<'a>(&'a self, layer: &'a Layer) -> &'a str {
        self.saved.as_ref().map_or(&layer.text, |saved| &saved.json)
    }

    /// Appends a copy of part of the node. Places in the copy point at the original, which is where a problem must be
    /// fixed, or at the alias if the original is no longer in memory.
    fn copy(&self, range: Range<usize>, layer: &mut Layer, alias: &Range<usize>) {
        match &self.saved {
            Some(saved) => layer.push(&saved.json[range], alias.start..alias.start),
            None => layer.repeat(range),
        }
    }
}

pub(super) struct Writer<'a> {
    parent: &'a str,
    pub layer: Layer,
    open: Vec<Container>,
    anchored: HashMap<usize, Anchored>,
    /// How much text aliases have added.
    pub spent: usize,
    pub refused_alias: Option<Range<usize>>,
    /// The ids of the anchors that are known but were too large to keep.
    dropped: HashSet<usize>,
    /// The current depth inside a container that JSON cannot hold.
    ignored: usize,
    last_end: usize,
}

impl<'a> Writer<'a> {
    pub fn new(parent: &'a str, start: usize, spent: usize) -> Self {
        let mut layer = Layer::new(Fidelity::Yaml);
        layer.anchor(start);
        let (open, anchored, refused_alias, dropped) = Default::default();
        Self {
            parent,
            layer,
            open,
            anchored,
            spent,
            refused_alias,
            dropped,
            ignored: 0,
            last_end: start,
        }
    }

    /// Defines an anchor of an earlier part. Its node is absent if it was dropped.
    pub fn restore(&mut self, anchor: usize, node: Option<Arc<SavedNode>>) {
        let Some(node) = node else {
            self.dropped.insert(anchor);
            return;
        };
        let (range, members) = (0..node.json.len(), node.members.clone());
        self.anchored.insert(anchor, Anchored { range, members, saved: Some(node) });
    }

    /// A copy of an anchored node, for later parts.
    pub fn save(&self, anchor: usize) -> Option<Arc<SavedNode>> {
        let Anchored { range, members, saved } = self.anchored.get(&anchor)?;
        let shift = |inner: &Range<usize>| inner.start - range.start..inner.end - range.start;
        let shifted = |it: &Member| Member { key: shift(&it.key), whole: shift(&it.whole) };
        Some(saved.clone().unwrap_or_else(|| {
            let json = self.layer.text[range.clone()].to_owned();
            Arc::new(SavedNode { json, members: members.iter().map(shifted).collect() })
        }))
    }

    pub fn event(&mut self, event: Event, span: Range<usize>) {
        let opens = matches!(event, Event::MappingStart(..) | Event::SequenceStart(..));
        let closes = matches!(event, Event::MappingEnd | Event::SequenceEnd);
        if self.open.last().is_some_and(|container| container.expects_merge) {
            self.merge_source(&event, span.clone());
        }
        if self.ignored > 0 || self.open.last().is_some_and(|container| container.expects_merge) {
            self.ignored = self.ignored + usize::from(opens) - usize::from(closes);
            if let Some(container) = self.open.last_mut().filter(|_| self.ignored == 0) {
                container.expects_merge = false;
            }
        } else if closes {
            self.close(span);
        } else if opens || matches!(event, Event::Scalar(..) | Event::Alias(_)) {
            self.ignored = usize::from(!self.node(event, span) && opens);
        } else if event == Event::DocumentEnd {
            self.layer.text.push('\n');
        }
    }

    /// Notes an event in the value of a merge key, which is an alias or a sequence of aliases.
    fn merge_source(&mut self, event: &Event, span: Range<usize>) {
        let anchor = match (event, self.ignored) {
            (Event::Alias(anchor), 0 | 1) => *anchor,
            (Event::MappingStart(..), 0 | 1) => 0,
            _ => return,
        };
        self.open.last_mut().into_iter().for_each(|it| it.merges.push((anchor, span.clone())));
    }

    /// Writes a scalar or opens a container. Returns false if a placeholder stands in for it.
    fn node(&mut self, event: Event, span: Range<usize>) -> bool {
        let mut is_key = false;
        if let Some(container) = self.open.last_mut() {
            is_key = container.is_mapping && container.nodes % 2 == 0;
            if is_key
                && matches!(&event, Event::Scalar(text, ScalarStyle::Plain, ..) if text == "<<")
            {
                container.expects_merge = true;
                return true;
            }
            container.note_end(self.layer.text.len());
            container.nodes += 1;
            if container.nodes > 1 {
                self.layer.text.push(if container.is_mapping && !is_key { ':' } else { ',' });
            }
            if is_key {
                let start = self.layer.text.len();
                container.members.push(Member { key: start..start, whole: start..start });
            }
        }
        let start = self.layer.text.len();
        let is_mapping = matches!(event, Event::MappingStart(..));
        self.last_end = span.end;
        match event {
            Event::Scalar(text, style, anchor, tag) => {
                let is_string = is_key
                    || style != ScalarStyle::Plain
                    || tag.is_some_and(|it| it.suffix == "str");
                match typed_value(&text).filter(|_| !is_string) {
                    Some(json) => self.layer.push(json, span),
                    None => self.string(&text, style, span),
                }
                self.define(anchor, start, Vec::new());
            }
            Event::Alias(anchor) if !is_key => self.alias(anchor, span),
            Event::MappingStart(anchor, _) | Event::SequenceStart(anchor, _)
                if !is_key && !self.parent[span.start..].starts_with("{{") =>
            {
                // The line break marks this as indented, so that an array is a list and not a batch.
                self.layer.push(if is_mapping { "{\n" } else { "[\n" }, span);
                self.open.push(Container { is_mapping, anchor, start, ..Container::default() });
            }
            _ => {
                self.layer.push(if is_key { "\"?\"" } else { "<template>" }, span);
                return false;
            }
        }
        true
    }

    fn close(&mut self, span: Range<usize>) {
        let Some(mut container) = self.open.pop() else { return };
        container.note_end(self.layer.text.len());
        self.merge(&mut container);
        // A block has no closing token, and the parser puts its end at whatever comes next.
        if self.parent[span.start..].starts_with(['}', ']']) {
            self.last_end = span.start + 1;
        }
        self.layer.push(if container.is_mapping { "}" } else { "]" }, self.last_end..self.last_end);
        self.define(container.anchor, container.start, container.members);
    }

    /// Appends the merged members. A mapping's own keys take precedence, and then earlier merges.
    fn merge(&mut self, container: &mut Container) {
        if container.merges.is_empty() {
            return;
        }
        let key = |text: &str, member: &Member| text[member.key.clone()].to_owned();
        let mut keys: HashSet<_> =
            container.members.iter().map(|it| key(&self.layer.text, it)).collect();
        for (anchor, span) in std::mem::take(&mut container.merges) {
            self.last_end = self.last_end.max(span.end);
            let separator = |layer: &Layer| if layer.text.ends_with("{\n") { "" } else { "," };
            if !self.spend_on(anchor, &span) {
                self.layer.push(&[separator(&self.layer), "..."].concat(), span);
                continue;
            }
            let source = &self.anchored[&anchor];
            for member in &source.members {
                if keys.insert(key(source.text(&self.layer), member)) {
                    self.layer.text.push_str(separator(&self.layer));
                    let start = self.layer.text.len();
                    source.copy(member.whole.clone(), &mut self.layer, &span);
                    let (key, whole) =
                        (start..start + member.key.len(), start..self.layer.text.len());
                    container.members.push(Member { key, whole });
                }
            }
        }
    }

    fn define(&mut self, anchor: usize, start: usize, members: Vec<Member>) {
        if anchor != 0 {
            let range = start..self.layer.text.len();
            self.anchored.insert(anchor, Anchored { range, members, saved: None });
        }
    }

    fn alias(&mut self, anchor: usize, span: Range<usize>) {
        if self.spend_on(anchor, &span) {
            let source = &self.anchored[&anchor];
            source.copy(source.range.clone(), &mut self.layer, &span);
        } else {
            self.layer.push("<alias>", span);
        }
    }

    /// Takes the size of an anchored node from the budget, and returns whether the node may be repeated.
    fn spend_on(&mut self, anchor: usize, alias: &Range<usize>) -> bool {
        match self.anchored.get(&anchor).map(|node| self.spent + node.range.len()) {
            Some(spent @ ..=MAX_ALIAS_BYTES) => {
                self.spent = spent;
                return true;
            }
            None if !self.dropped.contains(&anchor) => {}
            _ => _ = self.refused_alias.get_or_insert(alias.clone()),
        }
        false
    }

    /// Writes a string, matching each character with its spelling so that a message inside it can be located.
    fn string(&mut self, text: &str, style: ScalarStyle, span: Range<usize>) {
        let quotes =
            usize::from(matches!(style, ScalarStyle::SingleQuoted | ScalarStyle::DoubleQuoted));
        let mut spelled = self.parent.get(span.start + quotes..span.end).unwrap_or_default();
        self.layer.push("\"", span.start..span.start + quotes);
        if matches!(style, ScalarStyle::Literal | ScalarStyle::Folded) {
            spelled = spelled.split_once('\n').map_or("", |(_header, lines)| lines);
        }
        for character in text.chars() {
            let mut length = 0;
            while let Some(next) = spelled.chars().next() {
                let (next, size) = match (next, style) {
                    ('\\', ScalarStyle::DoubleQuoted) => yaml_escape(spelled, 0)
                        .unwrap_or_else(|| escape::decode(spelled.as_bytes())),
                    _ => (next, next.len_utf8()),
                };
                // Folding drops and replaces white space, and leaves backslashes and doubled quotes behind.
                let is_folded = next.is_whitespace() && character.is_whitespace();
                if next == character
                    || is_folded
                    || !(next.is_whitespace() || matches!(next, '\\' | '\''))
                {
                    length = size;
                    break;
                }
                spelled = &spelled[size..];
            }
            self.layer.push_escaped(character, span.end - spelled.len());
            spelled = &spelled[length..];
        }
        self.layer.push("\"", span.end - quotes..span.end);
    }
}
