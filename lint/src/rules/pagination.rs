//! What the pages of one listing must have in common.

use mcplumb_schema::method;

use crate::context::{RuleState, SessionContext};
use crate::envelope::hash_str;
use crate::recent::Recent;
use crate::registry::Registry;
use crate::rule::{Example, Rule, Severity};
use crate::session::Event;
use crate::source::Mark;
use crate::type_map::State;

static MIXED_CACHE_SCOPE: Rule = Rule {
    name: "mixed-cache-scope",
    severity: Severity::Error,
    what: "A page of a listing has a different `cacheScope` from the page before it.",
    why: "A shared cache would give a part of a private listing to other users. A log is \
          exempt, because it may mix the listings of several clients.",
    clause: r#"2026-07-28, server/utilities/caching, "Interaction with Pagination""#,
    example: Some(Example {
        setup: &[
            r#"{"jsonrpc":"2.0","id":1,"method":"tools/list","params":{"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}}}"#,
            r#"{"jsonrpc":"2.0","id":1,"result":{"resultType":"complete","tools":[],"nextCursor":"2","ttlMs":0,"cacheScope":"private"}}"#,
            r#"{"jsonrpc":"2.0","id":2,"method":"tools/list","params":{"cursor":"2","_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}}}"#,
        ],
        bad: r#"{"jsonrpc":"2.0","id":2,"result":{"resultType":"complete","tools":[],"ttlMs":0,"cacheScope":"public"}}"#,
        good: r#"{"jsonrpc":"2.0","id":2,"result":{"resultType":"complete","tools":[],"ttlMs":0,"cacheScope":"private"}}"#,
    }),
};

pub(super) fn register(registry: &mut Registry) {
    registry.rules(&[&MIXED_CACHE_SCOPE]).on_events(&method::LISTINGS, check);
}

/// The scope of each page that has a successor, by its method and the hash of its `nextCursor`.
#[derive(Default)]
struct Scopes(Recent<(String, u64), (&'static str, Mark), 1024>);

impl State for Scopes {
    fn memory(&self) -> usize {
        self.0.memory()
    }
}

fn check(event: &Event<'_>, state: &mut RuleState<'_>, cx: &mut SessionContext<'_, '_>) {
    let Some((request, result)) = event.final_result() else { return };
    let Some(token) = result.get("cacheScope") else { return };
    let Some(scope) = ["public", "private"].into_iter().find(|it| token.is_str(it)) else { return };
    if !cx.is_proven() || cx.is_in_log() {
        return;
    }
    let Scopes(scopes) = state.session.get();
    let key = |cursor| (request.name().to_owned(), cursor);
    let earlier = request.target.and_then(|cursor| scopes.get(&key(cursor)));
    if let Some((was, mark)) = earlier.filter(|(was, _)| *was != scope) {
        let message = format!("the page before was `{was}`");
        cx.report(&MIXED_CACHE_SCOPE, token, message, "give all pages one scope")
            .related(Some(*mark), "the page before");
    }
    if let Some(cursor) = result.get("nextCursor").and_then(hash_str) {
        scopes.insert(key(cursor), (scope, cx.mark(token)));
    }
}
