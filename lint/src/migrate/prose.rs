//! What only the specification's prose says about moving between revisions.

use mcplumb_diff::Kind;

use super::{Move, REJECTED_BY_TARGET};
use crate::envelope::PROTOCOL_VERSION;
use crate::judge::Subject;
use crate::rules::lifecycle::{self, Era};
use crate::rules::notifications::OptIns;
use crate::rules::results;
use crate::{Cause, Safety, Severity, edit};

const RESOURCE_NOT_FOUND: i64 = -32002;
const INVALID_PARAMS: &str = "-32602";

/// What takes the place of a method.
pub(super) fn successor(method: &str, change: Kind) -> &'static str {
    match method {
        "initialize" | "notifications/initialized" => {
            "remove the handshake, but only after `--write` has copied it into each request's `_meta`"
        }
        "logging/setLevel" => "put `io.modelcontextprotocol/logLevel` in each request's `_meta`",
        "resources/subscribe" | "resources/unsubscribe" => {
            "name the resources in `subscriptions/listen`"
        }
        "notifications/elicitation/complete" => "remove it: the client retries its request",
        "server/discover" => "open the session with `initialize`",
        "roots/list" | "sampling/createMessage" | "elicitation/create"
            if change == Kind::MethodMoved =>
        {
            "ask in a result's `inputRequests`, and answer in the retry's `inputResponses`"
        }
        _ if method.contains("tasks/") => "remove it, or use the tasks extension",
        _ => "remove it",
    }
}

impl Move<'_, '_> {
    pub(super) fn check_prose(&mut self) {
        match (Era::of(self.case.standard.revision), self.case.facts.subject) {
            (Era::Stateless, Subject::Error) => self.check_error_code(),
            (Era::Stateless, Subject::Call(method)) => self.check_opt_in(method),
            (Era::Handshake, Subject::Call(_)) => self.check_handshake(),
            _ => {}
        }
    }

    /// The linter knows which codes a revision forbids.
    fn check_error_code(&mut self) {
        let earlier = self.case.faults.notes.faults.len();
        results::check_error(&mut self.case, &self.envelope);
        let faults = &mut self.case.faults.notes.faults;
        let Some(mut fault) = faults.drain(earlier..).find(|it| it.severity == Severity::Error)
        else {
            return;
        };
        let token = self.envelope.root.at("/error/code");
        let Some((token, code)) = token.zip(self.envelope.error_code()) else { return };
        let message = if code == RESOURCE_NOT_FOUND {
            let edits = vec![edit::replace(token, INVALID_PARAMS)];
            fault.remedy(Safety::Safe, "change it to -32602", Some(edits));
            format!("error {code}: now {INVALID_PARAMS}")
        } else {
            format!("error {code}: code no longer allowed")
        };
        fault.rule = &REJECTED_BY_TARGET;
        fault.cause = Some(Cause { id: format!("error-code-retired:{code}"), message });
        faults.push(fault);
    }

    /// A session with a handshake has asked for no notification in the way that the target needs.
    fn check_opt_in(&mut self, method: &str) {
        if self.case.facts.opening.is_none() {
            return;
        }
        let earlier = self.case.faults.notes.faults.len();
        OptIns::default().check(method, &self.envelope, self.case.faults);
        for fault in &mut self.case.faults.notes.faults[earlier..] {
            fault.rule = &REJECTED_BY_TARGET;
            let message = format!("`{method}`: now sent only to a client that asked for it");
            fault.cause = Some(Cause { id: format!("opt-in-required:{method}"), message });
        }
    }

    /// The target ignores a request's own version, but expects a session to have been opened.
    fn check_handshake(&mut self) {
        let version = self.envelope.meta(PROTOCOL_VERSION);
        if let Some(version) = version.filter(|it| lifecycle::named(*it, Era::Stateless).is_some())
        {
            let target = self.case.standard.schema.label();
            let message = format!("{target} takes the version from a handshake, not from `_meta`");
            let help = "open the session with `initialize`, and remove this";
            let cause = Cause {
                id: "handshake-required".to_owned(),
                message: "`initialize`: opens every session".to_owned(),
            };
            self.report(version, message, help, cause).soften(true);
        }
    }
}
