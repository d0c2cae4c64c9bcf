//! Extracts messages from the JSON values in a text.
//!
//! `candidate` is the entry point. Each module is a set of functions over a `Pass`, and imports only those below it:
//!
//! ```text
//! candidate, leftovers
//! broken, prefixed, printed
//! wrapper, oversized
//! recording
//! archive, strings
//! payload, pieces
//! pass
//! claimed, extent, partial, scope, sieve, test_case, text, truncation
//! ```

mod archive;
mod broken;
pub(crate) mod candidate;
mod claimed;
mod extent;
pub(crate) mod leftovers;
pub(crate) mod oversized;
mod partial;
pub(crate) mod pass;
mod payload;
pub(crate) mod pieces;
mod prefixed;
pub(crate) mod printed;
mod recording;
pub(crate) mod scope;
pub(crate) mod sieve;
pub(crate) mod strings;
mod test_case;
pub(crate) mod text;
pub(crate) mod truncation;
mod wrapper;
