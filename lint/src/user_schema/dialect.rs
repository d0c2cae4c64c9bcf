//! Checks a schema against its dialect, and hides how the validator's dialects differ.

use jsonschema::Draft;
use jsonschema::error::ValidationErrorKind;
use mcplumb_scan::json::Json;
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use serde_json::Value;

use super::plain::is_plainly_valid;
use super::structure::subschemas;
use super::violation::{self, Violation};

pub(crate) const UNKNOWN_DIALECT: &str = "a tool's schema is in an unknown dialect";

/// What may not stand in the fragment of a URI, besides non-ASCII characters.
const NOT_IN_URI: &AsciiSet = &CONTROLS
    .add(b' ')
    .add(b'"')
    .add(b'<')
    .add(b'>')
    .add(b'[')
    .add(b'\\')
    .add(b']')
    .add(b'^')
    .add(b'`')
    .add(b'{')
    .add(b'|')
    .add(b'}');

/// The dialects that a schema may be in, the likeliest first; none if it names an unknown one.
pub(super) fn dialects(schema: &Value, has_default: bool) -> Vec<Draft> {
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
pub(crate) fn meta_violations<'a>(
    schema: Json<'a>,
    subschemas: &[Json<'a>],
    has_default_dialect: bool,
) -> Option<Vec<Violation<'a>>> {
    if is_plainly_valid(subschemas) {
        return Some(Vec::new());
    }
    let value = schema.to_value();
    let dialects = dialects(&value, has_default_dialect);
    let first = *dialects.first()?;
    if dialects.iter().any(|dialect| meta_validator(*dialect).is_valid(&value)) {
        return Some(Vec::new());
    }
    // Only the older dialects check the format of references and patterns. Those have their own
    // checks, which are the same in all.
    let is_format = |kind: &ValidationErrorKind| match kind {
        ValidationErrorKind::PropertyNames { error } => {
            matches!(error.kind(), ValidationErrorKind::Format { .. })
        }
        _ => matches!(kind, ValidationErrorKind::Format { .. }),
    };
    let violations = |dialect| {
        violation::locate(schema, None, meta_validator(dialect).iter_errors(&value), is_format)
    };
    let is_valid = dialects.into_iter().any(|dialect| violations(dialect).is_empty());
    Some(if is_valid { Vec::new() } else { violations(first) })
}

/// The schema as the validator needs it, to read it as clients do in every dialect.
///
/// `spells_boundaries` is for the backtracking engine, whose `\b` is not limited to ASCII.
pub(super) fn normalize(
    schema: Json<'_>,
    spells_boundaries: bool,
    has_dependencies: bool,
) -> Value {
    let mut value = schema.to_value();
    for subschema in subschemas(schema) {
        let Some(Value::Object(keywords)) = value.pointer_mut(&schema.pointer_to(subschema)) else {
            continue;
        };
        // These are assertions up to draft-07, and annotations since.
        keywords.retain(|keyword, _| !matches!(&**keyword, "contentEncoding" | "contentMediaType"));
        keywords.retain(|keyword, _| has_dependencies || keyword != "dependencies");
        if let Some(Value::String(reference)) = keywords.get_mut("$ref") {
            *reference = utf8_percent_encode(reference, NOT_IN_URI).to_string();
        }
        if spells_boundaries && let Some(Value::String(pattern)) = keywords.get_mut("pattern") {
            *pattern = spell_out_word_boundaries(pattern);
        }
    }
    value
}

fn spell_out_word_boundaries(pattern: &str) -> String {
    let (mut spelled, mut in_class) = (String::new(), false);
    let mut characters = pattern.chars();
    while let Some(character) = characters.next() {
        in_class = (in_class || character == '[') && character != ']';
        match (character == '\\').then(|| characters.next()).flatten() {
            Some('b') if !in_class => spelled += r"(?:(?<=\w)(?!\w)|(?<!\w)(?=\w))",
            Some('B') if !in_class => spelled += r"(?:(?<=\w)(?=\w)|(?<!\w)(?!\w))",
            escaped => spelled.extend([character].into_iter().chain(escaped)),
        }
    }
    spelled
}
