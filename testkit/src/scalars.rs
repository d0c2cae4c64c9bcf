//! Small values, chosen to be awkward.

use fastrand::Rng;
use mcplumb_schema::Number;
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
pub(crate) fn string(rng: &mut Rng, format: Option<&str>) -> Value {
    let choices: &[&str] = match format {
        Some("uri") => &["file:///notes/a%20b.md", "https://example.com/?q=1#top", "urn:x:1"],
        Some("uri-template") => &["file:///{path}", "notes://{topic}/{id}{?view}"],
        Some("byte") => &["", "aGk=", "AAEC/+8A"],
        _ => &["alpha", "two words", "", "45", "Café 東京 🦀", "\"quoted\" \\ /", "line\nbreak"],
    };
    (*pick(rng, choices)).into()
}

/// Numbers that `range` allows, its bounds among them. None if it is empty.
pub(crate) fn numbers(range: &Number) -> Vec<Value> {
    const LARGEST_SAFE_INTEGER: f64 = 9_007_199_254_740_991.0;
    let bounds = range.minimum.into_iter().chain(range.maximum);
    let near_bounds = bounds.flat_map(|bound| [bound, bound.ceil(), bound.floor()]);
    let ordinary = [0.0, 1.0, 50.0, -3.0, 0.5, -2.25, 1e-7, LARGEST_SAFE_INTEGER];
    let allowed = near_bounds.chain(ordinary).filter(|value| range.allows(*value));
    let spellings = |value: f64| {
        let whole = (value as i64 as f64 == value).then(|| json!(value as i64));
        // serde_json may misread the last digit of a long number that is written as a float.
        let float = (whole.is_none() || value.abs() < 1e9).then(|| json!(value));
        whole.into_iter().chain(float)
    };
    allowed.flat_map(spellings).collect()
}
