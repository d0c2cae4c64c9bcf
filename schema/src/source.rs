//! The one way that every command spells a schema.

use std::fmt;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use serde_json::Value;

use crate::read::{self, looks_like_path};
use crate::{Error, Proposal, Revision, Schema, amend, embedded, load};

/// A revision, a file or `GITREF:path`, each optionally followed by `+PROPOSAL`.
#[derive(Debug, Clone, PartialEq)]
pub struct Source {
    pub origin: Origin,
    pub proposals: Vec<Proposal>,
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

    /// Loads the schema with the errata applied.
    pub fn load(&self) -> Result<Schema, Error> {
        if let Some(schema) = crate::prebuilt::schema(self) {
            return Ok(schema);
        }
        self.model(&self.document()?)
    }

    /// Loads a file without the errata. The embedded revisions have nothing to correct.
    pub fn load_as_written(&self) -> Result<Schema, Error> {
        match self.origin {
            Origin::Embedded(_) => self.load(),
            _ => self.model(&self.with_proposals(self.origin.document()?)?),
        }
    }

    /// The JSON Schema that [`Self::load`] turns into a model.
    pub fn document(&self) -> Result<Value, Error> {
        let mut document = self.origin.document()?;
        if !self.is_built_in() {
            amend::apply_errata(&mut document);
        }
        self.with_proposals(document)
    }

    fn with_proposals(&self, mut document: Value) -> Result<Value, Error> {
        for proposal in &self.proposals {
            amend::apply_proposal(&mut document, &proposal.text()?, proposal)
                .map_err(|fault| fault.in_schema(&self.to_string()))?;
        }
        Ok(document)
    }

    fn model(&self, document: &Value) -> Result<Schema, Error> {
        let mut schema = Schema::from_document(&self.to_string(), document)?;
        if let Origin::Embedded(revision) = self.origin {
            schema.revision = revision;
        }
        Ok(schema)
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

    fn document(&self) -> Result<Value, Error> {
        let parsed = match self {
            Self::Embedded(revision) => embedded::document(*revision),
            _ => serde_json::from_str(&self.text()?.unwrap_or_default()),
        };
        parsed.map_err(|error| Error::Syntax { schema: self.to_string(), cause: error.to_string() })
    }
}

impl Schema {
    /// Loads a schema as a user spells it, with the errata applied.
    pub fn load(spelling: &str) -> Result<Self, Error> {
        spelling.parse::<Source>()?.load()
    }

    /// Builds the model of a JSON Schema document, exactly as it is written.
    pub fn from_document(label: &str, document: &Value) -> Result<Self, Error> {
        load::schema(label, document).map_err(|fault| fault.in_schema(label))
    }
}

impl From<Revision> for Source {
    fn from(revision: Revision) -> Self {
        Self { origin: Origin::Embedded(revision), proposals: Vec::new() }
    }
}

impl FromStr for Source {
    type Err = Error;

    fn from_str(mut spelling: &str) -> Result<Self, Error> {
        let mut proposals = Vec::new();
        while let Some((rest, proposal)) = spelling.rsplit_once('+')
            && !looks_like_path(proposal)
            && !Path::new(spelling).is_file()
        {
            proposals.insert(0, proposal.parse()?);
            spelling = rest;
        }
        let path = Path::new(spelling);
        let origin = match spelling.split_once(':') {
            _ if Revision::named(spelling).is_none() && path.exists() => Origin::File(path.into()),
            Some((reference, inside)) if !path.is_absolute() => {
                Origin::Git { reference: reference.to_owned(), path: inside.to_owned() }
            }
            _ if looks_like_path(spelling) => Origin::File(path.into()),
            _ => Origin::Embedded(spelling.parse()?),
        };
        Ok(Self { origin, proposals })
    }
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
        self.proposals.iter().try_for_each(|proposal| write!(f, "+{proposal}"))
    }
}
