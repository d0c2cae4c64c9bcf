//! The recording format: JSON Lines, with one entry for each message or HTTP head.
//!
//! Users store recordings, so a field may be added here but never renamed or given a new meaning.

mod entry;
mod file;
mod secrets;
mod transcript;

pub(crate) use entry::{Content, Entry, Mark, Session};
pub(crate) use file::Recorder;
pub(crate) use secrets::Secrets;
pub(crate) use transcript::Transcript;
