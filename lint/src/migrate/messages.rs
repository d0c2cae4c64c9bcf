//! Whole messages that the target has no place for.

use mcplumb_diff::{Change, Kind};
use mcplumb_schema::MethodKind;

use super::{Move, prose};
use crate::Cause;
use crate::judge::Subject;

impl<'a> Move<'a, '_> {
    /// Reports a message whose method the target lacks, or sends in another way. Its content is
    /// then beside the point.
    pub(super) fn check_method(&mut self) -> bool {
        let (facts, target) = (self.case.facts, &self.case.standard.schema);
        let (name, at) = match facts.subject {
            Subject::Call(name) => (name, self.envelope.method),
            Subject::Result(Some(name)) => (name, self.envelope.result_or_bare()),
            Subject::Instance(name) if target.find(name).is_none() => {
                return self.report_type(name);
            }
            _ => return false,
        };
        let is_call = matches!(facts.subject, Subject::Call(_));
        let kinds: &[Kind] = match target.method(name) {
            None => &[Kind::MethodRemoved],
            Some(method) if facts.sender.is_some_and(|it| !method.senders.contains(&it)) => {
                &[Kind::SenderRemoved]
            }
            Some(method) => match (method.kind, self.envelope.id.is_some()) {
                (MethodKind::InputRequest | MethodKind::Notification, true) => &[Kind::MethodMoved],
                (MethodKind::Request, false) if is_call && self.envelope.jsonrpc.is_some() => {
                    &[Kind::MethodMoved]
                }
                _ => return false,
            },
        };
        match self.change(kinds, name).zip(at) {
            Some((change, at)) => {
                let what = if is_call { "this" } else { "this answer to" };
                let message = format!("{} has no place for {what} `{name}`", target.label());
                self.report(at, message, prose::successor(name, change.kind), change.into());
            }
            None => self.invalid_today(),
        }
        true
    }

    /// An example of a definition that the target lacks.
    fn report_type(&mut self, name: &str) -> bool {
        let message = format!("{} has no `{name}`", self.case.standard.schema.label());
        let cause = Cause {
            id: format!("type-removed:{name}"),
            message: format!("`{name}`: type removed"),
        };
        self.report(
            self.envelope.root,
            message,
            "remove the example, or file it under its new type",
            cause,
        );
        true
    }

    /// Reports a task or a request for input that the target does not answer this method with.
    pub(super) fn check_interim_result(&mut self) -> bool {
        let (facts, target) = (self.case.facts, &self.case.standard.schema);
        let (Subject::Result(method), Some(result)) =
            (facts.subject, self.envelope.result_or_bare())
        else {
            return false;
        };
        let (name, help) = match result.get("resultType") {
            Some(tag) if tag.is_str("input_required") => {
                ("InputRequiredResult", "send each input request as a request of its own")
            }
            None if facts.may_be_task && result.at("/task/taskId").is_some() => {
                ("CreateTaskResult", "answer with the final result, or use the tasks extension")
            }
            _ => return false,
        };
        let method = method.and_then(|method| target.method(method));
        if target
            .find(name)
            .is_some_and(|it| method.is_none_or(|of| of.interim_results.contains(&it.id)))
        {
            return false;
        }
        match self.change(&[Kind::ResultRemoved], name) {
            Some(change) => {
                let message =
                    format!("{} does not answer this request with `{name}`", target.label());
                self.report(result, message, help, change.into());
            }
            None => self.invalid_today(),
        }
        true
    }

    pub(super) fn check_batch(&mut self) {
        if self.case.faults.message.context().in_batch
            && self.envelope.jsonrpc.is_some()
            && let Some(change) = self.change(&[Kind::BatchingRemoved], "JSONRPCMessage")
        {
            let message = format!("{} has no batches", self.case.standard.schema.label());
            self.report(self.envelope.root, message, "send this message on its own", change.into());
        }
    }

    /// The change of one of these kinds, at `place`, from a revision that has the message.
    fn change(&self, kinds: &[Kind], place: &str) -> Option<&'a Change> {
        self.sources().flat_map(|source| self.migration.changes_from(source)).find(|change| {
            kinds.contains(&change.kind) && change.places.iter().any(|it| it.name == place)
        })
    }
}
