//! Checks Model Context Protocol messages and conversations.
//!
//! ```
//! use std::ops::ControlFlow;
//! use mcplumb_lint::{Linter, Settings};
//!
//! let fixture = r#"{"completion": {"values": [{"value": 45, "title": "Trip"}]}}"#;
//! let mut rules = Vec::new();
//! Linter::new(&Settings::default())?.lint(fixture.as_bytes(), "fixture.json".as_ref(), 1, |finding| {
//!     rules.push(finding.rule.name);
//!     ControlFlow::Continue(())
//! })?;
//! assert_eq!(rules, ["non-string-completion-value"]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The public modules are for writing an [`Analysis`], which runs in place of the rules.

mod audit;
mod clean;
mod client;
mod context;
mod coverage;
pub mod diagnostic;
mod digest;
pub mod edit;
mod engine;
pub mod envelope;
mod examples;
pub mod explain;
mod finding;
pub mod fit;
mod fix;
mod gaps;
pub mod head;
mod linter;
pub mod location;
mod patch;
mod placeholder;
mod policy;
mod recent;
mod recognize;
mod registry;
mod rule;
pub mod rules;
pub mod schemas;
mod session;
mod settings;
mod snippet;
mod source;
mod sources;
pub mod subject;
mod syntax;
mod type_map;
mod typo;
mod user_schema;
pub mod validate;
mod wording;

pub use audit::{Audit, AuditEntry};
pub use client::Client;
pub use coverage::{Coverage, Part, Uncovered};
pub use edit::Edit;
pub use engine::{Analysis, Detail};
pub use finding::{Cause, Finding, Related, Tally};
pub use fix::{Fix, Fixed, Safety};
pub use linter::Linter;
pub use patch::{Offsets, Patch};
pub use rule::{Example, Level, Levels, Rule, Severity};
pub use rules::RULES;
pub use settings::{Settings, SettingsError, Spec};
pub use snippet::{MaskedSnippet, Snippet};
