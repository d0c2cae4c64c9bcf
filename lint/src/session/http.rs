//! Joins the parts of each HTTP exchange, and notes what they show about the endpoint.

use mcplumb_scan::json::Kind;
use mcplumb_scan::{BodyKind, Context, Direction, ExchangeId, Head, Message};
use mcplumb_schema::{Revision, code, method};

pub(crate) use super::exchange::{
    ARGUMENT_PREFIX, Call, Exchange, LAST_EVENT_ID, PROTOCOL_VERSION, SESSION_ID, is_stored,
    repeats, shows_all_headers,
};
use super::exchange::{call_of, is_stateless_version};
use crate::envelope::{Envelope, Id, hash};
use crate::recent::Recent;

/// What happens in an exchange with a Streamable HTTP endpoint, as the rules see it.
#[derive(Clone, Copy)]
pub(crate) enum HttpEvent<'a> {
    /// The head of the response.
    Response(Head<'a>),
    /// A message in the body of the response.
    Message(Message<'a>, &'a Envelope<'a>),
}

/// What the exchanges so far have shown about a server.
#[derive(Default)]
pub(crate) struct Endpoint {
    /// It has carried an MCP message.
    pub is_mcp: bool,
    /// It has answered as only a server without a handshake does.
    pub is_stateless: bool,
    /// The revision that the latest handshake agreed on.
    pub revision: Option<Revision>,
    /// It gave a session id in the latest handshake.
    pub has_sessions: bool,
    /// The [session](Exchange::session) of the latest handshake.
    session: u64,
}

/// How a message traveled over HTTP.
#[derive(Clone, Copy)]
pub(crate) struct Carrier<'a> {
    pub exchange: &'a Exchange,
    /// The message is the error without an id that may come with an error status.
    pub is_refusal: bool,
    /// A resumed stream delivers the message for the second time.
    pub is_replay: bool,
}

#[derive(Default)]
pub(crate) struct HttpTracker {
    exchanges: Recent<ExchangeId, Exchange, 1024>,
    /// By channel and URL.
    endpoints: Recent<u64, Endpoint, 1024>,
    /// The [session](Exchange::session) for the hash of each endpoint and `Mcp-Session-Id`.
    sessions: Recent<u64, u64, 16_384>,
    /// A hash of each of the latest messages that a server has sent in a session.
    delivered: Recent<u64, (), 4096>,
    heads: u64,
    /// Some URL has had several sessions.
    pub has_several_sessions: bool,
}

/// Receives each event, with the key of its endpoint.
pub(crate) type HttpObserver<'o> = &'o mut dyn FnMut(HttpEvent<'_>, &Exchange, &Endpoint, u64);

impl HttpTracker {
    /// If the status refuses a request, returns its [session](Exchange::session) and its id.
    pub fn track_head(&mut self, head: Head<'_>, observer: HttpObserver<'_>) -> Option<(u64, Id)> {
        let id = head.context().exchange?;
        self.heads += 1;
        if let Some(verb) = head.method() {
            let mut exchange = Exchange::of_request(head, verb);
            exchange.requested = self.heads;
            exchange.session = self.session_of(&exchange, head.context()).unwrap_or(0);
            self.exchanges.insert(id, exchange);
            return None;
        }
        let exchange = self.exchanges.get_or_insert_with(id, Exchange::default);
        let key = endpoint_key(exchange, head.context());
        let endpoint = self.endpoints.get_or_insert_with(key, Endpoint::default);
        (exchange.status, exchange.responded) = (head.status(), self.heads);
        if exchange.method() == method::INITIALIZE && exchange.is_success() {
            let assigned = head.header(SESSION_ID);
            endpoint.has_sessions = assigned.is_some();
            if let Some(assigned) = assigned {
                self.sessions.insert(hash((key, assigned.value())), exchange.session);
            }
        }
        let has_own_header =
            [SESSION_ID, PROTOCOL_VERSION].iter().any(|it| exchange.header(it).is_some());
        let is_mcp = match &*exchange.verb {
            "GET" | "DELETE" => endpoint.is_mcp || has_own_header,
            "" => head.header(SESSION_ID).is_some(),
            _ => exchange.sent > 0,
        };
        if is_mcp && !exchange.is_legacy {
            observer(HttpEvent::Response(head), exchange, endpoint, key);
        }
        let call = exchange.call.as_ref().filter(|_| exchange.status >= Some(300))?;
        Some((exchange.session, call.id))
    }

    /// An id that is missing or unknown may have been redacted, so it stands for the latest session.
    fn session_of(&self, exchange: &Exchange, context: Context) -> Option<u64> {
        if !self.has_several_sessions || exchange.is_stateless() {
            return None;
        }
        let key = endpoint_key(exchange, context);
        let id = exchange.header(SESSION_ID).or(exchange.legacy_session.as_deref());
        if id.is_none() && exchange.verb == "GET" {
            // The older transport's stream has the responses of any one of the sessions.
            return Some(exchange.requested);
        }
        let named = id.and_then(|id| self.sessions.get(&hash((key, id))));
        named.copied().or_else(|| Some(self.endpoints.get(&key)?.session))
    }

    /// Looks at a message before it is known to be MCP. `None` if it did not travel over HTTP.
    #[inline]
    pub fn carrier(&mut self, message: Message<'_>) -> Option<Carrier<'_>> {
        self.carrier_in(message.context().exchange?, message)
    }

    fn carrier_in(&mut self, id: ExchangeId, message: Message<'_>) -> Option<Carrier<'_>> {
        let (exchange, root) = (self.exchanges.get_mut(&id)?, message.json());
        let key = || endpoint_key(exchange, message.context());
        let (mut is_refusal, mut is_replay) = (false, false);
        match (exchange.status, exchange.header(SESSION_ID)) {
            (Some(400..), _) => {
                let envelope = Envelope::of(root);
                is_refusal =
                    envelope.is_error() && envelope.id.is_none_or(|id| id.kind() == Kind::Null);
            }
            (Some(_), Some(session)) => {
                let event = hash((key(), session, message.event_id(), root.raw()));
                is_replay = exchange.header(LAST_EVENT_ID).is_some()
                    && self.delivered.get(&event).is_some();
                self.delivered.insert(event, ());
            }
            // A recording has a label for each session.
            (None, _)
                if exchange.is_stored
                    && root.get("method").is_some_and(|it| it.is_str(method::INITIALIZE)) =>
            {
                let key = key();
                let endpoint = self.endpoints.get_or_insert_with(key, Endpoint::default);
                if endpoint.has_sessions {
                    (endpoint.session, exchange.session) = (exchange.requested, exchange.requested);
                    self.has_several_sessions = true;
                }
                if let Some(id) = exchange.legacy_session.as_deref() {
                    endpoint.has_sessions = true;
                    self.sessions.insert(hash((key, id)), exchange.session);
                }
            }
            _ => {}
        }
        Some(Carrier { exchange, is_refusal, is_replay })
    }

    /// Takes in a message that is known to be MCP.
    pub fn track_message(&mut self, message: Message<'_>, observer: HttpObserver<'_>) {
        let context = message.context();
        let Some(id) = context.exchange else { return };
        let envelope = &Envelope::of(message.json());
        let exchange = self.exchanges.get_or_insert_with(id, Exchange::default);
        let key = endpoint_key(exchange, context);
        let endpoint = self.endpoints.get_or_insert_with(key, Endpoint::default);
        if exchange.is_legacy {
            return;
        }
        if exchange.status.is_none() && context.direction != Some(Direction::FromServer) {
            endpoint.is_mcp = true;
            exchange.sent += 1;
            exchange.call = exchange.call.take().or_else(|| call_of(envelope));
        } else if exchange.status.is_some() {
            learn(endpoint, exchange, envelope);
            observer(HttpEvent::Message(message, envelope), exchange, endpoint, key);
            exchange.received += 1;
        }
    }
}

fn endpoint_key(exchange: &Exchange, context: Context) -> u64 {
    hash((context.channel, &exchange.url))
}

fn learn(endpoint: &mut Endpoint, exchange: &Exchange, response: &Envelope<'_>) {
    let field = |name| response.result?.get(name);
    endpoint.is_stateless |= match exchange.method() {
        method::INITIALIZE => {
            let agreed = field("protocolVersion").and_then(|it| Revision::named(&it.as_str()?));
            endpoint.revision = agreed.or(endpoint.revision);
            false
        }
        _ if !exchange.is_stateless() => false,
        _ if response.is_error() => {
            response.error_code().is_some_and(|it| code::STATELESS.contains(&it))
        }
        // A server may answer this only to say that it needs a handshake.
        method::DISCOVER => field("supportedVersions").is_some_and(|versions| {
            versions.items().filter_map(|it| it.as_str()).any(|it| is_stateless_version(&it))
        }),
        _ => field("resultType").is_some(),
    };
}

/// Whether a response's body may hold messages, so that [`HttpEvent::Message`] may follow.
pub(crate) fn may_hold_message(head: Head<'_>) -> bool {
    !matches!(head.body(), Some(BodyKind::Empty | BodyKind::Other))
}
