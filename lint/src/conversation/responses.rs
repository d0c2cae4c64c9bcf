//! Pairs a response with its request.

use mcplumb_scan::json::{Json, Kind};
use mcplumb_schema::Side;

use super::ledger::Request;
use super::{Conversation, Handshake};
use crate::envelope::{Envelope, Id};
use crate::fault::Faults;
use crate::judge::{Facts, Subject};
use crate::recognize::ResultShape;
use crate::schemas::Schemas;

impl<'l> Conversation<'l> {
    pub(super) fn response<'a>(
        &mut self,
        schemas: &'l Schemas,
        response: &Envelope<'a>,
        faults: &mut Faults<'a>,
    ) -> Option<Facts<'l>> {
        let failed = response
            .error
            .is_some_and(|error| error.kind() != Kind::Null || response.result.is_none());
        let result = response.result.filter(|_| !failed);
        let id = response.id.and_then(Id::of);
        let responder = self.labelled_sender(faults.message.context());
        let request = id.and_then(|id| self.pair(id, result, responder));
        // Without `jsonrpc`, only its request or its result marks it as a message.
        if request.is_none()
            && response.jsonrpc.is_none()
            && result.and_then(ResultShape::certainly).is_none()
        {
            return None;
        }
        let follows_notification = std::mem::take(&mut self.session.follows_notification);
        let mut facts = match request {
            Some(request) => self.answer(request, response, result, schemas.forced, faults),
            None => {
                let facts = self.stray(result, schemas.forced, faults)?;
                self.check_stray_id(response, facts.revision, follows_notification, faults);
                facts
            }
        };
        let is_anonymous = response.id.is_none_or(|id| id.kind() == Kind::Null);
        facts.subject = match facts.subject {
            Subject::Other => Subject::Other,
            _ if failed => Subject::Error,
            Subject::Result(None) if is_anonymous => Subject::Other,
            subject => result.map_or(Subject::Other, |_| subject),
        };
        Some(facts)
    }

    /// Takes the open request that the response answers. Both sides may have used its id.
    fn pair(
        &mut self,
        id: Id,
        result: Option<Json<'_>>,
        responder: Option<Side>,
    ) -> Option<Request<'l>> {
        // The usual case needs no look at the result: one request, and both sides in view.
        let telling =
            result.filter(|_| !(self.is_proven() && self.ledger.open_with(id).len() == 1));
        let shape = telling.and_then(ResultShape::nearest);
        let [client_spoke, server_spoke] = self.session.has_spoken;
        let is_client_only = self.session.handshake == Handshake::Confirmed && !server_spoke;
        // A log of one side has its own requests, and its answers to unseen ones.
        let is_plausible = |request: &Request<'_>| match (
            request.sender,
            responder.or(shape.map(|shape| shape.sender)),
        ) {
            (Some(sender), Some(responder)) => sender != responder,
            (Some(Side::Server), None) => client_spoke,
            (Some(Side::Client), None) => !is_client_only,
            (None, _) => shape.is_none() || request.method.is_none() || request.is("tasks/result"),
        };
        let fits = |request: &Request<'_>| match shape {
            Some(shape) => request.is(shape.method),
            None => {
                telling.is_some()
                    && request.method.is_none_or(|method| !ResultShape::exists_for(&method.name))
            }
        };
        self.ledger
            .answer(id, |request| is_plausible(request).then(|| (request.id == id, fits(request))))
    }
}
