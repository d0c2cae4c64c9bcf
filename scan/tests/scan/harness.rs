use std::io::Read;
use std::ops::ControlFlow;

use mcplumb_scan::json::{Flaw, Json};
use mcplumb_scan::{
    Annotations, Chunk, Context, Fidelity, Item, Limit, Options, Outcome, Skip, Surroundings,
    scan_in_chunks_of,
};
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

pub const PING: &str = r#"{"jsonrpc":"2.0","id":1,"method":"ping"}"#;
pub const PONG: &str = r#"{"jsonrpc":"2.0","id":1,"result":{}}"#;

/// An item, with nothing that depends on its chunk.
#[derive(Clone, Debug, PartialEq)]
pub enum Seen {
    Message(Box<Found>),
    Head(Box<FoundHead>),
    Stopped(String),
    Line(String),
    Directive(String),
    Block(u64, bool),
    Broken { line: u64, column: u32, token: String },
    Noise(u64),
    Skipped(Skip),
    Refused(u64, Limit),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Found {
    pub value: Value,
    pub context: Context,
    /// The place of the number 4545 if the message has it, or else of the message.
    pub offset: usize,
    pub line: u64,
    pub column: u32,
    pub spelled: String,
    pub fidelity: Fidelity,
    /// Each with the text that the file has in its place.
    pub flaws: Vec<(Flaw, String)>,
    pub annotations: Annotations,
}

#[derive(Clone, Debug, PartialEq)]
pub struct FoundHead {
    /// The method and URL, or the status and the kind of body.
    pub start_line: String,
    /// Each as `name: value`, with the value as the file has it in its place.
    pub headers: Vec<String>,
    pub has_all_headers: bool,
    pub context: Context,
    pub line: u64,
}

pub fn is_bare(object: Json<'_>, _: Surroundings) -> bool {
    object.get("completion").is_some()
        || object.get("method").is_some_and(|method| method.is_str("ping"))
}

pub fn options(name: &str, threads: usize) -> Options<'_> {
    Options {
        name: name.as_ref(),
        threads,
        is_bare: &is_bare,
        bare_keys: Some(&["completion"]),
        is_notable: |line| line.contains("notable"),
    }
}

pub fn read(
    name: &str,
    reader: impl Read + Send,
    size: usize,
    threads: usize,
) -> (Vec<Seen>, Outcome) {
    let (mut seen, mut offset) = (Vec::new(), None);
    let follow = |chunk: &Chunk| {
        assert_eq!(chunk.offset(), offset.unwrap_or(chunk.offset()), "chunks must tile the file");
        offset = Some(chunk.offset() + chunk.text().len() as u64);
    };
    let check =
        |chunk: &Chunk, ()| chunk.items().map(|item| describe(chunk, item)).collect::<Vec<_>>();
    let deliver = |_: &Chunk, items| {
        seen.extend(items);
        ControlFlow::Continue(())
    };
    let outcome =
        scan_in_chunks_of(size, reader, &options(name, threads), follow, check, deliver).unwrap();
    (seen, outcome)
}

fn describe(chunk: &Chunk, item: Item) -> Seen {
    match item {
        Item::Message(message) => {
            let json = message.json();
            let place = message.place(
                json.descendants().find(|token| token.raw() == "4545").unwrap_or(json).span(),
            );
            Seen::Message(Box::new(Found {
                value: json.to_value(),
                context: message.context(),
                offset: place.offset as usize,
                line: place.line,
                column: place.column,
                spelled: chunk.text()[place.range].to_owned(),
                fidelity: place.fidelity,
                flaws: (message.flaws().into_iter())
                    .map(|(flaw, span)| (flaw, chunk.text()[message.place(span).range].into()))
                    .collect(),
                annotations: message.annotations().clone(),
            }))
        }
        Item::Http(head) => Seen::Head(Box::new(FoundHead {
            start_line: match (head.method(), head.status()) {
                (Some(method), _) => format!("{method} {}", head.url().unwrap_or("?")),
                (None, status) => format!("{} {:?}", status.unwrap(), head.body()),
            },
            headers: (head.headers())
                .map(|it| format!("{}: {}", it.name(), &chunk.text()[it.place().range]))
                .collect(),
            has_all_headers: head.has_all_headers(),
            context: head.context(),
            line: head.place().line,
        })),
        Item::Line { text, .. } => Seen::Line(text.into()),
        Item::Directive { text, .. } => Seen::Directive(text.into()),
        Item::Block { place, is_json } => Seen::Block(place.line, is_json),
        Item::Stopped { reason, .. } => Seen::Stopped(reason.into()),
        Item::Broken { place, .. } => Seen::Broken {
            line: place.line,
            column: place.column,
            token: chunk.text()[place.range].to_owned(),
        },
        Item::Noise { place, .. } => Seen::Noise(place.line),
        Item::Skipped { reason, .. } => Seen::Skipped(reason),
        Item::Refused { place, limit } => Seen::Refused(place.line, limit),
    }
}

/// What a file holds, which must be the same in one chunk and in tiny ones.
pub fn scan(name: &str, text: &str) -> Vec<Seen> {
    let whole = read(name, text.as_bytes(), 256 << 10, 1).0;
    let size = 7.max(text.len() / 50);
    assert!(
        read(name, text.as_bytes(), size, 1).0 == whole,
        "chunks of {size} bytes changed {name}: {text:.2000}"
    );
    whole
}

/// The messages of a file that holds nothing else but HTTP heads and the markup of a document.
pub fn messages(name: &str, text: &str) -> Vec<Found> {
    let message = |seen| match seen {
        Seen::Message(found) => Some(*found),
        Seen::Head(_) | Seen::Block(..) | Seen::Directive(_) => None,
        other => panic!("{other:?} in {name}: {text:.2000}"),
    };
    scan(name, text).into_iter().filter_map(message).collect()
}

/// One phrase for each item, except for code blocks.
pub fn outline(name: &str, text: &str) -> Vec<String> {
    let phrase = |seen| match seen {
        Seen::Message(found) => format!("message {}", found.line),
        Seen::Broken { line, column, token } => format!("broken {line}:{column} {token}"),
        Seen::Head(head) => format!("head {}", head.line),
        Seen::Line(text) => format!("line: {text}"),
        Seen::Directive(text) => format!("directive: {text}"),
        Seen::Block(..) => unreachable!(),
        Seen::Stopped(reason) => format!("stopped: {reason}"),
        Seen::Noise(line) => format!("noise {line}"),
        Seen::Skipped(reason) => format!("{reason:?}"),
        Seen::Refused(line, limit) => format!("{limit:?} {line}"),
    };
    scan(name, text)
        .into_iter()
        .filter(|seen| !matches!(seen, Seen::Block(..)))
        .map(phrase)
        .collect()
}

/// A message with the number 4545 between two texts.
pub fn marked(text: &str) -> Value {
    json!({"jsonrpc": "2.0", "id": 7, "result": {"before": text, "values": [true, null, {"value": 4545}], "after": text}})
}

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

pub fn gzip(text: impl AsRef<[u8]>) -> Vec<u8> {
    let mut compressed = Vec::new();
    let mut encoder = flate2::read::GzEncoder::new(text.as_ref(), flate2::Compression::fast());
    encoder.read_to_end(&mut compressed).unwrap();
    compressed
}
