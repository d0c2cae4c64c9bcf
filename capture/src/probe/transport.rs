//! The requests that test the HTTP transport. The linter checks the responses.
//!
//! Each one is built on a method without side effects, in case the server accepts it.

use std::time::Duration;

use hyper::Method;
use hyper::header::{HeaderName, HeaderValue, ORIGIN};
use mcplumb_schema::{Revision, meta, method, purpose};
use serde_json::{Map, Value, json};

use super::walk::{SHORT_TIMEOUT, Walk, ignore_refusal};
use crate::client::Request;
use crate::http::header::{METHOD, PROTOCOL_VERSION, SESSION_ID};
use crate::recording::Mark;
use crate::transport::Transport;
use crate::{Error, Server};

/// Versions that no server can support. Servers tell by the date whether a request is stateless.
const PAST_VERSION: &str = "1999-01-01";
const FUTURE_VERSION: &str = "2999-01-01";
/// The `.invalid` domain is reserved, so that no server can trust it.
const FOREIGN_ORIGIN: &str = "http://mcplumb.invalid";
const UNKNOWN_METHOD: &str = "mcplumb/no-such-method";
/// How long to listen for the start of a subscription.
const LISTEN_TIME: Duration = Duration::from_millis(100);

impl Walk {
    pub(super) fn check_transport(&mut self, server: &Server) -> Result<(), Error> {
        match server.revision.profile().has_handshake {
            true => self.check_stateful_transport(server),
            false => self.check_stateless_transport(server),
        }
    }

    fn check_stateful_transport(&mut self, server: &Server) -> Result<(), Error> {
        self.send_basic(self.basic(method::PING, json!({})))?;
        self.send_together(&self.basic(method::PING, json!({})))?;
        self.visit("GET", Method::GET, Mark::valid(purpose::TRANSPORT_CHECK))?;
        let ping = self.wrong(method::PING);
        self.check_origins(&ping)?;
        if server.revision.profile().http.has_version_header {
            let request = with_header(&ping, PROTOCOL_VERSION, Some(PAST_VERSION));
            self.check("an unsupported version", request)?;
        }
        if matches!(&self.client.transport, Transport::Http(http) if http.session_id.is_some()) {
            // Without a session, the level could apply to the server's other clients too.
            if server.declares("logging") {
                self.send_basic(self.basic(method::SET_LOG_LEVEL, json!({"level": "info"})))?;
            }
            self.check("a missing session id", with_header(&ping, SESSION_ID, None))?;
            if self.visit("DELETE", Method::DELETE, Mark::valid(purpose::TRANSPORT_CHECK))? {
                self.check("an ended session", ping)?;
            }
        }
        let mark = Mark::invalid(purpose::TRANSPORT_CHECK);
        let mut initialize = self.client.prepare_initialize(server.revision, mark);
        initialize.params["protocolVersion"] = PAST_VERSION.into();
        self.check("version negotiation", initialize)
    }

    fn check_stateless_transport(&mut self, server: &Server) -> Result<(), Error> {
        let anonymous = self.basic(method::DISCOVER, json!({}));
        self.send_basic(without_meta(&anonymous, meta::CLIENT_INFO))?;
        self.send_together(&anonymous)?;
        self.listen(server)?;
        let discover = self.wrong(method::DISCOVER);
        self.check_origins(&discover)?;

        let mut mismatched = discover.clone();
        mismatched.params["_meta"][meta::PROTOCOL_VERSION] = FUTURE_VERSION.into();
        let unsupported = with_header(&mismatched, PROTOCOL_VERSION, Some(FUTURE_VERSION));
        self.check("an unsupported version", unsupported)?;
        let misrouted =
            [Some(method::LIST_TOOLS), None].map(|it| with_header(&discover, METHOD, it));
        for request in [mismatched].into_iter().chain(misrouted) {
            self.check("mismatched headers", request)?;
        }

        self.check("missing _meta", Request { params: json!({}), ..discover.clone() })?;
        for key in [meta::PROTOCOL_VERSION, meta::CLIENT_CAPABILITIES] {
            self.check("missing _meta", without_meta(&discover, key))?;
        }
        for method in [UNKNOWN_METHOD, method::PING] {
            self.check("unknown methods", self.wrong(method))?;
        }

        let mark = Mark::invalid(purpose::TRANSPORT_CHECK);
        self.client.notify(method::CANCELLED, &json!({"requestId": "mcplumb-none"}), mark)?;
        // A server that also speaks an earlier revision has its own use for these two.
        let mut versions = server.result["supportedVersions"].as_array().into_iter().flatten();
        let is_stateless = |version: &Value| {
            version
                .as_str()
                .and_then(Revision::from_name)
                .is_some_and(|it| !it.profile().has_handshake)
        };
        if versions.all(is_stateless) {
            self.visit("GET", Method::GET, mark)?;
            self.visit("DELETE", Method::DELETE, mark)?;
        }
        Ok(())
    }

    /// Opens a subscription to the list changes that the server declares, and closes it again.
    fn listen(&mut self, server: &Server) -> Result<(), Error> {
        let capabilities = &server.result["capabilities"];
        let changing = ["tools", "prompts", "resources"].into_iter();
        let changing = changing.filter(|name| capabilities[name]["listChanged"] == true);
        let filter: Map<_, _> =
            changing.map(|name| (format!("{name}ListChanged"), true.into())).collect();
        if filter.is_empty() {
            return Ok(());
        }
        let mut request = self.basic(method::LISTEN, json!({"notifications": filter}));
        request.delivery.timeout = request.delivery.timeout.min(SHORT_TIMEOUT);
        let client = &mut self.client;
        let listened = client.issue(&request).and_then(|id| client.poll(id, LISTEN_TIME));
        client.transport.finish_request(&mut client.transcript);
        if ignore_refusal(listened)?.flatten().is_some()
            || client.notified.contains(method::SUBSCRIPTION_ACKNOWLEDGED)
        {
            self.checked("a subscription");
        } else {
            client.note("The server did not acknowledge a subscription in time.".into());
        }
        Ok(())
    }

    fn basic(&self, method: &str, params: Value) -> Request {
        self.client.prepare(method, params, Mark::valid(purpose::BASIC_REQUEST))
    }

    fn send_basic(&mut self, request: Request) -> Result<(), Error> {
        match self.client.perform(&request) {
            // The recording shows the refusal, and the other checks do not depend on this one.
            Err(Error::Status { .. }) => Ok(()),
            answered => answered.map(drop),
        }
    }

    fn send_together(&mut self, request: &Request) -> Result<(), Error> {
        let client = &mut self.client;
        let messages = [client.next_id()?, client.next_id()?].map(|id| request.with_id(id));
        if let Transport::Http(http) = &mut client.transport
            && !http.send_together(&messages, &request.delivery, &mut client.transcript)?
        {
            return Err(Error::Concurrency);
        }
        self.checked("concurrent requests");
        Ok(())
    }

    fn check_origins(&mut self, request: &Request) -> Result<(), Error> {
        self.check("a foreign Origin", with_header(request, ORIGIN, Some(FOREIGN_ORIGIN)))?;
        let Transport::Http(http) = &self.client.transport else { return Ok(()) };
        let mut own = request.clone();
        own.delivery.headers.push((ORIGIN, http.own_origin()));
        match self.client.attempt(&own) {
            // The specification lets a server refuse every origin, so this is not a finding.
            Err(Error::Status { status: 403, .. }) => {
                self.client.note(
                    "The server refuses its own `Origin`, as a browser would send it.".into(),
                );
            }
            other => _ = ignore_refusal(other)?,
        }
        Ok(())
    }

    fn wrong(&self, method: &str) -> Request {
        self.client.prepare(method, json!({}), Mark::invalid(purpose::TRANSPORT_CHECK))
    }

    fn check(&mut self, subject: &'static str, request: Request) -> Result<(), Error> {
        match self.client.attempt(&request) {
            Err(Error::Interrupted(_)) => {
                self.client.note(format!("The server hung up on the check of {subject}."));
            }
            answered => {
                ignore_refusal(answered)?;
                self.checked(subject);
            }
        }
        Ok(())
    }

    /// Sends a request without a body, and returns whether the server accepted it.
    fn visit(&mut self, subject: &'static str, verb: Method, mark: Mark) -> Result<bool, Error> {
        let mut delivery = self.client.delivery(mark);
        // Some servers hold back the head of a stream until they have an event to send.
        if verb == Method::GET {
            delivery.timeout = delivery.timeout.min(SHORT_TIMEOUT);
        }
        let Transport::Http(http) = &mut self.client.transport else { return Ok(false) };
        let visit = ignore_refusal(http.visit(verb, &delivery, &mut self.client.transcript))?;
        let Some(visit) = visit.flatten() else {
            self.client.note(format!(
                "The server sent no response to {subject}, so that was not checked."
            ));
            return Ok(false);
        };
        self.checked(subject);
        Ok(visit.status.is_success())
    }

    fn checked(&mut self, subject: &'static str) {
        if !self.outcome.transport_checks.contains(&subject) {
            self.outcome.transport_checks.push(subject);
        }
    }
}

fn with_header(request: &Request, name: HeaderName, value: Option<&'static str>) -> Request {
    let mut request = request.clone();
    request.delivery.headers.push((name, value.map(HeaderValue::from_static)));
    request
}

fn without_meta(request: &Request, key: &str) -> Request {
    let mut request = request.clone();
    request.params["_meta"].as_object_mut().map(|meta| meta.shift_remove(key));
    request
}
