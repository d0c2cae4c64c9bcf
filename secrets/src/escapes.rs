//! Looks through the escapes of JSON, Python, CSV, Markdown, URLs and XML, however they are nested.

use std::ops::Range;

use memchr::memchr3_iter;

/// JSON in a JSON string in a log record has two layers, so this leaves room to spare.
const MAX_LAYERS: usize = 5;
const ENTITIES: [(&str, char); 5] =
    [("quot;", '"'), ("apos;", '\''), ("amp;", '&'), ("lt;", '<'), ("gt;", '>')];

/// Runs `search` on `text` and on each decoding of it, and returns what it finds as ranges of
/// `text`. No range starts or ends inside an escape. `range_of` gives access to a result's range.
pub(crate) fn search_layers<T>(
    text: &str,
    search: &impl Fn(&str) -> Vec<T>,
    range_of: fn(&mut T) -> &mut Range<usize>,
) -> Vec<T> {
    search_below(text, search, range_of, MAX_LAYERS)
}

fn search_below<T>(
    text: &str,
    search: &impl Fn(&str) -> Vec<T>,
    range_of: fn(&mut T) -> &mut Range<usize>,
    layers: usize,
) -> Vec<T> {
    let mut found = search(text);
    let Some(decoded) = Decoded::of(text).filter(|_| layers > 0) else { return found };
    for range in found.iter_mut().map(range_of) {
        *range = decoded.widen(range);
    }
    let mut deeper = search_below(&decoded.text, search, range_of, layers - 1);
    for range in deeper.iter_mut().map(range_of) {
        *range = decoded.source_offset(range.start)..decoded.source_offset(range.end);
    }
    found.append(&mut deeper);
    found
}

/// A text with one layer of escapes removed.
struct Decoded {
    text: String,
    escapes: Vec<Escape>,
}

struct Escape {
    source: Range<usize>,
    /// The offset just past its character in the decoded text.
    end: usize,
}

impl Decoded {
    /// Returns `None` if `source` has no escapes.
    fn of(source: &str) -> Option<Self> {
        let (mut text, mut escapes, mut copied) = (String::new(), Vec::new(), 0);
        let mut starts: Vec<_> = memchr3_iter(b'\\', b'%', b'&', source.as_bytes()).collect();
        // CSV doubles its quotes, which shows where the key of a JSON object ends.
        if source.contains(r#""":"#) {
            starts.extend(source.match_indices(r#""""#).map(|(start, _)| start));
            starts.sort_unstable();
        }
        for start in starts {
            if start >= copied
                && let Some((character, length)) = escape(&source[start..])
            {
                text.push_str(&source[copied..start]);
                text.push(character);
                copied = start + length;
                escapes.push(Escape { source: start..copied, end: text.len() });
            }
        }
        (copied > 0).then(|| Self { text: text + &source[copied..], escapes })
    }

    fn source_offset(&self, offset: usize) -> usize {
        let before = &self.escapes[..self.escapes.partition_point(|it| it.end <= offset)];
        before.last().map_or(offset, |last| last.source.end + (offset - last.end))
    }

    /// Extends a range of the source to whole escapes.
    fn widen(&self, range: &Range<usize>) -> Range<usize> {
        let around = |offset: usize| {
            let next = self.escapes.partition_point(|it| it.source.end <= offset);
            self.escapes.get(next).map(|it| &it.source).filter(|it| it.start < offset)
        };
        around(range.start).map_or(range.start, |it| it.start)
            ..around(range.end).map_or(range.end, |it| it.end)
    }
}

/// The character that the escape at the start of `text` stands for, and the escape's length.
fn escape(text: &str) -> Option<(char, usize)> {
    let number = |digits: Range<usize>, radix| {
        let spelled = text.get(digits.clone()).filter(|it| !it.starts_with('+'))?;
        let code = u32::from_str_radix(spelled, radix).ok()?;
        Some((char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER), digits.end))
    };
    match text.as_bytes() {
        [b'\\', b'u', ..] => number(2..6, 16),
        [b'\\', b'x', ..] => number(2..4, 16),
        [b'\\', b'n', ..] => Some(('\n', 2)),
        [b'\\', b'r' | b't' | b'b' | b'f', ..] => Some((' ', 2)),
        [b'\\', next, ..] if next.is_ascii_punctuation() => Some((char::from(*next), 2)),
        [b'"', b'"', ..] => Some(('"', 2)),
        [b'%', ..] => number(1..3, 16),
        [b'&', b'#', rest @ ..] => {
            let end = 2 + rest.iter().take(8).position(|byte| *byte == b';')?;
            let code = if rest[0] == b'x' { number(3..end, 16) } else { number(2..end, 10) };
            Some((code?.0, end + 1))
        }
        [b'&', ..] => {
            let (name, character) = ENTITIES.iter().find(|it| text[1..].starts_with(it.0))?;
            Some((*character, 1 + name.len()))
        }
        _ => None,
    }
}
