//! Text that is derived from other text, and keeps a map back to it.

pub(crate) mod base64;
mod layer;
pub(crate) mod literal;
pub(crate) mod quoted;
mod script;
pub(crate) mod yaml;

pub(crate) use layer::{Layer, Source};
