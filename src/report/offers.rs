//! What a server offers, and what its tools cost.

use std::cmp::Reverse;

use mcplumb_listing::{Cost, Kind, Listing};

use crate::terminal::{counted, grouped, safe};

/// Such as `3 tools, 1 prompt`.
pub fn counts(listing: &Listing) -> String {
    let count = |kind: Kind| {
        let count = listing.entries(kind).map_or(0, |entries| entries.len());
        (count > 0 || kind == Kind::Tool).then(|| counted(count, kind.noun()))
    };
    Kind::ALL.into_iter().filter_map(count).collect::<Vec<_>>().join(", ")
}

/// A table of the costliest tools, up to `limit`, and the total. It is empty if there are no tools.
pub fn cost_table(listing: &Listing, limit: usize) -> String {
    let tools = listing.tools.iter().flatten();
    let mut costs: Vec<_> = tools.map(|(name, tool)| (name, Cost::of(tool))).collect();
    if costs.is_empty() {
        return String::new();
    }
    costs.sort_by_key(|(_, cost)| Reverse(cost.tokens));
    let sum = |costs: &[(_, Cost)]| costs.iter().map(|(_, cost)| *cost).sum::<Cost>();
    let row = |name: &str, Cost { bytes, tokens }| {
        format!("{:>11}  {:>9}  {name}\n", grouped(bytes), grouped(tokens))
    };
    let (shown, rest) = costs.split_at(limit.min(costs.len()));
    let mut table = "      bytes    ~tokens  tool\n".to_owned();
    table.extend(shown.iter().map(|(name, cost)| row(&safe(name), *cost)));
    if !rest.is_empty() {
        table += &row(&format!("({} more; see --show-all)", grouped(rest.len())), sum(rest));
    }
    table + &row("in all", sum(&costs)) + "\n"
}
