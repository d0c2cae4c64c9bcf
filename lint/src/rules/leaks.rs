//! Sensitive text in completions. [`mcplumb_secrets`] finds it; these rules say where it is a fault.

use mcplumb_scan::json::Json;
use mcplumb_secrets::{Class, Leak};

use super::Case;
use crate::{Example, Rule, Severity};

const CLAUSE: &str = r#"SEP-2293, "Security Implications""#;

pub(crate) static LEAKED_CREDENTIAL: Rule = Rule {
    name: "leaked-credential",
    severity: Severity::Error,
    what: "A completion's value, title or description holds a token, a key or a password.",
    why: "Suggestions are shown while the user types, and end up in logs and screenshots.",
    clause: CLAUSE,
    example: None,
};

pub(crate) static LEAKED_PERSONAL_DATA: Rule = Rule {
    name: "leaked-personal-data",
    severity: Severity::Error,
    what: "A title or description shows an e-mail address, or a phone, card, bank or identity \
           number, that the value does not.",
    why: "Display text must not tell more than the plain value would have.",
    clause: CLAUSE,
    example: Some(Example {
        setup: &[],
        bad: r#"{"completion":{"values":[{"value":"desk-7","title":"Front desk, +44 20 7946 0123"}]}}"#,
        good: r#"{"completion":{"values":[{"value":"desk-7","title":"Front desk"}]}}"#,
    }),
};

pub(crate) static LEAKED_INTERNAL_DETAIL: Rule = Rule {
    name: "leaked-internal-detail",
    severity: Severity::Warning,
    what: "A title or description shows a private address, an internal host name or a home \
           folder that the value does not.",
    why: "These map a network, or name a user, for anyone who may ask for suggestions.",
    clause: CLAUSE,
    example: Some(Example {
        setup: &[],
        bad: r#"{"completion":{"values":[{"value":"replica-2","title":"Replica on 10.20.4.17"}]}}"#,
        good: r#"{"completion":{"values":[{"value":"replica-2","title":"Second replica"}]}}"#,
    }),
};

/// Checks an item's value or, with that `value` beside it, its title or description.
#[inline]
pub(crate) fn check<'a>(case: &mut Case<'a, '_>, token: Json<'a>, text: &str, value: Option<&str>) {
    let leaks = case.linter.detector.find(text);
    if !leaks.is_empty() {
        report_gravest(case, token, &leaks, text, value);
    }
}

/// What `value` shows too is no leak. A credential is a fault all the same, and is reported once.
#[cold]
fn report_gravest<'a>(
    case: &mut Case<'a, '_>,
    token: Json<'a>,
    leaks: &[Leak],
    text: &str,
    value: Option<&str>,
) {
    let is_credential = |leak: &Leak| leak.class == Class::Credential;
    let value_is_reported =
        value.is_some_and(|value| case.linter.detector.find(value).iter().any(is_credential));
    let value = essence(value.unwrap_or(text));
    let is_fault = |leak: &&Leak| {
        (is_credential(leak) && !value_is_reported)
            || !value.contains(&essence(&text[leak.range.clone()]))
    };
    let Some(leak) = leaks.iter().filter(is_fault).min_by_key(|leak| leak.class) else { return };
    let (rule, help) = match leak.class {
        Class::Credential => (&LEAKED_CREDENTIAL, "remove it, and revoke it if it is real"),
        Class::Personal => (&LEAKED_PERSONAL_DATA, "describe the entry without it"),
        Class::Internal => (&LEAKED_INTERNAL_DETAIL, "describe the entry without it"),
    };
    case.faults.report(rule, token, format!("this suggestion shows {}", leak.what), help);
}

/// A title may dress up its value: `+44 20 7946 0123` tells no more than `442079460123`.
fn essence(text: &str) -> String {
    text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
