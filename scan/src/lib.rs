//! Finds JSON-RPC messages and HTTP exchanges in fixtures, documents and logs.
//!
//! The `scanner` reads text line by line. Each line first goes to `framing`, which knows what surrounds messages:
//! code fences, patches, HTTP transcripts and so on. Then `extract` parses each candidate for a JSON value, which is
//! either a message or a wrapper that may hold messages at any depth. Anything that hides JSON (a string, base64,
//! split records, YAML, a Python literal) becomes a layer of derived text that remembers where each byte came from
//! (`derive`), and the scanner reads that layer in turn. Large files are scanned in chunks, on several threads
//! (`pipeline`).
//!
//! The results depend only on a file's name and text, never on the number of threads or on where chunks end.

mod chunk;
mod context;
mod derive;
mod envelope;
mod escape;
mod extract;
mod format;
mod found;
mod framing;
mod gzip;
mod head;
mod item;
pub mod json;
mod labels;
mod limits;
mod message;
mod options;
mod ordered;
mod pipeline;
mod place;
mod position;
mod reader;
mod scanner;

pub use chunk::Chunk;
pub use context::{Annotations, BodyKind, Context, Direction, ExchangeId, Surroundings};
pub use extract::truncation::hints_at_cut;
pub use format::{is_shell_script, is_source_code};
pub use head::{Head, Header};
pub use item::Item;
pub use limits::{Limit, Skip};
pub use message::Message;
pub use options::Options;
pub use pipeline::{Outcome, scan, scan_in_chunks_of};
pub use place::{Fidelity, Place};
