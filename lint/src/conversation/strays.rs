//! Responses whose request is not in the file.

use mcplumb_scan::json::{Json, Kind};
use mcplumb_schema::Revision;

use super::{Conversation, Handshake, Protocol, Start};
use crate::envelope::{Envelope, Id};
use crate::fault::Faults;
use crate::judge::{Facts, Subject};
use crate::recognize::{ResultShape, task_method};
use crate::rules::ids;
use crate::rules::lifecycle::Era;

const UNPAIRED: &str = "a result whose request is not in the file, and whose shape names no method";

impl<'l> Conversation<'l> {
    /// `result` is absent for an error. `None` if the response belongs to another protocol.
    pub(super) fn stray<'a>(
        &mut self,
        result: Option<Json<'a>>,
        forced: Option<Revision>,
        faults: &mut Faults<'a>,
    ) -> Option<Facts<'l>> {
        let shape = result.and_then(match self.protocol {
            Protocol::Mcp => ResultShape::nearest,
            Protocol::Unknown => ResultShape::probably,
            Protocol::Other => ResultShape::certainly,
        });
        let method = shape.map(|shape| shape.method).or_else(|| task_method(result?));
        let is_telling = method.is_some() || result.is_some_and(has_result_type);
        if !self.takes_stray(is_telling, result, faults.message.context().standalone) {
            return None;
        }
        let mut revision = forced.or(self.session.revision);
        match (result, method) {
            (None, _) if self.session.follows_discovery && self.session.start != Start::Seen => {
                (self.session.revision, revision) = (None, None);
            }
            (Some(result), Some("initialize")) if !self.is_repeat_of_opening() => {
                self.restart();
                revision = self.agree(result, forced, faults);
            }
            // The log shows each response twice, as when client and server share it.
            (_, Some("initialize")) => self.session.has_gap |= faults.message.context().is_logged,
            (_, Some("server/discover")) => revision = Era::Stateless.only(revision),
            (Some(result), Some("tools/list")) => self.session.output_schemas.list(result),
            (Some(result), None) if !ResultShape::is_empty(result) && !is_interim(result) => {
                faults.could_not_check(UNPAIRED)
            }
            _ => {}
        }
        Some(Facts::new(Subject::Result(method), revision))
    }

    /// Whether the response is MCP's. Errors and empty results look alike in every protocol.
    fn takes_stray(
        &mut self,
        is_telling: bool,
        result: Option<Json<'_>>,
        is_standalone: bool,
    ) -> bool {
        let is_plain = || result.is_none_or(ResultShape::is_empty);
        match self.protocol {
            _ if is_telling => self.protocol = Protocol::Mcp,
            Protocol::Mcp => return !is_standalone || is_plain(),
            Protocol::Unknown if is_plain() => {}
            Protocol::Unknown | Protocol::Other => self.protocol = Protocol::Other,
        }
        self.protocol != Protocol::Other
    }

    /// A handshake that is answered again in full view is a second reply, not a restart.
    fn is_repeat_of_opening(&self) -> bool {
        self.is_proven() && self.session.handshake == Handshake::Answered
    }

    pub(super) fn check_stray_id<'a>(
        &self,
        response: &Envelope<'a>,
        revision: Option<Revision>,
        follows_notification: bool,
        faults: &mut Faults<'a>,
    ) {
        let Some(token) = response.id.filter(|id| id.kind() != Kind::Null) else {
            if response.result.or(response.error).is_some() {
                ids::check_anonymous(response, revision, follows_notification, faults);
            }
            return;
        };
        ids::check_type(token, faults);
        let Some(id) = Id::of(token).filter(|_| self.is_unbroken()) else { return };
        if self.ledger.has_answered_anyone(id) {
            // Two layers of one program may each log a response.
            let context = faults.message.context();
            let may_be_copy = context.is_logged && context.direction.is_none();
            ids::report_second_reply(token, self.is_proven() && !may_be_copy, faults);
        } else if self.is_proven() {
            ids::report_unknown_request(token, follows_notification, faults);
        }
    }
}

fn has_result_type(result: Json<'_>) -> bool {
    result
        .get("resultType")
        .is_some_and(|tag| tag.is_str("complete") || tag.is_str("input_required"))
}

/// Such a result has one type, whatever its method.
fn is_interim(result: Json<'_>) -> bool {
    ["inputRequests", "requestState", "task"].iter().any(|key| result.get(key).is_some())
}
