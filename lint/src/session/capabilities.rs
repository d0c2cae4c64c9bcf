//! The capabilities that a side declares.

use std::sync::Arc;

use mcplumb_scan::json::{Document, Json, Kind};
use mcplumb_schema::Revision;

use crate::envelope::hash;
use crate::recent::Recent;

pub(crate) struct Capabilities(Document);

impl Capabilities {
    /// Whether a capability such as `resources.subscribe` is declared.
    pub fn has(&self, path: &str) -> bool {
        let find = |path: &str| match path.bytes().any(|byte| byte == b'.') {
            true => path.split('.').try_fold(self.0.root(), Json::get),
            false => self.0.root().get(path),
        };
        let value = match path {
            // A client that names no mode has forms.
            "elicitation.form" if find("elicitation.url").is_none() => find("elicitation"),
            _ => find(path),
        };
        value.is_some_and(|it| it.kind() != Kind::Null && it.as_bool() != Some(false))
    }

    /// The keys of `extensions`, unless the log has shortened it.
    pub fn extensions(&self) -> Option<Vec<String>> {
        let declared = self.0.root().get("extensions");
        let keys = declared.into_iter().flat_map(Json::members).filter_map(|(key, _)| key.as_str());
        (!declared.is_some_and(Json::is_elided)).then(|| keys.map(Into::into).collect())
    }

    /// Whether `extensions` has this key, which may itself contain dots.
    pub fn has_extension(&self, identifier: &str) -> bool {
        let extensions = self.0.root().get("extensions");
        extensions.is_some_and(|it| it.is_elided() || it.get(identifier).is_some())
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
        let parse = || Some(Arc::new(Capabilities(Document::parse(declared.raw()).ok()?)));
        self.0.get_or_insert_with(hash(declared.raw()), parse).clone()
    }
}
