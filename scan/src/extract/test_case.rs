//! Test cases in fixtures, which hold a message beside what should come of it.

use crate::json::{Json, Kind};

const FAILURES: [&str; 4] = ["error", "fail", "invalid", "reject"];

/// Whether an object has a member such as `"expectError": true`, `"expect": "rejected"` or `"valid": false`.
pub(super) fn expects_failure(case: Json<'_>) -> bool {
    let names_failure = |token: Json<'_>| {
        let text = token.raw();
        text.len() <= 32 && FAILURES.iter().any(|word| text.to_ascii_lowercase().contains(word))
    };
    let is_set = |value: Json<'_>| !matches!(value.raw(), "false" | "null" | "\"\"" | "0");
    let sets_failure = |(key, value)| names_failure(key) && is_set(value);
    case.members().any(|(key, value)| {
        let starts_with = |word: &str| {
            key.raw().get(1..=word.len()).is_some_and(|it| it.eq_ignore_ascii_case(word))
        };
        match value.kind() {
            _ if key.is_str("valid") => value.as_bool() == Some(false),
            _ if !["expect", "should", "want"].into_iter().any(starts_with) => false,
            _ if names_failure(key) => is_set(value),
            Kind::String => names_failure(value),
            _ => value.members().any(sets_failure),
        }
    })
}
