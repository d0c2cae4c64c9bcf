//! The schemas that judge messages, each loaded when it is first needed.

use std::sync::OnceLock;

use mcplumb_schema::{DefId, Method, MethodKind, Origin, Proposal, Revision, Schema, Source};

use crate::rules::{self, Check};
use crate::{Settings, SettingsError, Spec};

/// The order in which revisions are tried on a message that shows none: the commonest first.
const BY_LIKELIHOOD: [Revision; 6] = [
    Revision::V2025_11_25,
    Revision::V2026_07_28,
    Revision::V2025_06_18,
    Revision::V2025_03_26,
    Revision::V2024_11_05,
    Revision::Draft,
];

/// A schema, with the tables that judging by it needs.
pub(crate) struct Standard {
    pub revision: Revision,
    pub schema: Schema,
    checks: Vec<Option<Check>>,
    /// The error responses that fix their `code`.
    error_responses: Vec<(i64, DefId)>,
}

impl Standard {
    pub fn new(revision: Revision, schema: Schema) -> Self {
        let definitions = schema.definitions().iter();
        let checks = definitions.clone().map(|each| rules::check_for(&each.name)).collect();
        let code = |response| {
            let error = &schema.object(response)?.property("error")?.node;
            schema.constant(&schema.object(error)?.property("code")?.node)?.as_i64()
        };
        let error_responses = definitions.filter_map(|it| Some((code(&it.node)?, it.id))).collect();
        Self { revision, schema, checks, error_responses }
    }

    pub fn check_for(&self, definition: DefId) -> Option<Check> {
        self.checks[definition.index()]
    }

    pub fn error_response(&self, code: i64) -> Option<DefId> {
        self.error_responses.iter().find(|(each, _)| *each == code).map(|(_, id)| *id)
    }
}

struct Slot {
    source: Source,
    loaded: OnceLock<Standard>,
}

pub(crate) struct Schemas {
    /// The revision that the user chose for every message.
    pub forced: Option<Revision>,
    /// By revision, with the proposals that the user turned on.
    chosen: Vec<Slot>,
    /// By revision, with every proposal.
    lenient: Vec<Slot>,
}

impl Schemas {
    pub fn new(settings: &Settings) -> Result<Self, SettingsError> {
        let mut forced = settings.revision;
        let mut sources = Revision::ALL.map(Source::from);
        match &settings.spec {
            None => {}
            Some(Spec::Schema(source)) => {
                let revision = *forced.get_or_insert(source.load()?.revision());
                sources[revision.index().expect("it is built in")] = source.clone();
            }
            Some(Spec::Checkout(root)) => {
                for revision in Revision::ALL {
                    let places = [root.join("schema"), root.clone()];
                    let files = places.map(|place| place.join(revision.name()).join("schema.json"));
                    if let Some(file) = files.into_iter().find(|file| file.is_file()) {
                        sources[revision.index().expect("it is built in")].origin =
                            Origin::File(file);
                    }
                }
                if sources.iter().all(is_embedded) {
                    return Err(SettingsError::NoCheckout(root.clone()));
                }
            }
        }
        let unforced: &[_] = if forced.is_none() { &sources } else { &[] };
        let lenient = slots(unforced, &Proposal::ALL)?;
        Ok(Self { forced, chosen: slots(&sources, &settings.proposals)?, lenient })
    }

    /// The standards that may judge a message, the likeliest first: just one if `known`.
    pub fn candidates(
        &self,
        known: Option<Revision>,
        likeliest: Option<Revision>,
    ) -> impl Iterator<Item = &Standard> {
        let first = known.or(likeliest).unwrap_or(BY_LIKELIHOOD[0]);
        let others = BY_LIKELIHOOD.into_iter().filter(move |it| known.is_none() && *it != first);
        let slots = if known.or(self.forced).is_some() { &self.chosen } else { &self.lenient };
        std::iter::once(first).chain(others).map(|revision| {
            let Slot { source, loaded } = &slots[revision.index().expect("it is built in")];
            let load = || source.load().expect("the build loads every embedded revision");
            loaded.get_or_init(|| Standard::new(revision, load()))
        })
    }

    /// The method as `revision` has it, or else as any other does.
    pub fn method(&self, name: &str, revision: Option<Revision>) -> Option<&Method> {
        let own = revision.into_iter().flat_map(|known| self.candidates(Some(known), None));
        own.chain(self.all()).find_map(|standard| standard.schema.method(name))
    }

    /// Whether the method is a message of its own in `revision`.
    pub fn has_message(&self, name: &str, revision: Revision) -> bool {
        let mut methods =
            self.candidates(Some(revision), None).filter_map(|it| it.schema.method(name));
        methods.any(|method| method.kind != MethodKind::InputRequest)
    }

    pub fn all(&self) -> impl Iterator<Item = &Standard> {
        self.candidates(None, self.forced)
    }
}

fn is_embedded(source: &Source) -> bool {
    matches!(source.origin, Origin::Embedded(_))
}

/// A user's schema is loaded at once, so that its faults show before any file is read.
fn slots(sources: &[Source], proposals: &[Proposal]) -> Result<Vec<Slot>, SettingsError> {
    let slot = |(source, revision): (&Source, Revision)| {
        let mut source = source.clone();
        source.proposals.extend_from_slice(proposals);
        source.proposals.sort();
        source.proposals.dedup();
        let loaded = match is_embedded(&source)
            && source.proposals.iter().all(|it| Proposal::ALL.contains(it))
        {
            true => OnceLock::new(),
            false => Standard::new(revision, source.load()?).into(),
        };
        Ok(Slot { source, loaded })
    };
    sources.iter().zip(Revision::ALL).map(slot).collect()
}
