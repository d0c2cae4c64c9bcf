//! Lines in which a client says that it could not parse what a server sent.

use std::sync::LazyLock;

use mcplumb_scan::Item;
use regex::Regex;

use crate::context::Services;
use crate::diagnostic::{Diagnostics, Site};
use crate::registry::Registry;
use crate::rule::{Example, Rule, Severity};
use crate::type_map::TypeMap;

static UNPARSABLE_SERVER_OUTPUT: Rule = Rule {
    name: "unparsable-server-output",
    severity: Severity::Error,
    what: "A client's log says that it could not parse something that the server sent. The reports of \
           Claude Desktop, VS Code, Cursor, the Inspector and the Python, Java and C# SDKs are recognised.",
    why: "The log does not show the text itself as a message, so nothing else would reveal it. The \
          usual cause is a server that prints a banner or a log line to standard output.",
    clause: r#"every revision, transports, "stdio""#,
    example: Some(Example {
        setup: &[
            r#"10:15:00 [debug] [editor -> server] {"jsonrpc":"2.0","id":1,"method":"tools/list"}"#,
        ],
        bad: r#"10:15:01 [warning] Failed to parse message: "Server ready\n""#,
        good: "10:15:01 [warning] [server stderr] Server ready",
    }),
};

/// What `JSON.parse` throws in V8, which the clients on the TypeScript SDK pass on.
const V8_ERROR: &str = r#"(?:SyntaxError: )?(?:Unexpected end of JSON input|(?:Unexpected|Expected|Unterminated|No number|Bad|Exponent|")[^\n]{0,120}?(?: is not valid JSON|(?:in|after) JSON at position))"#;

/// What comes before such an error in each client.
const V8_PREFIXES: [&str; 3] = [
    // Claude Desktop.
    r"Z (?:\[[^\]]+\] \[error\]|\[error\] \[[^\]]+\]|\[error\] Error in MCP connection to server [^:]+:) ",
    // Cursor.
    r"\[error\] (?:[^ ]+: )?Client error(?: for command|:) ",
    // The Inspector.
    r"Error from MCP server: ",
];

const OTHER_REPORTS: [&str; 5] = [
    // VS Code.
    r#"\[warning\] Failed to parse message: ""#,
    // The Python SDK.
    r"Failed to parse JSONRPC message from server",
    r"mcp\.client.{0,80}Error parsing (?:server message|SSE message|JSON response)",
    // The Java SDK.
    r"Error processing inbound message for line: ",
    // The C# SDK.
    r" transport message parsing failed",
];

/// Every report has one of these, which are much cheaper to look for than the pattern is to compile.
const CLUES: [&str; 4] = ["JSON", "parse message", "inbound message", " parsing "];

static REPORT: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = format!("(?:{}){V8_ERROR}|{}", V8_PREFIXES.join("|"), OTHER_REPORTS.join("|"));
    Regex::new(&pattern).expect("the patterns are valid")
});

pub(super) fn register(registry: &mut Registry) {
    registry.rules(&[&UNPARSABLE_SERVER_OUTPUT]).on_item(check);
}

pub(crate) fn is_client_report(line: &str) -> bool {
    const SHORTEST: usize = 32;
    line.len() >= SHORTEST
        && CLUES.iter().any(|clue| line.contains(clue))
        && REPORT.is_match(line)
        // The C# SDK words a server's report in the same way, behind this name.
        && !line.contains("Server (stream)")
}

fn check(item: &Item<'_>, _: &mut TypeMap, _: &Services, diagnostics: &mut Diagnostics<'_>) {
    if let Item::Line { place, .. } = item {
        let message = "the client could not parse what the server sent";
        let help = "write only messages to standard output, and everything else to standard error";
        diagnostics.report_at(&UNPARSABLE_SERVER_OUTPUT, Site::Text(place.clone()), message, help);
    }
}
