//! The end of a report on two servers: what the tools cost, and the version bump.

use mcplumb_diff::{Bump, Release};
use mcplumb_listing::Cost;

use super::listed;
use crate::terminal::grouped;

const MAX_TOOLS_SHOWN: usize = 5;

/// One sentence for each, with the bump last.
pub fn sentences(release: &Release) -> Vec<String> {
    let cost = release.cost.filter(|_| !release.tools.is_empty()).map(|[old, new]| {
        let shown = release.tools.iter().take(MAX_TOOLS_SHOWN);
        let mut tools: Vec<_> =
            shown.map(|(name, cost)| format!("`{name}` {}", tokens(*cost))).collect();
        let rest = release.tools.len() - tools.len();
        tools.extend((rest > 0).then(|| format!("{} more", grouped(rest))));
        format!(
            "Tool definitions: {} bytes ({}), about {} tokens ({}): {}",
            grouped(new.bytes),
            difference(old.bytes, new.bytes),
            grouped(new.tokens),
            tokens([old, new]),
            listed(tools),
        )
    });
    let versions = release.versions[0].as_ref().zip(release.next_version());
    let versions = versions.map(|(old, next)| format!(" ({old} → {next})")).unwrap_or_default();
    let bump = match release.bump {
        Bump::None => "Version bump: none needed".to_owned(),
        bump => format!("Version bump: {}{versions}", bump.name()),
    };
    cost.into_iter().chain([bump]).collect()
}

fn tokens([old, new]: [Cost; 2]) -> String {
    difference(old.tokens, new.tokens)
}

fn difference(old: usize, new: usize) -> String {
    format!("{}{}", if new < old { '-' } else { '+' }, grouped(old.abs_diff(new)))
}
