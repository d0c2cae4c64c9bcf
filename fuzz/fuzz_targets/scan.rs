//! No file makes the scanner panic, every token has a place, and the size of chunks changes nothing.
#![no_main]

use std::ops::ControlFlow;

use mcplumb_scan::{Chunk, Item, Options, Place, scan_in_chunks_of};

const NAMES: [&str; 9] =
    ["a.http", "a.json", "a.jsonl", "a.log", "a.md", "a.yaml", "a.snap", "a.py", "-"];

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    // Taking these from the length lets any real file serve as a seed.
    let (name, size) = (NAMES[file.len() % NAMES.len()], 4 + file.len() % 61);
    assert_eq!(items(name, file, size), items(name, file, 1 << 20), "{name} in chunks of {size}");
});

fn items(name: &str, file: &[u8], size: usize) -> Vec<String> {
    let options = Options {
        name: name.as_ref(),
        threads: 1,
        is_bare: &|object, _| object.get("completion").is_some(),
        bare_keys: Some(&["completion"]),
        is_notable: |line| line.contains("error"),
    };
    let check =
        |chunk: &Chunk, ()| chunk.items().map(|item| describe(chunk, item)).collect::<Vec<_>>();
    let mut items = Vec::new();
    let deliver = |_: &Chunk, more| {
        items.extend(more);
        ControlFlow::Continue(())
    };
    scan_in_chunks_of(size, file, &options, |_| (), check, deliver).expect("reading from memory");
    items
}

fn describe(chunk: &Chunk, item: Item) -> String {
    let locate =
        |place: Place| (place.offset, place.line, place.column, chunk.text()[place.range].len());
    match item {
        Item::Message(message) => {
            let places: Vec<_> = message
                .json()
                .descendants()
                .map(|token| locate(message.place(token.span())))
                .collect();
            format!("{message:?} {places:?} {:?}", message.flaws())
        }
        Item::Broken { place, cause, text, in_document, .. } => {
            format!("{:?} {cause} {text} {in_document}", locate(place))
        }
        Item::Http(head) => {
            let headers: Vec<_> = head.headers().map(|header| locate(header.place())).collect();
            format!("{head:?} {:?} {:?} {headers:?}", head.body(), locate(head.place()))
        }
        Item::Noise { place, .. }
        | Item::Line { place, .. }
        | Item::Block { place, .. }
        | Item::Directive { place, .. }
        | Item::Refused { place, .. }
        | Item::Stopped { place, .. } => {
            format!("{:?}", locate(place))
        }
        Item::Skipped { place, reason, channel } => {
            format!("{:?} {reason} {channel}", locate(place))
        }
    }
}
