//! Pairs a response with its request, and learns from it.

use mcplumb_scan::json::{Json, Kind};
use mcplumb_schema::{Revision, Side};

use super::ledger::{Detail, Request};
use super::{Conversation, Handshake, Protocol, Session, Start};
use crate::envelope::{Envelope, Id, METHOD_NOT_FOUND, UNSUPPORTED_VERSION};
use crate::fault::Faults;
use crate::judge::{Facts, Subject};
use crate::recognize::{ResultShape, task_method};
use crate::rules::capabilities::{Capabilities, Capability};
use crate::rules::lifecycle::{self, Era};
use crate::rules::{ids, methods, results};
use crate::schemas::Schemas;

const UNPAIRED: &str = "a result whose request is not in the file, and whose shape names no method";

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

    fn pair(
        &mut self,
        id: Id,
        result: Option<Json<'_>>,
        responder: Option<Side>,
    ) -> Option<Request<'l>> {
        let session = &self.session;
        // The usual case needs no look at the result: one request, and both sides in view.
        let is_clear = self.is_proven() && self.ledger.open_with(id).len() == 1;
        let shape = result.filter(|_| !is_clear).and_then(ResultShape::nearest);
        let is_client_only =
            session.handshake == Handshake::Confirmed && !session.has_spoken[Side::Server as usize];
        self.ledger.answer(id, |request| {
            let fits = shape.is_some_and(|shape| request.is(shape.method));
            let is_plausible = match (request.sender, responder) {
                (Some(sender), Some(responder)) => sender != responder,
                // A log of one side has its own requests, and its answers to unseen ones.
                (Some(sender), None) if shape.is_some() => {
                    shape.is_some_and(|it| it.sender != sender)
                }
                (Some(Side::Server), None) => session.has_spoken[Side::Client as usize],
                (Some(Side::Client), None) => !is_client_only,
                (None, _) => {
                    is_clear
                        || shape.is_none()
                        || request.method.is_none()
                        || request.is("tasks/result")
                }
            };
            let expects_no_shape =
                || request.method.is_none_or(|it| !ResultShape::exists_for(&it.name));
            let fits =
                fits || (!is_clear && shape.is_none() && result.is_some() && expects_no_shape());
            is_plausible.then_some((request.id == id, fits))
        })
    }

    fn answer<'a>(
        &mut self,
        request: Request<'l>,
        response: &Envelope<'a>,
        result: Option<Json<'a>>,
        forced: Option<Revision>,
        faults: &mut Faults<'a>,
    ) -> Facts<'l> {
        if let Some(id) = response.id {
            ids::check_echo(id, request.id.is_string, request.id_is_float, faults);
        }
        if request.session != self.session.number && !request.is("server/discover") {
            let (number, handshake) = (self.session.number, self.session.handshake);
            self.session = Session { number, handshake, is_tangled: true, ..Session::default() };
        }
        let method = request.method.map(|method| method.name.as_str());
        let mut facts = Facts::new(
            method.map_or(Subject::Other, |it| Subject::Result(Some(it))),
            request.revision,
        );
        facts.may_be_task = request.wants_task;
        facts.may_use_extensions = request.client.is_none_or(Capabilities::has_extensions);
        if let Some(token) =
            request.progress_token.filter(|_| result.and_then(|it| it.get("task")).is_none())
        {
            self.session.progress.close(token, request.sender);
        }
        match result {
            _ if method.is_none() => faults.could_not_check(methods::EXTENSION),
            Some(result) => self.succeed(request, result, forced, &mut facts, faults),
            None => self.fail(&request, response, &mut facts, faults),
        }
        facts
    }

    fn succeed<'a>(
        &mut self,
        request: Request<'l>,
        result: Json<'a>,
        forced: Option<Revision>,
        facts: &mut Facts<'l>,
        faults: &mut Faults<'a>,
    ) {
        let is_proven = self.is_proven();
        let session = &mut self.session;
        if let Some(method) = request.method.filter(|_| is_proven) {
            session.continuations.answer(&method.name, request.earlier, result, faults);
        }
        if let Some(provider) = request.sender.map(Side::other) {
            session.has_spoken[provider as usize] = true;
            request
                .capability
                .inspect(|it| session.declarations.provide(provider, *it, result, faults));
        }
        let is_first_page = matches!(request.detail, Detail::FirstPage);
        match (request.method.map_or("", |method| &method.name), request.detail) {
            ("initialize", _) => {
                session.start = Start::Seen;
                facts.revision = self.agree(result, forced, faults).or(facts.revision);
            }
            ("server/discover", _) if request.session == session.number => {
                session.start = Start::Seen;
                session
                    .declarations
                    .declare(Side::Server, result.get("capabilities").and_then(Capabilities::of));
            }
            (_, Detail::Completion(key)) => session.catalogue.offer(key, result),
            (_, Detail::ToolCall(schema)) => facts.output_schema = Some(schema),
            ("prompts/list", _) => session.catalogue.list_prompts(is_first_page, result),
            ("resources/templates/list", _) => {
                session.catalogue.list_templates(is_first_page, result)
            }
            ("tools/list", _) => session.output_schemas.list(result),
            _ => {}
        }
        // A request that was made before the handshake ended is answered under what it agreed.
        facts.revision =
            facts.revision.or(self.session.revision.filter(|it| Era::of(*it) == Era::Handshake));
        if let Some(revision) = request.revision.filter(|it| Era::of(*it) == Era::Stateless) {
            self.check_input_requests(request.client, result, revision, faults);
        }
    }

    fn check_input_requests<'a>(
        &mut self,
        client: Option<Capabilities>,
        result: Json<'a>,
        revision: Revision,
        faults: &mut Faults<'a>,
    ) {
        if !result.get("resultType").is_some_and(|it| it.is_str("input_required")) {
            return;
        }
        self.session.continuations.ask_for_input(result);
        let Some(inputs) = result.get("inputRequests") else { return };
        self.session.declarations.declare(Side::Client, client);
        for (_, input) in inputs.members() {
            if let Some(method) = input.get("method")
                && let Some(needed) = method
                    .as_str()
                    .and_then(|it| Capability::needed_by(&it, input.get("params"), revision))
            {
                self.session.declarations.ask(Side::Client, needed, revision, method, faults);
            }
        }
        self.session.declarations.declare(Side::Client, None);
    }

    fn fail<'a>(
        &mut self,
        request: &Request<'l>,
        response: &Envelope<'a>,
        facts: &mut Facts<'l>,
        faults: &mut Faults<'a>,
    ) {
        let code = response.error_code();
        // The server does not speak the revision that it was asked in, so its error need not either.
        if request.is("server/discover")
            || request.is("initialize")
            || code == Some(UNSUPPORTED_VERSION)
        {
            facts.revision = facts
                .revision
                .filter(|it| code == Some(UNSUPPORTED_VERSION) && Era::of(*it) == Era::Stateless);
            self.session.revision.take_if(|it| Era::of(*it) == Era::Stateless);
        }
        if code == Some(METHOD_NOT_FOUND)
            && request.is("ping")
            && request.revision.is_some_and(|it| Era::of(it) == Era::Handshake)
            && self.session.handshake >= Handshake::Answered
            && let Some(error) = response.error
        {
            results::report_refused_ping(error, faults);
        }
        // For `tools/call`, the code also refuses an unknown tool or a wrong use of tasks.
        if code == Some(METHOD_NOT_FOUND)
            && !request.is("tools/call")
            && let (Some(sender), Some(capability), Some(error)) =
                (request.sender, request.capability, response.error)
        {
            self.session.declarations.disown(sender.other(), capability, error, faults);
        }
    }

    /// Takes in the result of `initialize`, and gives the revision that judges it.
    fn agree<'a>(
        &mut self,
        result: Json<'a>,
        forced: Option<Revision>,
        faults: &mut Faults<'a>,
    ) -> Option<Revision> {
        let version = result.get("protocolVersion");
        let agreed =
            version.and_then(|it| lifecycle::revision_for(it, Era::Handshake, forced, faults));
        let session = &mut self.session;
        if session.handshake < Handshake::Answered {
            session.handshake = Handshake::Answered;
        }
        if !session.is_tangled {
            session.revision = agreed;
            session
                .declarations
                .declare(Side::Server, result.get("capabilities").and_then(Capabilities::of));
        }
        forced.or(agreed)
    }

    /// A response whose request is not in the file. `None` if it belongs to another protocol.
    fn stray<'a>(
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
        let is_empty = result.is_none_or(ResultShape::is_empty);
        let is_stateless = result.is_some_and(|it| {
            it.get("resultType")
                .is_some_and(|it| it.is_str("complete") || it.is_str("input_required"))
        });
        match self.protocol {
            _ if method.is_some() || is_stateless => self.protocol = Protocol::Mcp,
            Protocol::Mcp if is_empty || !faults.message.context().standalone => {}
            Protocol::Unknown if is_empty => {}
            Protocol::Mcp => return None,
            Protocol::Unknown | Protocol::Other => {
                self.protocol = Protocol::Other;
                return None;
            }
        }
        if result.is_none() && self.session.follows_discovery && self.session.start != Start::Seen {
            self.session.revision = None;
            return Some(Facts::new(Subject::Error, None));
        }
        let mut revision = forced.or(self.session.revision);
        match result.zip(method) {
            Some((result, "initialize")) if !self.is_repeat_of_opening() => {
                self.restart();
                revision = self.agree(result, forced, faults);
            }
            // The log shows each response twice, as when client and server share it.
            Some((_, "initialize")) if faults.message.context().is_logged => {
                self.session.has_gap = true;
            }
            Some((_, "server/discover")) => {
                revision = revision.filter(|it| Era::of(*it) == Era::Stateless)
            }
            Some((result, "tools/list")) => self.session.output_schemas.list(result),
            None if !is_empty
                && result.is_some_and(|it| {
                    it.get("inputRequests").or(it.get("requestState")).or(it.get("task")).is_none()
                }) =>
            {
                faults.could_not_check(UNPAIRED);
            }
            _ => {}
        }
        Some(Facts::new(Subject::Result(method), revision))
    }

    /// A handshake that is answered again in full view is a second reply, not a restart.
    fn is_repeat_of_opening(&self) -> bool {
        self.is_proven() && self.session.handshake == Handshake::Answered
    }

    fn check_stray_id<'a>(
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
