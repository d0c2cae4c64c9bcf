//! Validates one message, and runs the checks that need nothing else.

use std::ops::Range;

use mcplumb_scan::Head;
use mcplumb_scan::json::Json;
use mcplumb_schema::Revision;

use crate::audit::Audit;
use crate::context::{Deferred, MessageContext, RuleContext, Services};
use crate::diagnostic::{HeadReporter, Reporter, Site};
use crate::envelope::Envelope;
use crate::fit::{BestFit, Fit};
use crate::policy::Absence;
use crate::registry::{LocationCheck, MismatchClaim, Registry};
use crate::rules;
use crate::schemas::Schemas;
use crate::subject::{MessageInfo, Subject};
use crate::validate::{Mismatch, Problem, Role};

const ABBREVIATED: &str = "an abbreviated example, so absent fields were not reported";
const TOO_MANY_MISMATCHES: &str = "the message breaks the schema in too many places";

/// A check of each message that runs in place of the rules, such as a migration.
pub trait Analysis: Sync {
    fn check(&self, schemas: &Schemas, info: &MessageInfo<'_>, reporter: &mut Reporter<'_>);

    /// Checks the head of an HTTP request or response.
    fn check_head(&self, _: Head<'_>, _: &mut HeadReporter<'_, '_>) {}
}

#[derive(Clone, Copy)]
pub(super) struct MessageChecker<'l> {
    pub registry: &'l Registry,
    pub services: &'l Services,
    pub analysis: Option<&'l dyn Analysis>,
}

impl<'a> MessageChecker<'a> {
    /// Adds to the diagnostics that the checks of its session have left.
    pub fn check(
        self,
        reporter: &mut Reporter<'a>,
        info: &MessageInfo<'a>,
        deferred: Vec<Deferred>,
        audit: Option<&mut Audit>,
    ) {
        info.skipped.inspect(|reason| reporter.skip(reason));
        info.limit.inspect(|limit| reporter.exceed_limit(limit.reason()));
        match self.analysis {
            Some(analysis) => analysis.check(&self.services.schemas, info, reporter),
            None => self.run_rules(info, reporter, deferred, audit),
        }
        let diagnostics = &mut reporter.diagnostics;
        if !diagnostics.list.is_empty() && info.request.length > 0 {
            let own =
                diagnostics.list.iter_mut().filter(|it| matches!(it.site, Site::Token { .. }));
            for diagnostic in own.filter(|it| it.related.is_empty()) {
                diagnostic.related.push((info.request.into(), "in response to this request"));
            }
        }
    }

    fn run_rules(
        self,
        info: &MessageInfo<'a>,
        reporter: &mut Reporter<'a>,
        deferred: Vec<Deferred>,
        audit: Option<&mut Audit>,
    ) {
        let Self { registry, services, .. } = self;
        let envelope = &Envelope::of(reporter.message.json());
        let shows_era = info.revision.is_none()
            && envelope.result_or_bare().is_some_and(|result| result.get("resultType").is_some());
        let mut candidates =
            services.schemas.candidates(info.revision, shows_era.then_some(Revision::LATEST));
        // An example, or a message that is tried against several revisions, is always seen whole.
        let is_traffic = info.revision.is_some()
            && audit.is_none()
            && reporter.diagnostics.policy.is_none()
            && !reporter.is_illustration();
        let clean = is_traffic.then_some(&services.clean_values);
        let fit_to = |schema| Fit::skipping(clean, schema, info, envelope);
        let mut displaced = None;
        let fit = match info.revision {
            Some(_) => candidates.next().and_then(fit_to),
            None => BestFit::among(candidates.filter_map(fit_to)).map(|fit| {
                displaced = fit.displaced;
                fit.best
            }),
        };
        if let Some(audit) = audit {
            audit.checked(reporter.message, info, fit.as_ref());
        }

        let mut cx = MessageContext { reporter, services, envelope, info };
        registry.message_checks.iter().for_each(|check| check(&mut cx));
        deferred.into_iter().for_each(|check| check(&mut cx));
        let own = || services.schemas.candidates(Some(info.revision?), None).next();
        if let Some(schema) = fit.as_ref().map(|fit| fit.schema).or_else(own)
            && !schema.gaps.is_empty()
            && rules::report_gap(&schema.gaps, &mut cx)
        {
            return;
        }
        let Some(best) = &fit else {
            return registry.unknown_message_checks.iter().for_each(|check| check(&mut cx));
        };

        let Fit { schema, walk } = best;
        let mut cx = RuleContext {
            reporter,
            services,
            envelope,
            info,
            schema,
            walk,
            is_later_revision: false,
        };
        if walk.is_cut_short() {
            cx.exceed_limit(TOO_MANY_MISMATCHES);
        }
        if !walk.mismatches.is_empty() {
            self.report_mismatches(&mut cx, best, walk.mismatches.iter());
        }
        self.for_each_location(best, |check, value| {
            if let LocationCheck::Value(check) = check {
                check(&mut cx, value);
            }
        });
        for (role, token) in walk.roles.iter().filter(|(role, _)| role.is_for_rules()) {
            registry.role_checks.iter().for_each(|check| check(&mut cx, role, *token));
        }
        let checks = match info.subject {
            Subject::Error(_) => &registry.error_checks[..],
            Subject::Result(_) | Subject::Instance(_) => &registry.result_checks,
            _ => &[],
        };
        checks.iter().for_each(|check| check(&mut cx));
        if cx.diagnostics.is_empty() && walk.mismatches.is_empty() {
            for (role, _) in &walk.roles {
                if let Role::Repeatable(key) = role {
                    services.clean_values.insert(*key);
                }
            }
        }

        if let Some(later) = displaced.as_ref().filter(|it| it.schema.revision > schema.revision) {
            let is_ignored = |it: &&Mismatch<'_>| is_within(&walk.undeclared, it.at.span().start);
            let mut cx = RuleContext {
                schema: later.schema,
                walk: &later.walk,
                is_later_revision: true,
                ..cx
            };
            self.report_mismatches(&mut cx, later, later.walk.mismatches.iter().filter(is_ignored));
        }
    }

    /// Visits each value that is at the location of a check.
    fn for_each_location(self, fit: &Fit<'a>, mut visit: impl FnMut(LocationCheck, Json<'a>)) {
        for (role, value) in &fit.walk.roles {
            let Role::Definition(definition) = role else { continue };
            for (anchor, indices) in fit.schema.anchors_in(*definition) {
                anchor.visit(*value, &mut |value| {
                    for index in indices {
                        visit(self.registry.location_checks[*index].1, value);
                    }
                });
            }
        }
    }

    /// Offers each mismatch to the rules, the most specific first, until one takes it.
    fn report_mismatches<'m>(
        self,
        cx: &mut RuleContext<'_, '_>,
        fit: &Fit<'a>,
        mismatches: impl Iterator<Item = &'m Mismatch<'m>>,
    ) {
        let mut claims: Vec<(MismatchClaim, Json<'_>)> = Vec::new();
        self.for_each_location(fit, |check, value| {
            if let LocationCheck::Mismatch(claim) = check {
                claims.push((claim, value));
            }
        });
        claims.extend(self.registry.mismatch_claims.iter().map(|claim| (*claim, cx.envelope.root)));
        for mismatch in mismatches {
            let start = mismatch.at.span().start;
            let mut around = claims.iter().filter(|(_, value)| value.span().contains(&start));
            let absence = match (&cx.diagnostics.policy, &mismatch.problem) {
                (Some(policy), Problem::Missing(field)) => {
                    policy.absence_of(&fit.schema.schema, field, mismatch.at)
                }
                _ => Absence::Report,
            };
            let mut offer = |cx: &mut RuleContext<'_, '_>| {
                around.any(|(claim, value)| claim(cx, *value, mismatch))
            };
            match absence {
                Absence::Report => _ = offer(cx),
                Absence::Ignore => cx.skip(ABBREVIATED),
                Absence::Warn => {
                    let doubtful = cx.diagnostics.policy.as_ref().map(|it| Box::new(it.doubtful()));
                    let policy = std::mem::replace(&mut cx.diagnostics.policy, doubtful);
                    offer(cx);
                    cx.diagnostics.policy = policy;
                }
            }
        }
    }
}

/// Whether `offset` is in one of the sorted `ranges`.
fn is_within(ranges: &[Range<usize>], offset: usize) -> bool {
    let next = ranges.partition_point(|range| range.end <= offset);
    ranges.get(next).is_some_and(|range| range.contains(&offset))
}
