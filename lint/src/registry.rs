//! Where rules say when their checks must run.

use foldhash::HashMap;
use mcplumb_scan::json::Json;
use mcplumb_scan::{Head, Item};

use crate::context::{
    HttpContext, MessageContext, RuleContext, RuleState, Services, SessionContext,
};
use crate::diagnostic::Diagnostics;
use crate::location::Location;
use crate::rule::{Levels, Rule};
use crate::session::Event;
use crate::session::http::HttpEvent;
use crate::type_map::TypeMap;
use crate::validate::{Mismatch, Role};

pub(crate) type MessageCheck = fn(&mut MessageContext<'_, '_>);
pub(crate) type ValidatedCheck = fn(&mut RuleContext<'_, '_>);
pub(crate) type ValueCheck = fn(&mut RuleContext<'_, '_>, Json<'_>);
pub(crate) type RoleCheck = fn(&mut RuleContext<'_, '_>, &Role<'_>, Json<'_>);
/// Gets the value at its location and a mismatch within it, and says whether it has reported that.
pub(crate) type MismatchClaim = fn(&mut RuleContext<'_, '_>, Json<'_>, &Mismatch<'_>) -> bool;
pub(crate) type EventCheck = fn(&Event<'_>, &mut RuleState<'_>, &mut SessionContext<'_, '_>);
pub(crate) type HttpCheck = fn(HttpEvent<'_>, &mut HttpContext<'_, '_>);
pub(crate) type HttpResponseCheck = fn(Head<'_>, &mut HttpContext<'_, '_>);
pub(crate) type ItemCheck = fn(&Item<'_>, &mut TypeMap, &Services, &mut Diagnostics<'_>);
/// Gets the state that lasts as long as the file, and may count skipped items with a reason.
pub(crate) type EndCheck =
    fn(&mut TypeMap, &Services, &mut Diagnostics<'_>) -> Option<(&'static str, u64)>;

#[derive(Clone, Copy)]
pub(crate) enum LocationCheck {
    Value(ValueCheck),
    Mismatch(MismatchClaim),
}

/// The checks of the rules that are turned on.
#[derive(Default)]
pub(crate) struct Registry {
    pub levels: Levels,
    /// Every rule, whatever its level.
    pub rules: Vec<&'static Rule>,
    pub message_checks: Vec<MessageCheck>,
    /// For messages that their revision does not have.
    pub unknown_message_checks: Vec<MessageCheck>,
    pub result_checks: Vec<ValidatedCheck>,
    pub error_checks: Vec<ValidatedCheck>,
    pub role_checks: Vec<RoleCheck>,
    pub location_checks: Vec<(Location, LocationCheck)>,
    /// Tried in order on a mismatch that no check claims by its location.
    pub mismatch_claims: Vec<MismatchClaim>,
    pub event_checks: Vec<EventCheck>,
    pub unusual_event_checks: Vec<EventCheck>,
    pub method_event_checks: HashMap<&'static str, Vec<EventCheck>>,
    pub http_checks: Vec<HttpCheck>,
    pub http_response_checks: Vec<HttpResponseCheck>,
    pub item_checks: Vec<ItemCheck>,
    pub end_checks: Vec<EndCheck>,
}

impl Registry {
    /// Declares rules that share their checks. Those do not run if all of the rules are off.
    pub fn rules(&mut self, rules: &[&'static Rule]) -> Checks<'_> {
        self.rules.extend(rules);
        let is_enabled = rules.iter().any(|rule| rule.severity_in(&self.levels).is_some());
        Checks { registry: self, is_enabled }
    }
}

/// Adds the checks of some rules.
pub(crate) struct Checks<'r> {
    registry: &'r mut Registry,
    is_enabled: bool,
}

impl Checks<'_> {
    fn add(self, add: impl FnOnce(&mut Registry)) -> Self {
        if self.is_enabled {
            add(self.registry);
        }
        self
    }

    /// Runs on every message.
    pub fn on_message(self, check: MessageCheck) -> Self {
        self.add(|it| it.message_checks.push(check))
    }

    /// Runs on every message that its revision does not have.
    pub fn on_unknown_message(self, check: MessageCheck) -> Self {
        self.add(|it| it.unknown_message_checks.push(check))
    }

    /// Runs on every result, and on every example of a definition, once it has been validated.
    pub fn on_result(self, check: ValidatedCheck) -> Self {
        self.add(|it| it.result_checks.push(check))
    }

    /// Runs on every error response, once it has been validated.
    pub fn on_error(self, check: ValidatedCheck) -> Self {
        self.add(|it| it.error_checks.push(check))
    }

    /// Runs on every token that has a role in the schema, such as a string with a `format`.
    pub fn on_role(self, check: RoleCheck) -> Self {
        self.add(|it| it.role_checks.push(check))
    }

    /// Runs on every value at a location. The value may not match the schema.
    pub fn on_value(self, location: Location, check: ValueCheck) -> Self {
        self.add(|it| it.location_checks.push((location, LocationCheck::Value(check))))
    }

    /// Offers each mismatch at or below a location. It does so even if the rules are off, so that
    /// a more general rule does not report the mismatch instead.
    pub fn on_mismatch_in(self, location: Location, claim: MismatchClaim) -> Self {
        self.registry.location_checks.push((location, LocationCheck::Mismatch(claim)));
        self
    }

    /// Like [`Self::on_mismatch_in`], with the whole message as the location.
    pub fn on_mismatch(self, claim: MismatchClaim) -> Self {
        self.registry.mismatch_claims.push(claim);
        self
    }

    /// Runs on every event of every session.
    pub fn on_any_event(self, check: EventCheck) -> Self {
        self.add(|it| it.event_checks.push(check))
    }

    /// Runs on the events that are not [routine](Event::is_routine), and on all those of a batch.
    pub fn on_unusual_event(self, check: EventCheck) -> Self {
        self.add(|it| it.unusual_event_checks.push(check))
    }

    /// Runs on the events that concern a call of one of these methods.
    pub fn on_events(self, methods: &[&'static str], check: EventCheck) -> Self {
        self.add(|it| {
            for method in methods {
                it.method_event_checks.entry(method).or_default().push(check);
            }
        })
    }

    /// Runs on the head and on each message of every response of a Streamable HTTP endpoint.
    pub fn on_http(self, check: HttpCheck) -> Self {
        self.add(|it| it.http_checks.push(check))
    }

    /// Like [`Self::on_http`], for the heads alone.
    pub fn on_http_response(self, check: HttpResponseCheck) -> Self {
        self.add(|it| it.http_response_checks.push(check))
    }

    /// Runs in the order of the file on everything that the scanner finds besides messages, with
    /// the state that lasts as long as the file.
    pub fn on_item(self, check: ItemCheck) -> Self {
        self.add(|it| it.item_checks.push(check))
    }

    /// Runs at the end of the file.
    pub fn on_end(self, check: EndCheck) -> Self {
        self.add(|it| it.end_checks.push(check))
    }
}
