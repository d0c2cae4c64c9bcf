//! Values that the target's schema rejects.

use std::cell::LazyCell;

use mcplumb_lint::Cause;
use mcplumb_lint::diagnostic::Reporter;
use mcplumb_lint::explain::{Explanation, explain};
use mcplumb_lint::fit::{BestFit, Fit};
use mcplumb_lint::schemas::RevisionSchema;
use mcplumb_lint::subject::Subject;
use mcplumb_lint::validate::{Mismatch, Problem};

use crate::context::{Context, INVALID_TODAY};
use crate::rule::REJECTED_BY_TARGET;
use crate::{causes, steps};

/// The members of a message that the linter validates, or that JSON-RPC fixes.
const VALIDATED_OR_FIXED: [&str; 4] = ["params", "result", "error", "jsonrpc"];

pub(crate) fn check(cx: &Context<'_>, reporter: &mut Reporter<'_>) {
    let rejected = fit(cx, &cx.target.schema).filter(|fit| !fit.walk.mismatches.is_empty());
    let Some(rejected) = rejected else { return };
    let sources = cx.sources().filter_map(|source| fit(cx, source));
    let Some(BestFit { best: today, .. }) = BestFit::among(sources) else {
        return reporter.skip(INVALID_TODAY);
    };
    let (changes, target) =
        (LazyCell::new(|| cx.target.changes_from(today.schema)), cx.target_schema());
    for mismatch in &rejected.walk.mismatches {
        if today.walk.mismatches.iter().any(|known| is_same(known, mismatch)) {
            reporter.skip(INVALID_TODAY);
            continue;
        }
        let step = steps::for_mismatch(cx, reporter.message, mismatch, &rejected);
        if let (Problem::Missing(property), true) = (&mismatch.problem, cx.wants_only_fixes) {
            // The name tells the findings about one object apart.
            let step = step.filter(|_| cx.is_certain());
            reporter.report(&REJECTED_BY_TARGET, mismatch.at, &*property.name, "").fix(step);
            continue;
        }
        let change = causes::find(mismatch, cx.envelope.root, &changes, [&today, &rejected]);
        let Explanation { message, help, fix } = explain(target, reporter.message, mismatch);
        let (help, fix) = match cx.is_certain() {
            true => (help, step.or(fix)),
            false => (format!("if this is an MCP message, {help}"), None),
        };
        reporter
            .report(
                &REJECTED_BY_TARGET,
                mismatch.at,
                ["in ", target.label(), ", ", &message].concat(),
                help,
            )
            .cause(change.map_or_else(undeclared, causes::of_change))
            .fix(fix);
    }
}

/// The diff takes senders to write only what their revision declares, but a fixture may hold more.
fn undeclared() -> Cause {
    let message = "the target constrains something that today's revision leaves open";
    Cause { id: "undeclared-content".to_owned(), message: message.to_owned() }
}

/// The linter's validation, and that of the envelope too if the message has one.
fn fit<'a>(cx: &Context<'a>, revision: &'a RevisionSchema) -> Option<Fit<'a>> {
    let (schema, envelope) = (&revision.schema, &cx.envelope);
    let mut fit = Fit::of(revision, cx.info, envelope)?;
    let named = |names: &[&str]| names.iter().find_map(|it| Some(schema.find(it)?.id));
    let whole = match cx.info.subject {
        _ if envelope.jsonrpc.is_none() => None,
        // In the older schemas, only the generic request declares `id`.
        Subject::Call(_) if !revision.profile.has_typed_envelopes => {
            envelope.id.and_then(|_| named(&["JSONRPCRequest"]))
        }
        Subject::Call(method) => schema.method(&method.name).map(|method| method.definition),
        Subject::Result(_) => named(&["JSONRPCResultResponse", "JSONRPCResponse"]),
        Subject::Error(_) => named(&["JSONRPCErrorResponse", "JSONRPCError"]),
        _ => None,
    };
    if let Some((id, object)) =
        whole.and_then(|id| Some((id, schema.object(&schema.definition(id).node)?)))
    {
        let names = object.properties.iter().map(|property| property.name.as_str());
        for name in names.filter(|name| !VALIDATED_OR_FIXED.contains(name)) {
            fit.walk.member(id, name, envelope.root);
        }
    }
    Some(fit)
}

/// Whether both have the same objection to the same token.
fn is_same(a: &Mismatch<'_>, b: &Mismatch<'_>) -> bool {
    use Problem::Missing;
    a.at.same(b.at)
        && match (&a.problem, &b.problem) {
            (Missing(a), Missing(b)) => a.name == b.name,
            (Missing(_), _) | (_, Missing(_)) => false,
            _ => true,
        }
}
