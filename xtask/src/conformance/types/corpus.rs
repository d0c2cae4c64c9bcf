//! The values that every language must keep whole or reject.

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use anyhow::{Context as _, Result, ensure};
use mcplumb_codegen::Language;
use mcplumb_codegen::lower::names::snake;
use mcplumb_schema::Definition;
use mcplumb_testkit::{Generator, Mutator, Oracle};
use serde_json::{Value, json};

use super::Subject;
use crate::context::Context;

const SEED: u64 = 2293;
const RANDOM_VALUES: usize = 3;
const EDITS_OF_EACH_VALUE: usize = 4;
/// A value up to this many bytes gets every edit at every place.
const SMALL_VALUE: usize = 120;

/// Keys that mean something to one of the languages.
const RISKY_KEYS: &str = "__proto__ constructor toString model_config model_fields __class__ \
    __pydantic_extra__ self cls Extra";

pub struct Case {
    pub schema: String,
    pub definition: String,
    pub value: Value,
    pub valid: bool,
    /// The member that a union has to choose.
    pub variant: Option<String>,
    /// The keys and indices that the error has to name.
    pub path: Vec<String>,
}

pub fn gather(cx: &Context, subjects: &[Subject]) -> Result<Vec<Case>> {
    let mut cases = listed("v2026_07_28", &cx.shared.join("cases/types/2026-07-28.jsonl"))?;
    cases.extend(listed("draft", &cx.root.join("xtask/src/conformance/types/draft.jsonl"))?);
    cases.retain(|case| subjects.iter().any(|subject| subject.name == case.schema));
    for subject in subjects {
        let oracle = Oracle::new(&subject.source.document()?);
        let mut generator = Generator::new(&subject.schema, SEED).with_unknown_keys();
        let mut mutator = Mutator::new(&subject.schema, SEED);
        let model = subject.model(Language::Rust)?;
        for name in model.items().filter_map(|item| item.schema_name.as_ref()) {
            let definition = subject.schema.find(name).context("an item has no definition")?;
            let mut seen = HashSet::new();
            let values = seeded(subject, definition, &mut generator, &mut mutator).into_iter();
            cases.extend(values.filter(|value| seen.insert(value.to_string())).map(|value| Case {
                schema: subject.name.clone(),
                definition: name.clone(),
                valid: oracle.accepts(name, &value),
                value,
                variant: None,
                path: Vec::new(),
            }));
        }
    }
    Ok(cases)
}

fn listed(schema: &str, file: &Path) -> Result<Vec<Case>> {
    let text = fs::read_to_string(file).with_context(|| file.display().to_string())?;
    let case = |line| {
        let row: Value = serde_json::from_str(line)?;
        let path = row["at"].as_str().unwrap_or_default().split('/').skip(1);
        Ok(Case {
            schema: schema.to_owned(),
            definition: row["type"].as_str().context("a case has no type")?.to_owned(),
            value: row["value"].clone(),
            valid: row["want"] == "keep",
            variant: row["variant"].as_str().map(str::to_owned),
            path: path.map(str::to_owned).collect(),
        })
    };
    ensure!(!text.is_empty(), "{} is empty", file.display());
    text.lines().map(case).collect()
}

fn seeded(
    subject: &Subject,
    definition: &Definition,
    generator: &mut Generator,
    mutator: &mut Mutator,
) -> Vec<Value> {
    let mut valid = generator.cover(&definition.node);
    valid.extend(generator.values(&definition.node, RANDOM_VALUES));
    let mut values = vec![json!(null), json!(true), json!(1), json!("1"), json!([]), json!({})];
    for value in &valid {
        values.extend((0..EDITS_OF_EACH_VALUE).map(|_| mutator.mutate(value)));
    }
    let size = |value: &&Value| value.to_string().len();
    let small = valid.iter().filter(|value| size(value) <= SMALL_VALUE).max_by_key(size);
    values.extend(small.into_iter().flat_map(|value| mutator.mutants(value)));

    let declared =
        subject.schema.object(&definition.node).into_iter().flat_map(|it| &it.properties);
    let declared: Vec<_> = declared.map(|property| property.name.as_str()).collect();
    for value in
        [valid.iter().min_by_key(size), valid.iter().max_by_key(size)].into_iter().flatten()
    {
        values.extend(
            [json!(1), json!("text")].map(|extra| with_risky_keys(value, &declared, extra)),
        );
    }
    values.extend(valid);
    values
}

/// Adds keys that a careless decoder takes for `declared` ones, or for part of the language.
fn with_risky_keys(value: &Value, declared: &[&str], extra: Value) -> Value {
    let mut value = value.clone();
    if let Some(object) = value.as_object_mut() {
        let twins = declared.iter().flat_map(|key| [snake(key), key.to_uppercase()]);
        for key in RISKY_KEYS.split(' ').map(str::to_owned).chain(twins) {
            if !declared.contains(&key.as_str()) {
                object.insert(key, extra.clone());
            }
        }
    }
    value
}
