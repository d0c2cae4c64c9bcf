//! YAML rewritten as JSON, one value for each document.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use saphyr_parser::{Event, Parser, ScalarStyle, Tag};

use super::layer::Layer;
use crate::limits::MAX_ALIAS_BYTES;
use crate::place::Fidelity;
use crate::{escape, json};

pub(crate) struct Transcribed {
    pub layer: Layer,
    /// The first alias that became a placeholder because of [`MAX_ALIAS_BYTES`].
    pub refused_alias: Option<Range<usize>>,
}

pub(crate) struct YamlError {
    pub at: usize,
    pub cause: String,
}

pub(crate) fn transcribe(parent: &str, range: Range<usize>) -> Result<Transcribed, YamlError> {
    let mut offsets = Offsets { text: &parent[..range.end], characters: 0, bytes: range.start };
    let mut writer = Writer {
        parent,
        layer: Layer::new(Fidelity::Yaml),
        open: Vec::new(),
        anchored: HashMap::new(),
        alias_budget: MAX_ALIAS_BYTES,
        refused_alias: None,
        ignored: 0,
        last_end: range.start,
    };
    writer.layer.anchor(range.start);
    for event in Parser::new_from_str(&parent[range]) {
        let (event, span) = event.map_err(|error| YamlError {
            at: offsets.byte(error.marker().index()),
            cause: format!("in YAML, {}", error.info()),
        })?;
        writer.event(event, offsets.byte(span.start.index())..offsets.byte(span.end.index()));
    }
    Ok(Transcribed { layer: writer.layer, refused_alias: writer.refused_alias })
}

/// The parser counts characters. This follows along in bytes.
struct Offsets<'a> {
    text: &'a str,
    characters: usize,
    bytes: usize,
}

impl Offsets<'_> {
    fn byte(&mut self, character: usize) -> usize {
        let (before, after) = self.text.split_at(self.bytes);
        for passed in after.chars().take(character.saturating_sub(self.characters)) {
            (self.characters, self.bytes) = (self.characters + 1, self.bytes + passed.len_utf8());
        }
        for passed in before.chars().rev().take(self.characters.saturating_sub(character)) {
            (self.characters, self.bytes) = (self.characters - 1, self.bytes - passed.len_utf8());
        }
        self.bytes
    }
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

/// The ranges in the layer of a mapping's key, and of the key with its value.
#[derive(Clone)]
struct Member {
    key: Range<usize>,
    whole: Range<usize>,
}

/// A node that has an anchor.
struct Anchored {
    range: Range<usize>,
    members: Vec<Member>,
}

struct Writer<'a> {
    parent: &'a str,
    layer: Layer,
    open: Vec<Container>,
    anchored: HashMap<usize, Anchored>,
    alias_budget: usize,
    refused_alias: Option<Range<usize>>,
    /// The current depth inside a container that JSON cannot hold.
    ignored: usize,
    last_end: usize,
}

impl Writer<'_> {
    fn event(&mut self, event: Event, span: Range<usize>) {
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
                match plain_value(&text, style, tag.as_deref()).filter(|_| !is_key) {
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
        let key = |layer: &Layer, member: &Member| layer.text[member.key.clone()].to_owned();
        let mut keys: HashSet<_> =
            container.members.iter().map(|it| key(&self.layer, it)).collect();
        for (anchor, span) in std::mem::take(&mut container.merges) {
            self.last_end = self.last_end.max(span.end);
            let separator = |layer: &Layer| if layer.text.ends_with("{\n") { "" } else { "," };
            if !self.spend_on(anchor, &span) {
                self.layer.push(&[separator(&self.layer), "..."].concat(), span);
                continue;
            }
            for member in &self.anchored[&anchor].members {
                if keys.insert(key(&self.layer, member)) {
                    self.layer.text.push_str(separator(&self.layer));
                    let start = self.layer.text.len();
                    self.layer.repeat(member.whole.clone());
                    let (key, whole) =
                        (start..start + member.key.len(), start..self.layer.text.len());
                    container.members.push(Member { key, whole });
                }
            }
        }
    }

    fn define(&mut self, anchor: usize, start: usize, members: Vec<Member>) {
        if anchor != 0 {
            self.anchored.insert(anchor, Anchored { range: start..self.layer.text.len(), members });
        }
    }

    /// Repeats an anchored node. Places in the copy point at the original, which is where a problem must be fixed.
    fn alias(&mut self, anchor: usize, span: Range<usize>) {
        if self.spend_on(anchor, &span) {
            self.layer.repeat(self.anchored[&anchor].range.clone());
        } else {
            self.layer.push("<alias>", span);
        }
    }

    /// Takes the size of an anchored node from the budget, and returns whether the node may be repeated.
    fn spend_on(&mut self, anchor: usize, alias: &Range<usize>) -> bool {
        let Some(node) = self.anchored.get(&anchor) else { return false };
        let left = self.alias_budget.checked_sub(node.range.len());
        match left {
            Some(left) => self.alias_budget = left,
            None => _ = self.refused_alias.get_or_insert(alias.clone()),
        }
        left.is_some()
    }

    /// Writes a string, matching each character with its spelling so that a message inside it can be located.
    fn string(&mut self, text: &str, style: ScalarStyle, span: Range<usize>) {
        let quotes =
            usize::from(matches!(style, ScalarStyle::SingleQuoted | ScalarStyle::DoubleQuoted));
        let mut spelled = self.parent.get(span.start + quotes..span.end).unwrap_or_default();
        self.layer.push("\"", span.start..span.start + quotes);
        for character in text.chars() {
            let mut length = 0;
            while let Some(next) = spelled.chars().next() {
                let (next, size) = match (next, style) {
                    ('\\', ScalarStyle::DoubleQuoted) => escape::decode(spelled.as_bytes()),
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
        self.layer.push("\"", span.end - quotes.min(span.end)..span.end);
    }
}

/// The JSON for a scalar that YAML's core schema does not read as a string.
fn plain_value<'a>(text: &'a str, style: ScalarStyle, tag: Option<&Tag>) -> Option<&'a str> {
    if style != ScalarStyle::Plain || tag.is_some_and(|tag| tag.suffix == "str") {
        return None;
    }
    match text {
        "" | "~" | "null" | "Null" | "NULL" => Some("null"),
        "true" | "True" | "TRUE" => Some("true"),
        "false" | "False" | "FALSE" => Some("false"),
        _ => json::is_number(text).then_some(text),
    }
}
