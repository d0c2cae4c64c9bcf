//! The mechanism of the rules that limit a sum over all pages of a list of tools.

use std::marker::PhantomData;

use mcplumb_scan::json::Json;
use mcplumb_schema::method;

use crate::context::{RuleContext, RuleState, Services, SessionContext};
use crate::diagnostic::Reporter;
use crate::location::Location;
use crate::registry::Checks;
use crate::session::Event;
use crate::type_map::State;

pub(super) trait ListingTotal: Send + 'static {
    /// There is none if the rule does not apply to this run.
    fn limit(reporter: &Reporter<'_>, services: &Services) -> Option<usize>;

    /// The share of one page.
    fn measure(tools: Json<'_>) -> usize;

    fn report(reporter: &mut Reporter<'_>, tools: Json<'_>, total: usize, limit: usize);
}

pub(super) fn register<T: ListingTotal>(checks: Checks<'_>) {
    checks
        .on_value(Location::result(method::LIST_TOOLS, &[]), check_page::<T>)
        .on_events(&[method::LIST_TOOLS], add_page::<T>);
}

/// One page may be over the limit by itself, which also shows in a fixture without a session.
fn check_page<T: ListingTotal>(cx: &mut RuleContext<'_, '_>, result: Json<'_>) {
    let (Some(limit), Some(tools)) = (T::limit(cx, cx.services), result.get("tools")) else {
        return;
    };
    let size = T::measure(tools);
    if size > limit {
        T::report(cx, tools, size, limit);
    }
}

/// The pages of the current listing so far.
struct Pages<T> {
    total: usize,
    is_reported: bool,
    rule: PhantomData<T>,
}

impl<T> Default for Pages<T> {
    fn default() -> Self {
        Self { total: 0, is_reported: false, rule: PhantomData }
    }
}

impl<T: ListingTotal> State for Pages<T> {}

fn add_page<T: ListingTotal>(
    event: &Event<'_>,
    state: &mut RuleState<'_>,
    cx: &mut SessionContext<'_, '_>,
) {
    let Some((request, result)) = event.final_result() else { return };
    let (Some(limit), Some(tools)) = (T::limit(cx, cx.services), result.get("tools")) else {
        return;
    };
    let has_cursor = request.target.is_some();
    let is_last = result.get("nextCursor").and_then(Json::as_str).is_none_or(|it| it.is_empty());
    if is_last && !has_cursor {
        return;
    }
    let pages = state.session.get::<Pages<T>>();
    if !has_cursor {
        *pages = Pages::default();
    }
    let size = T::measure(tools);
    pages.total += size;
    pages.is_reported |= size > limit;
    if is_last {
        let Pages { total, is_reported, .. } = std::mem::take(pages);
        if total > limit && !is_reported {
            T::report(cx, tools, total, limit);
        }
    }
}
