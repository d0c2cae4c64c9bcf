//! Talks to running Model Context Protocol servers.
//!
//! [`record`] stands between a client and a stdio server, [`proxy`] does the same over HTTP, and
//! [`probe`] is a client itself. Each produces a recording. Checking it is the linter's job.

mod catalog;
mod client;
mod error;
mod handshake;
mod http;
pub mod probe;
mod process;
pub mod proxy;
pub mod record;
mod recording;
mod refusal;
mod transport;

pub use catalog::Target;
pub use client::{Client, Limits, Reply};
pub use error::Error;
pub use handshake::Server;
pub use http::Header;
pub use process::{Program, end_servers_on_signal, raise_signal_of};
pub use refusal::Refusal;
pub use transport::Endpoint;

/// The longest message that is kept in memory.
const MAX_MESSAGE_BYTES: usize = 64 << 20;
