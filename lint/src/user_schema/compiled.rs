//! Applies a schema to a value.

use jsonschema::error::ValidationErrorKind;
use jsonschema::{PatternOptions, Validator};
use mcplumb_scan::json::{Document, Json};
use serde_json::json;

use super::cost;
use super::dialect::{dialects, normalize};
use super::violation::{self, Violation};
use crate::diagnostic::{Diagnostics, Site};

const MAX_BACKTRACKING: usize = 100_000;
/// Clients know these formats in every dialect, but the validator only since 2019-09.
const LATER_FORMATS: [&str; 2] = ["uuid", "duration"];

/// Why a schema cannot be applied.
#[derive(Clone, Copy)]
pub(crate) enum Unusable {
    Invalid,
    TooCostly,
}

impl Unusable {
    /// Notes that the value at `site` was not checked.
    pub fn record(self, site: Site, diagnostics: &mut Diagnostics<'_>) {
        match self {
            Self::Invalid => {
                diagnostics.skip("its schema is invalid, or refers to another document")
            }
            Self::TooCostly => diagnostics
                .exceed_limit("the value's schema is circular, or too costly to apply", site),
        }
    }
}

pub(super) struct CompiledSchema {
    document: Document,
    validator: Validator,
    /// The same with `format` as an assertion, if the schema has any.
    with_formats: Option<Validator>,
    can_explode: bool,
}

impl CompiledSchema {
    pub fn new(text: &str) -> Result<Self, Unusable> {
        let document = Document::parse(text).map_err(|_| Unusable::Invalid)?;
        let can_explode = cost::can_explode(document.root());
        if can_explode && !cost::is_compilable(document.root()) {
            return Err(Unusable::TooCostly);
        }
        let validator = build(document.root(), false).ok_or(Unusable::Invalid)?;
        let with_formats =
            text.contains("\"format\"").then(|| build(document.root(), true)).flatten();
        Ok(Self { document, validator, with_formats, can_explode })
    }

    pub fn violations<'a>(&self, content: Json<'a>) -> Result<Vec<Violation<'a>>, Unusable> {
        let schema = self.document.root();
        if self.can_explode && !cost::is_affordable(schema, content) {
            return Err(Unusable::TooCostly);
        }
        let value = content.to_value();
        let (validator, is_format) = match &self.with_formats {
            _ if !self.validator.is_valid(&value) => (&self.validator, false),
            Some(strict) if !strict.is_valid(&value) => (strict, true),
            _ => return Ok(Vec::new()),
        };
        let gave_up = |kind: &_| matches!(kind, ValidationErrorKind::BacktrackLimitExceeded { .. });
        let mut found =
            violation::locate(content, Some(schema), validator.iter_errors(&value), gave_up);
        found.iter_mut().for_each(|violation| violation.is_format = is_format);
        if found.is_empty() { Err(Unusable::TooCostly) } else { Ok(found) }
    }
}

/// Prefers the engine for patterns that takes linear time, which lacks lookarounds.
fn build(schema: Json<'_>, asserts_formats: bool) -> Option<Validator> {
    [false, true].into_iter().find_map(|backtracks| {
        let value = normalize(schema, backtracks);
        dialects(&value, false).into_iter().find_map(|dialect| {
            let mut options = jsonschema::options().offline().with_draft(dialect);
            options = options.should_validate_formats(asserts_formats);
            for format in LATER_FORMATS.into_iter().filter(|_| asserts_formats) {
                let later = jsonschema::options().should_validate_formats(true);
                let later = later.build(&json!({"format": format})).ok()?;
                options =
                    options.with_format(format, move |text: &str| later.is_valid(&text.into()));
            }
            let options = match backtracks {
                false => options.with_pattern_options(PatternOptions::regex()),
                true => options.with_pattern_options(
                    PatternOptions::fancy_regex().backtrack_limit(MAX_BACKTRACKING),
                ),
            };
            options.build(&value).ok()
        })
    })
}
