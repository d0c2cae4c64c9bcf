//! The revisions of the Model Context Protocol, and one model for any of its schemas.
//!
//! ```
//! let schema = mcplumb_schema::Schema::load("2025-11-25+sep-2293")?;
//! let method = schema.method("completion/complete").unwrap();
//! assert_eq!(schema.definition(method.result.unwrap()).name, "CompleteResult");
//! # Ok::<(), mcplumb_schema::Error>(())
//! ```

mod accepts;
mod addition;
mod assemble;
pub(crate) mod document;
pub(crate) mod embedded;
pub(crate) mod errata;
pub(crate) mod error;
pub(crate) mod extension;
pub mod git;
pub(crate) mod json_text;
pub(crate) mod load;
pub(crate) mod methods;
mod model;
mod names;
mod number;
pub(crate) mod overlay;
mod pattern;
#[cfg(prebuilt)]
mod prebuilt;
mod print;
pub(crate) mod profile;
pub mod purpose;
pub(crate) mod read;
pub(crate) mod recognize;
pub(crate) mod renames;
mod revision;
mod source;

pub use accepts::{all, canonical, count_within, is_within, same_value};
pub use addition::{Extension, Proposal};
pub use error::Error;
pub use extension::AppliedExtension;
pub use methods::{Method, MethodKind, Side};
pub use model::{
    Array, Condition, Contains, DefId, Definition, Node, Object, PatternProperty, Property,
    Refined, Schema, Shape, Text, Unsupported,
};
pub use names::{code, meta, method};
pub use number::{Bound, Decimal, Number};
pub use pattern::Pattern;
pub use profile::{CodeStatus, ErrorProfile, HttpProfile, MetaProfile, Profile};
pub use revision::Revision;
pub use source::{Origin, Source};

/// The known name that `typed` is most likely a typo of.
pub fn closest<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    const LONGEST_NAME: usize = 128;
    if typed.len() > LONGEST_NAME {
        return None;
    }
    let typed = typed.to_lowercase();
    let most = |name: &str| (name.len() / 4).clamp(1, 4);
    let is_ascii = typed.is_ascii();
    let distances = known
        .into_iter()
        .filter(|name| {
            typed.len().abs_diff(name.len()) <= most(name) || !is_ascii || !name.is_ascii()
        })
        .map(|name| (strsim::osa_distance(&typed, &name.to_lowercase()), name))
        .filter(|(distance, name)| *distance <= most(name));
    distances.min_by_key(|(distance, _)| *distance).map(|(_, name)| name)
}

/// Appends one key to a JSON Pointer.
pub fn pointer_to(parent: &str, key: &str) -> String {
    [parent, "/", jsonptr::Token::new(key).encoded()].concat()
}
