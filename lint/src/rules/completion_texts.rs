//! The strings of a completion's items. This is the hottest loop of a run.

use foldhash::HashSet;
use mcplumb_scan::json::Json;

use super::{Case, leaks};
use crate::envelope::hash;
use crate::fault::Faults;
use crate::{Example, Rule, Severity};

pub(crate) static DUPLICATE_COMPLETION_VALUE: Rule = Rule {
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

pub(crate) static CONTROL_CHARACTER_IN_COMPLETION: Rule = Rule {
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

pub(crate) fn check<'a>(case: &mut Case<'a, '_>, values: Json<'a>) {
    let mut sieve = Sieve::default();
    for item in values.items() {
        if let Some(value) = item.as_str() {
            sieve.add(&value);
            leaks::check(case, item, &value, None);
            continue;
        }
        let fields = Fields::of(item);
        let value = fields.value.and_then(Json::as_str);
        if let Some((token, value)) = fields.value.zip(value.as_deref()) {
            sieve.add(value);
            leaks::check(case, token, value, None);
        }
        for token in [fields.title, fields.description] {
            if let Some((token, text)) = token.zip(token.and_then(Json::as_str)) {
                leaks::check(case, token, &text, Some(value.as_deref().unwrap_or_default()));
            }
        }
    }
    if may_have_controls(values.raw()) {
        values.items().for_each(|item| check_characters(item, case.faults));
    }
    if sieve.may_have_duplicates {
        check_duplicates(values, case.faults);
    }
}

/// A plain item is its own value.
struct Fields<'a> {
    value: Option<Json<'a>>,
    title: Option<Json<'a>>,
    description: Option<Json<'a>>,
}

impl<'a> Fields<'a> {
    #[inline(always)]
    fn of(item: Json<'a>) -> Self {
        let mut fields = Self { value: Some(item), title: None, description: None };
        for (key, token) in item.members() {
            if key.is_str("value") {
                fields.value = Some(token);
            } else if key.is_str("title") {
                fields.title = Some(token);
            } else if key.is_str("description") {
                fields.description = Some(token);
            }
        }
        fields
    }
}

fn check_characters<'a>(item: Json<'a>, faults: &mut Faults<'a>) {
    let is_override = |c| matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let Fields { value, title, description } = Fields::of(item);
    for (token, allowed) in [(title.or(value), ""), (description, "\n\r\t")] {
        let Some((token, text)) = token.zip(token.and_then(Json::as_str)) else { continue };
        let mut unsafe_ones = text.chars().filter(|c| c.is_control() || is_override(*c));
        if let Some(found) = unsafe_ones.find(|c| !allowed.contains(*c)) {
            let kind = if found.is_control() { "control" } else { "bidirectional" };
            let message = format!("this text has the {kind} character U+{:04X}", u32::from(found));
            faults.report(
                &CONTROL_CHARACTER_IN_COMPLETION,
                token,
                message,
                "strip it before sending",
            );
        }
    }
}

/// In JSON text, every control or bidirectional character starts with one of these bytes.
fn may_have_controls(json: &str) -> bool {
    let is_suspect = |byte: u8| {
        (byte == b'\\') | (byte == 0x7f) | (byte == 0xc2) | (byte == 0xe2) | (byte < 0x20)
    };
    // No early exit, so that this compiles to vector instructions.
    json.bytes().fold(false, |any, byte| any | is_suspect(byte))
}

/// Rules out duplicates in most lists, with no allocation.
struct Sieve {
    hashes: [u16; 256],
    may_have_duplicates: bool,
}

impl Default for Sieve {
    fn default() -> Self {
        Self { hashes: [0; 256], may_have_duplicates: false }
    }
}

impl Sieve {
    const MAX_PROBES: u8 = 16;

    #[inline]
    fn add(&mut self, value: &str) {
        let hash = hash(value);
        let mark = (hash >> 8) as u16 | 1;
        for probe in 0..Self::MAX_PROBES {
            let slot = &mut self.hashes[usize::from((hash as u8).wrapping_add(probe))];
            if *slot == 0 {
                return *slot = mark;
            } else if *slot == mark {
                break;
            }
        }
        self.may_have_duplicates = true;
    }
}

fn check_duplicates<'a>(values: Json<'a>, faults: &mut Faults<'a>) {
    let mut seen = HashSet::default();
    for item in values.items() {
        if Fields::of(item).value.and_then(Json::as_str).is_some_and(|value| !seen.insert(value)) {
            let help = "remove one, or give each a value of its own";
            faults.report(&DUPLICATE_COMPLETION_VALUE, item, "this value is offered twice", help);
        }
    }
}
