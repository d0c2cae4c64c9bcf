//! Writes the YAML parser's events as JSON, with aliases and merge keys expanded.

use std::collections::HashSet;
use std::ops::Range;
use std::rc::Rc;

use saphyr_parser::{Event, ScalarStyle};

use super::anchors::Member;
use super::nodes::{Home, MAIN, Node, Nodes, Occurrence};
use super::templates::Usage;
use super::types::{TYPE_TAGS, plain_value, tagged_value};

/// A node that is being written.
#[derive(Default)]
struct Draft {
    is_mapping: bool,
    /// The id of its anchor, or 0.
    anchor: usize,
    layer: usize,
    /// Where it starts in its layer, and in the YAML.
    start: usize,
    origin: usize,
    /// How many keys and values it has so far, not counting merges.
    children: usize,
    members: Vec<Member>,
    /// Present in a sequence that may be merged.
    items: Option<Vec<Occurrence>>,
    /// The latest key was `<<`.
    expects_merge: bool,
    /// The value of each merge key, with its range in the YAML.
    merges: Vec<(Occurrence, Range<usize>)>,
}

impl Draft {
    /// Notes that the latest key or value of a mapping ends at `end`.
    fn note_end(&mut self, end: usize) {
        if let Some(member) = self.members.last_mut() {
            member.whole.end = end;
            if self.children % 2 == 1 {
                member.key.end = end;
            }
        }
    }
}

pub(super) struct Writer<'a> {
    parent: &'a str,
    pub nodes: Nodes,
    open: Vec<Draft>,
    /// The current depth inside a container that JSON cannot hold.
    ignored: usize,
    last_end: usize,
}

impl<'a> Writer<'a> {
    pub fn new(parent: &'a str, start: usize, spent: usize) -> Self {
        let mut nodes = Nodes::default();
        nodes.spent = spent;
        nodes.begin_layer(start);
        Self { parent, nodes, open: Vec::new(), ignored: 0, last_end: start }
    }

    pub fn event(&mut self, event: Event, span: Range<usize>) {
        let opens = matches!(event, Event::MappingStart(..) | Event::SequenceStart(..));
        let closes = matches!(event, Event::MappingEnd | Event::SequenceEnd);
        if self.ignored > 0 {
            self.ignored = self.ignored + usize::from(opens) - usize::from(closes);
        } else if closes {
            self.close(span);
        } else if opens || matches!(event, Event::Scalar(..) | Event::Alias(_)) {
            self.node(event, span);
        } else if event == Event::DocumentEnd {
            self.nodes.layer().text.push('\n');
        }
    }

    /// Writes a scalar or an alias, or opens a container.
    fn node(&mut self, event: Event, span: Range<usize>) {
        let (mut is_key, mut is_merged) = (false, false);
        if let Some(container) = self.open.last_mut() {
            is_merged = container.expects_merge;
            is_key = container.is_mapping && container.children % 2 == 0 && !is_merged;
            if is_key
                && matches!(&event, Event::Scalar(text, ScalarStyle::Plain, ..) if text == "<<")
            {
                container.expects_merge = true;
                return;
            } else if is_merged {
                self.nodes.begin_layer(span.start);
            } else {
                let text = &mut self.nodes.layer().text;
                container.note_end(text.len());
                container.children += 1;
                if container.children > 1 {
                    text.push(if container.is_mapping && !is_key { ':' } else { ',' });
                }
                let here = text.len()..text.len();
                container.members.extend(is_key.then(|| Member { key: here.clone(), whole: here }));
            }
        }
        let is_mapping = matches!(event, Event::MappingStart(..));
        let (layer, start) = (self.nodes.current, self.nodes.end());
        let draft = Draft { is_mapping, layer, start, origin: span.start, ..Draft::default() };
        self.last_end = span.end;
        match event {
            Event::Scalar(text, style, anchor, tag) => {
                let tag = tag.as_ref().map(|it| it.suffix.trim_start_matches("tag:yaml.org,2002:"));
                self.nodes.protected.extend(tag.map(|_| span.clone()));
                let json = match tag.filter(|tag| TYPE_TAGS.contains(tag)) {
                    _ if is_key => None,
                    Some(tag) => tagged_value(tag, &text),
                    None => (style == ScalarStyle::Plain).then(|| plain_value(&text)).flatten(),
                };
                match json {
                    Some(json) => self.nodes.layer().push(&json, span),
                    None => self.nodes.layer().push_parsed_string(self.parent, &text, style, span),
                }
                self.complete(Draft { anchor, ..draft });
            }
            Event::Alias(anchor) => {
                let node = self.nodes.resolve(anchor, &span);
                self.alias(node.as_deref(), is_key, span);
                self.hand_over(node, &draft);
            }
            Event::MappingStart(anchor, _) | Event::SequenceStart(anchor, _)
                if !is_key && !self.parent[span.start..].starts_with("{{") =>
            {
                // The line break marks this as indented, so that an array is a list and not a batch.
                self.nodes.layer().push(if is_mapping { "{\n" } else { "[\n" }, span);
                let items = (!is_mapping && (is_merged || anchor != 0)).then(Vec::new);
                self.open.push(Draft { anchor, items, ..draft });
            }
            _ => {
                self.nodes.layer().push(if is_key { "\"?\"" } else { "<template>" }, span);
                self.hand_over(None, &draft);
                self.ignored = 1;
            }
        }
    }

    fn alias(&mut self, node: Option<&Node>, is_key: bool, span: Range<usize>) {
        let json = node.map_or("<alias>", |node| self.nodes.text(node, &node.range));
        let stand_in = match (node, json.as_bytes()[0], is_key) {
            (Some(node), b'"', _) | (Some(node), _, false) => {
                return self.nodes.copy(node, node.range.clone(), span.start);
            }
            (None, _, false) => json.to_owned(),
            (_, b'{' | b'[' | b'<', true) => "\"?\"".to_owned(),
            (_, _, true) => format!("\"{json}\""),
        };
        self.nodes.layer().push(&stand_in, span);
    }

    fn close(&mut self, span: Range<usize>) {
        let Some(mut container) = self.open.pop() else { return };
        container.note_end(self.nodes.end());
        if !container.merges.is_empty() {
            self.merge(&mut container);
        }
        // A block has no closing token, and the parser puts its end at whatever comes next.
        if self.parent[span.start..].starts_with(['}', ']']) {
            self.last_end = span.start + 1;
        }
        let bracket = if container.is_mapping { "}" } else { "]" };
        self.nodes.layer().push(bracket, self.last_end..self.last_end);
        self.complete(container);
    }

    /// Remembers a node that has been written, if an alias or a merge key may need it.
    fn complete(&mut self, mut draft: Draft) {
        let container = self.open.last();
        if draft.anchor == 0 && !container.is_some_and(|it| it.expects_merge || it.items.is_some())
        {
            return;
        }
        let node = Rc::new(Node {
            home: Home::Layer(draft.layer),
            range: draft.start..self.nodes.end(),
            origin: draft.origin..self.last_end,
            members: std::mem::take(&mut draft.members),
            items: draft.items.take().unwrap_or_default(),
            is_item: container.is_some_and(|it| !it.is_mapping),
        });
        if draft.anchor != 0 {
            self.nodes.anchored.insert(draft.anchor, Some(node.clone()));
        }
        self.hand_over(Some(node), &draft);
    }

    /// Tells the innermost container which node was written for `draft`.
    fn hand_over(&mut self, node: Option<Rc<Node>>, draft: &Draft) {
        let Some(container) = self.open.last_mut() else { return };
        let written = Occurrence { node, layer: draft.layer, range: draft.start..self.nodes.end() };
        if std::mem::take(&mut container.expects_merge) {
            container.merges.push((written, draft.origin..self.last_end));
            self.nodes.current = container.layer;
        } else if let Some(items) = &mut container.items
            && written.node.as_ref().is_none_or(|node| !node.members.is_empty())
        {
            items.push(written);
        }
    }

    /// Appends the merged members. A mapping's own keys take precedence, and then earlier merges.
    fn merge(&mut self, container: &mut Draft) {
        let own = &self.nodes.layer().text;
        let name = |key: &str| key[1..key.len() - 1].to_owned();
        let mut keys: HashSet<_> =
            container.members.iter().map(|it| name(&own[it.key.clone()])).collect();
        let mut bases = Vec::new();
        for (mut value, span) in std::mem::take(&mut container.merges) {
            // Merges inside merges copy the same text again at each level.
            if container.layer != MAIN && !self.nodes.spend(value.range.len(), &span) {
                value.node = None;
            }
            let items = value.node.as_ref().map(|it| &it.items[..]).filter(|it| !it.is_empty());
            for item in items.unwrap_or(std::slice::from_ref(&value)) {
                let Some(base) = &item.node else {
                    self.separate();
                    self.nodes.layer().push("...", span.clone());
                    continue;
                };
                bases.push((base.clone(), item.clone(), keys.contains("method")));
                for member in &base.members {
                    if keys.insert(name(self.nodes.text(base, &member.key))) {
                        self.separate();
                        let start = self.nodes.end();
                        self.nodes.copy(base, member.whole.clone(), span.start);
                        let (key, whole) =
                            (start..start + member.key.len(), start..self.nodes.end());
                        container.members.push(Member { key, whole });
                    }
                }
            }
        }
        for (base, Occurrence { layer, range, .. }, replaces_method) in bases {
            let has_key = &|key: &str| keys.contains(key);
            let usage = Usage { has_key, replaces_method, is_item: base.is_item };
            if self.nodes.hide_if_template(&base, Some(usage)) {
                self.nodes.hide(layer, range);
            }
        }
    }

    /// Writes the comma before a merged member, unless it is the first.
    fn separate(&mut self) {
        let text = &mut self.nodes.layer().text;
        text.extend((!text.ends_with("{\n")).then_some(','));
    }
}
