//! Finds what another revision would reject in messages that are valid today.
//!
//! It is a second judge on the linter's machinery: the target's schema says what is rejected, and
//! the diff from the message's own revision says why.

mod causes;
mod messages;
mod prose;
mod steps;

use std::io::{self, Read};
use std::ops::ControlFlow;
use std::path::Path;
use std::sync::OnceLock;

use mcplumb_diff::{Change, NoMethods};
use mcplumb_scan::json::Json;
use mcplumb_schema::{Revision, Schema};

use crate::envelope::Envelope;
use crate::fault::{Fault, Faults};
use crate::judge::{self, BestFit, Facts, Fit, Subject};
use crate::rules::lifecycle::Era;
use crate::rules::{self, Case};
use crate::schemas::Standard;
use crate::validate::{Mismatch, Problem, Walk};
use crate::{Cause, Finding, Fixed, Linter, Rule, Severity, Tally, fix, run};
pub(crate) use steps::Opening;

pub(crate) static REJECTED_BY_TARGET: Rule = Rule {
    name: "rejected-by-target",
    severity: Severity::Error,
    what: "The revision given to `mcplumb migrate --to` would reject a message that is valid today.",
    why: "A fixture must change with the peer that reads it. The finding names the change that \
          causes it, and `--write` applies the steps that need no judgement.",
    clause: "the target's schema and changelog",
    example: None,
};

const INVALID_TODAY: &str = "has faults in its own revision too, which `mcplumb lint` reports";

/// The members of a message that the linter's walk covers, or that JSON-RPC fixes.
const WALKED_OR_FIXED: [&str; 4] = ["params", "result", "error", "jsonrpc"];

/// A target revision. It is meant to be shared between threads, and between linters that have the
/// same schemas.
pub struct Migration {
    target: Standard,
    /// What changes on the way from each revision.
    changes: [OnceLock<Vec<Change>>; Revision::ALL.len()],
}

impl Migration {
    pub fn to(target: Schema) -> Result<Self, NoMethods> {
        NoMethods::check(&target)?;
        Ok(Self { target: Standard::new(target.revision(), target), changes: Default::default() })
    }

    /// Like [`Linter::lint`]. The `linter` says which revision a message is in today.
    pub fn check(
        &self,
        linter: &Linter,
        reader: impl Read + Send,
        name: &Path,
        threads: usize,
        sink: impl FnMut(Finding) -> ControlFlow<()> + Send,
    ) -> io::Result<Tally> {
        run::run(
            linter,
            &|linter, facts, faults| self.judge(linter, facts, faults),
            true,
            reader,
            name,
            threads,
            sink,
        )
    }

    /// Like [`Linter::fix`].
    pub fn fix(
        &self,
        linter: &Linter,
        text: &str,
        name: &Path,
        wanted: impl Fn(&Finding) -> bool + Sync,
    ) -> Fixed {
        fix::settle(text, wanted, |text, sink| self.check(linter, text.as_bytes(), name, 1, sink))
    }

    fn changes_from(&self, source: &Standard) -> &[Change] {
        self.changes[source.revision.index().expect("it is built in")].get_or_init(|| {
            mcplumb_diff::compare(&source.schema, &self.target.schema)
                .map_or(Vec::new(), |it| it.changes)
        })
    }

    fn judge(&self, linter: &Linter, facts: &Facts<'_>, faults: &mut Faults<'_>) {
        // Faults of their own can borrow from the target, which the caller knows nothing of.
        let mut own = Faults::new(faults.message, Default::default());
        let envelope = Envelope::of(own.message.json());
        let case = Case { linter, standard: &self.target, facts, faults: &mut own };
        Move { migration: self, case, envelope }.check();
        // What the conversation holds against the message is the linter's to report.
        faults.notes.faults = own.notes.faults;
        faults.notes.unchecked = own.notes.unchecked.or(faults.notes.unchecked);
    }
}

/// One message on its way to the target, which is the standard of `case`.
struct Move<'a, 'f> {
    migration: &'a Migration,
    case: Case<'a, 'f>,
    envelope: Envelope<'a>,
}

impl<'a> Move<'a, '_> {
    fn check(&mut self) {
        if self.check_method() || self.check_interim_result() {
            return;
        }
        self.check_batch();
        self.check_prose();
        let Some(rejected) = self.walk(self.case.standard) else { return };
        if rejected.mismatches.is_empty() {
            return;
        }
        let Some((source, today)) = self.source() else { return self.invalid_today() };
        let changes = self.migration.changes_from(source);
        for mismatch in &rejected.mismatches {
            if today.mismatches.iter().any(|known| known.is_like(mismatch)) {
                self.invalid_today();
                continue;
            }
            let change = causes::of(
                mismatch,
                self.envelope.root,
                changes,
                [(source, &today), (self.case.standard, &rejected)],
            );
            self.report_mismatch(mismatch, change);
        }
    }

    /// The linter's walk, and the envelope too if the message has one.
    fn walk(&self, standard: &'a Standard) -> Option<Walk<'a>> {
        let schema = &standard.schema;
        let mut walk = judge::walk(standard, self.case.facts, &self.envelope)?;
        let named = |names: &[&str]| names.iter().find_map(|it| Some(schema.find(it)?.id));
        let whole = match self.case.facts.subject {
            _ if self.envelope.jsonrpc.is_none() => None,
            // Until then, only the generic request declares `id`.
            Subject::Call(_) if standard.revision < Revision::V2025_11_25 => {
                self.envelope.id.and_then(|_| named(&["JSONRPCRequest"]))
            }
            Subject::Call(name) => schema.method(name).map(|method| method.definition),
            Subject::Result(_) => named(&["JSONRPCResultResponse", "JSONRPCResponse"]),
            Subject::Error => named(&["JSONRPCErrorResponse", "JSONRPCError"]),
            Subject::Instance(_) | Subject::Other => None,
        };
        if let Some((id, object)) =
            whole.and_then(|id| Some((id, schema.object(&schema.definition(id).node)?)))
        {
            let names = object.properties.iter().map(|property| property.name.as_str());
            for name in names.filter(|name| !WALKED_OR_FIXED.contains(name)) {
                walk.member(id, name, self.envelope.root);
            }
        }
        Some(walk)
    }

    /// The revisions that the message may be in today, the likeliest first.
    fn sources(&self) -> impl Iterator<Item = &'a Standard> + use<'a> {
        let (schemas, shown) = (&self.case.linter.schemas, self.case.facts.revision);
        // Once one request is migrated, the messages around it seem to be stateless too.
        let known = shown.filter(|it| schemas.forced.is_some() || Era::of(*it) == Era::Handshake);
        schemas.candidates(known, shown)
    }

    /// The revision that the message fits best, and how it fits.
    fn source(&self) -> Option<Fit<'a>> {
        let fits = self.sources().filter_map(|source| Some((source, self.walk(source)?)));
        Some(BestFit::among(fits)?.best)
    }

    fn invalid_today(&mut self) {
        self.case.faults.could_not_check(INVALID_TODAY);
    }

    fn report(
        &mut self,
        at: Json<'a>,
        message: String,
        help: &'static str,
        cause: Cause,
    ) -> &mut Fault {
        let fault = self.case.faults.report(&REJECTED_BY_TARGET, at, message, help);
        fault.cause = Some(cause);
        fault
    }

    fn report_mismatch(&mut self, mismatch: &Mismatch<'a>, change: Option<&Change>) {
        let (step, target) = (self.step(mismatch), self.case.standard.schema.label());
        let fault = rules::schema::explain(&mut self.case, mismatch);
        fault.rule = &REJECTED_BY_TARGET;
        fault.message = format!("in {target}, {}", fault.message);
        fault.cause = Some(change.map_or_else(Cause::undeclared, Cause::from));
        if step.is_some() {
            fault.remedy = step;
        }
    }
}

impl Mismatch<'_> {
    /// Whether both have the same objection to the same token.
    fn is_like(&self, other: &Self) -> bool {
        use Problem::Missing;
        self.at.same(other.at)
            && match (&self.problem, &other.problem) {
                (Missing(a), Missing(b)) => a.name == b.name,
                (Missing(_), _) | (_, Missing(_)) => false,
                _ => true,
            }
    }
}
