//! Finds JSON-RPC messages in fixtures, documents and logs.
#![allow(dead_code)]

mod chunk;
mod escape;
mod item;
pub mod json;
mod layer;
mod position;

use std::io::{self, Read};
use std::ops::ControlFlow;
use std::path::Path;

pub use chunk::{Chunk, Message};
pub use item::{Context, Direction, Fidelity, Item, Limit, Place, Skip};
use json::Json;

#[derive(Clone, Copy)]
pub struct Options<'a> {
    /// The file's name, whose extension hints at its format.
    pub name: &'a Path,
    pub threads: usize,
    /// Is this object without an envelope worth reporting? Depth 0 is a top-level value.
    pub is_bare: &'a (dyn Fn(Json<'_>, usize) -> bool + Sync),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Outcome {
    /// The file is not text, and was not scanned.
    pub binary: bool,
}

pub fn scan<A, B: Send>(
    mut reader: impl Read + Send,
    options: &Options,
    mut follow: impl FnMut(&Chunk) -> A + Send,
    check: impl Fn(&Chunk, A) -> B + Sync,
    mut deliver: impl FnMut(B) -> ControlFlow<()> + Send,
) -> io::Result<Outcome> {
    let mut chunk = Chunk::default();
    reader.read_to_string(&mut chunk.text)?;
    let mut at = 0;
    while let Some(start) = chunk.text[at..].find('{').map(|found| at + found) {
        let root = chunk.found.tape.len();
        at = start + 1;
        if let Ok(parsed) = json::parse(&chunk.text[start..], &mut chunk.found.tape) {
            at = start + parsed.end;
            let json = Json::new(&chunk.text[start..], &chunk.found.tape[root..]);
            let bare = json.get("jsonrpc").is_none();
            if !bare || (options.is_bare)(json, 0) {
                let what =
                    chunk::What::Message { root, context: Context { bare, ..Context::default() } };
                chunk.found.entries.push(chunk::Entry { source: None, range: start..at, what });
            }
        }
    }
    let followed = follow(&chunk);
    let _ = deliver(check(&chunk, followed));
    Ok(Outcome::default())
}
