//! What the probe and the proxy share: sending HTTP requests, and recording exchanges.

mod head;
pub(crate) mod header;
mod response;
mod sse;
mod upstream;

pub(crate) use head::{SessionIds, request_head};
pub use header::Header;
pub(crate) use response::ResponseReader;
pub(crate) use upstream::{Upstream, describe, is_loopback, runtime};
