//! Examples in documents and fixtures, which are often partial, and sometimes wrong on purpose.

mod blocks;
mod directive;
mod fragment;
mod origin;
mod refusals;
mod tracker;

pub(crate) use origin::FileOrigin;
pub(crate) use tracker::ExampleTracker;
