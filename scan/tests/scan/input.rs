//! Compressed files and bodies, NULs, and input that pauses.

use std::io::{self, Read};
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::read::{DeflateEncoder, ZlibEncoder};
use mcplumb_scan::{Chunk, Fidelity, Outcome, Skip};
use serde_json::json;

use crate::harness::{PING, PONG, Seen, gzip, options, outline, read};

fn try_scan(name: &str, reader: impl Read + Send) -> io::Result<Outcome> {
    let deliver = |_: &Chunk, ()| ControlFlow::Continue(());
    mcplumb_scan::scan(reader, &options(name, 1), |_| (), |_, ()| (), deliver)
}

#[test]
fn a_gzip_file_is_read_as_the_file_inside() {
    let members = [gzip(format!("{PING}\n")), gzip("ready\n")].concat();
    let (seen, outcome) = read("a.jsonl.gz", &members[..], 16, 2);
    let [Seen::Message(message), Seen::Noise(2)] = &seen[..] else { panic!("{seen:?}") };
    assert_eq!((message.fidelity, outcome), (Fidelity::Compressed, Outcome::default()));
    assert!(read("a.tar.gz", &gzip("a\0\0\0")[..], 16, 1).1.binary);
}

#[test]
fn a_damaged_gzip_file_is_an_error() {
    let whole = gzip(format!("{PING}\n").repeat(100));
    let error = try_scan("a.gz", &whole[..whole.len() - 20]).unwrap_err();
    assert!(error.to_string().starts_with("the gzip data is damaged"), "{error}");
}

#[test]
fn a_file_that_expands_too_far_is_an_error() {
    let mut member = Vec::new();
    let zeros = io::repeat(0).take(1 << 20);
    flate2::read::GzEncoder::new(zeros, Default::default()).read_to_end(&mut member).unwrap();
    let error = try_scan("a.gz", &member.repeat(400)[..]).unwrap_err();
    assert!(error.to_string().starts_with("it expands to more than 256 MiB"), "{error}");
}

#[test]
fn a_body_that_expands_too_far_is_refused() {
    let mut bomb = Vec::new();
    let text = b"[".chain(io::repeat(b' ').take(2 << 20));
    flate2::read::GzEncoder::new(text, Default::default()).read_to_end(&mut bomb).unwrap();
    let text = format!("{}\n{PING}\n", json!({"body": BASE64_STANDARD.encode(bomb)}));
    assert_eq!(outline("a.log", &text), ["Expansion 1", "message 2"]);
}

#[test]
fn an_unknown_compression_is_a_limit() {
    let body = BASE64_STANDARD.encode([0x1b, 0x80, 0xff, 0x00].repeat(9));
    let text = format!(
        "- request: {{body: '{PING}'}}\n  response:\n    headers: {{Content-Encoding: [br]}}\n    body: {{string: !!binary {body}}}\n"
    );
    assert_eq!(outline("a.yaml", &text), ["message 1", "UnknownEncoding"]);
    assert!(Skip::UnknownEncoding.is_limit() && !Skip::Truncated.is_limit());
}

#[test]
fn a_log_may_have_nuls() {
    for count in [1, 100, 40_000] {
        let text = format!("{}INFO {PING}\n", "\0".repeat(count));
        let (seen, _) = read("app", text.as_bytes(), 64, 1);
        let [Seen::Message(message)] = &seen[..] else { panic!("{seen:?}") };
        assert_eq!((message.offset, message.line), (count + 5, 1));
    }
    assert_eq!(outline("a.log.1", &format!("a\n\0\0\0INFO {PING}\n")), ["message 2"]);
    assert!(read("a.log", &[0; 100][..], 64, 1).1.binary);
}

/// Returns one line at a time with a pause after each, and notes how many items had arrived by the next read.
struct Slow<'a> {
    lines: std::str::SplitInclusive<'a, char>,
    line: &'a [u8],
    is_paused: bool,
    delivered: &'a AtomicUsize,
    counts: &'a mut Vec<usize>,
}

impl Read for Slow<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.line.is_empty() {
            self.is_paused = !self.is_paused;
            if self.is_paused {
                return Err(io::ErrorKind::WouldBlock.into());
            }
            self.counts.push(self.delivered.load(SeqCst));
            self.line = self.lines.next().unwrap_or_default().as_bytes();
        }
        self.line.read(buffer)
    }
}

#[test]
fn a_pause_delivers_the_lines_so_far() {
    for (text, expected) in [
        ("@\n@\n", &[0, 1, 2][..]),
        // The banner is noise only if the next line makes this a raw stream.
        ("ready\n@\n", &[0, 0, 2]),
        ("10:15 got @\n10:16 idle\n10:17 got @\n", &[0, 1, 1, 2]),
        ("{\"time\":1,\"message\":@}\n", &[0, 1]),
        ("{\n\"jsonrpc\": \"2.0\",\n\"id\": 1\n}\n@\n", &[0, 0, 0, 0, 1, 2]),
    ] {
        let (text, delivered, mut counts) =
            (text.replace('@', PING), AtomicUsize::new(0), Vec::new());
        let lines = text.split_inclusive('\n');
        let slow =
            Slow { lines, line: &[], is_paused: true, delivered: &delivered, counts: &mut counts };
        let deliver = |chunk: &Chunk, ()| {
            delivered.fetch_add(chunk.items().count(), SeqCst);
            ControlFlow::Continue(())
        };
        mcplumb_scan::scan(slow, &options("-", 1), |_| (), |_, ()| (), deliver).unwrap();
        assert_eq!(counts, expected, "{text}");
    }
}

#[test]
fn zeros_may_pad_a_gzip_file() {
    let padded = [gzip(format!("{PING}\n")), vec![0; 40_000]].concat().repeat(2);
    assert_eq!(read("a.log.gz", &padded[..], 16, 1).0.len(), 2);
    assert!(try_scan("a.gz", &[&padded[..], b"other"].concat()[..]).is_err());
}

#[test]
fn an_encoded_body_is_read_or_refused() {
    let compress = |mut encoder: Box<dyn Read + '_>| {
        let mut bytes = Vec::new();
        encoder.read_to_end(&mut bytes).map(|_| bytes).unwrap()
    };
    let raw = compress(Box::new(DeflateEncoder::new(PONG.as_bytes(), Default::default())));
    let mut small_window =
        compress(Box::new(ZlibEncoder::new(PONG.as_bytes(), Default::default())));
    small_window[..2].copy_from_slice(&[0x48, 0x89]);
    let indented = format!("{:100}{PONG}", "");
    for (encoding, body, expected) in [
        ("deflate", raw.clone(), "message 1"),
        ("Deflate", small_window, "message 1"),
        ("gzip, gzip", gzip(gzip(PONG)), "message 1"),
        ("gzip", gzip(&indented), "message 1"),
        ("identity", indented.into_bytes(), "message 1"),
        ("BR", raw.clone(), "UnknownEncoding"),
        ("br, gzip", gzip(&raw), "UnknownEncoding"),
        ("gzip", [&gzip(PONG)[..10], &[0xff; 30]].concat(), "UnknownEncoding"),
    ] {
        let (headers, body) = (json!({"Content-Encoding": encoding}), BASE64_STANDARD.encode(body));
        let response = json!({"status": 200, "headers": headers, "body": body});
        let text = json!({"request": {"body": PING}, "response": response}).to_string();
        assert_eq!(outline("a.json", &text), ["message 1", "head 1", expected], "{encoding}");
        let Seen::Head(head) = &read("a.json", text.as_bytes(), 4096, 1).0[1] else { panic!() };
        let kind = if expected == "message 1" { "200 Some(Json)" } else { "200 None" };
        assert_eq!(head.start_line, kind, "{encoding}");
    }
}
