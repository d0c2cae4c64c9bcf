//! The values that every language must keep whole or reject.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::Path;

use anyhow::{Context as _, Result, ensure};
use mcplumb_codegen::Language;
use mcplumb_codegen::lower::names::snake;
use mcplumb_schema::{Definition, Revision, Schema, Source};
use mcplumb_testkit::{Generator, Mutator, Oracle, random_value};
use serde_json::{Value, json};

use super::subjects::{Input, Subject, recordings};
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
    /// Whether an invalid value may be accepted too, as long as it is kept whole.
    pub is_tolerated: bool,
    /// The member that a union has to choose.
    pub variant: Option<String>,
    /// The keys and indices that the error has to name.
    pub path: Vec<String>,
}

pub fn gather(cx: &Context, subjects: &[Subject]) -> Result<Vec<Case>> {
    let mut cases = listed("draft", &cx.root.join("xtask/src/conformance/types/draft.jsonl"))?;
    if cx.has_shared("the listed cases for types") {
        cases.extend(listed("v2026_07_28", &cx.shared.join("cases/types/2026-07-28.jsonl"))?);
        cases.extend(listed("lenient", &cx.shared.join("cases/types/lenient.jsonl"))?);
        cases.extend(recorded(cx, subjects)?);
    }
    cases.extend(listed("lenient", &cx.root.join("xtask/src/conformance/types/lenient.jsonl"))?);
    for subject in ["since", "lenient"] {
        cases.extend(of_every_revision(subject)?);
    }
    cases.retain(|case| subjects.iter().any(|subject| subject.name == case.schema));
    for subject in subjects {
        let model = subject.model(&subject.options(Language::Rust))?;
        let mut add = |name: &str,
                       schema: &Schema,
                       definition,
                       accepts: &dyn Fn(&Value) -> bool| {
            let mut seen = HashSet::new();
            let values = seeded(schema, schema.definition(definition)).into_iter();
            cases.extend(values.filter(|value| seen.insert(value.to_string())).map(|value| Case {
                schema: subject.name.clone(),
                definition: name.to_owned(),
                // An edit may put anything under a key that only an older revision declares.
                valid: accepts(&value)
                    && model.rpc.as_ref().is_none_or(|it| it.versions.len() == 1),
                is_tolerated: subject.is_widened(),
                value,
                variant: None,
                path: Vec::new(),
            }));
        };
        ensure!(model.unenforced().is_empty(), "{:?}", model.unenforced());
        match &subject.input {
            Input::Protocol(schema, document) => {
                let oracle = Oracle::new(&with_local_references(document)?);
                for name in model.items().filter_map(|item| item.schema_name.as_ref()) {
                    // `--since` adds the definitions of older revisions.
                    let Some(definition) = schema.find(name) else { continue };
                    // A definition that the loader made for a `$ref` is not one of the document's.
                    let is_listed = definition.node.pointer.matches('/').count() <= 2;
                    if is_listed {
                        add(name, schema, definition.id, &|value| oracle.accepts(name, value));
                    }
                }
            }
            Input::Tools(tools) => {
                for tool in model.tools.iter().flatten() {
                    for (id, key) in
                        [(Some(tool.arguments), "inputSchema"), (tool.result, "outputSchema")]
                    {
                        let Some(name) = id.map(|id| &model.item(id).name) else { continue };
                        let document = &tools[&tool.name][key];
                        let oracle =
                            jsonschema::options().should_validate_formats(false).build(document)?;
                        let schema = Schema::standalone(key, name, document)?;
                        let root = schema.root().context("a tool's schema has no root")?.id;
                        add(name, &schema, root, &|value| oracle.is_valid(value));
                    }
                }
            }
        }
    }
    Ok(cases)
}

impl Case {
    fn valid(schema: &str, definition: &str, value: Value) -> Self {
        let (schema, definition) = (schema.to_owned(), definition.to_owned());
        Self {
            schema,
            definition,
            value,
            valid: true,
            is_tolerated: false,
            variant: None,
            path: Vec::new(),
        }
    }
}

/// Valid values of each released revision, which `--since` has to keep.
fn of_every_revision(subject: &str) -> Result<Vec<Case>> {
    let mut cases = Vec::new();
    for revision in Revision::RELEASED {
        let schema = Source::from(*revision).load()?;
        let mut generator = Generator::new(&schema, SEED);
        for definition in schema.definitions() {
            let members = schema.members(&definition.node);
            let is_message = members
                .iter()
                .all(|it| schema.object(it).is_some_and(|it| it.property("method").is_some()));
            for mut value in generator.cover(&definition.node) {
                if is_message && !revision.profile().has_typed_envelopes {
                    value["jsonrpc"] = "2.0".into();
                    if definition.name.ends_with("Request") {
                        value["id"] = 1.into();
                    }
                }
                cases.push(Case::valid(subject, &definition.name, value));
            }
        }
    }
    Ok(cases)
}

/// Every message of the real servers' recordings, as its method's own type.
fn recorded(cx: &Context, subjects: &[Subject]) -> Result<Vec<Case>> {
    let subject = subjects.iter().find(|it| it.name == "lenient").context("no lenient subject")?;
    let model = subject.model(&subject.options(Language::Rust))?;
    let name = |id| model.item(id).schema_name.clone().unwrap_or_default();
    let mut cases = Vec::new();
    for path in recordings(cx)? {
        let mut results = HashMap::new();
        for line in fs::read_to_string(path)?.lines() {
            let entry: Value = line.parse()?;
            let Some(message) = entry.get("message") else { continue };
            let request = format!("{} {}", entry["session"], message["id"]);
            let mut add = |definition: &str, value: &Value| {
                cases.push(Case::valid("lenient", definition, value.clone()))
            };
            add("JSONRPCMessage", message);
            if let Some(method) = model.methods.iter().find(|it| message["method"] == *it.name) {
                add(&name(method.message), message);
                results.extend(method.result.map(|id| (request, name(id))));
            } else if let Some((result, definition)) =
                message.get("result").zip(results.get(&request))
            {
                add(definition, result);
            }
        }
    }
    ensure!(
        cases.iter().any(|it| it.definition == "ListToolsResult"),
        "no recorded result was paired"
    );
    Ok(cases)
}

/// MCP Apps pastes whole documents into its `$defs`, and their references still start at their own
/// root. mcplumb reads them as they are meant, but the validator needs them rewritten.
fn with_local_references(document: &Value) -> Result<Value> {
    let mut document = document.clone();
    let definitions = document.get_mut("$defs").and_then(Value::as_object_mut);
    for (name, definition) in definitions.into_iter().flatten() {
        let mut text = definition.to_string();
        for local in definition["$defs"].as_object().into_iter().flat_map(|table| table.keys()) {
            text = text.replace(
                &format!("\"#/$defs/{local}\""),
                &format!("\"#/$defs/{name}/$defs/{local}\""),
            );
        }
        *definition = text.parse()?;
    }
    Ok(document)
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
            is_tolerated: false,
            variant: row["variant"].as_str().map(str::to_owned),
            path: path.map(str::to_owned).collect(),
        })
    };
    ensure!(!text.is_empty(), "{} is empty", file.display());
    text.lines().map(case).collect()
}

fn seeded(schema: &Schema, definition: &Definition) -> Vec<Value> {
    let seed = SEED + definition.id.index() as u64;
    let mut generator = Generator::new(schema, seed).with_unknown_keys();
    let mut mutator = Mutator::new(schema, seed);
    let mut valid = generator.cover(&definition.node);
    valid.extend(generator.values(&definition.node, RANDOM_VALUES));
    let mut values = vec![json!(null), json!(true), json!(1), json!("1"), json!([]), json!({})];
    // The generator cannot meet every mixture of keywords, but chance often does.
    if definition.name.strip_prefix('D').is_some_and(|number| number.parse::<u32>().is_ok()) {
        let mut rng = fastrand::Rng::with_seed(seed);
        values.extend((0..80).map(|_| random_value(&mut rng, 2)));
    }
    for value in &valid {
        values.extend((0..EDITS_OF_EACH_VALUE).map(|_| mutator.mutate(value)));
    }
    let size = |value: &&Value| value.to_string().len();
    let small = valid.iter().filter(|value| size(value) <= SMALL_VALUE).max_by_key(size);
    values.extend(small.into_iter().flat_map(|value| mutator.mutants(value)));

    let declared = schema.object(&definition.node).into_iter().flat_map(|it| &it.properties);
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
