//! Refuses a schema that would take exponential time, before the validator meets it.
//!
//! The validator cannot be interrupted. So this rehearses its walk, taking every branch and
//! asserting nothing, and gives up when that has cost too much.

use mcplumb_scan::json::Json;

use super::structure::{Target, children, follow, subschemas};

const BASE_STEPS: usize = 50_000;
const STEPS_PER_BYTE: usize = 20;
/// Schemas applied one within another. A cycle of references reaches this at once.
const MAX_DEPTH: usize = 200;
/// Compiling recurses through references.
const MAX_REFERENCES: usize = 1_000;

const UNEVALUATED: [&str; 2] = ["unevaluatedProperties", "unevaluatedItems"];
const DYNAMIC: [&str; 2] = ["$dynamicRef", "$recursiveRef"];

fn uses(schema: Json<'_>, keywords: &[&str]) -> bool {
    keywords.iter().any(|keyword| schema.get(keyword).is_some())
}

pub(super) fn can_explode(root: Json<'_>) -> bool {
    subschemas(root)
        .into_iter()
        .any(|it| uses(it, &["$ref"]) || uses(it, &UNEVALUATED) || uses(it, &DYNAMIC))
}

/// Whether the rehearsal can follow every reference, and no schema expands without end in place.
pub(super) fn is_compilable(root: Json<'_>) -> bool {
    let schemas = subschemas(root);
    let mut rehearsal =
        Rehearsal { root, steps_left: BASE_STEPS + STEPS_PER_BYTE * root.raw().len() };
    schemas.iter().filter(|schema| uses(**schema, &["$ref"])).count() <= MAX_REFERENCES
        && schemas.iter().skip(1).all(|schema| !uses(*schema, &["$id"]))
        && schemas.iter().all(|it| !uses(*it, &DYNAMIC) && rehearsal.apply(*it, None, 0).is_some())
}

pub(super) fn is_affordable(root: Json<'_>, content: Json<'_>) -> bool {
    let steps_left = BASE_STEPS + STEPS_PER_BYTE * content.raw().len();
    Rehearsal { root, steps_left }.apply(root, Some(content), 0).is_some()
}

struct Rehearsal<'a> {
    root: Json<'a>,
    steps_left: usize,
}

impl Rehearsal<'_> {
    fn apply(&mut self, schema: Json<'_>, value: Option<Json<'_>>, depth: usize) -> Option<()> {
        self.steps_left = self.steps_left.checked_sub(1).filter(|_| depth < MAX_DEPTH)?;
        // To learn what is left unevaluated, the validator applies the other keywords again.
        for _ in 0..if uses(schema, &UNEVALUATED) { 2 } else { 1 } {
            if let Some(reference) = schema.get("$ref").and_then(|it| it.as_str()) {
                self.apply(follow(self.root, &reference)?, value, depth + 1)?;
            }
            for (target, key, child) in children(schema) {
                match (target, value) {
                    (Target::Itself, _) => self.apply(child, value, depth + 1)?,
                    (Target::Member, Some(value)) => {
                        if let Some(member) = value.get(&key.as_str()?) {
                            self.apply(child, Some(member), depth + 1)?;
                        }
                    }
                    (Target::Children, Some(value)) => {
                        let mut parts = value.members().map(|(_, it)| it).chain(value.items());
                        parts.try_for_each(|part| self.apply(child, Some(part), depth + 1))?;
                    }
                    _ => {}
                }
            }
        }
        Some(())
    }
}
