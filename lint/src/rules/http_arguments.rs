//! The headers that repeat a tool's arguments, so that a gateway can route the call.

use mcplumb_scan::hints_at_cut;
use mcplumb_scan::json::{Document, Json, Kind};
use mcplumb_schema::method;

use super::examples::{entry, post, response};
use crate::context::{RuleState, SessionContext};
use crate::recent::Recent;
use crate::registry::Registry;
use crate::rule::{Example, Rule, Severity};
use crate::session::http::{ARGUMENT_PREFIX, Exchange, repeats};
use crate::session::{Answer, Event, Request};
use crate::source::Mark;
use crate::type_map::State;

const KEYWORD: &str = "x-mcp-header";

static ARGUMENT_MISMATCH_ACCEPTED: Rule = Rule {
    name: "argument-mismatch-accepted",
    severity: Severity::Error,
    what: "A server runs a tool although an `Mcp-Param-*` header differs from the argument that it \
           repeats.",
    why: "A gateway applies its policy to the header while the tool acts on the argument. A missing \
          header is not reported, because recordings leave out those that may hold a credential.",
    clause: r#"2026-07-28, basic/transports/streamable-http, "Server Behavior for Custom Headers""#,
    example: Some(Example {
        setup: &[
            entry!(
                "server",
                1,
                r#""message":{"jsonrpc":"2.0","id":1,"result":{"resultType":"complete","ttlMs":0,"cacheScope":"public","tools":[{"name":"find","inputSchema":{"type":"object","properties":{"shelf":{"type":"string","x-mcp-header":"Shelf"}}}}]}}"#
            ),
            post!(
                2,
                r#","mcp-protocol-version":"2026-07-28","mcp-method":"tools/call","mcp-name":"find","mcp-param-shelf":"public""#,
                r#"{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"find","arguments":{"shelf":"staff"},"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}}}"#
            ),
        ],
        bad: response!(
            2,
            200,
            r#"{"jsonrpc":"2.0","id":2,"result":{"resultType":"complete","content":[]}}"#
        ),
        good: response!(
            2,
            400,
            r#"{"jsonrpc":"2.0","id":2,"error":{"code":-32020,"message":"Header mismatch"}}"#
        ),
    }),
};

pub(super) fn register(registry: &mut Registry) {
    registry.rules(&[&ARGUMENT_MISMATCH_ACCEPTED]).on_events(&[method::CALL_TOOL], check);
}

/// The header and the argument that differ in each call, by its serial number.
#[derive(Default)]
struct Mismatches(Recent<u64, (String, Mark), 1024>);

impl State for Mismatches {
    fn memory(&self) -> usize {
        self.0.memory() * 2
    }
}

fn check(event: &Event<'_>, state: &mut RuleState<'_>, cx: &mut SessionContext<'_, '_>) {
    let Some(exchange) = cx.view.exchange else { return };
    match *event {
        Event::Request(request) if exchange.is_stateless() => {
            if let Some(mismatch) = find_mismatch(request, exchange, cx) {
                state.session.get::<Mismatches>().0.insert(request.serial, mismatch);
            }
        }
        Event::Response { request, answer } => {
            let known = state.session.find::<Mismatches>();
            if let Some((name, argument)) = known.and_then(|it| it.0.remove(&request.serial))
                && let Answer::Result(result) | Answer::InputRequired(result) | Answer::Task(result) =
                    answer
            {
                let message = format!(
                    "the call was served although `Mcp-Param-{name}` differs from its argument"
                );
                let help = "refuse such a request with HTTP 400 and error -32020";
                cx.report(&ARGUMENT_MISMATCH_ACCEPTED, result, message, help)
                    .related(Some(argument), "the argument");
            }
        }
        _ => {}
    }
}

fn find_mismatch(
    request: &Request<'_>,
    exchange: &Exchange,
    cx: &SessionContext<'_, '_>,
) -> Option<(String, Mark)> {
    let schema = cx.view.session.tools.get(request.target?)?.input_schema.as_ref()?.text();
    let schema = schema.contains(KEYWORD).then(|| Document::parse(schema))?.ok()?;
    let mut open = vec![(schema.root(), cx.envelope.param("arguments")?)];
    while let Some((schema, value)) = open.pop() {
        if let Some(name) = schema.get(KEYWORD).and_then(Json::as_str)
            && let Some(header) =
                exchange.header(&format!("{ARGUMENT_PREFIX}{}", name.to_ascii_lowercase()))
            && differs(header, value)
            && !hints_at_cut(header)
        {
            return Some((name.into_owned(), cx.mark(value)));
        }
        let properties = schema.get("properties").into_iter().flat_map(Json::members);
        open.extend(properties.filter_map(|(key, it)| Some((it, value.get(&key.as_str()?)?))));
    }
    None
}

fn differs(header: &str, argument: Json<'_>) -> bool {
    match argument.kind() {
        Kind::String => argument.as_str().is_some_and(|text| !repeats(header, &text)),
        Kind::Number | Kind::Bool => {
            !repeats(header, argument.raw())
                && argument.as_f64().is_none_or(|number| header.parse() != Ok(number))
        }
        _ => false,
    }
}
