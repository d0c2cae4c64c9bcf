//! Credentials outside completions. Such text quotes code and documentation, so only the formats
//! that are nearly never wrong count.

use mcplumb_scan::Item;
use mcplumb_scan::json::Json;
use mcplumb_schema::{Side, method};

use crate::context::{MessageContext, Services};
use crate::diagnostic::{Diagnostics, Site};
use crate::envelope::hash;
use crate::recent::Recent;
use crate::registry::Registry;
use crate::rule::{Rule, Severity};
use crate::type_map::{State, TypeMap};

static LEAKED_CREDENTIAL_IN_LOG: Rule = Rule {
    name: "leaked-credential-in-log",
    severity: Severity::Error,
    what: "A log message holds a provider's token, a private key or a generated password.",
    why: "The specification forbids credentials in log messages, which clients show and store.",
    clause: r#"2026-07-28, server/utilities/logging, "Security""#,
    example: None,
};

static LEAKED_CREDENTIAL_IN_MESSAGE: Rule = Rule {
    name: "leaked-credential-in-message",
    severity: Severity::Warning,
    what: "A result, an error, a description or a URI from a server holds a provider's token, a \
           private key or a generated password.",
    why: "What a server sends reaches the model's context, and from there transcripts and other \
          tools. It is a warning, because handing out a credential is the job of a few tools.",
    clause: r#"2026-07-28, server/tools, "Security Considerations""#,
    example: None,
};

static LEAKED_AUTHORIZATION_HEADER: Rule = Rule {
    name: "leaked-authorization-header",
    severity: Severity::Warning,
    what: "A HAR file, a cassette or another record of HTTP traffic has an `Authorization` or API \
           key header with a generated token or password. Each is reported once in a file.",
    why: "Recorders save headers as they were sent, so anyone who can read the file can use them.",
    clause: "RFC 6750, section 5.3",
    example: None,
};

/// Servers may sign these values, and the client has to send them back.
const OPAQUE_KEYS: [&str; 2] = ["nextCursor", "requestState"];
const HEADERS: [&str; 4] = ["authorization", "proxy-authorization", "x-api-key", "api-key"];

pub(super) fn register(registry: &mut Registry) {
    registry.rules(&[&LEAKED_CREDENTIAL_IN_LOG, &LEAKED_CREDENTIAL_IN_MESSAGE]).on_message(|cx| {
        if cx.info.sender != Some(Side::Client)
            && cx.services.detector.may_have_credentials(cx.message.text())
        {
            check_message(cx);
        }
    });
    registry.rules(&[&LEAKED_AUTHORIZATION_HEADER]).on_item(check_headers);
}

#[cold]
fn check_message(cx: &mut MessageContext<'_, '_>) {
    if cx.info.author(&cx.services.schemas) == Some(Side::Client) {
        return;
    }
    let (rule, subject) = match cx.info.method() {
        Some(method::LOG_MESSAGE) => (&LEAKED_CREDENTIAL_IN_LOG, "this log message"),
        _ => (&LEAKED_CREDENTIAL_IN_MESSAGE, "this text"),
    };
    let result = cx.envelope.result_or_bare();
    // Completions have rules of their own, which look for more.
    let completions = result.and_then(|result| result.at("/completion/values"));
    let opaque = OPAQUE_KEYS.map(|key| result.and_then(|result| result.get(key)));
    let is_exempt = |token: &Json<'_>| {
        opaque
            .iter()
            .chain([&completions])
            .flatten()
            .any(|it| it.span().contains(&token.span().start))
    };
    // A tool's result often says the same as text and as structured content.
    let mut seen = foldhash::HashSet::default();
    for token in cx.envelope.root.descendants().filter(|token| !is_exempt(token)) {
        let Some(text) = token.as_str() else { continue };
        let mut leaks = cx.services.detector.find_credentials(&text);
        leaks.retain(|leak| seen.insert(hash(&text[leak.range.clone()])));
        if let Some(first) = leaks.first() {
            let help = "remove it, and revoke it if it is real";
            cx.report(rule, token, format!("{subject} holds {}", first.what), help)
                .credentials_in(&text, &leaks);
        }
    }
}

/// The hashes of the header values that have been reported.
#[derive(Default)]
struct Reported(Recent<u64, (), 1024>);

impl State for Reported {
    fn memory(&self) -> usize {
        self.0.memory()
    }
}

fn check_headers(
    item: &Item<'_>,
    state: &mut TypeMap,
    services: &Services,
    diagnostics: &mut Diagnostics<'_>,
) {
    let Item::Http(head) = item else { return };
    for header in head.headers() {
        let (name, value) = (header.name(), header.value());
        if HEADERS.iter().any(|it| it.eq_ignore_ascii_case(name))
            && state.get::<Reported>().0.get(&hash(value)).is_none()
            && let Some(leak) = services.detector.find_in_authorization(value)
        {
            state.get::<Reported>().0.insert(hash(value), ());
            let message = format!("the `{name}` header holds {}", leak.what);
            let help = "revoke it if it is real, and have the recorder replace the header's value";
            diagnostics
                .report_at(&LEAKED_AUTHORIZATION_HEADER, Site::Text(header.place()), message, help)
                .credentials_in(value, [&leak])
                .needs_mcp_if(true);
        }
    }
}
