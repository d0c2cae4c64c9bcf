//! What an MCP server offers, read from a snapshot, a recording or a list of tools.
//!
//! ```
//! use mcplumb_listing::Listing;
//!
//! let listing = Listing::parse("tools.json", r#"[{"name": "ping", "inputSchema": {}}]"#)?;
//! assert!(listing.tools.is_some_and(|tools| tools.contains_key("ping")));
//! assert_eq!(listing.prompts, None);
//! # Ok::<(), mcplumb_listing::Error>(())
//! ```

mod bare;
mod cost;
mod entry;
mod error;
mod file;
mod listing;
mod snapshot;
mod source;
mod traffic;

pub use cost::Cost;
pub use error::Error;
pub use listing::{Entries, Kind, Listing};
pub use snapshot::differ_only_in_order;
pub use source::read;
