//! How much of a model's context the definitions of tools take up.

use std::iter::Sum;

use serde_json::Value;

use crate::listing::Listing;

/// Clients keep these members to themselves, and an inline icon can be larger than all the rest.
const NOT_FOR_MODELS: [&str; 2] = ["icons", "_meta"];

/// The size of definitions as compact JSON.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub struct Cost {
    pub bytes: usize,
    /// An estimate for the o200k vocabulary.
    pub tokens: usize,
}

impl Cost {
    /// The cost of one tool. It does not depend on the order of keys.
    pub fn of(tool: &Value) -> Self {
        let mut text = Vec::new();
        write_sorted(tool, &NOT_FOR_MODELS, &mut text);
        Self { bytes: text.len(), tokens: estimate_tokens(&text) }
    }
}

impl Sum for Cost {
    fn sum<I: Iterator<Item = Self>>(costs: I) -> Self {
        costs.fold(Self::default(), |sum, cost| Self {
            bytes: sum.bytes + cost.bytes,
            tokens: sum.tokens + cost.tokens,
        })
    }
}

impl Listing {
    /// The cost of all tools.
    pub fn cost(&self) -> Cost {
        self.tools.iter().flat_map(|tools| tools.values()).map(Cost::of).sum()
    }
}

fn write_sorted(value: &Value, left_out: &[&str], text: &mut Vec<u8>) {
    const IN_MEMORY: &str = "writing JSON to memory cannot fail";
    match value {
        Value::Object(members) => {
            let mut members: Vec<_> =
                members.iter().filter(|(key, _)| !left_out.contains(&key.as_str())).collect();
            members.sort_unstable_by_key(|(key, _)| *key);
            text.push(b'{');
            for (index, (key, member)) in members.into_iter().enumerate() {
                text.extend((index > 0).then_some(b','));
                serde_json::to_writer(&mut *text, key).expect(IN_MEMORY);
                text.push(b':');
                write_sorted(member, &[], text);
            }
            text.push(b'}');
        }
        Value::Array(items) => {
            text.push(b'[');
            for (index, item) in items.iter().enumerate() {
                text.extend((index > 0).then_some(b','));
                write_sorted(item, &[], text);
            }
            text.push(b']');
        }
        scalar => serde_json::to_writer(text, scalar).expect(IN_MEMORY),
    }
}

/// Cuts UTF-8 text where a tokenizer does, into words, numbers and punctuation, and weighs each
/// piece by its length. The weights, in hundredths of a token, were fitted to real tools.
fn estimate_tokens(text: &[u8]) -> usize {
    let is_same_piece = |a: &u8, b: &u8| {
        (a.is_ascii_alphabetic() && b.is_ascii_lowercase())
            || (a.is_ascii_uppercase() && b.is_ascii_uppercase())
            || (a.is_ascii_digit() && b.is_ascii_digit())
            || (a.is_ascii_punctuation() && b.is_ascii_punctuation())
    };
    let weight = |piece: &[u8]| match (piece[0], piece.len()) {
        (b'a'..=b'z' | b'A'..=b'Z', length) => 100 + 10 * length.saturating_sub(8),
        (b'0'..=b'9', length) => 150 * length.div_ceil(3),
        (b'!'..=b'~', 1) => 70,
        (b'!'..=b'~', length) => 100 + 35 * length.saturating_sub(3),
        // The first byte of a character tells alphabets from ideographs and from emoji.
        (0xc0..=0xdf, _) => 25,
        (0xe0..=0xef, _) => 60,
        (0xf0.., _) => 150,
        _ => 0,
    };
    text.chunk_by(is_same_piece).map(weight).sum::<usize>().div_ceil(100)
}
