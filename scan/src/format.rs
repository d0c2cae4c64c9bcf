//! The kind of file, which sets how strictly it is read. Messages are found in the same ways in all of them.

use std::path::Path;

use crate::derive::literal;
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
    Patch,
    Log,
    Text,
}

const SHELL_EXTENSIONS: &[&str] = &["bash", "sh", "zsh"];
const SOURCE_EXTENSIONS: &[&str] = &[
    "c", "cc", "cjs", "cpp", "cs", "cts", "dart", "ex", "exs", "go", "h", "hpp", "java", "js",
    "jsx", "kt", "kts", "lua", "map", "mjs", "mts", "php", "ps1", "py", "pyi", "rb", "rs", "scala",
    "svelte", "swift", "ts", "tsx", "vue", "zig",
];

/// Whether a file is the source of a program other than a shell script, judging by its extension.
pub fn is_source_code(name: &Path) -> bool {
    SOURCE_EXTENSIONS.contains(&extension(name).as_str())
}

pub fn is_shell_script(name: &Path) -> bool {
    SHELL_EXTENSIONS.contains(&extension(name).as_str())
}

/// The extension in lower case, ignoring a final `.gz` and the number that log rotation adds.
fn extension(name: &Path) -> String {
    let name = name.file_name().unwrap_or_default().as_encoded_bytes().to_ascii_lowercase();
    let name = name.strip_suffix(b".gz").unwrap_or(&name);
    let rotation = name.iter().rev().take_while(|byte| matches!(byte, b'0'..=b'9' | b'.' | b'-'));
    let rotated = &name[..name.len() - rotation.count()];
    let name = if rotated.ends_with(b".log") { rotated } else { name };
    // The dot that starts a hidden file's name is not that of an extension.
    let dot = memchr::memrchr(b'.', name).filter(|dot| *dot > 0);
    dot.map_or_else(String::new, |dot| String::from_utf8_lossy(&name[dot + 1..]).into_owned())
}

/// Whether a file that starts with `head` is not text. A crash or a container runtime may leave NULs in a log.
pub(crate) fn is_binary(name: &Path, head: &str) -> bool {
    let nuls = memchr::memchr_iter(0, head.as_bytes()).count();
    let may_be_text = nuls * 100 < head.len() || extension(name) == "log";
    nuls > 0 && !(may_be_text && head.contains("jsonrpc"))
}

/// Whether a line is the kind that decides a file's format.
pub(crate) fn mentions_message(line: &str) -> bool {
    line.contains("jsonrpc") || line.starts_with("{\"result\"")
}

impl Format {
    /// How much of a file [`Format::detect`] looks at.
    pub const HEAD: usize = 16 << 10;

    pub fn detect(name: &Path, head: &str) -> Self {
        match extension(name).as_str() {
            "patch" | "diff" | "rej" => Self::Patch,
            _ if is_patch(head) => Self::Patch,
            // Pasted from a page or a chat, fence and all.
            _ if head.trim_start().starts_with("```") => Self::Markdown,
            "json" | "jsonc" | "har" => Self::Json,
            "yaml" | "yml" => Self::Yaml,
            "md" | "mdx" | "markdown" => Self::Markdown,
            "http" | "rest" | "hurl" | "bru" | "tmpl" | "tpl" | "j2" | "hbs" | "mustache" => {
                Self::Template
            }
            "json5" | "rst" | "adoc" | "html" => Self::Code,
            _ if is_source_code(name) || is_shell_script(name) || head.starts_with("#!") => {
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

    /// Whether HTTP messages may be written out as text in it.
    #[inline]
    pub fn may_show_http(self) -> bool {
        matches!(self, Self::Markdown | Self::Template | Self::Code | Self::Log | Self::Text)
    }

    /// Whether an HTTP body in it was, or will be, sent as it stands. One in a document or a program may be a sketch.
    #[inline]
    pub fn shows_traffic(self) -> bool {
        matches!(self, Self::Template | Self::Log | Self::Text)
    }
}

/// Whether the text starts like the output of `diff`, in any of its formats.
fn is_patch(head: &str) -> bool {
    let mut lines = head.lines();
    let (first, second) = (lines.next().unwrap_or_default(), lines.next().unwrap_or_default());
    let is_range = |text: &str| {
        !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit() || byte == b',')
    };
    let is_plain = second.starts_with(['<', '>'])
        && first
            .split_once(['a', 'c', 'd'])
            .is_some_and(|(old, new)| is_range(old) && is_range(new));
    is_plain
        || first.starts_with("diff -")
        || first.starts_with("--- ") && second.starts_with("+++ ")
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
    has_message || starts_cassette(head)
}

pub(crate) fn starts_cassette(head: &str) -> bool {
    head.lines().take(4).any(|line| matches!(line, "interactions:" | "http_interactions:"))
}

fn is_json(head: &str) -> bool {
    matches!(head.trim_start().lines().next(), Some("{" | "["))
}

/// Whether the messages have lines to themselves, and no other framing is in sight.
fn is_stream(head: &str) -> bool {
    let framings = [
        "-- ",
        "```",
        "$ ",
        "curl ",
        "< ",
        "> ",
        "HTTP/",
        "POST ",
        "data:",
        "Content-Length:",
        "content-length:",
    ];
    let is_bare = |line: &str| {
        let (line, mut tape) = (line.strip_prefix('[').unwrap_or(line), Vec::new());
        let _ = json::parse(line, &mut tape);
        // A Python server that prints a dictionary in place of JSON is a classic mistake.
        let is_dictionary = line.starts_with("{'") && literal::opens_message(&line[1..]);
        is_dictionary
            || line.starts_with('{') && envelope::starts_like_message(Json::new(line, &tape))
    };
    // A logger sets its prefix off from the message, but a banner without a line break runs into it.
    let follows_banner = |line: &str| {
        line.find('{').is_some_and(|at| {
            line[..at].ends_with(|c: char| c.is_alphanumeric() || ".!…".contains(c))
                && is_bare(&line[at..])
        })
    };
    let mut messages = head.lines().filter(|line| mentions_message(line));
    let first = messages.next().unwrap_or_default();
    (is_bare(first) || follows_banner(first) && messages.next().is_some_and(is_bare))
        && !head.lines().any(|line| {
            framings.iter().any(|framing| line.starts_with(framing)) && !is_npm_banner(line)
        })
}

/// `npm start` prints `> name@1.0.0 start` and the command, a classic way to spoil a stream.
fn is_npm_banner(line: &str) -> bool {
    line.starts_with("> ") && !line.contains("HTTP/") && !line.contains("jsonrpc")
}
