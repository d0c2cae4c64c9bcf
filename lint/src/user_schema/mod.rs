//! The JSON Schemas that servers give for their tools. Nothing here fetches or reads a `$ref`.

mod cost;
mod structure;

use std::sync::{OnceLock, RwLock};

use foldhash::HashSet;
use jsonschema::error::ValidationErrorKind;
use jsonschema::{Draft, PatternOptions, ValidationError, Validator};
use mcplumb_scan::json::{Document, Json};
use serde_json::Value;

pub(crate) use structure::{Reference, references, subschemas};

/// One schema may have this many errors reported.
const MAX_ERRORS: usize = 20;
const MAX_BACKTRACKING: usize = 10_000;

/// A token, and what is wrong with it.
type Errors<'a> = Vec<(Json<'a>, String)>;

/// The dialects that a schema may be in, the likeliest first; none if it names an unknown one.
fn dialects(schema: &Value, has_default: bool) -> Vec<Draft> {
    match Draft::Draft202012.detect(schema) {
        Draft::Unknown => Vec::new(),
        named if has_default || schema.get("$schema").is_some() => vec![named],
        _ => vec![Draft::Draft202012, Draft::Draft7, Draft::Draft4],
    }
}

fn meta_validator(dialect: Draft) -> jsonschema::meta::MetaValidator<'static> {
    match dialect {
        Draft::Draft4 => jsonschema::draft4::meta::validator(),
        Draft::Draft6 => jsonschema::draft6::meta::validator(),
        Draft::Draft7 => jsonschema::draft7::meta::validator(),
        Draft::Draft201909 => jsonschema::draft201909::meta::validator(),
        _ => jsonschema::draft202012::meta::validator(),
    }
}

/// Where `schema` breaks the rules of its dialect. `None` if that is unknown.
pub(crate) fn meta_errors(schema: Json<'_>, has_default_dialect: bool) -> Option<Errors<'_>> {
    let value = schema.to_value();
    let dialects = dialects(&value, has_default_dialect);
    let first = *dialects.first()?;
    if dialects.into_iter().any(|dialect| meta_validator(dialect).is_valid(&value)) {
        return Some(Vec::new());
    }
    Some(locate(schema, meta_validator(first).iter_errors(&value)))
}

/// One error for each token, without the user's values in its text.
fn locate<'a, 'e>(root: Json<'a>, errors: impl Iterator<Item = ValidationError<'e>>) -> Errors<'a> {
    let mut located: Errors<'a> = Vec::new();
    for error in errors.take(MAX_ERRORS) {
        let error = likeliest_cause(&error);
        let at = root.at(error.instance_path().as_str()).unwrap_or(root);
        if !located.iter().any(|(other, _)| other.same(at)) {
            located.push((at, error.masked_with("the value").to_string()));
        }
    }
    located
}

/// In a union, the branch that got deepest into the value is the one that was meant.
fn likeliest_cause<'e, 'i>(error: &'e ValidationError<'i>) -> &'e ValidationError<'i> {
    let (ValidationErrorKind::AnyOf { context } | ValidationErrorKind::OneOfNotValid { context }) =
        error.kind()
    else {
        return error;
    };
    let causes = context.iter().rev().filter_map(|branch| branch.first()).map(likeliest_cause);
    let depth = |cause: &&ValidationError<'_>| cause.instance_path().as_str().matches('/').count();
    causes.max_by_key(depth).unwrap_or(error)
}

/// Hashes of the schemas that have passed every check.
#[derive(Default)]
pub(crate) struct SoundSchemas(RwLock<HashSet<u64>>);

impl SoundSchemas {
    const MAX_KEPT: usize = 100_000;

    pub fn contains(&self, key: u64) -> bool {
        self.0.read().is_ok_and(|keys| keys.contains(&key))
    }

    pub fn insert(&self, key: u64) {
        if let Some(mut keys) = self.0.write().ok().filter(|keys| keys.len() < Self::MAX_KEPT) {
            keys.insert(key);
        }
    }
}

/// A tool's `outputSchema`, compiled when a result first needs it.
pub(crate) struct OutputSchema {
    text: String,
    compiled: OnceLock<Result<Compiled, &'static str>>,
}

struct Compiled {
    document: Document,
    validator: Validator,
    /// Only references and `unevaluated…` make validation visit a subschema more than once.
    can_explode: bool,
}

const UNUSABLE: &str = "the tool's outputSchema is invalid, or refers to another document";
const TOO_COSTLY: &str = "the tool's outputSchema is circular, or too costly to apply";

impl OutputSchema {
    pub fn new(schema: Json<'_>) -> Self {
        Self { text: schema.raw().to_owned(), compiled: OnceLock::new() }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// Where `content` does not match, or why that cannot be said.
    pub fn errors<'a>(&self, content: Json<'a>) -> Result<Errors<'a>, &'static str> {
        let compiled = self.compiled.get_or_init(|| self.compile()).as_ref().map_err(|why| *why)?;
        if compiled.can_explode && !cost::is_affordable(compiled.document.root(), content) {
            return Err(TOO_COSTLY);
        }
        let value = content.to_value();
        if compiled.validator.is_valid(&value) {
            return Ok(Vec::new());
        }
        let errors = compiled.validator.iter_errors(&value);
        let gave_up = |error: &ValidationError<'_>| {
            matches!(error.kind(), ValidationErrorKind::BacktrackLimitExceeded { .. })
        };
        let located = locate(content, errors.filter(|error| !gave_up(error)));
        if located.is_empty() { Err(TOO_COSTLY) } else { Ok(located) }
    }

    fn compile(&self) -> Result<Compiled, &'static str> {
        let document = Document::parse(self.text.as_str()).map_err(|_| UNUSABLE)?;
        let can_explode = cost::can_explode(document.root());
        if can_explode && !cost::is_compilable(document.root()) {
            return Err(TOO_COSTLY);
        }
        let value = document.root().to_value();
        let build = |dialect| {
            let patterns = PatternOptions::fancy_regex().backtrack_limit(MAX_BACKTRACKING);
            let options = jsonschema::options().offline().with_draft(dialect);
            options.should_validate_formats(false).with_pattern_options(patterns).build(&value).ok()
        };
        let validator = dialects(&value, false).into_iter().find_map(build).ok_or(UNUSABLE)?;
        Ok(Compiled { document, validator, can_explode })
    }
}
