//! Small values, chosen to be awkward.

use fastrand::Rng;
use mcplumb_schema::{Decimal, Number, Pattern, Text};
use regex_syntax::hir::{Class, Hir, HirKind};
use serde_json::{Value, json};

/// Keys that no MCP schema declares.
pub(crate) const UNKNOWN_KEYS: [&str; 5] = ["x-extra", "com.example/trace", "clé", "a~b", ""];

pub(crate) fn pick<'a, T>(rng: &mut Rng, choices: &'a [T]) -> &'a T {
    &choices[rng.usize(..choices.len())]
}

/// A value of each JSON type.
pub(crate) fn one_of_each_type() -> [Value; 7] {
    [json!(null), json!(true), json!(45), json!(0.5), json!("text"), json!([]), json!({})]
}

pub(crate) fn anything(rng: &mut Rng) -> Value {
    match rng.u8(..5) {
        0 => json!([50.0, null, "東京", [[]]]),
        1 => json!({"nested": {"fraction": -2.5, "nothing": null}, "whole": 50.0}),
        _ => pick(rng, &one_of_each_type()).clone(),
    }
}

/// Formats do not narrow the set, but the linter checks them.
pub(crate) fn string(rng: &mut Rng, text: &Text) -> Value {
    if !text.patterns.is_empty() {
        let pattern = pick(rng, &text.patterns);
        return matching(rng, pattern).into();
    }
    let choices: &[&str] = match text.format.as_deref() {
        Some("uri") => &["file:///notes/a%20b.md", "https://example.com/?q=1#top", "urn:x:1"],
        Some("uri-template") => &["file:///{path}", "notes://{topic}/{id}{?view}"],
        Some("byte") => &["", "aGk=", "AAEC/+8A"],
        _ => &["alpha", "two words", "", "45", "Café 東京 🦀", "\"quoted\" \\ /", "line\nbreak"],
    };
    let chosen = pick(rng, choices).chars();
    let length =
        chosen.clone().count().max(text.min_length).min(text.max_length.unwrap_or(usize::MAX));
    chosen.chain(std::iter::repeat('x')).take(length).collect::<String>().into()
}

/// Usually a string that `pattern` matches: lookarounds and backreferences are left to chance.
pub(crate) fn matching(rng: &mut Rng, pattern: &Pattern) -> String {
    let translated = jsonschema_regex::to_standard_regex(pattern.as_str()).unwrap_or_default();
    let mut bytes = Vec::new();
    if let Ok(hir) = regex_syntax::parse(&translated) {
        spell(rng, &hir, &mut bytes);
    }
    String::from_utf8_lossy(&bytes).into_owned()
}

fn spell(rng: &mut Rng, hir: &Hir, bytes: &mut Vec<u8>) {
    match hir.kind() {
        HirKind::Literal(literal) => bytes.extend(&literal.0),
        HirKind::Class(Class::Unicode(class)) => {
            let range = pick(rng, class.ranges());
            bytes.extend(rng.char(range.start()..=range.end()).to_string().bytes());
        }
        HirKind::Repetition(it) => {
            let count = rng.u32(it.min..=it.max.unwrap_or(u32::MAX).min(it.min + 4));
            (0..count).for_each(|_| spell(rng, &it.sub, bytes));
        }
        HirKind::Capture(group) => spell(rng, &group.sub, bytes),
        HirKind::Concat(parts) => parts.iter().for_each(|part| spell(rng, part, bytes)),
        HirKind::Alternation(choices) => {
            let choice = pick(rng, choices);
            spell(rng, choice, bytes);
        }
        _ => {}
    }
}

/// Numbers that `range` allows, its bounds among them. None if it is empty.
pub(crate) fn numbers(range: &Number) -> Vec<Value> {
    const LARGEST_SAFE_INTEGER: f64 = 9_007_199_254_740_991.0;
    let bounds: Vec<_> =
        range.minimum.iter().chain(&range.maximum).map(|it| it.value.to_f64()).collect();
    let mut candidates: Vec<_> =
        bounds.iter().flat_map(|it| [*it, it.ceil(), it.floor()]).collect();
    candidates.extend([0.0, 1.0, 50.0, -3.0, 0.5, -2.25, 1e-7, LARGEST_SAFE_INTEGER]);
    if range.minimum.iter().chain(&range.maximum).any(|bound| bound.exclusive) {
        candidates.extend(bounds.iter().flat_map(|it| [it + 1.0, it - 1.0]));
        candidates.push(bounds[0].midpoint(bounds[bounds.len() - 1]));
    }
    if let Some(step) = range.multiple_of.as_ref().map(Decimal::to_f64) {
        let counts = bounds.iter().chain(&[0.0]).map(|bound| (bound / step).round());
        candidates.extend(
            counts.flat_map(|count| (-2..=2).map(move |by| (count + f64::from(by)) * step)),
        );
    }
    let spellings = |value: f64| {
        let whole = (value as i64 as f64 == value).then(|| json!(value as i64));
        // A long whole number is written without a fraction, which every reader keeps exact.
        let float = (whole.is_none() || value.abs() < 1e9).then(|| json!(value));
        whole.into_iter().chain(float)
    };
    let is_allowed = |value: &Value| value.as_number().is_some_and(|it| range.allows(&it.into()));
    candidates.into_iter().flat_map(spellings).filter(is_allowed).collect()
}
