//! YAML rewritten as JSON, one value for each document.

use std::collections::HashMap;
use std::ops::Range;

use saphyr_parser::{Event, Parser, ScalarStyle, Tag};

use super::Layer;
use crate::escape;
use crate::item::Fidelity;
use crate::json;

/// Aliases may add this many bytes. Past that they become placeholders, so that a small file cannot fill the memory.
const ALIAS_BUDGET: usize = 4 << 20;

pub(crate) struct YamlError {
    pub at: usize,
    pub cause: String,
}

pub(crate) fn transcribe(parent: &str, range: Range<usize>) -> Result<Layer, YamlError> {
    let mut offsets = Offsets { text: &parent[..range.end], characters: 0, bytes: range.start };
    let mut writer = Writer {
        parent,
        layer: Layer::new(Fidelity::Yaml),
        open: Vec::new(),
        named: HashMap::new(),
        alias_budget: ALIAS_BUDGET,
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
    Ok(writer.layer)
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

struct Container {
    is_mapping: bool,
    /// Keys and values so far.
    nodes: usize,
    /// The latest key was `<<`.
    is_merging: bool,
    name: usize,
    start: usize,
}

struct Writer<'a> {
    parent: &'a str,
    layer: Layer,
    open: Vec<Container>,
    /// Where the nodes that have a YAML anchor are in the layer.
    named: HashMap<usize, Range<usize>>,
    alias_budget: usize,
    /// How deep we are in a container that JSON cannot hold.
    ignored: usize,
    last_end: usize,
}

impl Writer<'_> {
    fn event(&mut self, event: Event, span: Range<usize>) {
        let opens = matches!(event, Event::MappingStart(..) | Event::SequenceStart(..));
        let closes = matches!(event, Event::MappingEnd | Event::SequenceEnd);
        if self.ignored > 0 {
            self.ignored = self.ignored + usize::from(opens) - usize::from(closes);
        } else if closes {
            self.close(span);
        } else if opens || matches!(event, Event::Scalar(..) | Event::Alias(_)) {
            self.ignored = usize::from(!self.node(event, span) && opens);
        } else if event == Event::DocumentEnd {
            self.layer.text.push('\n');
        }
    }

    /// Writes a scalar or opens a container. False if something else stands in for it.
    fn node(&mut self, event: Event, span: Range<usize>) -> bool {
        let is_merge_key =
            matches!(&event, Event::Scalar(text, ScalarStyle::Plain, ..) if text == "<<");
        let mut is_key = false;
        if let Some(container) = self.open.last_mut() {
            is_key = container.is_mapping && container.nodes % 2 == 0;
            container.nodes += 1;
            if std::mem::replace(&mut container.is_merging, is_key && is_merge_key) {
                self.layer.push("...", span);
                return false;
            } else if container.nodes > 1 {
                self.layer.text.push(if container.is_mapping && !is_key { ':' } else { ',' });
            }
        }
        let start = self.layer.text.len();
        let is_mapping = matches!(event, Event::MappingStart(..));
        self.last_end = span.end;
        match event {
            _ if is_key && is_merge_key => {}
            Event::Scalar(text, style, name, tag) => {
                match plain_value(&text, style, tag.as_deref()).filter(|_| !is_key) {
                    Some(json) => self.layer.push(json, span),
                    None => self.string(&text, style, span),
                }
                self.name(name, start);
            }
            Event::Alias(name) if !is_key => self.alias(name, span),
            Event::MappingStart(name, _) | Event::SequenceStart(name, _)
                if !is_key && !self.parent[span.start..].starts_with("{{") =>
            {
                // The line break marks this as laid out by hand: an array is then a list, not a batch.
                self.layer.push(if is_mapping { "{\n" } else { "[\n" }, span);
                self.open.push(Container { is_mapping, nodes: 0, is_merging: false, name, start });
            }
            _ => {
                self.layer.push(if is_key { "\"?\"" } else { "<template>" }, span);
                return false;
            }
        }
        true
    }

    fn close(&mut self, span: Range<usize>) {
        let Some(container) = self.open.pop() else { return };
        // A block has no closing token, and the parser puts its end at whatever comes next.
        if self.parent[span.start..].starts_with(['}', ']']) {
            self.last_end = span.start + 1;
        }
        self.layer.push(if container.is_mapping { "}" } else { "]" }, self.last_end..self.last_end);
        self.name(container.name, container.start);
    }

    fn name(&mut self, name: usize, start: usize) {
        if name != 0 {
            self.named.insert(name, start..self.layer.text.len());
        }
    }

    /// Repeats a named node. Places in the copy point at the original, which is where a fault is mended.
    fn alias(&mut self, name: usize, span: Range<usize>) {
        let Some(original) =
            self.named.get(&name).filter(|original| original.len() <= self.alias_budget)
        else {
            return self.layer.push("<alias>", span);
        };
        self.alias_budget -= original.len();
        let Layer { text, anchors, .. } = &mut self.layer;
        let first = anchors.partition_point(|anchor| anchor.0 as usize <= original.start) - 1;
        let end = anchors.partition_point(|anchor| anchor.0 as usize <= original.end);
        let (copies, shift) = (anchors.len(), (text.len() - original.start) as u32);
        anchors.extend_from_within(first..end);
        anchors[copies..].iter_mut().for_each(|anchor| anchor.0 += shift);
        text.extend_from_within(original.clone());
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
