//! What a server's changes mean for its next release.

use mcplumb_listing::{Cost, Listing};
use serde_json::Value;

use crate::{Bump, Change, Kind, Release, Verdict};

/// A first number from here on is a year, and such a version has no bumps.
const FIRST_YEAR: u64 = 1000;

impl Release {
    /// The versions and costs, without a bump.
    pub(super) fn new(listings: [&Listing; 2]) -> Self {
        let mut release = Self {
            bump: Bump::None,
            versions: listings.map(|listing| listing.version.clone()),
            cost: None,
            tools: Vec::new(),
        };
        let [Some(old), Some(new)] = listings.map(|listing| listing.tools.as_ref()) else {
            return release;
        };
        let cost = |tool: Option<&Value>| tool.map(Cost::of).unwrap_or_default();
        let mut costs = Vec::new();
        for name in old.keys().chain(new.keys().filter(|name| !old.contains_key(*name))) {
            let (before, after) = (old.get(name), new.get(name));
            let earlier = cost(before);
            costs.push((name, [earlier, if before == after { earlier } else { cost(after) }]));
        }
        release.cost = Some([0, 1].map(|age| costs.iter().map(|(_, cost)| cost[age]).sum()));
        let changed = costs.into_iter().filter(|(_, [before, after])| before != after);
        release.tools = changed.map(|(name, cost)| (name.clone(), cost)).collect();
        release.tools.sort_by_key(|(_, [before, after])| {
            std::cmp::Reverse(before.tokens.abs_diff(after.tokens))
        });
        release
    }

    /// The least version that follows the old one with this bump. Before 1.0, as in Cargo and
    /// npm, the first number that is not zero counts as the major one.
    pub fn next_version(&self) -> Option<String> {
        let old = self.versions[0].as_deref()?.trim_start_matches('v');
        let numbers: Vec<u64> = old.split('.').map(|it| it.parse().ok()).collect::<Option<_>>()?;
        let mut numbers: [u64; 3] =
            numbers.try_into().ok().filter(|it: &[u64; 3]| it[0] < FIRST_YEAR)?;
        let major = numbers.iter().position(|number| *number > 0).unwrap_or(2);
        let index = match self.bump {
            Bump::None => return None,
            Bump::Major => major,
            Bump::Minor => (major + 1).min(2),
            Bump::Patch => 2,
        };
        numbers[index] = numbers[index].checked_add(1)?;
        numbers[index + 1..].fill(0);
        Some(numbers.map(|number| number.to_string()).join("."))
    }
}

impl Bump {
    pub const ALL: [Self; 4] = [Self::None, Self::Patch, Self::Minor, Self::Major];

    pub fn name(self) -> &'static str {
        match self {
            Self::None => "none",
            Self::Patch => "patch",
            Self::Minor => "minor",
            Self::Major => "major",
        }
    }

    pub(super) fn called_for_by(change: &Change) -> Self {
        match (change.verdict, change.kind) {
            (Verdict::Breaking | Verdict::Undecided, _) => Self::Major,
            (_, Kind::DescriptionChanged | Kind::MetadataChanged | Kind::SchemaRewritten)
            | (_, Kind::ObjectClosed | Kind::ObjectOpened) => Self::Patch,
            _ => Self::Minor,
        }
    }
}
