//! The names of revisions and proposals.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::{Error, Schema, closest};

/// A revision of the protocol, ordered from oldest to newest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Revision {
    V2024_11_05,
    V2025_03_26,
    V2025_06_18,
    V2025_11_25,
    V2026_07_28,
    Draft,
}

impl Revision {
    pub const ALL: [Self; 6] = [
        Self::V2024_11_05,
        Self::V2025_03_26,
        Self::V2025_06_18,
        Self::V2025_11_25,
        Self::V2026_07_28,
        Self::Draft,
    ];
    pub const RELEASED: &[Self] = Self::ALL.split_at(Self::Draft as usize).0;
    pub const LATEST: Self = Self::V2026_07_28;

    pub fn name(self) -> &'static str {
        match self {
            Self::V2024_11_05 => "2024-11-05",
            Self::V2025_03_26 => "2025-03-26",
            Self::V2025_06_18 => "2025-06-18",
            Self::V2025_11_25 => "2025-11-25",
            Self::V2026_07_28 => "2026-07-28",
            Self::Draft => "draft",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|revision| revision.name() == name)
    }

    pub fn previous(self) -> Option<Self> {
        Some(Self::ALL[(self as usize).checked_sub(1)?])
    }

    /// The latest release that introduced something `schema` has.
    pub(crate) fn of(schema: &Schema) -> Self {
        let introduced = [
            ("DiscoverRequest", Self::V2026_07_28),
            ("JSONRPCResultResponse", Self::V2025_11_25),
            ("ElicitRequest", Self::V2025_06_18),
            ("AudioContent", Self::V2025_03_26),
        ];
        let found = introduced.into_iter().find(|(name, _)| schema.find(name).is_some());
        found.map_or(Self::V2024_11_05, |(_, revision)| revision)
    }
}

/// A change to the protocol that can be laid over any revision.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Proposal {
    /// A completion value may be an object with a title.
    Sep2293,
}

impl Proposal {
    pub const ALL: [Self; 1] = [Self::Sep2293];

    pub fn name(self) -> &'static str {
        match self {
            Self::Sep2293 => "sep-2293",
        }
    }
}

impl FromStr for Revision {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        Self::named(name).ok_or_else(|| unknown("revision", name, &Self::ALL.map(Self::name)))
    }
}

impl FromStr for Proposal {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let found = Self::ALL.into_iter().find(|each| each.name().eq_ignore_ascii_case(name));
        found.ok_or_else(|| unknown("proposal", name, &Self::ALL.map(Self::name)))
    }
}

fn unknown(kind: &'static str, name: &str, known: &[&str]) -> Error {
    let hint = match closest(name, known.iter().copied()) {
        Some(close) => format!("did you mean `{close}`?"),
        None => format!("choose from {}", known.join(", ")),
    };
    Error::UnknownName { kind, name: name.to_owned(), hint }
}

impl fmt::Display for Revision {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl fmt::Display for Proposal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
