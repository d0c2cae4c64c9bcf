//! Neither where chunks end nor the number of threads changes what is found.

use std::io::{self, Read};
use std::ops::ControlFlow;

use mcplumb_scan::scan_in_chunks_of;
use proptest::prelude::*;
use proptest::sample::{Index, select};

use crate::forms::forms;
use crate::harness::{PING, marked, options, read, seeded};
use crate::http::transcripts;

const NAMES: &[&str] =
    &["a.json", "a.jsonl", "a.log", "a.md", "a.yaml", "a.snap", "a.py", "a.http", "-"];

const DOCUMENT: &str = "<!-- mcplumb: type=A -->\n```json\n\"a\": [1]\n```\n```ts\nf({ completion: { a, b: g(`c`) } });\n```\n";

/// Files of every form, whole or in shreds, one after another.
fn medley() -> impl Strategy<Value = String> {
    let texts: Vec<_> = forms(&marked("é\"\\"))
        .into_iter()
        .map(|(_, _, text)| text)
        .chain(transcripts())
        .chain([DOCUMENT.to_owned()])
        .collect();
    let part = (select(texts), any::<[Index; 2]>(), 0..4).prop_map(|(text, cuts, mode)| {
        let [a, b] = cuts.map(|cut| text.floor_char_boundary(cut.index(text.len())));
        match mode {
            0 => format!("{}\n", &text[..a]),
            1 => format!("{}{}", &text[..a], &text[b..]),
            _ => text,
        }
    });
    prop::collection::vec(part, 1..8).prop_map(|parts| parts.concat())
}

proptest! {
    #![proptest_config(seeded(600))]

    #[test]
    fn any_text_gives_the_same_items(name in select(NAMES), text in medley(), size in 4..400usize, threads in 1..4usize) {
        prop_assert_eq!(read(name, text.as_bytes(), size, threads), read(name, text.as_bytes(), 1 << 20, 1));
    }
}

/// Inputs of the kinds that fuzzing found, in chunks of every size.
#[test]
fn awkward_files_give_the_same_items() {
    for text in ["{\"a\": 1\n\n  \"b\": 2\n}\n", "a: [\njsonrpc: 1\n\nb: c: d\n"] {
        for (name, size) in
            NAMES.iter().flat_map(|name| (4..text.len()).map(move |size| (name, size)))
        {
            assert_eq!(
                read(name, text.as_bytes(), size, 1),
                read(name, text.as_bytes(), 1 << 20, 1),
                "{name}: {text}"
            );
        }
    }
}

fn endless() -> impl Read + Send {
    struct Endless(std::iter::Cycle<std::vec::IntoIter<u8>>);
    impl Read for Endless {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            Ok(buffer.iter_mut().zip(&mut self.0).map(|(slot, byte)| *slot = byte).count())
        }
    }
    Endless(format!("{PING}\n").into_bytes().into_iter().cycle())
}

#[test]
fn the_caller_can_stop_the_scan() {
    let mut deliveries = 0;
    let deliver = |_: &mcplumb_scan::Chunk, ()| {
        deliveries += 1;
        if deliveries == 5 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    scan_in_chunks_of(100, endless(), &options("-", 3), |_| (), |_, ()| (), deliver).unwrap();
    assert_eq!(deliveries, 5);
}

#[test]
fn a_failed_read_is_an_error() {
    struct Failing;
    impl Read for Failing {
        fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
            Err(io::Error::other("unplugged"))
        }
    }
    let reader = endless().take(50_000).chain(Failing);
    let result = scan_in_chunks_of(
        1000,
        reader,
        &options("-", 3),
        |_| (),
        |_, ()| (),
        |_, ()| ControlFlow::Continue(()),
    );
    assert_eq!(result.unwrap_err().to_string(), "unplugged");
}

#[test]
#[should_panic]
fn a_panic_in_one_stage_does_not_hang_the_others() {
    let check = |chunk: &mcplumb_scan::Chunk, ()| assert!(!(500..600).contains(&chunk.offset()));
    let _ = scan_in_chunks_of(
        100,
        endless(),
        &options("-", 3),
        |_| (),
        check,
        |_, ()| ControlFlow::Continue(()),
    );
}

/// Hands out one byte at a time, with a pause before each.
struct Halting<'a>(&'a [u8], bool);

impl Read for Halting<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.1 = !self.1;
        if self.1 { Err(io::ErrorKind::WouldBlock.into()) } else { self.0.read(&mut buffer[..1]) }
    }
}

#[test]
fn a_pause_in_a_long_line_splits_no_character() {
    let text = format!("{PING}\n{}\n{PING}\n", "東京".repeat(40));
    for size in 4..100 {
        let (reader, mut seen) = (Halting(text.as_bytes(), false), String::new());
        let follow = |chunk: &mcplumb_scan::Chunk| seen.push_str(chunk.text());
        let deliver = |_: &_, ()| ControlFlow::Continue(());
        scan_in_chunks_of(size, reader, &options("-", 1), follow, |_, ()| (), deliver).unwrap();
        assert_eq!(seen, text, "in chunks of {size}");
    }
}
