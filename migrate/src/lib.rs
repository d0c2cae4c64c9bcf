//! Finds what another revision would reject in messages that are valid today.
//!
//! It is an [`Analysis`](mcplumb_lint::Analysis) on the linter's engine: the target's schema says what is rejected, and the
//! diff from the message's own revision says why.

mod causes;
mod context;
mod extensions;
mod headers;
mod messages;
mod migration;
mod prose;
mod readiness;
mod request_meta;
mod rule;
mod steps;
mod target;
mod values;
mod verify;

pub use crate::migration::{Migration, NoMethods};
pub use crate::readiness::{Readiness, Task};
pub use crate::rule::REJECTED_BY_TARGET;
pub use crate::verify::Errors;
