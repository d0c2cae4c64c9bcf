//! Any YAML, read by the YAML parser.

use std::collections::BTreeSet;
use std::ops::Range;

use saphyr_parser::{Event, Parser, ScalarStyle};

use super::anchors::Anchors;
use super::lines::{anchor_name, is_indicator, quoted_end, skip_properties};
use super::nodes::{MAIN, Transcribed};
use super::spelling::push_masked;
use super::writer::Writer;
use crate::derive::Layer;

/// Whole documents, or some entries of a block in a document that is too large to hold.
pub(crate) struct Part<'a> {
    pub range: Range<usize>,
    /// The column in which the range starts.
    pub column: usize,
    pub is_whole: bool,
    /// The document's `%TAG` lines, if they come before the range.
    pub directives: &'a str,
}

pub(crate) struct YamlError {
    pub at: usize,
    pub cause: String,
}

pub(super) fn transcribe(
    parent: &str,
    part: &Part<'_>,
    anchors: &mut Anchors,
) -> Result<Transcribed, YamlError> {
    let mut writer = Writer::new(parent, part.range.start, anchors.spent);
    let mut names = if part.is_whole { Vec::new() } else { aliased_names(parent, part) };
    names.retain(|(_, name)| anchors.has_dropped || anchors.get(name).is_some());
    for (index, (id, name)) in names.iter_mut().enumerate() {
        *id = index + 1;
        writer.nodes.restore(*id, anchors.get(name));
    }
    let declared = names.clone();
    parse(parent, part, &declared, |event, span, anchor| {
        names.extend(anchor);
        writer.event(event, span);
    })?;
    anchors.spent = writer.nodes.spent;
    for (id, name) in names.into_iter().filter(|_| !part.is_whole) {
        match writer.nodes.save(id) {
            Some(node) => anchors.save(name, node),
            None => anchors.drop_node(name),
        }
    }
    Ok(writer.nodes.finish(part.is_whole))
}

/// Rewrites a text that ends early, and leaves open what is open there. Also returns where its last node starts.
pub(crate) fn transcribe_start(parent: &str, part: &Part<'_>) -> (Layer, usize) {
    let mut writer = Writer::new(parent, part.range.start, 0);
    let (mut length, mut last_start) = (0, part.range.start);
    let _ = parse(parent, part, &aliased_names(parent, part), |event, span, _| {
        let is_end = matches!(
            event,
            Event::MappingEnd | Event::SequenceEnd | Event::DocumentEnd | Event::StreamEnd
        );
        let start = span.start;
        writer.event(event, span);
        if !is_end {
            (length, last_start) = (writer.nodes.layers[MAIN].text.len(), start);
        }
    });
    let mut layer = writer.nodes.layers.swap_remove(MAIN);
    layer.truncate(length);
    (layer, last_start)
}

/// The id that the parser gives an anchor, and its name.
type Anchor<'a> = (usize, &'a str);

/// Every name that an alias in the part may have, without an id.
fn aliased_names<'a>(parent: &'a str, part: &Part<'_>) -> Vec<Anchor<'a>> {
    let text = &parent[part.range.clone()];
    let names = text.match_indices('*').filter_map(|(at, _)| {
        let may_start_node = text[..at].ends_with([' ', '\t', '\n', '[', '{', ',', ':']);
        let name = may_start_node.then(|| anchor_name(&text[at + 1..]))?;
        (!name.is_empty() && !name.contains(char::is_control)).then_some((0, name))
    });
    names.collect::<BTreeSet<_>>().into_iter().collect()
}

/// Calls `visit` with each event, its range without properties, and the anchor that it defines. The anchors that
/// are `declared` get the first ids.
fn parse<'a>(
    parent: &'a str,
    part: &Part<'_>,
    declared: &[Anchor<'_>],
    mut visit: impl FnMut(Event, Range<usize>, Option<Anchor<'a>>),
) -> Result<(), YamlError> {
    let Range { start, end } = part.range;
    let text = &parent[..end];
    // The parser knows only the anchors in its input, so one more entry in front declares the others.
    let mut input = " ".repeat(part.column);
    if !declared.is_empty() {
        let entry = if is_indicator(text.as_bytes(), start, b'-') { "-" } else { "_:" };
        let anchors: String = declared.iter().map(|(_, name)| format!("&{name} ~,")).collect();
        input = format!("{input}{entry} [{anchors}]\n{input}");
    }
    if !part.directives.is_empty() {
        input = format!("{}---\n{input}", part.directives);
    }
    let added = input.chars().count();
    push_masked(&mut input, &parent[start..end]);
    let mut offsets = Offsets { text, characters: added, bytes: start };
    let mut is_open = false;
    for event in Parser::new_from_str(&input) {
        let (event, span) = event.map_err(|error| YamlError {
            at: offsets.byte(error.marker().index().max(added)),
            cause: error.info().to_owned(),
        })?;
        if is_open && span.start.index() < added {
            continue;
        }
        let [from, to] = [span.start, span.end].map(|it| offsets.byte(it.index().max(added)));
        let (name, span) = match &event {
            Event::Scalar(..) | Event::MappingStart(..) | Event::SequenceStart(..) => {
                is_open = true;
                let (name, content) = skip_properties(&text[from..to]);
                (name, content_range(text, to - content.len()..to, &event))
            }
            _ => (None, from..to),
        };
        let id = match event {
            Event::Scalar(_, _, id, _)
            | Event::MappingStart(id, _)
            | Event::SequenceStart(id, _) => id,
            _ => 0,
        };
        visit(event, span, name.map(|name| (id, name)));
    }
    Ok(())
}

/// The range of a node's first token. The parser includes the spaces and the comment after some.
fn content_range(text: &str, Range { start, end }: Range<usize>, event: &Event) -> Range<usize> {
    let content = &text[start..end];
    let length = match event {
        Event::Scalar(_, ScalarStyle::SingleQuoted | ScalarStyle::DoubleQuoted, ..) => {
            quoted_end(content.as_bytes(), 0).unwrap_or(content.len())
        }
        Event::Scalar(..) => content.trim_ascii_end().len(),
        _ => usize::from(content.starts_with(['{', '['])),
    };
    start..start + length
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
