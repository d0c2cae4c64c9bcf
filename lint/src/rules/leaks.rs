//! Sensitive text in completions. [`mcplumb_secrets`] finds it, and these rules say where it
//! must not be.

use mcplumb_scan::json::Json;
use mcplumb_secrets::{Class, Leak};

use crate::context::RuleContext;
use crate::location::COMPLETION_VALUES;
use crate::registry::Registry;
use crate::rule::{Example, Rule, Severity};

const CLAUSE: &str = r#"SEP-2293, "Security Implications""#;

static LEAKED_CREDENTIAL: Rule = Rule {
    name: "leaked-credential",
    severity: Severity::Error,
    what: "A completion's value, title or description holds a token, a key or a password.",
    why: "Suggestions are shown while the user types, and end up in logs and screenshots.",
    clause: CLAUSE,
    example: None,
};

static LEAKED_PERSONAL_DATA: Rule = Rule {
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

static LEAKED_INTERNAL_DETAIL: Rule = Rule {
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

pub(super) fn register(registry: &mut Registry) {
    registry
        .rules(&[&LEAKED_CREDENTIAL, &LEAKED_PERSONAL_DATA, &LEAKED_INTERNAL_DETAIL])
        .on_value(COMPLETION_VALUES, check_completion);
}

fn check_completion(cx: &mut RuleContext<'_, '_>, values: Json<'_>) {
    if !cx.services.detector.may_have_leaks(values.raw()) {
        return;
    }
    for item in values.items() {
        check_text(cx, item, None);
        for (key, token) in item.members() {
            if key.is_str("value") {
                check_text(cx, token, None);
            } else if key.is_str("title") || key.is_str("description") {
                check_text(cx, token, Some(item));
            }
        }
    }
}

/// Checks a value or, with the `item` that it is in, a title or description.
#[inline(always)]
fn check_text(cx: &mut RuleContext<'_, '_>, token: Json<'_>, item: Option<Json<'_>>) {
    let Some(text) = token.as_str() else { return };
    let leaks = cx.services.detector.find(&text);
    if !leaks.is_empty() {
        let value = item.map(|it| it.get("value").and_then(Json::as_str).unwrap_or_default());
        report_worst(cx, token, &leaks, &text, value.as_deref());
    }
}

fn rule_for(leak: &Leak) -> (&'static Rule, &'static str) {
    match leak.class {
        Class::Credential => (&LEAKED_CREDENTIAL, "remove it, and revoke it if it is real"),
        Class::Personal => (&LEAKED_PERSONAL_DATA, "describe the entry without it"),
        Class::Internal => (&LEAKED_INTERNAL_DETAIL, "describe the entry without it"),
    }
}

/// What `value` shows too is no leak. A credential is reported all the same, but only once.
#[cold]
fn report_worst(
    cx: &mut RuleContext<'_, '_>,
    token: Json<'_>,
    leaks: &[Leak],
    text: &str,
    value: Option<&str>,
) {
    let is_credential = |leak: &Leak| leak.class == Class::Credential;
    let value_is_reported =
        value.is_some_and(|value| cx.services.detector.find(value).iter().any(is_credential));
    let value = essence(value.unwrap_or(text));
    let is_new = |leak: &&Leak| {
        (is_credential(leak) && !value_is_reported)
            || !value.contains(&essence(&text[leak.range.clone()]))
    };
    let rank = |leak: &Leak| {
        Some((cx.diagnostics.severity(rule_for(leak).0)?, std::cmp::Reverse(leak.class)))
    };
    // The first of the most severe leaks, among the rules that are on.
    let Some(leak) = leaks.iter().rev().filter(is_new).max_by_key(|leak| rank(leak)) else {
        return;
    };
    let (rule, help) = rule_for(leak);
    cx.report(rule, token, format!("this suggestion shows {}", leak.what), help)
        .credentials_in(text, leaks.iter().filter(|it| is_credential(leak) && is_credential(it)));
}

/// A title may dress up its value: `+44 20 7946 0123` tells no more than `442079460123`.
fn essence(text: &str) -> String {
    text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
