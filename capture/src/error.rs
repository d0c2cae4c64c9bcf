//! Why a conversation could not go on.

use std::io;
use std::net::SocketAddr;
use std::time::Duration;

use humantime::format_duration;
use mcplumb_schema::Revision;

use crate::refusal::Refusal;

/// Text from a server is quoted with `{:?}`, so that it cannot drive the user's terminal.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot start {program:?}: {cause}")]
    Start { program: String, cause: io::Error },
    #[error("the URL must start with http:// or https:// and name a host")]
    Url,
    #[error("a header must be written as `Name: value`, on one line")]
    Header,
    #[error("cannot listen on {address}: {cause}")]
    Listen { address: SocketAddr, cause: io::Error },
    #[error("the connection to the server failed: {0}")]
    Connection(String),
    #[error("the server's response broke off before the answer: {0}")]
    Interrupted(String),
    #[error(
        "the server's event stream stops inside an event; every event must end with a blank line"
    )]
    UnfinishedEvent,
    #[error("the server keeps answering HTTP 404 to the session ids that it has just issued")]
    SessionEnded,
    #[error(
        "this endpoint uses the deprecated HTTP+SSE transport of 2024-11-05, which is not \
         supported; give the server's Streamable HTTP endpoint, which is usually /mcp"
    )]
    LegacySse,
    #[error(
        "the server frames messages with `Content-Length` headers, as the Language Server \
         Protocol does; on stdio, each MCP message is one line of JSON"
    )]
    Framing,
    #[error("the server wrote a message without a newline after it, so a client keeps waiting")]
    MissingNewline,
    #[error("the server writes UTF-16, but messages must be UTF-8")]
    Utf16,
    #[error("the server answered with HTTP status {status}{}{}", detail(refusal), advice(*status))]
    Status { status: u16, refusal: Option<Refusal>, retry_after: Option<Duration> },
    #[error("the server's HTTP response (status {status}) held no answer to the request")]
    NoAnswer { status: u16 },
    #[error("the server {0} without answering")]
    Died(String),
    #[error("the server did not answer `{method}` within {}", format_duration(*timeout))]
    Timeout { method: String, timeout: Duration },
    #[error("the server did not answer both of two requests that were sent at the same time")]
    Concurrency,
    #[error("the server floods its output: {0}")]
    Flood(String),
    #[error("the server's answer cannot be decoded: {0}")]
    Undecodable(serde_json::Error),
    #[error("the server refused `{method}` with {refusal}")]
    Refused { method: String, refusal: Refusal },
    #[error("the server speaks no revision that this client knows; it offers {0:?}")]
    NoCommonRevision(Vec<String>),
    #[error("the server does not speak {0}, which --revision or the configuration asks for")]
    OtherRevision(Revision),
    #[error("the call of {0:?} needs input that the probe cannot give")]
    NeedsInput(String),
    #[error("the server keeps limiting the rate of requests")]
    RateLimited,
    #[error("the limit of {0} requests was reached (--max-requests)")]
    OutOfRequests(usize),
    #[error("the limit of {} was reached (--max-time)", format_duration(*.0))]
    OutOfTime(Duration),
}

impl Error {
    pub(crate) fn message_too_long() -> Self {
        Self::Flood(format!("one message is longer than {} MiB", crate::MAX_MESSAGE_BYTES >> 20))
    }
}

fn detail(refusal: &Option<Refusal>) -> String {
    let refusal = refusal.as_ref().filter(|refusal| !refusal.message.is_empty());
    refusal.map(|refusal| format!(" ({refusal})")).unwrap_or_default()
}

fn advice(status: u16) -> &'static str {
    match status {
        300..=399 => "; redirects are not followed, so give the final URL (mind a trailing slash)",
        401 | 403 => "; pass valid credentials with --header 'Authorization: Bearer TOKEN'",
        404 | 405 => "; is this its Streamable HTTP endpoint? Most end in /mcp",
        _ => "",
    }
}
