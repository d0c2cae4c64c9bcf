use std::io::Read;
use std::ops::ControlFlow;

use mcplumb_scan::json::Json;
use mcplumb_scan::{
    Chunk, Context, Fidelity, Item, Limit, Options, Outcome, Skip, scan_in_chunks_of,
};
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

pub const PING: &str = r#"{"jsonrpc":"2.0","id":1,"method":"ping"}"#;
pub const PONG: &str = r#"{"jsonrpc":"2.0","id":1,"result":{}}"#;

/// An item, with nothing that depends on its chunk.
#[derive(Clone, Debug, PartialEq)]
pub enum Seen {
    Message(Box<Found>),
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
}

pub fn is_bare(object: Json<'_>, _depth: usize) -> bool {
    object.get("completion").is_some()
        || object.get("method").is_some_and(|method| method.is_str("ping"))
}

pub fn options(name: &str, threads: usize) -> Options<'_> {
    Options { name: name.as_ref(), threads, is_bare: &is_bare }
}

pub fn read(
    name: &str,
    reader: impl Read + Send,
    size: usize,
    threads: usize,
) -> (Vec<Seen>, Outcome) {
    let (mut seen, mut offset) = (Vec::new(), 0);
    let follow = |chunk: &Chunk| {
        assert_eq!(chunk.offset(), offset, "chunks must tile the file");
        offset += chunk.text().len() as u64;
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
            }))
        }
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

/// The messages of a file that holds nothing else.
pub fn messages(name: &str, text: &str) -> Vec<Found> {
    let message = |seen| match seen {
        Seen::Message(found) => *found,
        other => panic!("{other:?} in {name}: {text:.2000}"),
    };
    scan(name, text).into_iter().map(message).collect()
}

/// One phrase for each item.
pub fn outline(name: &str, text: &str) -> Vec<String> {
    let phrase = |seen| match seen {
        Seen::Message(found) => format!("message {}", found.line),
        Seen::Broken { line, column, token } => format!("broken {line}:{column} {token}"),
        Seen::Noise(line) => format!("noise {line}"),
        Seen::Skipped(reason) => format!("{reason:?}"),
        Seen::Refused(line, limit) => format!("{limit:?} {line}"),
    };
    scan(name, text).into_iter().map(phrase).collect()
}

/// A message with the number 4545 between two texts.
pub fn marked(text: &str) -> Value {
    json!({"jsonrpc": "2.0", "id": 7, "result": {"before": text, "values": [true, null, {"value": 4545}], "after": text}})
}

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
