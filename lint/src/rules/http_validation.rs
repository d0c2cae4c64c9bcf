//! The requests that a server must refuse, and the status and error code of each refusal.

use mcplumb_scan::Head;
use mcplumb_scan::json::Kind;
use mcplumb_schema::{Revision, code, method};

use super::examples::{HTTP_PONG, entry, post, response};
use crate::context::HttpContext;
use crate::diagnostic::Site;
use crate::envelope::Envelope;
use crate::registry::Registry;
use crate::rule::{Example, Rule, Severity};
use crate::session::http::{Call, Exchange, HttpEvent, PROTOCOL_VERSION, may_hold_message};

/// A stateless `tools/list` with this id, and these further members of `_meta`.
macro_rules! list_tools {
    ($id:literal, $meta:literal) => {
        concat!(r#"{"jsonrpc":"2.0","id":"#, $id, r#","method":"tools/list","params":{"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28""#, $meta, "}}}")
    };
}

const NO_TOOLS: &str = response!(
    1,
    200,
    r#"{"jsonrpc":"2.0","id":1,"result":{"resultType":"complete","tools":[],"ttlMs":0,"cacheScope":"public"}}"#
);

static UNSUPPORTED_VERSION_ACCEPTED: Rule = Rule {
    name: "unsupported-version-accepted",
    severity: Severity::Error,
    what: "A server agrees to a version that cannot exist, or does not refuse a request in such a \
           version with HTTP 400 and, from 2026-07-28, error -32022.",
    why: "It will also claim to speak the next revision, and then misread that revision's clients.",
    clause: r#"up to 2025-11-25, basic/lifecycle, "Version Negotiation"; from 2025-06-18, basic/transports, "Protocol Version Header""#,
    example: Some(Example {
        setup: &[post!(
            1,
            r#","mcp-protocol-version":"1999-01-01""#,
            r#"{"jsonrpc":"2.0","id":1,"method":"ping"}"#
        )],
        bad: HTTP_PONG,
        good: response!(1, 400),
    }),
};

static HEADER_MISMATCH_ACCEPTED: Rule = Rule {
    name: "header-mismatch-accepted",
    severity: Severity::Error,
    what: "A request whose `MCP-Protocol-Version`, `Mcp-Method` or `Mcp-Name` is missing or differs \
           from its body does not get HTTP 400 and error -32020.",
    why: "A gateway applies its policy to the header while the server acts on the body, so a \
          client could get past the gateway.",
    clause: r#"2026-07-28, basic/transports/streamable-http, "Server Validation""#,
    example: Some(Example {
        setup: &[
            entry!(
                "client",
                1,
                r#""invalid":true,"http":{"method":"POST","url":"http://localhost:3000","headers":{"mcp-protocol-version":"2026-07-28","mcp-method":"prompts/list"}}"#
            ),
            entry!(
                "client",
                1,
                r#""invalid":true,"message":"#,
                list_tools!(1, r#","io.modelcontextprotocol/clientCapabilities":{}"#)
            ),
        ],
        bad: NO_TOOLS,
        good: response!(
            1,
            400,
            r#"{"jsonrpc":"2.0","id":1,"error":{"code":-32020,"message":"Header mismatch"}}"#
        ),
    }),
};

static MISSING_META_ACCEPTED: Rule = Rule {
    name: "missing-meta-accepted",
    severity: Severity::Error,
    what: "A stateless request without its version or the client's capabilities in `_meta` does not \
           get HTTP 400 and error -32602.",
    why: "The server has to guess what the client supports, and the client's bug goes unnoticed \
          until it meets a stricter server.",
    clause: r#"2026-07-28, basic, "_meta""#,
    example: Some(Example {
        setup: &[post!(
            1,
            r#","mcp-protocol-version":"2026-07-28","mcp-method":"tools/list""#,
            list_tools!(1, "")
        )],
        bad: NO_TOOLS,
        good: response!(
            1,
            400,
            r#"{"jsonrpc":"2.0","id":1,"error":{"code":-32602,"message":"Invalid params"}}"#
        ),
    }),
};

static WRONG_ERROR_STATUS: Rule = Rule {
    name: "wrong-error-status",
    severity: Severity::Error,
    what: "A stateless server does not answer an unknown method with HTTP 404 and error -32601, or \
           sends one of the errors -32020 to -32022 without HTTP 400. Leaving out the request's id \
           in these errors is a warning.",
    why: "Clients and gateways act on the status, and use it to tell this server from an older one.",
    clause: r#"2026-07-28, basic/transports/streamable-http, "Protocol Version Header""#,
    example: Some(Example {
        setup: &[post!(
            1,
            r#","mcp-protocol-version":"2026-07-28","mcp-method":"tools/list""#,
            list_tools!(1, r#","io.modelcontextprotocol/clientCapabilities":{}"#)
        )],
        bad: response!(
            1,
            200,
            r#"{"jsonrpc":"2.0","id":1,"error":{"code":-32022,"message":"Unsupported","data":{"requested":"2026-07-28","supported":["2025-11-25"]}}}"#
        ),
        good: response!(
            1,
            400,
            r#"{"jsonrpc":"2.0","id":1,"error":{"code":-32022,"message":"Unsupported","data":{"requested":"2026-07-28","supported":["2025-11-25"]}}}"#
        ),
    }),
};

pub(super) fn register(registry: &mut Registry) {
    let rules = [
        &UNSUPPORTED_VERSION_ACCEPTED,
        &HEADER_MISMATCH_ACCEPTED,
        &MISSING_META_ACCEPTED,
        &WRONG_ERROR_STATUS,
    ];
    registry.rules(&rules).on_http(check);
}

fn check(event: HttpEvent<'_>, cx: &mut HttpContext<'_, '_>) {
    let Some(call) = cx.exchange.call.as_ref().filter(|_| !cx.exchange.is_intercepted()) else {
        return;
    };
    match event {
        HttpEvent::Response(head) if !cx.exchange.is_stateless() => check_version_header(head, cx),
        HttpEvent::Response(head) if !may_hold_message(head) => {
            check_refusal(call, None, Site::Text(head.place()), cx)
        }
        HttpEvent::Message(message, answer) if answer.method.is_none() => {
            let agreed = answer.result.and_then(|result| result.get("protocolVersion"));
            if cx.exchange.is_stateless() {
                let token = answer.error.and_then(|error| error.get("code")).or(answer.result);
                check_refusal(
                    call,
                    Some(answer),
                    Site::token(message, token.unwrap_or(answer.root)),
                    cx,
                );
            } else if let Some((token, proposed)) = agreed.zip(call.version.as_deref())
                && token.is_str(proposed)
                && is_impossible(proposed)
            {
                let (site, message) = (
                    Site::token(message, token),
                    "the server agreed to a version that does not exist",
                );
                cx.report(
                    &UNSUPPORTED_VERSION_ACCEPTED,
                    site,
                    message,
                    "answer with the latest version that the server supports",
                );
            }
        }
        _ => {}
    }
}

fn check_version_header(head: Head<'_>, cx: &mut HttpContext<'_, '_>) {
    let exchange = cx.exchange;
    // The header has no meaning before the handshake, and 404 may be about the session.
    if exchange.header(PROTOCOL_VERSION).is_some_and(is_impossible)
        && exchange.method() != method::INITIALIZE
        && cx.endpoint.revision.is_none_or(|it| it.profile().http.has_version_header)
        && !matches!(exchange.status, Some(400 | 404))
    {
        let message = format!(
            "an `MCP-Protocol-Version` that does not exist got {}, not 400",
            exchange.status_text()
        );
        cx.report(
            &UNSUPPORTED_VERSION_ACCEPTED,
            Site::Text(head.place()),
            message,
            "refuse the versions that the server does not support",
        );
    }
}

/// A reason for which a stateless server must refuse a request.
struct Defect {
    rule: &'static Rule,
    subject: &'static str,
    status: u16,
    code: i64,
}

/// Every reason that applies. A server may give any of them.
fn defects(exchange: &Exchange, call: &Call) -> Vec<Defect> {
    let defect = |rule, subject, status, code| Defect { rule, subject, status, code };
    let lacks_meta = call.version.is_none() || !call.has_capabilities;
    let is_mismatched = exchange.mismatched_header().is_some();
    let mut versions =
        [exchange.header(PROTOCOL_VERSION), call.version.as_deref()].into_iter().flatten();
    // Only the probe knows that the server cannot have a method.
    let is_unknown = exchange.is_check && call.method.starts_with("mcplumb/");
    let candidates = [
        (
            lacks_meta,
            defect(
                &MISSING_META_ACCEPTED,
                "a request with missing `_meta` fields",
                400,
                code::INVALID_PARAMS,
            ),
        ),
        (
            is_mismatched,
            defect(
                &HEADER_MISMATCH_ACCEPTED,
                "a request whose headers do not match its body",
                400,
                code::HEADER_MISMATCH,
            ),
        ),
        (
            versions.any(is_impossible),
            defect(
                &UNSUPPORTED_VERSION_ACCEPTED,
                "a version that does not exist",
                400,
                code::UNSUPPORTED_PROTOCOL_VERSION,
            ),
        ),
        (is_unknown, unknown_method()),
    ];
    candidates.into_iter().filter_map(|(applies, defect)| applies.then_some(defect)).collect()
}

fn unknown_method() -> Defect {
    Defect {
        rule: &WRONG_ERROR_STATUS,
        subject: "an unknown method",
        status: 404,
        code: code::METHOD_NOT_FOUND,
    }
}

/// The defect that a server's own error claims, if the specification gives it a status.
fn claimed_defect(call: &Call, code: i64) -> Option<Defect> {
    match code {
        // For a method that takes a name, servers also use this code for an unknown name.
        code::METHOD_NOT_FOUND if call.name.is_none() => Some(unknown_method()),
        _ if code::STATELESS.contains(&code) => Some(Defect {
            rule: &WRONG_ERROR_STATUS,
            subject: "a refused request",
            status: 400,
            code,
        }),
        _ => None,
    }
}

/// `answer` is absent if the body holds no message.
fn check_refusal(
    call: &Call,
    answer: Option<&Envelope<'_>>,
    site: Site,
    cx: &mut HttpContext<'_, '_>,
) {
    let exchange = cx.exchange;
    // An older server may answer a stateless request in any way.
    if !cx.endpoint.is_stateless {
        return;
    }
    let found = answer.and_then(Envelope::error_code);
    let mut defects = defects(exchange, call);
    // Once a stream has carried a message, its status can no longer change.
    if defects.is_empty() && exchange.received == 0 {
        defects.extend(found.and_then(|code| claimed_defect(call, code)));
    }
    let Some(defect) = defects.iter().find(|it| Some(it.code) == found).or(defects.first()) else {
        if exchange.is_check
            && call.method == method::PING
            && answer.is_some_and(|it| it.result.is_some())
        {
            let message =
                "the server answers `ping`, which this revision has removed, and not with 404";
            cx.report(
                &WRONG_ERROR_STATUS,
                site,
                message,
                "serve it only to clients of earlier revisions",
            )
            .warning();
        }
        return;
    };
    let Defect { rule, subject, status, code } = *defect;
    if (exchange.status, found) != (Some(status), Some(code)) {
        let body = match (found, answer) {
            (Some(found), _) => format!("error {found}"),
            (None, Some(_)) => "a result".to_owned(),
            (None, None) => "no JSON-RPC error".to_owned(),
        };
        let message = format!(
            "{subject} got {} and {body}, not {status} and error {code}",
            exchange.status_text()
        );
        cx.report(
            rule,
            site,
            message,
            "refuse the request with that status and that JSON-RPC error",
        );
    } else if answer.is_some_and(|it| it.id.is_none_or(|id| id.kind() == Kind::Null)) {
        let message = "this error lacks the id of the request that it refuses";
        cx.report(&WRONG_ERROR_STATUS, site, message, "echo the request's `id`").warning();
    }
}

/// Whether no server can support this version. A date in the near future may be a new revision.
fn is_impossible(version: &str) -> bool {
    const FIRST_DRAFT: Revision = Revision::date("2024-10-07");
    const FAR_FUTURE: Revision = Revision::date("2099-01-01");
    let date = Revision::from_name(version).filter(|it| !it.is_built_in());
    date.is_some_and(|date| (date < Revision::LATEST && date != FIRST_DRAFT) || date >= FAR_FUTURE)
}
