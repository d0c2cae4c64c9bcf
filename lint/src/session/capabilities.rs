//! The capabilities that a side declares.

use std::sync::Arc;

use mcplumb_scan::json::{Document, Json, Kind};
use mcplumb_schema::Revision;

use crate::envelope::hash;
use crate::recent::Recent;

/// No capability has a longer path, so a huge declaration need not be copied.
const MAX_PATH: usize = 64;

pub(crate) struct Capabilities {
    document: Document,
    /// Everything that is declared, because each request looks one up.
    paths: Vec<String>,
}

impl Capabilities {
    fn parse(text: &str) -> Option<Self> {
        let document = Document::parse(text).ok()?;
        let mut paths = Vec::new();
        collect_paths("", document.root(), &mut paths);
        // A client that names no mode has forms.
        if paths.iter().any(|it| it == "elicitation")
            && document.root().at("/elicitation/url").is_none()
        {
            paths.push("elicitation.form".to_owned());
        }
        Some(Self { document, paths })
    }

    /// A shared declaration counts in equal parts for each holder.
    pub(super) fn memory(self: &Arc<Self>) -> usize {
        const BYTES_PER_CHARACTER: usize = 16;
        self.document.text().len() * BYTES_PER_CHARACTER / Arc::strong_count(self)
    }

    /// Whether a capability such as `resources.subscribe` is declared.
    pub fn has(&self, path: &str) -> bool {
        self.paths.iter().any(|declared| declared == path)
    }

    /// The keys of `extensions`, unless the log has shortened it.
    pub fn extensions(&self) -> Option<Box<[String]>> {
        let declared = self.document.root().get("extensions");
        let keys = declared.into_iter().flat_map(Json::members).filter_map(|(key, _)| key.as_str());
        (!declared.is_some_and(Json::is_elided)).then(|| keys.map(Into::into).collect())
    }

    /// Whether `extensions` has this key, which may itself contain dots.
    pub fn has_extension(&self, identifier: &str) -> bool {
        let extensions = self.document.root().get("extensions");
        extensions.is_some_and(|it| it.is_elided() || it.get(identifier).is_some())
    }
}

fn collect_paths(prefix: &str, object: Json<'_>, paths: &mut Vec<String>) {
    for (key, value) in object.members() {
        let key = key.as_str().unwrap_or_default();
        let is_on = value.kind() != Kind::Null && value.as_bool() != Some(false);
        if is_on && prefix.len() + key.len() <= MAX_PATH && !key.contains('.') {
            collect_paths(&format!("{prefix}{key}."), value, paths);
            paths.push(format!("{prefix}{key}"));
        }
    }
}

/// The capability that a call needs, as a path such as `sampling.tools`.
pub(crate) fn capability_for(
    method: &str,
    params: Option<Json<'_>>,
    revision: Revision,
) -> Option<&'static str> {
    revision.profile().capability_for(method, |name, value| {
        let param = params.and_then(|params| params.get(name));
        param.is_some_and(|param| value.is_none_or(|value| param.is_str(value)))
    })
}

/// Shares equal declarations, which every session or request repeats.
#[derive(Default)]
pub(super) struct CapabilityCache(Recent<u64, Option<Arc<Capabilities>>, 64>);

impl CapabilityCache {
    /// `None` if the declaration is absent, malformed or shortened, and so proves nothing.
    pub fn get(&mut self, declared: Option<Json<'_>>) -> Option<Arc<Capabilities>> {
        let declared = declared.filter(|it| it.kind() == Kind::Object && !it.is_elided())?;
        let parse = || Capabilities::parse(declared.raw()).map(Arc::new);
        self.0.get_or_insert_with(hash(declared.raw()), parse).clone()
    }
}
