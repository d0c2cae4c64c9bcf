//! Lossless, strict serde types for the Model Context Protocol.
//!
//! The root holds the draft revision. `cargo xtask pipeline` generates both modules.

mod draft;
/// Revision 2025-11-25 with SEP-2293.
pub mod v2025_11_25;

pub use draft::*;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/rust-types.md")]
struct Manual;
