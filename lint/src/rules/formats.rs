//! Strings that must have a certain form.

use iri_string::types::{IriStr, UriStr};
use mcplumb_scan::hints_at_cut;
use mcplumb_scan::json::Json;
use mcplumb_schema::method;

use crate::context::RuleContext;
use crate::location::{EACH, Location};
use crate::registry::Registry;
use crate::rule::{Example, Rule, Severity};
use crate::syntax::{starts_with_date, template_variables};
use crate::validate::Role;

static INVALID_BASE64: Rule = Rule {
    name: "invalid-base64",
    severity: Severity::Error,
    what: "The `data` of an image or audio block, or the `blob` of a resource, is not plain base64. \
           Line breaks and missing padding are warnings.",
    why: "The client cannot decode it. A `data:` URI is the usual cause.",
    clause: r#"every revision, server/prompts, "Image Content"; RFC 4648, section 4"#,
    example: Some(Example {
        setup: &[],
        bad: r#"{"content":[{"type":"image","mimeType":"image/png","data":"data:image/png;base64,iVBORw0K"}]}"#,
        good: r#"{"content":[{"type":"image","mimeType":"image/png","data":"iVBORw0K"}]}"#,
    }),
};

static INVALID_URI: Rule = Rule {
    name: "invalid-uri",
    severity: Severity::Error,
    what: "A URI or URI template is malformed, or a root is not a `file://` URI. Unencoded \
           non-ASCII letters, and an icon that is neither `https:` nor `data:`, are warnings.",
    why: "Clients parse these, and reject the whole message. A bare path is the usual cause.",
    clause: r#"RFC 3986 and RFC 6570, by the schema; client/roots, "Root"; 2025-11-25 on, basic, "icons""#,
    example: Some(Example {
        setup: &[],
        bad: r#"{"contents":[{"uri":"/notes/my trip.md","text":"Day one"}]}"#,
        good: r#"{"contents":[{"uri":"file:///notes/my%20trip.md","text":"Day one"}]}"#,
    }),
};

static INVALID_MIME_TYPE: Rule = Rule {
    name: "invalid-mime-type",
    severity: Severity::Error,
    what: "The `mimeType` of an image or audio block is not of the form `type/subtype`.",
    why: "The client picks a decoder by it.",
    clause: r#"every revision, server/prompts, "Image Content""#,
    example: Some(Example {
        setup: &[],
        bad: r#"{"content":[{"type":"image","mimeType":"png","data":"iVBORw0K"}]}"#,
        good: r#"{"content":[{"type":"image","mimeType":"image/png","data":"iVBORw0K"}]}"#,
    }),
};

static INVALID_TIMESTAMP: Rule = Rule {
    name: "invalid-timestamp",
    severity: Severity::Error,
    what: "A task's `createdAt` or `lastUpdatedAt` does not start with an ISO 8601 date. \
           For an annotation's `lastModified`, this is a warning.",
    why: "The requester works out from these when the task expires, and strict clients reject the \
          whole message.",
    clause: r#"2025-11-25, basic/utilities/tasks, "TTL and Resource Management""#,
    example: Some(Example {
        setup: &[r#"{"jsonrpc":"2.0","id":1,"method":"tasks/get","params":{"taskId":"t1"}}"#],
        bad: r#"{"jsonrpc":"2.0","id":1,"result":{"taskId":"t1","status":"working","ttl":null,"createdAt":"1764064800","lastUpdatedAt":"2025-11-25T10:00:00Z"}}"#,
        good: r#"{"jsonrpc":"2.0","id":1,"result":{"taskId":"t1","status":"working","ttl":null,"createdAt":"2025-11-25T10:00:00Z","lastUpdatedAt":"2025-11-25T10:00:00Z"}}"#,
    }),
};

pub(super) fn register(registry: &mut Registry) {
    let content = Location::result(method::CALL_TOOL, &["content", EACH]);
    let annotations = Location::result(method::LIST_RESOURCES, &["resources", EACH, "annotations"]);
    registry
        .rules(&[&INVALID_BASE64, &INVALID_URI])
        .on_role(check_format)
        .on_value(Location::result(method::LIST_ROOTS, &["roots", EACH]), check_root)
        .on_value(
            Location::result(method::LIST_TOOLS, &["tools", EACH, "icons", EACH]),
            check_icon,
        );
    registry
        .rules(&[&INVALID_MIME_TYPE])
        .on_value(content.tagged("image"), check_mime_type)
        .on_value(content.tagged("audio"), check_mime_type);
    registry
        .rules(&[&INVALID_TIMESTAMP])
        .on_value(Location::result(method::LIST_TASKS, &["tasks", EACH]), check_task_times)
        .on_value(Location::result(method::GET_TASK, &[]), check_task_times)
        .on_value(Location::result(method::CANCEL_TASK, &[]), check_task_times)
        .on_value(Location::call(method::TASK_STATUS, &["params"]), check_task_times)
        .on_value(annotations, |cx, annotations| check_time(cx, annotations, "lastModified", true));
}

/// What is wrong, what to do, and whether lenient receivers accept it all the same.
type Flaw = (&'static str, &'static str, bool);

fn check_format(cx: &mut RuleContext<'_, '_>, role: &Role<'_>, token: Json<'_>) {
    let (&Role::Format(format), Some(text)) = (role, token.as_str()) else { return };
    let (rule, flaw) = match format {
        "byte" => (&INVALID_BASE64, base64_flaw(&text)),
        "uri" => (&INVALID_URI, uri_flaw(&text)),
        "uri-template" => (&INVALID_URI, template_flaw(&text)),
        _ => return,
    };
    let Some((message, help, is_tolerated)) = flaw else { return };
    let context = cx.message.context();
    let is_shortened =
        cx.is_illustration() && (text.contains("...") || text.contains(['…', '{', '<']));
    // A page never prints real binary data.
    let is_described = context.in_document && format == "byte" && !text.starts_with("data:");
    let is_cut = context.is_logged && !text.starts_with("data:") && hints_at_cut(&text);
    cx.report(rule, token, message, help)
        .warning_if(is_tolerated)
        .unless_placeholder(is_shortened || is_described || is_cut);
}

fn base64_flaw(text: &str) -> Option<Flaw> {
    let is_digit = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'+' || byte == b'/';
    let digits = text.strip_suffix("==").or(text.strip_suffix('=')).unwrap_or(text);
    // No early exit, so that this compiles to vector instructions.
    let is_plain = digits.bytes().fold(true, |all, byte| all & is_digit(byte));
    let encode = "encode the bytes with the standard alphabet and padding";
    if is_plain && text.len().is_multiple_of(4) {
        None
    } else if is_plain && text.len() == digits.len() && text.len() % 4 != 1 {
        Some(("this base64 lacks its padding", encode, true))
    } else if text.starts_with("data:") {
        Some(("this is a `data:` URI, not base64", "send only what follows the comma", false))
    } else if text.contains('\n') && base64_flaw(&text.replace(['\r', '\n'], "")).is_none() {
        Some(("this base64 has line breaks", "encode it as one line", true))
    } else {
        Some(("this is not base64", encode, false))
    }
}

fn uri_flaw(text: &str) -> Option<Flaw> {
    let encode = "percent-encode spaces and other special characters";
    if UriStr::new(text).is_ok() {
        None
    } else if IriStr::new(text).is_ok() {
        Some(("this URI has characters beyond ASCII", "percent-encode them", true))
    } else if text
        .split_once(':')
        .is_none_or(|(scheme, _)| scheme.len() < 2 || scheme.contains('/'))
    {
        Some(("this URI has no scheme", "start it with one, such as `file:///`", false))
    } else if text.contains('{') {
        Some((
            "this is a template, not a URI",
            "fill it in, or list it as a resource template",
            false,
        ))
    } else {
        Some(("this is not a valid URI", encode, false))
    }
}

fn template_flaw(text: &str) -> Option<Flaw> {
    let help =
        "write variables as `{name}`, with letters, digits and `_`, and percent-encode the rest";
    template_variables(text).is_none().then_some(("this is not a valid URI template", help, false))
}

/// The member `key` of `object`, if it is a string that fails `is_valid`.
fn invalid<'a>(object: Json<'a>, key: &str, is_valid: impl Fn(&str) -> bool) -> Option<Json<'a>> {
    object.get(key).filter(|token| token.as_str().is_some_and(|text| !is_valid(&text)))
}

fn check_root(cx: &mut RuleContext<'_, '_>, root: Json<'_>) {
    let is_valid = |it: &str| it.starts_with("file://") || uri_flaw(it).is_some();
    if let Some(uri) = invalid(root, "uri", is_valid) {
        cx.report(&INVALID_URI, uri, "a root must be a `file://` URI", "name a folder or a file");
    }
}

fn check_icon(cx: &mut RuleContext<'_, '_>, icon: Json<'_>) {
    let is_safe =
        |it: &str| it.starts_with("https:") || it.starts_with("data:") || uri_flaw(it).is_some();
    if let Some(source) = invalid(icon, "src", is_safe) {
        let message = "clients may refuse to load an icon with this scheme";
        cx.report(&INVALID_URI, source, message, "use `https:` or `data:`").warning();
    }
}

fn check_mime_type(cx: &mut RuleContext<'_, '_>, content: Json<'_>) {
    let is_valid =
        |it: &str| it.split_once('/').is_some_and(|(a, b)| !a.is_empty() && !b.is_empty());
    if let Some(token) = invalid(content, "mimeType", is_valid) {
        let help = "give the type and the subtype, such as `image/png`";
        cx.report(&INVALID_MIME_TYPE, token, "this is not a MIME type", help);
    }
}

fn check_task_times(cx: &mut RuleContext<'_, '_>, task: Json<'_>) {
    for key in ["createdAt", "lastUpdatedAt"] {
        check_time(cx, task, key, false);
    }
}

fn check_time(cx: &mut RuleContext<'_, '_>, object: Json<'_>, key: &str, is_advice: bool) {
    let is_basic = |it: &str| it.find('T') == Some(8);
    if let Some(token) = invalid(object, key, |it| starts_with_date(it) || is_basic(it)) {
        let message = format!("`{key}` is not an ISO 8601 time");
        let help = "write it like `2025-11-25T10:00:00Z`";
        cx.report(&INVALID_TIMESTAMP, token, message, help).warning_if(is_advice);
    }
}
