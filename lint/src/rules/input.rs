//! Text that could not be read as a message.

use super::LIST_TOOLS;
use crate::{Example, Rule, Severity};

const NO_TOOLS: &str = r#"{"jsonrpc":"2.0","id":1,"result":{"tools":[]}}"#;

pub(crate) static BROKEN_JSON: Rule = Rule {
    name: "broken-json",
    severity: Severity::Error,
    what: "JSON does not parse, in a file that holds MCP messages.",
    why: "No peer can read it, and nothing else about it could be checked. A message that a logger \
          has cut short is skipped instead.",
    clause: r#"every revision, basic, "Messages""#,
    example: Some(Example {
        setup: &[LIST_TOOLS],
        bad: r#"{"jsonrpc":"2.0","id":1 "result":{"tools":[]}}"#,
        good: NO_TOOLS,
    }),
};

pub(crate) static NON_JSON_ON_STREAM: Rule = Rule {
    name: "non-json-on-stream",
    severity: Severity::Warning,
    what: "A line of other text stands among bare messages.",
    why: "On stdio, anything but a message on standard output breaks the client. This is a \
          warning because the file may have standard error mixed in.",
    clause: r#"every revision, transports, "stdio""#,
    example: Some(Example {
        setup: &[LIST_TOOLS],
        bad: concat!("Server ready\n", r#"{"jsonrpc":"2.0","id":1,"result":{"tools":[]}}"#),
        good: NO_TOOLS,
    }),
};

pub(crate) static LIMIT_EXCEEDED: Rule = Rule {
    name: "limit-exceeded",
    severity: Severity::Error,
    what: "A value is larger or nests deeper than mcplumb reads.",
    why: "It was not checked, so the run cannot pass as clean. The rest of the file is checked.",
    clause: "none: this is a limit of the tool",
    example: None,
};
