//! What a request or notification does to its conversation.

use mcplumb_scan::Direction;
use mcplumb_scan::json::{Json, Kind};
use mcplumb_schema::{Method, MethodKind, Revision, Side};

use super::follower::Named;
use super::ledger::{Detail, Request};
use super::{Conversation, Handshake, Protocol, Start};
use crate::envelope::{CLIENT_CAPABILITIES, Envelope, Id, hash, is_spelled_as_float};
use crate::fault::Faults;
use crate::judge::{Facts, Subject};
use crate::recognize::is_mcp_call;
use crate::rules::capabilities::{Capabilities, Capability};

use crate::rules::{ids, lifecycle, methods, notifications};
use crate::schemas::Schemas;

impl<'l> Conversation<'l> {
    pub(super) fn call<'a>(
        &mut self,
        schemas: &'l Schemas,
        named: Named<'l>,
        call: &Envelope<'a>,
        faults: &mut Faults<'a>,
    ) -> Option<Facts<'l>> {
        if !self.is_mcp(named, call, faults) {
            return None;
        }
        let method = if let Named::Known(method) = named { Some(method) } else { None };
        let name = method.map_or("", |method| method.name.as_str());
        let revision = self.revision_of(name, call, schemas.forced, faults);
        let sender = self.sender_of(method, call, faults);
        ids::check_call(call, method.map(|method| method.kind), faults);
        match named {
            Named::Known(_) => {}
            Named::SlipFor(meant) => methods::report_misspelled(call.method?, meant, faults),
            Named::Unknown => faults.could_not_check(methods::EXTENSION),
        }

        // A revision that lacks the method has that reported, and nothing else.
        let exists = |revision: &Revision| schemas.has_message(name, *revision);
        let capability =
            revision.filter(exists).and_then(|it| Capability::needed_by(name, call.params, it));
        self.session.follows_notification = call.id.is_none();
        self.session.follows_discovery = name == "server/discover";
        match call.id.and_then(Id::of) {
            Some(id) => {
                let request = Request {
                    method,
                    sender,
                    id,
                    id_is_float: call.id.is_some_and(is_spelled_as_float),
                    hash: hash(call.root.raw()),
                    session: self.session.number,
                    revision,
                    client: call.meta(CLIENT_CAPABILITIES).and_then(Capabilities::of),
                    capability,
                    progress_token: None,
                    wants_task: call.param("task").is_some(),
                    detail: self.detail(name, call, faults),
                    earlier: self.session.continuations.earlier(name, call),
                };
                self.request(request, call, faults);
            }
            None if method.is_some_and(|method| method.kind != MethodKind::Notification) => {
                self.session.follows_notification = false;
                self.session.has_gap = true;
                self.detail(name, call, faults);
            }
            None => {
                if let Some((sender, capability)) = sender.zip(capability) {
                    self.session.declarations.provide(sender, capability, call.method?, faults);
                }
            }
        }
        self.notify(name, call, revision, faults);
        let subject = method.map_or(Subject::Other, |it| Subject::Call(&it.name));
        Some(Facts { sender, ..Facts::new(subject, revision) })
    }

    fn is_mcp(&mut self, named: Named<'_>, call: &Envelope<'_>, faults: &Faults<'_>) -> bool {
        let (certain, likely) = match named {
            Named::Known(method) => {
                let is_positional = || call.params.is_some_and(|it| it.kind() == Kind::Array);
                (is_mcp_call(&method.name, call), method.name == "ping" && !is_positional())
            }
            Named::SlipFor(meant) => (None, !meant.starts_with("notifications/")),
            Named::Unknown if call.meta("progressToken").is_some() => (Some(true), false),
            Named::Unknown if faults.message.context().standalone => (Some(false), false),
            Named::Unknown => (None, false),
        };
        self.protocol = match (certain, self.protocol) {
            (Some(true), _) => Protocol::Mcp,
            (None, Protocol::Unknown) if likely => return true,
            (Some(false), _) | (None, Protocol::Unknown) => Protocol::Other,
            (None, known) => known,
        };
        self.protocol == Protocol::Mcp
    }

    fn sender_of<'a>(
        &mut self,
        method: Option<&Method>,
        call: &Envelope<'a>,
        faults: &mut Faults<'a>,
    ) -> Option<Side> {
        let context = faults.message.context();
        let labelled = self.labelled_sender(context);
        let Some((method, &[only])) = method.map(|it| (it, it.senders.as_slice())) else {
            return labelled;
        };
        self.session.has_spoken[only as usize] = true;
        match context.direction {
            Some(direction @ (Direction::In | Direction::Out)) => {
                // A proxy logs each message on its way in and on its way out.
                self.session.has_gap |= labelled == Some(only.other());
                self.inbound = Some(if direction == Direction::In { only } else { only.other() });
            }
            // A label that never changes names the program that logs, and not the sender.
            _ if labelled == Some(only.other()) && self.labels_seen != [true; 2] => {
                self.session.has_gap = true;
            }
            _ => methods::check_sender(call.method?, method, labelled.unwrap_or(only), faults),
        }
        Some(only)
    }

    fn detail<'a>(&self, method: &str, call: &Envelope<'a>, faults: &mut Faults<'a>) -> Detail {
        let session = &self.session;
        let detail = match method {
            _ if session.is_tangled => None,
            "completion/complete" => {
                session.catalogue.complete(call, faults).map(Detail::Completion)
            }
            "tools/call" => call
                .param("name")
                .and_then(|it| session.output_schemas.of(it))
                .map(Detail::ToolCall),
            "prompts/get" => {
                session.catalogue.submit(call.param("name"), call.param("arguments"), faults);
                None
            }
            _ => call
                .param("cursor")
                .and_then(|it| it.as_str())
                .is_none()
                .then_some(Detail::FirstPage),
        };
        detail.unwrap_or(Detail::None)
    }

    fn request<'a>(
        &mut self,
        mut request: Request<'l>,
        call: &Envelope<'a>,
        faults: &mut Faults<'a>,
    ) {
        let at = call.method.unwrap_or(call.root);
        self.check_id_is_new(&request, call.id.unwrap_or(at), faults);
        self.check_handshake_is_over(&request, at, faults);
        let (is_proven, is_exclusive) = (self.is_proven(), self.is_exclusive());
        let session = &mut self.session;
        if let Some(method) = request.method
            && request.revision >= Some(Revision::V2026_07_28)
        {
            session.opt_ins.request(&method.name, call);
            if is_proven {
                session.continuations.check_retry(call, faults);
            }
        }
        if let (Some(sender), Some(capability), Some(revision)) =
            (request.sender, request.capability, request.revision)
        {
            session.declarations.ask(sender.other(), capability, revision, at, faults);
        }
        if let Some(token) = call.meta("progressToken") {
            request.progress_token =
                session.progress.open(token, request.sender, is_exclusive, faults);
        }
        self.ledger.open(request);
    }

    /// Whether the session has one client. Stateless ones may share a log, and their ids.
    fn is_exclusive(&self) -> bool {
        self.is_unbroken() && self.session.start == Start::Seen
    }

    fn check_id_is_new<'a>(
        &mut self,
        request: &Request<'l>,
        id: Json<'a>,
        faults: &mut Faults<'a>,
    ) {
        let identity = |of: &Request<'_>| (of.id, of.sender, of.session);
        let mut namesakes = self.ledger.open_with(request.id).iter();
        let in_flight = namesakes.rfind(|other| identity(other) == identity(request));
        let is_logged_twice = in_flight.is_some_and(|other| other.hash == request.hash);
        self.session.has_gap |= is_logged_twice;
        let was_answered = || {
            self.session.handshake == Handshake::Confirmed
                && self.ledger.has_answered(request.id, request.sender)
        };
        if self.is_exclusive()
            && request.sender.is_some()
            && (in_flight.is_some() || was_answered())
        {
            ids::report_reuse(id, faults);
        }
    }

    fn check_handshake_is_over<'a>(
        &mut self,
        request: &Request<'l>,
        at: Json<'a>,
        faults: &mut Faults<'a>,
    ) {
        let must_wait = || {
            !request.is("ping")
                && request.method.is_some_and(|method| method.kind == MethodKind::Request)
        };
        if self.session.handshake != Handshake::Answered || !self.is_exclusive() || !must_wait() {
            return;
        }
        match request.sender {
            Some(Side::Client) => {
                lifecycle::report_missing_initialized(at, faults);
                self.session.handshake = Handshake::Confirmed;
            }
            Some(Side::Server) => lifecycle::report_premature(at, faults),
            None => {}
        }
    }

    fn notify<'a>(
        &mut self,
        method: &str,
        call: &Envelope<'a>,
        revision: Option<Revision>,
        faults: &mut Faults<'a>,
    ) {
        let Some(event) = method.strip_prefix("notifications/") else { return };
        let is_proven = self.is_proven();
        let session = &mut self.session;
        match event {
            "initialized" => session.handshake = Handshake::Confirmed,
            "progress" if is_proven => drop(session.progress.advance(call, faults)),
            "cancelled" => self.cancel(call, faults),
            "tools/list_changed" => session.output_schemas = Default::default(),
            "prompts/list_changed" | "resources/list_changed" => {
                session.catalogue.forget_listings()
            }
            _ => {}
        }
        if is_proven && revision >= Some(Revision::V2026_07_28) {
            self.session.opt_ins.check(method, call, faults);
        }
    }

    fn cancel<'a>(&mut self, call: &Envelope<'a>, faults: &mut Faults<'a>) {
        let Some((token, id)) = call.param("requestId").and_then(|it| Some((it, Id::of(it)?)))
        else {
            return;
        };
        let open = self.ledger.open_with(id);
        let is_handshake = self.session.handshake == Handshake::Offered
            && matches!(open, [request] if request.is("initialize"));
        if is_handshake || (self.is_proven() && self.ledger.never_saw(id)) {
            notifications::report_cancellation(token, is_handshake, faults);
        }
    }
}
