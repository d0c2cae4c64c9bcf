//! What a file has besides its contents, and must still have after it is replaced.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

pub use system::{copy, has_hard_links, make_private, prepare};
