//! One thing that one side sends to the other.

use mcplumb_schema::Side;

use crate::pairs::{PairId, Pairs};
use crate::types::Ty;

/// One kind of message, in one direction, in both schemas.
pub(super) struct Route<'s> {
    pub method: &'s str,
    pub sender: Side,
    pub pair: PairId,
    /// All that a receiver of each age takes in this message's place.
    pub accepted: [Ty; 2],
    /// Definitions other than the message's own that a witness may be a value of.
    pub also_typed: Vec<Typing>,
}

pub(super) enum Typing {
    As(&'static str),
    /// The definition of a whole response, which holds the value as its `result`.
    InResponse(String),
}

impl<'s> Route<'s> {
    pub fn new(pairs: &Pairs, method: &'s str, sender: Side, pair: PairId) -> Self {
        Self { method, sender, pair, accepted: pairs.all[pair].types, also_typed: Vec::new() }
    }
}
