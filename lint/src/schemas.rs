//! The schema of each revision, loaded when it is first needed.

use std::sync::OnceLock;

use mcplumb_scan::json::Json;
use mcplumb_schema::{
    AppliedExtension, DefId, Error, Method, Profile, Proposal, Revision, Schema, closest,
};

use crate::gaps::Gaps;
use crate::location::{Anchor, Location};
use crate::settings::{Settings, SettingsError};
use crate::sources::{self, Addition, Core, Loaded, Sources};

/// A revision's schema and profile, with the tables that checking against it needs.
pub struct RevisionSchema {
    pub revision: Revision,
    pub profile: &'static Profile,
    pub schema: Schema,
    pub(crate) gaps: Gaps,
    /// For each definition, the anchors that lie in it, each with the indices of the rules' locations.
    anchors: Vec<Vec<(Anchor, Vec<usize>)>>,
    /// The error responses that have a constant `code`.
    error_responses: Vec<(i64, DefId)>,
    /// The results that have a constant `resultType` other than `complete`.
    interim_results: Vec<(String, DefId)>,
}

impl RevisionSchema {
    pub fn new(revision: Revision, schema: Schema, locations: &[Location]) -> Self {
        let mut anchors = vec![Vec::<(Anchor, Vec<_>)>::new(); schema.definitions().len()];
        for (index, location) in locations.iter().enumerate() {
            for anchor in location.anchors(&schema) {
                let known = &mut anchors[anchor.definition.index()];
                match known.iter_mut().find(|(other, _)| *other == anchor) {
                    Some((_, indices)) => indices.push(index),
                    None => known.push((anchor, vec![index])),
                }
            }
        }
        let code = |response| {
            let error = &schema.object(response)?.property("error")?.node;
            schema.constant(&schema.object(error)?.property("code")?.node)?.as_i64()
        };
        let definitions = schema.definitions().iter();
        let error_responses = definitions.filter_map(|it| Some((code(&it.node)?, it.id))).collect();
        let interim = schema.methods().iter().flat_map(|it| &it.interim_results).filter_map(|id| {
            let tag = schema.object(&schema.definition(*id).node)?.property("resultType")?;
            Some((schema.constant(&tag.node)?.as_str()?.to_owned(), *id))
        });
        let interim_results = interim.filter(|(tag, _)| tag != "complete").collect();
        let profile = revision.profile();
        Self {
            revision,
            profile,
            schema,
            gaps: Gaps::default(),
            anchors,
            error_responses,
            interim_results,
        }
    }

    pub(crate) fn anchors_in(&self, definition: DefId) -> &[(Anchor, Vec<usize>)] {
        &self.anchors[definition.index()]
    }

    /// The definition of the interim result that has this `resultType`.
    pub(crate) fn interim_result(&self, tag: Json<'_>) -> Option<DefId> {
        self.interim_results.iter().find(|(each, _)| tag.is_str(each)).map(|(_, id)| *id)
    }

    /// The extension that defines this method.
    pub fn extension_of_method(&self, name: &str) -> Option<&AppliedExtension> {
        self.schema.extensions().iter().find(|it| it.methods.iter().any(|method| method == name))
    }

    /// The identifier of the extension that added a definition, if peers must declare it.
    pub(crate) fn identifier_for(&self, id: DefId) -> Option<&str> {
        let name = &self.schema.definition(id).name;
        let mut extensions = self.schema.extensions().iter();
        extensions.find(|it| it.definitions.contains(name))?.identifier.as_deref()
    }

    /// The definitions that a message may be checked against as a whole.
    pub(crate) fn roots(&self) -> impl Iterator<Item = DefId> {
        let of_methods = self.schema.methods().iter().flat_map(|method| {
            [method.definition]
                .into_iter()
                .chain(method.result)
                .chain(method.interim_results.iter().copied())
        });
        of_methods.chain(self.error_responses.iter().map(|(_, id)| *id))
    }

    /// The definition of the error response that has this code.
    pub fn error_response(&self, code: i64) -> Option<DefId> {
        self.error_responses.iter().find(|(each, _)| *each == code).map(|(_, id)| *id)
    }
}

struct Slot {
    revision: Revision,
    core: Core,
    additions: Vec<Addition>,
    loaded: OnceLock<RevisionSchema>,
}

impl Slot {
    fn get(&self, locations: &[Location]) -> &RevisionSchema {
        self.loaded.get_or_init(|| self.load(locations).0)
    }

    /// Also returns the additions that do not fit.
    fn load(&self, locations: &[Location]) -> (RevisionSchema, Vec<(Addition, Error)>) {
        let loaded = sources::load(self.revision, &self.core, &self.additions);
        let gaps = loaded.gaps(&self.core);
        let Loaded { schema, misfits } = loaded;
        (RevisionSchema { gaps, ..RevisionSchema::new(self.revision, schema, locations) }, misfits)
    }
}

/// The schemas of all revisions.
pub struct Schemas {
    /// The revision that the user chose for every message.
    pub forced: Option<Revision>,
    /// Those that are built in or come from the user's checkout, oldest first.
    pub(crate) revisions: Vec<Revision>,
    /// With the proposals that the user turned on, the likeliest revision first.
    chosen: Vec<Slot>,
    /// The same with every built-in proposal too, for messages that show no revision.
    lenient: Vec<Slot>,
    locations: Vec<Location>,
}

impl Schemas {
    pub(crate) fn new(
        settings: &Settings,
        locations: Vec<Location>,
    ) -> Result<Self, SettingsError> {
        let Sources { by_revision, forced } = Sources::new(settings)?;
        let revisions: Vec<_> = by_revision.keys().copied().collect();
        let [chosen, lenient] = [&[][..], &Proposal::ALL].map(|implied| {
            let slot = |revision| Slot {
                revision,
                core: by_revision[&revision].clone(),
                additions: Addition::list(implied, settings),
                loaded: OnceLock::new(),
            };
            by_likelihood(&revisions).map(slot).collect()
        });
        let schemas = Self { forced, revisions, chosen, lenient, locations };
        schemas.check_additions(Addition::list(&[], settings))?;
        Ok(schemas)
    }

    /// Fails if one of the user's files fits no revision, or not the one that the user chose.
    fn check_additions(&self, mut unused: Vec<Addition>) -> Result<(), Error> {
        unused.retain(Addition::is_file);
        let mut slots: Vec<_> = self.chosen.iter().collect();
        slots.retain(|slot| self.forced.is_none_or(|forced| forced == slot.revision));
        // The error for the latest release is the most useful one.
        slots.sort_by_key(|slot| slot.revision != Revision::LATEST);
        let mut errors = Vec::new();
        for slot in slots {
            if unused.is_empty() {
                break;
            }
            let (schema, misfits) = slot.load(&self.locations);
            slot.loaded.get_or_init(|| schema);
            unused.retain(|addition| misfits.iter().any(|(misfit, _)| misfit == addition));
            errors.extend(misfits);
        }
        // A project may have older fixtures beside those that use an extension.
        errors.retain(|(_, error)| !matches!(error, Error::ExtensionTooNew { .. }));
        errors
            .into_iter()
            .find(|(misfit, _)| unused.contains(misfit))
            .map_or(Ok(()), |it| Err(it.1))
    }

    /// The revision of this name, if there is a schema for it.
    pub(crate) fn revision_named(&self, name: &str) -> Option<Revision> {
        self.revisions.iter().copied().rfind(|revision| revision.is_named(name))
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
        first.into_iter().chain(others).map(|slot| slot.get(&self.locations))
    }

    pub fn all(&self) -> impl Iterator<Item = &RevisionSchema> {
        self.candidates(None, self.forced)
    }

    /// The schemas that come from the user's files, and those that their additions were fitted to.
    pub(crate) fn of_user(&self) -> impl Iterator<Item = &RevisionSchema> {
        let is_own = |slot: &&Slot| !slot.core.is_built_in() || slot.loaded.get().is_some();
        self.chosen.iter().filter(is_own).map(|slot| slot.get(&self.locations))
    }

    /// The method as `revision` has it, or else as any other does.
    pub fn method(&self, name: &str, revision: Option<Revision>) -> Option<&Method> {
        let own = revision.and_then(|known| self.candidates(Some(known), None).next());
        own.into_iter().chain(self.all()).find_map(|it| it.schema.method(name))
    }

    /// The method that an unknown name is likely a typo of.
    pub(crate) fn intended_method(&self, name: &str) -> Option<&str> {
        let known = || self.all().flat_map(|it| it.schema.methods()).map(|it| it.name.as_str());
        let lacks_prefix = |known: &&str| known.strip_prefix("notifications/") == Some(name);
        let is_typo =
            |known: &&str| strsim::osa_distance(&name.to_lowercase(), &known.to_lowercase()) <= 2;
        known()
            .find(lacks_prefix)
            .or_else(|| closest(name, known().filter(|it| it.contains('/'))).filter(is_typo))
    }
}

/// The order in which revisions are tried on a message that shows none: the last one with a
/// handshake, which is the most common, then the other releases from the newest, then those that
/// are not built in, and the draft.
fn by_likelihood(revisions: &[Revision]) -> impl Iterator<Item = Revision> {
    let releases = Revision::RELEASED.iter().copied().rev();
    let common = releases.clone().find(|revision| revision.profile().has_handshake);
    let others = revisions.iter().copied().filter(|it| !Revision::RELEASED.contains(it));
    common.into_iter().chain(releases.filter(move |it| Some(*it) != common)).chain(others)
}
