//! The schemas and servers that code is generated from.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context as _, Result};
use mcplumb_codegen::lower::Model;
use mcplumb_codegen::{Language, Options};
use mcplumb_schema::{Revision, Schema, Source};
use mcplumb_testkit::random_schema;
use serde_json::{Map, Value, json};

use crate::context::Context;

const RANDOM_DEFINITIONS: usize = 150;

pub struct Subject {
    /// An identifier in every language.
    pub name: String,
    pub input: Input,
    /// The options for every language.
    options: Options,
}

pub enum Input {
    /// The schema, and the document that it was loaded from.
    Protocol(Box<Schema>, Value),
    Tools(BTreeMap<String, Value>),
}

impl Subject {
    fn new(name: &str, source: &Source) -> Result<Self> {
        let input = match mcplumb_listing::read(source)? {
            Some(listing) => Input::Tools(listing.tools.context("a recording lists no tools")?),
            None => Input::Protocol(Box::new(source.load()?), source.document()?),
        };
        Ok(Self {
            name: name.replace(['-', '.'], "_"),
            input,
            options: Options::new(Language::Rust),
        })
    }

    /// A subject that is named after its file.
    fn file(path: &Path) -> Result<Self> {
        Self::new(&path.file_stem().unwrap_or_default().to_string_lossy(), &source(path)?)
    }

    fn with(mut self, change: impl FnOnce(&mut Options)) -> Self {
        change(&mut self.options);
        self
    }

    /// Whether the types may accept more than the schema does.
    pub fn is_widened(&self) -> bool {
        self.options.lenient || self.options.since.is_some()
    }

    pub fn options(&self, language: Language) -> Options {
        Options { language, ..self.options.clone() }
    }

    pub fn model(&self, options: &Options) -> Result<Model> {
        Ok(match &self.input {
            Input::Protocol(schema, _) => options.lower(schema)?,
            Input::Tools(tools) => options.lower_tools(&self.name, tools)?,
        })
    }

    /// Generates the code into a folder of this subject's name.
    pub fn write(&self, options: &Options, parent: &Path) -> Result<()> {
        let folder = parent.join(&self.name);
        fs::create_dir_all(&folder)?;
        for file in options.print(&self.model(options)?)? {
            fs::write(folder.join(file.name), file.text)?;
        }
        Ok(())
    }
}

/// `SUBJECTS=mixed,path/to/file.json` in the environment chooses some, and may add files. The
/// draft, `lenient` and the files in `codegen/tests` are always there, since the usage tests import them.
pub fn gather(cx: &Context) -> Result<Vec<Subject>> {
    let draft = Source::from(Revision::DRAFT);
    let (latest, oldest) = (Source::from(Revision::LATEST), Revision::RELEASED.first().copied());
    let shared = |name: &str, path: &str| Subject::new(name, &source(&cx.shared.join(path))?);
    let mut subjects = vec![
        Subject::new("completion", &draft)?.with(|it| it.only = vec!["CompleteRequest".into()]),
        Subject::new("since", &latest)?.with(|it| it.since = oldest),
        Subject::new("loose", &source(&write_random(cx)?)?)?.with(|it| it.lenient = true),
        Subject::file(&write_random(cx)?)?,
    ];
    for revision in Revision::RELEASED {
        subjects
            .push(shared(&format!("v{revision}"), &format!("spec/schema/{revision}/schema.json"))?);
    }
    if cx.has_shared("the official extensions and real servers' tools") {
        subjects.push(shared("pr_2293", "spec/pr-2293/after.json")?);
        subjects.push(shared("apps", "spec/extensions/apps/schema.json")?);
        subjects.push(shared("tasks", "spec/extensions/tasks/schema.json")?);
        for path in recordings(cx)? {
            subjects.push(Subject::file(&path)?);
        }
    }
    if let Ok(chosen) = env::var("SUBJECTS") {
        subjects.retain(|subject| chosen.split(',').any(|name| name == subject.name));
        for path in chosen.split(',').filter(|name| name.contains('/')) {
            subjects.push(Subject::file(Path::new(path))?);
        }
    }
    subjects.push(Subject::new("draft", &draft)?);
    subjects
        .push(Subject::new("lenient", &latest)?.with(|it| (it.lenient, it.since) = (true, oldest)));
    for name in ["awkward.json", "constraints.json", "tools.json"] {
        subjects.push(Subject::file(&cx.root.join("codegen/tests").join(name))?);
    }
    Ok(subjects)
}

pub fn recordings(cx: &Context) -> Result<Vec<PathBuf>> {
    let entries = fs::read_dir(cx.shared.join("cases/servers"))?;
    let mut paths = entries.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}

fn source(path: &Path) -> Result<Source> {
    Ok(path.to_string_lossy().parse()?)
}

/// A seeded schema that mixes every keyword with every other.
fn write_random(cx: &Context) -> Result<PathBuf> {
    let seed = env::var("SEED").ok().and_then(|seed| seed.parse().ok()).unwrap_or(12);
    let mut rng = fastrand::Rng::with_seed(seed);
    let mut definitions = Map::new();
    for index in 0..RANDOM_DEFINITIONS {
        // Few definitions can be referred to, or every one would soon need all the others.
        let schema = random_schema(&mut rng, 2, index.min(12), 12);
        definitions.insert(format!("D{index}"), schema);
    }
    let path = cx.scratch.join("mixed.json");
    let dialect = "https://json-schema.org/draft/2020-12/schema";
    let text = json!({"$schema": dialect, "$defs": definitions}).to_string();
    // A lookahead in the pattern for a key is not enforced.
    fs::write(&path, text.replace(r#""^(?!a).":"#, r#""^[^a]":"#))?;
    Ok(path)
}
