//! Names what differs between an old type and its successor.

use std::fmt::Display;

use serde_json::Value;

use crate::describe::list;
use crate::pairs::{Edit, PairId, Pairs};
use crate::search::Step;
use crate::types::{Age, Array, Field, Form, NEW, Number, OLD, Object, Ty};
use crate::{Kind, Place, scalars};

impl<'s> Edit<'s> {
    pub fn new(kind: Kind, place: Place, topic: &str, summary: impl Into<String>) -> Self {
        let (topic, summary) = (topic.to_owned(), summary.into());
        Self { kind, place, topic, summary, detail: String::new(), shown_by: Vec::new() }
    }

    pub fn shown_by(mut self, sender: Age, steps: impl Into<Vec<Step<'s>>>) -> Self {
        self.shown_by.push((sender, steps.into()));
        self
    }

    pub fn detail(self, detail: impl Into<String>) -> Self {
        Self { detail: detail.into(), ..self }
    }

    /// A method that only the schema of `age` has.
    pub fn method(age: Age, name: &str, pointer: &str) -> Self {
        let (kind, summary) =
            [(Kind::MethodRemoved, "method removed"), (Kind::MethodAdded, "new method")][age];
        Self::new(kind, Place { name: name.to_owned(), pointer: pointer.to_owned() }, name, summary)
    }
}

impl<'s> Pairs<'s> {
    /// An edit to the pair's own type.
    fn edit(&self, id: PairId, kind: Kind, summary: impl Into<String>) -> Edit<'s> {
        let (types, [old, new]) = (self.types(), self.all[id].types);
        let place = types.place(new);
        let name = [new, old].into_iter().find_map(|ty| types[types.resolve(ty)].name);
        let topic = name.or(place.name.rsplit('.').next()).unwrap_or_default().to_owned();
        Edit::new(kind, place, &topic, summary)
    }

    /// An edit that sets, moves or drops one keyword's value.
    fn setting<T: Display>(
        &self,
        id: PairId,
        kind: Kind,
        of: &str,
        to: [Option<T>; 2],
    ) -> Edit<'s> {
        let [old, new] = to.map(|value| value.map_or("none".to_owned(), |it| it.to_string()));
        self.edit(id, kind, format!("{of} is now `{new}`, was `{old}`")).detail(new)
    }

    fn record(&mut self, id: PairId, edit: Edit<'s>) {
        self.all[id].edits.push(edit);
    }

    pub fn compare_annotations(&mut self, id: PairId) {
        let types = &self.search.types;
        let nodes = self.all[id].types.map(|ty| [ty, types.resolve(ty)].map(|it| types[it].node));
        let [[Some(old), _], [Some(new), _]] = nodes else { return };
        // Extracting or inlining a type may take its annotations along.
        let nodes = nodes.map(|both| both.into_iter().flatten());
        let described = nodes.clone().map(|mut it| it.find_map(|node| node.description.as_ref()));
        if old.description != new.description && described[OLD] != described[NEW] {
            self.reworded.entry(&new.pointer).or_insert_with(|| {
                let [old, new] = described.map(|text| text.cloned().unwrap_or_default());
                crate::Description { place: types.place(self.all[id].types[NEW]), old, new }
            });
        }
        let defaults = nodes.map(|mut it| it.find_map(|node| node.default.as_ref()));
        if old.default != new.default && defaults[OLD] != defaults[NEW] {
            self.record(id, self.setting(id, Kind::DefaultChanged, "default", defaults));
        }
    }

    pub fn compare_objects(&mut self, id: PairId, objects: [&Object<'s>; 2]) {
        for age in [OLD, NEW] {
            for &field in &objects[age].fields {
                match objects[1 - age].field(field.name) {
                    None => self.lone_field(id, age, field, objects[1 - age]),
                    Some(old) if age == NEW => self.compare_fields(id, [old, field]),
                    Some(_) => {}
                }
            }
        }
        let others = objects.map(|object| object.others);
        let (kind, summary, open) = match others.map(|ty| self.types().members(ty).is_empty()) {
            [false, true] => (Kind::ObjectClosed, "undeclared properties are now rejected", OLD),
            [true, false] => (Kind::ObjectOpened, "undeclared properties are now accepted", NEW),
            _ => return self.link(id, others, [Step::OtherKey; 2]),
        };
        self.record(id, self.edit(id, kind, summary).shown_by(open, [Step::OtherKey]));
    }

    fn compare_fields(&mut self, id: PairId, [old, new]: [Field<'s>; 2]) {
        self.link(id, [old.ty, new.ty], [Step::Key(new.name); 2]);
        let (kind, summary, lax) = match (old.required, new.required) {
            (false, true) => (Kind::PropertyMadeRequired, "now required", OLD),
            (true, false) => (Kind::PropertyMadeOptional, "now optional", NEW),
            _ => return,
        };
        let edit = Edit::new(kind, self.field_place(id, NEW, new), new.name, summary);
        self.record(id, edit.shown_by(lax, [Step::Without(new.name)]));
    }

    /// A property that only the schema of `age` declares.
    fn lone_field(&mut self, id: PairId, age: Age, field: Field<'s>, other: &Object<'s>) {
        let (kind, summary) = match (age, field.required) {
            (OLD, true) => (Kind::RequiredPropertyRemoved, "required property removed"),
            (OLD, false) => (Kind::PropertyRemoved, "optional property removed"),
            (_, true) => (Kind::RequiredPropertyAdded, "new required property"),
            (_, false) => (Kind::PropertyAdded, "new optional property"),
        };
        let key = Step::Key(field.name);
        // Copies of one inherited property agree in type and description; namesakes seldom do.
        let description = self.types()[field.ty].node.and_then(|node| node.description.as_ref());
        let topic = format!("{:?}", (field.name, self.types().describe(field.ty), description));
        let edit = Edit::new(kind, self.field_place(id, age, field), &topic, summary)
            .shown_by(age, [key, Step::Outside(other.others)]);
        let from_other = match field.required {
            true => vec![Step::Without(field.name)],
            false => vec![key, Step::Outside(field.ty)],
        };
        self.record(id, edit.shown_by(1 - age, from_other));
    }

    fn field_place(&self, id: PairId, age: Age, field: Field) -> Place {
        let (types, owner) = (self.types(), self.all[id].types[NEW]);
        let name = format!("{}.{}", types.place_name(owner), field.name);
        Place { name, pointer: types.pointer(if age == NEW { field.ty } else { owner }).to_owned() }
    }

    pub fn compare_arrays(&mut self, id: PairId, arrays: [Array; 2]) {
        self.link(id, arrays.map(|array| array.items), [Step::Item; 2]);
        let limits = arrays.map(|array| array.max_items);
        if limits[OLD] != limits[NEW] {
            let mut edit = self.setting(id, Kind::MaxItemsChanged, "item limit", limits);
            let shown = |age: Age| Some((age, vec![Step::LongerThan(limits[1 - age]?)]));
            edit.shown_by.extend([OLD, NEW].into_iter().filter_map(shown));
            self.record(id, edit);
        }
    }

    /// Compares two types as unions; any other type is a union of one.
    pub fn compare_members(&mut self, id: PairId) {
        let whole = self.all[id].types;
        if whole.iter().any(|ty| self.types().is_any(*ty)) {
            return self.compare_types(id, whole);
        }
        let mut members = whole.map(|ty| self.types().members(ty));
        let one_each = members.iter().all(|members| members.len() == 1);
        let is_scalar =
            |ty: &mut Ty| !matches!(self.types()[*ty].form, Form::Array(_) | Form::Object(_));
        let scalars: [Vec<_>; 2] =
            members.each_mut().map(|it| it.extract_if(.., is_scalar).collect());
        for pair in self.match_members(&mut members) {
            self.link(id, pair, pair.map(Step::Member));
        }
        if one_each && members.iter().any(|unmatched| !unmatched.is_empty()) {
            return self.compare_types(id, whole);
        }
        for (age, unmatched) in members.into_iter().enumerate() {
            unmatched.into_iter().for_each(|member| self.lone_member(id, age, member));
        }
        let scalars = scalars.map(|members| self.search.types.union(members));
        match scalars.map(|ty| self.types()[ty].form.clone()) {
            [Form::Number(old), Form::Number(new)] => self.compare_numbers(id, scalars, [old, new]),
            [Form::Literals(old), Form::Literals(new)] => {
                self.compare_values(id, scalars, [old, new])
            }
            [Form::String { format: old }, Form::String { format: new }] => {
                if old != new {
                    self.record(id, self.setting(id, Kind::FormatChanged, "format", [old, new]));
                }
            }
            _ => self.compare_types(id, scalars),
        }
    }

    fn lone_member(&mut self, id: PairId, age: Age, member: Ty) {
        let name = self.types().describe(member);
        let others = self.types().members(self.all[id].types[1 - age]);
        let is_lone =
            |method: &&str| others.iter().all(|it| self.types().method(*it) != Some(method));
        let edit = match self.types().method(member).filter(is_lone) {
            Some(method) => {
                Edit::method(age, method, self.types().pointer(self.all[id].types[NEW]))
            }
            None => {
                let (kind, may) =
                    [(Kind::VariantRemoved, "may no longer"), (Kind::VariantAdded, "may now")][age];
                let mut edit = self.edit(id, kind, format!("{may} be `{name}`")).detail(name);
                // A named type that joins several unions is one addition.
                if self.types()[member].name.is_some() {
                    edit.topic.clear();
                }
                edit
            }
        };
        self.record(id, edit.shown_by(age, [Step::Member(member)]));
    }

    /// Compares parts of the pair's types by the values that they allow.
    fn compare_types(&mut self, id: PairId, parts: [Ty; 2]) {
        let [old, new] = parts;
        let kind = match (self.search.covers(new, old), self.search.covers(old, new)) {
            (true, true) => return,
            (true, false) => Kind::TypeWidened,
            (false, true) => Kind::TypeNarrowed,
            (false, false) => Kind::TypeChanged,
        };
        self.record(id, self.retyped(id, kind).between(parts, parts));
    }

    /// Of two unions, this names only the members that differ.
    fn retyped(&self, id: PairId, kind: Kind) -> Edit<'s> {
        let types = self.types();
        let members = self.all[id].types.map(|ty| {
            types.members(ty).into_iter().map(|member| types.describe(member)).collect::<Vec<_>>()
        });
        let only = [OLD, NEW].map(|age| {
            members[age]
                .iter()
                .filter(|it| !members[1 - age].contains(it))
                .cloned()
                .collect::<Vec<_>>()
        });
        let some_kept = only[NEW].len() < members[NEW].len();
        let [lost, gained] = only.map(|names| list(names.into_iter(), " or "));
        let summary = match (&*lost, &*gained) {
            ("", "") => "allows other values now".to_owned(),
            ("", _) => format!("may now be `{gained}`"),
            (_, "") => format!("may no longer be `{lost}`"),
            _ if some_kept => format!("may now be `{gained}` in place of `{lost}`"),
            _ => format!("now `{gained}`, was `{lost}`"),
        };
        self.edit(id, kind, summary).detail(if gained.is_empty() { lost } else { gained })
    }

    fn compare_numbers(&mut self, id: PairId, parts: [Ty; 2], numbers: [Number; 2]) {
        const ANY: Number = Number { integer: false, minimum: None, maximum: None };
        let bounds =
            |bound: fn(Number) -> Option<f64>| numbers.map(|it| bound(it).map(scalars::json));
        let retyped = if numbers[OLD].integer { Kind::TypeWidened } else { Kind::TypeNarrowed };
        for (kind, alone) in [
            (retyped, numbers.map(|it| Number { integer: it.integer, ..ANY })),
            (Kind::MinimumChanged, numbers.map(|it| Number { minimum: it.minimum, ..ANY })),
            (Kind::MaximumChanged, numbers.map(|it| Number { maximum: it.maximum, ..ANY })),
        ] {
            let edit = match kind {
                _ if alone[OLD] == alone[NEW] => continue,
                Kind::MinimumChanged => self.setting(id, kind, "minimum", bounds(|it| it.minimum)),
                Kind::MaximumChanged => self.setting(id, kind, "maximum", bounds(|it| it.maximum)),
                _ => self.retyped(id, kind),
            };
            let alone = alone.map(|number| self.search.types.add(Form::Number(number)));
            self.record(id, edit.between(parts, alone));
        }
    }

    fn compare_values(&mut self, id: PairId, parts: [Ty; 2], values: [&[Value]; 2]) {
        let only = [OLD, NEW].map(|age| {
            let own = values[age].iter().filter(|it| !self.types().accepts(parts[1 - age], it));
            own.map(Value::to_string).collect::<Vec<_>>()
        });
        if values.iter().all(|values| values.len() == 1) && !only[NEW].is_empty() {
            return self.record(id, self.retyped(id, Kind::ValueChanged).between(parts, parts));
        }
        for (age, own) in only.into_iter().enumerate().filter(|(_, own)| !own.is_empty()) {
            let (kind, may) =
                [(Kind::ValueRemoved, "may no longer"), (Kind::ValueAdded, "may now")][age];
            let summary = format!("{may} be `{}`", list(own.iter().cloned(), " or "));
            let steps = [Step::Member(parts[age]), Step::Outside(parts[1 - age])];
            self.record(
                id,
                self.edit(id, kind, summary).detail(own.join(",")).shown_by(age, steps),
            );
        }
    }
}

impl Edit<'_> {
    /// Shown by a value of either schema's part that is outside the other schema's limit.
    fn between(self, parts: [Ty; 2], limits: [Ty; 2]) -> Self {
        [OLD, NEW].into_iter().fold(self, |edit, age| {
            edit.shown_by(age, [Step::Member(parts[age]), Step::Outside(limits[1 - age])])
        })
    }
}
