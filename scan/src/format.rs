//! The kind of file, which sets how strictly it is read. Messages are found in the same ways in all of them.

use std::path::Path;

use crate::envelope;
use crate::json::{self, Json};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Format {
    /// Nothing but JSON belongs in it.
    Json,
    /// One bare message a line, as on a server's standard output.
    Stream,
    Yaml,
    Markdown,
    Snapshot,
    /// Requests with placeholders.
    Template,
    /// Programs and markup, where what looks like JSON need not be.
    Code,
    Log,
    Text,
}

impl Format {
    /// How much of a file [`Format::detect`] looks at.
    pub const HEAD: usize = 16 << 10;

    pub fn detect(name: &Path, head: &str) -> Self {
        let extension = name.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        match extension.as_str() {
            // Pasted from a page or a chat, fence and all.
            _ if head.trim_start().starts_with("```") => Self::Markdown,
            "json" | "jsonc" | "har" => Self::Json,
            "yaml" | "yml" => Self::Yaml,
            "md" | "mdx" | "markdown" => Self::Markdown,
            "http" | "rest" | "hurl" | "bru" | "tmpl" | "tpl" | "j2" | "hbs" | "mustache" => {
                Self::Template
            }
            "json5" | "js" | "mjs" | "cjs" | "jsx" | "ts" | "tsx" | "py" | "rs" | "go" | "java"
            | "kt" | "cs" | "rb" | "php" | "swift" | "sh" | "ps1" | "rst" | "adoc" | "html" => {
                Self::Code
            }
            "log" => Self::Log,
            "snap" if !looks_like_yaml(head) => Self::Snapshot,
            "" | "jsonl" | "ndjson" | "out" | "stdout" | "stdio" if is_stream(head) => Self::Stream,
            _ if head.lines().any(|line| line.starts_with("```")) => Self::Markdown,
            _ if looks_like_yaml(head) => Self::Yaml,
            "" if is_json(head) => Self::Json,
            _ => Self::Text,
        }
    }

    pub fn has_placeholders(self) -> bool {
        matches!(self, Self::Markdown | Self::Template | Self::Code | Self::Snapshot)
    }
}

fn looks_like_yaml(head: &str) -> bool {
    let states_version = |line: &str| {
        let version = line.trim_start_matches([' ', '-']).strip_prefix("jsonrpc: ");
        version.is_some_and(|version| version.trim().trim_matches(['"', '\'']) == "2.0")
    };
    // The last member of a JavaScript object looks the same, but for the brace that follows it.
    let mut lines = head.lines().skip_while(|line| !states_version(line));
    let has_message = lines.next().is_some()
        && !lines.next().is_some_and(|line| line.trim_start().starts_with('}'));
    has_message
        || head.lines().take(4).any(|line| matches!(line, "interactions:" | "http_interactions:"))
}

fn is_json(head: &str) -> bool {
    matches!(head.trim_start().lines().next(), Some("{" | "["))
}

/// Whether the first message has a line to itself, and no other framing is in sight.
fn is_stream(head: &str) -> bool {
    let framings = [
        "-- ",
        "```",
        "$ ",
        "< ",
        "> ",
        "HTTP/",
        "POST ",
        "data:",
        "Content-Length:",
        "content-length:",
    ];
    let mentions_message =
        |line: &&str| line.contains("jsonrpc") || line.starts_with("{\"result\"");
    let is_bare = |line: &str| {
        let (line, mut tape) = (line.strip_prefix('[').unwrap_or(line), Vec::new());
        let _ = json::parse(line, &mut tape);
        line.starts_with('{') && envelope::starts_like_message(Json::new(line, &tape))
    };
    head.lines().find(mentions_message).is_some_and(is_bare)
        && !head.lines().any(|line| {
            framings.iter().any(|framing| line.starts_with(framing)) && !is_npm_banner(line)
        })
}

/// `npm start` prints `> name@1.0.0 start` and the command, a classic way to spoil a stream.
fn is_npm_banner(line: &str) -> bool {
    line.starts_with("> ") && !line.contains("HTTP/") && !line.contains("jsonrpc")
}
