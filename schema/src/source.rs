//! The one way that every command spells a schema.

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use crate::read::{self, looks_like_path};
use crate::{Error, Extension, Proposal, Revision, embedded};

/// A revision, a file or `GITREF:path`, followed by any number of `+PROPOSAL` and `+EXTENSION`.
#[derive(Debug, Clone, PartialEq)]
pub struct Source {
    pub origin: Origin,
    /// A file among these is read as an extension if that is what it contains.
    pub proposals: Vec<Proposal>,
    pub extensions: Vec<Extension>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Origin {
    Embedded(Revision),
    File(PathBuf),
    /// A file in the repository of the working directory.
    Git {
        reference: String,
        path: String,
    },
}

impl Source {
    /// Whether the schema starts from a built-in revision, as opposed to a user's file.
    pub fn is_built_in(&self) -> bool {
        matches!(self.origin, Origin::Embedded(_))
    }

    /// Whether it has a proposal or an extension.
    pub fn has_additions(&self) -> bool {
        !(self.proposals.is_empty() && self.extensions.is_empty())
    }

    /// The schemas in a checkout of the specification, each with the revision that its folder
    /// names. `root` may also be the checkout's `schema` folder.
    pub fn checkout(root: &Path) -> BTreeMap<Revision, Self> {
        let folders = [root.to_owned(), root.join("schema")].into_iter();
        let entries = folders.filter_map(|folder| folder.read_dir().ok()).flatten().flatten();
        let schemas = entries.filter_map(|entry| {
            let revision = Revision::from_name(entry.file_name().to_str()?)?;
            let file = entry.path().join("schema.json");
            file.is_file().then(|| (revision, Origin::File(file).into()))
        });
        schemas.collect()
    }
}

impl Origin {
    /// The text that nodes' pointers refer to. The embedded revisions have none to show.
    pub fn text(&self) -> Result<Option<String>, Error> {
        match self {
            Self::Embedded(_) => Ok(None),
            Self::File(path) => read::file(path).map(Some),
            Self::Git { .. } => read::git(&self.to_string()).map(Some),
        }
    }

    /// The revision that the origin itself names. For a file, that is a folder named after a
    /// revision that is not built in. A known one is recognized by its definitions instead.
    pub(crate) fn revision(&self) -> Option<Revision> {
        let path = match self {
            Self::Embedded(revision) => return Some(*revision),
            Self::File(path) => path,
            Self::Git { path, .. } => Path::new(path),
        };
        let folder = Revision::from_name(path.parent()?.file_name()?.to_str()?)?;
        (!folder.is_built_in()).then_some(folder)
    }
}

impl From<Origin> for Source {
    fn from(origin: Origin) -> Self {
        Self { origin, proposals: Vec::new(), extensions: Vec::new() }
    }
}

impl From<Revision> for Source {
    fn from(revision: Revision) -> Self {
        Origin::Embedded(revision).into()
    }
}

impl FromStr for Source {
    type Err = Error;

    fn from_str(mut spelling: &str) -> Result<Self, Error> {
        let (mut proposals, mut extensions) = (Vec::new(), Vec::new());
        while let Some((rest, addition)) = split_addition(spelling) {
            match addition.parse() {
                Ok(extension @ Extension::BuiltIn(_)) => extensions.insert(0, extension),
                _ => proposals.insert(0, addition.parse().map_err(|_| unknown_addition(addition))?),
            }
            spelling = rest;
        }
        let path = Path::new(spelling);
        let origin = match spelling.split_once(':') {
            _ if Revision::named(spelling).is_none() && path.exists() => Origin::File(path.into()),
            Some((reference, inside)) if !path.is_absolute() => {
                Origin::Git { reference: reference.to_owned(), path: inside.to_owned() }
            }
            _ if looks_like_path(spelling) => Origin::File(path.into()),
            _ => Origin::Embedded(Revision::built_in(spelling)?),
        };
        Ok(Self { origin, proposals, extensions })
    }
}

fn unknown_addition(name: &str) -> Error {
    let known = embedded::names("proposals").chain(embedded::names("extensions"));
    Error::unknown("proposal or extension", name, known)
}

/// Splits off the last `+NAME` or `+FILE`. A plus sign may also be part of a path.
fn split_addition(spelling: &str) -> Option<(&str, &str)> {
    let is_file = |text: &str| Path::new(text).exists();
    let mut splits =
        spelling.rmatch_indices('+').map(|(at, _)| (&spelling[..at], &spelling[at + 1..]));
    let last = splits.clone().next().filter(|_| !is_file(spelling))?;
    if !looks_like_path(last.1) {
        return Some(last);
    }
    // In `c++/schema.json`, nothing before a plus sign is a schema.
    let is_schema = |text: &str| {
        let origin = text.split('+').next().unwrap_or(text);
        Revision::from_name(origin).is_some()
            || text.ends_with(".json")
            || Path::new(text).is_file()
    };
    let existing = splits.clone().find(|(rest, file)| is_schema(rest) && is_file(file));
    existing.or_else(|| splits.find(|(rest, _)| is_schema(rest)))
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Embedded(revision) => revision.fmt(f),
            Self::File(path) => path.display().fmt(f),
            Self::Git { reference, path } => write!(f, "{reference}:{path}"),
        }
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.origin.fmt(f)?;
        self.proposals.iter().try_for_each(|proposal| write!(f, "+{proposal}"))?;
        self.extensions.iter().try_for_each(|extension| write!(f, "+{extension}"))
    }
}
