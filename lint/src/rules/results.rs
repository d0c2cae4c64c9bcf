//! What holds for results and errors of any method.

use mcplumb_scan::json::Json;
use mcplumb_schema::{Revision, closest};

use super::{
    Case, INITIALIZE, INITIALIZE_RESULT, INITIALIZED, PING, PONG, STATELESS_READ, methods,
};
use crate::envelope::{Envelope, PARSE_ERROR};
use crate::fault::{Fault, Faults, quote};
use crate::validate::{Mismatch, Problem};
use crate::{Example, Rule, Severity};

pub(crate) static INVALID_RESULT_TYPE: Rule = Rule {
    name: "invalid-result-type",
    severity: Severity::Error,
    what: "From 2026-07-28 on, a result has no `resultType` or an unknown one, or asks for input \
           where that is not allowed or without saying for what.",
    why: "The client reads `resultType` first, to know what the rest of the result is.",
    clause: r#"2026-07-28, basic, "ResultType"; basic/patterns/mrtr"#,
    example: Some(Example {
        setup: &[STATELESS_READ],
        bad: r#"{"jsonrpc":"2.0","id":1,"result":{"messages":[]}}"#,
        good: r#"{"jsonrpc":"2.0","id":1,"result":{"resultType":"complete","messages":[]}}"#,
    }),
};

pub(crate) static RESERVED_ERROR_CODE: Rule = Rule {
    name: "reserved-error-code",
    severity: Severity::Error,
    what: "An error has a code from -32768 to -32000 that its revision does not define or has retired.",
    why: "The range belongs to JSON-RPC and MCP, which may give the code another meaning. It is an \
          error for the codes that 2026-07-28 forbids, and otherwise a warning. Until then, -32099 \
          to -32000 are free.",
    clause: r#"2026-07-28, basic, "Error Codes"; JSON-RPC 2.0, section 5.1"#,
    example: Some(Example {
        setup: &[STATELESS_READ],
        bad: r#"{"jsonrpc":"2.0","id":1,"error":{"code":-32002,"message":"Not found"}}"#,
        good: r#"{"jsonrpc":"2.0","id":1,"error":{"code":-32602,"message":"Not found"}}"#,
    }),
};

pub(crate) static NON_EMPTY_PING_RESULT: Rule = Rule {
    name: "non-empty-ping-result",
    severity: Severity::Error,
    what: "The result of `ping` has content.",
    why: "A ping must get an empty result, and a strict client takes any other for a failure.",
    clause: r#"up to 2025-11-25, basic/utilities/ping, "Behavior Requirements""#,
    example: Some(Example {
        setup: &[PING],
        bad: r#"{"jsonrpc":"2.0","id":1,"result":{"pong":true}}"#,
        good: PONG,
    }),
};

pub(crate) static REFUSED_PING: Rule = Rule {
    name: "refused-ping",
    severity: Severity::Error,
    what: "`ping` is answered with \"method not found\", on a revision that has it.",
    why: "It needs no capability, and a peer that checks the connection's health may close it.",
    clause: r#"up to 2025-11-25, basic/utilities/ping, "Behavior Requirements""#,
    example: Some(Example {
        setup: &[INITIALIZE, INITIALIZE_RESULT, INITIALIZED, PING],
        bad: r#"{"jsonrpc":"2.0","id":1,"error":{"code":-32601,"message":"Method not found"}}"#,
        good: PONG,
    }),
};

pub(crate) fn report_refused_ping<'a>(error: Json<'a>, faults: &mut Faults<'a>) {
    faults.report(&REFUSED_PING, error, "every peer must know `ping`", "answer it with `{}`");
}

pub(crate) fn reclassify(mismatch: &Mismatch<'_>, fault: &mut Fault) {
    if matches!(mismatch.problem, Problem::Missing(property) if property.name == "resultType") {
        fault.rule = &INVALID_RESULT_TYPE;
        fault.help = r#"add `"resultType": "complete"`"#.into();
    }
}

pub(crate) fn check<'a>(case: &mut Case<'a, '_>, method: Option<&str>, result: Json<'a>) {
    if method == Some("ping") {
        let is_content = |key: &Json<'_>| !key.is_str("_meta") && !key.is_str("resultType");
        if let Some(key) = result.members().map(|(key, _)| key).find(is_content) {
            case.faults.report(
                &NON_EMPTY_PING_RESULT,
                key,
                "a ping's result must be empty",
                "send `{}`",
            );
        }
    }
    let tag = result.get("resultType").filter(|_| case.standard.revision >= Revision::V2026_07_28);
    let Some((tag, name)) = tag.and_then(|tag| Some((tag, tag.as_str()?))) else { return };
    match &*name {
        "complete" => {}
        "input_required" => {
            let method = method.and_then(|method| case.standard.schema.method(method));
            if let Some(method) = method.filter(|method| method.interim_results.is_empty()) {
                let message = format!("`{}` may not ask for input", method.name);
                case.faults.report(
                    &INVALID_RESULT_TYPE,
                    tag,
                    message,
                    "answer with a result or an error",
                );
            }
        }
        _ if case.facts.may_use_extensions
            && closest(&name, ["complete", "input_required"]).is_none() =>
        {
            case.faults.could_not_check(methods::EXTENSION);
        }
        _ => {
            let message = format!("{} is no result type of the protocol", quote(tag));
            let help = r#"use "complete" or "input_required""#;
            case.faults.report(&INVALID_RESULT_TYPE, tag, message, help);
        }
    }
}

pub(crate) fn check_input_required<'a>(case: &mut Case<'a, '_>, result: Json<'a>) {
    if result.get("inputRequests").or(result.get("requestState")).is_none() {
        let message = "this asks for input, but has neither `inputRequests` nor `requestState`";
        case.faults.report(&INVALID_RESULT_TYPE, result, message, "add at least one of them");
    }
}

pub(crate) fn check_error<'a>(case: &mut Case<'a, '_>, response: &Envelope<'a>) {
    let token = response.error.and_then(|error| error.get("code"));
    let Some((token, code)) = token.zip(response.error_code()) else { return };
    let revision = case.standard.revision;
    let outside = "choose a code outside -32768 to -32000";
    let (is_forbidden, help) = match code {
        PARSE_ERROR | -32603..=-32600 => return,
        -32768..=-32100 => (false, outside),
        _ if revision < Revision::V2026_07_28 || case.standard.error_response(code).is_some() => {
            return;
        }
        -32002 => (true, "use -32602 for a resource that does not exist"),
        -32042 => (true, "ask for the URL elicitation in a result's `inputRequests`"),
        -32099..=-32020 => (true, outside),
        -32019..=-32000 => (false, outside),
        _ => return,
    };
    let message = format!("the code {code} is reserved, and has no meaning in {revision}");
    case.faults.report(&RESERVED_ERROR_CODE, token, message, help).soften(!is_forbidden);
}
