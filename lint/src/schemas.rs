//! The schema of each revision, loaded when it is first needed.

use std::sync::OnceLock;

use mcplumb_schema::{DefId, Method, Origin, Profile, Proposal, Revision, Schema, Source, closest};

use crate::location::{Anchor, Location};
use crate::settings::{Settings, SettingsError, Spec};

/// A revision's schema and profile, with the tables that checking against it needs.
pub struct RevisionSchema {
    pub revision: Revision,
    pub profile: &'static Profile,
    pub schema: Schema,
    /// For each definition, the rules' locations that lie in it, each with its index.
    anchors: Vec<Vec<(usize, Anchor)>>,
    /// The error responses that have a constant `code`.
    error_responses: Vec<(i64, DefId)>,
}

impl RevisionSchema {
    pub fn new(revision: Revision, schema: Schema, locations: &[Location]) -> Self {
        let mut anchors = vec![Vec::new(); schema.definitions().len()];
        for (index, location) in locations.iter().enumerate() {
            for anchor in location.anchors(&schema) {
                anchors[anchor.definition.index()].push((index, anchor));
            }
        }
        let code = |response| {
            let error = &schema.object(response)?.property("error")?.node;
            schema.constant(&schema.object(error)?.property("code")?.node)?.as_i64()
        };
        let definitions = schema.definitions().iter();
        let error_responses = definitions.filter_map(|it| Some((code(&it.node)?, it.id))).collect();
        Self { revision, profile: revision.profile(), schema, anchors, error_responses }
    }

    pub(crate) fn anchors_in(&self, definition: DefId) -> &[(usize, Anchor)] {
        &self.anchors[definition.index()]
    }

    /// The definition of the error response that has this code.
    pub fn error_response(&self, code: i64) -> Option<DefId> {
        self.error_responses.iter().find(|(each, _)| *each == code).map(|(_, id)| *id)
    }
}

struct Slot {
    revision: Revision,
    source: Source,
    loaded: OnceLock<RevisionSchema>,
}

/// The schemas of all revisions.
pub struct Schemas {
    /// The revision that the user chose for every message.
    pub forced: Option<Revision>,
    /// With the proposals that the user turned on, the likeliest revision first.
    chosen: Vec<Slot>,
    /// The same with every proposal, for messages that show no revision.
    lenient: Vec<Slot>,
    locations: Vec<Location>,
}

impl Schemas {
    pub(crate) fn new(
        settings: &Settings,
        locations: Vec<Location>,
    ) -> Result<Self, SettingsError> {
        let mut forced = settings.revision;
        let mut sources: Vec<_> = by_likelihood().map(|it| (it, Source::from(it))).collect();
        match &settings.spec {
            None => {}
            Some(Spec::Schema(source)) => {
                let revision = *forced.get_or_insert(source.load()?.revision());
                for (_, replaced) in sources.iter_mut().filter(|(each, _)| *each == revision) {
                    replaced.clone_from(source);
                }
            }
            Some(Spec::Checkout(root)) => {
                for (revision, source) in &mut sources {
                    let places = [root.join("schema"), root.clone()];
                    let files = places.map(|place| place.join(revision.name()).join("schema.json"));
                    if let Some(file) = files.into_iter().find(|file| file.is_file()) {
                        source.origin = Origin::File(file);
                    }
                }
                if sources.iter().all(|(_, source)| is_embedded(source)) {
                    return Err(SettingsError::NoCheckout(root.clone()));
                }
            }
        }
        let unforced: &[_] = if forced.is_none() { &sources } else { &[] };
        let lenient = slots(unforced, &Proposal::ALL, &locations)?;
        let chosen = slots(&sources, &settings.proposals, &locations)?;
        Ok(Self { forced, chosen, lenient, locations })
    }

    /// The schemas that a message may follow, the likeliest first: just one if it is `known`.
    pub fn candidates(
        &self,
        known: Option<Revision>,
        likeliest: Option<Revision>,
    ) -> impl Iterator<Item = &RevisionSchema> {
        let slots = if known.or(self.forced).is_some() { &self.chosen } else { &self.lenient };
        let preferred = known.or(likeliest);
        let first = slots.iter().find(|slot| Some(slot.revision) == preferred);
        let others =
            slots.iter().filter(move |slot| known.is_none() && Some(slot.revision) != preferred);
        first.into_iter().chain(others).map(|Slot { revision, source, loaded }| {
            let load = || source.load().expect("the build loads every embedded revision");
            loaded.get_or_init(|| RevisionSchema::new(*revision, load(), &self.locations))
        })
    }

    pub fn all(&self) -> impl Iterator<Item = &RevisionSchema> {
        self.candidates(None, self.forced)
    }

    /// The method as `revision` has it, or else as any other does.
    pub fn method(&self, name: &str, revision: Option<Revision>) -> Option<&Method> {
        let own = revision.and_then(|known| self.candidates(Some(known), None).next());
        own.into_iter().chain(self.all()).find_map(|it| it.schema.method(name))
    }

    /// The method that an unknown name is likely a typo of.
    pub(crate) fn intended_method(&self, name: &str) -> Option<&str> {
        // The tasks extension has methods of its own beside those of 2025-11-25.
        let known = || {
            let methods = self.all().flat_map(|it| it.schema.methods());
            methods.map(|method| method.name.as_str()).filter(|name| !name.contains("tasks/"))
        };
        let lacks_prefix = |known: &&str| known.strip_prefix("notifications/") == Some(name);
        let is_typo =
            |known: &&str| strsim::osa_distance(&name.to_lowercase(), &known.to_lowercase()) <= 2;
        known()
            .find(lacks_prefix)
            .or_else(|| closest(name, known().filter(|it| it.contains('/'))).filter(is_typo))
    }
}

/// The order in which revisions are tried on a message that shows none: the last one with a
/// handshake, which is the most common, then the other releases from the newest, then the draft.
fn by_likelihood() -> impl Iterator<Item = Revision> {
    let releases = Revision::RELEASED.iter().copied().rev();
    let common = releases.clone().find(|revision| revision.profile().has_handshake);
    common
        .into_iter()
        .chain(releases.filter(move |it| Some(*it) != common))
        .chain([Revision::DRAFT])
}

fn is_embedded(source: &Source) -> bool {
    matches!(source.origin, Origin::Embedded(_))
}

/// A user's schema is loaded at once, so that its errors show before any file is read.
fn slots(
    sources: &[(Revision, Source)],
    proposals: &[Proposal],
    locations: &[Location],
) -> Result<Vec<Slot>, SettingsError> {
    let slot = |(revision, source): &(Revision, Source)| {
        let mut source = source.clone();
        source.proposals.extend_from_slice(proposals);
        source.proposals.sort();
        source.proposals.dedup();
        let loaded = match is_embedded(&source)
            && source.proposals.iter().all(|it| Proposal::ALL.contains(it))
        {
            true => OnceLock::new(),
            false => RevisionSchema::new(*revision, source.load()?, locations).into(),
        };
        Ok(Slot { revision: *revision, source, loaded })
    };
    sources.iter().map(slot).collect()
}
