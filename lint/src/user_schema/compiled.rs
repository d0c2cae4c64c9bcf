//! Applies a schema to a value.

use foldhash::HashSet;
use jsonschema::error::ValidationErrorKind;
use jsonschema::{Draft, PatternOptions, ValidationError, Validator};
use mcplumb_scan::json::{Document, Json};
use serde_json::json;

use super::cost;
use super::dialect::{UNKNOWN_DIALECT, dialects, normalize};
use super::violation::{self, Violation};
use crate::diagnostic::{Diagnostics, Site};

const MAX_BACKTRACKING: usize = 100_000;
/// Clients know these formats in every dialect, but the validator only since 2019-09.
const LATER_FORMATS: [&str; 2] = ["uuid", "duration"];

/// Why a schema cannot be applied.
#[derive(Clone, Copy)]
pub(crate) enum Unusable {
    Invalid,
    UnknownDialect,
    TooCostly,
}

impl Unusable {
    /// Notes that the value at `site` was not checked.
    pub fn record(self, site: Site, diagnostics: &mut Diagnostics<'_>) {
        match self {
            Self::Invalid => {
                diagnostics.skip("its schema is invalid, or refers to another document")
            }
            Self::UnknownDialect => diagnostics.skip(UNKNOWN_DIALECT),
            Self::TooCostly => diagnostics
                .exceed_limit("the value's schema is circular, or too costly to apply", site),
        }
    }
}

pub(super) struct CompiledSchema {
    document: Document,
    validator: Validator,
    /// The same as the TypeScript SDK reads it, with `format` and `dependencies` as assertions in
    /// every dialect. It is absent if the schema has neither.
    strict: Option<Validator>,
    can_explode: bool,
}

impl CompiledSchema {
    pub fn new(text: &str) -> Result<Self, Unusable> {
        let document = Document::parse(text).map_err(|_| Unusable::Invalid)?;
        let can_explode = cost::can_explode(document.root());
        if can_explode && !cost::is_compilable(document.root()) {
            return Err(Unusable::TooCostly);
        }
        let dialects = dialects(&document.root().to_value(), false);
        if dialects.is_empty() {
            return Err(Unusable::UnknownDialect);
        }
        let validator = build(document.root(), &dialects, false).ok_or(Unusable::Invalid)?;
        let may_differ = text.contains("\"format\"") || text.contains("\"dependencies\"");
        let strict = may_differ.then(|| build(document.root(), &dialects, true)).flatten();
        Ok(Self { document, validator, strict, can_explode })
    }

    pub fn violations<'a>(&self, content: Json<'a>) -> Result<Vec<Violation<'a>>, Unusable> {
        let schema = self.document.root();
        if self.can_explode && !cost::is_affordable(schema, content) {
            return Err(Unusable::TooCostly);
        }
        let value = content.to_value();
        let (validator, other) = match &self.strict {
            strict if !self.validator.is_valid(&value) => (&self.validator, strict.as_ref()),
            Some(strict) if !strict.is_valid(&value) => (strict, Some(&self.validator)),
            _ => return Ok(Vec::new()),
        };
        // Under `oneOf` or `not`, the strict reading may be the one that accepts a value.
        let path = |error: &ValidationError<'_>| error.instance_path().as_str().to_owned();
        let confirmed: Option<HashSet<_>> =
            other.map(|other| other.iter_errors(&value).map(|it| path(&it)).collect());
        let gave_up = |kind: &_| matches!(kind, ValidationErrorKind::BacktrackLimitExceeded { .. });
        let (disputed, certain): (Vec<_>, Vec<_>) = validator
            .iter_errors(&value)
            .partition(|error| confirmed.as_ref().is_some_and(|it| !it.contains(&path(error))));
        let [mut found, disputed] = [certain, disputed]
            .map(|errors| violation::locate(content, Some(schema), errors.into_iter(), gave_up));
        found.extend(disputed.into_iter().map(|it| Violation { is_disputed: true, ..it }));
        if found.is_empty() { Err(Unusable::TooCostly) } else { Ok(found) }
    }
}

/// Prefers the engine for patterns that takes linear time, which lacks lookarounds.
fn build(schema: Json<'_>, dialects: &[Draft], is_strict: bool) -> Option<Validator> {
    [false, true].into_iter().find_map(|backtracks| {
        dialects.iter().find_map(|&dialect| {
            // 2019-09 has replaced `dependencies`, but the validator still applies it.
            let is_older = matches!(dialect, Draft::Draft4 | Draft::Draft6 | Draft::Draft7);
            let value = normalize(schema, backtracks, is_strict || is_older);
            let mut options = jsonschema::options().offline().with_draft(dialect);
            options = options.should_validate_formats(is_strict);
            for format in LATER_FORMATS.into_iter().filter(|_| is_strict) {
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
