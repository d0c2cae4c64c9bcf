//! A streaming reverse proxy that records what clients and one Streamable HTTP server say.

mod sessions;
mod tee;

use std::convert::Infallible;
use std::io;
use std::net::SocketAddr;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use http_body_util::{BodyExt, Either, Full, Limited};
use hyper::body::{Bytes, Incoming};
use hyper::header::{self, HeaderMap, HeaderName};
use hyper::http::request::Parts;
use hyper::http::uri::Authority;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Request, Response, StatusCode};
use hyper_util::rt::TokioIo;
use mcplumb_schema::{Side, method};
use serde::Deserialize;
use serde_json::Value;
use sessions::{Conversation, Sessions};
use tee::{Sink, Tee};
use tokio::net::TcpListener;
use tokio::runtime::Runtime;

use crate::http::header::{SESSION_ID, names_credential};
use crate::http::{
    ResponseReader, SessionIds, Upstream, describe, is_loopback, request_head, runtime,
};
use crate::recording::{Content, Entry, Recorder, Secrets};
use crate::{Error, MAX_MESSAGE_BYTES};

/// These describe one connection, so a proxy must not pass them on.
const HOP_BY_HOP: [HeaderName; 8] = [
    header::CONNECTION,
    header::PROXY_AUTHENTICATE,
    header::PROXY_AUTHORIZATION,
    header::TE,
    header::TRANSFER_ENCODING,
    header::UPGRADE,
    HeaderName::from_static("keep-alive"),
    HeaderName::from_static("proxy-connection"),
];
const ACCEPT_PAUSE: Duration = Duration::from_millis(50);

/// A proxy that is listening, and serves once it is [run](Proxy::run).
pub struct Proxy {
    listener: TcpListener,
    address: SocketAddr,
    upstream: Upstream,
    runtime: Runtime,
}

impl Proxy {
    pub fn bind(address: SocketAddr, url: &str) -> Result<Self, Error> {
        let (upstream, runtime) = (Upstream::new(url)?, runtime()?);
        let failed = |cause| Error::Listen { address, cause };
        let listener = runtime.block_on(TcpListener::bind(address)).map_err(failed)?;
        let address = listener.local_addr().map_err(failed)?;
        Ok(Self { listener, address, upstream, runtime })
    }

    /// The address that it listens on, with the port that the system chose for port 0.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Serves until the process ends, and appends the traffic to `out`.
    ///
    /// A failure to record goes to `warn`, and the conversation carries on.
    pub fn run(self, out: &Path, warn: impl Fn(io::Error) + Send + Sync + 'static) -> ! {
        let shared = Arc::new(Shared {
            is_local: self.address.ip().is_loopback(),
            secrets: self.upstream.secrets(),
            upstream: self.upstream,
            recorder: Arc::new(Recorder::open(out, warn)),
            state: Mutex::default(),
        });
        self.runtime.block_on(async {
            loop {
                // Accepting fails while the process has no free file descriptor, which passes.
                let Ok((stream, _)) = self.listener.accept().await else {
                    tokio::time::sleep(ACCEPT_PAUSE).await;
                    continue;
                };
                let _ = stream.set_nodelay(true);
                let connection =
                    Connection { shared: Arc::clone(&shared), conversation: Arc::default() };
                let service = service_fn(move |request| connection.clone().serve(request));
                tokio::spawn(http1::Builder::new().serve_connection(TokioIo::new(stream), service));
            }
        })
    }
}

struct Shared {
    upstream: Upstream,
    /// Whether the proxy listens on loopback only.
    is_local: bool,
    /// The secrets in the upstream URL.
    secrets: Secrets,
    recorder: Arc<Recorder>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    exchanges: u64,
    ids: SessionIds,
    sessions: Sessions,
}

#[derive(Clone)]
struct Connection {
    shared: Arc<Shared>,
    conversation: Arc<Mutex<Option<Arc<Conversation>>>>,
}

/// The members of a message that decide how it is recorded.
#[derive(Default, Deserialize)]
struct Envelope {
    id: Option<Value>,
    method: Option<String>,
}

/// The proxy's own answer to a request that it cannot forward.
type Rejection = (StatusCode, String);

impl Connection {
    async fn serve(
        self,
        request: Request<Incoming>,
    ) -> Result<Response<Either<Tee, Full<Bytes>>>, Infallible> {
        Ok(match self.forward(request).await {
            Ok(response) => response.map(Either::Left),
            Err((status, reason)) => {
                let mut response =
                    Response::new(Either::Right(format!("mcplumb: {reason}\n").into()));
                *response.status_mut() = status;
                response
            }
        })
    }

    async fn forward(&self, request: Request<Incoming>) -> Result<Response<Tee>, Rejection> {
        let (mut head, body) = request.into_parts();
        self.admit(&head)?;
        let body = Limited::new(body, MAX_MESSAGE_BYTES).collect().await;
        let body =
            body.map_err(|error| (StatusCode::PAYLOAD_TOO_LARGE, error.to_string()))?.to_bytes();
        let envelope: Envelope = serde_json::from_slice(&body).unwrap_or_default();
        let (exchange, mut sink) = self.record_request(&head, &body, &envelope);

        remove_hop_by_hop(&mut head.headers);
        // Without `Accept-Encoding`, the server sends a body that can be recorded.
        for name in [header::HOST, header::ACCEPT_ENCODING, header::EXPECT] {
            head.headers.remove(name);
        }
        let response = self.shared.upstream.send(head.method, head.headers, body).await;
        let unreachable = |error| format!("the request to the server failed: {}", describe(&error));
        let (mut head, body) =
            response.map_err(|error| (StatusCode::BAD_GATEWAY, unreachable(error)))?.into_parts();
        remove_hop_by_hop(&mut head.headers);

        add_secrets(&mut sink.secrets, &head.headers);
        let mut state = lock(&self.shared.state);
        if envelope.method.as_deref() == Some(method::INITIALIZE)
            && let Some(id) = head.headers.get(SESSION_ID)
        {
            state.sessions.assign(id, sink.session);
        }
        let expects_answer = envelope.method.and(envelope.id).is_some();
        let reader = ResponseReader::new(exchange, &head, expects_answer, &mut state.ids);
        Ok(Response::from_parts(head, Tee::new(body, reader, sink)))
    }

    fn admit(&self, head: &Parts) -> Result<(), Rejection> {
        // The server sees its own name in `Host`, so guarding against DNS rebinding falls to us.
        let host = head.headers.get(header::HOST).map(|host| Authority::try_from(host.as_bytes()));
        if self.shared.is_local
            && host.is_some_and(|host| !host.is_ok_and(|it| is_loopback(it.host())))
        {
            return Err((StatusCode::FORBIDDEN, "the `Host` header must name this machine".into()));
        }
        // Clients also look for OAuth metadata, and those requests are not the endpoint's.
        if !["/", "/mcp", "/mcp/", self.shared.upstream.path()].contains(&head.uri.path()) {
            return Err((StatusCode::NOT_FOUND, "the proxy's endpoint is /mcp".into()));
        }
        Ok(())
    }

    fn record_request(&self, head: &Parts, body: &[u8], envelope: &Envelope) -> (u64, Sink) {
        let Shared { upstream, recorder, .. } = &*self.shared;
        let mut state = lock(&self.shared.state);
        state.exchanges += 1;
        let request = envelope.method.as_deref().zip(envelope.id.as_ref().map(Value::to_string));
        let opens_session = envelope.method.as_deref() == Some(method::INITIALIZE);
        let session = match head.headers.get(SESSION_ID).filter(|_| !opens_session) {
            Some(id) => state.sessions.with_id(id),
            None => state.sessions.without_id(&mut lock(&self.conversation), request),
        };
        let mut secrets = self.shared.secrets.clone();
        add_secrets(&mut secrets, &head.headers);
        let sink = Sink { recorder: Arc::clone(recorder), session, secrets };

        let head = request_head(&head.method, &upstream.origin, &head.headers, &mut state.ids);
        // Any other body, such as a form, is no part of the conversation and may hold a password.
        let is_json = matches!(body.trim_ascii_start().first(), Some(b'{' | b'['));
        let contents = [Some(Content::Http(head)), is_json.then(|| Content::Line(body.into()))];
        let contents = contents.into_iter().flatten();
        sink.write(contents.map(|it| Entry::new(Side::Client, it).in_exchange(state.exchanges)));
        (state.exchanges, sink)
    }
}

fn add_secrets(secrets: &mut Secrets, headers: &HeaderMap) {
    for (name, value) in headers {
        // `WWW-Authenticate` only says which credential to send.
        let is_secret = name == SESSION_ID || names_credential(name.as_str());
        if is_secret && name != header::WWW_AUTHENTICATE {
            secrets.add(value.as_bytes());
        }
    }
}

fn remove_hop_by_hop(headers: &mut HeaderMap) {
    let listed = headers.get_all(header::CONNECTION).iter().filter_map(|it| it.to_str().ok());
    let listed = listed.flat_map(|it| it.split(',')).filter_map(|it| it.trim().parse().ok());
    for name in listed.chain(HOP_BY_HOP).collect::<Vec<HeaderName>>() {
        headers.remove(name);
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().expect("no holder panics")
}
