//! Seeded values for any definition of a schema, and an independent validator to check them.
//!
//! ```
//! use mcplumb_testkit::{Generator, Mutator, Oracle};
//!
//! let document = serde_json::json!({"$defs": {"Share": {"type": "number", "maximum": 1}}});
//! let schema = mcplumb_schema::Schema::from_document("shares", &document)?;
//! let oracle = Oracle::new(&document);
//! let values = Generator::new(&schema, 7).values(&schema.find("Share").unwrap().node, 10);
//! assert!(values.iter().all(|value| oracle.accepts("Share", value)));
//!
//! let mutants = Mutator::new(&schema, 7).mutants(&values[0]);
//! assert!(mutants.iter().any(|mutant| !oracle.accepts("Share", mutant)));
//! # Ok::<(), mcplumb_schema::Error>(())
//! ```

mod generator;
pub mod messages;
mod mutator;
mod oracle;
mod scalars;
mod schemas;

pub use generator::Generator;
pub use mutator::Mutator;
pub use oracle::Oracle;
pub use schemas::{random_schema, random_value};
