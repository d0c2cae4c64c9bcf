//! The name of a revision: a date, or the draft.

use std::cmp::Ordering;
use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::{Error, embedded};

/// A revision of the protocol, built in or not. Revisions are ordered by date, with the draft last.
///
/// `Revision::ALL`, `Revision::RELEASED` and `Revision::LATEST` are generated from the files in
/// `revisions/`.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Revision {
    name: [u8; DATE_PATTERN.len()],
    /// The index of the built-in revision whose profile applies, if the date suggests another.
    profile: Option<u8>,
}

const DATE_PATTERN: &[u8; 10] = b"0000-00-00";

impl Revision {
    pub const DRAFT: Self = Self { name: *b"draft     ", profile: None };

    /// The revision of a date, for constants such as `Revision::date("2025-11-25")`.
    ///
    /// # Panics
    ///
    /// If `date` is not of the form `YYYY-MM-DD`.
    pub const fn date(date: &str) -> Self {
        Self::from_date(date).expect("a revision is a date of the form YYYY-MM-DD")
    }

    const fn from_date(date: &str) -> Option<Self> {
        let Some((bytes, [])) = date.as_bytes().split_first_chunk() else { return None };
        let revision = Self { name: *bytes, profile: None };
        let mut index = 0;
        while index < DATE_PATTERN.len() {
            let byte = if bytes[index].is_ascii_digit() { b'0' } else { bytes[index] };
            if byte != DATE_PATTERN[index] {
                return None;
            }
            index += 1;
        }
        Some(revision)
    }

    /// Any date or `draft`, whether or not it is built in.
    pub fn from_name(name: &str) -> Option<Self> {
        if name == Self::DRAFT.name() { Some(Self::DRAFT) } else { Self::from_date(name) }
    }

    /// The built-in revision of this name.
    pub fn named(name: &str) -> Option<Self> {
        Self::from_name(name).filter(|revision| revision.is_built_in())
    }

    /// Like [`Self::named`], with an error that suggests a built-in revision.
    pub fn built_in(name: &str) -> Result<Self, Error> {
        let known = embedded::revisions().iter().map(Self::name);
        Self::named(name).ok_or_else(|| Error::unknown("revision", name, known))
    }

    pub fn name(&self) -> &str {
        str::from_utf8(self.name.trim_ascii_end()).unwrap_or_default()
    }

    #[inline]
    pub fn is_named(&self, name: &str) -> bool {
        if self.name == Self::DRAFT.name { name == "draft" } else { self.name == name.as_bytes() }
    }

    pub fn is_built_in(self) -> bool {
        embedded::revisions().contains(&self)
    }

    /// The newest built-in revision before this one.
    pub fn previous(self) -> Option<Self> {
        embedded::revisions().iter().copied().rfind(|revision| *revision < self)
    }

    /// The version that messages of this revision state. The draft has none until it is released.
    pub fn on_wire(self) -> Self {
        if self == Self::DRAFT { self.previous().unwrap_or(self) } else { self }
    }

    /// This revision with the profile of `other`, unless it is built in and so has its own.
    pub fn following(self, other: Self) -> Self {
        let index = other.on_wire().profile_index();
        let differs = !self.is_built_in() && index != self.profile_index();
        if differs { Self { profile: u8::try_from(index).ok(), ..self } } else { self }
    }

    /// The position of the built-in revision whose profile applies.
    #[inline]
    pub(crate) fn profile_index(self) -> usize {
        let by_date = || embedded::revisions().iter().rposition(|revision| *revision <= self);
        self.profile.map(usize::from).or_else(by_date).unwrap_or_default()
    }

    /// The latest release that introduced one of a schema's definitions.
    pub(crate) fn of(is_defined: impl Fn(&str) -> bool) -> Self {
        let marker = |revision: Self| &revision.profile().marker;
        let revisions = embedded::revisions();
        let introduced = revisions
            .windows(2)
            .rfind(|pair| marker(pair[0]) != marker(pair[1]) && is_defined(marker(pair[1])));
        introduced.map_or(revisions[0], |pair| pair[1])
    }
}

impl Ord for Revision {
    /// Compares the bytes as integers, because every message has its profile looked up.
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        let key = |&Self { name: [month @ .., a, b], profile }: &Self| {
            (u64::from_be_bytes(month), a, b, profile)
        };
        key(self).cmp(&key(other))
    }
}

impl PartialOrd for Revision {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl FromStr for Revision {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        // Any real date may name a revision in a checkout. Anything else is a typo.
        let is_date = |_: &Self| {
            let (month, day) =
                (name.get(5..7).unwrap_or_default(), name.get(8..).unwrap_or_default());
            ("01"..="12").contains(&month) && ("01"..="31").contains(&day)
        };
        Self::from_name(name).filter(is_date).map_or_else(|| Self::built_in(name), Ok)
    }
}

impl fmt::Display for Revision {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl fmt::Debug for Revision {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
