//! Strings and numbers to try. The caller checks which of them a schema allows.

use mcplumb_schema::{Bound, Number, Pattern, Text};
use regex_syntax::hir::{Class, Hir, HirKind};
use serde_json::{Value, json};

/// No vector has a longer string or array than this, so that it stays readable.
pub const LONGEST: usize = 1024;

/// SDKs check some formats, so a valid vector has to look real. These go by format, or else by key.
const SAMPLES: [(&str, &str); 13] = [
    ("uri", "file:///notes.txt"),
    ("uri-template", "file:///{name}"),
    ("byte", "aGk="),
    ("email", "ada@example.com"),
    ("date", "2025-01-31"),
    ("date-time", "2025-01-31T12:00:00Z"),
    ("uuid", "123e4567-e89b-42d3-a456-426614174000"),
    ("lastModified", "2025-01-31T12:00:00Z"),
    ("createdAt", "2025-01-31T12:00:00Z"),
    ("lastUpdatedAt", "2025-01-31T12:00:00Z"),
    ("mimeType", "text/plain"),
    ("resultType", "complete"),
    ("$schema", "https://json-schema.org/draft/2020-12/schema"),
];

/// Strings that may be valid, the most natural first.
pub fn strings(text: &Text, key: &str) -> Vec<Value> {
    let sample = |name: &str| SAMPLES.iter().find(|(known, _)| *known == name).map(|(_, it)| *it);
    let natural = text.format.as_deref().and_then(sample).or(sample(key)).unwrap_or("text");
    let mut strings = vec![natural.to_owned(), "a".repeat(text.min_length.clamp(1, LONGEST))];
    for repeats in [1, 0, text.min_length.min(LONGEST)] {
        strings.extend(text.patterns.iter().filter_map(|pattern| matching(pattern, repeats)));
    }
    if !text.patterns.is_empty() {
        strings.extend(SAMPLES.map(|(_, sample)| sample.to_owned()));
    }
    strings.push(String::new());
    strings.into_iter().map(Value::from).collect()
}

/// A string that `pattern` matches, where each repetition goes on for about `repeats` turns.
pub fn matching(pattern: &Pattern, repeats: usize) -> Option<String> {
    let translated = jsonschema_regex::to_standard_regex(pattern.as_str()).ok()?;
    spell(&regex_syntax::parse(&translated).ok()?, repeats)
}

fn spell(hir: &Hir, repeats: usize) -> Option<String> {
    let text = match hir.kind() {
        HirKind::Empty | HirKind::Look(_) => String::new(),
        HirKind::Literal(bytes) => String::from_utf8(bytes.0.to_vec()).ok()?,
        HirKind::Class(Class::Unicode(class)) => {
            let has =
                |c: &char| class.iter().any(|range| (range.start()..=range.end()).contains(c));
            ['a', '1', 'A']
                .into_iter()
                .find(has)
                .or(class.iter().next().map(|it| it.start()))?
                .into()
        }
        HirKind::Class(Class::Bytes(_)) => return None,
        HirKind::Capture(group) => spell(&group.sub, repeats)?,
        HirKind::Concat(parts) => {
            parts.iter().map(|it| spell(it, repeats)).collect::<Option<_>>()?
        }
        HirKind::Alternation(parts) => parts.iter().find_map(|it| spell(it, repeats))?,
        HirKind::Repetition(it) => {
            let count = repeats.clamp(it.min as usize, it.max.unwrap_or(u32::MAX) as usize);
            spell(&it.sub, repeats)?.repeat(count.min(LONGEST + 1))
        }
    };
    (text.len() <= LONGEST).then_some(text)
}

/// Numbers that may be valid, the most natural first.
pub fn numbers(number: &Number) -> Vec<Value> {
    let bounds =
        [&number.minimum, &number.maximum].map(|it| it.as_ref().map(|it| it.value.to_f64()));
    let step = number.multiple_of.as_ref().map_or(1.0, |step| step.to_f64());
    let near = bounds.into_iter().flatten().map(|bound| (bound / step).round());
    let near = near.flat_map(|steps| [steps, steps + 1.0, steps - 1.0]).map(|steps| steps * step);
    let middle = bounds[0].zip(bounds[1]).map(|(low, high)| low.midpoint(high));
    [1.0, step].into_iter().chain(near).chain(middle).map(json_number).collect()
}

/// The bound itself, and a number just outside it.
pub fn around(bound: &Bound, outwards: f64) -> [Value; 2] {
    let at = bound.value.to_json().map_or(Value::Null, Value::Number);
    [at, json_number(bound.value.to_f64() + outwards)]
}

fn json_number(value: f64) -> Value {
    if value.fract() == 0.0 && value.abs() < 2f64.powi(63) {
        json!(value as i64)
    } else {
        json!(value)
    }
}
