//! The shape of a `completion/complete` request.

use mcplumb_scan::json::Json;
use mcplumb_schema::method;

use crate::context::RuleContext;
use crate::explain::{Explanation, explain};
use crate::location::Location;
use crate::registry::Registry;
use crate::rule::{Example, Rule, Severity};
use crate::validate::{Mismatch, Problem};

static MALFORMED_COMPLETION_REQUEST: Rule = Rule {
    name: "malformed-completion-request",
    severity: Severity::Error,
    what: "The `ref`, `argument` or `context` of a completion request does not match the schema.",
    why: "The server cannot tell what to complete. A prompt is named by `name` and a resource by \
          `uri`, and every argument is a string.",
    clause: r#"every revision, server/utilities/completion, "Reference Types""#,
    example: Some(Example {
        setup: &[],
        bad: r#"{"method":"completion/complete","params":{"ref":{"type":"ref/resource","name":"notes"},"argument":{"name":"year","value":""}}}"#,
        good: r#"{"method":"completion/complete","params":{"ref":{"type":"ref/resource","uri":"notes://{year}"},"argument":{"name":"year","value":""}}}"#,
    }),
};

pub(super) fn register(registry: &mut Registry) {
    let request = Location::call(method::COMPLETE, &[]);
    registry.rules(&[&MALFORMED_COMPLETION_REQUEST]).on_mismatch_in(request, claim);
}

/// Takes what is particular to completions. That includes a `context` that only a later revision
/// declares, because it is nobody's private field.
fn claim(cx: &mut RuleContext<'_, '_>, request: Json<'_>, mismatch: &Mismatch<'_>) -> bool {
    let meta = request.get("params").and_then(|params| params.get("_meta"));
    let is_about_meta = matches!(mismatch.problem, Problem::Missing(it) if it.name == "_meta")
        || meta.is_some_and(|meta| meta.span().contains(&mismatch.at.span().start));
    let is_general = is_about_meta
        || mismatch.null_optional_field().is_some()
        || matches!(mismatch.problem, Problem::Unchecked(_));
    if !is_general {
        let Explanation { message, help, .. } = explain(&cx.schema.schema, cx.message, mismatch);
        cx.report(&MALFORMED_COMPLETION_REQUEST, mismatch.at, message, help);
    }
    !is_general
}
