//! The name of a proposal: a change that can be applied to any schema.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use crate::read::{self, looks_like_path};
use crate::{Error, embedded};

/// A change to the protocol, stated as an overlay.
///
/// `Proposal::ALL` is generated from the files in `proposals/`.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Proposal {
    BuiltIn(&'static str),
    File(PathBuf),
}

impl Proposal {
    #[allow(non_upper_case_globals)]
    #[doc(hidden)]
    pub const Sep2293: Self = Self::BuiltIn("sep-2293");

    pub(crate) fn text(&self) -> Result<String, Error> {
        match self {
            Self::BuiltIn(name) => embedded::file(&format!("proposals/{name}.json"))
                .map(str::to_owned)
                .ok_or_else(|| unknown(name)),
            Self::File(path) => read::file(path),
        }
    }
}

fn unknown(name: &str) -> Error {
    Error::unknown("proposal", name, embedded::names("proposals"))
}

impl FromStr for Proposal {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        match embedded::names("proposals").find(|known| known.eq_ignore_ascii_case(name)) {
            Some(known) => Ok(Self::BuiltIn(known)),
            None if looks_like_path(name) => Ok(Self::File(name.into())),
            None => Err(unknown(name)),
        }
    }
}

impl fmt::Display for Proposal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::BuiltIn(name) => f.write_str(name),
            Self::File(path) => path.display().fmt(f),
        }
    }
}
