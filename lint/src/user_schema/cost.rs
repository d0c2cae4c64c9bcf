//! Refuses a schema that would take exponential time, before the validator meets it.
//!
//! The validator cannot be interrupted. So this does a dry run of its walk, which takes every
//! branch and asserts nothing, and gives up when that has cost too much.

use foldhash::HashMap;
use mcplumb_scan::json::Json;

use super::structure::{Target, children, subschemas, targets};

const BASE_STEPS: usize = 50_000;
const STEPS_PER_BYTE: usize = 20;
/// Schemas applied one within another. A cycle of references reaches this at once.
const MAX_DEPTH: usize = 200;
/// Compiling recurses through references.
const MAX_REFERENCES: usize = 1_000;

const UNEVALUATED: [&str; 2] = ["unevaluatedProperties", "unevaluatedItems"];
const REFERENCES: [&str; 3] = ["$ref", "$dynamicRef", "$recursiveRef"];

fn uses(schema: Json<'_>, keywords: &[&str]) -> bool {
    keywords.iter().any(|keyword| schema.get(keyword).is_some())
}

/// Only references and `unevaluated…` make validation visit a subschema more than once.
pub(super) fn can_explode(root: Json<'_>) -> bool {
    subschemas(root).into_iter().any(|it| uses(it, &REFERENCES) || uses(it, &UNEVALUATED))
}

/// Whether no subschema expands without end in place.
pub(super) fn is_compilable(root: Json<'_>) -> bool {
    let mut run = DryRun::new(root, root);
    let schemas = run.subschemas.clone();
    let mut distinct: Vec<_> =
        schemas.iter().filter_map(|it| Some(it.get("$ref")?.raw())).collect();
    distinct.sort_unstable();
    distinct.dedup();
    distinct.len() <= MAX_REFERENCES && schemas.iter().all(|it| run.apply(*it, None, 0).is_some())
}

pub(super) fn is_affordable(root: Json<'_>, content: Json<'_>) -> bool {
    DryRun::new(root, content).apply(root, Some(content), 0).is_some()
}

struct DryRun<'a> {
    subschemas: Vec<Json<'a>>,
    /// By the reference's text.
    targets: HashMap<&'a str, Vec<Json<'a>>>,
    steps_left: usize,
}

impl<'a> DryRun<'a> {
    fn new(root: Json<'a>, input: Json<'_>) -> Self {
        let steps_left = BASE_STEPS + STEPS_PER_BYTE * input.raw().len();
        Self { subschemas: subschemas(root), targets: HashMap::default(), steps_left }
    }

    fn apply(&mut self, schema: Json<'a>, value: Option<Json<'_>>, depth: usize) -> Option<()> {
        self.steps_left = self.steps_left.checked_sub(1).filter(|_| depth < MAX_DEPTH)?;
        // To learn what is left unevaluated, the validator applies the other keywords again.
        for _ in 0..if uses(schema, &UNEVALUATED) { 2 } else { 1 } {
            for reference in REFERENCES.iter().filter_map(|keyword| schema.get(keyword)) {
                let find = || targets(&self.subschemas, &reference.as_str().unwrap_or_default());
                let found = self.targets.entry(reference.raw()).or_insert_with(find).clone();
                found.into_iter().try_for_each(|target| self.apply(target, value, depth + 1))?;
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
