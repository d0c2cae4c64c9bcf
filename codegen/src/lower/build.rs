//! Walks a schema, and makes an item of everything that needs a name.

use std::collections::{BTreeMap, HashMap, HashSet};

use mcplumb_schema::{DefId, Definition, Node, Object, Schema, Shape};
use serde_json::{Value, json};

use super::checks::{self, Checks};
use super::names::{self, Namer};
use super::split::{self, split};
use super::{Case, Check, Doc, Field, Item, ItemId, Kind, Number, Struct, Type, Union, Variant};

/// The items so far, which may come from several schemas.
pub(super) struct Items {
    pub namer: Namer,
    pub all: Vec<Item>,
    /// See [`super::Model::definitions`].
    pub definitions: BTreeMap<String, String>,
    /// Whether every item goes into `definitions`, and not only those that a check refers to.
    pub define_all: bool,
}

impl Items {
    pub fn add(&mut self, name: String, schema_name: Option<String>) -> ItemId {
        let id = ItemId(self.all.len());
        self.all.push(Item::new(id, name, schema_name, Kind::Alias(Type::Never)));
        id
    }

    /// An item for `definition`, under its own name if every language can have that.
    pub fn add_renamed(&mut self, definition: &Definition) -> ItemId {
        let name = match names::is_type_name(&definition.name) {
            true => definition.name.clone(),
            false => names::pascal(&definition.name),
        };
        let name = self.namer.take(&[&name, &format!("{name}Type")]);
        self.add(name, Some(definition.name.clone()))
    }
}

pub(super) struct Builder<'a> {
    schema: &'a Schema,
    items: &'a mut Items,
    ids: &'a HashMap<DefId, ItemId>,
    checks: Checks<'a>,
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
    /// Fills in the items of `definitions`. `ids` has the item of all that they refer to.
    pub fn build(
        schema: &'a Schema,
        mut definitions: Vec<&Definition>,
        ids: &'a HashMap<DefId, ItemId>,
        items: &'a mut Items,
    ) {
        let mut checks = Checks::new(schema);
        checks.names = ids.iter().map(|(id, item)| (*id, items.all[item.0].name.clone())).collect();
        let mut builder = Self { schema, items, ids, checks, shared: HashMap::new() };
        // A type that several definitions state inline is named after the one with the shortest name.
        definitions.sort_by_key(|definition| definition.name.len());
        definitions.into_iter().for_each(|definition| builder.definition(definition));
        while let Some(id) = builder.checks.referenced.pop() {
            builder.define(ids[&id], &schema.definition(id).node);
        }
    }

    fn definition(&mut self, definition: &Definition) {
        let (id, node) = (self.ids[&definition.id], &definition.node);
        let name = self.items.all[id.0].name.clone();
        let (core, rest) = split(self.schema, node);
        let mut check = self.check(&rest, &name);
        // A tool without arguments gets a struct too, to which a later version can add fields.
        let is_root = self.schema.root().is_some_and(|root| root.id == definition.id);
        let kind = match (self.form(&core), &core.shape) {
            (_, Shape::Object(it)) if is_root => self.kind(Named::Struct(it), &name),
            (Form::Named(named), _) => self.kind(named, &name),
            (Form::Unnamed, _) => {
                Kind::Alias(self.unnamed(&core, &Place::of(name)).with(check.take()))
            }
            (Form::Nullable(node), _) => {
                Kind::Alias(self.nullable(node, &Place::of(name + "Value")).with(check.take()))
            }
        };
        self.fill(id, node, kind, check);
        let item = &mut self.items.all[id.0];
        item.doc.deprecated = node.deprecated;
        item.unenforced = checks::unenforced(node);
    }

    fn fill(&mut self, id: ItemId, node: &Node, kind: Kind, check: Option<Check>) {
        let doc = self.doc(node);
        let item = &mut self.items.all[id.0];
        item.check = check.filter(|_| !matches!(kind, Kind::Alias(_)));
        (item.doc, item.kind) = (doc, kind);
        if self.items.define_all {
            self.define(id, node);
        }
    }

    fn define(&mut self, id: ItemId, node: &Node) {
        let name = &self.items.all[id.0].name;
        if !self.items.definitions.contains_key(name) {
            self.items.definitions.insert(name.clone(), checks::ascii(&self.checks.whole(node)));
        }
    }

    fn check(&mut self, constraints: &Value, place: &str) -> Option<Check> {
        let schema = self.checks.portable(constraints);
        (schema != json!({})).then(|| Check::new(place, &schema))
    }

    fn doc(&self, node: &Node) -> Doc {
        let find = |name: &str| self.ids.get(&self.schema.find(name)?.id).copied();
        Doc::parse(node.description.as_deref().unwrap_or_default(), find)
    }

    fn form<'n>(&self, node: &'n Node) -> Form<'n> {
        match &node.shape {
            Shape::Object(it) if it.is_closed() || !it.properties.is_empty() => {
                Form::Named(Named::Struct(it))
            }
            Shape::Literals(values) if values.len() > 1 => Form::Named(self.union_or_enum(node)),
            Shape::Union(_) if split::accepts_anything(self.schema, node, &mut Vec::new()) => {
                Form::Unnamed
            }
            Shape::Union(_) => match split::nullable(node) {
                Some(other) => Form::Nullable(other),
                None => Form::Named(self.union_or_enum(node)),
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
                    let single = |it: &Value| Shape::Literals(vec![it.clone()]).at(&member.pointer);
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
        let (core, rest) = split(self.schema, node);
        let check = self.check(&rest, &place.name);
        match self.form(&core) {
            Form::Unnamed => self.unnamed(&core, place).with(check),
            Form::Nullable(other) => self.nullable(other, place).with(check),
            Form::Named(named) => Type::Named(self.inline(node, named, check, place)),
        }
    }

    fn nullable(&mut self, node: &Node, place: &Place) -> Type {
        let has_null = self.schema.accepts(node, &Value::Null) == Some(true);
        let ty = self.ty(node, place);
        if has_null { ty } else { Type::Nullable(Box::new(ty)) }
    }

    fn unnamed(&mut self, node: &Node, place: &Place) -> Type {
        match &node.shape {
            Shape::Any | Shape::Union(_) | Shape::OneOf(_) | Shape::Refined(_) => Type::Any,
            Shape::Never => Type::Never,
            Shape::Null => Type::Null,
            Shape::Boolean => Type::Boolean,
            Shape::Number(it) => Type::Number(
                split::number(it).unwrap_or(Number { integer: it.integer, ..Number::ANY }),
            ),
            Shape::String(_) => Type::String,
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
    fn inline(&mut self, node: &Node, named: Named, check: Option<Check>, place: &Place) -> ItemId {
        let common = match (&named, place.key) {
            (Named::Enum(_) | Named::Union(_), Some(key)) | (_, Some(key @ "_meta")) => key,
            // Opening a recursive union leads back to this one, each time in a new place.
            (Named::Union(_), None) => &node.pointer,
            _ => &place.name,
        };
        let referenced = self.checks.referenced.len();
        let identity = (common.to_owned(), self.checks.whole(node).to_string());
        self.checks.referenced.truncate(referenced);
        if let Some(id) = self.shared.get(&identity) {
            return *id;
        }
        // An enumeration's key can stand alone if it is as telling as `cacheScope`. In a tool's
        // schema it cannot, or one tool's names would depend on the others.
        let alone = place.key.map(names::local).filter(|key| names::snake(key).contains('_'));
        let alone =
            alone.filter(|_| matches!(named, Named::Enum(_)) && self.schema.root().is_none());
        let name = self.items.namer.take(&[
            &alone.map_or_else(|| place.name.clone(), names::pascal),
            &place.name,
            &format!("{}Inline", place.name),
        ]);
        let id = self.items.add(name.clone(), None);
        self.shared.insert(identity, id);
        let kind = self.kind(named, place.stem.as_ref().unwrap_or(&name));
        self.fill(id, node, kind, check);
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
            .map(|it| {
                let is_plain = it.name.chars().all(|c| c.is_ascii_alphanumeric());
                is_plain.then(|| names::snake(&it.name)).filter(|name| namer.try_take(name))
            })
            .collect();
        let mut fields = Vec::new();
        for (property, plain) in object.properties.iter().zip(plain) {
            let (key, node, required) = (&property.name, &property.node, property.required);
            let name = plain.unwrap_or_else(|| {
                namer.take(&[&names::snake(names::local(key)), &names::snake(key)])
            });
            let (ty, mut doc) =
                (self.ty(node, &Place::of_property(owner, &name, key)), self.doc(node));
            doc.deprecated = node.deprecated;
            fields.push(Field {
                key: key.clone(),
                name,
                required,
                ty,
                fallback: None,
                keeps_null: false,
                doc,
            });
        }
        let extra = self.ty(&object.additional, &Place::of(format!("{owner}Extra")));
        let extensible = !matches!(extra, Type::Any | Type::Never);
        Struct {
            fields,
            extra,
            extensible,
            is_unknown: false,
            extra_name: namer.take(&["extra", "extra_fields"]),
        }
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
            Shape::Ref(id) => same(&self.items.all[self.ids[id].0].name),
            Shape::Refined(refined) => self.variant_names(&refined.base),
            Shape::Any | Shape::Never => same("Any"),
            Shape::Union(_) | Shape::OneOf(_) => same("Mixed"),
            Shape::Null => same("Null"),
            Shape::Boolean => same("Boolean"),
            Shape::Number(number) => same(if number.integer { "Integer" } else { "Number" }),
            Shape::String(_) => same("String"),
            Shape::Literals(values) => {
                let spelled: Vec<_> = values.iter().take(2).map(names::of_constant).collect();
                let short = if let [only] = &spelled[..] { only } else { "Listed" };
                (short.to_owned(), spelled.join("Or"))
            }
            Shape::Array(array) if !array.prefix.is_empty() => same("Tuple"),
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
