//! Talks to running Model Context Protocol servers.
//!
//! [`record`] stands between a client and a stdio server; [`probe`] is a client itself. Both
//! produce a [`recording`], and neither judges what is in it: that is the linter's job.

mod catalog;
mod client;
mod error;
mod handshake;
pub mod probe;
mod process;
pub mod record;
pub mod recording;
mod transport;

pub use catalog::Target;
pub use client::{Client, Limits, Refusal, Reply};
pub use error::Error;
pub use handshake::Server;
pub use process::{Program, end_servers_on_signal, raise_signal_of};
pub use transport::{Endpoint, Header};

/// The longest message that is kept in memory.
const MAX_MESSAGE_BYTES: usize = 64 << 20;
