//! What a response does to its conversation, once its request is known.

use mcplumb_scan::json::Json;
use mcplumb_schema::{Revision, Side};

use super::ledger::{Detail, Request};
use super::{Conversation, Handshake, Session, Start};
use crate::envelope::{Envelope, METHOD_NOT_FOUND, UNSUPPORTED_VERSION};
use crate::fault::Faults;
use crate::judge::{Facts, Subject};
use crate::rules::capabilities::{Capabilities, Capability};
use crate::rules::lifecycle::Era;
use crate::rules::{ids, methods, results};

impl<'l> Conversation<'l> {
    pub(super) fn answer<'a>(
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
        // An answer to an earlier session shows that it did not end, but runs beside this one.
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
        // A task goes on reporting progress after the result that creates it.
        if let Some(token) = request.progress_token
            && result.and_then(|result| result.get("task")).is_none()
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
            if let Some(capability) = request.capability {
                session.declarations.provide(provider, capability, result, faults);
            }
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
        facts.revision = facts.revision.or(Era::Handshake.only(self.session.revision));
        if let Some(revision) = Era::Stateless.only(request.revision) {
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
        let is_unsupported = code == Some(UNSUPPORTED_VERSION);
        if is_unsupported || request.is("server/discover") || request.is("initialize") {
            // The server does not speak the revision that it was asked in, so its error need not either.
            facts.revision = Era::Stateless.only(facts.revision).filter(|_| is_unsupported);
            self.session.revision = Era::Handshake.only(self.session.revision);
        }
        // For `tools/call`, this code also refuses an unknown tool or a wrong use of tasks.
        let is_disowned = code == Some(METHOD_NOT_FOUND) && !request.is("tools/call");
        let Some(error) = response.error.filter(|_| is_disowned) else { return };
        if let Some((sender, capability)) = request.sender.zip(request.capability) {
            self.session.declarations.disown(sender.other(), capability, error, faults);
        } else if request.is("ping")
            && Era::Handshake.only(request.revision).is_some()
            && self.session.handshake >= Handshake::Answered
        {
            results::report_refused_ping(error, faults);
        }
    }
}
