//! Walks the schema, and makes an item of everything that needs a name.

use std::collections::{HashMap, HashSet};

use mcplumb_schema::{DefId, Node, Object, Schema, Shape};
use serde_json::Value;

use super::names::{self, Namer};
use super::{Case, Doc, Field, Item, ItemId, Kind, Method, Model, Struct, Type, Union, Variant};

/// Lowers `schema`. No item takes a name in `reserved`.
pub fn lower(schema: &Schema, reserved: &[&str]) -> Model {
    let mut builder = Builder {
        schema,
        namer: Namer::reserving(reserved),
        ids: HashMap::new(),
        items: Vec::new(),
        shared: HashMap::new(),
    };
    builder.name_definitions();
    // A type that several definitions state inline is named after the one with the shortest name.
    let mut definitions: Vec<_> = schema.definitions().iter().collect();
    definitions.sort_by_key(|definition| definition.name.len());
    for definition in definitions {
        let id = builder.ids[&definition.id];
        let name = builder.items[id.0].name.clone();
        builder.items[id.0].doc = builder.doc(&definition.node);
        builder.items[id.0].kind = match builder.form(&definition.node) {
            Form::Unnamed => Kind::Alias(builder.unnamed(&definition.node, &Place::of(name))),
            Form::Nullable(node) => Kind::Alias(builder.nullable(node, &Place::of(name + "Value"))),
            Form::Named(named) => builder.kind(named, &name),
        };
    }
    builder.finish()
}

struct Builder<'a> {
    schema: &'a Schema,
    namer: Namer,
    ids: HashMap<DefId, ItemId>,
    items: Vec<Item>,
    /// Inline items by what they have in common with their copies, and their shape.
    shared: HashMap<(String, String), ItemId>,
}

/// Where an inline type stands.
struct Place<'a> {
    /// The name that it gets there.
    name: String,
    /// What the names of the types inside it start with, if not with its own name.
    stem: Option<String>,
    /// The key of the property that holds it.
    key: Option<&'a str>,
}

impl<'a> Place<'a> {
    fn of(name: String) -> Self {
        Self { name, stem: None, key: None }
    }

    /// The `error` of a `FooError` is `FooErrorBody`, and the `data` in that is `FooErrorData`.
    fn of_property(owner: &str, name: &str, key: &'a str) -> Self {
        let name = names::pascal(name);
        match owner.ends_with(&name) {
            true => Self { name: format!("{owner}Body"), stem: Some(owner.into()), key: Some(key) },
            false => Self { name: format!("{owner}{name}"), stem: None, key: Some(key) },
        }
    }

    fn element(&self, suffix: &str) -> Self {
        let name = match &self.stem {
            Some(stem) => format!("{stem}{suffix}"),
            None => names::element(&self.name, suffix),
        };
        Self { name, stem: None, key: self.key }
    }
}

enum Form<'a> {
    Unnamed,
    Nullable(&'a Node),
    Named(Named<'a>),
}

enum Named<'a> {
    Struct(&'a Object),
    Enum(Vec<String>),
    Union(Vec<Node>),
}

impl<'a> Builder<'a> {
    /// Definitions whose names need no change choose first.
    fn name_definitions(&mut self) {
        let definitions = self.schema.definitions().iter();
        let (kept, changed): (Vec<_>, Vec<_>) = definitions
            .partition(|it| names::is_type_name(&it.name) && self.namer.try_take(&it.name));
        let mut named: Vec<_> = kept.into_iter().map(|it| (it, it.name.clone())).collect();
        for definition in changed {
            let name = names::pascal(&definition.name);
            named.push((definition, self.namer.take(&[&name, &format!("{name}Type")])));
        }
        for (definition, name) in named {
            let id = self.add(name, Some(definition.name.clone()), Doc::default());
            self.ids.insert(definition.id, id);
        }
    }

    fn add(&mut self, name: String, schema_name: Option<String>, doc: Doc) -> ItemId {
        let id = ItemId(self.items.len());
        self.items.push(Item { id, name, schema_name, doc, kind: Kind::Alias(Type::Never) });
        id
    }

    fn finish(self) -> Model {
        let mut model = Model {
            revision: self.schema.revision(),
            label: self.schema.label().to_owned(),
            methods: Vec::new(),
            all: self.items,
            selected: Vec::new(),
            cycles: Default::default(),
        };
        for method in self.schema.methods() {
            let message = Type::Named(self.ids[&method.definition]);
            let object = model.as_struct(&message);
            let params = object.and_then(|message| message.field("params"));
            model.methods.push(Method {
                name: method.name.clone(),
                kind: method.kind,
                senders: method.senders.clone(),
                message: self.ids[&method.definition],
                has_own_type: object.is_some()
                    || self.schema.messages().any(|(_, it)| it.id == method.definition),
                params: object.map_or(Some(Type::Any), |_| params.map(|params| params.ty.clone())),
                params_required: params.is_some_and(|params| params.required),
                result: method.result.map(|id| self.ids[&id]),
                interim_results: method.interim_results.iter().map(|id| self.ids[id]).collect(),
            });
        }
        model.apply_conventions();
        model.settle();
        model
    }

    fn doc(&self, node: &Node) -> Doc {
        let find = |name: &str| Some(self.ids[&self.schema.find(name)?.id]);
        Doc::parse(node.description.as_deref().unwrap_or_default(), find)
    }

    fn form<'n>(&self, node: &'n Node) -> Form<'n> {
        let is_null = |node: &Node| matches!(node.shape, Shape::Null);
        match &node.shape {
            Shape::Object(it) if it.is_closed() || !it.properties.is_empty() => {
                Form::Named(Named::Struct(it))
            }
            Shape::Literals(values) if values.len() > 1 => Form::Named(self.union_or_enum(node)),
            Shape::Union(_) if accepts_anything(self.schema, node, &mut Vec::new()) => {
                Form::Unnamed
            }
            Shape::Union(members) => match members.as_slice() {
                [null, other] | [other, null] if is_null(null) => Form::Nullable(other),
                _ => Form::Named(self.union_or_enum(node)),
            },
            _ => Form::Unnamed,
        }
    }

    /// Opens nested unions, and gives each literal of a mixed list a member of its own.
    fn union_or_enum<'n>(&self, node: &Node) -> Named<'n> {
        let mut members = Vec::new();
        for member in self.schema.members(node) {
            match &self.schema.resolve(member).shape {
                Shape::Never => {}
                Shape::Literals(values) if values.len() > 1 && strings(values).is_none() => {
                    let single = |value: &Value| Node {
                        shape: Shape::Literals(vec![value.clone()]),
                        description: None,
                        ..member.clone()
                    };
                    members.extend(values.iter().map(single));
                }
                _ => members.push(member.clone()),
            }
        }
        let literals = members.iter().map(|member| match &member.shape {
            Shape::Literals(values) => strings(values),
            _ => None,
        });
        match literals.collect::<Option<Vec<_>>>().map(|lists| lists.concat()) {
            Some(values) if values.len() > 1 => Named::Enum(values),
            _ => Named::Union(members),
        }
    }

    fn ty(&mut self, node: &Node, place: &Place) -> Type {
        match self.form(node) {
            Form::Unnamed => self.unnamed(node, place),
            Form::Nullable(other) => self.nullable(other, place),
            Form::Named(named) => Type::Named(self.inline(node, named, place)),
        }
    }

    fn nullable(&mut self, node: &Node, place: &Place) -> Type {
        let is_null = |member: &&Node| match &self.schema.resolve(member).shape {
            Shape::Literals(values) => values.contains(&Value::Null),
            shape => matches!(shape, Shape::Null),
        };
        let has_null = self.schema.members(node).iter().any(is_null);
        let ty = self.ty(node, place);
        if has_null { ty } else { Type::Nullable(Box::new(ty)) }
    }

    fn unnamed(&mut self, node: &Node, place: &Place) -> Type {
        match &node.shape {
            Shape::Any | Shape::Union(_) | Shape::OneOf(_) | Shape::Refined(_) => Type::Any,
            Shape::Never => Type::Never,
            Shape::Null => Type::Null,
            Shape::Boolean => Type::Boolean,
            Shape::Number(number) => Type::Number(super::Number {
                integer: number.integer,
                minimum: number.minimum.as_ref().map(|it| it.value.to_f64()),
                maximum: number.maximum.as_ref().map(|it| it.value.to_f64()),
            }),
            Shape::String { .. } => Type::String,
            Shape::Literals(values) => match values.first() {
                None => Type::Never,
                Some(Value::Null) => Type::Null,
                Some(value) => Type::Constant(value.clone()),
            },
            Shape::Array(array) => Type::Array {
                items: Box::new(self.ty(&array.items, &place.element("Item"))),
                max_items: array.max_items,
            },
            Shape::Object(map) => {
                Type::Map(Box::new(self.ty(&map.additional, &place.element("Value"))))
            }
            Shape::Ref(id) => Type::Named(self.ids[id]),
        }
    }

    /// Copies of an enumeration, a union or `_meta` under the same key are one type. Other objects
    /// stay apart, since they tend to grow apart.
    fn inline(&mut self, node: &Node, named: Named, place: &Place) -> ItemId {
        let common = match (&named, place.key) {
            (Named::Enum(_) | Named::Union(_), Some(key)) | (_, Some(key @ "_meta")) => key,
            // Opening a recursive union leads back to this one, each time in a new place.
            (Named::Union(_), None) => &node.pointer,
            _ => &place.name,
        };
        let identity = (common.to_owned(), outline(node));
        if let Some(id) = self.shared.get(&identity) {
            return *id;
        }
        // An enumeration's key can stand alone if it is as telling as `cacheScope`.
        let alone = place.key.map(names::local).filter(|key| names::snake(key).contains('_'));
        let alone = alone.filter(|_| matches!(named, Named::Enum(_))).map(names::pascal);
        let name = self.namer.take(&[
            alone.as_deref().unwrap_or(&place.name),
            &place.name,
            &format!("{}Inline", place.name),
        ]);
        let id = self.add(name.clone(), None, self.doc(node));
        self.shared.insert(identity, id);
        self.items[id.0].kind = self.kind(named, place.stem.as_ref().unwrap_or(&name));
        id
    }

    fn kind(&mut self, named: Named, name: &str) -> Kind {
        match named {
            Named::Struct(object) => Kind::Struct(self.object(object, name)),
            Named::Enum(values) => Kind::Enum(cases(values)),
            Named::Union(members) if members.is_empty() => Kind::Alias(Type::Never),
            Named::Union(members) => Kind::Union(self.union(&members, name)),
        }
    }

    fn object(&mut self, object: &Object, owner: &str) -> Struct {
        let mut namer = Namer::in_any_case();
        // Plain keys choose first, so that `meta` keeps its name beside `_meta`.
        let plain: Vec<_> = (object.properties.iter())
            .map(|it| it.name.chars().all(|c| c.is_ascii_alphanumeric()))
            .zip(&object.properties)
            .map(|(plain, it)| plain && namer.try_take(&names::snake(&it.name)))
            .collect();
        let mut fields = Vec::new();
        for (property, plain) in object.properties.iter().zip(plain) {
            let (key, node) = (&property.name, &property.node);
            let (short, full) = (names::snake(names::local(key)), names::snake(key));
            let name = if plain { full } else { namer.take(&[&short, &full]) };
            let place = Place::of_property(owner, &name, key);
            let (ty, doc) = (self.ty(node, &place), self.doc(node));
            let required = property.required;
            fields.push(Field { key: key.clone(), name, required, ty, fallback: None, doc });
        }
        let extra = self.ty(&object.additional, &Place::of(format!("{owner}Extra")));
        let extensible = !matches!(extra, Type::Any | Type::Never);
        Struct { fields, extra, extensible, extra_name: namer.take(&["extra", "extra_fields"]) }
    }

    fn union(&mut self, members: &[Node], owner: &str) -> Union {
        let mut namer = Namer::in_any_case();
        let mut variants: Vec<Variant> = Vec::new();
        let wishes: Vec<_> = members.iter().map(|member| self.variant_names(member)).collect();
        let (mut claims, mut seen) = (HashMap::new(), HashSet::new());
        wishes.iter().for_each(|(short, _)| *claims.entry(short).or_insert(0) += 1);
        for (member, (short, long)) in members.iter().zip(&wishes) {
            let wish = if claims[short] > 1 { long } else { short };
            let ty = self.ty(member, &Place::of(format!("{owner}{wish}")));
            if seen.insert(format!("{ty:?}")) {
                variants.push(Variant { name: namer.take(&[wish]), ty, doc: self.doc(member) });
            }
        }
        Union { variants, choices: Vec::new() }
    }

    /// A short name for a member, and a longer one in case another member has the short one too.
    fn variant_names(&self, member: &Node) -> (String, String) {
        let same = |name: &str| (name.to_owned(), name.to_owned());
        let of = |inner: &Node, kind: &str| (kind.to_owned(), self.variant_names(inner).1 + kind);
        match &member.shape {
            Shape::Ref(id) => same(&self.items[self.ids[id].0].name),
            Shape::Any | Shape::Never => same("Any"),
            Shape::Union(_) | Shape::OneOf(_) | Shape::Refined(_) => same("Mixed"),
            Shape::Null => same("Null"),
            Shape::Boolean => same("Boolean"),
            Shape::Number(number) => same(if number.integer { "Integer" } else { "Number" }),
            Shape::String { .. } => same("String"),
            Shape::Literals(values) => {
                let spelled: Vec<_> = values.iter().take(2).map(names::of_constant).collect();
                let short = if let [only] = &spelled[..] { only } else { "Listed" };
                (short.to_owned(), spelled.join("Or"))
            }
            Shape::Array(array) => of(&array.items, "Array"),
            Shape::Object(map) if map.properties.is_empty() => of(&map.additional, "Map"),
            Shape::Object(object) => {
                let mut properties: Vec<_> = object.properties.iter().collect();
                properties.sort_by_key(|property| !property.required);
                let words = |constant: bool| {
                    properties.iter().filter_map(move |it| match self.schema.constant(&it.node) {
                        Some(value) => constant.then(|| names::of_constant(value)),
                        None => (!constant).then(|| names::pascal(names::local(&it.name))),
                    })
                };
                let words: Vec<_> = words(true).chain(words(false)).take(3).collect();
                (words[0].clone(), words.concat())
            }
        }
    }
}

fn strings(values: &[Value]) -> Option<Vec<String>> {
    values.iter().map(|value| value.as_str().map(str::to_owned)).collect()
}

fn cases(values: Vec<String>) -> Vec<Case> {
    let (mut namer, mut seen) = (Namer::in_any_case(), Namer::default());
    let distinct = values.into_iter().filter(|value| seen.try_take(value));
    distinct.map(|value| Case { name: namer.take(&[&names::pascal(&value)]), value }).collect()
}

/// Whether `node` allows every JSON value, as a recursive `JSONValue` does.
fn accepts_anything(schema: &Schema, node: &Node, assumed: &mut Vec<*const Node>) -> bool {
    const DEEPEST: usize = 4;
    let node = schema.resolve(node);
    if assumed.contains(&std::ptr::from_ref(node)) {
        return true;
    }
    if assumed.len() == DEEPEST {
        return false;
    }
    assumed.push(node);
    let mut covered = [false; 6];
    for member in schema.members(node) {
        match &schema.resolve(member).shape {
            Shape::Any => covered = [true; 6],
            Shape::Null => covered[0] = true,
            Shape::Boolean => covered[1] = true,
            Shape::String { .. } => covered[2] = true,
            Shape::Number(it) => covered[3] |= !it.integer && it.is_unconstrained(),
            Shape::Array(it) if it.max_items.is_none() => {
                covered[4] = covered[4] || accepts_anything(schema, &it.items, assumed);
            }
            Shape::Object(it) if it.properties.is_empty() => {
                covered[5] = covered[5] || accepts_anything(schema, &it.additional, assumed);
            }
            _ => {}
        }
    }
    assumed.pop();
    covered == [true; 6]
}

/// Text that is the same for nodes with the same constraints.
fn outline(node: &Node) -> String {
    match &node.shape {
        Shape::Array(it) => format!("[{};{:?}]", outline(&it.items), it.max_items),
        Shape::Object(it) => {
            let properties = it.properties.iter();
            let properties: Vec<_> = properties
                .map(|it| format!("{:?}{}{}", it.name, it.required, outline(&it.node)))
                .collect();
            format!("{{{};{}}}", properties.join(","), outline(&it.additional))
        }
        Shape::Union(it) => format!("({})", it.iter().map(outline).collect::<Vec<_>>().join("|")),
        scalar => format!("{scalar:?}"),
    }
}
