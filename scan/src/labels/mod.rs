//! Who sent a message and in which conversation, as far as its log says.

mod fields;
mod phrase;
mod prefixes;
mod words;

pub(crate) use fields::{Labels, hash};
pub(crate) use prefixes::Prefixes;
