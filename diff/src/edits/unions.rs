//! Edits to what a type may be. Any type is compared as a union, if only of one member.

use serde_json::Value;

use crate::Kind;
use crate::pairs::{Edit, PairId, Pairs};
use crate::search::Step;
use crate::types::{Age, Form, NEW, OLD, Ty};
use crate::wording::list;

impl<'s> Pairs<'s> {
    pub(super) fn compare_members(&mut self, id: PairId, whole: [Ty; 2]) {
        if whole.iter().any(|ty| self.types().is_any(*ty)) {
            return self.compare_types(id, whole);
        }
        let linked = self.all[id].inside.len();
        let mut members = self.link_shared_definitions(id, whole);
        let one_each =
            self.all[id].inside.len() == linked && members.iter().all(|it| it.len() == 1);
        let scalars = members.each_mut().map(|members| {
            members.extract_if(.., |ty| self.types().is_scalar(*ty)).collect::<Vec<_>>()
        });
        for pair in self.match_members(&mut members) {
            self.link(id, pair, pair.map(Step::Member));
        }
        if one_each && members.iter().any(|unmatched| !unmatched.is_empty()) {
            return self.compare_types(id, whole);
        }
        let earlier = self.all[id].edits.len();
        // Several members that come or go with one reference, or one `type`, are one edit.
        let is_one_edit = (self.all[id].inside.len() == linked
            && scalars.iter().any(Vec::is_empty))
            || [OLD, NEW]
                .into_iter()
                .any(|age| !members[age].is_empty() && !self.lists_members(age, whole[age]));
        for (age, unmatched) in members.into_iter().enumerate() {
            unmatched.into_iter().for_each(|member| self.lone_member(id, age, member, whole));
        }
        self.compare_scalars(id, scalars);
        if is_one_edit {
            self.merge_edits(id, earlier);
        }
    }

    /// Links the definitions that both unions refer to, so that an edit inside one is found there.
    /// Returns the other members.
    fn link_shared_definitions(&mut self, id: PairId, whole: [Ty; 2]) -> [Vec<Ty>; 2] {
        let types = &self.search.types;
        let target = |ty: Ty| match types[ty].form {
            Form::Ref(target) => Some((types[target].name?, target)),
            _ => None,
        };
        let opened = whole.map(|ty| match &types[types.resolve(ty)].form {
            Form::Union(members) => members.to_vec(),
            _ => vec![ty],
        });
        let [mut old, mut new] = [OLD, NEW].map(|age| {
            let name = target(whole[age]).map(|(name, _)| name);
            let is_member = name.is_some()
                && opened[1 - age].iter().any(|it| target(*it).map(|it| it.0) == name);
            if is_member { vec![whole[age]] } else { opened[age].clone() }
        });
        let mut named: foldhash::HashMap<_, _> = new.iter().filter_map(|ty| target(*ty)).collect();
        let mut shared = Vec::new();
        old.retain(|ty| {
            let pair = target(*ty).and_then(|(name, old)| Some([old, named.remove(name)?]));
            shared.extend(pair);
            pair.is_none()
        });
        new.retain(|ty| target(*ty).is_none_or(|(name, _)| named.contains_key(name)));
        shared.into_iter().for_each(|pair| self.link(id, pair, pair.map(Step::Member)));
        [old, new].map(|stated| {
            let union = self.search.types.union(stated);
            self.types().members(union)
        })
    }

    /// Whether the schema of `age` writes the members of `ty` out here, each on its own lines.
    fn lists_members(&self, age: Age, ty: Ty) -> bool {
        let types = self.types();
        match &types[ty].form {
            Form::Ref(target) => {
                types[*target].name.is_some_and(|name| types.find(1 - age, name).is_none())
                    && self.lists_members(age, *target)
            }
            Form::Union(members) => {
                members.iter().all(|it| types.pointer(*it) != types.pointer(ty))
            }
            _ => true,
        }
    }

    /// Replaces the pair's edits to its members from `start` on by one.
    fn merge_edits(&mut self, id: PairId, start: usize) {
        use Kind::{TypeChanged, TypeNarrowed, TypeWidened, VariantAdded, VariantRemoved};
        let kinds = [VariantAdded, TypeWidened, VariantRemoved, TypeNarrowed, TypeChanged];
        let edits = &mut self.all[id].edits;
        if edits[start..].iter().filter(|edit| kinds.contains(&edit.kind)).count() < 2 {
            return;
        }
        let merged: Vec<_> = edits.extract_if(start.., |edit| kinds.contains(&edit.kind)).collect();
        let kind = match [&kinds[..2], &kinds[2..4]]
            .map(|it| merged.iter().all(|edit| it.contains(&edit.kind)))
        {
            [true, _] => TypeWidened,
            [_, true] => TypeNarrowed,
            _ => TypeChanged,
        };
        let shown_by = merged.into_iter().flat_map(|edit| edit.shown_by).collect();
        self.record(id, Edit { shown_by, ..self.retyped(id, kind, self.all[id].types) });
    }

    fn lone_member(&mut self, id: PairId, age: Age, member: Ty, whole: [Ty; 2]) {
        let types = self.types();
        let is_lone = |method: &&str| {
            types.members(whole[1 - age]).iter().all(|it| types.method(*it) != Some(method))
        };
        let mut edit = match types.method(member).filter(is_lone) {
            Some(method) => Edit::method(age, method, types.pointer(self.all[id].types[NEW])),
            None => {
                let name = types.describe(member);
                let (kind, may) =
                    [(Kind::VariantRemoved, "may no longer"), (Kind::VariantAdded, "may now")][age];
                let mut edit = self.edit(id, kind, format!("{may} be `{name}`")).detail(name);
                // A named type that joins several unions is one addition.
                if types[member].name.is_some() {
                    edit.topic.clear();
                }
                edit
            }
        };
        let is_gone = types[member].name.is_some_and(|name| types.find(NEW, name).is_none());
        edit.is_unannounced = age == OLD && is_gone && self.is_unannounced(member);
        self.record(id, edit.shown_by(age, [Step::Member(member)]));
    }

    fn compare_scalars(&mut self, id: PairId, mut members: [Vec<Ty>; 2]) {
        let whole = members.clone().map(|members| self.search.types.union(members));
        let are_equal = self.search.are_equal(whole);
        if let Some((parts, [Form::String(old), Form::String(new)])) =
            self.take_only(&mut members, Ty::STRING)
        {
            if old.format != new.format {
                self.record(
                    id,
                    self.setting(
                        id,
                        Kind::FormatChanged,
                        "format",
                        [&old, &new].map(|it| it.format.as_ref()),
                    ),
                );
            }
            if !are_equal {
                self.compare_texts(id, parts, [&old, &new]);
            }
        }
        if are_equal {
            return;
        }
        if let Some((parts, [Form::Number(old), Form::Number(new)])) =
            self.take_only(&mut members, Ty::NUMBER)
        {
            self.compare_numbers(id, parts, [&old, &new]);
        }
        let values = members.each_ref().map(|members| self.constants(members));
        let parts = members.map(|members| self.search.types.union(members));
        match values {
            [Some(old), Some(new)] => self.compare_values(id, parts, [&old, &new]),
            _ => self.compare_types(id, parts),
        }
    }

    /// Takes out the member of the same form as `kind`, if each side has just one.
    fn take_only(&self, members: &mut [Vec<Ty>; 2], kind: Ty) -> Option<([Ty; 2], [Form<'s>; 2])> {
        let form = |ty: Ty| std::mem::discriminant(&self.types()[ty].form);
        let [old, new] = members.each_ref().map(|members| {
            let mut found = members.iter().filter(|ty| form(**ty) == form(kind));
            found.next().filter(|_| found.next().is_none()).copied()
        });
        let parts = [old?, new?];
        members.iter_mut().for_each(|members| members.retain(|ty| !parts.contains(ty)));
        Some((parts, parts.map(|ty| self.types()[ty].form.clone())))
    }

    /// The values of an enumeration, which may be spelled as several constants and may be nullable.
    fn constants(&self, members: &[Ty]) -> Option<Vec<Value>> {
        let forms = || members.iter().map(|ty| &self.types()[*ty].form);
        let values = forms().map(|form| match form {
            Form::Literals(literals) => Some(literals.values.clone()),
            Form::Null => Some(vec![Value::Null]),
            _ => None,
        });
        forms().find(|form| matches!(form, Form::Literals(_)))?;
        Some(values.collect::<Option<Vec<_>>>()?.concat())
    }

    /// Compares parts of the pair's types by the values that they allow.
    fn compare_types(&mut self, id: PairId, parts: [Ty; 2]) {
        if self.search.are_equal(parts) {
            return;
        }
        let [old, new] = parts;
        let kind = match (self.search.covers(new, old), self.search.covers(old, new)) {
            (true, false) => Kind::TypeWidened,
            (false, true) => Kind::TypeNarrowed,
            _ => Kind::TypeChanged,
        };
        self.record(id, self.retyped(id, kind, parts).between(parts, parts));
    }

    /// This names only the members of the parts that differ.
    pub(super) fn retyped(&self, id: PairId, kind: Kind, parts: [Ty; 2]) -> Edit<'s> {
        let types = self.types();
        let members = parts.map(|ty| {
            types.members(ty).into_iter().map(|member| types.describe(member)).collect::<Vec<_>>()
        });
        let only = [OLD, NEW].map(|age| {
            let others: foldhash::HashSet<_> = members[1 - age].iter().collect();
            members[age].iter().filter(|it| !others.contains(it)).cloned().collect::<Vec<_>>()
        });
        let some_kept = only[NEW].len() < types.members(self.all[id].types[NEW]).len();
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

    fn compare_values(&mut self, id: PairId, parts: [Ty; 2], values: [&[Value]; 2]) {
        let only = [OLD, NEW].map(|age| {
            let is_own = |value: &&Value| self.types().accepts(parts[1 - age], value) != Some(true);
            values[age].iter().filter(is_own).map(Value::to_string).collect::<Vec<_>>()
        });
        if values.iter().all(|values| values.len() == 1) && !only[NEW].is_empty() {
            return self
                .record(id, self.retyped(id, Kind::ValueChanged, parts).between(parts, parts));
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
