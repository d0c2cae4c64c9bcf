//! The strings of a completion's items. These are among the hottest loops of a run.

use std::hash::{BuildHasher, Hasher};

use foldhash::HashMap;
use mcplumb_scan::json::{Json, Kind};

use crate::context::RuleContext;
use crate::location::COMPLETION_VALUES;
use crate::registry::Registry;
use crate::rule::{Example, Rule, Severity};

static DUPLICATE_COMPLETION_VALUE: Rule = Rule {
    name: "duplicate-completion-value",
    severity: Severity::Warning,
    what: "A completion offers the same value twice.",
    why: "The server gets only the value back, so it cannot tell which entry the user chose.",
    clause: r#"SEP-2293, "Client Behaviour""#,
    example: Some(Example {
        setup: &[],
        bad: r#"{"completion":{"values":["a",{"value":"a","title":"Again"}]}}"#,
        good: r#"{"completion":{"values":["a",{"value":"b","title":"Again"}]}}"#,
    }),
};

static CONTROL_CHARACTER_IN_COMPLETION: Rule = Rule {
    name: "control-character-in-completion",
    severity: Severity::Warning,
    what: "Text that a client displays has a control character or a bidirectional override. A \
           description may have line breaks and tabs.",
    why: "These can rewrite a terminal, or make one entry look like another.",
    clause: r#"SEP-2293, "Security Implications""#,
    example: Some(Example {
        setup: &[],
        bad: r#"{"completion":{"values":[{"value":"a","title":"Safe\u001b[2J"}]}}"#,
        good: r#"{"completion":{"values":[{"value":"a","title":"Safe"}]}}"#,
    }),
};

pub(super) fn register(registry: &mut Registry) {
    registry.rules(&[&DUPLICATE_COMPLETION_VALUE]).on_value(COMPLETION_VALUES, check_duplicates);
    registry
        .rules(&[&CONTROL_CHARACTER_IN_COMPLETION])
        .on_value(COMPLETION_VALUES, check_characters);
}

/// A plain item is its own value.
#[inline(always)]
fn value_of(item: Json<'_>) -> Option<Json<'_>> {
    let value = if item.kind() == Kind::Object { item.get("value")? } else { item };
    (value.kind() == Kind::String).then_some(value)
}

fn check_duplicates(cx: &mut RuleContext<'_, '_>, values: Json<'_>) {
    let mut sieve = Sieve([0; 64]);
    if values.items().all(|item| value_of(item).is_none_or(|value| sieve.insert(&value.bytes()))) {
        return;
    }
    let mut seen = HashMap::default();
    for (item, value) in values.items().filter_map(|item| Some((item, value_of(item)?))) {
        let first = *seen.entry(value.bytes()).or_insert(item);
        if !first.same(item) {
            let (first, help) = (cx.mark(first), "remove one, or give each a value of its own");
            cx.report(&DUPLICATE_COMPLETION_VALUE, item, "this value is offered twice", help)
                .related(Some(first), "first offered here");
        }
    }
}

/// A Bloom filter, which rules out duplicates in most lists without an allocation or a branch.
struct Sieve([u64; 64]);

impl Sieve {
    /// Returns whether the value is certainly new.
    #[inline(always)]
    fn insert(&mut self, value: &[u8]) -> bool {
        let mut hasher = foldhash::fast::FixedState::default().build_hasher();
        hasher.write(value);
        let hash = hasher.finish();
        let bits =
            [16, 24, 32, 40].iter().fold(0, |bits, shift| bits | 1 << ((hash >> shift) % 64));
        let word = &mut self.0[(hash >> 58) as usize];
        std::mem::replace(word, *word | bits) & bits != bits
    }
}

fn check_characters(cx: &mut RuleContext<'_, '_>, values: Json<'_>) {
    if !may_have_controls(values.raw()) {
        return;
    }
    let is_override = |c| matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    for item in values.items() {
        let displayed = item.get("title").or(value_of(item));
        for (token, allowed) in [(displayed, ""), (item.get("description"), "\n\r\t")] {
            let Some((token, text)) = token.zip(token.and_then(Json::as_str)) else { continue };
            let mut suspects = text.chars().filter(|c| c.is_control() || is_override(*c));
            if let Some(found) = suspects.find(|c| !allowed.contains(*c)) {
                let kind = if found.is_control() { "control" } else { "bidirectional" };
                let message =
                    format!("this text has the {kind} character U+{:04X}", u32::from(found));
                cx.report(
                    &CONTROL_CHARACTER_IN_COMPLETION,
                    token,
                    message,
                    "strip it before sending",
                );
            }
        }
    }
}

/// In a JSON string, every control or bidirectional character starts with one of these bytes.
fn may_have_controls(json: &str) -> bool {
    let bytes = json.as_bytes();
    memchr::memchr3(b'\\', 0xc2, 0xe2, bytes).or_else(|| memchr::memchr(0x7f, bytes)).is_some()
}
