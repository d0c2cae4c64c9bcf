//! Ordinary derived types for the draft of the Model Context Protocol.
//!
//! `cargo xtask pipeline` generates them with typify.

mod draft;

pub use draft::*;
