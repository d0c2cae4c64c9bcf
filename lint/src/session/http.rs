//! Joins the parts of each HTTP exchange, and notes what they show about the endpoint.

use mcplumb_scan::json::Kind;
use mcplumb_scan::{BodyKind, Context, Direction, ExchangeId, Head, Message};
use mcplumb_schema::{Revision, code, meta, method, purpose};

use super::versions::Era;
use crate::envelope::{Envelope, Id, hash};
use crate::recent::Recent;

pub(crate) const SESSION_ID: &str = "mcp-session-id";
pub(crate) const PROTOCOL_VERSION: &str = "mcp-protocol-version";
pub(crate) const METHOD: &str = "mcp-method";
pub(crate) const NAME: &str = "mcp-name";
pub(crate) const LAST_EVENT_ID: &str = "last-event-id";
/// The request headers that rules can ask for.
const KEPT_HEADERS: [&str; 7] =
    ["accept", "origin", LAST_EVENT_ID, METHOD, NAME, PROTOCOL_VERSION, SESSION_ID];
/// No real header or method is longer, and the limit bounds the memory of an exchange.
const MAX_TEXT_BYTES: usize = 2048;

/// What happens in an exchange with a Streamable HTTP endpoint, as the rules see it.
#[derive(Clone, Copy)]
pub(crate) enum HttpEvent<'a> {
    /// The head of the response.
    Response(Head<'a>),
    /// A message in the body of the response.
    Message(Message<'a>, &'a Envelope<'a>),
}

/// What is known of an exchange so far.
#[derive(Default)]
pub(crate) struct Exchange {
    /// Empty if the file shows only the response.
    pub verb: String,
    /// The URL without its query.
    pub url: String,
    headers: Vec<(&'static str, String)>,
    /// Whether a header that is absent was really not sent.
    pub has_all_headers: bool,
    /// The probe sent it to test the transport.
    pub is_check: bool,
    /// The probe sent it as a request that every server must serve.
    pub is_basic: bool,
    /// The request is wrong on purpose.
    pub is_invalid: bool,
    /// The request in the body, or the first one of a batch.
    pub call: Option<Call>,
    /// How many messages the request has.
    pub sent: u32,
    pub status: Option<u16>,
    /// The positions of its two heads among those of the file.
    pub requested: u64,
    pub responded: u64,
    /// How many messages the response has had before the current one.
    pub received: u32,
    /// Whether the URL belongs to the HTTP+SSE transport of 2024-11-05.
    is_legacy: bool,
}

/// A JSON-RPC request, as far as its HTTP headers must agree with it.
pub(crate) struct Call {
    pub method: String,
    pub id: Id,
    /// The version in `_meta`, or the one that `initialize` proposes.
    pub version: Option<String>,
    pub has_capabilities: bool,
    /// The parameter that `Mcp-Name` repeats.
    pub name: Option<String>,
}

impl Exchange {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(known, _)| *known == name).map(|(_, value)| value.as_str())
    }

    pub fn lacks_header(&self, name: &str) -> bool {
        self.has_all_headers && self.header(name).is_none()
    }

    pub fn method(&self) -> &str {
        self.call.as_ref().map_or("", |call| &call.method)
    }

    /// Whether the request claims a version without a handshake, in its header or its body.
    pub fn is_stateless(&self) -> bool {
        let in_body = self.call.as_ref().and_then(|call| call.version.as_deref());
        let mut versions = [self.header(PROTOCOL_VERSION), in_body].into_iter().flatten();
        self.method() != method::INITIALIZE && versions.any(is_stateless_version)
    }

    /// The header of a stateless request that is missing, or differs from the body that it repeats.
    pub fn mismatched_header(&self) -> Option<&'static str> {
        let call = self.call.as_ref()?;
        let differs = |name, value: &str| match self.header(name) {
            // Only an exact copy is compared, and not one in base64.
            Some(header) => header != value && !header.starts_with("=?base64?"),
            // A server that also has earlier revisions may take a missing version for one of those.
            None => self.has_all_headers && name != PROTOCOL_VERSION,
        };
        let copies = [
            ("MCP-Protocol-Version", PROTOCOL_VERSION, call.version.as_ref()),
            ("Mcp-Method", METHOD, Some(&call.method)),
            ("Mcp-Name", NAME, call.name.as_ref()),
        ];
        copies
            .into_iter()
            .find(|(_, name, value)| value.is_some_and(|it| differs(*name, it)))
            .map(|it| it.0)
    }

    /// The status, as it is named in a sentence.
    pub fn status_text(&self) -> String {
        format!("HTTP {}", self.status.unwrap_or_default())
    }

    pub fn is_success(&self) -> bool {
        matches!(self.status, Some(200..=299))
    }

    /// Whether the status is about something other than the request's content: a redirect,
    /// authorization, a limit or a gateway. A HAR file has status 0 for a request that failed.
    pub fn is_intercepted(&self) -> bool {
        matches!(self.status, None | Some(..200 | 300..=399 | 401..=403 | 407 | 408 | 413 | 429 | 502..=504))
    }

    fn of_request(head: Head<'_>, verb: &str) -> Self {
        let (url, query) =
            head.url().map_or(("", ""), |url| url.split_once('?').unwrap_or((url, "")));
        let headers = KEPT_HEADERS.iter().filter_map(|name| {
            // A header may be sent several times, and then means the list of its values.
            let values = head.headers().filter(|it| it.name().eq_ignore_ascii_case(name));
            let values: Vec<_> = values.map(|it| it.value()).collect();
            (!values.is_empty()).then(|| (*name, bounded(&values.join(", "))))
        });
        let path = url.trim_end_matches('/');
        Self {
            verb: verb.to_owned(),
            url: bounded(url),
            headers: headers.collect(),
            has_all_headers: shows_all_headers(head),
            is_check: head.annotations().purpose.as_deref() == Some(purpose::TRANSPORT_CHECK),
            is_basic: head.annotations().purpose.as_deref() == Some(purpose::BASIC_REQUEST),
            is_invalid: head.context().invalid,
            is_legacy: query.to_ascii_lowercase().replace('_', "").contains("sessionid=")
                || ["/message", "/messages"].iter().any(|end| path.ends_with(end)),
            ..Self::default()
        }
    }
}

/// Whether a header that a head lacks was really not sent. Tools may strip them all from a file.
pub(crate) fn shows_all_headers(head: Head<'_>) -> bool {
    let is_recorded = head.context().exchange.is_some_and(ExchangeId::is_recorded);
    head.has_all_headers() && (is_recorded || head.headers().next().is_some())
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
}

#[derive(Default)]
pub(crate) struct HttpTracker {
    exchanges: Recent<ExchangeId, Exchange, 1024>,
    /// By channel and URL.
    endpoints: Recent<u64, Endpoint, 1024>,
    heads: u64,
}

/// Receives each event, with the key of its endpoint.
pub(crate) type HttpObserver<'o> = &'o mut dyn FnMut(HttpEvent<'_>, &Exchange, &Endpoint, u64);

impl HttpTracker {
    pub fn track_head(&mut self, head: Head<'_>, observer: HttpObserver<'_>) {
        let Some(id) = head.context().exchange else { return };
        self.heads += 1;
        let position = self.heads;
        if let Some(verb) = head.method() {
            self.exchanges.insert(id, Exchange::of_request(head, verb)).requested = position;
            return;
        }
        let (exchange, endpoint, key) = self.look_up(id, head.context());
        (exchange.status, exchange.responded) = (head.status(), position);
        if exchange.method() == method::INITIALIZE && exchange.is_success() {
            endpoint.has_sessions = head.header(SESSION_ID).is_some();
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
    }

    /// Takes in a message that is known to be MCP.
    pub fn track_message(&mut self, message: Message<'_>, observer: HttpObserver<'_>) {
        let context = message.context();
        let Some(id) = context.exchange else { return };
        let envelope = &Envelope::of(message.json());
        let (exchange, endpoint, key) = self.look_up(id, context);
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

    /// If the message is the error without an id that may come with an HTTP error status, returns
    /// the id of the request that it refuses, which a notification does not have.
    pub fn refused_by(&self, message: Message<'_>) -> Option<Option<Id>> {
        let exchange = self.exchanges.get(&message.context().exchange?)?;
        let envelope = Envelope::of(message.json());
        let is_anonymous =
            envelope.is_error() && envelope.id.is_none_or(|id| id.kind() == Kind::Null);
        (is_anonymous && exchange.status? >= 400)
            .then(|| exchange.call.as_ref().map(|call| call.id))
    }

    fn look_up(&mut self, id: ExchangeId, context: Context) -> (&mut Exchange, &mut Endpoint, u64) {
        let exchange = self.exchanges.get_or_insert_with(id, Exchange::default);
        let key = hash((context.channel, &exchange.url));
        (exchange, self.endpoints.get_or_insert_with(key, Endpoint::default), key)
    }
}

fn call_of(envelope: &Envelope<'_>) -> Option<Call> {
    let method = bounded(&envelope.method?.as_str()?);
    let version = match &*method {
        method::INITIALIZE => envelope.param("protocolVersion"),
        _ => envelope.meta(meta::PROTOCOL_VERSION),
    };
    let name =
        Revision::LATEST.profile().http.name_param(&method).and_then(|it| envelope.param(it));
    let [version, name] = [version, name].map(|token| Some(bounded(&token?.as_str()?)));
    let has_capabilities = envelope.meta(meta::CLIENT_CAPABILITIES).is_some();
    Some(Call { id: Id::of(envelope.id?)?, method, version, has_capabilities, name })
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

fn is_stateless_version(version: &str) -> bool {
    Era::Stateless.only(Revision::from_name(version)).is_some()
}

/// Whether a response's body may hold messages, so that [`HttpEvent::Message`] may follow.
pub(crate) fn may_hold_message(head: Head<'_>) -> bool {
    !matches!(head.body(), Some(BodyKind::Empty | BodyKind::Other))
}

fn bounded(text: &str) -> String {
    text[..text.floor_char_boundary(MAX_TEXT_BYTES)].to_owned()
}
