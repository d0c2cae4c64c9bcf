//! Operations on the byte ranges that are to be hidden.

use std::ops::Range;

/// Sorts ranges, and joins those that touch.
pub fn merged(mut ranges: Vec<Range<usize>>) -> Vec<Range<usize>> {
    ranges.sort_unstable_by_key(|range| range.start);
    ranges.dedup_by(|next, kept| {
        let touches = next.start <= kept.end;
        if touches {
            kept.end = kept.end.max(next.end);
        }
        touches
    });
    ranges
}

/// The parts of [`merged`] ranges that lie within `window`, counted from its start.
pub fn within(ranges: &[Range<usize>], window: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let Range { start, end } = window;
    let from = ranges.partition_point(|range| range.end <= start);
    let inside = ranges[from..].iter().take_while(move |range| range.start < end);
    inside.map(move |range| range.start.max(start) - start..range.end.min(end) - start)
}

/// Writes `*` for each character in the [`merged`] ranges, so that lines and columns stay true.
pub fn hide(text: &str, ranges: &[Range<usize>]) -> String {
    let mut hidden = String::with_capacity(text.len());
    let mut copied = 0;
    for range in ranges {
        hidden.push_str(&text[copied..range.start]);
        let blank = |character| if matches!(character, '\r' | '\n') { character } else { '*' };
        hidden.extend(text[range.clone()].chars().map(blank));
        copied = range.end;
    }
    hidden + &text[copied..]
}
