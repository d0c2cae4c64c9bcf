//! Types for the Model Context Protocol. They need only serde and serde_json, whose feature
//! `float_roundtrip` makes the last digit of every float exact.

// A program uses only some of the types, and the schema chose their names, sizes and descriptions.
#![allow(dead_code, deprecated, unreachable_code, unreachable_pub, unused_imports, unused_macros)]
#![allow(missing_docs, non_camel_case_types, rustdoc::all)]
#![allow(clippy::approx_constant, clippy::disallowed_names)]
#![allow(clippy::doc_lazy_continuation, clippy::doc_nested_refdefs)]
#![allow(clippy::doc_overindented_list_items, clippy::enum_variant_names)]
#![allow(clippy::large_enum_variant, clippy::module_inception)]
#![allow(clippy::too_many_arguments, clippy::type_complexity)]
#![allow(clippy::let_and_return, clippy::upper_case_acronyms)]

#[macro_use]
#[rustfmt::skip]
mod macros;
#[macro_use]
#[rustfmt::skip]
mod objects;
#[macro_use]
#[rustfmt::skip]
mod scalars;
#[macro_use]
#[rustfmt::skip]
mod unions;

#[rustfmt::skip]
mod builtin;
#[rustfmt::skip]
mod codec;
#[rustfmt::skip]
mod decode;
#[rustfmt::skip]
mod path;
#[rustfmt::skip]
mod tape;
#[rustfmt::skip]
mod tokens;
#[rustfmt::skip]
mod types;
#[rustfmt::skip]
mod values;

pub use self::types::*;
