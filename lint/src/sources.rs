//! Works out from the settings where each revision's schema comes from.

use std::collections::BTreeMap;
use std::sync::Arc;

use mcplumb_schema::{Error, Extension, Proposal, Revision, Schema, Source};

use crate::gaps::Gaps;
use crate::settings::{Settings, SettingsError, Spec};

/// The revisions that messages may follow, each with its core schema.
pub(crate) struct Sources {
    pub by_revision: BTreeMap<Revision, Core>,
    /// The revision that the user chose for every message.
    pub forced: Option<Revision>,
}

/// A schema before any additions.
#[derive(Clone)]
pub(crate) struct Core {
    source: Source,
    /// A user's schema is loaded at once, so that its errors show before any file is read.
    loaded: Option<Arc<Schema>>,
}

impl Core {
    fn built_in(revision: Revision) -> Self {
        Self { source: revision.into(), loaded: None }
    }

    /// Also returns the revision that the schema is recognized as.
    fn of_user(source: Source) -> Result<(Revision, Self), Error> {
        let schema = source.load()?;
        Ok((schema.revision(), Self { source, loaded: Some(Arc::new(schema)) }))
    }

    pub fn is_built_in(&self) -> bool {
        self.source.is_built_in()
    }

    fn schema(&self) -> Schema {
        let built_in = || self.source.load().expect("the build loads every built-in revision");
        self.loaded.as_deref().cloned().unwrap_or_else(built_in)
    }
}

impl Sources {
    pub fn new(settings: &Settings) -> Result<Self, SettingsError> {
        let mut by_revision = BTreeMap::from(Revision::ALL.map(|it| (it, Core::built_in(it))));
        let mut forced = settings.revision;
        match &settings.spec {
            None => {}
            Some(Spec::Schema(source)) => {
                let (own, core) = Core::of_user(source.clone())?;
                let revision = forced.map_or(own, |forced| forced.following(own));
                by_revision.insert(*forced.insert(revision), core);
            }
            Some(Spec::Checkout(root)) => {
                let checkout = Source::checkout(root);
                if checkout.is_empty() {
                    return Err(SettingsError::NoCheckout(root.clone()));
                }
                for (revision, source) in checkout {
                    let (own, core) = Core::of_user(source)?;
                    by_revision.insert(revision.following(own), core);
                }
            }
        }
        let known =
            |wanted: Revision| match by_revision.keys().find(|it| it.is_named(wanted.name())) {
                Some(revision) => Ok(*revision),
                None => Revision::built_in(wanted.name()).map_err(SettingsError::UnknownRevision),
            };
        Ok(Self { forced: forced.map(known).transpose()?, by_revision })
    }
}

/// A proposal or an extension.
#[derive(Clone, PartialEq)]
pub(crate) enum Addition {
    Proposal(Proposal),
    Extension(Extension),
}

impl Addition {
    /// What the user asked for, after the `implied` proposals.
    pub fn list(implied: &[Proposal], settings: &Settings) -> Vec<Self> {
        let proposals = implied.iter().chain(&settings.proposals).cloned().map(Self::Proposal);
        let mut list = Vec::new();
        for addition in proposals.chain(settings.extensions.iter().cloned().map(Self::Extension)) {
            if !list.contains(&addition) {
                list.push(addition);
            }
        }
        list
    }

    pub fn is_file(&self) -> bool {
        matches!(self, Self::Proposal(Proposal::File(_)) | Self::Extension(Extension::File(_)))
    }

    fn add_to(&self, source: &mut Source) {
        match self {
            Self::Proposal(proposal) => source.proposals.push(proposal.clone()),
            Self::Extension(extension) => source.extensions.push(extension.clone()),
        }
    }
}

/// A schema with the additions that fit it.
pub(crate) struct Loaded {
    pub schema: Schema,
    /// The others, each with the reason.
    pub misfits: Vec<(Addition, Error)>,
}

impl Loaded {
    /// What the schema cannot check, if it comes from a user's `core`.
    pub fn gaps(&self, core: &Core) -> Gaps {
        let own = self.schema.revision();
        let revision = if own.is_built_in() { Some(own) } else { own.previous() };
        let Some(revision) = revision.filter(|_| !core.is_built_in()) else {
            return Gaps::default();
        };
        let standard = load(revision, &Core::built_in(revision), &[]).schema;
        let mut misfits = self.misfits.iter();
        let misfit =
            misfits.find(|(it, _)| matches!(it, Addition::Extension(Extension::BuiltIn(_))));
        Gaps::between(&standard, &self.schema, misfit.map(|(_, error)| error))
    }
}

/// Loads `core` with those of the additions and of the built-in extensions that fit it.
pub(crate) fn load(revision: Revision, core: &Core, additions: &[Addition]) -> Loaded {
    let built_in = Extension::ALL.map(Addition::Extension);
    let implied =
        built_in.iter().filter(|it| revision.profile().has_extensions && !additions.contains(it));
    let additions: Vec<_> = additions.iter().chain(implied).collect();
    let mut source = core.source.clone();
    additions.iter().for_each(|addition| addition.add_to(&mut source));
    if !additions.is_empty()
        && let Ok(schema) = source.load()
    {
        return Loaded { schema, misfits: Vec::new() };
    }
    let mut source = core.source.clone();
    let mut loaded = Loaded { schema: core.schema(), misfits: Vec::new() };
    for addition in additions {
        let mut extended = source.clone();
        addition.add_to(&mut extended);
        match extended.load() {
            Ok(schema) => (source, loaded.schema) = (extended, schema),
            Err(error) => loaded.misfits.push((addition.clone(), error)),
        }
    }
    loaded
}
