//! Checks that were lost to one of mcplumb's own limits.

use mcplumb_scan::Item;

use crate::context::{MessageContext, Services};
use crate::diagnostic::{Diagnostics, Site};
use crate::gaps::Gaps;
use crate::registry::Registry;
use crate::rule::{Rule, Severity};
use crate::subject::Subject;
use crate::type_map::TypeMap;

static LIMIT_EXCEEDED: Rule = Rule {
    name: "limit-exceeded",
    severity: Severity::Error,
    what: "Something was not checked, because it exceeds one of mcplumb's limits of size, nesting, \
           time or memory, or because mcplumb cannot find its type in the schema of `--spec`.",
    why: "The run cannot pass as clean. The finding names the limit, and the rest of the file is \
          checked.",
    clause: "none: this is a limit of the tool",
    example: None,
};

const HELP: &str = "split it, or exclude the file";

pub(super) fn register(registry: &mut Registry) {
    registry.rules(&[&LIMIT_EXCEEDED]).on_item(check_item);
}

fn check_item(item: &Item<'_>, _: &mut TypeMap, _: &Services, diagnostics: &mut Diagnostics<'_>) {
    let (place, why) = match item {
        Item::Refused { place, limit, .. } => (place, limit.to_string()),
        Item::Skipped { place, reason, .. } if reason.is_limit() => (place, reason.to_string()),
        _ => return,
    };
    let message = format!("this was not checked: it is {why}");
    diagnostics.report_at(&LIMIT_EXCEEDED, Site::Text(place.clone()), message, HELP);
}

/// Reports the limits that the tracker and the other rules have met.
pub(crate) fn report_limits(diagnostics: &mut Diagnostics<'_>) {
    for (reason, site) in std::mem::take(&mut diagnostics.limits) {
        let message = format!("this was not fully checked: {reason}");
        diagnostics.report_at(&LIMIT_EXCEEDED, site, message, HELP).once_for(reason);
    }
}

/// Reports a message that falls into a gap of the user's schema, and returns whether it does.
#[cold]
pub(crate) fn report_gap(gaps: &Gaps, cx: &mut MessageContext<'_, '_>) -> bool {
    let result = cx.envelope.result_or_bare();
    let reason = match cx.info.subject {
        Subject::Call(method) => gaps.reason_for(&method.name, None),
        Subject::Result(Some(method)) => gaps.reason_for(method, result),
        _ => None,
    };
    let Some(reason) = reason else { return false };
    let site = Site::token(cx.message, cx.envelope.result.unwrap_or(cx.envelope.root));
    let help = "give the definition its standard name in the schema";
    cx.diagnostics.report_at(
        &LIMIT_EXCEEDED,
        site,
        format!("this was not checked: {reason}"),
        help,
    );
    cx.skip("the schema of `--spec` has no type for it");
    true
}
