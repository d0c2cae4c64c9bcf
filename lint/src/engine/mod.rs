//! Joins the session tracker and the rules, and runs them over a file.
//!
//! [`mcplumb_scan::scan`] cuts the file into chunks. Each is tracked in the order of the file
//! ([`track`]), checked on any thread ([`check`]), and delivered in order again ([`deliver`]).

mod check;
mod deliver;
mod edits;
mod fingerprint;
mod locate;
mod masking;
mod message;
mod snippet;
mod track;

use std::io::{self, Read};
use std::ops::ControlFlow;
use std::path::Path;

use mcplumb_scan::json::Json;
use mcplumb_scan::{Options, Surroundings};
use mcplumb_secrets::Detector;

use self::check::ChunkChecker;
use self::deliver::Delivery;
pub use self::locate::Detail;
pub use self::message::Analysis;
use self::message::MessageChecker;
use self::track::Tracking;
use crate::clean::CleanValues;
use crate::context::Services;
use crate::examples::FileOrigin;
use crate::finding::{Finding, Tally};
use crate::recognize::{self, TypeFolder};
use crate::registry::Registry;
use crate::rules;
use crate::schemas::Schemas;
use crate::settings::{Settings, SettingsError};
use crate::user_schema::SchemaCache;

/// How many findings a chunk holds until its turn. The rest of it is checked during its turn.
const MAX_HELD: usize = 2000;

pub(crate) struct Engine {
    pub registry: Registry,
    pub services: Services,
}

impl Engine {
    pub fn new(settings: &Settings) -> Result<Self, SettingsError> {
        let mut levels = settings.levels.clone();
        rules::set_client_levels(&mut levels, &settings.clients);
        let registry = rules::registry(levels);
        let locations = registry.location_checks.iter().map(|(location, _)| *location).collect();
        let services = Services {
            schemas: Schemas::new(settings, locations)?,
            detector: Detector::new(&settings.allowed_leaks, &settings.extra_leaks)?.into(),
            user_schemas: SchemaCache::default(),
            clean_values: CleanValues::default(),
            max_tokens: settings.max_tokens,
            audit: settings.audit,
        };
        Ok(Self { registry, services })
    }

    /// It is not generic, so that the whole pipeline is compiled once.
    pub fn run(
        &self,
        analysis: Option<&dyn Analysis>,
        detail: Detail,
        reader: &mut (dyn Read + Send),
        name: &Path,
        threads: usize,
        sink: &mut (dyn FnMut(Finding) -> ControlFlow<()> + Send),
    ) -> io::Result<Tally> {
        let Self { registry, services } = self;
        let folder = TypeFolder::of(name, &services.schemas);
        let origin = FileOrigin::of(name, &services.schemas);
        let is_bare = |value: Json<'_>, around: Surroundings| {
            recognize::is_bare(&services.schemas, folder.as_ref(), value, around)
                || origin.is_fragment(&services.schemas, value, around)
        };
        let bare_keys = folder.is_none().then(recognize::bare_keys);
        let checker = MessageChecker { registry, services, analysis };
        let mut tracking =
            Tracking::new(registry, services, folder.as_ref(), &origin, analysis.is_some());
        let mut delivery = Delivery::new(sink);
        let outcome = mcplumb_scan::scan(
            reader,
            &Options {
                name,
                threads,
                is_bare: &is_bare,
                bare_keys: bare_keys.as_deref(),
                is_notable: rules::is_client_report,
            },
            |chunk| tracking.track(chunk),
            |chunk, tracked| {
                let (mut checker, mut held) =
                    (ChunkChecker::new(checker, tracked, detail), Vec::new());
                let _ = checker.resume(chunk, |findings| {
                    held.extend(findings);
                    match held.len() {
                        ..MAX_HELD => ControlFlow::Continue(()),
                        _ => ControlFlow::Break(()),
                    }
                });
                (checker, held)
            },
            |chunk, (mut checker, held)| {
                if checker.holds_mcp {
                    delivery.confirm_mcp()?;
                }
                delivery.deliver(held)?;
                checker.resume(chunk, |findings| delivery.deliver(findings))?;
                delivery.tally += checker.tally;
                ControlFlow::Continue(())
            },
        )?;
        let (diagnostics, unmet) = tracking.finish(&mut delivery.tally);
        let late = diagnostics.into_iter().filter_map(|it| locate::saved(it, &services.detector));
        let _ = delivery.deliver(late.collect());
        let _ = unmet.into_iter().try_for_each(|finding| delivery.send(finding));
        let mut tally = delivery.tally;
        tally.is_binary = outcome.binary;
        tally.skip("a binary file", outcome.binary.into());
        Ok(tally)
    }
}
