//! Makes the model of a protocol schema, or of a server's tools.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::hash::{DefaultHasher, Hash, Hasher};

use mcplumb_schema::{DefId, Revision, Schema, Shape};
use serde_json::Value;

use super::build::{Builder, Items};
use super::checks::descendants;
use super::names::{self, Namer};
use super::{Doc, ItemId, Method, Model, Tool, Type};
use crate::Error;

/// How to lower.
#[derive(Debug, Clone, Copy, Default)]
pub struct Settings<'a> {
    /// The names that no item may take.
    pub reserved: &'a [&'a str],
    /// Whether the types also accept what real peers send against the schema.
    pub lenient: bool,
    /// The revisions that the schema describes, newest first, if that is more than its own.
    pub revisions: &'a [Revision],
}

impl Settings<'_> {
    fn items(self) -> Items {
        let namer = Namer::reserving(self.reserved);
        Items { namer, all: Vec::new(), definitions: BTreeMap::new(), define_all: self.lenient }
    }
}

/// Lowers a protocol schema.
pub fn lower(schema: &Schema, settings: Settings) -> Model {
    let (mut items, mut ids) = (settings.items(), HashMap::new());
    // Definitions whose names need no change choose first.
    let (kept, changed): (Vec<_>, Vec<_>) = (schema.definitions().iter())
        .partition(|it| names::is_type_name(&it.name) && !settings.reserved.contains(&&*it.name));
    for definition in kept.into_iter().chain(changed) {
        ids.insert(definition.id, items.add_renamed(definition));
    }
    Builder::build(schema, schema.definitions().iter().collect(), &ids, &mut items);
    let mut model = Model::new(schema.label(), &mut items);
    let typed: BTreeSet<_> = schema.messages().map(|(_, definition)| definition.id).collect();
    for method in schema.methods() {
        let message = Type::Named(ids[&method.definition]);
        let object = model.as_struct(&message);
        let params = object.and_then(|message| message.field("params"));
        model.methods.push(Method {
            name: method.name.clone(),
            kind: method.kind,
            senders: method.senders.clone(),
            message: ids[&method.definition],
            has_own_type: object.is_some() || typed.contains(&method.definition),
            params: object.map_or(Some(Type::Any), |_| params.map(|params| params.ty.clone())),
            params_required: params.is_some_and(|params| params.required),
            result: method.result.map(|id| ids[&id]),
            interim_results: method.interim_results.iter().map(|id| ids[id]).collect(),
        });
    }
    if !schema.is_extension() {
        let own = [schema.revision()];
        model.rpc =
            model.rpc(if settings.revisions.is_empty() { &own } else { settings.revisions });
    }
    model.finish(settings, &mut items.namer)
}

/// Lowers the `inputSchema` and `outputSchema` of each tool. `tools` holds their definitions by name.
pub fn lower_tools(
    label: &str,
    tools: &BTreeMap<String, Value>,
    settings: Settings,
) -> Result<Model, Error> {
    let (mut items, mut stems) = (settings.items(), Namer::in_any_case());
    let (mut table, mut roots) = (Vec::new(), Vec::new());
    for (name, tool) in tools {
        let stem = stems.take(&[&names::pascal(name)]);
        let mut root = |key: &'static str, suffix: &str| {
            let wish = format!("{stem}{suffix}");
            let taken = items.namer.take(&[&wish, &format!("{wish}Type")]);
            let id = items.add(taken.clone(), Some(taken));
            roots.push((id, name, key));
            id
        };
        let arguments = root("inputSchema", "Arguments");
        let result = (!tool["outputSchema"].is_null()).then(|| root("outputSchema", "Result"));
        let doc = Doc::parse(tool["description"].as_str().unwrap_or_default(), |_| None);
        let marker = items.namer.take(&[&format!("{stem}Tool")]);
        table.push(Tool { name: name.clone(), variant: stem, marker, arguments, result, doc });
    }
    let mut shared = HashMap::new();
    for (root, tool, key) in roots {
        let place = format!("{key} of {tool}");
        let stated =
            Some(&tools[tool][key]).filter(|it| !it.is_null()).unwrap_or(&Value::Bool(true));
        let schema =
            Schema::standalone(&format!("{label}: {place}"), &items.all[root.0].name, stated)?;
        let first_new = items.all.len();
        add_standalone(&schema, root, &mut shared, &mut items);
        for index in (first_new..items.all.len()).chain([root.0]) {
            let unenforced = items.all[index].unenforced.iter_mut();
            unenforced.for_each(|it| it.pointer = format!("{tool}/{key}{}", it.pointer));
        }
    }
    let mut model = Model::new(label, &mut items);
    for tool in &table {
        let arguments = &mut model.all[tool.arguments.0].doc;
        if arguments.is_empty() {
            *arguments = tool.doc.clone();
        }
    }
    model.tools = Some(table);
    Ok(model.finish(settings, &mut items.namer))
}

/// Adds the root of `schema` and what it uses. Many servers repeat their `$defs` in every tool, so
/// a definition that is in `shared` already, with all that it uses, is not added again.
fn add_standalone(
    schema: &Schema,
    root: ItemId,
    shared: &mut HashMap<String, ItemId>,
    items: &mut Items,
) {
    let Some(top) = schema.root() else { return };
    let (mut ids, mut new) = (HashMap::from([(top.id, root)]), vec![top]);
    let printed: Vec<_> = (schema.definitions().iter())
        .map(|it| format!("{:?}{}", it.name, schema.print(&it.node)))
        .collect();
    let used = reachable(schema, top.id);
    // Comparing all that each definition uses is quadratic, so a large schema is compared whole.
    const MOST_COMPARED: usize = 200;
    let digest = |ids: &BTreeSet<DefId>| {
        let mut hasher = DefaultHasher::new();
        ids.iter().for_each(|id| printed[id.index()].hash(&mut hasher));
        hasher.finish()
    };
    let whole = (used.len() > MOST_COMPARED).then(|| digest(&used));
    for definition in used.iter().filter(|id| **id != top.id).map(|id| schema.definition(*id)) {
        let digest = whole.unwrap_or_else(|| digest(&reachable(schema, definition.id)));
        let id = shared
            .entry(format!("{digest}{}", printed[definition.id.index()]))
            .or_insert_with(|| {
                new.push(definition);
                items.add_renamed(definition)
            });
        ids.insert(definition.id, *id);
    }
    Builder::build(schema, new, &ids, items);
}

fn reachable(schema: &Schema, from: DefId) -> BTreeSet<DefId> {
    let (mut reached, mut open) = (BTreeSet::new(), vec![from]);
    while let Some(id) = open.pop() {
        if reached.insert(id) {
            open.extend(descendants(&schema.definition(id).node).filter_map(
                |node| match node.shape {
                    Shape::Ref(id) => Some(id),
                    _ => None,
                },
            ));
        }
    }
    reached
}

impl Model {
    fn new(label: &str, items: &mut Items) -> Self {
        Self {
            rpc: None,
            lenient: false,
            methods: Vec::new(),
            tools: None,
            definitions: std::mem::take(&mut items.definitions),
            label: label.to_owned(),
            all: std::mem::take(&mut items.all),
            selected: Vec::new(),
            cycles: Default::default(),
        }
    }

    fn finish(mut self, settings: Settings, namer: &mut Namer) -> Self {
        self.apply_conventions();
        self.settle();
        if settings.lenient {
            self.make_lenient(namer);
            self.settle();
        }
        self
    }
}
