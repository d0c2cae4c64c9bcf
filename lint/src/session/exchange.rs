//! What the heads and the request's body say about one HTTP exchange.

use std::borrow::Cow;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use mcplumb_scan::{Context, ExchangeId, Head};
use mcplumb_schema::{Revision, meta, method, purpose};

use super::versions::Era;
use crate::envelope::{Envelope, Id};

pub(crate) const SESSION_ID: &str = "mcp-session-id";
pub(crate) const PROTOCOL_VERSION: &str = "mcp-protocol-version";
const METHOD: &str = "mcp-method";
const NAME: &str = "mcp-name";
pub(crate) const LAST_EVENT_ID: &str = "last-event-id";
/// What the name of a header that repeats an argument starts with.
pub(crate) const ARGUMENT_PREFIX: &str = "mcp-param-";
/// The other request headers that rules can ask for.
const KEPT_HEADERS: [&str; 7] =
    ["accept", "origin", LAST_EVENT_ID, METHOD, NAME, PROTOCOL_VERSION, SESSION_ID];
/// No real header or method is longer, and the limit bounds the memory of an exchange.
const MAX_TEXT_BYTES: usize = 2048;
const MAX_ARGUMENT_HEADERS: usize = 16;

/// What is known of an exchange so far.
#[derive(Default)]
pub(crate) struct Exchange {
    /// Empty if the file shows only the response.
    pub verb: String,
    /// The URL without its query.
    pub url: String,
    headers: Vec<(Cow<'static, str>, String)>,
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
    pub(super) is_legacy: bool,
    /// The URL's query, in which that transport names the session.
    pub(super) legacy_session: Option<String>,
    /// The file keeps it in one piece, as a HAR file does, and not in the order of events.
    pub(super) is_stored: bool,
    /// Tells its session from the others at the same URL. It is 0 for the first.
    pub(super) session: u64,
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
    pub log_level: Option<String>,
    pub progress_token: Option<Id>,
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
            Some(header) => !repeats(header, value),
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

    /// Whether the file hides when the messages of the response were sent. The stream was open
    /// while later exchanges took place.
    pub fn is_untimed(&self) -> bool {
        self.is_stored && (self.verb == "GET" || self.method() == method::LISTEN)
    }

    pub(super) fn of_request(head: Head<'_>, verb: &str) -> Self {
        let (url, query) =
            head.url().map_or(("", ""), |url| url.split_once('?').unwrap_or((url, "")));
        let headers = KEPT_HEADERS.iter().filter_map(|name| {
            // A header may be sent several times, and then means the list of its values.
            let values = head.headers().filter(|it| it.name().eq_ignore_ascii_case(name));
            let values: Vec<_> = values.map(|it| it.value()).collect();
            (!values.is_empty()).then(|| ((*name).into(), bounded(&values.join(", "))))
        });
        let arguments = head.headers().filter_map(|it| {
            let prefix = it.name().get(..ARGUMENT_PREFIX.len())?;
            let name = || bounded(it.name()).to_ascii_lowercase().into();
            prefix.eq_ignore_ascii_case(ARGUMENT_PREFIX).then(|| (name(), bounded(it.value())))
        });
        let path = url.trim_end_matches('/');
        let names_session = query.to_ascii_lowercase().replace('_', "").contains("sessionid=");
        Self {
            verb: verb.to_owned(),
            url: bounded(url),
            headers: headers.chain(arguments.take(MAX_ARGUMENT_HEADERS)).collect(),
            has_all_headers: shows_all_headers(head),
            is_check: head.annotations().purpose.as_deref() == Some(purpose::TRANSPORT_CHECK),
            is_basic: head.annotations().purpose.as_deref() == Some(purpose::BASIC_REQUEST),
            is_invalid: head.context().invalid,
            is_legacy: names_session
                || ["/message", "/messages"].iter().any(|end| path.ends_with(end)),
            legacy_session: names_session.then(|| bounded(query)),
            is_stored: is_stored(head.context()),
            ..Self::default()
        }
    }
}

/// Whether a header, which may be in base64, says the same as a text in the body.
pub(crate) fn repeats(header: &str, text: &str) -> bool {
    let encoded = header.strip_prefix("=?base64?");
    match encoded.map(|rest| rest.strip_suffix("?=").and_then(|it| STANDARD.decode(it).ok())) {
        None => header == bounded(text),
        Some(Some(decoded)) => decoded == text.as_bytes(),
        // Only the start of a long header is kept.
        Some(None) => header.len() == MAX_TEXT_BYTES || header == text,
    }
}

/// Whether this is part of an exchange that the file keeps in one piece, as a HAR file does.
pub(crate) fn is_stored(context: Context) -> bool {
    context.exchange.is_some_and(|it| !it.is_recorded())
}

/// Whether a header that a head lacks was really not sent. Tools may strip them all from a file.
pub(crate) fn shows_all_headers(head: Head<'_>) -> bool {
    let is_recorded = head.context().exchange.is_some_and(ExchangeId::is_recorded);
    head.has_all_headers() && (is_recorded || head.headers().next().is_some())
}

pub(super) fn call_of(envelope: &Envelope<'_>) -> Option<Call> {
    let method = bounded(&envelope.method?.as_str()?);
    let version = match &*method {
        method::INITIALIZE => envelope.param("protocolVersion"),
        _ => envelope.meta(meta::PROTOCOL_VERSION),
    };
    let name =
        Revision::LATEST.profile().http.name_param(&method).and_then(|it| envelope.param(it));
    let [version, name, log_level] = [version, name, envelope.meta(meta::LOG_LEVEL)]
        .map(|token| Some(bounded(&token?.as_str()?)));
    let has_capabilities = envelope.meta(meta::CLIENT_CAPABILITIES).is_some();
    let progress_token = envelope.meta(meta::PROGRESS_TOKEN).and_then(Id::of);
    let id = Id::of(envelope.id?)?;
    Some(Call { id, method, version, has_capabilities, name, log_level, progress_token })
}

pub(super) fn is_stateless_version(version: &str) -> bool {
    Era::Stateless.only(Revision::from_name(version)).is_some()
}

fn bounded(text: &str) -> String {
    text[..text.floor_char_boundary(MAX_TEXT_BYTES)].to_owned()
}
