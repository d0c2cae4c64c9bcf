//! The `resultType` of a result.

use mcplumb_scan::json::Json;
use mcplumb_schema::{DefId, closest, code};

use super::examples::STATELESS_READ;
use crate::context::RuleContext;
use crate::explain::explain;
use crate::registry::Registry;
use crate::rule::{Example, Rule, Severity};
use crate::subject::FROM_EXTENSION;
use crate::validate::{Mismatch, Problem};
use crate::wording::quote;

static INVALID_RESULT_TYPE: Rule = Rule {
    name: "invalid-result-type",
    severity: Severity::Error,
    what: "From 2026-07-28 on, a result has no `resultType` or an unknown one, has one that \
           its request does not allow, or asks for input without saying for what.",
    why: "The client reads `resultType` first, to know what the rest of the result is.",
    clause: r#"2026-07-28, basic, "ResultType"; basic/patterns/mrtr"#,
    example: Some(Example {
        setup: &[STATELESS_READ],
        bad: r#"{"jsonrpc":"2.0","id":1,"result":{"messages":[]}}"#,
        good: r#"{"jsonrpc":"2.0","id":1,"result":{"resultType":"complete","messages":[]}}"#,
    }),
};

pub(super) fn register(registry: &mut Registry) {
    registry.rules(&[&INVALID_RESULT_TYPE]).on_mismatch(claim_missing).on_result(check);
}

fn claim_missing(cx: &mut RuleContext<'_, '_>, _: Json<'_>, mismatch: &Mismatch<'_>) -> bool {
    let is_missing = matches!(mismatch.problem, Problem::Missing(it) if it.name == "resultType");
    if is_missing && !cx.is_later_revision {
        let message = explain(&cx.schema.schema, cx.message, mismatch).message;
        cx.report(&INVALID_RESULT_TYPE, mismatch.at, message, r#"add `"resultType": "complete"`"#);
    }
    is_missing && !cx.is_later_revision
}

fn check(cx: &mut RuleContext<'_, '_>) {
    let Some(result) = cx.envelope.result_or_bare().filter(|_| cx.schema.profile.has_result_type)
    else {
        return;
    };
    let Some((tag, name)) = result.get("resultType").and_then(|tag| Some((tag, tag.as_str()?)))
    else {
        return;
    };
    let core_types = ["complete", "input_required"];
    let may_be_unknown = || cx.info.declared_extensions.as_ref().is_none_or(|all| !all.is_empty());
    match &*name {
        "complete" => {}
        "input_required" => check_input_required(cx, result, tag),
        _ if let Some(id) = cx.schema.interim_result(tag) => check_extension_result(cx, id, tag),
        _ if may_be_unknown() && closest(&name, core_types).is_none() => cx.skip(FROM_EXTENSION),
        _ => {
            let message = format!("{} is not a result type of the protocol", quote(tag));
            cx.report(&INVALID_RESULT_TYPE, tag, message, r#"use "complete" or "input_required""#);
        }
    }
}

fn check_extension_result(cx: &mut RuleContext<'_, '_>, id: DefId, tag: Json<'_>) {
    let method = cx.info.method().and_then(|method| cx.schema.schema.method(method));
    if let Some(identifier) = cx.schema.identifier_for(id).filter(|it| !cx.info.may_use(it)) {
        let message =
            format!("{} belongs to `{identifier}`, which the request did not declare", quote(tag));
        let help = format!(
            "answer with the final result, or with error {}",
            code::MISSING_CLIENT_CAPABILITY
        );
        cx.report(&INVALID_RESULT_TYPE, tag, message, help);
    } else if let Some(method) = method.filter(|method| !method.interim_results.contains(&id)) {
        let message = format!("`{}` may not be answered with {}", method.name, quote(tag));
        cx.report(
            &INVALID_RESULT_TYPE,
            tag,
            message,
            "answer with the method's own result or an error",
        );
    }
}

fn check_input_required(cx: &mut RuleContext<'_, '_>, result: Json<'_>, tag: Json<'_>) {
    let method = cx.info.method().and_then(|method| cx.schema.schema.method(method));
    if let Some(method) = method.filter(|method| method.interim_results.is_empty()) {
        let message = format!("`{}` may not ask for input", method.name);
        cx.report(&INVALID_RESULT_TYPE, tag, message, "answer with a result or an error");
    }
    if result.get("inputRequests").or(result.get("requestState")).is_none() {
        let message = "this asks for input, but has neither `inputRequests` nor `requestState`";
        cx.report(&INVALID_RESULT_TYPE, result, message, "add at least one of them");
    }
}
