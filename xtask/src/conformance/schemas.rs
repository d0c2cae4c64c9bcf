//! Our statement of each revision against the official one, which gets only the errata.

use std::collections::BTreeSet;
use std::fs;

use anyhow::{Context as _, Result, bail, ensure};
use mcplumb_schema::{Extension, Node, Origin, Proposal, Revision, Schema, Shape, Source};
use mcplumb_testkit::{Generator, Mutator, Oracle};
use serde_json::Value;

use crate::context::Context;
use crate::toolchains;

/// Larger values get random edits only; their named parts are tested in their own right.
const SMALL_VALUE: usize = 300;
const EDITS_OF_A_LARGE_VALUE: usize = 10;

pub fn run(cx: &Context) -> Result<()> {
    let examples = examples(cx)?;
    let official = |revision: Revision, proposals: &[Proposal]| Source {
        proposals: proposals.to_vec(),
        ..Origin::File(cx.shared.join(format!("spec/schema/{revision}/schema.json"))).into()
    };
    for &revision in Revision::RELEASED {
        compare(&revision.into(), &official(revision, &[]), &examples)?;
    }
    compare(&Revision::DRAFT.into(), &official(Revision::LATEST, &Proposal::ALL), &examples)?;
    if cx.has_shared("the tasks extension, and the search for copied sentences") {
        tasks_extension(cx)?;
        print!("{}", toolchains::run(&mut cx.tool("check-own-words"))?);
    }
    Ok(())
}

/// Our statement of the tasks extension must put the same on the wire as the official one.
fn tasks_extension(cx: &Context) -> Result<()> {
    let load = |it| Source { extensions: vec![it], ..Revision::V2026_07_28.into() }.load();
    let official = Extension::File(cx.shared.join("spec/extensions/tasks/schema.json"));
    let diff = mcplumb_diff::compare(&load(Extension::TASKS)?, &load(official)?);
    let ids: Vec<_> = diff.changes.iter().map(|change| &change.id).collect();
    ensure!(ids.is_empty(), "our tasks extension differs from the official one: {ids:?}");
    Ok(())
}

/// The official examples, each with the name of its type.
fn examples(cx: &Context) -> Result<Vec<(String, Value)>> {
    let mut examples = Vec::new();
    for folder in fs::read_dir(cx.shared.join("spec/schema/2026-07-28/examples"))? {
        let folder = folder?;
        for file in fs::read_dir(folder.path())? {
            let value = serde_json::from_slice(&fs::read(file?.path())?)?;
            examples.push((folder.file_name().to_string_lossy().into_owned(), value));
        }
    }
    ensure!(!examples.is_empty(), "found no official examples");
    Ok(examples)
}

fn compare(ours: &Source, official: &Source, examples: &[(String, Value)]) -> Result<()> {
    let pair = Pair { ours: ours.load()?, official: official.load()? };
    let oracle = Oracle::new(&official.document()?);
    let checked = pair.same_structure().and_then(|()| pair.same_verdicts(&oracle, examples));
    let (accepted, rejected) = checked.with_context(|| format!("{ours} is not {official}"))?;
    let definitions = pair.ours.definitions().len();
    println!("{ours}: {definitions} definitions; both accept {accepted} and reject {rejected}");
    Ok(())
}

struct Pair {
    ours: Schema,
    official: Schema,
}

impl Pair {
    /// Returns how many values both accept, and how many both reject. The official document is
    /// judged as it stands and ours as the loader understood it, so the loader is on trial too.
    fn same_verdicts(&self, oracle: &Oracle, examples: &[(String, Value)]) -> Result<(u32, u32)> {
        let our_oracle = Oracle::new(&self.ours.to_json());
        let schemas = [&self.ours, &self.official];
        let mut generators = schemas.map(|schema| Generator::new(schema, 1).with_unknown_keys());
        let mut mutator = Mutator::new(&self.official, 1);
        let (mut accepted, mut rejected) = (0, 0);
        for (index, definition) in self.ours.definitions().iter().enumerate() {
            let name = &definition.name;
            let examples = examples.iter().filter(|(of, _)| of == name);
            let mut seeds: Vec<_> = examples.map(|(_, value)| value.clone()).collect();
            for (generator, schema) in generators.iter_mut().zip(schemas) {
                seeds.extend(generator.cover(&schema.definitions()[index].node));
            }
            for seed in seeds {
                let mutants = if seed.to_string().len() <= SMALL_VALUE {
                    mutator.mutants(&seed)
                } else {
                    (0..EDITS_OF_A_LARGE_VALUE).map(|_| mutator.mutate(&seed)).collect()
                };
                for value in mutants.iter().chain([&seed]) {
                    match (our_oracle.accepts(name, value), oracle.accepts(name, value)) {
                        (true, true) => accepted += 1,
                        (false, false) => rejected += 1,
                        (true, false) => bail!("only our {name} accepts {value}"),
                        (false, true) => bail!("only our {name} rejects {value}"),
                    }
                }
            }
        }
        Ok((accepted, rejected))
    }

    /// What values cannot show: the same names, methods, formats and defaults.
    fn same_structure(&self) -> Result<()> {
        self.same_set("definitions", |schema| {
            schema.definitions().iter().map(|it| it.name.clone()).collect()
        })?;
        self.same_set("methods", methods)?;
        for (ours, official) in self.ours.definitions().iter().zip(self.official.definitions()) {
            let theirs = self.official.resolve(&official.node);
            ensure!(self.same_node(&ours.node, theirs), "{} is built differently", ours.name);
        }
        Ok(())
    }

    fn same_set(&self, what: &str, of: impl Fn(&Schema) -> BTreeSet<String>) -> Result<()> {
        let (ours, official) = (of(&self.ours), of(&self.official));
        let odd: Vec<_> = ours.symmetric_difference(&official).collect();
        ensure!(odd.is_empty(), "the {what} differ: {odd:?}");
        Ok(())
    }

    /// We may name a type that the official schema spells out, but not the reverse.
    fn same_node(&self, ours: &Node, official: &Node) -> bool {
        let same_shape = match (&ours.shape, &official.shape) {
            // Both tables hold the same names in the same order.
            (Shape::Ref(a), Shape::Ref(b)) => a == b,
            (Shape::Ref(_), _) => self.same_node(self.ours.resolve(ours), official),
            (Shape::Number(a), Shape::Number(b)) => a == b,
            (Shape::String(a), Shape::String(b)) => a == b,
            (Shape::Literals(a), Shape::Literals(b)) => same_members(a, b, Value::eq),
            (Shape::Union(a), Shape::Union(b)) => same_members(a, b, |a, b| self.same_node(a, b)),
            (Shape::Array(a), Shape::Array(b)) => {
                a.max_items == b.max_items && self.same_node(&a.items, &b.items)
            }
            (Shape::Object(a), Shape::Object(b)) => {
                self.same_node(&a.additional, &b.additional)
                    && same_members(&a.properties, &b.properties, |a, b| {
                        (&a.name, a.required) == (&b.name, b.required)
                            && self.same_node(&a.node, &b.node)
                    })
            }
            (a, b) => std::mem::discriminant(a) == std::mem::discriminant(b),
        };
        same_shape && ours.default == official.default
    }
}

fn same_members<T>(ours: &[T], official: &[T], same: impl Fn(&T, &T) -> bool) -> bool {
    ours.len() == official.len() && official.iter().all(|b| ours.iter().any(|a| same(a, b)))
}

/// Each method, with all that was derived about it.
fn methods(schema: &Schema) -> BTreeSet<String> {
    schema.methods().iter().map(|method| format!("{method:?}")).collect()
}
