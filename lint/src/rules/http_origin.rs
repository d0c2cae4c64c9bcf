//! The validation of `Origin`, which guards against DNS rebinding.

use std::net::IpAddr;

use mcplumb_scan::Head;

use super::examples::{HTTP_PONG, post, response};
use crate::context::HttpContext;
use crate::diagnostic::Site;
use crate::registry::Registry;
use crate::rule::{Example, Rule, Severity};

/// The domains that are reserved for examples, so that no server can have a reason to trust them.
const RESERVED: [&str; 5] = ["invalid", "example", "example.com", "example.net", "example.org"];

static FOREIGN_ORIGIN_ACCEPTED: Rule = Rule {
    name: "foreign-origin-accepted",
    severity: Severity::Error,
    what: "A request whose `Origin` is a reserved domain, such as `evil.example`, does not get HTTP \
           403. This is a warning unless the server is on loopback and serves the request.",
    why: "Through DNS rebinding, any web page that the user opens can then call the tools of a \
          local server.",
    clause: r#"from 2025-03-26, basic/transports, "Security Warning""#,
    example: Some(Example {
        setup: &[post!(
            1,
            r#","origin":"http://evil.example""#,
            r#"{"jsonrpc":"2.0","id":1,"method":"ping"}"#
        )],
        bad: HTTP_PONG,
        good: response!(1, 403),
    }),
};

pub(super) fn register(registry: &mut Registry) {
    registry.rules(&[&FOREIGN_ORIGIN_ACCEPTED]).on_http_response(check);
}

fn check(head: Head<'_>, cx: &mut HttpContext<'_, '_>) {
    let exchange = cx.exchange;
    let (Some(origin), server) = (exchange.header("origin").and_then(host), host(&exchange.url))
    else {
        return;
    };
    let is_reserved =
        |host: &str| RESERVED.iter().any(|it| host == *it || host.ends_with(&format!(".{it}")));
    // In an example, the server is on such a domain too.
    if !is_reserved(origin) || server.is_some_and(is_reserved) || exchange.is_intercepted() {
        return;
    }
    let (site, help) = (
        Site::Text(head.place()),
        "answer 403 unless `Origin` is absent or on a list of allowed ones",
    );
    if exchange.is_success() {
        let message = "the server accepted a request from a foreign `Origin`";
        cx.report(&FOREIGN_ORIGIN_ACCEPTED, site, message, help)
            .warning_if(!server.is_some_and(is_loopback));
    } else if exchange.is_check && head.status() != Some(404) {
        // Earlier revisions name no status.
        let revision = cx.endpoint.revision;
        if revision.is_none_or(|it| it.profile().http.has_origin_status) {
            let message =
                format!("a foreign `Origin` was refused with {}, not 403", exchange.status_text());
            cx.report(&FOREIGN_ORIGIN_ACCEPTED, site, message, help).warning();
        }
    }
}

fn host(url: &str) -> Option<&str> {
    let authority = url.split_once("://")?.1.split('/').next()?.rsplit('@').next()?;
    match authority.strip_prefix('[') {
        Some(address) => address.split(']').next(),
        None => authority.split(':').next(),
    }
}

fn is_loopback(host: &str) -> bool {
    let is_local = |address: IpAddr| address.is_loopback() || address.is_unspecified();
    host.rsplit('.').next() == Some("localhost") || host.parse().is_ok_and(is_local)
}
