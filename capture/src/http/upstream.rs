//! Sends requests to one URL, and to no other.

use std::error::Error as StdError;
use std::net::IpAddr;
use std::{io, iter};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use http_body_util::Full;
use hyper::body::Bytes;
use hyper::header::AUTHORIZATION;
use hyper::{HeaderMap, Method, Request, Uri};
use hyper_rustls::HttpsConnectorBuilder;
use hyper_util::client::legacy::connect::proxy::Tunnel;
use hyper_util::client::legacy::connect::{Connect, HttpConnector};
use hyper_util::client::legacy::{Client, ResponseFuture};
use hyper_util::client::proxy::matcher::Matcher;
use hyper_util::rt::TokioExecutor;
use percent_encoding::percent_decode_str;
use tokio::runtime::{Builder, Runtime};

use super::header::names_credential;
use crate::Error;
use crate::recording::Secrets;

type Sender = Box<dyn Fn(Request<Full<Bytes>>) -> ResponseFuture + Send + Sync>;

/// It follows no redirect, which would show the headers to another host.
pub(crate) struct Upstream {
    url: Uri,
    /// The URL without its user, path and query, any of which may hold a credential.
    pub origin: String,
    /// The user and password in the URL, as they go in a `Basic` authorization.
    credentials: Option<String>,
    sender: Sender,
}

impl Upstream {
    pub fn new(url: &str) -> Result<Self, Error> {
        let url: Uri = url.parse().map_err(|_| Error::Url)?;
        let (Some(scheme @ ("http" | "https")), Some(host)) = (url.scheme_str(), url.host()) else {
            return Err(Error::Url);
        };
        let port = url.port().map(|port| format!(":{port}")).unwrap_or_default();
        let mut tcp = HttpConnector::new();
        tcp.set_nodelay(true);
        tcp.enforce_http(false);
        let sender = match scheme {
            "https" => {
                tls_sender(&url, tcp).map_err(|error| Error::Connection(describe(&error)))?
            }
            _ => sender(tcp),
        };
        let user = url.authority().and_then(|authority| authority.as_str().rsplit_once('@'));
        let credentials = user.map(|(user, _)| {
            let (name, password) = user.split_once(':').unwrap_or((user, ""));
            percent_decode_str(&format!("{name}:{password}")).decode_utf8_lossy().into_owned()
        });
        Ok(Self { origin: format!("{scheme}://{host}{port}"), url, credentials, sender })
    }

    pub fn path(&self) -> &str {
        self.url.path()
    }

    /// The URL's password, and the parts of its path and query that look like tokens.
    pub fn secrets(&self) -> Secrets {
        let looks_random =
            |text: &&str| text.len() >= 12 && text.contains(|it: char| it.is_ascii_digit());
        let pairs = self.url.query().unwrap_or_default().split('&');
        let values = pairs.filter_map(|pair| {
            let (name, value) = pair.split_once('=').unwrap_or(("", pair));
            (names_credential(name) || looks_random(&value)).then_some(value)
        });
        let mut secrets = Secrets::default();
        for secret in self.path().split('/').filter(looks_random).chain(values) {
            secrets.add(secret.as_bytes());
        }
        if let Some(credentials) = &self.credentials {
            secrets.add(credentials.replace(':', " ").as_bytes());
            secrets.add(STANDARD.encode(credentials).as_bytes());
        }
        secrets
    }

    pub fn send(&self, method: Method, mut headers: HeaderMap, body: Bytes) -> ResponseFuture {
        if let Some(credentials) = &self.credentials {
            let basic = format!("Basic {}", STANDARD.encode(credentials));
            headers.entry(AUTHORIZATION).or_insert(basic.parse().expect("base64 is ASCII"));
        }
        let mut request = Request::new(Full::new(body));
        *request.method_mut() = method;
        *request.uri_mut() = self.url.clone();
        *request.headers_mut() = headers;
        (self.sender)(request)
    }
}

fn sender(connector: impl Connect + Clone + Send + Sync + 'static) -> Sender {
    let client = Client::builder(TokioExecutor::new()).build(connector);
    Box::new(move |request| client.request(request))
}

/// A proxy from the environment is used only here, where it cannot read the headers.
fn tls_sender(url: &Uri, tcp: HttpConnector) -> io::Result<Sender> {
    #[allow(deprecated, reason = "its successor is a large C build, which every install pays")]
    let crypto = rustls::crypto::ring::default_provider();
    let tls = HttpsConnectorBuilder::new().with_provider_and_platform_verifier(crypto)?;
    let tls = tls.https_only().enable_http1();
    let Some(proxy) = Matcher::from_env().intercept(url) else {
        return Ok(sender(tls.wrap_connector(tcp)));
    };
    let mut tunnel = Tunnel::new(proxy.uri().clone(), tcp);
    if let Some(credentials) = proxy.basic_auth() {
        tunnel = tunnel.with_auth(credentials.clone());
    }
    Ok(sender(tls.wrap_connector(tunnel)))
}

/// One thread is enough, and it spares each request a hand-over between threads.
pub(crate) fn runtime() -> Result<Runtime, Error> {
    let runtime = Builder::new_current_thread().enable_all().build();
    runtime.map_err(|error| Error::Connection(describe(&error)))
}

/// Returns the root cause of a network error. The errors that wrap it say little.
pub(crate) fn describe(error: &(dyn StdError + 'static)) -> String {
    iter::successors(Some(error), |&error| error.source()).last().unwrap_or(error).to_string()
}

/// Whether the host of a URL is this machine.
pub(crate) fn is_loopback(host: &str) -> bool {
    let address = host.trim_matches(['[', ']']).parse();
    host.eq_ignore_ascii_case("localhost") || address.is_ok_and(|it: IpAddr| it.is_loopback())
}
