//! What the result of a tool call shows without the tool's definition.

use mcplumb_scan::json::{Json, Kind};
use mcplumb_schema::method;

use crate::context::RuleContext;
use crate::location::Location;
use crate::registry::Registry;
use crate::rule::{Example, Rule, Severity};
use crate::subject::Subject;

const CALL: &str = r#"{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"count"}}"#;
const GOOD: &str = r#"{"jsonrpc":"2.0","id":2,"result":{"content":[{"type":"text","text":"{\"books\":2}"}],"structuredContent":{"books":2}}}"#;

static STRUCTURED_CONTENT_WITHOUT_TEXT: Rule = Rule {
    name: "structured-content-without-text",
    severity: Severity::Warning,
    what: "A result has `structuredContent`, and its `content` is empty.",
    why: "A client that reads only `content` gives the model nothing.",
    clause: r#"2025-06-18 on, server/tools, "Structured Content""#,
    example: Some(Example {
        setup: &[CALL],
        bad: r#"{"jsonrpc":"2.0","id":2,"result":{"content":[],"structuredContent":{"books":2}}}"#,
        good: GOOD,
    }),
};

static OUTPUT_VALIDATION_ERROR: Rule = Rule {
    name: "output-validation-error",
    severity: Severity::Warning,
    what: "A server's SDK reports that a tool's result did not match the tool's own `outputSchema`.",
    why: "The SDK replaces the result with an error, so the message is valid but the call always \
          fails for such data.",
    clause: r#"2025-06-18 on, server/tools, "Output Schema""#,
    example: Some(Example {
        setup: &[CALL],
        bad: r#"{"jsonrpc":"2.0","id":2,"result":{"content":[{"type":"text","text":"Output validation error: 'two' is not of type 'integer'"}],"isError":true}}"#,
        good: GOOD,
    }),
};

pub(super) fn register(registry: &mut Registry) {
    let result = Location::result(method::CALL_TOOL, &[]);
    registry.rules(&[&STRUCTURED_CONTENT_WITHOUT_TEXT]).on_value(result, check_text);
    registry
        .rules(&[&OUTPUT_VALIDATION_ERROR])
        .on_value(result, check_failed_result)
        .on_error(check_error);
}

fn is_failure(result: Json<'_>) -> bool {
    result.get("isError").is_some_and(|flag| flag.as_bool() != Some(false))
}

fn check_text(cx: &mut RuleContext<'_, '_>, result: Json<'_>) {
    if let Some(empty) =
        result.get("content").filter(|it| it.kind() == Kind::Array && it.is_empty())
        && result.get("structuredContent").is_some_and(|it| it.kind() != Kind::Null)
        && cx.schema.profile.has_structured_content
        && !is_failure(result)
    {
        let help = "add a text block with the same JSON";
        cx.report(&STRUCTURED_CONTENT_WITHOUT_TEXT, empty, "`content` is empty", help);
    }
}

fn check_failed_result(cx: &mut RuleContext<'_, '_>, result: Json<'_>) {
    if is_failure(result) {
        check_error_text(cx, result.get("content").and_then(|it| it.items().next()?.get("text")));
    }
}

fn check_error(cx: &mut RuleContext<'_, '_>) {
    if let Subject::Error(Some(method::CALL_TOOL) | None) = cx.info.subject {
        check_error_text(cx, cx.envelope.error.and_then(|error| error.get("message")));
    }
}

fn check_error_text(cx: &mut RuleContext<'_, '_>, token: Option<Json<'_>>) {
    /// How the TypeScript, Python, Go and Java SDKs say it, in lower case.
    const PHRASES: [&str; 5] = [
        "output validation error",
        "invalid structured content for tool",
        "has an output schema but no structured content",
        "validating tool output",
        "structuredcontent does not match tool outputschema",
    ];
    /// Further into the text, the phrase is more likely a quotation.
    const HEAD: usize = 160;
    let Some((token, text)) = token.zip(token.and_then(Json::as_str)) else { return };
    let head = text[..text.floor_char_boundary(HEAD)].to_lowercase();
    // Some releases of the Java SDK use their phrase for invalid arguments too.
    if PHRASES.iter().any(|phrase| head.contains(phrase)) && !head.contains("input validation") {
        let message = "the server's SDK found that the result breaks the tool's `outputSchema`";
        cx.report(&OUTPUT_VALIDATION_ERROR, token, message, "correct the result or the schema");
    }
}
