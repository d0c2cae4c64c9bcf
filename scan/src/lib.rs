//! Finds JSON-RPC messages in fixtures, documents and logs.
//!
//! Text is a sea with islands of JSON (`sea`). An island is a message, or a wrapper that may hold messages at any
//! depth. Whatever hides JSON (a string, base64, split records, YAML, a Python literal) is turned into a layer of
//! derived text that remembers where each byte came from (`derive`), and the same code scans the layer. Large files
//! go through in chunks, on several threads (`pipeline`).
//!
//! What is found depends on a file's name and text alone, never on the number of threads or where chunks end.

mod chunk;
mod derive;
mod envelope;
mod escape;
mod format;
mod item;
pub mod json;
mod labels;
mod pipeline;
mod position;
mod reader;
mod sea;
mod turns;

pub use chunk::{Chunk, Message};
pub use item::{Context, Direction, Fidelity, Item, Limit, Place, Skip};
pub use pipeline::{Options, Outcome, scan, scan_in_chunks_of};
pub use sea::hints_at_cut;
