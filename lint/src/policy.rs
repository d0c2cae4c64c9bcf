//! How strictly an example is checked. Real traffic has no policy.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use mcplumb_scan::json::Json;
use mcplumb_schema::{Property, Revision, Schema};

use crate::rule::Rule;
use crate::typo::is_typo_of;

/// Every message of a revision needs these, so an abbreviated example leaves them out.
const BOILERPLATE: [&str; 4] = ["_meta", "resultType", "ttlMs", "cacheScope"];

#[derive(Clone, Default)]
pub(crate) struct Policy {
    /// The revision that the document describes.
    pub page_revision: Option<Revision>,
    /// Readers copy the example, so it should use only the fields that the schema declares.
    pub is_reference: bool,
    /// It may not be MCP, or may be wrong on purpose. Its findings are warnings, without fixes.
    pub is_doubtful: bool,
    pub completeness: Completeness,
    /// No other rule applies.
    pub only_rule: Option<&'static Rule>,
    pub rules_off: Vec<&'static Rule>,
    pub expectation: Option<Arc<Expectation>>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Completeness {
    #[default]
    Complete,
    /// It has no envelope, or is a request without `_meta`.
    Abbreviated,
    /// It visibly leaves things out.
    Shortened,
}

/// How to treat a required field that is absent.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Absence {
    Report,
    Warn,
    Ignore,
}

/// A block that is marked as wrong on purpose.
#[derive(Default)]
pub(crate) struct Expectation {
    /// The rules that it may break. Empty means any but those for leaks.
    pub rules: Vec<&'static Rule>,
    /// How many findings it has absorbed.
    pub met: AtomicU64,
}

impl Policy {
    pub fn doubtful(&self) -> Self {
        Self { is_doubtful: true, ..self.clone() }
    }

    pub fn allows(&self, rule: &Rule) -> bool {
        self.only_rule.is_none_or(|only| only == rule) && !self.rules_off.contains(&rule)
    }

    /// Counts a finding that the example is meant to have, and returns whether it is one.
    pub fn absorbs(&self, rule: &Rule) -> bool {
        let is_expected = |it: &&Arc<Expectation>| match &it.rules[..] {
            [] => !rule.is_about_leaks(),
            rules => rules.contains(&rule),
        };
        let expectation = self.expectation.as_ref().filter(is_expected);
        expectation.inspect(|it| _ = it.met.fetch_add(1, Relaxed)).is_some()
    }

    pub fn absence_of(&self, schema: &Schema, field: &Property, object: Json<'_>) -> Absence {
        let mut keys = object.members().filter_map(|(key, _)| key.as_str());
        match self.completeness {
            Completeness::Complete => Absence::Report,
            _ if keys.any(|key| is_typo_of(&key, &field.name)) => Absence::Warn,
            Completeness::Abbreviated if !is_boilerplate(schema, field) => Absence::Warn,
            _ => Absence::Ignore,
        }
    }
}

fn is_boilerplate(schema: &Schema, field: &Property) -> bool {
    let required = || {
        schema
            .object(&field.node)
            .into_iter()
            .flat_map(|it| &it.properties)
            .filter(|it| it.required)
    };
    let holds_only_meta = field.name == "params" && required().all(|it| it.name == "_meta");
    // The reserved keys of `_meta` have a slash.
    holds_only_meta || BOILERPLATE.contains(&&*field.name) || field.name.contains('/')
}
