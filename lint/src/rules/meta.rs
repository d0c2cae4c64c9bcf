//! The keys of `_meta`, and of `extensions`, which follow the same grammar.

use mcplumb_scan::json::Json;
use mcplumb_schema::{meta, method};

use super::examples::STATELESS_READ;
use crate::context::RuleContext;
use crate::location::Location;
use crate::registry::Registry;
use crate::rule::{Example, Rule, Severity};
use crate::validate::Role;
use crate::wording::quote;

static INVALID_META_KEY: Rule = Rule {
    name: "invalid-meta-key",
    severity: Severity::Error,
    what: "A key of `_meta` or an extension's name is not a name with an optional dotted prefix, \
           such as `com.example/trace-id`. An extension needs the prefix.",
    why: "The grammar keeps the keys of different vendors, and of the protocol, apart.",
    clause: r#"2025-06-18 on, basic, "_meta"; 2026-07-28, basic/versioning, "Extension Negotiation""#,
    example: Some(Example {
        setup: &[],
        bad: r#"{"completion":{"values":[]},"_meta":{"trace id":"7"}}"#,
        good: r#"{"completion":{"values":[]},"_meta":{"com.example/trace-id":"7"}}"#,
    }),
};

static INVALID_TRACEPARENT: Rule = Rule {
    name: "invalid-traceparent",
    severity: Severity::Error,
    what: "The `traceparent` in `_meta` is not in the W3C Trace Context format. This is a warning \
           unless the message is known to be of 2026-07-28 or later.",
    why: "The receiver drops it, and the trace ends there.",
    clause: r#"2026-07-28, basic, "_meta""#,
    example: Some(Example {
        setup: &[STATELESS_READ],
        bad: r#"{"jsonrpc":"2.0","id":1,"result":{"resultType":"complete","messages":[],"_meta":{"traceparent":"trace-7"}}}"#,
        good: r#"{"jsonrpc":"2.0","id":1,"result":{"resultType":"complete","messages":[],"_meta":{"traceparent":"00-00000000000000000000000000000007-0000000000000001-01"}}}"#,
    }),
};

pub(super) fn register(registry: &mut Registry) {
    let client = &["params", "_meta", meta::CLIENT_CAPABILITIES, "extensions"];
    registry
        .rules(&[&INVALID_META_KEY, &INVALID_TRACEPARENT])
        .on_role(check_meta)
        .on_value(Location::call(method::DISCOVER, client), check_extensions)
        .on_value(
            Location::result(method::DISCOVER, &["capabilities", "extensions"]),
            check_extensions,
        );
}

/// Nearly every stateless message has these, so they are not parsed each time.
const USUAL_KEYS: [&str; 4] =
    [meta::PROTOCOL_VERSION, meta::CLIENT_CAPABILITIES, meta::CLIENT_INFO, meta::SERVER_INFO];

fn check_meta(cx: &mut RuleContext<'_, '_>, role: &Role<'_>, object: Json<'_>) {
    if !matches!(role, Role::Meta) || !cx.schema.profile.meta.has_key_format {
        return;
    }
    for (key, value) in object.members() {
        if !USUAL_KEYS.iter().any(|it| key.is_str(it)) {
            check_key(cx, key, false);
        }
        if key.is_str(meta::TRACEPARENT) {
            check_traceparent(cx, value);
        }
    }
}

fn check_extensions(cx: &mut RuleContext<'_, '_>, extensions: Json<'_>) {
    extensions.members().for_each(|(key, _)| check_key(cx, key, true));
}

fn check_key(cx: &mut RuleContext<'_, '_>, key: Json<'_>, needs_prefix: bool) {
    let Some(text) = key.as_str() else { return };
    let parts = text.split_once('/').map(|(prefix, name)| (prefix.split('.').all(is_label), name));
    let help = match parts.unwrap_or((!needs_prefix, &text)) {
        (false, _) => {
            "start with a prefix like `com.example/`: labels of letters, digits and hyphens"
        }
        (_, name) if name.is_empty() || is_word(name, b"-_.") => return,
        _ => "a name has letters and digits, and `-`, `_` or `.` only between them",
    };
    cx.report(&INVALID_META_KEY, key, format!("{} is not a valid key", quote(key)), help);
}

fn check_traceparent(cx: &mut RuleContext<'_, '_>, value: Json<'_>) {
    let text = value.as_str().unwrap_or_default();
    let is_hex = |part: &str| part.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'));
    // A later version may add fields.
    let fields = text.split('-').take(if text.starts_with("00") { 5 } else { 4 });
    if !(fields.clone().all(is_hex) && fields.map(str::len).eq([2, 32, 16, 2])) {
        let help = "join 2, 32, 16 and 2 lower-case hex digits with `-`";
        let is_shortened = cx.is_illustration() && text.contains(['.', '…', '<', '{']);
        let is_defined = cx.info.revision.is_some()
            && cx.schema.profile.meta.keys.iter().any(|key| key == meta::TRACEPARENT);
        cx.report(&INVALID_TRACEPARENT, value, "this is not a valid `traceparent`", help)
            .warning_if(!is_defined)
            .unless_placeholder(is_shortened);
    }
}

fn is_label(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_alphabetic()) && is_word(text, b"-")
}

fn is_word(text: &str, inside: &[u8]) -> bool {
    let is_end = |byte: Option<&u8>| byte.is_some_and(u8::is_ascii_alphanumeric);
    let bytes = text.as_bytes();
    is_end(bytes.first())
        && is_end(bytes.last())
        && bytes.iter().all(|byte| byte.is_ascii_alphanumeric() || inside.contains(byte))
}
