//! Says whom a change to the Model Context Protocol or to a server's tools breaks, and proves it.
//!
//! A receiver breaks when it rejects something that the other side's version may send. Senders
//! send only the properties that their version declares.
//!
//! ```
//! use mcplumb_diff::{Receiver, compare};
//! use mcplumb_schema::Schema;
//!
//! let diff = compare(&Schema::load("2025-11-25")?, &Schema::load("2025-11-25+sep-2293")?);
//! let proof = &diff.changes[0].breaks[0];
//! assert_eq!((proof.receiver, &*proof.method), (Receiver::OldClient, "completion/complete"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The front ends, `protocol` and `server`, say which types to compare. The engine then pairs the
//! types inside them (`pairs`), names each difference (`edits`), looks for a value that shows it
//! (`blame`, with `search`), and gathers the differences that have one cause (`causes`).

mod blame;
mod causes;
mod edits;
mod kind;
mod pairs;
pub mod parallel;
mod protocol;
mod report;
mod search;
mod server;
mod types;
mod wording;

pub use crate::kind::Kind;
pub use crate::protocol::compare;
pub use crate::report::{
    ANY_METHOD, Acceptance, Break, Bump, Change, Description, Diff, Doubt, Place, Receiver,
    Release, Verdict,
};
pub use crate::server::compare_servers;
