//! Edits to the properties of an object.

use crate::pairs::{Edit, PairId, Pairs, Subject};
use crate::search::Step;
use crate::types::{Age, Field, Form, NEW, OLD, Object, Ty};
use crate::wording::{Rename, probable_renames, short_name};
use crate::{Kind, Place};

impl<'s> Pairs<'s> {
    pub(super) fn compare_objects(
        &mut self,
        id: PairId,
        parts: [Ty; 2],
        objects: [&Object<'s>; 2],
    ) {
        let lone = [OLD, NEW].map(|age| {
            let fields = objects[age].fields.iter().copied();
            fields.filter(|field| objects[1 - age].field(field.name).is_none()).collect::<Vec<_>>()
        });
        let mut added: Vec<_> =
            lone[NEW].iter().map(|it| Some(self.lone_field(id, NEW, *it, objects))).collect();
        for (&field, successor) in lone[OLD].iter().zip(self.renames(&lone)) {
            let mut edit = self.removed_field(id, field, objects);
            edit.renamed_to = successor.map(|index| lone[NEW][index].name.to_owned());
            // To a server's callers a rename is one change, whichever half of it breaks them.
            if let Some(index) =
                successor.filter(|_| edit.is_loss && self.subject != Subject::Protocol)
            {
                edit.shown_by.extend(added[index].take().into_iter().flat_map(|it| it.shown_by));
                edit.topic = format!("{:?}", (field.name, &edit.renamed_to));
            }
            self.record(id, edit);
        }
        self.all[id].edits.extend(added.into_iter().flatten());
        for &new in &objects[NEW].fields {
            if let Some(old) = objects[OLD].field(new.name) {
                self.compare_fields(id, [old, new]);
            }
        }
        self.compare_other_keys(id, objects);
        self.compare_keys(id, parts, objects);
        self.adapt(parts, objects, &lone);
    }

    /// Changes the types where a peer does more, or puts up with more, than its schema says.
    fn adapt(&mut self, parts: [Ty; 2], objects: [&Object<'s>; 2], lone: &[Vec<Field<'s>>; 2]) {
        let types = &mut self.search.types;
        let [old, new] = objects;
        let (age, adapted) = match self.subject {
            Subject::Protocol if gives_way(objects) => {
                let mut adapted = new.clone();
                for field in &lone[OLD] {
                    adapted.set(Field { name: field.name, required: false, ty: Ty::ANY });
                }
                (NEW, adapted)
            }
            // Callers ignore output fields that they do not know.
            Subject::Output
                if types.is_never(old.others)
                    && !(lone[NEW].is_empty() && types.is_never(new.others)) =>
            {
                (OLD, Object { others: Ty::ANY, ..old.clone() })
            }
            _ => return,
        };
        types.replace(parts[age], Form::Object(adapted.into()));
    }

    fn compare_other_keys(&mut self, id: PairId, objects: [&Object<'s>; 2]) {
        let mut patterns = objects.map(|object| object.patterns.clone());
        let all_keys = self.search.types.union(patterns.iter().flatten().map(|it| it[0]).collect());
        let unmatched = match all_keys {
            Ty::NEVER => Ty::ANY,
            keys => self.search.types.add(Form::Not(keys)),
        };
        for [keys, old] in std::mem::take(&mut patterns[OLD]) {
            match patterns[NEW].iter().position(|it| it[0] == keys) {
                Some(index) => {
                    self.link(id, [old, patterns[NEW].remove(index)[1]], [Step::OtherKey(keys); 2])
                }
                None => patterns[OLD].push([keys, old]),
            }
        }
        for (age, lone) in patterns.into_iter().enumerate() {
            lone.into_iter()
                .for_each(|pattern| self.lone_pattern(id, age, pattern, objects[1 - age]));
        }
        let (others, step) = (objects.map(|object| object.others), Step::OtherKey(unmatched));
        let (kind, summary, open) = match others.map(|ty| self.types().is_never(ty)) {
            [false, true] => (Kind::ObjectClosed, "undeclared properties are now rejected", OLD),
            [true, false] => (Kind::ObjectOpened, "undeclared properties are now accepted", NEW),
            _ => return self.link(id, others, [step; 2]),
        };
        self.record(id, self.edit(id, kind, summary).shown_by(open, [step]));
    }

    /// A pattern for keys that only the schema of `age` has.
    fn lone_pattern(&mut self, id: PairId, age: Age, [keys, values]: [Ty; 2], other: &Object) {
        let source = match &self.types()[keys].form {
            Form::String(text) => text.patterns.iter().map(ToString::to_string).collect(),
            _ => self.types().describe(keys),
        };
        let summary = format!(
            "properties that match `{source}` {} a type",
            ["no longer have", "now have"][age]
        );
        let edit =
            self.edit(id, Kind::PatternPropertiesChanged, summary).detail(short_name(&source));
        let mut edit = edit.shown_by(1 - age, [Step::OtherKey(keys), Step::Outside(values)]);
        for limit in other.patterns.iter().map(|it| it[1]).chain([other.others]) {
            edit = edit.shown_by(age, [Step::OtherKey(keys), Step::Outside(limit)]);
        }
        self.record(id, edit);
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

    fn removed_field(&mut self, id: PairId, field: Field<'s>, objects: [&Object; 2]) -> Edit<'s> {
        let edit = self.lone_field(id, OLD, field, objects);
        let is_loss = self.is_lost(id, field, objects);
        match self.subject {
            Subject::Protocol if gives_way(objects) => {
                Edit { summary: "no longer declared, so it may hold any value".to_owned(), ..edit }
            }
            Subject::Input | Subject::Output if !is_loss => {
                Edit { summary: "no longer declared in this object".to_owned(), ..edit }
            }
            _ => Edit { is_loss, is_unannounced: self.is_unannounced(field.ty), ..edit },
        }
    }

    /// A property that only the schema of `age` declares.
    fn lone_field(
        &mut self,
        id: PairId,
        age: Age,
        field: Field<'s>,
        objects: [&Object; 2],
    ) -> Edit<'s> {
        let noun = match self.subject {
            Subject::Protocol => "property",
            Subject::Input => "parameter",
            Subject::Output => "field",
        };
        let (kind, summary) = match (age, field.required) {
            (OLD, true) => (Kind::RequiredPropertyRemoved, format!("required {noun} removed")),
            (OLD, false) => (Kind::PropertyRemoved, format!("optional {noun} removed")),
            (_, true) => (Kind::RequiredPropertyAdded, format!("new required {noun}")),
            (_, false) => (Kind::PropertyAdded, format!("new optional {noun}")),
        };
        // Copies of one inherited property agree in type and description; namesakes seldom do.
        let topic = match self.subject {
            Subject::Protocol => format!(
                "{:?}",
                (field.name, self.types().describe(field.ty), self.description(field))
            ),
            _ => field.name.to_owned(),
        };
        let (key, other) = (Step::Key(field.name), objects[1 - age]);
        let limits = self.types().value_types(other, field.name).unwrap_or(vec![Ty::NEVER]);
        let limit = self.search.types.intersection(limits);
        let mut edit = Edit::new(kind, self.field_place(id, age, field), &topic, summary);
        edit.shown_by.extend(field.required.then(|| (1 - age, vec![Step::Without(field.name)])));
        edit.shown_by(age, [key, Step::Outside(limit)])
            .shown_by(1 - age, [key, Step::Outside(field.ty)])
    }

    fn description(&self, field: Field) -> Option<&'s str> {
        self.types()[field.ty].node?.description.as_deref()
    }

    fn field_place(&self, id: PairId, age: Age, field: Field) -> Place {
        let (types, owners) = (self.types(), self.all[id].types);
        let name = format!("{}.{}", types.place_name(owners[NEW]), field.name);
        let stated = types.pointer(field.ty);
        // An inherited property was removed from the definition that stated it, not from its heirs.
        let holder =
            stated.rsplit_once("/properties/").map(|(holder, _)| holder).filter(|holder| {
                let definition = types.find(NEW, holder.rsplit('/').next().unwrap_or_default());
                *holder != types.pointer(owners[OLD])
                    && definition.is_some_and(|it| types.pointer(it) == *holder)
            });
        let pointer =
            if age == NEW { stated } else { holder.unwrap_or(types.pointer(owners[NEW])) };
        Place { name, pointer: pointer.to_owned() }
    }

    /// For each removed property, the added one that has probably taken its place.
    fn renames(&self, lone: &[Vec<Field<'s>>; 2]) -> Vec<Option<usize>> {
        let [old, new] = lone.each_ref().map(|fields| {
            let candidates = fields.iter().map(|field| Rename {
                name: field.name,
                description: self.description(*field),
                outline: format!("{} {}", field.required, self.types().describe(field.ty)),
            });
            candidates.collect::<Vec<_>>()
        });
        probable_renames(&old, &new)
    }

    /// Whether a removed property has no place left in the new schema. It has one if its object
    /// became an explicit map, or if a condition or another member of a union declares it.
    fn is_lost(&self, id: PairId, field: Field, [old, new]: [&Object; 2]) -> bool {
        let types = self.types();
        let outer = self.all[id].outer.map(|outer| self.all[outer].types[NEW]);
        let was_declared = !types.is_never(field.ty)
            && !types.pointer(field.ty).ends_with("/additionalProperties");
        let takes_others = new.is_explicitly_open || !types.is_any(new.others);
        let became_map =
            new.is_map && takes_others && !types.is_never(new.others) && outer.is_some();
        let unions = outer.filter(|ty| types.object(*ty).is_none());
        let mut open: Vec<_> = unions.into_iter().chain([self.all[id].types[NEW]]).collect();
        let mut seen = foldhash::HashSet::default();
        while let Some(ty) = open.pop().map(|ty| types.resolve(ty)) {
            match &types[ty].form {
                _ if !seen.insert(ty) => {}
                Form::Object(it)
                    if it.field(field.name).is_some() && !types.tags_differ(old, it) =>
                {
                    return false;
                }
                Form::Union(members) => open.extend(members.iter()),
                Form::Refined(base, rules) => {
                    open.extend(rules.iter().map(|it| it.ty).chain([*base]))
                }
                _ => {}
            }
        }
        was_declared && !became_map
    }
}

/// Whether the removed properties give way to `additionalProperties: {}`. Senders then still send
/// them, with any value.
fn gives_way([old, new]: [&Object; 2]) -> bool {
    new.is_explicitly_open && !old.is_explicitly_open && new.patterns.is_empty()
}
